import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.checks.session import ESCAPE, TALL, TOGGLES, click, hover, move, page, resize, scroll
from trace_ui.checks.geometry_origin import best_fit
from trace_ui.checks.judge import judge
from trace_ui.geometry import Rect

ORIGIN = {"kind": "geometry-origin", "target": "panel", "anchor": "trigger"}
FITS = {"kind": "geometry-fits", "target": "panel", "insetPx": 8}
ANCHORED = {"kind": "geometry-anchored", "target": "panel"}
DRAWER = "#panel { display: block; position: fixed; inset: 0 0 0 auto; height: auto; translate: 100%; transition: .2s }"
SLIDES = "show = (on) => (panel.style.translate = on ? '0' : '')"

rects = st.builds(Rect, *[st.integers(-500, 500)] * 2, *[st.integers(0, 500)] * 2)


def entering(transform, css=""):
    keyframes = f"{{transform: ['{transform}', 'none']}}"
    return page(f"show = (on) => {{ panel.hidden = !on; panel.animate({keyframes}, 300) }}", css)


@settings(derandomize=True, deadline=None)
@given(rects, rects, rects)
def test_the_best_fit_agrees_with_trying_every_step_of_the_way(rect, start, end):
    def sticks_out(t):
        left, top, right, bottom = (
            getattr(start, side) * (1 - t) + getattr(end, side) * t for side in ("x", "y", "right", "bottom")
        )
        return max(0, left - rect.x, top - rect.y, rect.right - right, rect.bottom - bottom)

    tried = min(sticks_out(step / 1000) for step in range(1001))
    assert tried - 0.76 <= best_fit(rect, start, end).offset_px <= tried + 0.002


@pytest.mark.parametrize(
    "transform, options, offset",
    [
        ("scale(0.95)", {}, None),
        ("translate(50%, 50%) scale(0.01)", {}, None),
        ("translate(-25px, -37px) scale(0.75, 0.65)", {}, None),
        ("translateY(50px)", {}, 50),
        ("translateY(50px)", {"slidePx": 50}, None),
        ("translateY(400px)", {"fromEdge": "bottom"}, None),
        ("translateY(400px)", {"fromEdge": True}, None),
        ("translateX(300px)", {"fromEdge": "left"}, 300),
    ],
)
def test_where_a_panel_may_come_from(judged, transform, options, offset):
    outcome = judged(entering(transform), {**ORIGIN, **options}, click())
    assert [v.offset_px for v in outcome.violations] == ([offset] if offset else [])
    assert outcome.status != "not-exercised"


@pytest.mark.parametrize(
    "interruption, status",
    [(click(), "not-exercised"), (resize(800), "not-exercised"), (scroll(40), "not-exercised"), (move(5, 5), "broken")],
)
def test_an_opening_that_is_cut_short_is_never_judged_against_a_guess(judged, interruption, status):
    assert judged(entering("translateX(300px)", TALL), ORIGIN, click(), 100, interruption).status == status


def test_an_opening_that_began_at_the_anchor_holds_even_if_cut_short(judged):
    assert judged(entering("translate(-50px, -75px) scale(0.5, 0.3)"), ORIGIN, click(), 50, ESCAPE).status == "held"


def test_an_input_before_the_first_visible_frame_may_send_the_opening_elsewhere(judged):
    restacks = page(
        """show = () => { panel.hidden = false; panel.animate({opacity: [0, 1]}, 200) };
        other.onclick = () => (panel.style.top = "300px")""",
        "#panel { transition: top 300ms }",
    )
    assert judged(restacks, ORIGIN, click(), click("other")).status == "not-exercised"


def test_scrolling_back_is_no_opening(judged):
    outcome = judged(page(css=TALL), ORIGIN, click(), 300, scroll(900), 500, scroll(-700), 20, scroll(-200))
    assert (outcome.status, outcome.note) == ("held", None)


def test_overflow_after_a_resize_is_measured_from_the_inset(judged):
    (violation,) = judged(page(), FITS, click(), 300, resize(280), 300, hover(), 300).violations
    assert violation.message.startswith("panel rested 28 px past its 8 px margin at the right edge")


def test_a_debounced_resize_handler_gets_its_time_even_after_a_hover(judged):
    debounced = page("onresize = () => setTimeout(() => (panel.style.left = '10px'), 400)")
    assert judged(debounced, FITS, click(), 300, resize(280), 50, hover(), 800).status == "held"


def test_overshoot_is_not_judged(judged):
    assert judged(entering("scale(9)"), FITS, click()).status == "held"


@pytest.mark.parametrize("requests", [[], TOGGLES], ids=["no rules", "rules"])
@pytest.mark.parametrize(
    "left, steps", [("-400px", []), ("700px", [300, resize(500)])], ids=["opened there", "pushed there"]
)
def test_wholly_off_screen_is_broken(judged, left, steps, requests):
    outcome = judged(page(css=f"#panel {{ left: {left} }}"), FITS, click(), *steps, requests=requests)
    assert [v.reason for v in outcome.violations] == ["off-screen"]


