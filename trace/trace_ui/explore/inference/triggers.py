"""Which of a page's controls are worth trying, and which must be left alone."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from trace_ui.explore.naming import Named

MAX_TRIED = 30
# Controls that look alike mostly open things that are alike.
_MAX_OF_ONE_SHAPE = 10

_DESTRUCTIVE = re.compile(
    r"\b(delet|remov|destr(oy|uct)|eras|wipe|purg|trash|discard|revok|terminat|deactivat|disconnect|unsubscrib|uninstall"
    r"|danger|supprim|effac|lösch|entfern|abmeld|elimin|borrar|exclu[ií]r|verwijder|удал)"
    r"|\b(reset|clear|archive|ban|block|kill|drop table|disable|leave|buy|pay|purchase|check ?out|place order|transfer"
    r"|send|submit|publish|deploy|merge|approve|reject|confirm|restart|reboot|shut ?down|(log|sign) ?(out|off)"
    r"|(close|cancel) (\w+ )?(account|order|subscription|plan|booking))\b|删除|削除|삭제|🗑"
)
# In a class, most of those words are about layout: "block", "clear-both", "reset".
_DESTRUCTIVE_CLUE = re.compile(r"\b(delete|remove|destroy|destructive|danger|trash|(log|sign) ?out)\b")


class Trigger(Named, frozen=True, kw_only=True):
    clues: tuple[str, ...]
    """Its accessible name, then the ids, classes and titles of it and its icons."""
    shape: str
    """The same for controls that are built alike."""
    use: Literal["click", "hover", "type"]
    tabs: str | None
    """For a tab, the selector of its list."""
    expanded: bool
    bootstrap: bool
    announces: bool = False
    """Its ARIA says that it opens something."""


def looks_destructive(trigger: Trigger) -> bool:
    def words(text: str) -> str:
        # A variant such as "aria-invalid:ring-destructive" is on every button of some kits.
        plain = re.sub(r"\S+:\S+", " ", text)
        return re.sub(r"[-_\s]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain)).lower()

    name, *others = map(words, trigger.clues)
    return trigger.use == "click" and bool(_DESTRUCTIVE.search(name) or any(map(_DESTRUCTIVE_CLUE.search, others)))


def last_twin(trigger: Trigger, triggers: Sequence[Trigger]) -> int | None:
    """The `nth` of the same control in the last row of its list."""
    twins = (one for one in triggers if (one.way.locator, one.clues) == (trigger.way.locator, trigger.clues))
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
