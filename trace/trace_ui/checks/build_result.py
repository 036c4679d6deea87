"""What one build did in one scenario, and how each requirement fared."""

from msgspec import Struct

from trace_ui.checks.judge import describe, judge
from trace_ui.checks.known_failures import entry_for, unused
from trace_ui.checks.outcome import Outcome, Release, Status, Violation
from trace_ui.recording import store
from trace_ui.recording.model import Download, Ending, Recording
from trace_ui.scenario.requirements import Requirement


class RequirementResult(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    index: int
    kind: str
    target: str | None = None
    key: str | None = None
    status: Status
    violations: tuple[Violation, ...]
    words: str
    """The requirement as a plain sentence."""
    note: str | None = None
    releases: tuple[Release, ...] = ()
    optional: bool = False
    known_failure: str | None = None
    """Why it is accepted: the plain `knownFailure`, or what its entries say if they accept every violation."""
    known_in_part: bool = False
    """Its `knownFailure` has entries, so the rest of it still counts."""
    unused_entries: tuple[str, ...] = ()
    """Those that accept no violation."""
    to_accept: tuple[str, ...] = ()
    """The entries that would accept the other violations."""

    @property
    def label(self) -> str:
        """Such as "geometry-origin (panel)"."""
        subject = self.target or self.key
        return f"{self.kind} ({subject})" if subject else self.kind


class ActionResult(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    kind: str
    at_ms: float
    frame: int
    words: str
    """Such as "click trigger"."""
    problem: str | None = None
    """Why it was not done."""


class BuildResult(Struct, frozen=True, kw_only=True, rename="camel"):
    build: str
    """As the user named it."""
    requirements: tuple[RequirementResult, ...]
    actions: tuple[ActionResult, ...]
    geometry_hash: str | None
    pixel_hash: str | None
    unheld: tuple[str, ...]
    ending: Ending | None
    recording: str | None
    """Its file, relative to the run folder."""
    downloads: tuple[Download, ...] = ()
    blank: bool = False
    """It showed nothing in any frame."""
    error: str | None = None
    """Why the build could not be replayed. It then has no recording, and no requirement is exercised."""


def build_result(build: str, recording: Recording, file: str | None = None) -> BuildResult:
    """All but the pixel hash, which `write_run` adds."""
    scenario = recording.scenario
    return BuildResult(
        build=build,
        requirements=tuple(
            _requirement_result(index, requirement, judge(requirement, recording))
            for index, requirement in enumerate(scenario.requirements)
        ),
        actions=tuple(
            ActionResult(kind=log.kind, at_ms=log.at_ms, frame=log.frame, words=action.words(), problem=log.problem)
            for action, log in zip(scenario.actions, recording.actions, strict=False)
        ),
        geometry_hash=store.geometry_hash(recording),
        pixel_hash=None,
        unheld=tuple(recording.unheld),
        ending=recording.ending,
        downloads=tuple(recording.downloads),
        blank=recording.blank,
        recording=file,
    )


def _requirement_result(index: int, requirement: Requirement, outcome: Outcome) -> RequirementResult:
    known, violations = requirement.known_failure, outcome.violations
    to_accept = tuple(dict.fromkeys(entry_for(requirement, one) for one in violations if not one.accepted))
    whys = "" if to_accept else "; ".join(dict.fromkeys(str(one.accepted) for one in violations))
    return RequirementResult(
        index=index,
        kind=requirement.kind,
        target=getattr(requirement, "target", None),
        key=getattr(requirement, "key", None),
        status=outcome.status,
        violations=outcome.violations,
        words=describe(requirement),
        note=outcome.note,
        releases=outcome.releases,
        optional=requirement.optional,
        known_failure=known if isinstance(known, str) else whys or None,
        known_in_part=bool(known) and not isinstance(known, str),
        unused_entries=unused(requirement, violations),
        to_accept=to_accept,
    )
