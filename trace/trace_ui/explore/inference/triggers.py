"""Which of a page's controls are worth trying."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct, convert
from msgspec.structs import asdict, replace

from trace_ui.explore.controls import Description, Use, describe
from trace_ui.explore.session import Session

# Controls that look alike mostly open things that are alike.
_MAX_OF_ONE_SHAPE = 10
_FURTHEST_TWIN = 20

Identity = tuple[str, str]
"""The same for a control in another session, in another row and on another page."""


class Sketch(Struct, frozen=True, kw_only=True):
    """A control, as far as it can be told at little cost."""

    id: int
    words: str
    shape: str
    """The same for controls that are built alike."""
    use: Use | None
    """What may make it open something, with nothing else coming of it."""
    harmful: bool
    promise: int
    """How much its markup suggests that it opens something."""
    selected: bool
    """It is the tab on show."""

    @property
    def identity(self) -> Identity:
        return self.shape, re.sub(r"\d+", "", self.words)

    def among(self, sketches: Sequence["Sketch"]) -> "Sketch | None":
        """The same control in a later list. Generated classes may give it another shape with each load."""
        namesakes = [one for one in sketches if (one.identity[1], one.use) == (self.identity[1], self.use)]
        return next((one for one in namesakes if one.shape == self.shape), namesakes[0] if namesakes else None)


class Trigger(Description, frozen=True, kw_only=True):
    use: Use
    twin: int | None = None
    """The `nth` of the same control in a later row of its list."""


def sketches_in(session: Session, listed: Any) -> list[Sketch]:
    """Without secrets."""
    return [replace(one, words=session.hide(one.words)) for one in convert(listed or [], list[Sketch])]


def worth_trying(sketches: Sequence[Sketch]) -> list[Sketch]:
    """One of each row's repeated control. The most promising come first, but only so many that are built alike."""
    first = {one.identity: one for one in reversed(sketches) if one.use and not one.selected}
    shapes: Counter[str] = Counter()
    ranked = []
    for sketch in (one for one in sketches if first.get(one.identity) is one):
        shapes[sketch.shape] += 1
        ranked.append(((shapes[sketch.shape] > _MAX_OF_ONE_SHAPE, -sketch.promise), sketch))
    return [sketch for _, sketch in sorted(ranked, key=lambda pair: pair[0])]


def trigger_of(session: Session, sketch: Sketch, among: Sequence[Sketch]) -> Trigger | None:
    """None if it is gone."""
    if not (found := describe(session, sketch.id)):
        return None
    others = sum((one.shape, one.words) == (sketch.shape, sketch.words) for one in among) - 1
    twin = found.way.nth + min(others, _FURTHEST_TWIN) if others and not found.way.alone else None
    return Trigger(**asdict(found), use=sketch.use or "click", twin=twin)
