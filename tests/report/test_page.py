"""Reports of other shapes: no frames, no baseline, errors, many scenarios, footage, hostile text, long sessions."""

import msgspec
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.report.synthetic import (
    HOSTILE,
    OPENING,
    PANEL,
    judged,
    pixels_at,
    recording,
    saved_run,
    scenario,
    timing_diff,
)
from trace_ui.diff.model import CheckpointDiff, Diff, Finding
from trace_ui.errors import TraceError
from trace_ui.report.html.comparison import Comparison, Footage, write_comparison
from trace_ui.report.html.page import add_review
from trace_ui.review.model import Opinion, Review, Reviewed


def compared(folder, baseline, candidate, diff=None):
    comparison = Comparison("a and b", baseline, candidate, diff or Diff(summary="Same picture."), differs=bool(diff))
    write_comparison([comparison], folder, before="a", after="b", command="trace compare a b")
    return folder / "report.html"


def test_without_frames_it_plays_the_rectangles(view, tmp_path):
    viewer = view(saved_run(tmp_path, judged(tmp_path, frames=False)))

    def filled(picture, y, x):
        return not np.array_equal(picture[y, x, :3], picture[y, 2, :3])

    assert viewer.frames() == (OPENING, OPENING)
    assert [filled(viewer.picture(build), 22, 230) for build in ("baseline", "candidate")] == [False, True]
    scan = viewer.pixels("[data-slit=candidate]")
    assert [filled(scan, frame, 230) for frame in (OPENING - 1, OPENING, 100)] == [False, True, False]
    viewer.page.keyboard.press("End")
    assert filled(viewer.picture("candidate"), 160, 110)


def test_the_index_opens_on_the_worst_and_leads_to_each_scenario(view, tmp_path):
    offsets = {"fine": (0, 0), "alone": (None, 80), "mended": (80, 0), "no base": ("404", 0), "dead": ("404", "Hung.")}
    scenarios = [
        judged(tmp_path, scenario(name=name), offsets=pair, number=number)
        for number, (name, pair) in enumerate(offsets.items())
    ]
    viewer = view(saved_run(tmp_path, *scenarios))
    page = viewer.page

    expect(page.locator("nav p")).to_have_text("5 scenarios: 2 error, 1 broken, 1 fixed, 1 pass")
    expect(page.locator("nav [aria-current]")).to_contain_text("no base")
    assert viewer.frames() == (0,)
    for name, frames, failing in [
        ("dead", (), []),
        ("alone", (OPENING,), ["Candidate"]),
        ("mended", (OPENING,) * 2, ["Baseline"]),
    ]:
        page.locator("nav").get_by_text(name).click()
        expect(page.locator(".subject strong")).to_have_text(name)
        assert viewer.frames() == frames
        expect(page.locator(".failing strong")).to_have_text(failing)
    assert viewer.accessibility_problems() == []
    page.go_back()
    expect(page.locator(".subject strong")).to_have_text("alone")


def test_hostile_text_stays_text(view, tmp_path):
    played = scenario(HOSTILE, name=HOSTILE, description=HOSTILE)
    result = msgspec.structs.replace(
        judged(tmp_path, played), diff=timing_diff(tmp_path, HOSTILE), notes=(HOSTILE + "!",)
    )
    report = saved_run(tmp_path, result, judged(tmp_path, scenario("__proto__"), number=2))
    viewer = view(report)

    assert viewer.frames() == (OPENING, OPENING)
    for selector in ("nav", ".subject", "h1", ".notes", "tbody th", ".findings", ".steps", ".caption", ".command"):
        expect(viewer.page.locator(selector).first).to_contain_text("</script><!--<script><img src=x onerror=alert(1)>")
    assert not {"\x1b", "\x00", "\u202e"} & set(viewer.page.locator("main").text_content())
    expect(viewer.page.locator("img:not([src^='data:'])")).to_have_count(0)
    expect(viewer.page.locator("script")).to_have_count(3)
    viewer.page.locator("nav a").last.click()
    expect(viewer.page.locator("[data-pane=baseline] .tag.target")).to_have_text("__proto__")

    unscripted = view(report, java_script_enabled=False).page
    expect(unscripted.locator("h1")).to_have_count(2)
    expect(unscripted.locator("img")).to_have_count(0)


