"""What "simpler" means, and the single steps that lead there."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import combinations, pairwise

from trace_ui.recording.model import FRAME_MS, frames_in
from trace_ui.scenario import actions as kinds
from trace_ui.scenario.actions import Action
from trace_ui.scenario.base import MAX_DURATION_MS
from trace_ui.scenario.model import Scenario

# The number of pairs grows with the square of this.
_MAX_INPUTS_FOR_PAIRS = 12
_MAX_LAST_INPUTS = 3

Step = Callable[[Scenario, int], Iterator[tuple[int, Scenario]]]
"""Yields candidates with their places, from a place on. After a success, the search resumes at that place."""


def wait_of(frames: int) -> kinds.Wait:
    return kinds.Wait(ms=round(frames * FRAME_MS))


def count_inputs(actions: Sequence[Action]) -> int:
    return sum(action.effect != "watches" for action in actions)


def merged(actions: Sequence[Action]) -> tuple[Action, ...]:
    """The same frames, with no wait next to another."""
    result: list[Action] = []
    for action in actions:
        if not isinstance(action, kinds.Wait):
            result.append(action)
        elif result and isinstance(last := result[-1], kinds.Wait) and last.ms + action.ms < MAX_DURATION_MS - 50:
            result[-1] = wait_of(frames_in(last.ms) + frames_in(action.ms))
        elif action.ms:
            result.append(action)
    return tuple(result)


def fingerprint(scenario: Scenario) -> tuple[object, ...]:
    """Equal for two candidates of one reduction that would replay alike."""
    actions = (frames_in(one.ms) if isinstance(one, kinds.Wait) else one for one in scenario.actions)
    return *actions, *(rule.model_dump_json() for rule in scenario.network)


class Simplifier:
    def __init__(self, base: Scenario, secret_texts: Collection[str] = ()) -> None:
        """Targets and network rules that `base` lacks were generated, and may go. Secrets are never shortened."""
        self._base = base
        self._secret_texts = secret_texts

    def size(self, scenario: Scenario) -> tuple[int, ...]:
        """Every step lowers this, so a reduction always ends."""
        costs = (action.oddness(scenario.viewport) + frames_in(action.takes_ms) for action in scenario.actions)
        return count_inputs(scenario.actions), len(scenario.actions), len(scenario.network), sum(costs)

    def with_actions(self, scenario: Scenario, actions: Sequence[Action]) -> Scenario:
        used = {action.target for action in actions}
        targets = {name: how for name, how in scenario.targets.items() if name in self._base.targets or name in used}
        changes: dict[str, object] = {"actions": merged(actions)}
        return scenario.model_copy(update=changes if targets == scenario.targets else changes | {"targets": targets})

    def steps(self, scenario: Scenario) -> list[Step]:
        """The likeliest gains come first."""
        lengths = [length for shift in range(1, 14) if (length := len(scenario.actions) >> shift) > 2]
        return [
            self._keep_the_end,
            *(partial(self._drop_runs, length, length) for length in lengths),
            self._drop_all_rules,
            partial(self._drop_runs, 2, 1),
            partial(self._drop_runs, 1, 1),
            self._idle_instead,
            self._drop_pairs,
            self._drop_rules,
            self._simplify_each,
        ]

    def _keep_the_end(self, scenario: Scenario, first: int) -> Iterator[tuple[int, Scenario]]:
        """Most failures need only their last few inputs, and those are quick to replay."""
        actions = scenario.actions
        inputs = [place for place, action in enumerate(actions) if action.effect != "watches"]
        for count in range(1, min(len(inputs) // 2, _MAX_LAST_INPUTS) + 1) if not first else ():
            yield 1, self.with_actions(scenario, actions[inputs[-count] :])

    def _drop_runs(self, length: int, stride: int, scenario: Scenario, first: int) -> Iterator[tuple[int, Scenario]]:
        actions = scenario.actions
        for place in range(first, len(actions), stride):
            yield place, self.with_actions(scenario, (*actions[:place], *actions[place + length :]))

    def _idle_instead(self, scenario: Scenario, first: int) -> Iterator[tuple[int, Scenario]]:
        """An input may matter only for the time that it takes."""
        actions = scenario.actions
        for place in range(first, len(actions) - 1):
            if actions[place].effect != "watches":
                idle = wait_of(max(frames_in(min(actions[place].takes_ms, MAX_DURATION_MS)), 1))
                yield place, self.with_actions(scenario, (*actions[:place], idle, *actions[place + 1 :]))

    def _drop_pairs(self, scenario: Scenario, _first: int) -> Iterator[tuple[int, Scenario]]:
        """Two inputs that undo each other, such as opening and closing, can only go together."""
        actions = scenario.actions
        inputs = [place for place, action in enumerate(actions) if action.effect != "watches"]
        pairs = combinations(inputs, 2) if len(inputs) <= _MAX_INPUTS_FOR_PAIRS else pairwise(inputs)
        for pair in pairs:
            yield 0, self.with_actions(scenario, [one for place, one in enumerate(actions) if place not in pair])

    def _drop_all_rules(self, scenario: Scenario, _first: int) -> Iterator[tuple[int, Scenario]]:
        yield 0, scenario.model_copy(update={"network": self._base.network})

    def _drop_rules(self, scenario: Scenario, first: int) -> Iterator[tuple[int, Scenario]]:
        """Generated rules stand before the user's."""
        rules = scenario.network
        for place in range(first, len(rules) - len(self._base.network)):
            yield place, scenario.model_copy(update={"network": (*rules[:place], *rules[place + 1 :])})

    def _simplify_each(self, scenario: Scenario, first: int) -> Iterator[tuple[int, Scenario]]:
        actions = scenario.actions
        for place in range(first, len(actions)):
            action = actions[place]
            for simpler in action.simpler(scenario.viewport):
                if action.typed not in self._secret_texts or simpler.typed == action.typed:
                    yield place, self.with_actions(scenario, (*actions[:place], simpler, *actions[place + 1 :]))
