"""Scores `trace explore` with no scenario and no baseline: `python -m corpus.explore_score [PART or NAME...]`.

A build with a bug stops at its right finding: one of a kind that the bug is known by, which the correct build does
not share. Every finding on a correct build is checked in a plain browser. Exits 1 if one is false, or too few bugs
are found. The budget is in sessions, so the score is the same on any machine.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from corpus.cases import Case, find_build, load_cases
from corpus.plain_browser import confirm, plain_browser
from corpus.sites import CORPUS, build_real, build_stock
from trace_ui.builds.resolve import Build
from trace_ui.commands.init_files import blank_scenario
from trace_ui.explore.crawling.exploration import Budget, Exploration, Finding
from trace_ui.explore.crawling.site import Site
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.policies.probe import Page
from trace_ui.runner.crawl import Crawl
from trace_ui.runner.runner import Batch, Runner

PARTS = ("real", "seeded", "stock", "blind", "unseen")
LEAST_FOUND = {"real": 17 / 19, "seeded": 0.9}
# What explore calls a bug that a hand-written scenario catches in another way.
ALSO_KNOWN_AS = {
    "operable": {"page-recovers"},
    "no-jump": {"page-stays-put"},
    "latest-request-wins": {"stays-closed", "no-stale-content", "state-announced"},
}


class Trial(NamedTuple):
    part: str
    name: str
    build: Build
    case: Case | None = None
    """None for a correct build."""


class FoundError(Exception):
    """Ends a search that has its right finding."""


def trials(part: str) -> Iterator[Trial]:
    """Each build once, as its first case has it."""
    folder = CORPUS / part
    buggy: dict[str, Case] = {}
    correct: dict[str, str] = {}
    for case in load_cases(folder):
        if case.breaks and not case.shared:
            buggy.setdefault(case.candidate, case)
        if not case.breaks:
            correct[case.candidate] = case.name
        if case.baseline and not case.shared:
            correct.setdefault(case.baseline, f"{case.name} (baseline)")
    yield from (Trial(part, case.name, find_build(folder, named), case) for named, case in buggy.items())
    yield from (Trial(part, name, find_build(folder, named)) for named, name in correct.items())


def search(trial: Trial, batch: Batch, options: argparse.Namespace) -> tuple[Exploration, Finding | None]:
    crawl = Crawl(batch, Path.cwd(), block_writes=True)
    blank = blank_scenario("", None, None, Path())
    site = Site(Page(batch.builds[-1].url, blank, Path.cwd()), dares=crawl.has_no_server)
    exploration = Exploration(site, crawl, batch.count, Budget(sessions=options.sessions, seed=options.seed))
    breaks = trial.case.breaks if trial.case else ()
    kinds = {name for kind in breaks for name in (kind, *ALSO_KNOWN_AS.get(kind, ()))}

    def right() -> Finding | None:
        return next((one for one in exploration.findings if one.bug.failure.kind in kinds and one.bug.new), None)

    def stop_if_found() -> None:
        if right():
            raise FoundError

    with suppress(FoundError):
        exploration.run(Deadline(), stop_if_found)
    return exploration, right()


def cpu_s() -> float:
    """Of this process and its browsers."""
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def score(trial: Trial, runner: Runner, options: argparse.Namespace) -> bool:
    """Prints a row. Whether the bug was found, or the correct build raised no false alarm."""
    baseline = trial.case and trial.case.baseline
    # The baseline only tells the score whose finding it is. It leads the search nowhere.
    builds = [*([find_build(CORPUS / trial.part, baseline)] if baseline else []), trial.build]
    with runner.batch(builds) as batch:
        began_s = cpu_s()
        exploration, found = search(trial, batch, options)
        cost = f"{exploration.sessions} | {cpu_s() - began_s:.1f}"
        others = [one for one in exploration.findings if one is not found]
        notes, false = [], 0
        for finding in others:
            bug, verdict = finding.bug, ""
            if not trial.case and not options.unchecked:
                bug.run(workers=batch.count, deadline=Deadline())
                with plain_browser() as browser:
                    true = confirm(browser, bug.best, batch.builds[-1].url, bug.failure.kind)
                verdict, false = "true: " if true else "FALSE: ", false + (not true)
            steps = ", ".join(action.words() for action in bug.best.actions)
            notes.append(f"{verdict}{bug.failure.kind}: {bug.message} ({steps})")
    components = ", ".join(hunt.subject.component.kind for hunt in exploration.hunts if hunt.subject.component)
    result = (found.bug.failure.kind if found else "MISSED") if trial.case else f"{len(others)} findings"
    print(f"| {trial.name} | {result} | {cost} | {components} | {'; '.join(notes)} |", flush=True)
    return found is not None if trial.case else not false


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"Parts ({', '.join(PARTS)}), or parts of the names of cases.")
    parser.add_argument("--sessions", type=int, default=20, help="For each build, besides the finding of components.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", choices=("bugs", "correct"))
    parser.add_argument("--unchecked", action="store_true", help="Leave out the plain browser.")
    options = parser.parse_args()
    build_real()
    build_real("unseen")
    build_stock()
    results: dict[tuple[str, bool], list[bool]] = {}
    print("| Build | Result | Sessions | CPU s | Components | Other findings |\n|---|---|---|---|---|---|")
    with Runner(options.jobs) as runner:
        for trial in (trial for part in PARTS for trial in trials(part)):
            named = not options.names or any(name == trial.part or name in trial.name for name in options.names)
            if named and options.only in (None, "bugs" if trial.case else "correct"):
                results.setdefault((trial.part, bool(trial.case)), []).append(score(trial, runner, options))
    for (part, buggy), passed in results.items():
        print(
            f"{part}: {sum(passed)} of {len(passed)} {'bugs found' if buggy else 'correct builds with no false alarm'}"
        )
    least = {(part, buggy): LEAST_FOUND.get(part, 0) if buggy else 1 for part, buggy in results}
    return int(any(sum(passed) / len(passed) < least[key] for key, passed in results.items()))


if __name__ == "__main__":
    sys.exit(main())
