"""From the two builds' results to a scenario's verdict."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from trace_ui.checks.build_result import ActionResult, BuildResult, RequirementResult

Verdict = Literal["error", "regression", "broken", "fixed", "pass"]

# Within a scenario, a real failure outranks something that was not reached.
_WITHIN_SCENARIO: tuple[Verdict, ...] = ("regression", "broken", "error", "fixed", "pass")
_ACROSS_SCENARIOS: tuple[Verdict, ...] = get_args(Verdict)


class Cause(NamedTuple):
    verdict: Verdict
    sentence: str


def decide(baseline: BuildResult | None, candidate: BuildResult, unwanted_change: str | None = None) -> Cause:
    """The scenario's verdict with its first cause."""
    for build in (candidate, baseline):
        if build and build.error:
            return Cause("error", f"{build.build} could not be replayed. {build.error}")
    causes = [
        *(_requirement_cause(before, after, baseline, candidate) for before, after in _pairs(baseline, candidate)),
        Cause("regression", f"No declared change accounts for this: {unwanted_change}") if unwanted_change else None,
    ]
    # A session that stopped early explains the requirements that it did not reach, so the action comes first.
    ranked = [
        cause for cause in (_blank_cause(baseline, candidate), _action_cause(baseline, candidate), *causes) if cause
    ]
    return min(ranked, key=lambda cause: _WITHIN_SCENARIO.index(cause.verdict), default=_passed(candidate))


def notes(baseline: BuildResult | None, candidate: BuildResult) -> Iterator[str]:
    """What the verdict lets pass but the reader should know."""
    for before, after in _pairs(baseline, candidate):
        if after.known_failure and after.status == "broken":
            yield f"{after.label} is a known failure, and accepted: {after.known_failure}"
        elif after.known_failure and after.status == "held" and not _undone(candidate):
            yield f'{after.label} no longer fails. Remove its "knownFailure" ({after.known_failure}).'
        if after.status != "not-exercised" and not _undone(candidate):
            for entry in after.unused_entries:
                yield f'{after.label} no longer fails in this way. Remove it from "knownFailure": {entry}'
        if baseline and before and after.optional and before.status != after.status == "not-exercised":
            yield f"{after.label} is optional, and only {baseline.build} reaches it."
    for build in filter(None, (baseline, candidate)):
        if build.downloads:
            yield f"{build.build} downloaded {', '.join(one.words() for one in build.downloads)}."
        if build.ending == "restless":
            yield f"{build.build} never came to rest, so its last frame was judged."
        elif build.ending == "unanswered":
            yield f"{build.build} never showed the state last requested, so its last frame was judged."


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=_ACROSS_SCENARIOS.index, default="pass")


def _pairs(
    baseline: BuildResult | None, candidate: BuildResult
) -> Iterator[tuple[RequirementResult | None, RequirementResult]]:
    for index, after in enumerate(candidate.requirements):
        yield baseline.requirements[index] if baseline and not baseline.error else None, after


def _requirement_cause(
    before: RequirementResult | None, after: RequirementResult, baseline: BuildResult | None, candidate: BuildResult
) -> Cause | None:
    was = before.status if before else None
    other = baseline.build if baseline else ""
    # A build that has only the violations accepted one by one holds the rest of the requirement.
    rest_held = bool(before and before.known_in_part and before.known_failure)
    if after.status == "broken" and after.known_failure and (rest_held or not after.known_in_part):
        return None
    if after.status == "broken" and not after.known_failure:
        how = _first_violation(after)
        if rest_held:
            return Cause("regression", f"{candidate.build} breaks {after.label} in a way that {other} does not{how}")
        if was == "held":
            return Cause("regression", f"{candidate.build} breaks {after.label}, which {other} holds{how}")
        return Cause(
            "broken", f"{'Both builds break' if was == 'broken' else f'{candidate.build} breaks'} {after.label}{how}"
        )
    if after.status == "not-exercised" and not after.optional:
        why = _sentence_end(after.note)
        if was in ("held", "broken"):
            return Cause("regression", f"{candidate.build} never reaches {after.label}, which {other} does{why}")
        remedy = "" if why.endswith("?") else ' Add what it needs, or mark it "optional".'
        return Cause("error", f"The session never reaches {after.label}{why}{remedy}")
    if before and was == "broken":
        return Cause("fixed", f"Only {other} breaks {after.label}{_first_violation(before)}")
    return None


def _blank_cause(baseline: BuildResult | None, candidate: BuildResult) -> Cause | None:
    if not candidate.blank:
        return None
    if baseline and not baseline.blank:
        return Cause("regression", f"{candidate.build} stays blank, and {baseline.build} does not.")
    remedy = "Check the scenario's path, and that the app starts in a browser."
    return Cause("error", f"{candidate.build} stayed blank in every frame, so nothing was tested. {remedy}")


def _action_cause(baseline: BuildResult | None, candidate: BuildResult) -> Cause | None:
    if not (stop := _undone(candidate)):
        return None
    index, action = stop
    what, why = f"{action.words} (actions[{index}])", _sentence_end(action.problem)
    if baseline and ((baseline_stop := _undone(baseline)) is None or baseline_stop[0] > index):
        return Cause("regression", f"{candidate.build} cannot {what}, which {baseline.build} can{why}")
    return Cause("error", f"{'Neither build can' if baseline else f'{candidate.build} cannot'} {what}{why}")


def _undone(build: BuildResult) -> tuple[int, ActionResult] | None:
    return next(((index, action) for index, action in enumerate(build.actions) if action.problem), None)


def _passed(candidate: BuildResult) -> Cause:
    held, total = (
        sum(requirement.status == "held" for requirement in candidate.requirements),
        len(candidate.requirements),
    )
    if not total:
        return Cause("pass", f"{candidate.build} did every action. The scenario has no requirements.")
    if held < total:
        return Cause(
            "pass", f"{candidate.build} holds {held} of {total} requirements; the rest are optional or known to fail."
        )
    every = {1: "the requirement", 2: "both requirements"}.get(total, f"all {total} requirements")
    return Cause("pass", f"{candidate.build} holds {every}.")


def _first_violation(requirement: RequirementResult) -> str:
    return _sentence_end(requirement.violations[0].message if requirement.violations else None)


def _sentence_end(detail: str | None) -> str:
    if not detail:
        return "."
    return f": {detail}" if detail.endswith((".", "?")) else f": {detail}."
