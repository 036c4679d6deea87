"""Takes the credentials out of a finished recording. Whatever a check compares stays as alike or unlike as it was."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from trace_ui.recording.model import ActionRecord, Element, Exchange, Match, PageError, Recording, Sample
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.replay.secrets.hiding import HIDDEN, STAND_IN
from trace_ui.replay.secrets.scenarios import OWN_STATES, disguised, looks_like_password
from trace_ui.scenario.requirements import LatestRequestWins, NoErrors, listed


class Redactor:
    def __init__(
        self, recording: Recording, secrets: Secrets, passwords: Collection[str], secret_actions: Collection[int]
    ) -> None:
        """`passwords` were typed from the scenario's own text. `secret_actions` typed something secret."""
        scenario = recording.scenario
        self._recording = recording
        self._secrets = secrets
        self._passwords = list(passwords)
        for action in scenario.actions[max(len(recording.actions) - 1, 0) :]:
            if isinstance(action.typed, str) and looks_like_password(scenario, action):
                self._passwords.append(action.typed)
                secrets.add(action.typed)
        self._typed = {key.value.strip() for index in secret_actions for key in recording.actions[index].keystrokes}
        self._numbers: dict[str, int] = {}
        specs = scenario.requirements
        terminal = (state for spec in specs if isinstance(spec, LatestRequestWins) for state in spec.terminal)
        self._spelled_states = {state.strip() for state in (*terminal, *(rule.state for rule in scenario.requests))}
        self._ignored = [text for spec in specs if isinstance(spec, NoErrors) for text in listed(spec.ignore)]

    def recording(self) -> Recording:
        recording = self._recording
        if not self._secrets:
            return recording
        named = set(recording.scenario.target_names())
        samples = {id(sample): sample for sample in recording.samples}
        samples = {key: self._sample(sample, named) for key, sample in samples.items()}
        return replace(
            recording,
            scenario=disguised(recording.scenario, self._secrets, self._passwords),
            samples=[samples[id(sample)] for sample in recording.samples],
            actions=[self._action(action) for action in recording.actions],
            exchanges=[self._exchange(one) for one in recording.exchanges],
            downloads=[replace(one, name=self._secrets.hide(one.name)) for one in recording.downloads],
            served=[replace(one, url=self._secrets.hide(one.url)) for one in recording.served],
            errors=[self._error(error) for error in recording.errors],
            unheld=[self._secrets.hide(source) for source in recording.unheld],
        )

    def layout(self, elements: list[Element]) -> list[Element]:
        hide = self._secrets.hide
        return [
            replace(one, label=hide(one.label), text=HIDDEN if one.text and one.text in self._typed else hide(one.text))
            for one in elements
        ]

    def _exchange(self, exchange: Exchange) -> Exchange:
        """No more is hidden than in the scenario's rules and requirements, which it is matched with."""
        disguise = self._secrets.disguise
        # The address must stay one: a password such as "1" is in 127.0.0.1 by chance.
        *origin, rest = exchange.url.split("/", 3)
        server = re.sub(r"[^\W\d][\w-]{5,}", lambda word: STAND_IN.sub("hidden", disguise(word[0])), "/".join(origin))
        return replace(
            exchange,
            url=f"{server}/{STAND_IN.sub(HIDDEN, disguise(rest))}",
            patterns=tuple(map(disguise, exchange.patterns)),
            contained=tuple(map(disguise, exchange.contained)),
        )

    def _error(self, error: PageError) -> PageError:
        message = self._message(error.message)
        found = (text for text in self._ignored if text in error.message and message != error.message)
        return replace(error, message=message, contained=tuple(map(self._secrets.disguise, found)))

    def _message(self, message: str) -> str:
        """The kind of an error stays, since checks tell errors apart by it."""
        kind = re.match(r"([A-Z][a-z]+Error: )?", message)
        assert kind
        return kind[0] + self._secrets.hide(message[kind.end() :])

    def _state(self, state: str) -> str:
        text = state.strip()
        if not text or text in OWN_STATES:
            return state
        if text in self._spelled_states:
            return self._secrets.disguise(state)
        if text in self._typed or self._secrets.hide(state) != state:
            return state.replace(text, f"[hidden {self._numbers.setdefault(text, len(self._numbers) + 1)}]")
        return state

    def _match(self, match: Match) -> Match:
        return replace(
            match,
            state=match.state and self._state(match.state),
            covered_by=match.covered_by and self._secrets.hide(match.covered_by),
            behind=match.behind and self._secrets.hide(match.behind),
        )

    def _sample(self, sample: Sample, named: set[str]) -> Sample:
        hide = self._secrets.hide
        return replace(
            sample,
            targets={
                name if name in named else hide(name): tuple(map(self._match, matches))
                for name, matches in sample.targets.items()
            },
            focus=replace(sample.focus, element=hide(sample.focus.element)),
            values=tuple(self._message(value) if isinstance(value, str) else value for value in sample.values),
        )

    def _action(self, action: ActionRecord) -> ActionRecord:
        return replace(
            action,
            problem=action.problem and self._secrets.hide(action.problem),
            keystrokes=tuple(replace(key, value=self._state(key.value)) for key in action.keystrokes),
        )
