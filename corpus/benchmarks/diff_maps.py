"""Whether comparing two images finds one removed street on a map that is also shifted or warped.

python -m corpus.benchmarks.diff_maps
"""

from collections.abc import Callable

import cv2

from corpus.benchmarks.diff_pairs import Pair, shifted_pair, warped_pair
from trace_ui.diff.pixels.explain import explain

SEEDS = range(4000, 4020)


def outcome(pair: Pair, slack_px: int) -> tuple[bool, int]:
    """Whether the street is reported as changed or removed, and how many other findings there are besides moves."""
    found = [each for each in explain(pair.before, pair.after) if each.label != "moved"]
    street = pair.box.grown(slack_px)
    hits = [each for each in found if each.label in ("changed", "removed") and each.box.share_in(street) > 0.5]
    return bool(hits), len(found) - bool(hits)


def main() -> None:
    cv2.setNumThreads(1)
    trials: list[tuple[str, Callable[[str, int], Pair], int, int]] = [
        ("shifted by 2 px", shifted_pair, 6, 0),
        ("warped by up to 30 px", warped_pair, 34, 2),
    ]
    for name, make, slack_px, allowed in trials:
        for scene in ("town", "grid city"):
            results = {seed: outcome(make(scene, seed), slack_px) for seed in SEEDS}
            failed = {seed: result for seed, result in results.items() if not result[0] or result[1] > allowed}
            false = sum(extra for _, extra in results.values())
            print(f"{scene}, {name}: {len(SEEDS) - len(failed)} of {len(SEEDS)}, {false} false regions", failed or "")


if __name__ == "__main__":
    main()
