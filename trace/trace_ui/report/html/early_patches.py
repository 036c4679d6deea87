"""A lone replay leaves a core free, on which its pictures are made ready for the report as they come."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from trace_ui.report.html.patch_store import PatchStore


class EarlyPatches:
    def __init__(self, frames_folder: Path) -> None:
        self.patch_store = PatchStore()
        self._folder = frames_folder
        self._names: SimpleQueue[str | None] = SimpleQueue()

    def hear(self, picture: str) -> None:
        self._names.put(picture)

    def cut_until_done(self, replay: Future[Any]) -> None:
        """Returns when the replay has ended, however it ends."""
        from trace_ui.report.html.patches import add_arriving

        replay.add_done_callback(lambda _: self._names.put(None))
        add_arriving(self.patch_store, self._arriving(), lambda name: (self._folder / name).read_bytes())

    def _arriving(self) -> Iterator[str]:
        while True:
            # In short steps, since on Windows Ctrl-C does not break a wait.
            with suppress(Empty):
                if (name := self._names.get(timeout=0.2)) is None:
                    return
                yield name
