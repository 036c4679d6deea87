import json
from itertools import pairwise

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from trace_ui.diff.recordings.compare import diff_recordings
from trace_ui.diff.recordings.repeats import compare_repeat
from trace_ui.recording import store
from trace_ui.report.run_folder import Replayed, add_scenario

PAGE = """<!doctype html><style>
body { margin: 16px; font: 14px sans-serif }
#toast { position: fixed; right: 16px; bottom: 24px; width: 160px; padding: 14px; background: #eef; opacity: 0;
  border: 1px solid #99a; transform: translateY(60px); transition: transform 400ms, opacity 400ms }
#toast.open { opacity: 1; transform: none }
@keyframes spin { to { rotate: 1turn } }
@keyframes flash { from, to { filter: brightness(.6) } }
%s</style>
<h3>Drafts</h3><button data-trace-id="trigger" onclick="toast.classList.toggle('open')">Save</button>
<div id="toast" data-trace-id="toast"><span class="title">Draft saved</span></div>%s"""
SPINNER = '<div style="position: fixed; top: 20px; right: 30px; animation: spin 900ms linear infinite">wait</div>'
CLICK = {"kind": "click", "target": "trigger"}
ACTIONS = [
    CLICK,
    {"kind": "wait", "ms": 900},
    {"kind": "checkpoint", "name": "Open"},
    CLICK,
    {"kind": "wait", "ms": 900},
]
RECORDED = {}


