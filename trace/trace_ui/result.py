"""The one document that every output renders. It is saved as report.json."""

from typing import Literal

from msgspec import Struct

from trace_ui.checks.outcome import Status, Violation
from trace_ui.diff.model import Diff
from trace_ui.recording.model import Ending

Verdict = Literal["error", "regression", "broken", "fixed", "pass"]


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
    optional: bool = False
    known_failure: str | None = None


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
    error: str | None = None
    """Why the build could not be replayed. It then has no recording, and no requirement is exercised."""


class ScenarioResult(Struct, frozen=True, kw_only=True, rename="camel"):
    name: str
    verdict: Verdict
    summary: str
    """The verdict and its first cause, in one sentence."""
    baseline: BuildResult | None
    candidate: BuildResult
    diff: Diff | None
    same_last_frame: bool
    """Both builds end on the same pixels, so a screenshot test would pass."""
    notes: tuple[str, ...] = ()
    """Such as a known failure that stopped failing, or a page that never came to rest."""
    command: str
    """The command that reproduces this scenario's run."""


class Result(Struct, frozen=True, kw_only=True, rename="camel"):
    format_version: Literal[1] = 1
    verdict: Verdict
    scenarios: tuple[ScenarioResult, ...]
