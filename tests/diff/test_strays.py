import numpy as np

from trace_ui.diff.time.strays import dip
from trace_ui.diff.time.timeline import Timeline


def timeline(tops, levels, ground=20):
    thumbs = np.full((len(tops), 40, 60, 3), ground, np.uint8)
    for thumb, top, level in zip(thumbs, tops, levels, strict=True):
        thumb[top : top + 7, 10:50] = level
    return Timeline(np.arange(len(tops) + 1), 40.0 * np.arange(len(tops) + 1), thumbs, 190)


def test_a_rising_thing_that_dims_for_a_frame_strays():
    tops = [22, 21, 20, 20, 19]
    assert dip(timeline(tops, [50, 54, 36, 60, 60]), 2, timeline(tops, [50, 54, 58, 60, 60]).thumbs, 7).mass > 1000


def test_a_fade_and_a_thing_that_passes_do_not():
    fade, passing = timeline([20] * 5, [60, 50, 40, 30, 20]), timeline([0, 8, 16, 24, 32], [60] * 5)
    assert dip(fade, 2, fade.thumbs[:2], 7) is None
    assert dip(passing, 2, passing.thumbs[::4], 7) is None
