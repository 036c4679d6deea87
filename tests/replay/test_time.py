import pytest

from tests.replay.pages import CLICK, FRAME, clicked, hashes, match, notes, page, times, wait

EFFECTS = {
    "timeout": ("setTimeout(() => log('it'), 250)", 250),
    "interval": ("let n = 0; const id = setInterval(() => ++n == 3 && (log('it'), clearInterval(id)), 70)", 210),
    "nested timers are clamped": ("let n = 0; (function again() { ++n > 8 ? log('it') : setTimeout(again) })()", 12),
    "animation frame": ("requestAnimationFrame(() => requestAnimationFrame(() => log('it')))", 33.33),
    "idle callback": ("requestIdleCallback(() => log('it'))", FRAME),
    "abort signal": ("AbortSignal.timeout(120).onabort = () => log('it')", 120),
    "posted task": ("await scheduler.postTask(() => {}, {delay: 90}); await scheduler.yield(); log('it')", 90),
    "message channel": (
        "const c = new MessageChannel(); c.port1.onmessage = () => log('it'); setTimeout(() => c.port2.postMessage(1), 30)",
        30,
    ),
    "port that starts late": (
        "const c = new MessageChannel(); c.port2.postMessage(1); c.port1.onmessage = () => log('it')",
        0,
    ),
    "window message": ("onmessage = () => log('it'); setTimeout(() => postMessage(1), 40)", 40),
    "broadcast": (
        "new BroadcastChannel('a').onmessage = () => log('it'); setTimeout(() => new BroadcastChannel('a').postMessage(1), 45)",
        45,
    ),
    "indexedDB": (
        """setTimeout(() => { const open = indexedDB.open('d'); open.onupgradeneeded = () => open.result.createObjectStore('s');
        open.onsuccess = () => { const t = open.result.transaction('s', 'readwrite'); t.objectStore('s').put(1, 1);
        t.oncomplete = () => log('it') } }, 60)""",
        60,
    ),
    "digest": (
        "setTimeout(async () => { await crypto.subtle.digest('SHA-256', new Uint8Array(9e6)); log('it') }, 55)",
        55,
    ),
    "file reader": ("const r = new FileReader(); r.onload = () => log('it'); r.readAsText(new Blob(['x']))", 0),
    "canvas to blob": ("document.createElement('canvas').toBlob((blob) => blob.size && log('it'))", 0),
    "history": (
        "history.pushState(1, '', '#a'); onpopstate = () => log('it'); setTimeout(() => history.back(), 80)",
        80,
    ),
}


@pytest.mark.parametrize("name", EFFECTS)
def test_effect_happens_at_its_exact_virtual_time(record, name):
    code, at_ms = EFFECTS[name]
    recording = record(page(code), clicked())
    assert notes(recording) == [["it", at_ms]]
    assert recording.unheld == []


def test_a_timer_shows_in_the_frame_of_its_time(record):
    recording = record(page("setTimeout(() => log('it'), 400)"), clicked())
    assert [match(recording, "out", frame).state == "[]" for frame in (23, 24)] == [True, False]


def test_every_clock_agrees(record):
    code = """
    const read = () => [Date.now(), +new Date(), Temporal.Now.instant().epochMilliseconds, performance.now(),
      document.timeline.currentTime, performance.mark('m').startTime, new Event('e').timeStamp];
    const before = read();
    note(event.timeStamp == performance.now());
    performance.mark('start');
    setTimeout(() => {
      note(read().map((value, index) => Math.round(value - before[index])));
      note([performance.measure('span', 'start').duration, event.timeStamp == zero]);
    }, 300)"""
    agrees, spans, (measured, stamp_kept) = notes(record(page(code), clicked()))
    assert agrees and stamp_kept
    assert spans[3:] == [300] * 4 and measured == 300
    # Dates tick once for each press and release, so that Vue never sees an event as old as its listener.
    assert spans[0] == spans[1] == spans[2] and 298 <= spans[0] <= 300


def test_a_click_is_never_as_old_as_a_listener_attached_in_the_frame_before(record):
    script = """let attached; (function frame() { attached = Date.now(); requestAnimationFrame(frame) })()"""
    assert notes(record(page("note(Date.now() > attached)", script=script), clicked(0))) == [True]


def test_microtasks_run_between_callbacks(record):
    code = """for (const start of [setTimeout, requestAnimationFrame]) for (const n of [1, 2])
      start(() => { note('task' + n); Promise.resolve().then(() => note('micro' + n)) })"""
    assert notes(record(page(code), clicked(50))) == ["task1", "micro1", "task2", "micro2"] * 2


