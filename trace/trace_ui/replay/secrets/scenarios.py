"""Takes the credentials out of a scenario that is to be saved, and puts them back when it is replayed."""

import json
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from trace_ui.builds.urls import may_name_credential
from trace_ui.recording.requests import ANY, OPPOSITES, TOGGLE, VALUE
from trace_ui.replay.secrets.finding import ENV, Secrets
from trace_ui.replay.secrets.hiding import STAND_IN
from trace_ui.scenario.actions import Action
from trace_ui.scenario.base import PASSWORD_VARIABLE, FromEnv, Model
from trace_ui.scenario.model import Scenario

M = TypeVar("M", bound=Model)

OWN_STATES = {TOGGLE, VALUE, ANY, "text", "value", *(state for pair in OPPOSITES for state in pair)}
"""They mean something to Trace, so they are never taken for a credential."""

# The other fields hold names, which recordings refer to, and files.
_STATE_FIELDS = {"state", "terminal"}
_FREE_FIELDS = {"json", "headers"}
_TEXT_FIELDS = {"description", "url", "body", "text", "texts", "expression", "ignore", "option", "allow"}
_TEXT_FIELDS |= {"bodyContains", "element", "why"}
_TEXT_FIELDS |= {"css", "testId", "label", "placeholder", "hasText", *_STATE_FIELDS, *_FREE_FIELDS}


def secrets_of(scenario: Scenario, build_url: str) -> Secrets:
    """Those that are known before the page loads. Raises ReplayError for a variable that is not set."""
    text = json.dumps(scenario.as_written(), ensure_ascii=False)
    # A token that the scenario's own answers hand out is made up, and any other does as well.
    made_up = json.dumps([(rule.json_body, rule.body, rule.headers) for rule in scenario.network])
    needed = " ".join((scenario.path, *(rule.url for rule in scenario.network), *scenario.expressions()))
    secrets = Secrets(text, scenario.path, needed, made_up)
    for name in variables(scenario):
        secrets.resolve(FromEnv(env=name))
    secrets.add_address(build_url)
    # A recorded answer may hold the password before the field has shown that it takes one.
    for action in (*scenario.setup, *scenario.actions):
        if isinstance(action.typed, str) and looks_like_password(scenario, action):
            secrets.given.setdefault(ENV + PASSWORD_VARIABLE, action.typed)
    return secrets


def variables(scenario: Scenario) -> list[str]:
    """What the scenario reads from the environment."""
    texts = (*(action.typed for action in (*scenario.setup, *scenario.actions)), *scenario.headers.values())
    labels = (label for label, *_ in STAND_IN.findall(json.dumps(scenario.as_written())))
    return [
        *(text.env for text in texts if isinstance(text, FromEnv)),
        *(label.removeprefix(ENV) for label in labels if label.startswith(ENV)),
    ]


def looks_like_password(scenario: Scenario, action: Action) -> bool:
    """For an action that the replay has not reached, the target's name and selector are all there is to go by."""
    where = f"{action.target} {scenario.targets.get(action.target or '', '')}".lower()
    return "passw" in where or "pwd" in where


def revealed(model: M, secrets: Secrets) -> M:
    written = model.as_written()
    if not STAND_IN.search(json.dumps(written)):
        return model
    return model.model_validate_json(json.dumps(_each_text(written, "json", secrets.reveal)))


def disguised(scenario: Scenario, secrets: Secrets, passwords: Collection[str]) -> Scenario:
    """`passwords` are those that the scenario types from its own text."""
    written = scenario.as_written()
    patterns = (rule["on"] for rule in written.get("requests", ()))
    for action in (*written.get("setup", ()), *written["actions"], *patterns):
        if action.get("text") in list(passwords) and (variable := secrets.variable(action["text"])):
            action["text"] = {"env": variable}
    for name, value in written.get("headers", {}).items():
        if isinstance(value, str) and (may_name_credential(name) or secrets.disguise(value) != value):
            written["headers"][name] = {"env": "TRACE_" + name.upper().replace("-", "_")}
    for holder in (written, *written.get("setup", ()), *written["actions"]):
        if "path" in holder:
            holder["path"] = secrets.disguise(holder["path"])
    for name, target in written.get("targets", {}).items():
        if isinstance(target, str):
            written["targets"][name] = secrets.disguise(target)
        elif target.get("name"):
            target["name"] = secrets.disguise(target["name"])
    return Scenario.model_validate_json(json.dumps(_each_text(written, "", secrets.disguise)))


def _each_text(value: Any, field: str, change: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_each_text(item, field, change) for item in value]
    if isinstance(value, dict):
        free = field in _FREE_FIELDS and "env" not in value
        return {key: _each_text(item, field if free else key, change) for key, item in value.items()}
    if isinstance(value, str) and field in _TEXT_FIELDS and not (field in _STATE_FIELDS and value in OWN_STATES):
        return change(value)
    return value
