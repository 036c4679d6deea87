import pytest

from tests.checks.session import TALL, click, hover, move, page, resize, scroll

FLICKER = {"kind": "no-flicker", "target": "panel"}
JUMP = {"kind": "no-jump", "target": "panel", "maxPx": 20}
RESTS = {"kind": "comes-to-rest", "target": "panel", "withinMs": 1000}


def opening_and(script, css=""):
    return page(f"show = () => {{ panel.hidden = false; {script} }}", css)


@pytest.mark.parametrize(
    "flips_ms, count", [([400, 420], 1), ([30, 60], 1), ([400, 430, 460, 490], 1), ([400, 900], 0)]
)
def test_blinks_are_reported_once_for_each_burst(judged, flips_ms, count):
    blinking = opening_and(f"for (const ms of {flips_ms}) setTimeout(() => (panel.hidden ^= 1), ms)")
    assert len(judged(blinking, FLICKER, click()).violations) == count


@pytest.mark.parametrize("ms, status", [(20, "broken"), (100, "held")])
def test_feedback_to_a_click_is_no_flicker_unless_it_is_too_short_to_see(judged, ms, status):
    assert judged(opening_and(f"setTimeout(() => (panel.hidden = true), {ms})"), FLICKER, click()).status == status


def test_a_flash_after_closing_is_called_an_appearance(judged):
    flash = page(
        "show = (on) => (on ? [0] : [200, 220, 240]).forEach((ms) => setTimeout(() => (panel.hidden ^= 1), ms))"
    )
    (violation,) = judged(flash, FLICKER, click(), 300, click()).violations
    assert violation.message.startswith("panel appeared for 1 frame")


def test_idle_pointer_moves_do_not_excuse_a_later_blink(judged):
    blinking = opening_and("for (const ms of [400, 420]) setTimeout(() => (panel.hidden ^= 1), ms)")
    assert judged(blinking, FLICKER, hover(), click(), 50, move(5, 5), move(9, 9)).status == "broken"


@pytest.mark.parametrize("script", ["", "show = (on) => setTimeout(() => (panel.hidden = !on), 200)"])
def test_quick_toggling_is_no_flicker_however_late_it_shows(judged, script):
    assert judged(page(script), FLICKER, click(), click(), 30, click(), click(), 50, click()).status == "held"


@pytest.mark.parametrize(
    "change, offsets",
    [
        ("panel.style.translate = '30px 40px'", [50]),
        ("panel.style.height = '300px'", []),
        ("panel.animate({translate: ['0', '200px']}, {duration: 300, fill: 'both'})", []),
        ("panel.style.left = '160px'; panel.replaceWith(panel.cloneNode())", [60]),
    ],
)
def test_what_counts_as_a_jump(judged, change, offsets):
    outcome = judged(opening_and(f"setTimeout(() => {{ {change} }}, 300)"), JUMP, click())
    assert [v.offset_px for v in outcome.violations] == offsets


def test_following_a_scroll_or_a_resize_is_no_jump(judged):
    follows = page("onresize = () => setTimeout(() => (panel.style.left = '10px'), 200)", TALL)
    assert judged(follows, JUMP, click(), 200, scroll(100), 400, resize(700)).status == "held"


@pytest.mark.parametrize(
    "motion, status",
    [
        ("setInterval(() => (panel.style.left = `${100 + (on ^= 1)}px`), 250)", "broken"),
        ("setTimeout(() => setInterval(() => (panel.style.left = `${100 + (on ^= 1)}px`), 50), 800)", "broken"),
        ("panel.animate({translate: ['0', '99px']}, 900)", "held"),
        ("panel.animate({rotate: ['0deg', '360deg']}, {duration: 900, iterations: Infinity})", "held"),
    ],
)
def test_what_counts_as_restless(judged, motion, status):
    assert judged(opening_and(motion), RESTS, click()).status == status


def test_a_track_that_shows_only_through_its_slides_can_jump(judged):
    track = """<div style="overflow: hidden; width: 99px"><div id=track data-trace-id=track style="translate: -150px">
      <p style="width: 900px">Slides</p></div></div>"""
    carousel = page("show = () => (track.style.translate = '-300px')", html=track)
    assert [v.offset_px for v in judged(carousel, JUMP | {"target": "track"}, click()).violations] == [150]