@pytest.mark.parametrize("requests", [[], TOGGLES], ids=["no rules", "rules"])
def test_a_drawer_may_be_flush_when_open_and_off_screen_when_closed(judged, requests):
    steps = click(), 400, click(), 50, resize(900), 400, resize(800), 400, click(), 400, click()
    flush = {**FITS, "insetPx": {"left": 8}}
    assert judged(page(SLIDES, DRAWER), flush, *steps, requests=requests).status == "held"


@pytest.mark.parametrize("dy", [170, 900])
def test_a_target_that_was_scrolled_away_still_fits(judged, dy):
    assert judged(page(css=TALL), FITS, click(), 300, scroll(dy), 500, requests=TOGGLES).status == "held"


def test_a_panel_that_the_page_flings_off_screen_is_broken(judged):
    flings = page("inner.onclick = () => (panel.style.left = '-900px')")
    assert [v.reason for v in judged(flings, FITS, click(), 300, click("inner")).violations] == ["off-screen"]


def test_scrolling_does_not_excuse_a_fixed_panel(judged):
    fixed = page(css=TALL + "#panel { position: fixed }")
    assert judged(fixed, FITS, click(), 300, scroll(200), 500, resize(960, 200)).status == "broken"


@pytest.mark.parametrize("left, offsets", [("600px", []), ("100px", [300])])
def test_a_shared_popup_belongs_beside_whichever_trigger_opened_it(judged, left, offsets):
    shared = page(f"other.onclick = () => {{ panel.style.left = '{left}'; show(true) }}")
    outcome = judged(shared, ANCHORED, click(), 300, hover("other"), 300, click(), 300, click("other"))
    assert [round(v.offset_px) for v in outcome.violations] == offsets
    assert outcome.status != "not-exercised"


@pytest.mark.parametrize("top, offsets", [(130, []), (118, [12])])
def test_overlap_is_measured_by_its_depth(judged, top, offsets):
    clear = {"kind": "no-overlap", "target": "panel", "with": "trigger"}
    outcome = judged(entering("translateY(-60px)", f"#panel {{ top: {top}px }}"), clear, click())
    assert [v.offset_px for v in outcome.violations] == offsets
    assert outcome.status != "not-exercised"


def test_an_absent_name_hides_no_overlap(judged):
    clear = {"kind": "no-overlap", "target": "panel", "with": ["absent", "trigger"]}
    assert judged(page(css="#panel { top: 118px }"), clear, click()).status == "broken"


@pytest.mark.parametrize(
    "opens, statuses",
    [
        ("", ["held", "held", "held"]),
        ("panel.animate({opacity: [0.5, 1]}, 300)", ["held", "held", "held"]),
        ("panel.animate({opacity: [0, 1]}, 300)", ["held", "held", "held"]),
        ("panel.style.left = '800px'", ["broken", "broken", "held"]),
        ("panel.animate({translate: ['700px', '0']}, 300)", ["not-exercised"] * 3),
        ("panel.style.left = '800px'; later(() => later(() => (panel.style.left = '')))", ["not-exercised"] * 3),
    ],
)
def test_a_popup_that_is_used_at_once_is_judged_unless_it_is_on_its_way(record, opens, statuses):
    script = f"""const later = (run) => requestAnimationFrame(run);
      show = () => {{ panel.hidden = false; {opens} }}; inner.onclick = () => (panel.hidden = true)"""
    recording = record(page(script), {"actions": [click(), click("inner")], "requirements": [FITS, ANCHORED, ORIGIN]})
    assert [judge(one, recording).status for one in recording.scenario.requirements] == statuses


def test_a_long_change_of_colour_does_not_put_off_the_judgement(judged):
    tinted = page("document.body.animate({background: 'pink'}, 60000)", "#panel { left: 800px }")
    assert judged(tinted, FITS, click(), 300, ESCAPE).status == "broken"


@pytest.mark.parametrize(
    "follows, status",
    [("", "broken"), ("onscroll = () => (panel.style.top = `${Math.max(140 - scrollY, 0)}px`)", "held")],
)
def test_a_popup_may_wait_at_the_edge_for_its_anchor_but_not_stay_behind(judged, follows, status):
    fixed = page(follows, TALL + "#panel { position: fixed }")
    assert judged(fixed, ANCHORED, click(), 300, scroll(900)).status == status


def test_what_is_waited_for_to_be_stable_is_judged_there(judged):
    stable, fits = (
        {"kind": "wait-for", "target": "panel", "state": "stable"},
        {"kind": "geometry-fits", "target": "panel"},
    )
    assert judged(page(css="#panel { left: 900px }"), fits, click(), stable, ESCAPE).status == "broken"


@pytest.mark.parametrize(("height", "top", "status"), [(300, 296, "held"), (480, 440, "broken"), (300, 220, "broken")])
def test_a_popup_may_stay_with_a_trigger_that_a_resize_leaves_below_the_fold(judged, height, top, status):
    html = page(css=f"#trigger {{ top: 400px }} #panel {{ top: {top}px }}")
    resize = {"kind": "resize", "width": 960, "height": height}
    fits = {"kind": "geometry-fits", "target": "panel"}
    assert judged(html, fits, click(), 300, resize, 300).status == status