@pytest.fixture
def diff(record, tmp_path):
    def compare(css="", html="", *, both="", **scenario):
        scenario = {"viewport": {"width": 400, "height": 240}, "actions": ACTIONS, **scenario}
        key = json.dumps([both, scenario])
        if key not in RECORDED:
            RECORDED[key] = record(PAGE % ("", both), scenario, frames=True)
        baseline, candidate = RECORDED[key], record(PAGE % (css, both + html), scenario, frames=True)
        result = diff_recordings(baseline, candidate, tmp_path)
        path = result.alignment.path
        assert (path[0], path[-1]) == ((0, 0), (len(baseline.samples) - 1, len(candidate.samples) - 1))
        assert {(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(path)} <= {(0, 1), (1, 0), (1, 1)}
        return result

    return compare


def labels(result):
    return sorted(finding.label for finding in result.findings)


def test_two_runs_of_one_build_are_the_same(diff):
    result = diff(both=SPINNER)
    assert (result.findings, result.summary) == ((), "Same picture in every frame.")
    assert [(each.name, each.verdict) for each in result.checkpoints] == [("Open", "unchanged")]


def test_a_move_is_one_finding_with_its_easing_and_a_proof(diff, tmp_path):
    result = diff("#toast { bottom: 16px }")
    (moved,) = result.findings
    assert (moved.label, moved.dx, moved.dy, moved.target) == ("moved", 0, 8, "toast")
    assert moved.sentence.endswith("toast sits 8 px lower.")
    assert moved.from_ms < 150
    assert 1100 < moved.to_ms < 1400
    assert result.summary == "Nothing else changed."
    colours = set(map(tuple, cv2.imread(str(tmp_path / moved.proof)).reshape(-1, 3).tolist()))
    assert {(255, 0, 255), (0, 255, 0), (255, 255, 255)} <= colours
    (checkpoint,) = result.checkpoints
    assert (checkpoint.verdict, len(checkpoint.regions)) == ("changed", 1)
    assert 2 < checkpoint.mismatch_percentage < 8


def test_a_bolder_title_inside_a_move_is_a_second_finding(diff):
    result = diff("#toast { bottom: 16px } .title { font-weight: 700 }", both=SPINNER)
    assert labels(result) == ["changed", "moved"]
    (changed,) = (each for each in result.findings if each.label == "changed")
    assert changed.sentence.endswith("span.title in toast looks different: font-weight 400 → 700.")


@pytest.mark.parametrize("delay_ms", [100, 600], ids=["in motion", "at rest"])
def test_a_flash_is_darker(diff, delay_ms):
    (flash,) = diff(f"#toast.open {{ animation: flash 75ms {delay_ms}ms }}").findings
    assert flash.label == "darker"
    assert flash.gain < 0.85
    assert (flash.from_ms, flash.to_ms) == (pytest.approx(delay_ms + 17, abs=20), pytest.approx(delay_ms + 92, abs=20))


def test_a_slower_motion_is_timing_alone(diff, tmp_path):
    result = diff("#toast { transition-duration: 700ms }", both=SPINNER)
    assert labels(result) == ["timing", "timing"]
    assert all(each.lag_ms == pytest.approx(300, abs=35) and "more slowly" in each.sentence for each in result.findings)
    assert (tmp_path / result.alignment.similarity).is_file()


@pytest.mark.parametrize("delay_ms", [17, 200])
def test_a_later_start_is_told_from_a_slower_motion(diff, delay_ms):
    (late,) = diff(f"#toast.open {{ transition-delay: {1000 / 60 * round(delay_ms * 0.06)}ms }}").findings
    assert (late.label, late.lag_ms) == ("timing", pytest.approx(delay_ms, abs=1))
    assert f"starts {delay_ms} ms later" in late.sentence


@pytest.mark.parametrize("css", ["transition-timing-function: linear", "transition: none"])
def test_another_easing_is_timing(diff, css):
    assert set(labels(diff(f"#toast {{ {css} }}"))) == {"timing"}


def test_another_way_to_the_same_place_is_not_timing(diff):
    found = labels(diff("#toast { transform: translateX(-120px) }"))
    assert found
    assert "timing" not in found


def test_going_back_for_a_frame_is_not_timing(diff):
    (flicker,) = diff(
        "#toast.open { animation: blink 17ms 600ms } @keyframes blink { from, to { opacity: 0 } }"
    ).findings
    assert flicker.label == "removed"
    assert flicker.to_ms - flicker.from_ms < 40


def test_two_things_change_at_once(diff):
    assert labels(diff("h3 { color: #c00 } #toast.open { transition-delay: 200ms }")) == ["changed", "timing"]


def test_a_theme_is_seen(diff):
    result = diff("body { background: #111; color: #eee }")
    assert "timing" not in labels(result)
    assert any(each.sentence.startswith("Throughout") and each.region.width == 400 for each in result.findings)


def test_an_inserted_element_and_what_it_pushes_are_named(diff):
    script = "<script>document.querySelector('h3').insertAdjacentHTML('afterend', '<p id=note>Unsaved</p>')</script>"
    result = diff(html=script, actions=[])
    assert {each.label: each.sentence for each in result.findings} == {
        "added": 'Throughout, p#note is new: "Unsaved".',
        "moved": "Throughout, trigger sits 30 px lower.",
    }


def test_regions_are_in_css_pixels_through_a_resize(diff):
    actions = [CLICK, {"kind": "wait", "ms": 600}, {"kind": "resize", "width": 480, "height": 200}]
    css = "@media (min-width: 450px) { #toast { right: 26px } }"
    (moved,) = diff(css, actions=actions, context={"deviceScaleFactor": 2}).findings
    assert (moved.dx, moved.dy) == (-10, 0)
    assert (moved.region.x, moved.region.width) == (pytest.approx(264, abs=2), pytest.approx(190, abs=3))


@pytest.mark.parametrize("mask", ["toast", {"x": 150, "y": 120, "width": 250, "height": 120}])
def test_a_masked_thing_may_change_and_move(diff, mask):
    result = diff("#toast { bottom: 16px; color: red }", mask=[mask])
    assert (result.findings, result.checkpoints[0].verdict) == ((), "unchanged")


def test_declared_changes_claim_only_their_own_findings(diff):
    changes = [{"target": "toast", "label": "moved", "dy": 8}]
    result = diff("#toast { bottom: 16px } h3 { color: #c00 }", diff={"changes": changes})
    assert {each.label: each.claimed for each in result.findings} == {"moved": True, "changed": False}
    assert [each.label for each in result.unclaimed] == ["changed"]


def test_a_build_that_stops_early_is_compared_that_far(diff):
    result = diff("button { display: none }")
    assert labels(result) == ["removed"]
    assert result.checkpoints[0].verdict == "missing"
    assert "The candidate stopped before it, at click trigger" in result.checkpoints[0].reason


# The text keeps its lines, so that the cards are of one height in a wide font too.
CARDS = """<style>.card { display: inline-block; width: 84px; padding: 8px; margin: 2px; border: 1px solid #bbb;
  white-space: nowrap }</style>"""
CARDS += (
    "<div>" + "".join(f"<div class=card id=c{n}>Order {n * 7919}<br>{n} parcels</div>" for n in range(9)) + "</div>"
)
SHADOW = "<style>#toast { box-shadow: 0 8px 40px #0006 }</style>"


def sentences(result):
    return [each.sentence.partition("), ")[2] or each.sentence for each in result.findings]


def test_a_detour_over_other_things_is_one_finding_at_its_furthest(diff):
    result = diff("#toast { transform: translate(-80px, 60px) }", both=CARDS + SHADOW, actions=ACTIONS[:2])
    (moved,) = result.findings
    assert (moved.dx, moved.dy) == (pytest.approx(-78, abs=3), 0)
    assert "toast sits up to" in moved.sentence


@pytest.mark.parametrize(("right_px", "words"), [(-150, "166 px to the right"), (59, "43 px to the left")])
def test_what_a_move_covers_or_takes_out_of_view_is_no_finding(diff, right_px, words):
    result = diff(f"#toast {{ right: {right_px}px }}", both=CARDS + SHADOW, actions=ACTIONS[:2])
    assert sentences(result) == [f"toast sits {words}."]


def test_a_new_layout_under_something_that_stays_is_only_its_moves(diff):
    result = diff("#c1.card { display: none }", both=CARDS + SHADOW, actions=ACTIONS[:2])
    assert labels(result) == ["moved"] * 3 + ["removed"]
    assert 'Throughout, div#c1 is gone: "Order 7919 1 parcels".' in sentences(result)


def test_a_box_with_another_colour_and_size_gives_both(diff):
    assert labels(diff("#toast { background: #fe8; width: 200px }")) == ["changed", "resized"]


def test_going_early_and_staying_away_until_the_next_input_is_not_timing(diff):
    result = diff("#toast.open { animation: gone 1ms 500ms forwards } @keyframes gone { to { visibility: hidden } }")
    assert "timing" not in labels(result)
    assert result.findings[0].label == "removed"


def test_a_misplaced_first_frame_is_a_move(diff):
    css = "#toast.open { animation: stray 16ms } @keyframes stray { from, to { translate: -100px } }"
    result = diff(css, both="<style>#toast { transition: none }</style>", actions=ACTIONS[:2])
    assert sentences(result) == ["toast sits 100 px to the left."]


def test_a_flash_is_seen_in_a_slower_motion(diff):
    assert labels(diff("#toast { transition-duration: 700ms } #toast.open { animation: flash 75ms 300ms }")) == [
        "darker",
        "timing",
        "timing",
    ]


def test_a_fill_that_drowns_the_text_is_darker(diff):
    css = "#toast.open { animation: black 75ms 500ms } @keyframes black { from, to { background: #000 } }"
    assert labels(diff(css)) == ["darker"]


def test_a_slower_motion_that_is_turned_back_is_timing_alone(diff):
    actions = [*ACTIONS, CLICK, {"kind": "wait", "ms": 100}, CLICK, {"kind": "wait", "ms": 400}]
    assert set(labels(diff("#toast { transition-duration: 700ms }", actions=actions))) == {"timing"}


def test_a_thing_that_never_rests_is_told_as_that(diff):
    css = "#toast.open { animation: bob 300ms infinite alternate } @keyframes bob { to { translate: 0 -20px } }"
    result = diff(css, actions=[CLICK, {"kind": "wait", "ms": 2200}])
    assert sentences(result) == ["toast keeps changing instead of coming to rest."]


def encoded_again(recording):
    """The same pixels, by turns as a slow PNG, a PNG with alpha, and lossless WebP."""
    names = []
    for frame, name in enumerate(recording.pictures):
        pixels = cv2.imdecode(np.frombuffer(store.read(recording, name), np.uint8), cv2.IMREAD_COLOR)
        suffix, pixels = [(".png", pixels), (".png", cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)), (".webp", pixels)][
            frame % 3
        ]
        names.append(store.put(recording.folder, cv2.imencode(suffix, pixels)[1].tobytes(), suffix))
    assert set(names).isdisjoint(recording.pictures)
    return replace(recording, pictures=names)


def test_a_frame_is_its_pixels_and_not_its_encoding(record, tmp_path):
    scenario = {"viewport": {"width": 400, "height": 240}, "actions": ACTIONS[:3]}
    first, lower = (record(PAGE % (css, ""), scenario, frames=True) for css in ("", "#toast { bottom: 16px }"))
    again = encoded_again(first)

    def against(other):
        return add_scenario(tmp_path, Replayed("a", first), Replayed("b", other), number=1, name="toast", command="")

    assert store.pixel_hash(first) == store.pixel_hash(again) != store.pixel_hash(lower)
    assert [compare_repeat(first, other).exact for other in (again, lower)] == [True, False]
    same, moved, moved_again = map(against, (again, lower, encoded_again(lower)))
    assert (same.same_last_frame, same.diff.differs, moved_again.same_last_frame) == (True, False, False)
    assert (
        [each.sentence for each in moved_again.diff.findings] == [each.sentence for each in moved.diff.findings] != []
    )
