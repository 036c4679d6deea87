import pytest

from tests.replay.pages import CLICK, clicked, hashes, match, notes, page, times, wait


def test_a_click_is_never_as_old_as_a_listener_attached_in_the_frame_before(record):
    script = """let attached; (function frame() { attached = Date.now(); requestAnimationFrame(frame) })()"""
    assert notes(record(page("note(Date.now() > attached)", script=script), clicked(0))) == [True]


def test_a_loop_of_messages_that_waits_for_the_clock_ends(record):
    code = "const c = new MessageChannel(); c.port1.onmessage = () => since() < 100 ? c.port2.postMessage(0) : log('it'); c.port2.postMessage(0)"
    assert times(record(page(code), clicked())) == {"it": 100}


def test_a_loader_that_polls_finishes_before_recording_starts(record):
    script = "let n = 0; (function poll() { ++n < 5 ? setTimeout(poll, 50 * n) : note('ready') })()"
    assert match(record(page(script=script), {}), "out", 0).state == '["ready"]'


@pytest.mark.parametrize(
    ("code", "body", "source"),
    [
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
