import io
from base64 import b64encode

import av
import pytest
from PIL import Image

from tests.replay.pages import CLICK, FRAME, clicked, hashes, match, notes, page, picture, server, times, wait

BOX = "position:absolute;left:0;top:100px;width:50px;height:50px;background:#f00"
SLIDE = "@keyframes slide{from{translate:0}to{translate:400px}}"
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def box(style=""):
    return f"<style>{SLIDE}</style><div id=box data-trace-id=box style='{BOX};{style}'></div>"


def in_shadow(mode):
    inner = f"<style>{SLIDE}</style><div data-trace-id=box style='{BOX}'></div>"
    return f'const root = host.attachShadow({{mode: "{mode}"}}); root.innerHTML = "{inner}"; const box = root.lastChild'


# Each moves the box 1 px for each millisecond, for 400 ms.
SLIDES = {
    "transition": page("box.style.left = '400px'", box("transition:left 400ms linear")),
    "animation": page("box.style.animation = 'slide 400ms linear forwards'", box()),
    "web animation": page("box.animate({translate: ['0', '400px']}, {duration: 400, fill: 'forwards'})", box()),
    "open shadow root": page("box.style.animation = 'slide 400ms linear forwards'", "<p id=host>", in_shadow("open")),
    "closed shadow root": page(
        "box.style.animation = 'slide 400ms linear forwards'", "<p id=host>", in_shadow("closed")
    ),
    "declared shadow root": page(
        "host.shadowRoot.querySelector('div').style.animation = 'slide 400ms linear forwards'",
        f"<div id=host><template shadowrootmode=open>{box()}</template></div>",
    ),
    "smil": page(
        """document.body.insertAdjacentHTML('beforeend', `<svg width=900 height=99 style="display:block"><rect data-trace-id=box
        width=50 height=50><animate attributeName=x from=0 to=400 dur=400ms fill=freeze /></rect></svg>`)"""
    ),
}


@pytest.mark.parametrize("name", SLIDES)
def test_an_animation_shows_its_start_first_and_then_follows_the_clock(record, name):
    recording = record(SLIDES[name], clicked())
    places = [match(recording, "box", frame).rect.x for frame in (1, 2, 7, 25, 30)]
    assert places == pytest.approx([0, FRAME, 100, 400, 400], abs=0.02)


def test_an_animation_given_a_start_time_runs_from_it(record):
    code = "box.animate({translate: ['0', '400px']}, 400).startTime = performance.now()"
    recording = record(page(code, box()), clicked())
    assert [match(recording, "box", frame).rect.x for frame in (1, 6)] == [FRAME, 100]


def test_real_events_and_promises_mark_the_end(record):
    code = """box.ontransitionend = (end) => end.isTrusted && log('transitionend'); box.onanimationend = () => log('animationend');
    box.style.left = '9px'; box.style.animation = 'slide 100ms 3'; box.onanimationiteration = () => log('iteration');
    await document.createElement('p').animate({opacity: [0, 1]}, 150).finished; log('detached')"""
    recording = record(page(code, box("transition:left 400ms")), clicked())
    ends = [["iteration", 116.67], ["detached", 166.67], ["iteration", 216.67], ["animationend", 316.67]]
    assert notes(recording) == [*ends, ["transitionend", 416.67]]


def test_pause_rate_and_reverse(record):
    code = """const a = box.animate({translate: ['0', '400px']}, {duration: 400, fill: 'both'}); a.playbackRate = 2;
    setTimeout(() => a.pause(), 120); setTimeout(() => a.reverse(), 300); a.onfinish = () => log('back')"""
    recording = record(page(code, box()), clicked())
    assert [match(recording, "box", frame).rect.x for frame in (7, 15, 18, 21)] == [200, 200, 200, 100]
    assert times(recording) == {"back": 400}


def test_a_pseudo_element_is_painted_on_time(record):
    body = f"<style>{SLIDE} .on::before{{content:'';{BOX};animation:slide 400ms linear}}</style>"
    shown = picture(record(page("document.body.className = 'on'", body), clicked(), frames=True), 7)
    assert [shown.getpixel((x, 120)) == RED for x in (99, 100, 149, 150)] == [False, True, True, False]


