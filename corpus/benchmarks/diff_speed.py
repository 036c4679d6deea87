"""What the diff costs beside decoding videos and beside replaying, and how that grows with the length.

python -m corpus.benchmarks.diff_speed
"""

import json
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from corpus.benchmarks.diff_films import Build, film
from trace_ui.builds.server import serve
from trace_ui.diff.recordings import diff_recordings
from trace_ui.diff.video import open_videos
from trace_ui.diff.videos import diff_videos
from trace_ui.recording.model import Recording
from trace_ui.replay.browser import Browser
from trace_ui.replay.session import replay
from trace_ui.scenario.model import Scenario

PAGE = """<!doctype html><style>
body { margin: 40px; font: 16px sans-serif }
#card { position: fixed; right: 24px; bottom: 24px; width: 320px; padding: 20px; background: #fff; opacity: 0;
  border: 1px solid #ddd; box-shadow: 0 4px 12px #0002; transform: translateY(120px); transition: 400ms }
#card.open { opacity: 1; transform: none } %s
</style><button data-trace-id="trigger" onclick="card.classList.toggle('open')">Save</button>
<div id="card" data-trace-id="card">Draft saved</div>"""
CANDIDATES = {
    "the same": "",
    "8 px lower": "#card { bottom: 16px }",
    "bolder": "#card { font-weight: 700 }",
    "slower": "#card { transition: 700ms }",
}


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


def recordings(folder: Path) -> None:
    with Browser() as browser:

        def record(css: str, clicks: int) -> tuple[Recording, float]:
            (folder / "index.html").write_text(PAGE % css, encoding="utf-8")
            actions = [{"kind": "click", "target": "trigger"}, {"kind": "wait", "ms": 900}] * clicks
            scenario = Scenario.model_validate_json(json.dumps({"actions": actions, "requirements": []}))
            with serve(folder) as url:
                started = time.perf_counter()
                return replay(browser, scenario, url, frames_folder=folder / "frames"), time.perf_counter() - started

        record("", 1)
        baseline, baseline_s = record("", 4)
        for name, css in CANDIDATES.items():
            candidate, candidate_s = record(css, 4)
            wall, cpu = timed(partial(diff_recordings, baseline, candidate, folder), 3)
            replay_s = baseline_s + candidate_s
            print(f"{name}: replays {replay_s:.2f} s, diff {wall:.2f} s ({wall / replay_s:.0%}), {cpu:.2f} CPU s")
        long_wall, long_cpu = timed(partial(diff_recordings, record("", 40)[0], record(css, 40)[0], folder), 2)
        print(f"  Ten times the length: {long_wall / wall:.1f} times the time ({long_cpu / cpu:.1f} in CPU)")


def main() -> None:
    with TemporaryDirectory() as name:
        videos(Path(name))
        recordings(Path(name))


if __name__ == "__main__":
    main()
