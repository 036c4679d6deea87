"""Joins the scripts of page/ into what runs first in every document and worker."""

import json
from functools import cache
from importlib.resources import files

from trace_ui.driver.chromium.connection import Json
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.targets import Locator

BINDING = "__traceEmit"
BIRTH_PROMPT = "__traceBirth"

_CLOCK = "natives queue clock timers time chance messages work escapes realm"
_DOCUMENT = (
    "tree animations scrolling media images observers locate boxes focus sample layout aim hover pickers calm document"
)


def document_script(config: Json) -> str:
    return _program(config, f"{_CLOCK} {_DOCUMENT} {config.get('extraScripts', '')}")


def worker_script(config: Json) -> str:
    return _program(config, _CLOCK)


def expression_script(index: int, expression: str) -> str:
    """A script for each of the user's expressions keeps a syntax error in one away from the rest."""
    return f'__trace.handle("define", [{index}, (target, targets, visible) => (\n{expression}\n)]);'


def locators(scenario: Scenario) -> dict[str, Locator]:
    """How each name that the scenario uses finds its elements."""
    return {name: _locator(name, scenario.targets.get(name)) for name in scenario.target_names()}


def page_targets(scenario: Scenario) -> Json:
    probed = {name for requirement in scenario.requirements for name in requirement.targets()}
    return {
        name: {**locator.model_dump(exclude_none=True), "frames": locator.frames, "probed": name in probed}
        for name, locator in locators(scenario).items()
    }


def _locator(name: str, given: str | Locator | None) -> Locator:
    if given is None:
        escaped = "".join(character if character.isalnum() else f"\\{ord(character):x} " for character in name)
        return Locator(css=f'[data-trace-id="{escaped}"]')
    return Locator(css=given) if isinstance(given, str) else given


def _program(config: Json, names: str) -> str:
    # Parsed, not written as a literal, so that a target named __proto__ is only a name.
    argument = f"JSON.parse({json.dumps(json.dumps(config))})"
    return f'((config) => {{"use strict"; if (globalThis.__trace) return;\n{_source(names)}\n}})({argument});'


@cache
def _source(names: str) -> str:
    folder = files("trace_ui.page")
    return "\n".join((folder / f"{name}.js").read_text("utf-8") for name in names.split())
