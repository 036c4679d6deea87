"""The files in which a user tells `trace compare` what is meant, and when each input came."""

from typing import Annotated

from pydantic import ConfigDict, Field, RootModel

from trace_ui.scenario.base import Model, Name
from trace_ui.scenario.changes import Change, Region


class Intent(Model):
    """What to leave out of a comparison, and which differences are meant."""

    mask: Annotated[tuple[Region, ...], Field(max_length=1000)] = ()
    changes: Annotated[tuple[Change, ...], Field(max_length=1000)] | None = None


class _Logged(Model):
    # Logs come from other tools, which add fields of their own.
    model_config = ConfigDict(extra="ignore")

    at_ms: Annotated[float, Field(ge=0)]
    kind: Name = "an input"
    target: Name | None = None


class ActionLog(RootModel[Annotated[tuple[_Logged, ...], Field(min_length=1, max_length=10_000)]]):
    pass
