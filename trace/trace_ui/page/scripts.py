"""The sources to run first in every document and worker, and what they are told of a scenario."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from trace_ui.scenario.model import Scenario
from trace_ui.scenario.targets import Locator


def program(entry: Literal["document", "worker", "record", "storage"], config: dict[str, Any]) -> str:
    # Parsed, not written as a literal, so that a target named __proto__ is only a name.
    argument = f"JSON.parse({json.dumps(json.dumps(config))})"
    return f'((config) => {{"use strict"; if (globalThis.__trace) return;\n{_bundle(entry)}\n}})({argument});'


def expression_script(index: int, expression: str) -> str:
    """A script for each of the user's expressions keeps a syntax error in one away from the rest."""
    return f'__trace.handle("define", [{index}, (target, targets, visible) => (\n{expression}\n)]);'


def locators(scenario: Scenario) -> dict[str, Locator]:
    """How each name that the scenario uses finds its elements."""
    return {name: _locator(name, scenario.targets.get(name)) for name in scenario.target_names()}


def page_targets(scenario: Scenario) -> dict[str, Any]:
    probed = {name for requirement in scenario.requirements for name in requirement.targets()}
    opens = {rule.on.target for rule in scenario.requests if rule.state != "closed"}
    return {
        name: {
            **locator.model_dump(exclude_none=True),
            "frames": locator.frames,
            "probed": name in probed,
            "opens": name in opens,
        }
        for name, locator in locators(scenario).items()
    }


def _locator(name: str, given: str | Locator | None) -> Locator:
    if given is None:
        escaped = "".join(character if character.isalnum() else f"\\{ord(character):x} " for character in name)
        return Locator(css=f'[data-trace-id="{escaped}"]')
    return Locator(css=given) if isinstance(given, str) else given


@cache
def _bundle(entry: str) -> str:
    return (files(__package__) / "bundles" / f"{entry}.js").read_text("utf-8")
