"""Actions in plain words, the same in every output."""

import json

from trace_ui.scenario import actions
from trace_ui.scenario.base import FromEnv

MAX_QUOTED = 60


def quoted(text: str) -> str:
    """On one line, in quotes, and cut short if it is long."""
    return json.dumps(text if len(text) <= MAX_QUOTED else text[: MAX_QUOTED - 3] + "...", ensure_ascii=False)


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def action_words(action: actions.Action) -> str:
    """Such as "click trigger". A secret is named by its variable."""
    match action:
        case actions.Type():
            text = f"${action.text.env}" if isinstance(action.text, FromEnv) else quoted(action.text)
            return f"type {text} into {_aim(action.target, action.nth)}"
        case actions.Drag():
            return f"drag {_aim(action.target, action.nth)} by {action.dx:g}, {action.dy:g}"
        case actions.Aimed():
            verb = {"dblclick": "double-click", "wait-for": "wait for"}.get(action.kind, action.kind)
            return f"{verb} {_aim(action.target, action.nth)}"
        case actions.Press():
            return f"press {action.key if action.key.strip() else 'Space'}"
        case actions.Move():
            return f"move to {action.x:g}, {action.y:g}"
        case actions.Scroll():
            what = _aim(action.target, action.nth) if action.target else "the page"
            return f"scroll {what} by {f'{action.dx:g}, ' if action.dx else ''}{action.dy:g}"
        case actions.Resize():
            return f"resize to {action.width} x {action.height}"
        case actions.Wait():
            return f"wait {action.ms:g} ms"
        case actions.Checkpoint():
            return f"checkpoint {quoted(action.name)}"


def _aim(target: str, nth: int) -> str:
    return f"{target}[{nth}]" if nth else target
