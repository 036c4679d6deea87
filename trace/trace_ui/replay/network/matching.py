"""Whether a request asks for what a recorded one asked for."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import IntEnum
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from trace_ui.replay.secrets.hiding import ANYTHING_HIDDEN

# A time this close to the moment of sending is that moment, and no part of the question.
_NOW_S = 300
_ONE_OFF_NAME = re.compile(r"((request|trace|span|correlation|mutation)_?id|idempotency_?key|nonce)$", re.I)
_UUID = re.compile(r"[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}", re.I)

Place = tuple[str | int, ...]


class Likeness(IntEnum):
    OTHER = 0
    UNKNOWN = 1
    """The body of one of them is not known."""
    ALIKE = 2
    """But for credentials, the time of sending, and ids that the page made up."""
    SAME = 3


@dataclass(frozen=True)
class Question:
    """What a request says, apart from how it is written: the order of keys, escapes, white space and boundaries."""

    address: dict[Place, Any]
    body: dict[Place, Any] | None
    sent_s: float


def question(url: str, body: str | None, sent_s: float) -> Question:
    parts = urlsplit(url)
    address = {("path",): unquote(parts.path) or "/", **_pairs(parse_qsl(parts.query, keep_blank_values=True))}
    return Question(address, None if body is None else _body(body), sent_s)


def likeness(recorded: Question, asked: Question, from_server: Callable[[str], bool]) -> Likeness:
    """`from_server` tells whether any recorded answer holds a text, which the page then did not make up."""

    def alike(place: Place, old: Any, new: Any) -> bool:
        if isinstance(old, str) and ANYTHING_HIDDEN.search(old):
            pieces = map(re.escape, ANYTHING_HIDDEN.split(old))
            return re.fullmatch(".*?".join(pieces), str(new), re.S) is not None
        if _ONE_OFF_NAME.search(str(place[-1])) and "variables" not in place[-2:-1]:
            return True
        if _UUID.fullmatch(str(old)) and _UUID.fullmatch(str(new)):
            # In an address, or as a variable of a GraphQL operation, an id says what is asked for.
            return not (place[0] == "parameter" or "variables" in place or from_server(old) or from_server(new))
        return _is_now(old, recorded.sent_s) and _is_now(new, asked.sent_s)

    def compare(old: dict[Place, Any], new: dict[Place, Any]) -> Likeness:
        if old == new:
            return Likeness.SAME
        same = old.keys() == new.keys() and all(old[at] == new[at] or alike(at, old[at], new[at]) for at in old)
        return Likeness.ALIKE if same else Likeness.OTHER

    address = compare(recorded.address, asked.address)
    if address and recorded.body is not None and asked.body is not None:
        return min(address, compare(recorded.body, asked.body))
    return address if recorded.body == asked.body else min(address, Likeness.UNKNOWN)


def _body(text: str) -> dict[Place, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        return dict(_leaves(("body",), json.loads(text)))
    if boundary := re.match(r"--\S+(?=\r?\n)", text):
        parts = (re.split(r"\r?\n\r?\n", part, maxsplit=1) for part in text.split(boundary[0])[1:-1])
        # Browsers leave a file's content out of what they save.
        return _pairs(
            [
                ("/".join(re.findall(r'name="([^"]*)"', head)), "" if "filename=" in head else "".join(rest).strip())
                for head, *rest in parts
            ],
            "body",
        )
    if "=" in text and not re.search(r"\s", text):
        return _pairs(parse_qsl(text, keep_blank_values=True), "body")
    return {("body",): text}


def _pairs(pairs: list[tuple[str, str]], where: str = "parameter") -> dict[Place, Any]:
    leaves: dict[Place, Any] = {}
    counts: dict[str, int] = {}
    for name, text in pairs:
        counts[name] = counts.get(name, 0) + 1
        value: Any = text
        if text.startswith(("{", "[")):
            with contextlib.suppress(ValueError, RecursionError):
                value = json.loads(text)
        leaves |= _leaves((where, counts[name], name), value)
    return leaves


def _leaves(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, dict | list) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves((*place, key), item)
    else:
        # To Python, true is 1.
        yield place, (value,) if isinstance(value, bool) else value


def _is_now(value: Any, now_s: float) -> bool:
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        return any(abs(float(value) / per_second - now_s) <= _NOW_S for per_second in (1, 1000))
    with contextlib.suppress(ValueError, TypeError):
        return abs(seconds(value) - now_s) <= _NOW_S
    return False


def seconds(iso_time: str) -> float:
    time = datetime.fromisoformat(iso_time)
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
