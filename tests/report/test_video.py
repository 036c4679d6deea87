import av
import numpy as np
import pytest

from tests.report.synthetic import FRAMES, HOSTILE, OPENING, judged, pixels_at, result_of, scenario
from trace_ui.errors import TraceError
from trace_ui.report.video import HEADER_PX, MARGIN_PX, MIN_PANE_PX, PAUSE_FRAMES, write_video

LEFTS = (MARGIN_PX, 2 * MARGIN_PX + MIN_PANE_PX)


def filmed(folder, *scenarios):
    with av.open(str(write_video(result_of(*scenarios), folder))) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]


def test_the_builds_are_in_step_and_only_differing_frames_are_boxed(tmp_path):
    passing = judged(tmp_path, offsets=(0, 0), number=2)
    pictures = filmed(tmp_path, passing, judged(tmp_path, scenario(name=HOSTILE), density=2))

    assert len(pictures) == FRAMES + PAUSE_FRAMES - 1
    clocks = [picture[:50, -160:].astype(int) for picture in pictures[OPENING - 1 : OPENING + 2]]
    assert np.abs(clocks[0] - clocks[1]).max() > 100 > np.abs(clocks[1] - clocks[2]).max()
    del pictures[OPENING + 1 : OPENING + PAUSE_FRAMES]
    for frame, picture in enumerate(pictures):
        builds = [pixels_at(frame, offset_px) for offset_px in (0, 80)]
        for left, expected in zip(LEFTS, builds, strict=True):
            shown = picture[HEADER_PX : HEADER_PX + 200, left : left + expected.shape[1]]
            panel, truth = (
                (pixels[..., 0] < 90) & (pixels[..., 2] > 200) & (pixels[..., 1] > 120) for pixels in (shown, expected)
            )
            assert (panel != truth).sum() < 400, frame
        boxed = picture[HEADER_PX - 2, LEFTS[1] + 100, 2] > 150
        assert boxed == (not np.array_equal(*builds)), frame


def test_a_build_that_was_not_replayed_is_left_out(tmp_path):
    pictures = filmed(tmp_path, judged(tmp_path, offsets=("No answer.", 0)))

    assert len(pictures) == FRAMES
    assert pictures[0][HEADER_PX + 30, MARGIN_PX + 150].tolist() == pytest.approx([90, 60, 50], abs=8)


def test_a_run_without_frames_has_no_video(tmp_path):
    with pytest.raises(TraceError, match="--no-frames"):
        write_video(result_of(judged(tmp_path, frames=False)), tmp_path)
