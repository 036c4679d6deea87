"""What a job tells whoever is watching. This base ignores all of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from trace_ui.result import ScenarioResult

if TYPE_CHECKING:
    from trace_ui.runner.replay import Outcome, Replay


class Progress:
    def step(self, words: str) -> None:
        """The job began something that takes a while, such as "Building app@main"."""

    def expect(self, units: int) -> None:
        """How much work lies ahead."""

    def advance(self, units: int = 1) -> None:
        """Some of it is done. Any thread may say so."""

    def judged(self, scenarios: Sequence[ScenarioResult]) -> None:
        """All the results so far."""

    def play(self, play: Callable[["Replay"], "Outcome"], replay: "Replay") -> "Outcome":
        """Make a replay, and count one unit for each of its actions and one for its end."""
        left = len(replay.scenario.actions) + 1

        def count() -> None:
            nonlocal left
            # A second try does its actions again.
            if left > 1:
                left -= 1
                self.advance()

        self.step(f"Replaying {replay.scenario.name}")
        outcome = play(replace(replay, on_action=count))
        self.advance(left)
        return outcome