def test_a_view_transition_runs_on_the_clock(record):
    body = (
        box("view-transition-name:box")
        + "<style>::view-transition-group(*){animation-duration:400ms;animation-timing-function:linear}</style>"
    )
    code = "await document.startViewTransition(() => { box.style.left = '400px'; log('update') }).finished; log('finished')"
    recording = record(page(code, body), clicked(), frames=True)
    assert times(recording) == {"update": 0, "finished": 416.67}
    assert [picture(recording, 7).getpixel((x, 120))[1] < 9 for x in (98, 101, 148, 151)] == [False, True, True, False]
    assert times(record(page(code, body), clicked())) == times(recording)


@pytest.mark.parametrize(
    "code",
    [
        "scrollTo({top: 900, behavior: 'smooth'})",
        "far.scrollIntoView({behavior: 'smooth'})",
        "document.documentElement.style.scrollBehavior = 'smooth'; location.hash = 'far'",
    ],
)
def test_smooth_scrolling_glides_and_ends_once(record, code):
    body = "<div style='height:900px'></div><div id=far data-trace-id=far style='height:2000px'></div>"
    recording = record(page(f"onscrollend = () => log('end'); {code}", body), clicked(700))
    assert [match(recording, "far", frame).rect.y for frame in (1, 16, 31)] == [900, 450, 0]
    assert notes(recording) == [["end", 516.67]]


def test_a_scroll_driven_animation_follows_the_scroll_and_not_the_clock(record):
    body = (
        box("position:fixed;animation:slide linear both;animation-timeline:scroll()")
        + "<div style='height:1600px'></div>"
    )
    recording = record(page(body=body), {"actions": [wait(100), {"kind": "scroll", "dy": 250}, wait(100)]})
    assert [match(recording, "box", frame).rect.x for frame in (6, 7, 13)] == [0, 100, 100]


@pytest.mark.parametrize("key", ["left", "translate"])
def test_content_that_moves_under_a_resting_pointer_is_hovered(record, key):
    code = f"""box.onpointerenter = () => log('enter'); box.onpointerleave = () => log('leave');
    box.animate({{{key}: ['0px', '400px']}}, {{duration: 400, fill: 'both'}})"""
    actions = [CLICK, {"kind": "move", "x": 240, "y": 120}, wait(500)]
    recording = record(page(code, box()), {"actions": actions})
    # The box covers the pointer in frames 13 to 15.
    assert times(recording) == {"enter": 216.67, "leave": 266.67}
    assert [match(recording, "box", frame).hovered for frame in (12, 13, 15, 16)] == [False, True, True, False]


def test_a_canvas_drawn_by_a_timer_is_captured_in_that_frame(record):
    code = "const c = paper.getContext('2d'); c.fillStyle = '#00f'; setInterval(() => since() == 500 && c.fillRect(0, 0, 99, 99), 20)"
    recording = record(page(code, "<canvas id=paper></canvas>"), clicked(), frames=True)
    assert [picture(recording, frame).getpixel((50, 50)) == BLUE for frame in (29, 30)] == [False, True]


def test_webgl_draws_in_the_frame_of_its_callback(record):
    code = """const gl = paper.getContext('webgl');
    setTimeout(() => requestAnimationFrame(() => (gl.clearColor(0, 0, 1, 1), gl.clear(gl.COLOR_BUFFER_BIT))), 100)"""
    recording = record(page(code, "<canvas id=paper></canvas>"), clicked(200), frames=True)
    assert [picture(recording, frame).getpixel((50, 50)) == BLUE for frame in (5, 6)] == [False, True]


def video(colours, rate):
    encoded = io.BytesIO()
    with av.open(encoded, "w", "webm") as container:
        stream = container.add_stream("libvpx-vp9", rate=rate, width=64, height=64)
        for colour in colours:
            container.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 64), colour))))
        container.mux(stream.encode())
    return encoded.getvalue()


def strongest(recording, frames):
    pixels = (picture(recording, frame).getpixel((10, 10)) for frame in frames)
    return "".join("RGB"[pixel.index(max(pixel))] for pixel in pixels)


