"""Replay a web UI under a virtual clock and find the bugs between screenshots."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trace_ui.api import explore as explore
    from trace_ui.api import fuzz as fuzz
    from trace_ui.api import reduce as reduce
    from trace_ui.api import run as run
    from trace_ui.errors import TraceError as TraceError
    from trace_ui.explore.crawling.results import ExploreResult as ExploreResult
    from trace_ui.explore.results import FuzzResult as FuzzResult
    from trace_ui.explore.results import Reduction as Reduction
    from trace_ui.result import Result as Result
    from trace_ui.runner.runner import Runner as Runner
    from trace_ui.scenario.model import Scenario as Scenario

# Every command imports this file, so what it exports is only loaded when it is asked for.
_HOMES = {"run": "api", "Result": "result", "Scenario": "scenario.model", "TraceError": "errors"}
_HOMES |= {"reduce": "api", "fuzz": "api", "Reduction": "explore.results", "FuzzResult": "explore.results"}
_HOMES |= {"Runner": "runner.runner", "explore": "api", "ExploreResult": "explore.crawling.results"}

__all__ = [
    "ExploreResult",
    "FuzzResult",
    "Reduction",
    "Result",
    "Runner",
    "Scenario",
    "TraceError",
    "explore",
    "fuzz",
    "reduce",
    "run",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    class _Package(ModuleType):
        def __setattr__(self, name: str, value: object) -> None:
            # Importing the folder explore/ would put it in the place of the function.
            if not (name in _HOMES and isinstance(value, ModuleType)):
                super().__setattr__(name, value)

    sys.modules[__name__].__class__ = _Package
