"""What a job tells whoever is watching. This base ignores all of it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from trace_ui.result import ScenarioResult


class Progress:
    def step(self, words: str) -> None:
        """The job began something that takes a while, such as "Building app@main"."""

    def expect(self, units: int) -> None:
        """How much work lies ahead."""

    def advance(self, units: int = 1) -> None:
        """Some of it is done. Any thread may say so."""

    def judged(self, scenarios: Sequence[ScenarioResult]) -> None:
        """All the results so far."""

    @contextmanager
    def replaying(self, name: str, actions: int) -> Iterator[Callable[[int], None]]:
        """Count one unit for each action of a replay, and one for its end. Yields what hears of actions done."""
        counted = 0

        def reach(done: int) -> None:
            nonlocal counted
            self.advance(done - counted)
            counted = done

        self.step(f"Replaying {name}")
        yield reach
        reach(actions + 1)
