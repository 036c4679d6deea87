"""The names of the browser engines. This imports little, so that a browser can start before the rest loads."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, cast, get_args

from trace_ui.errors import TraceError, did_you_mean

Engine = Literal["chromium", "firefox", "webkit"]
"""Each is a folder of driver/."""
ENGINES: tuple[Engine, ...] = get_args(Engine)
DEFAULT_ENGINE = ENGINES[0]

Browsers = str | Iterable[str] | None
"""As a user gives them."""


def chosen_engines(given: Browsers) -> tuple[Engine, ...]:
    names = tuple(dict.fromkeys([given] if isinstance(given, str) else given or ()))
    for name in names:
        if name not in ENGINES:
            raise TraceError(f'The browser is "{name}". Give one of {", ".join(ENGINES)}.{did_you_mean(name, ENGINES)}')
    return cast(tuple[Engine, ...], names)


def chosen_engine(given: Browsers, command: str) -> Engine | None:
    engines = chosen_engines(given)
    if len(engines) > 1:
        raise TraceError(f"`trace {command}` works in one browser at a time. Run it once for each.")
    return engines[0] if engines else None


def first_engine(given: Browsers, scenarios: Path | None = None) -> Engine | None:
    """One that the job will need, if a glance at its first scenario can tell."""
    if engines := chosen_engines(given):
        return engines[0]
    with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
        if scenarios and scenarios.is_dir():
            scenarios = next(scenarios.rglob("*.scenario.json"), None)
        return None if scenarios and _names_a_browser(scenarios) else DEFAULT_ENGINE
    return None


def _names_a_browser(file: Path) -> bool:
    # A pipe can only be read once.
    if not file.is_file():
        return True
    written = json.loads(file.read_bytes())
    contexts, bases = [written.get("context", {}), *written.get("contexts", ())], written.get("extends", ())
    return any("browser" in context for context in contexts) or any(
        _names_a_browser(file.parent / base) for base in ([bases] if isinstance(bases, str) else bases)
    )
