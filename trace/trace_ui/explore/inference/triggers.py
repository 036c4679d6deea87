"""Which of a page's controls are worth trying."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import asdict

from trace_ui.explore.controls import Control, Description, Use, describe
from trace_ui.explore.session import Session

MAX_TRIED = 30
_MAX_DESCRIBED = 300
# Controls that look alike mostly open things that are alike.
_MAX_OF_ONE_SHAPE = 10


class Trigger(Description, frozen=True, kw_only=True):
    use: Use


def triggers_among(session: Session, controls: Sequence[Control]) -> list[Trigger]:
    """The most promising first. What the guard refuses is left out, unless it is only to be pointed at."""
    usable = [(one, one.use) for one in controls if one.use and (one.use == "hover" or not one.refusal)]
    ranked = sorted(usable, key=lambda pair: -pair[0].promise)[:_MAX_DESCRIBED]
    return [Trigger(**asdict(found), use=use) for control, use in ranked if (found := describe(session, control))]


def last_twin(trigger: Trigger, triggers: Sequence[Trigger]) -> int | None:
    """The `nth` of the same control in the last row of its list."""
    twins = (one for one in triggers if (one.way.locator, one.words) == (trigger.way.locator, trigger.words))
    return max((one.way.nth for one in twins if one.way.nth > trigger.way.nth), default=None)


def distinct(triggers: Sequence[Trigger]) -> list[Trigger]:
    """One of each row's repeated control, one tab of each list, and only so many that are built alike."""
    seen: set[object] = set()
    shapes: Counter[str] = Counter()
    chosen = []
    for trigger in triggers:
        identity = trigger.tabs or trigger.way.trace_id or (trigger.shape, re.sub(r"\d+", "", trigger.words))
        if not (trigger.tabs and trigger.expanded) and identity not in seen:
            seen.add(identity)
            shapes[trigger.shape] += 1
            chosen.append((shapes[trigger.shape] > _MAX_OF_ONE_SHAPE, trigger))
    return [trigger for _, trigger in sorted(chosen, key=lambda pair: pair[0])]
