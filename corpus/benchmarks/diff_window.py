"""Measure the classical and the convolutional window test on the same pairs, warped by up to 30 px.

    python -m corpus.benchmarks.diff_window

The classical test's settings are chosen on one set of pairs, and the other is as Trace uses it. Both are scored on
another set. The network was trained on neither.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from corpus.benchmarks import diff_pairs as pairs
from trace_ui.diff.pixels import neural_net, resampling
from trace_ui.diff.pixels.arrays import Box, Mask, Plane, clusters, count
from trace_ui.diff.pixels.flow import WarpedPair, warp_together

TUNING, UNSEEN = range(1000, 1015), range(3000, 3030)
Tests = dict[str, tuple[Callable[[WarpedPair], Plane], list[int]]]


def score(flagged: Mask, truth: Box) -> tuple[bool, int]:
    """Whether the change was found, and the number of false regions."""
    boxes = [box for box, own in clusters(flagged, 24) if count(own) >= neural_net.MIN_PIXELS]
    hits = sum(box.within(truth.grown(20)).area > 0 for box in boxes)
    return hits > 0, len(boxes) - hits


def measure(tests: Tests, seeds: range) -> dict[tuple[str, int], dict[str, Plane]]:
    """By test, threshold and scene: pairs found, pairs found with nothing else, false regions, and CPU ms."""
    totals: dict[tuple[str, int], dict[str, Plane]] = defaultdict(lambda: defaultdict(lambda: np.zeros(4)))
    for scene in pairs.SCENES:
        for seed in seeds:
            pair = pairs.warped_pair(scene, seed)
            warped, truth = warp_together(pair.before, pair.after), pair.box
            for name, (test, thresholds) in tests.items():
                started = time.process_time()
                plane = test(warped)
                spent_ms = (time.process_time() - started) * 1000
                for threshold in thresholds:
                    found, false = score((plane > threshold) & warped.seen, truth)
                    totals[name, threshold][scene] += (found, found and not false, false, spent_ms)
    return totals


def classical(warped: WarpedPair, share: float) -> Plane:
    return resampling.excess(warped.before, warped.after, share)


def main() -> None:
    cv2.setNumThreads(1)
    tests: Tests = {"convolutional": (neural_net.changed, [0])}
    for share in (0.08, 0.25, 0.4, 0.6):
        tests[f"classical, forgiving {share}"] = (
            partial(classical, share=share),
            [4, 6, 9, 13, 18, 25],
        )
    tuning = measure(tests, TUNING)
    chosen: Tests = {}
    for kind in ("classical", "convolutional"):
        tried = [key for key in tuning if key[0].startswith(kind)]
        name, threshold = max(tried, key=lambda key: sum(row[1] for row in tuning[key].values()))
        chosen[name] = (tests[name][0], [threshold])
    print(f"| Test | Threshold | Scene | Found, of {len(UNSEEN)} | Found alone | False regions | CPU ms a pair |")
    for (name, threshold), scenes in measure(chosen, UNSEEN).items():
        for scene, row in scenes.items():
            found, alone, false, spent_ms = row.astype(int)
            print(f"| {name} | {threshold} | {scene} | {found} | {alone} | {false} | {spent_ms / len(UNSEEN):.0f} |")


if __name__ == "__main__":
    main()
