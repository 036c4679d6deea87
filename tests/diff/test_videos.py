from functools import cache

import numpy as np
import pytest

from corpus.benchmarks.diff_films import Build, draw, film
from trace_ui.diff.media import video
from trace_ui.diff.media.compare_videos import Log, diff_videos, pooled_noise
from trace_ui.diff.media.lost_frames import caught_up
from trace_ui.diff.media.recorder_noise import same_shot
from trace_ui.diff.media.video import open_videos
from trace_ui.diff.pixels.arrays import Box
from trace_ui.errors import TraceError

SIZE = (480, 304)


@pytest.fixture(scope="module")
def shoot(tmp_path_factory):
    @cache
    def make(suffix=".webm", fps=25, phase_ms=0, lead_ms=0, changes_only=False, size=SIZE, **build):
        path = tmp_path_factory.mktemp("film") / f"film{suffix}"
        return film(
            path, Build(**build), fps=fps, phase_ms=phase_ms, lead_ms=lead_ms, size=size, changes_only=changes_only
        )

    return make


@pytest.fixture
def found(shoot, tmp_path):
    def compare(candidate, masks=(), **options):
        return diff_videos(*open_videos([shoot(), candidate], masks), tmp_path, **options).findings

    return compare


@pytest.mark.parametrize(
    "capture",
    [
        {"phase_ms": 17},
        {"suffix": ".mp4", "fps": 60, "phase_ms": 5},
        {"suffix": ".mp4", "fps": 12, "phase_ms": 30},
        {"fps": 30, "changes_only": True},
        {"delay_ms": 120},
        {"lead_ms": 1100},
    ],
)
def test_one_build_caught_at_other_instants_gives_nothing(shoot, found, capture):
    assert found(shoot(**capture)) == ()


def test_a_move_has_its_vector_time_and_proof(shoot, found, tmp_path):
    (moved,) = found(shoot(lower_px=8, phase_ms=17))
    assert (moved.label, moved.dx, moved.dy) == ("moved", 0, 8)
    assert 350 < moved.from_ms < 800 < 1750 < moved.to_ms < 2250
    assert (tmp_path / moved.proof).is_file()


def test_a_flash_is_darker(shoot, found):
    (flash,) = found(shoot(flash_at_ms=1200, phase_ms=17))
    assert (flash.label, flash.gain) == ("darker", pytest.approx(0.6, abs=0.05))
    assert 1150 < flash.from_ms < flash.to_ms < 1350


def test_other_text_is_changed(shoot, found):
    assert [each.label for each in found(shoot(title="Draft saves"))] == ["changed"]


def test_a_theme_is_seen_although_alignment_ignores_it(shoot, found):
    assert {each.label for each in found(shoot(dark=True))} == {"changed"}


@pytest.mark.parametrize("capture", [{}, {"suffix": ".mp4", "fps": 60}])
def test_a_slower_motion_is_timing_alone(shoot, found, capture):
    findings = found(shoot(slide_ms=700, **capture))
    assert [each.label for each in findings] == ["timing"] * 2
    assert all("more slowly" in each.sentence and 150 < each.lag_ms < 450 for each in findings)


def test_a_later_start_is_told_from_a_slower_motion(shoot, found):
    late = found(shoot(delay_ms=480))[0]
    assert (late.label, late.lag_ms) == ("timing", pytest.approx(480, abs=40))
    assert "starts" in late.sentence


def test_a_log_tells_a_late_input_from_a_late_page(shoot, found):
    late = shoot(delay_ms=480)
    assert found(late, log=Log(["click", "click"], [400, 1750], [880, 1750])) == ()
    (slow,) = found(late, log=Log(["click save", "click"], [400, 1750], [400, 1750]))
    assert slow.sentence.startswith("After click save")


def test_same_build_recordings_raise_the_thresholds(shoot, found):
    noise = pooled_noise([open_videos([shoot(), shoot(delay_ms=440)])])
    assert found(shoot(delay_ms=480), noise=noise) == ()
    assert [each.label for each in found(shoot(lower_px=8, phase_ms=17), noise=noise)] == ["moved"]


