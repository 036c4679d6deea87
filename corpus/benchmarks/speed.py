"""Times Trace against the loop that a Playwright user would write, as whole processes, in one run.

python -m corpus.benchmarks.speed [ROUNDS]
"""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import psutil

from trace_ui.driver.chromium.locate import find_browser
from trace_ui.recording import store
from trace_ui.result import load_result

HERE = Path(__file__).parent
PAGE = HERE / "speed_page" / "index.html"
SECONDS = 10


def measure(command: list[str]) -> tuple[float, float]:
    """Wall seconds, and the peak resident megabytes of the Python process alone."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        sys.exit(f"{command} exited {process.returncode}")
    return time.perf_counter() - began, peak / 1e6


def trace_command(folder: Path, seconds: int, *, frames: bool) -> list[str]:
    """One click a second, each followed by 320 ms of motion."""
    scenario = {
        "actions": [{"kind": "click", "target": "shuffle"}, {"kind": "wait", "ms": 983}] * seconds,
        "requirements": [{"kind": "geometry-fits", "target": "card"}, {"kind": "focus-valid"}],
    }
    path = folder / "board.scenario.json"
    path.write_text(json.dumps(scenario), "utf-8")
    options = ["--candidate", str(PAGE), "--out", str(folder / "out"), *["--no-frames"] * (not frames)]
    return [sys.executable, "-m", "trace_ui", "run", str(path), *options]


def describe_session(out: Path) -> str:
    recording = store.load(out, load_result(out).scenarios[0].candidate.recording or "")
    pictures = recording.pictures or []
    return f"{len(pictures)} frames, {sum(one != two for one, two in pairwise(pictures))} of them with motion"


def main(rounds: int) -> None:
    runs: defaultdict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as scratch:
            loop = [sys.executable, str(HERE / "speed_loop.py"), str(find_browser()), str(PAGE), str(SECONDS), scratch]
            runs["Playwright loop", SECONDS].append(measure(loop))
        for name, frames in (("Trace", True), ("Trace --no-frames", False)):
            for seconds in (SECONDS, SECONDS * 10):
                with tempfile.TemporaryDirectory() as scratch:
                    runs[name, seconds].append(measure(trace_command(Path(scratch), seconds, frames=frames)))
                    if frames and seconds == SECONDS:
                        session = describe_session(Path(scratch, "out"))
    medians = {key: [statistics.median(column) for column in zip(*found, strict=True)] for key, found in runs.items()}
    loop_s = medians["Playwright loop", SECONDS][0]
    print(f"{SECONDS} s session: {session}. Medians of {rounds}.\nPlaywright loop: {loop_s:.2f} s")
    for name in ("Trace", "Trace --no-frames"):
        (short_s, short_mb), (long_s, long_mb) = medians[name, SECONDS], medians[name, SECONDS * 10]
        print(
            f"{name}: {short_s:.2f} s and {short_mb:.0f} MB, {loop_s / short_s:.1f} times faster. "
            f"Ten times the length: {long_s / short_s:.1f} times the time, {long_mb / short_mb:.2f} times the memory."
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