def test_two_images_of_different_sizes(view, tmp_path):
    before, after = pixels_at(0, 0), pixels_at(100, 0)[:171, :301]
    finding = Finding(
        label="added", sentence="A box.", from_ms=0, to_ms=0, region=PANEL, baseline_frame=0, candidate_frame=0
    )
    diff = Diff(summary="Nothing else changed.", findings=(finding,))
    viewer = view(compared(tmp_path, Footage([0], [before]), Footage([0], [after]), diff))

    expect(viewer.page.locator("h1")).to_have_text("1 difference: A box.")
    assert np.array_equal(viewer.picture("before"), before)
    assert np.array_equal(viewer.picture("after"), after)
    expect(viewer.page.locator("[data-pane=after] .box.region")).to_have_count(1)
    expect(viewer.page.locator(".timeline, .slits")).to_have_count(0)
    viewer.page.keyboard.press("3")
    assert viewer.picture("blended").shape == before.shape


def test_videos_of_different_rates_play_by_the_clock(view, tmp_path):
    def footage(times_ms):
        return Footage(times_ms, (np.full((40, 64, 3), ms, np.uint8) for ms in times_ms), lossy=True)

    viewer = view(compared(tmp_path, footage([0, 40, 80, 120, 160]), footage([0, 25, 130, 200])))

    for before_ms, after_ms in [(0, 25), (40, 25), (80, 25), (120, 25), (120, 130), (160, 130), (160, 200)]:
        viewer.page.keyboard.press("ArrowRight")
        shown = [viewer.picture(pane).mean() for pane in ("before", "after")]
        assert shown == pytest.approx([before_ms, after_ms], abs=2)
        expect(viewer.page.locator(".pane:visible .time")).to_have_text([f"{before_ms} ms", f"{after_ms} ms"])


def test_a_scenario_that_only_one_run_has(view, tmp_path):
    diff = Diff(summary="Removed.", checkpoints=(CheckpointDiff(name="Open", verdict="removed", baseline_frame=70),))
    viewer = view(compared(tmp_path, recording(scenario(), 0, tmp_path / "frames"), None, diff))

    assert np.array_equal(viewer.picture("before"), pixels_at(70, 0))
    expect(viewer.page.locator(".checkpoints .chip")).to_have_text("removed")


def test_scrubbing_holds_only_a_few_decoded_frames(view, tmp_path):
    count, height, width = 150, 600, 960
    pictures = (np.full((height, width, 3), level, np.uint8) for level in range(count))
    footage = Footage([level * 40 for level in range(count)], pictures)
    viewer = view(compared(tmp_path, None, footage))
    viewer.page.add_init_script("""
        const [create, close] = [createImageBitmap, ImageBitmap.prototype.close];
        window.held = { now: 0, most: 0 };
        window.createImageBitmap = (blob) => ((held.most = Math.max(held.most, ++held.now)), create(blob));
        ImageBitmap.prototype.close = function () { held.now--; close.call(this); };
    """)
    viewer.page.reload()

    for frame in (140, 3, 77, 140):
        viewer.click_at(".scrubber", (frame + 0.5) / (count - 1), 0.5)
        assert viewer.picture("after").mean() == frame
    assert viewer.pixels("[data-slit=after]")[:, 0, 0].tolist() == list(range(count))
    assert 0 < viewer.page.evaluate("held.most") < 45


def test_a_missing_picture_is_named_and_the_earlier_report_survives(tmp_path):
    result = judged(tmp_path)
    earlier = saved_run(tmp_path, result).read_bytes()
    lost = next((tmp_path / "frames").iterdir())
    lost.unlink()

    with pytest.raises(TraceError, match=lost.name):
        saved_run(tmp_path, result)
    assert [path.read_bytes() for path in tmp_path.glob("report.html*")] == [earlier]


def test_opinions_stand_beside_their_finding_as_text(view, tmp_path):
    result = judged(tmp_path)
    opinion = Opinion(reviewer="model-a", role="critic", choice="partly", reason="", sentence=HOSTILE)
    finding = msgspec.structs.replace(result.diff.findings[0], scenario=result.name)
    elsewhere = Reviewed(finding=msgspec.structs.replace(finding, scenario="another"), opinions=())
    review = Review(
        standings=(), findings=(elsewhere, Reviewed(finding=finding, opinions=(opinion,))), unseen=(opinion,)
    )
    add_review(saved_run(tmp_path, result), review, tmp_path)
    page = view(tmp_path / "report.html").page

    for selector in (".findings li .opinion", ".review .opinion"):
        expect(page.locator(selector)).to_contain_text("</script><!--<script><img src=x onerror=alert(1)>")
    expect(page.locator(".banner .chip")).to_have_text("regression")
