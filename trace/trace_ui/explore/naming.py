"""Gives elements the target names that they have in a scenario."""

import re
from collections.abc import Container, Iterable
from typing import Any

from msgspec import Struct

from trace_ui.scenario.targets import Locator

_MAX_SLUG = 32


class Way(Struct, frozen=True, rename="camel"):
    """One way to find an element."""

    locator: dict[str, Any]
    nth: int = 0
    trace_id: str | None = None
    alone: bool = True
    """No other rendered element matches."""

    @property
    def written(self) -> str | Locator:
        """As it stands in a scenario's "targets"."""
        return self.locator["css"] if self.locator.keys() == {"css"} else Locator.model_validate(self.locator)


class Named(Struct, frozen=True, rename="camel", kw_only=True):
    """An element, as page/discover/naming.js describes it."""

    words: str
    ways: tuple[Way, ...]
    """The best first."""

    @property
    def way(self) -> Way:
        return self.ways[0]


def selector_among(ways: Iterable[Way]) -> Way:
    """The best that is a CSS selector, as an element's last way always is."""
    return next(way for way in ways if "css" in way.locator)


def slug(words: str) -> str:
    """Such as "save-draft". It is safe in a file's name, and may be empty."""
    joined = re.sub(r"[\W_]+", "-", words.lower()).strip("-")
    return joined if len(joined) <= _MAX_SLUG else joined[: _MAX_SLUG + 1].rsplit("-", 1)[0][:_MAX_SLUG]


def unused(name: str, taken: Container[str]) -> str:
    numbered, number = name, 1
    while numbered in taken:
        number += 1
        numbered = f"{name}-{number}"
    return numbered


class TargetNames:
    """The targets of one scenario."""

    def __init__(self) -> None:
        self.declared: dict[str, str | Locator] = {}
        """What belongs in the scenario's "targets". A data-trace-id needs no entry."""
        self._locators: dict[str, dict[str, Any]] = {}

    def name(self, way: Way, words: str, **more: Any) -> str:
        """`more` are further fields of the locator, such as its frame."""
        locator = way.locator | more
        if known := next((name for name, other in self._locators.items() if other == locator), None):
            return known
        name = unused(way.trace_id or slug(words) or "target", self._locators)
        self._locators[name] = locator
        if name != way.trace_id or more:
            self.declared[name] = Way(locator).written
        return name

    def aim(self, way: Way, words: str, **more: Any) -> dict[str, Any]:
        """The fields with which an action aims at the element."""
        return {"target": self.name(way, words, **more), **({"nth": way.nth} if way.nth > 0 else {})}
