"""The viewer in a real browser, on a run whose every pixel is known."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.report.synthetic import (
    CHECKPOINT,
    CLICK,
    FINDING_PAIR,
    FRAMES,
    OPENING,
    RESIZE,
    judged,
    panel_at,
    pixels_at,
    saved_run,
    scenario,
    width_at,
)

LAST = FRAMES - 1
OFFSETS = {"baseline": 0, "candidate": 80}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return saved_run(folder, judged(folder))


def assert_shows(viewer, pair):
    assert viewer.frames() == pair
    for (build, offset_px), frame in zip(OFFSETS.items(), pair, strict=True):
        assert np.array_equal(viewer.picture(build), pixels_at(frame, offset_px))


def assert_scans(viewer, axis, at, density=1):
    for build, offset_px in OFFSETS.items():
        scan = viewer.pixels(f"[data-slit={build}]")
        assert len(scan) == FRAMES
        for frame, row in enumerate(scan):
            picture = pixels_at(frame, offset_px, density)
            line = picture[at * density] if axis == "row" else picture[:, at * density]
            assert np.array_equal(row[: len(line), :3], line), (build, frame)
            assert row.shape[1] == 3 or not row[len(line) :, 3].any()


def test_it_opens_on_the_answer(view, report):
    viewer = view(report)
    page = viewer.page

    assert_shows(viewer, (OPENING, OPENING))
    expect(page.locator("h1")).to_contain_text(re.compile(r"app@branch breaks .* panel appeared .* at 683 ms"))
    expect(page.locator(".banner")).to_contain_text("so a screenshot test would pass")
    expect(page.locator(".status")).to_have_text(["held", "broken", "not exercised", "not exercised", "held", "held"])
    expect(page.locator("tbody code").first).to_have_text(
        '{"kind": "geometry-origin", "target": "panel", "anchor": "trigger"}'
    )
    expect(page.locator(".command code")).to_have_text("trace run 'reopen.json'")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(page.locator("[data-slit=candidate]")).to_be_in_viewport()


def test_every_kind_of_link_shows_its_frames(view, report):
    viewer = view(report)
    links = {
        ".same-end a": (LAST, LAST),
        "h1 a": (OPENING, OPENING),
        ".findings a": FINDING_PAIR,
        ".requirements a": (OPENING, OPENING),
        ".steps a:has-text('resize')": (RESIZE, RESIZE),
        ".steps a:has-text('asks panel to be open')": (CLICK, CLICK),
        ".steps a:has-text('GET /details')": (45, 45),
        ".checkpoints a": (CHECKPOINT, CHECKPOINT),
        ".mark.action[title^=click]": (CLICK, CLICK),
        ".mark.request[title^=GET]": (45, 45),
        ".mark.checkpoint": (CHECKPOINT, CHECKPOINT),
        ".mark.violation": (OPENING, OPENING),
        ".mark.finding": FINDING_PAIR,
    }
    for selector, pair in links.items():
        viewer.page.click(selector)
        assert_shows(viewer, pair)

    viewer.page.keyboard.press("ArrowRight")
    viewer.page.click(".caption a")
    assert_shows(viewer, FINDING_PAIR)


def test_the_scrubber_the_scans_and_the_charts_seek(view, report):
    viewer = view(report)

    viewer.click_at(".scrubber", 50.5 / LAST, 0.5)
    assert_shows(viewer, (50, 50))
    viewer.click_at("[data-slit=baseline]", 0.5, 47.5 / FRAMES)
    assert_shows(viewer, (47, 47))
    viewer.click_at(".chart.matrix", 55.5 / FRAMES, 52.5 / FRAMES)
    assert_shows(viewer, (52, 55))
    viewer.click_at(".chart.lag", 90 / LAST, 0.08)
    assert_shows(viewer, (87, 90))
    expect(viewer.page.locator(".chart.lag .level").first).to_have_text("+50 ms")


def test_keys_step_by_clock_or_along_the_aligned_path(view, report):
    viewer = view(report)
    presses = [("ArrowRight", 42), ("Shift+ArrowRight", 52), ("ArrowLeft", 51), ("End", LAST), ("ArrowRight", LAST)]
    for key, frame in [*presses, ("Home", 0), ("ArrowLeft", 0)]:
        viewer.page.keyboard.press(key)
        assert_shows(viewer, (frame, frame))
    for key, pair in [("n", (OPENING, OPENING)), ("n", FINDING_PAIR), ("n", (OPENING, OPENING)), ("p", FINDING_PAIR)]:
        viewer.page.keyboard.press(key)
        assert viewer.frames() == pair

    viewer.page.get_by_label("Aligned").check()
    viewer.page.get_by_role("slider", name="Time", exact=True).press("ArrowRight")
    assert_shows(viewer, (44, 47))
    expect(viewer.page.get_by_role("timer")).to_have_text("783 ms frame 47")


def test_the_fragment_keeps_the_position(view, report):
    page = view(report).page
    page.click(".findings a")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("4")
    page.wait_for_url(re.compile("frames=47,47&view=edges"))

    again = view(report, "#" + page.url.split("#")[1])
    assert again.frames() == (47, 47)
    expect(again.page.get_by_label("Edges")).to_be_checked()
    expect(again.page.locator(".caption")).to_contain_text("50 ms later")

    assert view(report, "#case=9&at=%&frames=999,-1&view=x&scan=row,9999").frames() == (OPENING, OPENING)


def test_slit_scans_hold_the_frames_own_lines(view, report):
    viewer = view(report)
    page = viewer.page
    first = panel_at(OPENING, 80)
    assert_scans(viewer, "row", int(first.centre[1]))

    screen = page.locator("[data-pane=candidate] .screen").bounding_box()
    page.locator("[data-pane=candidate] .scan-line").hover()
    page.mouse.down()
    page.mouse.move(screen["x"] + 50, screen["y"] + screen["height"] * 96.5 / 200, steps=5)
    page.mouse.up()
    expect(page.locator(".readout")).to_have_text("y = 96")
    assert_scans(viewer, "row", 96)

    page.get_by_label("Column").check()
    assert_scans(viewer, "column", int(first.centre[0]))
    page.get_by_label("Position of the scan line").fill("143")
    assert_scans(viewer, "column", 143)


def test_a_scan_shades_the_target_and_dashes_the_path_of_the_build_that_holds(view, report):
    viewer = view(report)
    viewer.settle()

    def covers(path, x, frame):
        shape = viewer.page.locator(f"[data-slit=candidate] path.{path}")
        return shape.evaluate("(shape, [x, y]) => shape.isPointInFill({ x, y })", [x, frame + 0.5])

    assert [covers("extent", x, OPENING) for x in (150, 230)] == [False, True]
    assert [covers("expected", x, OPENING) for x in (150, 230)] == [True, False]
    assert not covers("extent", 230, CLICK)


@pytest.mark.parametrize("density", [1, 2])
def test_geometry_lies_on_the_pixels_at_any_density(view, tmp_path, density):
    viewer = view(saved_run(tmp_path, judged(tmp_path, density=density)))
    pane = viewer.page.locator("[data-pane=candidate]")
    rect = panel_at(OPENING, 80)
    assert np.array_equal(viewer.picture("candidate"), pixels_at(OPENING, 80, density))
    assert_scans(viewer, "row", int(rect.centre[1]), density)

    for _ in ("whole", "close-up"):
        viewer.settle()
        canvas = pane.locator("canvas").first.bounding_box()
        box = pane.locator(".box.offender").evaluate("(box) => box.getBoundingClientRect().toJSON()")
        scale = canvas["width"] / width_at(OPENING)
        drawn = [box["x"] - canvas["x"], box["y"] - canvas["y"], box["width"], box["height"]]
        assert drawn == pytest.approx([side * scale for side in (rect.x, rect.y, rect.width, rect.height)], abs=2.5)
        viewer.page.keyboard.press("z")
    for shape in (".box.anchor", ".box.expected", ".box.focus", "path.ruler"):
        expect(pane.locator(shape)).to_have_count(1)
    distance = pane.locator(".tag.ruler").text_content()
    expect(viewer.page.locator("h1")).to_contain_text(f"appeared {distance} from")

    viewer.page.get_by_label("Geometry").uncheck()
    expect(pane.locator(".geometry *")).to_have_count(0)


def test_it_opens_on_the_violation_that_the_verdict_names(view, tmp_path):
    requirements = [
        {"kind": "geometry-fits", "target": "panel", "insetPx": 50},
        {"kind": "geometry-origin", "target": "panel", "anchor": "trigger"},
    ]
    result = judged(tmp_path, scenario(requirements=requirements), offsets=(None, 80))
    named, earlier = (requirement.violations[0] for requirement in result.candidate.requirements)
    viewer = view(saved_run(tmp_path, result))

    assert earlier.frame < named.frame
    assert viewer.frames() == (named.frame,)
    expect(viewer.page.locator(".tag.expected")).to_have_text("must stay inside")


def test_blended_views(view, report):
    viewer = view(report)
    one, other = (pixels_at(OPENING, offset_px).astype(int) for offset_px in OFFSETS.values())

    viewer.page.get_by_label("Overlay").check()
    assert np.abs(viewer.picture("blended") - (one + other) / 2).max() <= 2

    viewer.page.get_by_label("Difference").check()
    difference = viewer.picture("blended")
    assert np.array_equal(difference[..., 2] != difference[..., 1], (one != other).any(axis=2))

    viewer.page.get_by_label("Edges").check()
    edges = viewer.picture("blended")
    assert edges[30, 200].tolist() == [0, 255, 0]
    assert edges[30, 120].tolist() == [255, 255, 255]
    assert edges[30, 150].tolist() == [0, 0, 0]


def test_playback_slows_at_the_failure_and_skips_stillness(view, report):
    page = view(report).page
    page.clock.install()
    page.reload()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 600"))

    def frames_played(start, ms):
        page.keyboard.press("Home")
        for _ in range(start // 10):
            page.keyboard.press("Shift+ArrowRight")
        page.get_by_role("button", name="Play").dispatch_event("click")
        page.clock.run_for(ms)
        return int(page.get_by_role("slider", name="Time", exact=True).get_attribute("aria-valuenow")) - start

    assert frames_played(0, 300) == pytest.approx(18, abs=1)
    assert frames_played(40, 600) == pytest.approx(5, abs=1)
    expect(page.locator(".pace")).to_have_text("slow motion")
    assert frames_played(80, 100) > 10

    page.get_by_label("Auto pace").dispatch_event("click")
    assert frames_played(40, 600) == pytest.approx(36, abs=1)
    page.keyboard.press("+")
    assert frames_played(40, 300) == pytest.approx(36, abs=2)
    assert frames_played(100, 1000) == LAST - 100
    expect(page.get_by_role("button", name="Play")).to_be_visible()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 360)])
def test_it_is_accessible_and_fits_the_screen(view, report, scheme, width):
    viewer = view(report, width=width, color_scheme=scheme)

    assert viewer.accessibility_problems() == []
    assert viewer.page.evaluate("document.documentElement.scrollWidth") == width
    background = "getComputedStyle(document.body).backgroundColor"
    before = viewer.page.evaluate(background)
    viewer.page.get_by_label("Switch between light and dark").click()
    assert viewer.page.evaluate(background) != before
