"""Finds the answer of a server that made two replays look different. Most that differ do so in what nobody sees."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from trace_ui.recording import store
from trace_ui.recording.model import Recording, Served

_WORD = re.compile(r"\w+(?:[-:.+/]\w+)*")
# What a server makes anew for each answer: a token by its name, a long random word, a time or a long number.
_FRESH = re.compile(
    r"""(?:csrf|xsrf|nonce|token)[\w-]*["']?\s*(?:[:=]|value=|content=)\s*["']?[\w+/=-]+"""
    r"""|(?<![\w-])(?=[\w-]*\d)[\w-]{20,}|\d\d:\d\d:\d\d[\d.]*|\d{9,}[\d.]*""",
    re.IGNORECASE,
)


def first_differing_answer(first: Recording, other: Recording, frame: int) -> Served | None:
    """The first whose changed words are on the screen at that frame, or else the first that differs in earnest."""
    differing = [
        (one, two)
        for one, two in _pairs(first, other)
        if one.frame <= frame and (one.status, one.digest) != (two.status, two.digest)
    ]
    shown = _changed_words(_text_at(first, frame), _text_at(other, frame))
    visible = (one for one, two in differing if shown & _changed_words(one.text, two.text))
    earnest = (one for one, two in differing if _lasting(one) != _lasting(two))
    return next(visible, None) or next(earnest, None)


def _pairs(first: Recording, other: Recording) -> Iterator[tuple[Served, Served]]:
    others: defaultdict[tuple[str, str], list[Served]] = defaultdict(list)
    for two in other.served:
        others[two.method, two.url].append(two)
    for one in first.served:
        if same := others[one.method, one.url]:
            yield one, same.pop(0)


def _text_at(recording: Recording, frame: int) -> str:
    # Not every frame has a layout, and the one before may not have the text yet.
    nearest = min((one for one in recording.layouts if one >= frame), default=max(recording.layouts))
    return " ".join(element.text for element in store.read_layout(recording, recording.layouts[nearest]))


def _changed_words(one: str, two: str) -> set[str]:
    first, second = Counter(_WORD.findall(one)), Counter(_WORD.findall(two))
    return {*(first - second), *(second - first)}


def _lasting(answer: Served) -> tuple[int, str | bytes]:
    return answer.status, _FRESH.sub("", answer.text) if answer.text else answer.digest
