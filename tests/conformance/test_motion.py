import io
from base64 import b64encode

import av
import pytest
from PIL import Image

from tests.conformance.table import NotRun, row
from tests.replay.pages import CLICK, FRAME, clicked, hashes, match, notes, page, picture, times, wait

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


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=row("smil") if name == "smil" else row("animations")) for name in SLIDES]
)
def test_an_animation_shows_its_start_first_and_then_follows_the_clock(record, name):
    recording = record(SLIDES[name], clicked())
    places = [match(recording, "box", frame).rect.x for frame in (1, 2, 7, 25, 30)]
    # Firefox counts the time of SMIL in whole milliseconds.
    assert places == pytest.approx([0, FRAME, 100, 400, 400], abs=0.5 if name == "smil" else 0.02)


@row("animations")
def test_real_events_and_promises_mark_the_end(record):
    code = """box.ontransitionend = (end) => end.isTrusted && log('transitionend'); box.onanimationend = () => log('animationend');
    box.style.left = '9px'; box.style.animation = 'slide 100ms 3'; box.onanimationiteration = () => log('iteration');
    await document.createElement('p').animate({opacity: [0, 1]}, 150).finished; log('detached')"""
    recording = record(page(code, box("transition:left 400ms")), clicked())
    ends = [["iteration", 116.67], ["detached", 166.67], ["iteration", 216.67], ["animationend", 316.67]]
    assert notes(recording) == [*ends, ["transitionend", 416.67]]


@row("animations")
def test_pause_rate_and_reverse(record):
    code = """const a = box.animate({translate: ['0', '400px']}, {duration: 400, fill: 'both'}); a.playbackRate = 2;
    setTimeout(() => a.pause(), 120); setTimeout(() => a.reverse(), 300); a.onfinish = () => log('back')"""
    recording = record(page(code, box()), clicked())
    assert [match(recording, "box", frame).rect.x for frame in (7, 15, 18, 21)] == [200, 200, 200, 100]
    assert times(recording) == {"back": 400}


@row("animations")
def test_a_pseudo_element_is_painted_on_time(record):
    body = f"<style>{SLIDE} .on::before{{content:'';{BOX};animation:slide 400ms linear}}</style>"
    shown = picture(record(page("document.body.className = 'on'", body), clicked(), frames=True), 7)
    assert [shown.getpixel((x, 120)) == RED for x in (99, 100, 149, 150)] == [False, True, True, False]


@row("views")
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


@row("scrolling")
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
    code = f"note('onscrollend' in window); onscrollend = () => log('end'); {code}"
    recording = record(page(code, body), clicked(700))
    assert [match(recording, "far", frame).rect.y for frame in (1, 16, 31)] == [900, 450, 0]
    assert notes(recording) in ([True, ["end", 516.67]], [False])


@row("input")
def test_what_is_left_under_a_resting_pointer_is_hovered_on_the_clock(record):
    code = "box.onpointerenter = () => log('enter'); setTimeout(() => lid.remove(), 100)"
    actions = [CLICK, {"kind": "move", "x": 20, "y": 120}, wait(200)]
    assert times(record(page(code, f"{box()}<div id=lid style='{BOX}'></div>"), {"actions": actions})) == {"enter": 100}


@row("resting")
@pytest.mark.parametrize("key", ["left", "translate"])
def test_content_that_moves_under_a_resting_pointer_is_hovered(record, key):
    code = f"""box.onpointerenter = () => log('enter'); box.onpointerleave = () => log('leave');
    box.animate({{{key}: ['0px', '400px']}}, {{duration: 400, fill: 'both'}})"""
    actions = [CLICK, {"kind": "move", "x": 240, "y": 120}, wait(500)]
    recording = record(page(code, box()), {"actions": actions})
    if not notes(recording):
        raise NotRun("absent")
    # The box covers the pointer in frames 13 to 15.
    assert times(recording) == {"enter": 216.67, "leave": 266.67}
    assert [match(recording, "box", frame).hovered for frame in (12, 13, 15, 16)] == [False, True, True, False]


def test_a_canvas_drawn_by_a_timer_is_captured_in_that_frame(record):
    code = "const c = paper.getContext('2d'); c.fillStyle = '#00f'; setInterval(() => since() == 500 && c.fillRect(0, 0, 99, 99), 20)"
    recording = record(page(code, "<canvas id=paper></canvas>"), clicked(), frames=True)
    assert [picture(recording, frame).getpixel((50, 50)) == BLUE for frame in (29, 30)] == [False, True]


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


@row("video")
def test_a_video_plays_on_the_clock(record):
    code = "film.onended = () => log('ended'); film.onseeking = () => log('seeking'); film.play()"
    site = {
        "index.html": page(code, "<video id=film src=a.webm muted></video>"),
        "a.webm": video([RED, GREEN, BLUE, BLUE], 5),
    }
    recording = record(site, clicked(800), frames=True)
    assert strongest(recording, (0, 12, 14, 24, 26)) == "RRGGB"
    # Engines differ on whether the film lasts to the start of its last picture or to the end.
    assert notes(recording) in ([["ended", 616.67]], [["ended", 816.67]])
    assert recording.unheld == []


@row("images")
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


@row("observers")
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
BUSY_ACTIONS = [CLICK, {"kind": "move", "x": 420, "y": 120}, wait(500), {"kind": "move", "x": 421, "y": 120}]
BUSY_ACTIONS += [{"kind": "resize", "width": 700, "height": 500}]


def test_skipping_idle_frames_loses_nothing(record):
    skipping, thorough = (
        record(BUSY, {"actions": BUSY_ACTIONS}, frames=True, skip_frames=skip) for skip in (True, False)
    )
    assert hashes(skipping) == hashes(thorough)
    assert match(skipping, "box").opacity == 0.5
    assert picture(skipping).size == (700, 500)
    assert record(BUSY, {"actions": BUSY_ACTIONS}).samples == skipping.samples


@row("animations")
@pytest.mark.parametrize("moved", ["left", "transform"])
def test_a_reversed_transition_starts_where_the_first_had_got_to(record, moved):
    near, far = ("0px", "400px") if moved == "left" else ("translate(0px)", "translate(400px)")
    code = f"box.style.{moved} = '{far}'; setTimeout(() => box.style.{moved} = '{near}', 210)"
    recording = record(page(code, box(f"{moved}:{near};transition:{moved} 400ms linear")), clicked())
    places = [match(recording, "box", frame).rect.x for frame in (7, 13, 14, 19, 26)]
    assert places == pytest.approx([100, 183.33, 166.67, 83.33, 0], abs=0.05)
