"""What the diff finds."""

from typing import Literal

from msgspec import Struct

from trace_ui.geometry import Rect
from trace_ui.scenario.changes import Label as Label


class Finding(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    """Times are the candidate's. Positive dx, dy and lag mean that the candidate is further right, lower and later."""

    label: Label
    sentence: str
    from_ms: float
    to_ms: float
    region: Rect
    baseline_frame: int
    candidate_frame: int
    """The pair of frames that shows it best."""
    dx: float | None = None
    dy: float | None = None
    gain: float | None = None
    lag_ms: float | None = None
    target: str | None = None
    claimed: bool | None = None
    """Whether a declared change accounts for it. None when no changes were declared."""
    proof: str | None = None
    """A PNG of the two frames and their overlaid edges, relative to the output folder."""
    scenario: str | None = None
    """Set when the diff covers several scenarios."""


class CheckpointDiff(Struct, frozen=True, kw_only=True, rename="camel"):
    name: str
    verdict: Literal["unchanged", "changed", "missing", "different-size", "added", "removed"]
    mismatch_percentage: float | None = None
    regions: tuple[Rect, ...] = ()
    reason: str | None = None
    baseline_frame: int | None = None
    candidate_frame: int | None = None
    scenario: str | None = None
    """Set when the diff covers several scenarios."""
    proof: str | None = None
    """Like a finding's, for a changed checkpoint."""


class Alignment(Struct, frozen=True, kw_only=True, rename="camel"):
    path: tuple[tuple[int, int], ...]
    """Pairs of a baseline frame and a candidate frame, in order, covering every frame of both."""
    similarity: str | None = None
    """A grey PNG relative to the output folder: baseline frames down, candidate frames across, white where alike."""


class Diff(Struct, frozen=True, kw_only=True, rename="camel"):
    summary: str
    """One sentence on the whole, such as "Same picture in every frame." or "Nothing else changed."."""
    findings: tuple[Finding, ...] = ()
    checkpoints: tuple[CheckpointDiff, ...] = ()
    alignment: Alignment | None = None
    notes: tuple[str, ...] = ()
    """Differences in how the two sides were captured."""

    @property
    def unclaimed(self) -> tuple[Finding, ...]:
        """The findings that no declared change accounts for: all of them, if none was declared."""
        return tuple(finding for finding in self.findings if not finding.claimed)

    @property
    def differs(self) -> bool:
        return bool(self.findings) or any(checkpoint.verdict != "unchanged" for checkpoint in self.checkpoints)
