"""What a search needs to know of one replay, and what makes two failures the same."""

import re
from collections.abc import Callable, Container
from concurrent.futures import Future
from enum import IntEnum
from urllib.parse import urlsplit

from msgspec import Struct

from trace_ui.checks.judge import judge
from trace_ui.checks.outcome import Status, Violation
from trace_ui.explore.scope import Scope
from trace_ui.recording.model import Exchange, Recording
from trace_ui.recording.rest import last_input
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.network import url_matches
from trace_ui.scenario.requirements import NoErrors, Requirement

_NOBODY_THERE = (None, 404, 405, 501, 502)


class Failure(Struct, frozen=True):
    """An identity: sessions that have the same one show the same bug."""

    index: int
    kind: str
    target: str | None
    reason: str
    detail: str = ""
    """For an uncaught error, its text without the numbers."""
    known: bool = False
    """The requirement's `knownFailure` accepts it."""

    @property
    def label(self) -> str:
        return f"{self.kind} ({self.target})" if self.target else self.kind


class Sighting(Struct, frozen=True):
    """The first violation of one identity in a session."""

    failure: Failure
    message: str
    action: int
    """The index of the last input before it."""
    after_block: bool = False
    """A request had been blocked by then, or had found no answer in the scenario, and may be its cause."""


class Blocked(Struct, frozen=True):
    method: str
    url: str
    """As a network rule's pattern: any query, and from the path on if it is on the build's origin."""
    action: int
    navigation: bool = False


class Verdicts(Struct, frozen=True, kw_only=True):
    done: int = 0
    """How many actions were done."""
    problem: str | None = None
    """Why the next one was not."""
    statuses: tuple[Status, ...] = ()
    sightings: tuple[Sighting, ...] = ()
    blocked: tuple[Blocked, ...] = ()
    gaps: frozenset[str] = frozenset()
    """The URLs that the scenario's rules or HAR file stand in for, and have no answer to."""
    error: str | None = None
    """Why there was no replay to judge."""

    @property
    def performed(self) -> bool:
        return self.problem is None and self.error is None

    def showing(self, failure: Failure) -> Sighting | None:
        """The failure, unless blocking may have caused it."""
        return next((one for one in self.sightings if one.failure == failure and not one.after_block), None)

    def broken(self) -> set[int]:
        return {index for index, status in enumerate(self.statuses) if status == "broken"}


class Standing(IntEnum):
    """How the baseline does on the requirement that the candidate breaks."""

    BREAKS = 0
    NOT_REACHED = 1
    HOLDS = 2


class Trial(Struct, frozen=True):
    candidate: Verdicts
    baseline: Verdicts | None = None
    """None if there is no baseline, or if the candidate did not show the failure that was asked about."""
    seconds: float = 0
    """How long its replays took."""

    def shows(self, failure: Failure) -> bool:
        return self.candidate.performed and self.candidate.showing(failure) is not None

    def standing(self, failure: Failure) -> Standing | None:
        if self.baseline is None:
            return None
        status = self.baseline.statuses[failure.index] if self.baseline.statuses else None
        # A known failure of the baseline's does not excuse another in the same requirement.
        known = [one.failure.known for one in self.baseline.sightings if one.failure.index == failure.index]
        if status == "broken" and (failure.known or not known or not all(known)):
            return Standing.BREAKS
        return Standing.HOLDS if status in ("held", "broken") and self.baseline.performed else Standing.NOT_REACHED


Attempt = Callable[[Scenario, Failure], Future[Trial]]
"""Starts a fresh replay on the candidate and, if that shows the failure, on the baseline."""


