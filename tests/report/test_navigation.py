"""Links, keys, charts and addresses lead where they say, in a window of 1280 x 800."""

import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.report.synthetic import (
    CHECKPOINT,
    FINDING_PAIR,
    FRAMES,
    OPENING,
    judged,
    recording,
    saved_run,
    scenario,
    timing_diff,
)
from trace_ui.geometry import Rect
from trace_ui.recording.model import FocusState
from trace_ui.report.run_folder import Replayed, add_scenario

LAST = FRAMES - 1
LATER = 100


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A second finding names two frames of the same time, which are not an aligned pair."""
    folder = tmp_path_factory.mktemp("run")
    diff = timing_diff(folder)
    later = replace(
        diff.findings[0], sentence="It dims.", from_ms=1650, to_ms=1700, baseline_frame=LATER, candidate_frame=LATER
    )
    return saved_run(folder, replace(judged(folder), diff=replace(diff, findings=(*diff.findings, later))))


@pytest.fixture
def viewer(view, report):
    return view(report, width=1280, height=800)


def test_every_way_to_a_moment_keeps_to_the_aligned_path(viewer, view, report):
    page = viewer.page
    page.get_by_label("Aligned").check()
    for selector, frame in {".findings a:has-text('dims')": LATER, ".checkpoints a": CHECKPOINT}.items():
        page.click(selector)
        assert viewer.frames() == (frame - 3, frame)
    for key, frame in [("n", LATER), ("ArrowRight", LATER + 1), ("p", LATER)]:
        page.keyboard.press(key)
        assert viewer.frames() == (frame - 3, frame)
    expect(page.get_by_label("Aligned")).to_be_checked()
    for fragment in ("#at=finding-1&sync=path", f"#frames={LATER},{LATER}&sync=path"):
        assert view(report, fragment).frames() == (LATER - 3, LATER)


@pytest.mark.parametrize("chart", [".chart.lag", ".chart.matrix", "[data-slit=candidate]"])
def test_the_frames_stay_in_sight_while_a_chart_is_used(viewer, chart):
    page, stage = viewer.page, viewer.page.locator(".stage")
    page.get_by_label("Stretch time").uncheck()
    page.locator(chart).evaluate("(chart) => chart.scrollIntoView({ block: 'center' })")
    expect(stage).not_to_be_in_viewport(ratio=0.9)
    viewer.click_at(chart, 0.5, 0.5)
    viewer.settle()

    expect(stage).to_be_in_viewport(ratio=1)
    frames, used = stage.bounding_box(), page.locator(chart).bounding_box()
    assert frames["y"] + frames["height"] <= used["y"] or used["y"] + used["height"] <= frames["y"]
    assert frames["height"] > 150
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator(".docked")).to_have_count(0)


def test_the_lag_chart_goes_by_time_alone(viewer):
    chart = viewer.page.get_by_role("slider", name="Lag over time")
    viewer.click_at(".chart.lag", 60 / LAST, 0.92)
    assert viewer.frames() == (57, 60)
    expect(chart).to_be_focused()
    chart.press("ArrowRight")
    assert viewer.frames() == (58, 61)
    expect(viewer.page.locator(".reading").first).to_have_text("At 1017 ms: 50 ms later")
    expect(viewer.page.locator(".axis").first.locator("span")).to_have_text(["0 s", "0.5 s", "1 s", "1.5 s"])


def test_any_cell_of_the_matrix_shows_its_pair(viewer, view, report):
    page = viewer.page
    viewer.click_at(".chart.matrix", 90.5 / FRAMES, 20.5 / FRAMES)
    assert viewer.frames() == (20, 90)
    expect(page.get_by_role("radiogroup", name="Pair frames by").locator(":checked")).to_have_count(0)
    page.keyboard.press("ArrowDown")
    page.wait_for_url(re.compile("frames=21,90"))
    assert view(report, "#" + page.url.split("#")[1]).frames() == (21, 90)


def test_a_lasting_fault_is_shown_from_the_time_that_its_sentence_gives(view, tmp_path):
    made = recording(scenario(requirements=[{"kind": "focus-valid", "graceMs": 300}]), 0)
    lost = FocusState("button", 1, problem="hidden")
    made.samples[60:] = [replace(sample, focus=lost) for sample in made.samples[60:]]
    result = add_scenario(tmp_path, None, Replayed("app", made), number=1, name="lost", command="")
    viewer = view(saved_run(tmp_path, result))

    assert result.candidate.requirements[0].violations[0].frame > 60
    expect(viewer.page.locator("h1")).to_contain_text("at 1000 ms")
    expect(viewer.page.get_by_role("timer")).to_have_text("1000 ms frame 60")
    expect(viewer.page.locator(".mark.violation")).to_have_attribute("title", re.compile(r"\(1000 ms\)$"))
    expect(viewer.page.locator(".failing")).to_have_count(1)


def test_n_and_p_go_on_from_the_frame_on_show_and_the_caption_follows(viewer):
    caption = viewer.page.locator(".caption")
    for key, pair, words in [("n", (LATER, LATER), "It dims."), ("p", FINDING_PAIR, "50 ms later")]:
        viewer.click_at(".scrubber", 80.5 / LAST, 0.5)
        expect(caption).to_be_empty()
        viewer.page.keyboard.press(key)
        assert viewer.frames() == pair
        expect(caption).to_contain_text(words)
    viewer.click_at(".scrubber", (OPENING + 0.5) / LAST, 0.5)
    expect(caption).to_contain_text("panel appeared")


def test_a_close_up_holds_what_lies_outside_the_viewport_and_the_address_keeps_it(view, tmp_path):
    made = recording(scenario(requirements=[{"kind": "geometry-fits", "target": "panel"}]), 0)
    for at, sample in enumerate(made.samples[OPENING:], start=OPENING):
        outside = replace(sample.targets["panel"][0], rect=Rect(300, 80, 60, 30), shown=Rect(300, 80, 20, 30))
        made.samples[at] = replace(sample, targets=sample.targets | {"panel": (outside,)})
    report = saved_run(tmp_path, add_scenario(tmp_path, None, Replayed("app", made), number=1, name="out", command=""))
    page = view(report).page
    page.keyboard.press("z")
    page.wait_for_url(re.compile("zoom=on"))

    again = view(report, "#" + page.url.split("#")[1])
    again.settle()
    expect(again.page.get_by_label("Close-up")).to_be_checked()
    screen, box = (again.page.locator(f".pane:visible {part}").bounding_box() for part in (".screen", ".box.offender"))
    assert screen["x"] < box["x"] < box["x"] + box["width"] < screen["x"] + screen["width"]


def test_the_keys_drive_the_player_after_a_control_was_used(viewer):
    page, speed = viewer.page, viewer.page.get_by_label("Speed")
    speed.focus()
    speed.select_option("0.1")
    page.keyboard.press("ArrowRight")
    assert viewer.frames() == (OPENING + 1,) * 2
    expect(speed).to_have_value("0.1")

    page.get_by_label("Next frame").click()
    page.evaluate("requestAnimationFrame = () => 0")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(page.get_by_role("timer")).to_contain_text(f"frame {OPENING + 2}")


def test_the_index_shows_each_name_whole(view, tmp_path):
    names = [f"reopen-the-inspector-after-a-resize [{context}]" for context in ("dark, reduced motion", "phone")]
    results = [judged(tmp_path, scenario(name=name), frames=False, number=at) for at, name in enumerate(names)]
    shown = view(saved_run(tmp_path, *results), width=1280).page.locator("nav a span:last-child")

    expect(shown).to_have_text(names)
    assert shown.evaluate_all("(names) => names.every((name) => name.scrollWidth <= name.clientWidth)")
