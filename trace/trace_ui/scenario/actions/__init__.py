"""What the user does."""

from typing import TYPE_CHECKING, Annotated, Literal, get_args

from pydantic import Field

from trace_ui.scenario.actions.base import Aimed, Effect, Modifier, Unaimed
from trace_ui.scenario.actions.keyboard import Entry, Fill, Focus, Option, Paste, Press, Select, Type, Upload
from trace_ui.scenario.actions.pointer import (
    DROP_PAUSE_MS,
    Button,
    Click,
    DoubleClick,
    Drag,
    Hover,
    Move,
    Point,
    Pointed,
    Pressed,
    Scroll,
    Swipe,
    Tap,
)
from trace_ui.scenario.actions.waits import AWAIT_TARGET_MS, Checkpoint, Wait, WaitFor
from trace_ui.scenario.actions.window import Back, Close, Forward, Goto, Reload, Resize, Return

Action = Annotated[
    Click
    | DoubleClick
    | Tap
    | Hover
    | Move
    | Focus
    | Press
    | Type
    | Fill
    | Paste
    | Select
    | Upload
    | Drag
    | Swipe
    | Scroll
    | Resize
    | Back
    | Forward
    | Reload
    | Goto
    | Close
    | Wait
    | WaitFor
    | Checkpoint,
    Field(discriminator="kind"),
]

MODELS: dict[str, type[Action]] = {model.model_fields["kind"].default: model for model in get_args(get_args(Action)[0])}
"""By kind."""

if TYPE_CHECKING:
    PatternKind = str
    FuzzedKind = str
else:
    PatternKind = Literal[(*(kind for kind, model in MODELS.items() if model.effect != "watches"), "leave")]
    FuzzedKind = Literal[tuple(kind for kind, model in MODELS.items() if model.fuzz_weight)]
