"""Keeps virtual time from outrunning a live server that may have something to say.

While a message may be on its way, the clock does not get ahead of real time. A connection that only idles costs
nothing: nobody has asked anything of it, and what it says leaves the page as it is. A hasty replay has the same virtual
times as a patient one, but spends real time only where the server's habits give a reason.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from trace_ui.driver.protocol import Driver
from trace_ui.recording.model import FRAME_MS
from trace_ui.replay.network.habits import HABITS, cue_of

# How long a connection that has said nothing yet may be about to.
_FIRST_WORD_MS = 5000
# What the page sends later than this after connecting, with no input behind it, is taken for a heartbeat.
_GREETING_MS = 500
# How long a hasty replay keeps pace after a cue, once the server has answered.
_HASTY_MS = 2000
# A cue that this much real time has followed, and no news, was the last word.
_SILENCE_S = 1
_OPEN = b"<open>"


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
    cue: int = 0
    """The last thing on it that news may follow: it opened, the page asked or wrote, or a message changed the page."""
    cue_ms: float = 0
    cue_s: float = 0
    fell_silent: bool = False
    promising: bool = True

    def idles(self, now_ms: float) -> bool:
        return self.spoken and now_ms >= self.in_use_until_ms

    def may_speak(self, now_ms: float) -> bool:
        first_word_ms = -math.inf if self.spoken else self.start_ms + _FIRST_WORD_MS
        return now_ms < max(self.in_use_until_ms, self.owes_until_ms, first_word_ms)


class LiveServers:
    def __init__(self, driver: Driver, unheld: list[str], *, hasty: bool) -> None:
        self._driver = driver
        self._unheld = unheld
        self._sources: list[Source] = []
        self._patience_ms = driver.patience_s * 1000
        self._zero_s: float | None = None
        """While it keeps pace: the real time that stands for virtual time 0."""
        self.hasty = hasty
        self.hurried = False
        """It did not wait where a patient replay would have."""
        self.spared_s = 0.0
        """At most how much real time that has saved."""
        self.requests = 0
        """How many the page has made."""
        self.any_yet = False
        self.setting_up = False
        """The set-up's inputs are not told from the load."""
        self.awaited: Callable[[], bool] = lambda: False
        """Whether the scenario is waiting for something that the page does not show yet."""

    def add(self, url: str, now_ms: float) -> Source:
        self.any_yet = True
        self._sources.append(source := Source(url.partition("?")[0], now_ms))
        self._cue(source, now_ms, b"")
        return source

    def remove(self, source: Source) -> None:
        if source in self._sources:
            self._sources.remove(source)

    def ask(self, source: Source, now_ms: float, words: bytes = b"", *, by_input: bool) -> None:
        if by_input or self.setting_up:
            source.in_use_until_ms = source.owes_until_ms = now_ms + self._patience_ms
        elif now_ms < source.start_ms + _GREETING_MS:
            source.owes_until_ms = now_ms + _FIRST_WORD_MS
        else:
            return
        self._cue(source, now_ms, words and b">" + words)

    def note_write(self, now_ms: float, request: str) -> None:
        """The outcome of a request may come on any connection."""
        for source in self._sources:
            source.in_use_until_ms = now_ms + self._patience_ms
            self._cue(source, now_ms, request.encode(errors="replace"))

    def heard(self, source: Source, now_ms: float, words: bytes = b"<", *, changed_page: bool, on_time: bool) -> None:
        """`on_time` if the clock stood until it came."""
        source.spoken, source.owes_until_ms = True, -math.inf
        if changed_page:
            if not on_time:
                HABITS.note_news(source.cue, time.monotonic() - source.cue_s)
                self._unheld.append(f"the timing of live messages from {source.place} (--record-har makes it exact)")
            source.in_use_until_ms = now_ms + self._patience_ms
            self._cue(source, now_ms, words)

    def is_last_word(self, source: Source, words: bytes) -> bool:
        """Whether the clock need not stand for more after this message."""
        return self._hurries(HABITS.ends_talk(cue_of(source.place, words)))

    def goes_unanswered(self, source: Source) -> bool:
        """Whether the clock need not stand for a reply to what the page has just sent."""
        return self._hurries(HABITS.ends_talk(source.cue))

    def stays_open(self, address: str) -> bool:
        """Whether the clock need not stand long for an address that has kept a request open in another replay."""
        return self._hurries(HABITS.ends_talk(cue_of(address, _OPEN)))

    def note_open(self, address: str) -> None:
        HABITS.note_silence(cue_of(address, _OPEN))

    def owes(self, now_ms: float) -> bool:
        return any(now_ms < source.owes_until_ms for source in self._sources)

    def in_use(self, now_ms: float) -> bool:
        return any(now_ms < max(source.in_use_until_ms, source.owes_until_ms) for source in self._sources)

    def is_awaited(self) -> bool:
        return bool(self._sources) and self.awaited()

    def pace(self, now_ms: float) -> bool:
        """Call before each frame. True if it keeps to real time."""
        began_s = time.monotonic()
        for one in self._sources:
            if not one.fell_silent and began_s >= one.cue_s + _SILENCE_S:
                one.fell_silent = True
                HABITS.note_silence(one.cue)
        speakers = [one for one in self._sources if one.may_speak(now_ms)]
        hopes = [one for one in speakers if one.promising and now_ms < max(one.cue_ms + _HASTY_MS, one.owes_until_ms)]
        if not ((hopes if self.hasty else speakers) or self.is_awaited()):
            self.hurried |= bool(speakers)
            self.spared_s += bool(speakers) * FRAME_MS / 1000
            self._zero_s = None
            return False
        # The time that the page's own work has taken is the server's too.
        self._zero_s = self._zero_s or began_s - now_ms / 1000
        self._driver.until(lambda: False, self._zero_s + now_ms / 1000 - began_s)
        if self.hasty and hopes:
            HABITS.note_wait(hopes[0].cue, time.monotonic() - began_s)
        return True

    def _hurries(self, could: bool) -> bool:
        self.hurried |= self.hasty and could
        return self.hasty and could

    def _cue(self, source: Source, now_ms: float, words: bytes) -> None:
        source.cue, source.cue_ms, source.cue_s = cue_of(source.place, words), now_ms, time.monotonic()
        source.promising, source.fell_silent = HABITS.is_promising(source.cue), False
        self._zero_s = None
