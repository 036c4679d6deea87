import pytest

from tests.conformance.test_motion import BUSY, BUSY_ACTIONS, box
from tests.replay.pages import FRAME, clicked, match, notes, page, picture, server, times, wait

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def test_an_animation_given_a_start_time_runs_from_it(record):
    code = "box.animate({translate: ['0', '400px']}, 400).startTime = performance.now()"
    recording = record(page(code, box()), clicked())
    assert [match(recording, "box", frame).rect.x for frame in (1, 6)] == [FRAME, 100]


def test_a_scroll_driven_animation_follows_the_scroll_and_not_the_clock(record):
    body = (
        box("position:fixed;animation:slide linear both;animation-timeline:scroll()")
        + "<div style='height:1600px'></div>"
    )
    recording = record(page(body=body), {"actions": [wait(100), {"kind": "scroll", "dy": 250}, wait(100)]})
    assert [match(recording, "box", frame).rect.x for frame in (6, 7, 13)] == [0, 100, 100]


def test_webgl_draws_in_the_frame_of_its_callback(record):
    code = """const gl = paper.getContext('webgl');
    setTimeout(() => requestAnimationFrame(() => (gl.clearColor(0, 0, 1, 1), gl.clear(gl.COLOR_BUFFER_BIT))), 100)"""
    recording = record(page(code, "<canvas id=paper></canvas>"), clicked(200), frames=True)
    assert [picture(recording, frame).getpixel((50, 50)) == BLUE for frame in (5, 6)] == [False, True]


@pytest.mark.parametrize("shadow", [False, True])
def test_the_caret_does_not_blink(record, shadow):
    script = f"const field = document.createElement('input'); {'host.attachShadow({mode: `closed`})' if shadow else 'host'}.append(field)"
    # Each timer wastes real time, in which a caret would blink.
    code = """field.focus(); setInterval(() => { const r = new XMLHttpRequest(); r.open('GET', '/slow', false); r.send() }, 100)"""
    with server({"/": page(code, "<p id=host></p>", script), "/slow": "x"}, {"/slow": 0.05}) as (url, _):
        recording = record(url, clicked(100), frames=True, skip_frames=False)
    assert len(set(recording.pictures[1:])) == 1


def test_the_portable_path_records_the_same(record, portable_browser):
    fast = record(BUSY, {"actions": BUSY_ACTIONS}, frames=True)
    portable = record(BUSY, {"actions": BUSY_ACTIONS}, frames=True, browser=portable_browser)
    assert portable.capture.method == "portable"
    assert portable.samples == fast.samples
    assert portable.pictures == fast.pictures


@pytest.mark.parametrize("frames", [False, True])
def test_a_view_transition_shows_the_old_state_while_its_update_waits(record, frames):
    code = """await document.startViewTransition(async () => {
      box.style.left = '400px'; await new Promise((resolve) => setTimeout(resolve, 90)) }).ready; log('ready')"""
    recording = record(page(code, box()), clicked(), frames=frames)
    assert (times(recording), recording.errors, recording.unheld) == ({"ready": 90}, [], [])
    assert [match(recording, "box", frame).rect.x for frame in (5, 6)] == [0, 400]


def test_where_frames_run_freely_a_view_transition_updates_the_page_without_its_animation(record, portable_browser):
    code = "await document.startViewTransition(() => box.style.left = '400px').ready; requestAnimationFrame(() => log('frame'))"
    recording = record(page(code, box()), clicked(50), frames=True, browser=portable_browser)
    assert (times(recording), recording.errors) == ({"frame": FRAME}, [])
    assert picture(recording).getpixel((410, 120)) == RED
    assert recording.unheld == ["a view transition that the browser could not animate"]


def test_a_view_transition_times_out_on_the_clock(record):
    code = "document.startViewTransition(() => new Promise(() => {})).ready.catch((error) => log(error.name))"
    assert times(record(page(code), clicked(4100))) == {"TimeoutError": 4000}


def test_an_observers_delay_passes_on_the_clock(record):
    code = """new IntersectionObserver(([entry]) => log(entry.isIntersecting), {delay: 200}).observe(box);
    setTimeout(() => box.style.left = '-100px', 50); setTimeout(() => box.style.left = 0, 1000)"""
    reports = notes(record(page(code, box()), clicked(1100)))
    assert [seen for seen, _ in reports] == [True, False, True]
    assert [at_ms for _, at_ms in reports] == pytest.approx([FRAME, 200, 1000], abs=FRAME + 0.1)


@pytest.mark.parametrize("browser_name", ["browser", "portable_browser"])
@pytest.mark.parametrize(
    ("enter", "leave"),
    [
        ("box.requestFullscreen()", "document.exitFullscreen()"),
        ("box.webkitRequestFullscreen()", "document.webkitExitFullscreen()"),
        ("box.requestFullscreen()", "box.remove()"),
    ],
)
def test_full_screen_takes_no_time(record, request, browser_name, enter, leave):
    code = f"""document.onfullscreenchange = document.onwebkitfullscreenchange = () => log(!!document.fullscreenElement);
    {enter}; setTimeout(() => {leave}, 90)"""
    reports = notes(record(page(code, box()), clicked(200), browser=request.getfixturevalue(browser_name)))
    assert [inside for inside, _ in reports] == [True, False]
    assert [at_ms for _, at_ms in reports] == pytest.approx([0, 90], abs=FRAME)


@pytest.mark.parametrize(("start", "at_ms"), [("setTimeout(begin, 40)", 40), ("requestAnimationFrame(begin)", FRAME)])
def test_a_view_transition_updates_at_the_time_of_its_call(record, start, at_ms):
    code = f"const begin = () => document.startViewTransition(() => log('update')).finished.then(() => log('end')); {start}"
    found = times(record(page(code, box()), clicked()))
    assert found["update"] == at_ms and 250 <= found["end"] - at_ms <= 250 + 2 * FRAME
