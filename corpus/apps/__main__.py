"""Replays each whole app's flow: `python -m corpus.apps [NAME...]`. Exits 1 on any deviation."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from trace_ui.api import run
from trace_ui.builds.manifest import load_manifest
from trace_ui.builds.resolve import Build, from_manifest
from trace_ui.commands.calibrate import calibrate
from trace_ui.errors import TraceError
from trace_ui.report.progress import Progress
from trace_ui.result import ScenarioResult
from trace_ui.runner.runner import Runner
from trace_ui.scenario.browsers import ENGINES
from trace_ui.scenario.load import Loaded, load_scenario
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.network import Har

APPS = Path(__file__).parent
MANIFEST = APPS / "manifest.json"
# Their servers push messages on real time, so only a recording of their traffic can be replayed exactly.
PUSHING = ("jupyterlab", "streamlit")
# It ends by itself if this process is killed.
SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"


def deviation(result: ScenarioResult) -> str | None:
    """A flow is to pass, with each of its known failures and no other."""
    if result.verdict != "pass":
        return result.summary
    gone = (entry for requirement in result.candidate.requirements for entry in requirement.unused_entries)
    return next((f"A known failure did not occur: {entry}" for entry in gone), None)


def repeats(flow: Scenario, build: Build, count: int, runner: Runner, out: Path) -> list[str | None]:
    result = run([flow] * count, candidate=build, frames=False, runner=runner, out=out)
    return [deviation(one) for one in result.scenarios]


def calibration(flow: Scenario, build: Build, count: int, runner: Runner, out: Path) -> list[str | None]:
    with tempfile.TemporaryDirectory() as scratch:
        if flow.name in PUSHING:
            flow = flow.model_copy(update={"har": Har(path=str(Path(scratch, "traffic.har")))})
            [recorded] = run(flow, candidate=build, frames=False, record_har=True, runner=runner).scenarios
            if problem := deviation(recorded):
                raise TraceError(f"While its traffic was recorded: {problem}")
        [context] = calibrate([Loaded(flow)], build, repeat=count, out=out, runner=runner, progress=Progress()).contexts
    identical = 1 + context.exact_matches
    return [None] * identical + [f"Differs from the first: see {out / 'calibration.json'}"] * (count - identical)


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", SPIN])).kill)
        yield


def main() -> int:
    manifest = load_manifest(MANIFEST)
    parser = argparse.ArgumentParser(prog="python -m corpus.apps", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default, all of: {', '.join(manifest.builds)}")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="replay each flow N times (default 1)")
    parser.add_argument("--busy", type=int, default=0, metavar="N", help="and N times with every core busy")
    parser.add_argument("--calibrate", type=int, default=0, metavar="N", help="and compare the frames of N replays")
    parser.add_argument("--browser", choices=ENGINES, help="the engine, in place of the flow's")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="replays at once (default 1)")
    parser.add_argument("--out", type=Path, default=APPS.parent / ".built/apps/reports", help="where the reports go")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in manifest.builds]:
        parser.error(f"there is no app {unknown[0]}. Choose from: {', '.join(manifest.builds)}")
    counts = (given.repeat, given.busy, given.calibrate)
    if min(counts) < 0 or not any(counts) or given.calibrate == 1 or given.jobs < 1:
        parser.error("give counts of 0 or more, not all 0, at least 2 replays to calibrate, and at least 1 job")
    trials = [
        ("idle", repeats, given.repeat, 0),
        ("busy", repeats, given.busy, os.cpu_count() or 1),
        ("calibrate", calibration, given.calibrate, 0),
    ]
    deviated, runner = False, Runner(given.jobs)
    print("| App | Trial | As expected | Deviations |\n|---|---|---|---|")
    for name in given.names or manifest.builds:
        flow, build = load_scenario(APPS / name / "flow.scenario.json"), from_manifest(manifest, MANIFEST, name)
        flow = flow.in_engine(given.browser) if given.browser else flow
        # An app's server stops before the next starts.
        with closing(runner):
            for title, trial, count, cores in (trial for trial in trials if trial[2]):
                try:
                    with busy_cores(cores):
                        found = Counter(trial(flow, build, count, runner, given.out / f"{name}-{title}"))
                except TraceError as error:
                    found = Counter({" ".join(str(error).split()): count})
                good = found.pop(None, 0)
                deviated |= bool(found)
                print(f"| {name} | {title} | {good} of {count} | {' '.join(map(str, found))} |", flush=True)
    return int(deviated)


if __name__ == "__main__":
    sys.exit(main())
