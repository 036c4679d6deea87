"""Scores `trace explore` with no scenario: `python -m corpus.explore_score [PART or NAME...]`.

A build with a bug stops once its right finding is saved: one of a kind that the bug is known by, which the correct
build does not share. Any finding on a correct build, and any on a whole app but its known faults, is checked in a
plain browser. Exits 1 if one is false, or too little is found.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from corpus.cases import Case, find_build, load_cases
from corpus.explore_score_apps import App, load_apps, serving
from corpus.plain_browser import confirm, plain_browser
from corpus.sites import CORPUS, build_real, build_stock
from trace_ui.builds.resolve import Build, resolve_build
from trace_ui.commands.explore import Explore, explore
from trace_ui.errors import TraceError
from trace_ui.explore.crawling.results import ExploreResult, FailureEntry, load_explore_result
from trace_ui.explore.saving import moved
from trace_ui.report.progress import Progress
from trace_ui.runner.runner import Runner
from trace_ui.scenario.browsers import ENGINES
from trace_ui.scenario.load import load_scenario

SECONDS = 20
BUGS = "bugs found"
LEAST_COMPONENTS = 0.8
PARTS = ("real", "seeded", "stock", "blind", "unseen")
LEAST_FOUND = {"real": 17 / 19, "seeded": 0.9}
# What explore calls a bug that a hand-written scenario catches in another way.
ALSO_KNOWN_AS = {
    "operable": {"page-recovers"},
    "no-jump": {"page-stays-put", "no-snap"},
    "focus-valid": {"focus-returns", "focus-trapped"},
    "latest-request-wins": {"stays-closed", "no-stale-content", "state-announced"},
}


class Trial(NamedTuple):
    part: str
    name: str
    build: Build
    case: Case | None = None
    """None for a correct build."""


def trials(part: str) -> Iterator[Trial]:
    """Each build once, as its first case has it. One with a bug is not correct, whatever another case asks of it."""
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
    yield from (Trial(part, name, find_build(folder, named)) for named, name in correct.items() if named not in buggy)


class UntilFound(Progress):
    """Presses Ctrl-C once the output folder has the right finding."""

    def __init__(self, out: Path, is_right: Callable[[FailureEntry], bool]) -> None:
        self.found = False
        self._out, self._is_right = out, is_right

    def step(self, words: str) -> None:
        with suppress(TraceError):
            if not self.found and any(map(self._is_right, load_explore_result(self._out).failures)):
                self.found = True
                raise KeyboardInterrupt


class Scorer:
    """Each of its scores prints a row, and says whether all was as it should be."""

    def __init__(self, runner: Runner, options: argparse.Namespace, out: Path) -> None:
        self._runner, self._options, self._out = runner, options, out

    def case(self, trial: Trial) -> bool:
        breaks, baseline = (trial.case.breaks, trial.case.baseline) if trial.case else ((), None)
        kinds = {name for kind in breaks for name in (kind, *ALSO_KNOWN_AS.get(kind, ()))}

        def is_right(failure: FailureEntry) -> bool:
            return failure.kind in kinds and bool(failure.new)

        # The baseline only tells the score whose finding it is. It leads the search nowhere.
        good = baseline and find_build(CORPUS / trial.part, baseline)
        result = self._explore(trial.name, is_right, SECONDS, candidate=trial.build, baseline=good)
        found = next(filter(is_right, result.failures), None)
        others = [one for one in result.failures if one is not found]
        notes, false = self._notes(result, others, None if trial.case else trial.build)
        outcome = (found.kind if found else "MISSED") if trial.case else f"{len(others)} findings"
        _row(trial.name, outcome, result, ", ".join(one.kind for one in result.components), notes)
        return found is not None if trial.case else not false

    def app(self, name: str, app: App) -> bool:
        with serving(name, app, self._out) as (url, state):
            result = self._explore(name, lambda _: False, app.seconds, candidate=url, storage_state=state)
            others = [one for one in result.failures if not any(known.is_shown_by(one) for known in app.faults)]
            notes, false = self._notes(result, others, resolve_build(url))
        unseen, missed = app.missed_components(result), app.missed_faults(result)
        components = f"{_share(app.components, unseen, 'listed')}, {len(result.components)} in all"
        _row(name, _share(app.faults, missed, "known faults"), result, components, notes)
        return not (false or missed) and len(unseen) <= (1 - LEAST_COMPONENTS) * len(app.components)

    def _explore(
        self, name: str, is_right: Callable[[FailureEntry], bool], seconds: float, **job: Any
    ) -> ExploreResult:
        options, out = self._options, Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self._out))
        budget = {"seconds": options.seconds or (None if options.sessions else seconds), "sessions": options.sessions}
        progress = UntilFound(out, is_right)
        result = explore(
            Explore(**job, **budget, seed=options.seed, out=out, runner=self._runner, browser=options.browser), progress
        )
        if result.stopped == "interrupted" and not progress.found:
            raise KeyboardInterrupt
        return result

    def _notes(self, result: ExploreResult, failures: list[FailureEntry], build: Build | None) -> tuple[str, int]:
        """With how many are false. They are checked on `build`, if there is one."""
        notes, false = [], 0
        for failure in failures:
            verdict, file = "", Path(result.folder, failure.scenario)
            if build and not self._options.unchecked:
                with self._runner.batch([build]) as batch, plain_browser(result.browser) as browser:
                    scenario = moved(load_scenario(file), file.parent, Path())
                    true = confirm(browser, scenario, batch.builds[0].url, failure.kind)
                verdict, false = "happens: " if true else "FALSE: ", false + (not true)
            notes.append(f"{verdict}{failure.kind}: {failure.measured} ({', '.join(failure.steps)})")
        return "; ".join([*notes, *(f"error: {one.message}" for one in result.errors)]), false


def _share(expected: Sequence[object], missed: list[str], what: str) -> str:
    return f"{len(expected) - len(missed)} of {len(expected)} {what}" + f" (not {', '.join(missed)})" * bool(missed)


def _row(name: str, outcome: str, result: ExploreResult, components: str, notes: str) -> None:
    print(f"| {name} | {outcome} | {result.sessions} | {result.seconds:.1f} | {components} | {notes} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"Parts ({', '.join(PARTS)}, apps), or parts of names.")
    parser.add_argument("--seconds", type=float, help=f"For each build. By default {SECONDS}, and more for an app.")
    parser.add_argument(
        "--sessions", type=int, help="In place of seconds, for a score that is the same on any machine."
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--browser", choices=ENGINES)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", choices=("bugs", "correct"), help="Either leaves out the whole apps.")
    parser.add_argument("--unchecked", action="store_true", help="Leave out the plain browser.")
    parser.add_argument("--out", type=Path, help="Keep the output folders here.")
    options = parser.parse_args()

    def is_named(part: str, name: str) -> bool:
        return not options.names or any(one == part or (one in name and one not in PARTS) for one in options.names)

    build_real()
    build_real("unseen")
    build_stock()
    results: dict[tuple[str, str], list[bool]] = {}
    print("| Build | Result | Sessions | Seconds | Components | Other findings |\n|---|---|---|---|---|---|")
    with Runner(options.jobs) as runner, tempfile.TemporaryDirectory() as scratch:
        (out := options.out or Path(scratch)).mkdir(parents=True, exist_ok=True)
        scorer = Scorer(runner, options, out)
        for trial in (trial for part in PARTS for trial in trials(part)):
            if is_named(trial.part, trial.name) and options.only in (None, "bugs" if trial.case else "correct"):
                what = BUGS if trial.case else "correct builds with no false alarm"
                results.setdefault((trial.part, what), []).append(scorer.case(trial))
        for name, app in load_apps().items():
            if is_named("apps", name) and not options.only:
                results.setdefault(("apps", "as expected"), []).append(scorer.app(name, app))
    for (part, what), passed in results.items():
        print(f"{part}: {sum(passed)} of {len(passed)} {what}")
    least = {(part, what): LEAST_FOUND.get(part, 0) if what == BUGS else 1 for part, what in results}
    return int(any(sum(passed) / len(passed) < least[key] for key, passed in results.items()))


if __name__ == "__main__":
    sys.exit(main())
