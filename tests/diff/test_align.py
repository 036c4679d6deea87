import tracemalloc
from itertools import pairwise

import numpy as np

from trace_ui.diff.time.align import align
from trace_ui.diff.time.timeline import Timeline, frame_path


def timeline(places, *, inverted=False, step_ms=40):
    """A bar at each of these places."""
    thumbs = np.full((len(places), 6, 80, 3), 240, np.uint8)
    for thumb, place in zip(thumbs, places, strict=True):
        thumb[1:5, place : place + 14] = 40
    firsts = np.arange(len(places) + 1)
    return Timeline(firsts, firsts * float(step_ms), 255 - thumbs if inverted else thumbs, 190)


def test_the_same_places_are_paired_at_half_the_speed_and_in_another_theme():
    olds, news = range(0, 61, 4), range(0, 61, 2)
    before = timeline(olds)
    path = align(before, timeline(news, inverted=True), before.starts_ms, 3000)
    assert max(abs(olds[old] - news[new]) for old, new in path) <= 2


def test_paths_cover_every_frame_in_order():
    rng = np.random.default_rng(0)
    for _ in range(40):
        before, after = (timeline(rng.integers(0, 60, rng.integers(1, 30))) for _ in range(2))
        path = frame_path(before, after, align(before, after, before.starts_ms, rng.choice([0, 100, 5000])))
        assert (path[0], path[-1]) == ((0, 0), (len(before) - 1, len(after) - 1))
        assert {(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(path)} <= {(0, 1), (1, 0), (1, 1)}


def test_the_band_follows_the_expected_times():
    cycle = list(range(0, 60, 6))
    before, after = timeline(cycle * 3), timeline(cycle * 5)
    assert (15, 35) in align(before, after, before.starts_ms + 800, 150)


def test_memory_is_linear_in_the_length():
    def peak(length):
        one = timeline([index % 60 for index in range(length)])
        tracemalloc.start()
        align(one, one, one.starts_ms, 1000)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(3000) < 11 * peak(300)