def test_a_message_posted_in_a_frame_runs_after_its_sample(record):
    code = """const c = new MessageChannel(); c.port1.onmessage = () => box.hidden = true;
    requestAnimationFrame(() => { box.hidden = false; c.port2.postMessage(1) })"""
    recording = record(page(code, "<p id=box data-trace-id=box hidden>flash</p>"), clicked(50), frames=True)
    assert [match(recording, "box", frame).visible for frame in range(3)] == [False, True, False]
    assert recording.pictures[1] != recording.pictures[2]


def test_date_zone_and_locale_are_fixed_unless_the_scenario_sets_them(record):
    site = page(
        script="""note([new Date().toISOString().slice(0, 16), new Date().getHours(), navigator.language, (1.5).toLocaleString(),
        new Intl.DateTimeFormat().format(), matchMedia('(prefers-color-scheme: dark)').matches,
        matchMedia('(prefers-reduced-motion)').matches, devicePixelRatio, matchMedia('(hover: hover)').matches])"""
    )
    assert notes(record(site, {})) == [["2025-01-15T12:00", 12, "en-US", "1.5", "1/15/2025", False, False, 1, True]]
    context = {"date": "2030-06-01T10:00:00Z", "timezone": "Europe/Paris", "locale": "fr-FR", "colorScheme": "dark"}
    context |= {"reducedMotion": True, "deviceScaleFactor": 2, "mobile": True}
    expected = ["2030-06-01T10:00", 12, "fr-FR", "1,5", "01/06/2030", True, True, 2, False]
    assert notes(record(site, {"context": context})) == [expected]


def test_a_cookie_dated_by_the_virtual_clock_is_kept(record):
    code = """document.cookie = `a=1; expires=${new Date(Date.now() + 864e5).toUTCString()}`;
    document.cookie = `b=1; expires=${new Date(Date.now() - 864e5).toUTCString()}`; note(document.cookie)"""
    assert notes(record(page(code), clicked(0))) == ["a=1"]


def test_randomness_follows_the_seed(record):
    site = page(
        script="note([Math.random(), Math.random(), crypto.randomUUID(), [...crypto.getRandomValues(new Uint32Array(2))]])"
    )
    first, again, other = (notes(record(site, {"context": {"seed": seed}}))[0] for seed in (1, 1, 2))
    assert first == again
    assert all(one != two for one, two in zip(first, other, strict=True))
    assert first[0] != first[1] and 0 <= first[0] < 1 and first[2][14] == "4"


def test_a_busy_wait_ends_and_takes_its_time(record):
    recording = record(
        page("const end = performance.now() + 200; while (performance.now() < end); log('it')"), clicked()
    )
    assert times(recording)["it"] == pytest.approx(200, abs=0.1)


def test_a_loop_of_messages_that_waits_for_the_clock_ends(record):
    code = "const c = new MessageChannel(); c.port1.onmessage = () => since() < 100 ? c.port2.postMessage(0) : log('it'); c.port2.postMessage(0)"
    assert times(record(page(code), clicked())) == {"it": 100}


def test_a_loader_that_polls_finishes_before_recording_starts(record):
    script = "let n = 0; (function poll() { ++n < 5 ? setTimeout(poll, 50 * n) : note('ready') })()"
    assert match(record(page(script=script), {}), "out", 0).state == '["ready"]'


def test_dialogs_are_accepted(record):
    assert notes(record(page("alert('a'); note([confirm('b'), prompt('c', 'd')])"), clicked(0))) == [[True, "d"]]


def test_a_strict_content_security_policy_stays_on_and_stops_nothing(record):
    policy = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'"
    site = {
        "index.html": f"""<meta http-equiv="Content-Security-Policy" content="{policy}"><button data-trace-id=go>Go</button>
        <p data-trace-id=out hidden>late</p><script>document.body.remove()</script><script src=app.js></script>""",
        "app.js": "onclick = () => setTimeout(() => document.querySelector('p').hidden = false, 100)",
    }
    scenario = clicked(requirements=[{"kind": "always", "expression": "target('go').isConnected"}])
    recording = record(site, scenario, frames=True)
    assert [match(recording, "out", frame).visible for frame in (5, 6)] == [False, True]
    assert recording.samples[-1].values == (True,)


