"""Plans each session from what earlier ones reached."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from trace_ui.errors import TraceError
from trace_ui.explore.policies.fuzzer import Explored, Path, Plan
from trace_ui.explore.reducing.simpler import count_inputs, merged
from trace_ui.scenario.actions import Action
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.network import NetworkRule, find_rule
from trace_ui.scenario.requirements import Always, ComesToRest, Eventually

# These keep the memory of a long campaign flat.
MAX_STATES = 50_000
MAX_STARTS = 500
MAX_URLS = 200
_MAX_DELAYED = 8
_MAX_HINTS = 200


class _Start(NamedTuple):
    path: Path
    fetched: tuple[str, ...]


class Planner:
    """For one scenario in one context. Its plans depend only on the seed and on what it has been told."""

    def __init__(
        self,
        scenario: Scenario,
        *,
        seed: int,
        script: Sequence[Action] = (),
        hints: Sequence[Action] = (),
        words: Sequence[str] = (),
        aimed: bool = True,
    ) -> None:
        """`script` are the scenario's own actions that can be done, and `hints` those of them that may be repeated."""
        self.scenario = scenario
        self._script = tuple(script or hints)
        self._hints = tuple(hints)
        self._distinct_hints = tuple(dict.fromkeys(hints))[:_MAX_HINTS]
        self._seed = seed
        self._aimed = aimed
        self._words = tuple(words)
        self._visits: Counter[int] = Counter()
        self._starts: dict[int, _Start] = {}
        self._urls = dict.fromkeys(rule.url for rule in scenario.network if "*" not in rule.url.removeprefix("**"))

    def plan(self, number: int, *, first: bool = False) -> Plan:
        """The first session does the scenario's own actions."""
        random = Random(f"plan {self._seed} {number}")
        most = self.scenario.fuzz.max_inputs
        start, inputs, rules = _Start(Path(), ()), random.randint((most + 1) // 2, most), self.scenario.network
        if first and self._script:
            start, inputs = _Start(Path(self._script), ()), 0
        elif self._aimed:
            if self._hints and random.random() < 0.25:
                start = _Start(Path(self._hints[: random.randint(1, min(len(self._hints), 2 * most))]), ())
            elif self._starts and random.random() < 0.5:
                rarity = [1 / self._visits[state] ** 2 for state in self._starts]
                [start] = random.choices(list(self._starts.values()), rarity)
            inputs = max(inputs - count_inputs(start.path.actions), (most + 3) // 4)
            rules = (*self._delays(random, start.fetched), *(self._varied(random, rule) for rule in rules))
        return Plan(
            number=number,
            seed=f"session {self._seed} {number}",
            scenario=self.scenario
            if rules == self.scenario.network
            else self.scenario.model_copy(update={"network": rules}),
            start=start.path,
            inputs=inputs,
            hints=self._distinct_hints,
            words=self._words,
            aimed=self._aimed,
        )

    def learn(self, explored: Explored) -> None:
        """Keep the shortest way to each state. Exercising a requirement counts as one, so rare ones draw sessions."""
        path, verdicts = explored.path, explored.verdicts
        exercised = (index for index, status in enumerate(verdicts.statuses) if status != "not-exercised")
        states = explored.states | {-1 - index: len(path.actions) for index in exercised}
        # What follows a blocked request is of little use.
        clean = min((blocked.action for blocked in verdicts.blocked if blocked.action >= 0), default=len(path.actions))
        for state, length in states.items():
            if state >= 0 and state not in self._visits and len(self._visits) >= MAX_STATES:
                continue
            self._visits[state] += 1
            if 0 < length <= clean and not verdicts.error:
                self._offer(state, _Start(Path(merged(path.actions[:length]), path.discovered), explored.fetched))
        for state in sorted(self._starts, key=self._visits.__getitem__)[MAX_STARTS:]:
            del self._starts[state]
        for url in explored.fetched[: MAX_URLS - len(self._urls)] if len(self._urls) < MAX_URLS else ():
            self._urls[url] = None

    def _offer(self, state: int, start: _Start) -> None:
        known, inputs = self._starts.get(state), count_inputs(start.path.actions)
        if inputs <= self.scenario.fuzz.max_inputs and (known is None or inputs < count_inputs(known.path.actions)):
            self._starts[state] = start

    def _delays(self, random: Random, fetched: Sequence[str]) -> list[NetworkRule]:
        """Rules that make answers overtake each other."""
        longest_ms = self._longest_delay_ms()
        urls = list(fetched or self._urls)
        if not urls or longest_ms < 50 or random.random() < 0.4:
            return []
        places = sorted(random.sample(range(len(urls)), min(len(urls), _MAX_DELAYED)))
        delays_ms = [round(longest_ms * random.choice((0.05, 0.1, 0.25, 0.5, 1))) for _ in places]
        if random.random() < 0.5:
            # What was asked first is answered last.
            delays_ms.sort(reverse=True)
        rules = []
        for place, delay_ms in zip(places, delays_ms, strict=True):
            # Rules are matched against whole URLs.
            whole = re.sub(r"^(\*\*)?/", "http://build/", urls[place])
            rule = find_rule(self.scenario.network, "GET", whole) or NetworkRule(url=urls[place], method="GET")
            rules.append(self._varied(random, rule).model_copy(update={"url": urls[place], "delay_ms": delay_ms}))
        return rules

    def _varied(self, random: Random, rule: NetworkRule) -> NetworkRule:
        """Other delays for a rule's messages or chunks, so that they overtake other replies, and inputs."""
        field, messages = ("messages", rule.messages) if rule.messages else ("chunks", rule.chunks)
        if not messages or random.random() < 0.3:
            return rule
        varied = []
        for message in messages:
            # Delays with the same `on` add up.
            longest_ms = self._longest_delay_ms() / sum(other.on == message.on for other in messages)
            delay_ms = round(longest_ms * random.choice((0, 0.1, 0.25, 0.5, 1)))
            varied.append(
                message.model_copy(update={"delay_ms": delay_ms}) if message.delay_ms <= longest_ms else message
            )
        return rule.model_copy(update={field: tuple(varied)})

    def _longest_delay_ms(self) -> float:
        """A delay of our own making must not be what breaks a requirement's time limit."""
        limits_ms = [self.scenario.fuzz.max_delay_ms]
        for spec in self.scenario.requirements:
            if isinstance(spec, Eventually | ComesToRest) and spec.within_ms is not None:
                limits_ms.append(spec.within_ms / 4)
            elif isinstance(spec, Always) and spec.grace_ms:
                limits_ms.append(spec.grace_ms / 4)
        return min(limits_ms)


def excluding(scenario: Scenario, more: tuple[str, ...]) -> Scenario:
    """What is excluded becomes a target. It is a name if the scenario uses it or it is one word, else a selector."""
    exclude = tuple(dict.fromkeys((*scenario.fuzz.exclude, *more)))
    if not all(0 < len(entry) <= 200 for entry in exclude):
        raise TraceError("--exclude takes a target's name or a CSS selector, of up to 200 characters.")
    if not exclude:
        return scenario
    names = scenario.target_names()
    selectors = {entry: entry for entry in exclude if entry not in names and not re.fullmatch(r"[\w-]+", entry)}
    changes: dict[str, object] = {"fuzz": scenario.fuzz.model_copy(update={"exclude": exclude})}
    return scenario.model_copy(update=changes | {"targets": scenario.targets | selectors} if selectors else changes)
