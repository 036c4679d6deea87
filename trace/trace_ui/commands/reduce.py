"""Shrink a failing scenario, and write the result as an ordinary one."""

import uuid
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from pathlib import Path

from trace_ui.commands.settings import ScenarioLike, Settings, load_one
from trace_ui.errors import TraceError, did_you_mean
from trace_ui.explore.bugs import REDUCED_MARK, Bug
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Failure, Standing, Trial
from trace_ui.explore.reducing.reducer import MAX_CANDIDATES
from trace_ui.explore.results import BASELINE_WORDS, Reduction
from trace_ui.explore.saving import moved
from trace_ui.report.progress import Progress
from trace_ui.runner.search import Search
from trace_ui.scenario.load import Loaded, load_scenario, scenario_text
from trace_ui.scenario.model import Scenario


@dataclass(frozen=True)
class Reduce(Settings):
    """Shrink a failing scenario, as `trace reduce` does. With nothing to reduce, it raises TraceError."""

    scenario: ScenarioLike
    _: KW_ONLY
    overwrite: bool = False
    requirement: str | int | None = None
    """The kind or index of the one to keep broken."""
    max_candidates: int = MAX_CANDIDATES
    seconds: float | None = None

    @cached_property
    def contexts(self) -> list[Loaded]:
        return load_one(self.scenario, "reduce", self.browser)

    def __post_init__(self) -> None:
        requirements = self.contexts[0].scenario.requirements
        known = [*dict.fromkeys(one.kind for one in requirements), *map(str, range(len(requirements)))]
        if self.requirement is not None and str(self.requirement) not in known:
            hint = did_you_mean(str(self.requirement), known) or " Give a kind, or an index counted from 0."
            raise TraceError(f'The scenario has no requirement "{self.requirement}".{hint}')
        if self.out:
            _check_destination(Path(self.out), self.contexts[0].path, self.overwrite)


def reduce(job: Reduce, progress: Progress) -> Reduction:
    """After Ctrl-C, this returns the best so far, as "interrupted"."""
    out = Path(job.out) if job.out else None
    with job.batch(progress, job.contexts, processes=True) as batch:
        progress.step("Confirming the failure")
        search = Search(batch, job.contexts[0].folder, answers={})
        probes = search.probe([loaded.scenario for loaded in job.contexts])
        place, failure = _choose(job, [trial for trial, _ in probes])
        loaded, (trial, masks) = job.contexts[place], probes[place]
        attempt = replace(search, own_gaps=trial.candidate.gaps).attempt
        scenario = loaded.scenario
        if not trial.candidate.performed:
            scenario = scenario.model_copy(update={"actions": scenario.actions[: trial.candidate.done]})
            trial = Deadline().trial(attempt(scenario, failure))
            if not trial.shows(failure):
                raise TraceError(_undone(job, probes[place][0]))
        reducer = Bug(scenario, trial, failure, scenario, masks, attempt)
        with suppress(KeyboardInterrupt):
            reducer.run(
                workers=batch.count,
                max_candidates=job.max_candidates,
                deadline=Deadline(job.seconds),
                improved=lambda best: progress.step(f"Reducing: {len(best.actions)} actions left"),
            )
        if reducer.stop != "interrupted" and not reducer.confirmed:
            raise TraceError(
                f"{failure.label} does not break in every replay, so it cannot be reduced. "
                "`trace run` lists the sources of time that escape the clock."
            )
        result = moved(
            masks.apply(reducer.described(reducer.best)), loaded.folder, out.parent if out else loaded.folder
        )
        if out:
            _write(result, out)
    return Reduction(
        scenario=result,
        failure=failure,
        message=reducer.message,
        baseline=BASELINE_WORDS[reducer.standing],
        actions_before=len(loaded.scenario.actions),
        candidates=reducer.candidates,
        stopped=reducer.stop,
        confirmed=reducer.confirmed,
    )


def _choose(job: Reduce, probes: list[Trial]) -> tuple[int, Failure]:
    """The first failure, in the order of the contexts and requirements, that the baseline does not share."""
    requirements = job.contexts[0].scenario.requirements
    broken = [
        (place, failure)
        for place, trial in enumerate(probes)
        for failure in (sighting.failure for sighting in trial.candidate.sightings)
        if job.requirement in (None, failure.kind, failure.index, str(failure.index))
    ]
    if not broken:
        if stopped := next((trial for trial in probes if trial.candidate.problem), None):
            raise TraceError(_undone(job, stopped))
        what = f'does not break "{job.requirement}"' if job.requirement is not None else "breaks no requirement"
        raise TraceError(f"There is nothing to reduce: {job.builds[-1].label} {what} in this scenario.")
    new = [(place, failure) for place, failure in broken if probes[place].standing(failure) != Standing.BREAKS]
    if job.baseline and not new:
        raise TraceError(
            f"There is no regression to reduce: {job.builds[0].label} also breaks {broken[0][1].label}. "
            "Leave out --baseline to reduce it anyway."
        )
    return min(
        new,
        key=lambda one: (
            one[1].known,
            requirements[one[1].index].tied_to_the_script,
            probes[one[0]].standing(one[1]) == Standing.NOT_REACHED,
        ),
    )


def _undone(job: Reduce, trial: Trial) -> str:
    return (
        f"There is nothing to reduce: {job.builds[-1].label} cannot do actions[{trial.candidate.done}], "
        f"and the actions before it break no requirement. {trial.candidate.problem}"
    )


def _check_destination(out: Path, source: Path | None, overwrite: bool) -> None:
    if out.is_dir():
        raise TraceError(f"--out {out} is a folder. Name a file, such as {out / 'reduced.scenario.json'}.")
    if blocker := next((parent for parent in out.parents if parent.is_file()), None):
        raise TraceError(f"Cannot write {out}: {blocker} is a file. Choose another --out.")
    if out.exists() and not overwrite:
        if source and out.samefile(source):
            raise TraceError(f"--out {out} is the scenario to reduce. Choose another file, or pass --overwrite.")
        if out.stat().st_size and not _was_reduced(out):
            raise TraceError(
                f"{out} exists, and is not an earlier reduction. Choose another file, or pass --overwrite."
            )


def _was_reduced(path: Path) -> bool:
    with suppress(TraceError):
        return load_scenario(path).description.startswith(REDUCED_MARK)
    return False


def _write(scenario: Scenario, out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    draft = out.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        draft.write_text(scenario_text(scenario), encoding="utf-8")
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)