def test_a_video_plays_on_the_clock(record):
    code = "film.onended = () => log('ended'); film.onseeking = () => log('seeking'); film.play()"
    site = {
        "index.html": page(code, "<video id=film src=a.webm muted></video>"),
        "a.webm": video([RED, GREEN, BLUE, BLUE], 5),
    }
    recording = record(site, clicked(800), frames=True)
    assert strongest(recording, (0, 12, 14, 24, 26)) == "RRGGB"
    assert notes(recording) == [["ended", 616.67]]
    assert recording.unheld == []


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG"])
@pytest.mark.parametrize("use", ["img.src = URL", "img.style.background = `url(${URL})`"])
def test_an_animated_image_plays_on_the_clock(record, kind, use):
    encoded = io.BytesIO()
    first, *rest = (Image.new("RGB", (20, 20), colour) for colour in (RED, GREEN, BLUE))
    first.save(encoded, kind, save_all=True, append_images=rest, duration=200, loop=0, lossless=True)
    name = f"a.{kind.lower()}"
    url = f"data:image/gif;base64,{b64encode(encoded.getvalue()).decode()}" if kind == "GIF" else name
    site = {
        "index.html": page(use.replace("URL", repr(url)), "<img id=img width=20 height=20>"),
        name: encoded.getvalue(),
    }
    recording = record(site, clicked(800), frames=True)
    assert strongest(recording, (3, 11, 15, 23, 27, 35, 39)) == "RRGGBBR"
    assert recording.unheld == []


@pytest.mark.parametrize("shadow", [False, True])
def test_the_caret_does_not_blink(record, shadow):
    script = f"const field = document.createElement('input'); {'host.attachShadow({mode: `closed`})' if shadow else 'host'}.append(field)"
    # Each timer wastes real time, in which a caret would blink.
    code = """field.focus(); setInterval(() => { const r = new XMLHttpRequest(); r.open('GET', '/slow', false); r.send() }, 100)"""
    with server({"/": page(code, "<p id=host></p>", script), "/slow": "x"}, {"/slow": 0.05}) as (url, _):
        recording = record(url, clicked(100), frames=True, skip_frames=False)
    assert len(set(recording.pictures[1:])) == 1


def test_observers_report_in_the_frame_that_a_browser_would_use(record):
    script = """new ResizeObserver(() => zero && log('resize')).observe(box);
    new IntersectionObserver(([entry]) => zero && log(entry.isIntersecting)).observe(box)"""
    code = "requestAnimationFrame(() => log('frame')); box.style.width = '9px'; box.style.top = '-99px'"
    recording = record(page(code, box(), script), clicked(50))
    assert notes(recording) == [["frame", FRAME], ["resize", FRAME], [False, FRAME]]
    # An intersection is reported in a task after the frame that found it.
    assert [match(recording, "out", frame).state.count("[") - 1 for frame in (0, 1, 2)] == [0, 2, 3]


BUSY = page(
    """box.style.left = '400px'; const c = paper.getContext('2d');
    setTimeout(() => c.fillRect(0, 0, 20, 20), 700); setTimeout(() => field.value = 'late', 900);
    setTimeout(() => document.styleSheets[0].insertRule('body{background:#eee}'), 1100);
    new ResizeObserver(() => log('resized')).observe(document.body)""",
    box("transition:left 400ms") + "<style>#box:hover{opacity:.5}</style><canvas id=paper></canvas><input id=field>",
)
BUSY_ACTIONS = [CLICK, {"kind": "move", "x": 420, "y": 120}, wait(500), {"kind": "resize", "width": 700, "height": 500}]


def test_skipping_idle_frames_loses_nothing(record):
    skipping, thorough = (
        record(BUSY, {"actions": BUSY_ACTIONS}, frames=True, skip_frames=skip) for skip in (True, False)
    )
    assert hashes(skipping) == hashes(thorough)
    assert match(skipping, "box").opacity == 0.5
    assert picture(skipping).size == (700, 500)
    assert record(BUSY, {"actions": BUSY_ACTIONS}).samples == skipping.samples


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