@pytest.mark.parametrize(
    ("code", "body", "source"),
    [
        ("new AudioContext().currentTime", "", "Web Audio's clock"),
        ("new PerformanceObserver(() => {}).observe({type: 'longtask'})", "", "PerformanceObserver"),
        ("performance.getEntriesByType('navigation')[0].responseEnd", "", "the browser's performance entries"),
        ("", "<meta http-equiv=Refresh content=99>", "<meta> refresh"),
        (
            "document.body.style.fontFamily = 'Late'",
            "text<style>@font-face{font-family:Late;src:url(a.woff2);font-display:optional}</style>",
            "the deadline of font-display: optional",
        ),
        (
            "paper.transferControlToOffscreen()",
            "<canvas id=paper></canvas>",
            "the pixels of a transferred OffscreenCanvas",
        ),
        ("", "<progress></progress>", "an indeterminate <progress>"),
    ],
)
def test_what_escapes_is_named(record, code, body, source):
    assert record(page(code, body), clicked(0)).unheld == [source]


def test_the_recording_runs_through_timers_due_within_two_seconds_and_no_later_ones(record):
    recording = record(
        page("setTimeout(() => log('soon'), 1900); setTimeout(() => log('late'), 4000)"), {"actions": [CLICK]}
    )
    assert times(recording) == {"soon": 1900}
    assert recording.ending == "rest"


def test_idling_timers_and_spinners_do_not_keep_a_page_from_resting(record):
    body = "<style>@keyframes s{to{rotate:1turn}}</style><p data-trace-id=spinner style='animation:s 1s infinite'>x</p>"
    recording = record(
        page("setInterval(() => {}, 100); (function again() { setTimeout(again, 150) })()", body), {"actions": [CLICK]}
    )
    assert recording.ending == "rest"
    assert len(recording.samples) < 130
    assert recording.samples[-1].pending == ()


def test_a_poll_that_re_arms_through_the_network_is_idling(record):
    code = "(function poll() { setTimeout(() => fetch('/').then((r) => r.text()).then(poll), 300) })()"
    assert record(page(code), {"actions": [CLICK]}).ending == "rest"


def test_timers_that_each_click_starts_anew_are_never_idling(record):
    code = "setTimeout(() => setTimeout(() => {}, 100), 100)"
    recording = record(page(code), {"actions": [CLICK, CLICK, CLICK, wait(50), CLICK, wait(300)]})
    assert [(pending.action, pending.due_ms) for pending in recording.samples[17].pending] == [(4, 300)]


def test_a_page_that_never_rests_gets_five_more_seconds(record):
    code = "let x = 0; setInterval(() => box.style.marginLeft = ++x + 'px', 50)"
    recording = record(page(code, "<p id=box data-trace-id=box>x</p>"), {"actions": [CLICK, wait(100)]})
    assert (recording.ending, len(recording.samples)) == ("restless", 1 + 1 + 6 + 300)


@pytest.mark.parametrize(
    "patch",
    [
        "Array.prototype.toJSON = Object.prototype.toJSON = () => 'flat'; JSON.stringify = JSON.parse = null",
        "Promise.prototype.then = Promise.prototype.finally = Array.from = Function.prototype.toString = null",
        "Object.prototype.get = Object.prototype.has = Object.prototype.each = () => {}",
        "const Promise = 0, Set = 0, URL = 0, Element = 0, Event = 0, getComputedStyle = 0; function Map() {} class Text {}",
        "const innerWidth = 1; var innerHeight = 1, scrollY = 50",
    ],
)
def test_what_a_page_does_to_the_built_ins_changes_nothing(record, patch):
    html = """<button data-trace-id=go>Go</button><p data-trace-id=box id=box style='transition:margin 100ms'>x</p><script>
    onclick = async () => { await new Blob(['x']).text(); setTimeout(() => box.style.marginLeft = '50px', 50) }</script>"""
    scenario = clicked(200, requirements=[{"kind": "no-flicker", "target": "box"}])
    plain, patched = (record(f"{html}<script>{code}</script>", scenario, frames=True) for code in ("", patch))
    assert match(patched, "box").rect.x == 58
    assert (hashes(patched), patched.errors) == (hashes(plain), [])


def test_an_idle_callback_and_a_request_time_out_on_the_clock(record):
    code = """requestIdleCallback(({didTimeout}) => log(`idle ${didTimeout}`), {timeout: 5});
    const request = new XMLHttpRequest(); request.open('GET', 'slow'); request.send();
    request.ontimeout = () => log('request'); setTimeout(() => request.timeout = 120, 50)"""
    recording = record(page(code), clicked(200, network=[{"url": "**/slow", "delayMs": 500, "body": ""}]))
    assert times(recording) == {"idle true": 5, "request": 120}


def test_the_origins_private_files_take_no_virtual_time(record):
    on_click = """const handle = await (await navigator.storage.getDirectory()).getFileHandle("a", {create: true});
    const stream = await handle.createWritable(); await stream.write("kept"); await stream.close();
    log(await (await handle.getFile()).text())"""
    assert times(record(page(on_click), clicked(100))) == {"kept": 0}
