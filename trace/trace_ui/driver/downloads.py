"""The downloads of one replay, in a folder that goes with it."""

import shutil
from pathlib import Path

from trace_ui.driver.dispatch import Dispatcher
from trace_ui.driver.events import Emitted

# An answer that never ends must not fill the disk.
MAX_BYTES = 2_000_000_000


class Downloads:
    def __init__(self, driver: Dispatcher, folder: Path) -> None:
        self.folder = folder
        self.announced = 0
        """The browser tells of a download some real time after the link or the answer that led to it."""
        self.names: dict[str, str] = {}
        self._driver = driver
        self._sizes: dict[str, int | None] = {}
        driver.on(Emitted, self._emitted)

    def began(self, key: str, name: str) -> None:
        self.names[key] = name

    def ended(self, key: str, size: int | None) -> None:
        """With no size if it is not whole."""
        if key in self.names:
            self._sizes[key] = size

    def wait(self) -> list[tuple[str, int | None]]:
        self._driver.until(lambda: len(self._sizes) >= max(self.announced, len(self.names)), self._driver.patience_s)
        return [(name, self._sizes.get(key)) for key, name in self.names.items()]

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _emitted(self, event: Emitted) -> None:
        self.announced += event.message.get("downloads", 0)
