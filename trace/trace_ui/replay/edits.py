"""How far a saved recording can answer an edited scenario."""

import glob
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

from msgspec.structs import replace

from trace_ui.errors import TraceError
from trace_ui.recording.model import Recording, Sample, frames_in
from trace_ui.recording.requests import unanswered
from trace_ui.recording.rest import is_input
from trace_ui.replay.secrets.hiding import ANYTHING_HIDDEN
from trace_ui.scenario.base import FromEnv, Model
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.network import url_matches
from trace_ui.scenario.requirements import NoErrors, RequestCount, listed

M = TypeVar("M", bound=Model)

_LEAVE_THE_SESSION_ALONE = ("$schema", "name", "description", "targets", "requests", "requirements", "diff", "fuzz")
# What input can reach costs too much to measure for every target, so the replay does it for those of requirements.
_NEED_REACH = frozenset({"single-interactive", "operable"})


def with_edits(recording: Recording, edited: Scenario) -> Recording:
    """The recording as a replay of the edited scenario would have made it. Raises TraceError if that is unknown."""
    old = recording.scenario
    # The run may have had its engine from --browser.
    if "browser" not in edited.context.model_fields_set:
        edited = edited.in_engine(old.context.browser)
    if gap := next(_gaps(recording, edited), None):
        raise refusal(edited, gap)
    # What was not edited stays as saved, which is without secrets.
    changes = {
        "requirements": _saved_where_alike(old.requirements, edited.requirements),
        "requests": _saved_where_alike(old.requests, edited.requests),
        "diff": edited.diff,
    }
    if old.diff.fail_on_unclaimed and "fail_on_unclaimed" not in edited.diff.model_fields_set:
        changes["diff"] = edited.diff.model_copy(update={"fail_on_unclaimed": True})
    scenario = old.model_copy(update=changes)

    columns = [old.expressions().index(expression) for expression in scenario.expressions()]
    names = scenario.target_names()

    def refit(sample: Sample) -> Sample:
        targets = {**dict.fromkeys(names, ()), **sample.targets}
        return replace(sample, targets=targets, values=tuple(sample.values[column] for column in columns))

    refitted = {id(sample): refit(sample) for sample in {id(sample): sample for sample in recording.samples}.values()}
    result = replace(recording, scenario=scenario, samples=[refitted[id(sample)] for sample in recording.samples])
    if recording.ending == "rest" and not recording.undone and unanswered(result) and not unanswered(recording):
        raise refusal(edited, "the recording ends before a state that is now requested has had its time to show")
    return result


def _gaps(recording: Recording, edited: Scenario) -> Iterator[str]:
    """What the edited scenario needs and the recording lacks."""
    old = recording.scenario
    before, after = old.model_dump(mode="json"), edited.model_dump(mode="json")
    for field in before:
        if field not in _LEAVE_THE_SESSION_ALONE and not _alike(before[field], after[field]):
            yield f'"{field}" has changed'
    for name in edited.target_names():
        if not _alike(before["targets"].get(name), after["targets"].get(name)):
            yield f'the target "{name}" was not recorded with this definition'
    states = {match.state for sample in recording.samples for found in sample.targets.values() for match in found}
    typed_secret = any(isinstance(action.typed, FromEnv) for action in old.actions)
    if typed_secret or any(state and ANYTHING_HIDDEN.search(state) for state in states):
        terminals = (
            [one["terminal"] for one in side["requirements"] if one.get("terminal")] for side in (before, after)
        )
        saved_terminals, edited_terminals = terminals
        if not _alike(before["requests"], after["requests"]) or (
            edited_terminals and not _alike(saved_terminals, edited_terminals)
        ):
            yield "secrets were taken out of the text and states that its requests refer to"
    for requirement in _saved_where_alike(old.requirements, edited.requirements):
        for expression in requirement.expressions():
            if expression not in old.expressions():
                yield f"the expression `{expression}` was not recorded"
        if isinstance(requirement, RequestCount):
            yield from _request_gaps(recording, requirement)
        if _console_needs(requirement) > max(map(_console_needs, old.requirements), default=0):
            yield "the console was not recorded"
        if isinstance(requirement, NoErrors) and not _ignored(old.requirements).issuperset(_ignored([requirement])):
            kept = (error for error in recording.errors if not any(map(error.contains, listed(requirement.ignore))))
            if any(ANYTHING_HIDDEN.search(error.message) for error in kept):
                yield 'secrets were taken out of the errors that "ignore" is compared with'

    measured = {name for requirement in old.requirements for name in requirement.targets()}
    horizon_ms = max((requirement.horizon_ms() for requirement in old.requirements), default=0)
    last_input = max((action.end_frame for action in recording.actions if is_input(action)), default=0)
    for requirement in edited.requirements:
        if requirement.kind in _NEED_REACH and not measured.issuperset(requirement.targets()):
            yield f'whether "{requirement.targets()[0]}" takes input, which {requirement.kind} asks, was not recorded'
        needed_ms = requirement.horizon_ms()
        too_short = needed_ms > horizon_ms and last_input + frames_in(needed_ms) >= len(recording.samples)
        if too_short and not recording.undone:
            yield f"{requirement.kind} needs {needed_ms:g} ms after the last input, and the recording ends sooner"


def _request_gaps(recording: Recording, spec: RequestCount) -> Iterator[str]:
    asked = [one for one in recording.scenario.requirements if isinstance(one, RequestCount) and one.url == spec.url]
    if spec.body_contains and all(one.body_contains != spec.body_contains for one in asked):
        yield "the bodies of requests were not recorded"
    for one in () if asked else recording.exchanges:
        place = one.url.partition("?")[0]
        may_fit = ANYTHING_HIDDEN.search(place) or url_matches(spec.url.partition("?")[0], place)
        if may_fit and ANYTHING_HIDDEN.search(one.url) and not spec.fits_url(one.url):
            yield f'secrets were taken out of the addresses that "{spec.url}" is compared with'


def _console_needs(requirement: Model) -> int:
    """Nothing, the faults in the page's code, or everything."""
    return max(requirement.caught, 2 * requirement.console) if isinstance(requirement, NoErrors) else 0


def _ignored(requirements: Sequence[Model]) -> set[str]:
    return {text for one in requirements if isinstance(one, NoErrors) for text in listed(one.ignore)}


def _saved_where_alike(saved: Sequence[M], edited: Sequence[M]) -> tuple[M, ...]:
    written = [(one, one.as_written()) for one in saved]
    return tuple(next((one for one, value in written if _alike(value, new.as_written())), new) for new in edited)


def _alike(saved: object, edited: object) -> bool:
    """Whether two JSON values are equal but for the secrets that were taken out of the saved one."""
    match saved, edited:
        case {"env": str(variable)}, str():
            return variable.startswith("TRACE_")
        case str(text), str(other):
            return text == other or (
                bool(ANYTHING_HIDDEN.search(text))
                and fnmatchcase(other, "*".join(map(glob.escape, ANYTHING_HIDDEN.split(text))))
            )
        case dict(fields), dict(others):
            return fields.keys() == others.keys() and all(_alike(fields[key], others[key]) for key in fields)
        case list(items), list(other_items):
            return len(items) == len(other_items) and all(map(_alike, items, other_items))
    return saved == edited


def refusal(scenario: Scenario, gap: str) -> TraceError:
    return TraceError(f'"{scenario.name}" cannot be judged from the saved run: {gap}. Replay it with `trace run`.')