def verdicts_of(
    recording: Recording, url: str, own_gaps: Container[str] | None = None, scope: Scope | None = None
) -> Verdicts:
    """`url` is the build's. `own_gaps` are those of the user's session, and None if this is that session.

    With `scope`, what happens outside it is no failure.
    """
    gaps = [one for one in recording.exchanges if _lacks_answer(recording.scenario, one)]
    new_gaps = (one for one in gaps if own_gaps is not None and portable_url(one.url, url) not in own_gaps)
    gap_frame = min((one.frame for one in new_gaps), default=len(recording.samples))
    blocked = [exchange for exchange in recording.exchanges if exchange.source == "blocked"]
    # The page never learns what became of a beacon.
    heard = [one.frame for one in blocked if one.kind != "Ping"]
    # What the load sent is refused in every session, so it can only excuse what no input had a part in.
    blocked_frame = min((frame for frame in heard if frame >= 0), default=len(recording.samples))
    statuses: list[Status] = []
    sightings: dict[Failure, Sighting] = {}
    for index, requirement in enumerate(recording.scenario.requirements):
        outcome = judge(requirement, recording)
        violations = [one for one in outcome.violations if scope is None or scope.covers(requirement, one.frame)]
        status = outcome.status
        if scope and outcome.violations and not violations:
            reached = judge(requirement, scope.beginning(requirement)).status != "not-exercised"
            status = "held" if reached else "not-exercised"
        statuses.append(status)
        for violation in violations:
            failure = _identity(index, requirement, violation)
            action = -1 if violation.action is None else violation.action
            in_gap = violation.frame > gap_frame and (
                isinstance(requirement, NoErrors) or needs_answers(failure, recording.scenario)
            )
            excused = in_gap or violation.frame > blocked_frame or (action < 0 and min(heard, default=0) < 0)
            sightings.setdefault(failure, Sighting(failure, violation.message, action, excused))
    undone = recording.undone
    return Verdicts(
        done=len(recording.actions) - bool(undone),
        problem=undone.problem if undone else None,
        statuses=tuple(statuses),
        sightings=tuple(sightings.values()),
        blocked=blocked_in(recording, url),
        gaps=frozenset(portable_url(one.url, url) for one in gaps),
    )


def blocked_in(recording: Recording, url: str) -> tuple[Blocked, ...]:
    return tuple(
        Blocked(one.method, _pattern(one.url, url), last_input(recording, one.frame + 1), one.kind == "Document")
        for one in recording.exchanges
        if one.source == "blocked"
    )


def _lacks_answer(scenario: Scenario, exchange: Exchange) -> bool:
    """Whether the scenario stands in for this request's server, but has nothing for this request."""
    if exchange.source == "har":
        return exchange.status is None
    if exchange.source != "server" or exchange.answered_frame is None or exchange.status not in _NOBODY_THERE:
        return False
    # A credential is hidden in one way in a rule, and in another in a request.
    patterns = (re.sub(r"__hidden-[\w-]+?__", "*", rule.url) for rule in scenario.network if not rule.only_delays)
    return any(url_matches(pattern.partition("?")[0], exchange.url.partition("?")[0]) for pattern in patterns)


def needs_answers(failure: Failure, scenario: Scenario) -> bool:
    """Whether the failure is that something did not happen, which a missing answer explains."""
    if failure.kind == "always":
        return bool(getattr(scenario.requirements[failure.index], "grace_ms", 0))
    return failure.reason == "wrong-state" or failure.kind in ("eventually", "operable", "comes-to-rest")


def portable_url(url: str, build_url: str) -> str:
    """As a network rule would name it on any build."""
    parts = urlsplit(url)._replace(fragment="")
    host, own_host = (one.netloc.rpartition("@")[2].lower() for one in (parts, urlsplit(build_url)))
    return (parts._replace(scheme="", netloc="") if host == own_host else parts._replace(netloc=host)).geturl()


def _pattern(url: str, build_url: str) -> str:
    place, mark, _ = portable_url(url, build_url).partition("?")
    return place[:1990].replace("[hidden]", "*") + ("**" if len(place) > 1990 else "?**" * bool(mark))


def _identity(index: int, requirement: Requirement, violation: Violation) -> Failure:
    target = getattr(requirement, "target", None) or getattr(requirement, "key", None)
    thrown = violation.message.partition(": ")[2] if isinstance(requirement, NoErrors) else ""
    # Ports, counters and the text that was typed change from one session to the next.
    detail = re.sub(r'\d+|"[^"]*"|(?<=\?)\S+', "#", thrown)
    return Failure(index, requirement.kind, target, violation.reason, detail, violation.accepted is not None)
