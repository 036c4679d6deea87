"""From a requirement to its check. Each kind has a module of the same name, with `check` and `describe`."""

from difflib import get_close_matches
from importlib import import_module
from typing import Protocol, cast

from msgspec.structs import replace

from trace_ui.checks.known_failures import why_accepted
from trace_ui.checks.outcome import Outcome
from trace_ui.errors import did_you_mean
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import runs
from trace_ui.recording.span import own_span
from trace_ui.scenario.requirements import (
    FocusTrapped,
    LatestRequestWins,
    NoOverlap,
    OnAnchoredTarget,
    Requirement,
    listed,
)

# Stricter than a hint: "pannel" is a slip for "panel", but "panel" is none for "cancel".
TYPO_LIKENESS = 0.8


class Check(Protocol):
    def check(self, spec: Requirement, recording: Recording) -> Outcome: ...

    def describe(self, spec: Requirement) -> str: ...


def judge(requirement: Requirement, recording: Recording) -> Outcome:
    """The violations are in the order of time, except that those which a known failure accepts come last."""
    outcome = _outcome(requirement, recording)
    subject = getattr(requirement, "target", None) or getattr(requirement, "key", None)
    named = (replace(one, element=one.element or subject) for one in outcome.violations)
    marked = (replace(one, accepted=why_accepted(requirement, one)) for one in named)
    return replace(outcome, violations=tuple(sorted(marked, key=lambda one: one.accepted is not None)))


def _outcome(requirement: Requirement, recording: Recording) -> Outcome:
    """Never `held` if something that the requirement names was never in the page."""
    recording = own_span(recording, requirement)
    outcome = _module(requirement).check(requirement, recording)
    # Two things that overlap were both there, whatever became of a third.
    if isinstance(requirement, NoOverlap) and outcome.status == "broken":
        return outcome
    matched = {name for _, sample in runs(recording) for name, found in sample.targets.items() if found}
    for names in _needed(requirement):
        if names and matched.isdisjoint(names):
            in_page_only = matched - set(recording.scenario.target_names())
            # A panel that never opens never matches either. That is a fault of the page, unless the name is misspelt.
            never_opened = isinstance(requirement, LatestRequestWins) and outcome.status == "broken"
            if never_opened and not get_close_matches(names[0], in_page_only, cutoff=TYPO_LIKENESS):
                return outcome
            hint = did_you_mean(names[0], in_page_only) or did_you_mean(names[0], matched)
            return Outcome("not-exercised", note=f'Nothing ever matched "{names[0]}".{hint}')
    return outcome


def describe(requirement: Requirement) -> str:
    """The requirement as a plain sentence."""
    return _module(requirement).describe(requirement)


def _module(requirement: Requirement) -> Check:
    return cast(Check, import_module(f"trace_ui.checks.{requirement.kind.replace('-', '_')}"))


def _needed(requirement: Requirement) -> list[tuple[str, ...]]:
    """Groups of names, of which one each must match."""
    if isinstance(requirement, FocusTrapped):
        return [(requirement.target,)]
    if isinstance(requirement, OnAnchoredTarget):
        return [(requirement.target,), listed(requirement.anchor)]
    return [(name,) for name in requirement.targets()]
