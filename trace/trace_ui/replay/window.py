"""A real window on real time, which reports what a person does in it."""

import contextlib
import json
import time
from functools import partial
from operator import ne
from pathlib import Path
from urllib.parse import urlsplit

from trace_ui.driver.events import Emitted
from trace_ui.driver.protocol import Browser, Json, Scripts, Setup
from trace_ui.errors import BrowserGoneError
from trace_ui.page.scripts import program
from trace_ui.replay.address import start_url
from trace_ui.replay.options import Options
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.replay.storage_state import restore_storage
from trace_ui.scenario.model import Scenario

_CONFIG = {
    "live": True,
    "virtualTime": False,
    "birth": {"now": 0, "seed": 1, "cause": -1},
    "targets": {},
    "masked": [],
}


class WatchedWindow:
    def __init__(self, browser: Browser, url: str, blank: Scenario, folder: Path, secrets: Secrets) -> None:
        """Show the page that `blank` starts on, in its viewport and context."""
        self.events: list[Json] = []
        """As page/discover/watch.js tells them. What was typed into a password field is among them."""
        driver = self._driver = browser.open(
            Setup(blank.viewport, blank.context, Options().patience_s * 3, frozen=False)
        )
        [window] = driver.windows
        secrets.add_address(url)
        if blank.storage_state:
            restore_storage(driver, folder / blank.storage_state, url, secrets)
        driver.install(Scripts(program("record", _CONFIG)))
        window.resize(blank.viewport.width, blank.viewport.height)
        sides = driver.evaluate(window.top or "", "JSON.stringify([innerWidth, innerHeight])")
        self.size: tuple[int, int] = tuple(json.loads(sides or "[0, 0]"))
        """Of the page at the start. A small screen may not allow the size that was asked for."""
        driver.on(Emitted, lambda event: self.events.append(event.message))
        if urlsplit(url).username:
            # The browser remembers them, and a page whose own address holds them could not fetch.
            window.load(url)
        window.load(start_url(url, blank.path))

    def watch(self) -> None:
        """Return when the window is closed, or on Ctrl-C."""
        windows, first = self._driver.windows, self._driver.windows[0]
        with contextlib.suppress(BrowserGoneError):
            try:
                while first in windows:
                    before = list(windows)
                    self._driver.until(partial(ne, before, windows), float("inf"))
                    if first in windows and not set(before) <= set(windows):
                        self.events.append({"kind": "closed", "ms": time.time() * 1000})
            except KeyboardInterrupt:
                self._driver.until(lambda: False, 0.2)
