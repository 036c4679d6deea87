"""What the diff costs beside decoding videos and beside replaying, and how that grows with the length.

python -m corpus.sites
python -m corpus.benchmarks.diff_speed [videos | runs | length]
"""

import json
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av

from corpus.benchmarks.diff_films import Build, film
from corpus.benchmarks.diff_sonner import PLANTED, SCENARIO, site
from trace_ui.diff.media.compare_videos import diff_videos
from trace_ui.diff.media.video import open_videos


def timed(work: Callable[[], object], repeats: int = 5) -> tuple[float, float]:
    """The least wall seconds and the least CPU seconds of this process."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return min(walls), min(cpus)


def decode(paths: list[Path], to_pixels: bool) -> None:
    for path in paths:
        with av.open(str(path)) as container:
            for frame in container.decode(video=0):
                if to_pixels:
                    frame.to_ndarray(format="bgr24")


def compare(paths: list[Path], out: Path) -> None:
    before, after = open_videos(paths)
    diff = diff_videos(before, after, out)
    assert {finding.label for finding in diff.findings} == {"moved"}


def videos(folder: Path) -> None:
    costs = []
    for seconds in (5, 50):
        paths = [
            film(folder / f"{seconds}-{lower}.webm", Build(lower_px=lower), seconds=seconds, phase_ms=2 * lower)
            for lower in (0, 8)
        ]
        wall, cpu = timed(partial(compare, paths, folder), 5 if seconds == 5 else 2)
        tracemalloc.start()
        compare(paths, folder)
        peak_mb = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(
            f"Two {seconds} s videos, decoded and compared: {wall:.2f} s, {cpu:.2f} CPU s, {peak_mb:.0f} MB of arrays"
        )
        costs.append((wall, cpu))
        if seconds == 5:
            for name, to_pixels in (("to pixels", True), ("alone, with no change of colour space", False)):
                decode_wall, decode_cpu = timed(partial(decode, paths, to_pixels))
                print(
                    f"  Decoding {name}: {decode_wall:.2f} s, {decode_cpu:.2f} CPU s."
                    f" The whole is {wall / decode_wall:.2f} times that ({cpu / decode_cpu:.2f} in CPU)"
                )
    (short_wall, short_cpu), (long_wall, long_cpu) = costs
    print(f"  Ten times the length: {long_wall / short_wall:.1f} times the time ({long_cpu / short_cpu:.1f} in CPU)")


def run(folder: Path, scenario: Path, before: Path, after: Path) -> tuple[float, float, float]:
    """The seconds of a `trace run` process: until its replays end, in the diff, and in all but the diff."""
    builds = "--baseline", before, "--candidate", after
    command = [sys.executable, "-m", "corpus.benchmarks.diff_timed", "run", scenario, *builds, "--out", folder / "out"]
    began = time.time()
    done = subprocess.run(command, capture_output=True, text=True)
    replayed, diff_s = map(float, done.stderr.split()[-2:])
    return replayed - began, diff_s, time.time() - began - diff_s


def runs(folder: Path) -> None:
    for before, after in (("2.0.3", "2.0.4"), *(("2.0.4", planted) for planted in PLANTED)):
        rounds = [run(folder, SCENARIO, site(folder, before), site(folder, after)) for _ in range(3)]
        replay_s, diff_s, rest_s = map(median, zip(*rounds, strict=True))
        print(
            f"{before} against {after}: the diff takes {diff_s:.2f} s. That adds {diff_s / replay_s:.0%} to the"
            f" {replay_s:.2f} s until the replays end, and {diff_s / rest_s:.0%} to the process's {rest_s:.2f} s"
        )


def length(folder: Path) -> None:
    """The toasts are left to expire, so that each repeat of the session does the same work."""
    scenario, path = json.loads(SCENARIO.read_text("utf-8")), folder / "long.scenario.json"
    costs = []
    for repeats, rounds in ((1, 3), (10, 1)):
        actions = [*scenario["actions"], {"kind": "wait", "ms": 4500}] * repeats
        path.write_text(json.dumps({**scenario, "actions": actions}), "utf-8")
        costs.append(median(run(folder, path, site(folder, "2.0.3"), site(folder, "2.0.4"))[1] for _ in range(rounds)))
    print(f"Ten times the length: the diff takes {costs[1]:.2f} s, {costs[1] / costs[0]:.1f} times the time")


def main(part: str = "all") -> None:
    with TemporaryDirectory() as name:
        for measure in (videos, runs, length):
            if part in ("all", measure.__name__):
                measure(Path(name))


if __name__ == "__main__":
    main(*sys.argv[1:])