def test_a_mask_hides_a_region(shoot, found):
    assert found(shoot(lower_px=8, phase_ms=17), masks=[Box(0, 150, 480, 304)]) == ()


def test_frames_that_were_not_kept_are_decoded_again(shoot, found, monkeypatch):
    candidate = shoot(flash_at_ms=1200, phase_ms=17)
    kept = found(candidate)
    monkeypatch.setattr(video, "_KEPT_BYTES", 0)
    assert found(candidate) == kept


def test_another_shape_is_refused(shoot, found):
    with pytest.raises(TraceError, match="another shape"):
        found(shoot(size=(480, 480)))


@pytest.mark.parametrize("phase_ms", [9, 21, 33])
def test_a_flash_in_motion_is_darker_wherever_the_frames_fall(shoot, found, phase_ms):
    (flash,) = found(shoot(flash_at_ms=660, phase_ms=phase_ms))
    assert (flash.label, flash.gain) == ("darker", pytest.approx(0.6, abs=0.05))


def test_a_press_that_one_frame_caught_is_a_note(shoot, tmp_path):
    diff = diff_videos(*open_videos([shoot(), shoot(pressed=True)]), tmp_path)
    assert diff.findings == ()
    assert "as a pressed button is" in diff.notes[0]


def test_a_session_that_repeats_itself_does_not_slip_by_a_repeat(tmp_path):
    paths = [
        film(tmp_path / f"{lower}.mp4", Build(lower_px=lower), seconds=40, phase_ms=2.5 * lower, size=(320, 200))
        for lower in (0, 8)
    ]
    findings = diff_videos(*open_videos(paths), tmp_path).findings
    assert [(each.label, each.dy) for each in findings] == [("moved", 8)] * 16


@pytest.mark.parametrize("lost_px", [(0, 2), (7, 0)])
def test_the_lost_end_of_a_motion_is_a_note(shoot, tmp_path, lost_px):
    diff = diff_videos(*open_videos([shoot(lost_px=px) for px in lost_px]), tmp_path)
    assert diff.findings == ()
    assert "a recorder loses a frame" in diff.notes[0]


def test_a_change_is_still_seen_in_a_motion_whose_end_was_lost(shoot, tmp_path):
    diff = diff_videos(*open_videos([shoot(lost_px=0), shoot(lost_px=7, title="Draft saves")]), tmp_path)
    assert [(each.label, each.from_ms < 1000) for each in diff.findings] == [("changed", True)]


def test_both_videos_may_lose_the_end_of_a_motion():
    goal, old, new = (draw(Build(lost_px=px), 1000, SIZE) for px in (0, 3, 12))
    mended = caught_up((old, new), (goal, goal), np.ones(SIZE[::-1], np.bool_), 10)
    assert np.array_equal(*mended)


def test_what_goes_away_at_the_next_paint_is_no_lost_frame():
    plain, marked = (draw(Build(title=title), 1000, SIZE) for title in ("Draft", "Draft saved"))
    assert caught_up((plain, marked), (plain, plain), np.ones(SIZE[::-1], np.bool_), 10) is None


@pytest.mark.parametrize("frames", [(12, 13), (13, 15), (47, 48)])
def test_swapped_frames_of_a_motion_give_nothing(shoot, found, frames):
    assert found(shoot(swapped=frames)) == ()


def test_a_codec_s_colour_in_one_tile_is_the_same_shot_but_a_mark_or_a_tint_is_not():
    thumb = np.full((20, 20, 3), 30, np.uint8)
    speck, mark, tint = thumb.copy(), thumb.copy(), thumb.copy()
    speck[5, 5, 0] = mark[5, 5] = tint[5:10, 5:10, 0] = 38
    assert [same_shot(thumb, other) for other in (speck, mark, tint)] == [True, False, False]
