"""Takes the secrets out of a finished recording, without changing what the checks will find in it."""

import json
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from trace_ui.builds.urls import is_secret_name
from trace_ui.recording.model import ActionRecord, Element, Match, Recording, Sample
from trace_ui.replay.secrets.finding import HIDDEN, Secrets
from trace_ui.scenario.actions import Type
from trace_ui.scenario.model import Scenario

PASSWORD_VARIABLE = "TRACE_PASSWORD"

# Fields that hold free text. The others hold names, which recordings refer to.
_TEXT_FIELDS = {"description", "path", "url", "json", "body", "text", "headers"}
_STATE_FIELDS = {"state", "terminal"}


def looks_like_password(scenario: Scenario, action: Type) -> bool:
    """For an action that the replay never reached, the target's name and selector are all there is to go by."""
    where = f"{action.target} {scenario.targets.get(action.target, '')}".lower()
    return "passw" in where or "pwd" in where


class Redactor:
    def __init__(self, secrets: Secrets, passwords: Collection[str], secret_actions: Collection[int]) -> None:
        """`passwords` were typed from the scenario's own text. `secret_actions` typed something secret."""
        self._secrets = secrets
        self._passwords = list(passwords)
        self._secret_actions = secret_actions
        self._states: dict[str, str] = {}

    def recording(self, recording: Recording) -> Recording:
        if not self._secrets:
            return recording
        hide = self._secrets.hide
        for index in self._secret_actions:
            for keystroke in recording.actions[index].keystrokes:
                self._hidden_state(keystroke.value)
        samples = {id(sample): sample for sample in recording.samples}
        named = set(recording.scenario.target_names())
        samples = {key: self._sample(sample, named) for key, sample in samples.items()}
        return replace(
            recording,
            scenario=self._scenario(recording.scenario),
            samples=[samples[id(sample)] for sample in recording.samples],
            actions=[self._action(action) for action in recording.actions],
            exchanges=[replace(exchange, url=hide(exchange.url)) for exchange in recording.exchanges],
            errors=[replace(error, message=hide(error.message)) for error in recording.errors],
            unheld=[hide(source) for source in recording.unheld],
        )

    def layout(self, elements: list[Element]) -> list[Element]:
        hide = self._secrets.hide
        return [replace(element, label=hide(element.label), text=self._text(element.text)) for element in elements]

    def _text(self, text: str) -> str:
        return HIDDEN if text in self._states else self._secrets.hide(text)

    def _state(self, state: str) -> str:
        """States are compared, so different ones stay different, and those that Trace derives are left alone."""
        if state in ("open", "closed", "toggle", "$value"):
            return state
        return self._hidden_state(state) if state in self._states or self._secrets.hide(state) != state else state

    def _hidden_state(self, state: str) -> str:
        return self._states.setdefault(state, f"[hidden {len(self._states) + 1}]") if state else state

    def _match(self, match: Match) -> Match:
        return replace(
            match,
            state=match.state and self._state(match.state),
            covered_by=match.covered_by and self._secrets.hide(match.covered_by),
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
            values=tuple(hide(value) if isinstance(value, str) else value for value in sample.values),
        )

    def _action(self, action: ActionRecord) -> ActionRecord:
        return replace(
            action,
            problem=action.problem and self._secrets.hide(action.problem),
            keystrokes=tuple(replace(key, value=self._state(key.value)) for key in action.keystrokes),
        )

    def _scenario(self, scenario: Scenario) -> Scenario:
        written = scenario.as_written()
        for action in (*written.get("setup", ()), *written["actions"]):
            if action["kind"] == "type" and action["text"] in self._passwords:
                number = self._passwords.index(action["text"]) + 1
                action["text"] = {"env": PASSWORD_VARIABLE if number == 1 else f"{PASSWORD_VARIABLE}_{number}"}
        for name, value in written.get("headers", {}).items():
            if isinstance(value, str) and is_secret_name(name):
                written["headers"][name] = {"env": "TRACE_" + name.upper().replace("-", "_")}
        return Scenario.model_validate_json(json.dumps(self._value(written, "")))

    def _value(self, value: Any, field: str) -> Any:
        if isinstance(value, list):
            return [self._value(item, field) for item in value]
        if isinstance(value, dict):
            free = field in _TEXT_FIELDS and "env" not in value
            return {key: self._value(item, field if free else key) for key, item in value.items()}
        if isinstance(value, str) and field in _STATE_FIELDS:
            return self._state(value)
        return self._secrets.hide(value) if isinstance(value, str) and field in _TEXT_FIELDS else value
