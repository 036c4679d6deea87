"""Finds and starts a browser by the name of its engine, and says what each engine can't do.

An engine is a folder here, named as in `scenario.browsers.Engine`, and imported only when it is asked for:

- `__init__.py` imports nothing heavy. `TITLE` is its name in a sentence, and `LACKS` gives the reason for each
  `Ability` that it does not have.
- `locate.py` has `find_browser(*, headed=False)`, whose error gives the command that installs it.
- `browser.py` has `Browser(*, headed=False)`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, cast

from trace_ui.errors import UnableError

if TYPE_CHECKING:
    from trace_ui.driver.protocol import Browser
    from trace_ui.scenario.abilities import Ability, Need
    from trace_ui.scenario.browsers import Engine


def start(engine: Engine, *, headed: bool = False) -> Browser:
    """`headed` is for a person to use."""
    if headed:
        require(engine, [("trace record", "window")])
    return cast("Browser", _module(engine, ".browser").Browser(headed=headed))


def find(engine: Engine, *, headed: bool = False) -> Path:
    """Raises TraceError, with the command that installs it, if this machine has none."""
    return cast(Path, _module(engine, ".locate").find_browser(headed=headed))


def title(engine: Engine) -> str:
    return cast(str, _module(engine).TITLE)


def lacks(engine: Engine) -> Mapping[Ability, str]:
    return cast("Mapping[Ability, str]", _module(engine).LACKS)


def refusal(engine: Engine, who: str, ability: Ability) -> UnableError:
    """A driver gives this to `Driver.fail` when the page itself turns out to need what the engine lacks."""
    return UnableError(
        f'{who} needs "{ability}", which Trace can\'t do in {title(engine)}: {lacks(engine)[ability]}. '
        "Run it in another browser."
    )


def require(engine: Engine, needs: Iterable[Need]) -> None:
    lacking = lacks(engine)
    for who, ability in needs if lacking else ():
        if ability in lacking:
            raise refusal(engine, who, ability)


def _module(engine: Engine, inside: str = "") -> ModuleType:
    return import_module(f"{__package__}.{engine}{inside}")
