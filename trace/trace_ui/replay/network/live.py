"""Keeps virtual time from outrunning a live server that may have something to say.

While a message may be on its way, a frame takes at least as long as a real one. A connection that only idles costs
nothing: nobody has asked anything of it, and what it says leaves the page as it is.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from trace_ui.driver.protocol import Driver
from trace_ui.recording.model import FRAME_MS

# How long a connection that has said nothing yet may be about to.
_FIRST_WORD_MS = 5000
# What the page sends later than this after connecting, with no input behind it, is taken for a heartbeat.
_GREETING_MS = 500
# How long a generated session keeps pace after a connection's last use. What it finds is confirmed at full patience.
_SEARCH_IN_USE_MS = 2000


@dataclass(eq=False)
class Source:
    """A socket, a stream or a request that a live server keeps open."""

    place: str
    start_ms: float
    dialling: bool = False
    spoken: bool = False
    in_use_until_ms: float = -math.inf
    owes_until_ms: float = -math.inf
    """It has not answered what it was last asked."""

    def idles(self, now_ms: float) -> bool:
        return self.spoken and now_ms >= self.in_use_until_ms


class LiveServers:
    def __init__(self, driver: Driver, unheld: list[str]) -> None:
        self._driver = driver
        self._unheld = unheld
        self._sources: list[Source] = []
        self._patience_ms = driver.patience_s * 1000
        self._frame_began_s = -math.inf
        self.requests = 0
        """How many the page has made."""
        self.any_yet = False
        self.scripted = True
        """The actions are a scenario's own, and not those of a search, which makes up for a miss in numbers."""
        self.setting_up = False
        """The set-up's inputs are not told from the load."""
        self.awaited: Callable[[], bool] = lambda: False
        """Whether the scenario is waiting for something that the page does not show yet."""

    @property
    def _in_use_ms(self) -> float:
        return self._patience_ms if self.scripted else min(self._patience_ms, _SEARCH_IN_USE_MS)

    def add(self, url: str, now_ms: float) -> Source:
        self.any_yet = True
        self._sources.append(Source(url.partition("?")[0], now_ms))
        return self._sources[-1]

    def remove(self, source: Source) -> None:
        if source in self._sources:
            self._sources.remove(source)

    def ask(self, source: Source, now_ms: float, *, by_input: bool) -> None:
        if by_input or self.setting_up:
            source.in_use_until_ms, source.owes_until_ms = now_ms + self._in_use_ms, now_ms + self._patience_ms
        elif now_ms < source.start_ms + _GREETING_MS:
            source.owes_until_ms = now_ms + _FIRST_WORD_MS

    def note_write(self, now_ms: float) -> None:
        """The outcome of a request may come on any connection."""
        for source in self._sources:
            source.in_use_until_ms = now_ms + self._in_use_ms

    def heard(self, source: Source, now_ms: float, *, changed_page: bool, on_time: bool) -> None:
        """`on_time` if the clock stood until it came."""
        source.spoken, source.owes_until_ms = True, -math.inf
        if changed_page:
            source.in_use_until_ms = now_ms + self._in_use_ms
            if not on_time:
                self._unheld.append(f"the timing of live messages from {source.place} (--record-har makes it exact)")

    def owes(self, now_ms: float) -> bool:
        return any(now_ms < source.owes_until_ms for source in self._sources)

    def in_use(self, now_ms: float) -> bool:
        return any(now_ms < max(source.in_use_until_ms, source.owes_until_ms) for source in self._sources)

    def is_awaited(self) -> bool:
        return bool(self._sources) and self.awaited()

    def pace(self, now_ms: float) -> bool:
        """Call before each frame. True if it keeps to real time."""
        silent = any(not one.spoken and now_ms < one.start_ms + _FIRST_WORD_MS for one in self._sources)
        if paced := self.in_use(now_ms) or (silent and self.scripted) or self.is_awaited():
            self._driver.until(lambda: False, self._frame_began_s + FRAME_MS / 1000 - time.monotonic())
        self._frame_began_s = time.monotonic()
        return paced
