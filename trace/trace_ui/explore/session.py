"""All that a policy may do with a page, and how exploring asks for a replay."""

from collections.abc import Collection, Generator
from typing import Any, Literal, Protocol, TypeVar

from trace_ui.recording.model import Recording
from trace_ui.scenario.abilities import Ability
from trace_ui.scenario.actions import Action

T = TypeVar("T")

Question = Literal[
    "describeControl",
    "findPanel",
    "findsAimed",
    "isHome",
    "listControls",
    "listFresh",
    "listRevealed",
    "listSketches",
    "look",
    "mark",
    "markHome",
    "nameTarget",
    "quietPoint",
    "refusesKey",
    "surroundings",
    "tabMarker",
    "whereabouts",
]

Playing = Generator[Action, None, T]
"""What a policy returns when it is called with a session. Each action has been done when the next is asked for."""


class Session(Protocol):
    @property
    def recording(self) -> Recording:
        """So far. The last of its actions tells how the one just yielded went."""

    @property
    def requests(self) -> int:
        """How many the page has made so far, with those of the load and the set-up."""

    @property
    def cost_s(self) -> float:
        """About how much real time it would take to replay all of it so far, at full patience."""

    @property
    def lacks(self) -> Collection[Ability]:
        """What its browser can't do. An action that needs it ends the replay."""

    def ask(self, command: Question, *args: object) -> Any:
        """None while the page is between two documents."""

    def hide(self, text: str) -> str:
        """Without the secrets that are known so far."""
