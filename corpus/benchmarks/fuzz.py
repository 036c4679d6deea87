"""How well and how fast `trace fuzz` works, always from scenarios with their actions taken out.

    python -m corpus.benchmarks.fuzz inspector    sessions to the first failure on each broken build, for 5 seeds
    python -m corpus.benchmarks.fuzz real         the same on the real bugs; build them with `python -m corpus.sites`
    python -m corpus.benchmarks.fuzz quiet        alarms on the correct builds of our fixtures
    python -m corpus.benchmarks.fuzz good         alarms on the real libraries' good versions
    python -m corpus.benchmarks.fuzz stock        alarms on the stock components
    python -m corpus.benchmarks.fuzz speed        inputs a second, and memory as the sessions go by

`--uniform` chooses actions and pauses at random instead of aiming.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from corpus.cases import Case, find_build, load_cases
from trace_ui.commands.fuzz import Fuzz, fuzz
from trace_ui.explore.results import FuzzResult
from trace_ui.explore.saving import moved
from trace_ui.report.progress import Progress

REAL, SEEDED, STOCK = (Path(__file__).parents[1] / part for part in ("real", "seeded", "stock"))
FIVE_KINDS = {"latest-request-wins", "focus-valid", "geometry-origin", "geometry-fits", "single-interactive"}


def campaign(
    folder: Path, case: Case, asked: argparse.Namespace, progress: Progress | None = None, **settings: Any
) -> FuzzResult:
    """Only the kinds in `keep` stay in the scenario, if that is given."""
    loaded, keep = case.load_scenario(folder), settings.pop("keep", None)
    requirements = tuple(one for one in loaded.scenario.requirements if keep is None or one.kind in keep)
    emptied = loaded.scenario.model_copy(update={"actions": (), "requirements": requirements})
    job = Fuzz(
        moved(emptied, loaded.folder, Path()),
        candidate=find_build(folder, case.candidate),
        baseline=find_build(folder, case.baseline) if case.baseline else None,
        out=asked.out / f"{case.name}-{settings['seed']}",
        frames=False,
        jobs=asked.jobs,
        aimed=not asked.uniform,
        **{"max_candidates": asked.max_candidates} | settings,
    )
    return fuzz(job, progress or Progress())


def finds(folder: Path, cases: list[Case], seeds: range, asked: argparse.Namespace) -> None:
    """A find counts if it is of a kind that the bug breaks, and its reduced scenario holds on the correct build."""
    firsts = []
    for case in cases:
        row = []
        for seed in seeds:
            settings = {"seed": seed, "sessions": asked.sessions or 200, "fail_fast": True, "keep": case.breaks}
            found = [one for one in campaign(folder, case, asked, **settings).failures if one.baseline == "holds"]
            firsts += [one.session for one in found[:1]]
            row.append(f"{found[0].session} ({len(found[0].steps)} actions)" if found else "missed")
        print(f"{case.name:48} {', '.join(row)}", flush=True)
    if firsts:
        median, mean = statistics.median(firsts), statistics.mean(firsts)
        print(f"found {len(firsts)} of {len(cases) * len(seeds)}; sessions: median {median}, mean {mean:.1f}")


def alarms(folder: Path, cases: list[Case], sessions: int, asked: argparse.Namespace) -> None:
    totals = [0, 0, 0]
    for case, share in zip(cases, _shares(sessions, len(cases)), strict=True):
        result = campaign(folder, case, asked, seed=asked.seed, sessions=share)
        counts = (result.sessions, result.actions, len(result.failures) + len(result.errors))
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
        print(f"{case.name:48} {counts[0]} sessions, {counts[1]} inputs, {counts[2]} alarms", flush=True)
        for one in result.failures:
            print(f"    {one.kind} in {one.sessions}: {one.message}\n      {', '.join(one.steps)}", flush=True)
        for other in (*result.errors, *result.set_aside):
            print(f"    {type(other).__name__}: {other.message}", flush=True)
    print("in all: {} sessions, {} inputs, {} alarms".format(*totals))


class Meter(Progress):
    """Samples the memory and the CPU time of this process and all below it."""

    def __init__(self, every: int) -> None:
        self.sessions, self.every = 0, every
        self.cpu_s: list[float] = []

    def expect(self, units: int) -> None:
        self._sample()

    def advance(self, units: int = 1) -> None:
        self.sessions += units
        if self.sessions % self.every == 0:
            self._sample()

    def _sample(self) -> None:
        megabytes, cpu_s = {"trace": 0.0, "workers": 0.0, "browsers": 0.0}, 0.0
        for process in (own := psutil.Process(), *own.children(recursive=True)):
            with suppress(psutil.Error):
                part = "trace" if process == own else "workers" if process.ppid() == own.pid else "browsers"
                megabytes[part] += process.memory_full_info().uss / 1e6
                cpu_s += sum(process.cpu_times()[:4])
        self.cpu_s.append(cpu_s)
        print(f"{self.sessions:5} sessions: " + ", ".join(f"{k} {v:.0f} MB" for k, v in megabytes.items()), flush=True)


def speed(asked: argparse.Namespace) -> None:
    sessions = asked.sessions or 1000
    [case] = [one for one in _correct(SEEDED, harmless=False) if "inspector" in one.candidate]
    meter, began_s = Meter(max(sessions // 10, 1)), time.monotonic()
    result = campaign(SEEDED, case, asked, meter, seed=asked.seed, sessions=sessions)
    print(f"{result.sessions} sessions, {result.actions} inputs, {len(result.failures) + len(result.errors)} alarms")
    print(f"{result.actions / (time.monotonic() - began_s):.1f} inputs a second, start-up included")
    print(f"{(meter.cpu_s[-1] - meter.cpu_s[0]) / result.actions * 1000:.1f} ms of CPU for each")


def _correct(folder: Path, *, harmless: bool) -> list[Case]:
    """Each scenario with its correct build and, if asked, with each harmless change."""
    builds = {}
    for case in load_cases(folder):
        for build in (None if case.shared else case.baseline, case.candidate if harmless and not case.breaks else None):
            if build:
                scenario = Path(case.scenario)
                stem = scenario.parent.name if scenario.name == "scenario.json" else scenario.name.split(".")[0]
                name = f"{stem}@{build.rpartition('@')[2]}" if "@" in build else stem
                builds[name] = case.model_copy(update={"name": name, "baseline": None, "candidate": build})
    return list(builds.values())


def _shares(total: int, parts: int) -> Iterator[int]:
    return (max(total // parts + (part < total % parts), 1) for part in range(parts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("inspector", "real", "quiet", "good", "stock", "speed"))
    parser.add_argument("only", nargs="*", help="keep the cases whose names hold one of these")
    parser.add_argument("--uniform", action="store_true")
    parser.add_argument("--sessions", type=int, help="for each search; for quiet, good and stock, in all")
    parser.add_argument("--seed", type=int, default=1, help="the first")
    parser.add_argument("--seeds", type=int, help="how many")
    parser.add_argument("--max-candidates", type=int, default=1000, help="0 skips reducing")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path, help="keep the campaigns' folders here")
    asked = parser.parse_args()

    def chosen(cases: list[Case]) -> list[Case]:
        return [case for case in cases if not asked.only or any(word in case.name for word in asked.only)]

    with tempfile.TemporaryDirectory() as scratch:
        asked.out = asked.out or Path(scratch)
        if asked.part == "inspector":
            broken = [case for case in load_cases(SEEDED) if "inspector" in case.candidate and case.breaks]
            finds(SEEDED, chosen(broken), range(asked.seed, asked.seed + (asked.seeds or 5)), asked)
        elif asked.part == "real":
            cases = [one.model_copy(update={"breaks": FIVE_KINDS & {*one.breaks}}) for one in load_cases(REAL)]
            seeds = range(asked.seed, asked.seed + (asked.seeds or 1))
            finds(REAL, chosen([case for case in cases if case.breaks]), seeds, asked)
        elif asked.part == "quiet":
            alarms(SEEDED, chosen(_correct(SEEDED, harmless=True)), asked.sessions or 1000, asked)
        elif asked.part == "good":
            alarms(REAL, chosen(_correct(REAL, harmless=False)), asked.sessions or 450, asked)
        elif asked.part == "stock":
            alarms(STOCK, chosen(list(load_cases(STOCK))), asked.sessions or 200, asked)
        else:
            speed(asked)


if __name__ == "__main__":
    main()
