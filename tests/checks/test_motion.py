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


JITTER = "setInterval(() => (panel.style.{} = `${{100 + 9 * (on ^= 1)}}px`), 50)"


@pytest.mark.parametrize(
    "loop, motion, status",
    [
        ("background: pink", JITTER.format("left"), "broken"),
        ("opacity: 0.8", JITTER.format("left"), "broken"),
        ("transform: translateY(9px)", JITTER.format("left"), "broken"),
        ("transform: translateY(9px)", JITTER.format("translate"), "broken"),
        ("transform: translateY(9px)", "", "held"),
        ("margin-left: 90px", "", "held"),
    ],
)
def test_an_endless_animation_excuses_only_what_it_does_itself(judged, loop, motion, status):
    css = f"body {{ position: relative; animation: loop 1s infinite alternate }} @keyframes loop {{ to {{ {loop} }} }}"
    assert judged(opening_and(motion, css), RESTS, click()).status == status


@pytest.mark.parametrize("then, status", [([], "broken"), ([200, click()], "held")])
def test_feedback_that_comes_back_unasked_was_a_flicker(judged, then, status):
    script = """show = () => { panel.hidden = false; clearTimeout(timer); if (!on) return;
      setTimeout(() => (panel.hidden = true), 100); timer = setTimeout(() => (panel.hidden = false), 600) }"""
    assert judged(page(script), FLICKER, click(), *then).status == status


@pytest.mark.parametrize(
    "change, offsets",
    [
        ("scrollTo(0, 900)", [900]),
        ("scrollTo(0, 60)", [60]),
        ("panel.style.top = '1140px'", [1000]),
        ("panel.style.left = '-900px'", [1000]),
        ("list.scrollTop = 50; panel.style.left = '200px'", [100]),
        ("setInterval(() => list.scrollTop++, 16); setTimeout(() => scrollTo(0, 60), 200)", [60]),
        ("scrollTo({top: 900, behavior: 'smooth'})", []),
        ("panel.style.left = '-200px'", []),
    ],
)
def test_the_pages_own_scrolling_and_a_throw_out_of_view_are_jumps(judged, change, offsets):
    html = "<div id=list style='height: 40px; overflow: auto'><p style='height: 400px'></div>"
    outcome = judged(page(f"other.onclick = () => {{ {change} }}", TALL, html), JUMP, click(), 300, click("other"))
    assert [v.offset_px for v in outcome.violations] == offsets


@pytest.mark.parametrize("step", [click("far"), {"kind": "press", "key": "PageDown"}, {"kind": "press", "key": "Tab"}])
def test_scrolling_by_trace_or_by_a_key_is_no_jump(judged, step):
    far = page(
        "inner.remove(); other.remove()", TALL, "<button data-trace-id=far style='margin-top: 2000px'>Far</button>"
    )
    assert judged(far, JUMP, click(), 300, step).status == "held"


def test_trace_scrolls_no_more_than_it_has_to(record):
    html = """<body style="margin: 0; height: 4000px"><style>button { display: block; height: 20px }</style>
      <div style="margin-top: 400px; height: 100px; overflow: auto">
        <button data-trace-id=option style="margin: 500px 0">Option</button></div>
      <button data-trace-id=plain style="margin-top: 500px">Plain</button>
      <button data-trace-id=opener aria-haspopup=menu style="margin-top: 1000px">Menu</button>"""
    recording = record(html, {"actions": [click("option"), click("plain"), click("plain"), click("opener")]})
    assert [(action.point[1], action.scrolled) for action in recording.actions] == [
        (490, True),
        (590, True),
        (590, False),
        (300, True),
    ]


def test_following_a_link_to_the_same_fragment_again_is_no_jump(judged):
    link = '<a data-trace-id="link" href="#end" style="position:fixed;top:0">End</a>'
    html = f'{link}<div data-trace-id="panel" style="height:3000px"></div><p id="end">End</p>'
    assert judged(html, JUMP, click("link"), 300, scroll(-900), 600, click("link"), 300).status == "held"


@pytest.mark.parametrize(
    ("first", "second", "options", "offsets"),
    [
        ("10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120", "+24, +20, +16, +12, +8", {}, []),
        ("10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120", "-10, -10, -10, -10, -10", {}, []),
        ("10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120", "+90, +10, +10, +10, +10", {}, [90]),
        ("10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120", "-60, +10, +10", {"ignoresMidTransition": True}, []),
        ("1, 2, 3, 0, 8, 16, 24, 32, 40, 48, 56, 64", "+8, +8, +8", {"ignoresMidTransition": True}, [3]),
    ],
)
def test_what_counts_as_a_snap(judged, first, second, options, offsets):
    script = f"""let x = 0, steps = []; panel.hidden = false;
      const go = () => {{ if (steps.length) panel.style.translate = `${{(x = steps.shift()(x))}}px`;
        if (steps.length) requestAnimationFrame(go) }};
      trigger.onclick = () => {{ steps = [{first}].map((to) => () => to); requestAnimationFrame(go) }};
      other.onclick = () => (steps = [{second}].map((by) => (from) => from + by));"""
    snap = {"kind": "no-snap", "target": "panel", **options}
    outcome = judged(page(script), snap, 200, click(), 130, click("other"), 400)
    assert outcome.status != "not-exercised"
    assert [violation.offset_px for violation in outcome.violations] == offsets


@pytest.mark.parametrize(
    ("answer", "status"),
    [("panel.hidden = text === 'a'", "held"), ("panel.hidden = true; setTimeout(show, 90, true)", "broken")],
)
def test_a_list_may_go_with_one_answer_and_come_back_with_the_next(judged, answer, status):
    script = f"field.oninput = () => {{ show(true); const text = field.value; setTimeout(() => {{ {answer} }}, 400) }}"
    keys = [{"kind": "type", "target": "field", "text": text} for text in "ab"]
    html = page(
        script.replace("show(true);", "if (field.value === 'a') show(true);"),
        html="<input id=field data-trace-id=field>",
    )
    steps = keys[0], 100 if status == "held" else 250, keys[1], 900
    assert judged(html, {"kind": "no-flicker", "target": "panel"}, *steps).status == status
