"""What this process has seen live servers do: which messages news has followed, and which ended the talk.

It only decides where a hasty replay waits. No verdict rests on it, since what such a replay shows is confirmed.
"""

import re
import time

MAX_CUES = 10_000
# After news has followed a cue, it has to end the talk this often to count as a last word again.
_TRUST = 3
# The real time for waiting after cues that nothing is known of: this much, and then a share of all time.
_TRIALS_S, _TRIALS_SHARE = 6, 0.1
_HEELS_S = 0.2
_CUE_BYTES = 2000
_WITH_A_DIGIT = re.compile(rb"(?<![\w-])[\w-]*\d[\w-]*")


def cue_of(place: str, words: bytes) -> int:
    """The same for messages and addresses that differ only in their numbers and ids."""
    *server, path = f"{place}/".split("/", 3)
    return hash((*server, _WITH_A_DIGIT.sub(b"", path.encode(errors="replace") + words[:_CUE_BYTES])))


class Habits:
    def __init__(self) -> None:
        self._trust: dict[int, int] = {}
        self._began_s, self._trials_s = time.monotonic(), 0.0

    def is_promising(self, cue: int) -> bool:
        allowed_s = _TRIALS_S + _TRIALS_SHARE * (time.monotonic() - self._began_s)
        return bool(self._trust.get(cue, self._trials_s < allowed_s))

    def ends_talk(self, cue: int) -> bool:
        return self._trust.get(cue) == 0

    def note_news(self, cue: int, after_s: float) -> None:
        """What comes on the heels of a last word is the answer to a second question."""
        if after_s > _HEELS_S or not self.ends_talk(cue):
            self._set(cue, _TRUST)

    def note_silence(self, cue: int) -> None:
        self._set(cue, max(self._trust.get(cue, 0) - 1, 0))

    def note_wait(self, cue: int, waited_s: float) -> None:
        self._trials_s += 0 if self._trust.get(cue) else waited_s

    def _set(self, cue: int, trust: int) -> None:
        if len(self._trust) >= MAX_CUES:
            self._trust.clear()
        self._trust[cue] = trust


HABITS = Habits()
