"""The Python API. Each function takes the fields of its job's settings, which the command line fills in too."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from trace_ui.commands import explore as _explore
from trace_ui.commands import fuzz as _fuzz
from trace_ui.commands import reduce as _reduce
from trace_ui.commands import run as _run
from trace_ui.report.progress import Progress

P = ParamSpec("P")
S = TypeVar("S")
R = TypeVar("R")


def _function(settings: Callable[P, S], job: Callable[[S, Progress], R]) -> Callable[P, R]:
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        result = job(settings(*arguments, **keywords), Progress())
        # The job has kept what it found before Ctrl-C, but the caller must still stop.
        if getattr(result, "stopped", None) == "interrupted":
            raise KeyboardInterrupt
        return result

    call.__name__ = call.__qualname__ = job.__name__
    call.__doc__ = settings.__doc__
    # So that help() and editors show the keywords.
    call.__dict__["__wrapped__"] = settings
    return call


run = _function(_run.Run, _run.run)
reduce = _function(_reduce.Reduce, _reduce.reduce)
fuzz = _function(_fuzz.Fuzz, _fuzz.fuzz)
explore = _function(_explore.Explore, _explore.explore)
