"""What the viewer is given for one scenario or comparison. viewer/types.d.ts states the same shapes."""

from typing import Any, Literal, TypeVar

from msgspec import Struct, field

from trace_ui.diff.model import Diff
from trace_ui.report.html.patch_store import PatchStore
from trace_ui.result import BuildResult, Verdict

Value = TypeVar("Value")
Track = list[tuple[int, Value]]
"""A value over time: each frame in which it changes, and what it becomes."""

Box = tuple[float, float, float, float]
CaseVerdict = Literal[Verdict, "different", "same"]


class Mark(Struct, frozen=True, omit_defaults=True):
    """Something that was asked for at one frame and, if it has an end, answered at another."""

    frame: int
    words: str
    end: int | None = None
    idle: bool = False
    """An action that does nothing to the page: a wait or a checkpoint."""


class Side(Struct, kw_only=True, rename="camel"):
    name: str
    result: BuildResult | None = None
    frame_count: int = 0
    """0 if there is nothing to play."""
    times_ms: list[float] | None = None
    """For footage. A recording has 60 frames a second."""
    pictures: Track[int] | None = None
    sizes: Track[tuple[int, int]] | None = None
    """The viewport in CSS pixels. For footage, the pictures give the size."""
    targets: dict[str, Track[list[tuple[Box, float, str | None]]]] = field(default_factory=dict)
    """The box, opacity and state of each visible match."""
    focus: Track[tuple[Box, str] | None] = field(default_factory=list)
    pointer: Track[tuple[float, float] | None] = field(default_factory=list)
    actions: list[Mark] = field(default_factory=list)
    checkpoints: list[Mark] = field(default_factory=list)
    requests: list[Mark] = field(default_factory=list)


class Case(Struct, kw_only=True, rename="camel"):
    name: str
    verdict: CaseVerdict
    summary: str
    command: str
    baseline: Side | None
    candidate: Side | None
    diff: Diff | None
    patches: PatchStore
    pictures: list[tuple[int, int, tuple[int, ...]]]
    similarity: bytes | None = None
    description: str = ""
    stated: list[dict[str, Any]] = field(default_factory=list)
    """The requirements as the scenario states them."""
    same_last_frame: bool = False
    notes: tuple[str, ...] = ()
