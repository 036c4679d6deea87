"""The device and the user's settings. Every default is fixed, so that no run depends on the machine."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from trace_ui.scenario.base import Model, Name, Side
from trace_ui.scenario.browsers import DEFAULT_ENGINE, Engine


class Viewport(Model):
    width: Side = 960
    height: Side = 600


class Context(Model):
    browser: Engine = DEFAULT_ENGINE
    color_scheme: Literal["light", "dark"] = "light"
    locale: Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*$")] = "en-US"
    timezone: Name = "UTC"
    reduced_motion: bool = False
    device_scale_factor: Annotated[float, Field(ge=0.5, le=4)] = 1
    mobile: bool = False
    """A touch screen that honours the page's viewport tag."""
    scroll_bars: bool = True
    """They take up room, as on Windows and Linux. A phone has none."""
    date: AwareDatetime = datetime(2025, 1, 15, 12, tzinfo=UTC)
    """The page's date and time when it starts to load."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1
    """Seeds Math.random and crypto."""

    @property
    def shows_scroll_bars(self) -> bool:
        return self.scroll_bars and not self.mobile


class Variant(Context):
    """One of several contexts to run in. What it leaves out comes from the scenario."""

    name: Name
    viewport: Viewport | None = None
