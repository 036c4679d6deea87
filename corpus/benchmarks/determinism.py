"""Replays every real-bug build and every inspector build eight times, while other processes keep each core busy.

python -m corpus.benchmarks.determinism [--browser ENGINE] [NAME...]

Exits 1 unless each build gives one geometryHash and one pixelHash.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus.cases import find_build, load_cases
from corpus.scorecard import runnable
from corpus.sites import CORPUS, build_real
from trace_ui.builds.resolve import Build
from trace_ui.recording import store
from trace_ui.replay.options import Options
from trace_ui.report.run_folder import Replayed
from trace_ui.runner.replay import Replay
from trace_ui.runner.runner import Batch, Runner, results_of
from trace_ui.scenario.browsers import DEFAULT_ENGINE, ENGINES, Engine
from trace_ui.scenario.load import Loaded

RUNS = 8


def spin() -> None:
    while True:
        pass


@contextmanager
def busy_cores() -> Iterator[None]:
    spinners = [multiprocessing.Process(target=spin, daemon=True) for _ in range(os.cpu_count() or 1)]
    for spinner in spinners:
        spinner.start()
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()


def builds(engine: Engine) -> dict[str, tuple[Loaded, Build]]:
    found = {}
    for folder in (CORPUS / "real", CORPUS / "seeded"):
        for case in runnable(folder, load_cases(folder), engine):
            for build in filter(None, (case.baseline, case.candidate)):
                if folder.name == "real" or "inspector" in build:
                    name = f"{case.name.partition('@')[0]}@{Path(build).name.rpartition('@')[2]}"
                    found[name] = case.load_scenario(folder), find_build(folder, build)
    return found


def hashes(batch: Batch, loaded: Loaded) -> tuple[str, str | None]:
    with tempfile.TemporaryDirectory() as frames:
        replay = Replay(scenario=loaded.scenario, build=batch.builds[0], options=Options(frames_folder=Path(frames)))
        recording = Replayed.of(replay.build, batch.play(replay)).required()
        return store.geometry_hash(recording), store.pixel_hash(recording)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m corpus.benchmarks.determinism", description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], metavar="NAME", help="only the builds named so")
    parser.add_argument("--browser", choices=ENGINES, default=DEFAULT_ENGINE)
    given = parser.parse_args()
    build_real()
    chosen = {name: job for name, job in builds(given.browser).items() if any(word in name for word in given.names)}
    steady = 0
    with busy_cores(), Runner() as runner:
        for name, (loaded, build) in chosen.items():
            with runner.batch([build]) as batch:
                runs = results_of([batch.submit(hashes, batch, loaded) for _ in range(RUNS)])
            geometry, pixels = (len(set(column)) for column in zip(*runs, strict=True))
            steady += geometry == pixels == 1
            print(f"{name:56} {geometry} geometryHash, {pixels} pixelHash", flush=True)
    print(f"{steady} of {len(chosen)} builds gave one of each in {RUNS} runs.")
    return int(steady < len(chosen))


if __name__ == "__main__":
    sys.exit(main())
