import pytest

from tests.conformance.table import row
from tests.replay.pages import FRAME, clicked, match, notes, page, times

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
    "file reader": (
        "const r = new FileReader(); r.onload = () => log('it'); setTimeout(() => r.readAsText(new Blob(['x'])), 25)",
        25,
    ),
    "canvas to blob": ("document.createElement('canvas').toBlob((blob) => blob.size && log('it'))", 0),
    "history": (
        "history.pushState(1, '', '#a'); onpopstate = () => log('it'); setTimeout(() => history.back(), 80)",
        80,
    ),
}


# An engine may lack the first two, and may keep the others waiting for the third.
APART = ("idle callback", "posted task", "animation frame")


@pytest.mark.parametrize(
    "names",
    [
        pytest.param([name for name in EFFECTS if name not in APART], marks=row("timers"), id="common"),
        pytest.param(["animation frame"], marks=row("timers"), id="frame"),
        pytest.param(["idle callback"], marks=row("idle"), id="idle"),
        pytest.param(["posted task"], marks=row("tasks"), id="tasks"),
    ],
)
def test_each_effect_happens_at_its_exact_virtual_time(record, names):
    code = "".join(f"(async (log) => {{ {EFFECTS[name][0]} }})(() => log('{name}'));\n" for name in names)
    recording = record(page(code), clicked())
    assert sorted(notes(recording)) == sorted([name, EFFECTS[name][1]] for name in names)
    assert recording.unheld == []


@row("audio")
def test_an_audio_clock_is_controlled_or_named(record):
    code = "const audio = new AudioContext(), start = audio.currentTime; setTimeout(() => note(audio.currentTime - start), 500)"
    assert notes(record(page(code), clicked())) == [0.5]


@row("timers")
def test_a_timer_shows_in_the_frame_of_its_time(record):
    recording = record(page("setTimeout(() => log('it'), 400)"), clicked())
    assert [match(recording, "out", frame).state == "[]" for frame in (23, 24)] == [True, False]


@row("clocks")
def test_every_clock_agrees(record):
    code = """
    const read = () => [Date.now(), +new Date(), globalThis.Temporal?.Now.instant().epochMilliseconds ?? Date.now(), performance.now(),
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


@row("timers")
def test_microtasks_run_between_callbacks(record):
    code = """for (const start of [setTimeout, requestAnimationFrame]) for (const n of [1, 2])
      start(() => { note('task' + n); Promise.resolve().then(() => note('micro' + n)) })"""
    assert notes(record(page(code), clicked(50))) == ["task1", "micro1", "task2", "micro2"] * 2


@row("timers")
def test_a_message_posted_in_a_frame_runs_after_its_sample(record):
    code = """const c = new MessageChannel(); c.port1.onmessage = () => box.hidden = true;
    requestAnimationFrame(() => { box.hidden = false; c.port2.postMessage(1) })"""
    recording = record(page(code, "<p id=box data-trace-id=box hidden>flash</p>"), clicked(50), frames=True)
    assert [match(recording, "box", frame).visible for frame in range(3)] == [False, True, False]
    assert recording.pictures[1] != recording.pictures[2]


def test_a_cookie_dated_by_the_virtual_clock_is_kept(record):
    code = """document.cookie = `a=1; expires=${new Date(Date.now() + 864e5).toUTCString()}`;
    document.cookie = `b=1; expires=${new Date(Date.now() - 864e5).toUTCString()}`; note(document.cookie)"""
    assert notes(record(page(code), clicked(0))) == ["a=1"]


@row("clocks")
def test_randomness_follows_the_seed(record):
    site = page(
        script="note([Math.random(), Math.random(), crypto.randomUUID(), [...crypto.getRandomValues(new Uint32Array(2))]])"
    )
    first, again, other = (notes(record(site, {"context": {"seed": seed}}))[0] for seed in (1, 1, 2))
    assert first == again
    assert all(one != two for one, two in zip(first, other, strict=True))
    assert first[0] != first[1] and 0 <= first[0] < 1 and first[2][14] == "4"


@row("clocks")
def test_a_busy_wait_ends_and_takes_its_time(record):
    recording = record(
        page("const end = performance.now() + 200; while (performance.now() < end); log('it')"), clicked()
    )
    assert times(recording)["it"] == pytest.approx(200, abs=0.1)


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
