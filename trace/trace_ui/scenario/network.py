"""Scripted and recorded answers to the page's requests."""

import re
from functools import lru_cache
from typing import Annotated, Literal, Self
from urllib.parse import unquote

from pydantic import Field, JsonValue, model_validator

from trace_ui.scenario.base import Duration, Model, Name


class Message(Model):
    """What a scripted server does on a socket or a stream, delayMs after the one before with the same `on`."""

    on: str | dict[str, JsonValue] | None = None
    """Makes it a reply to what the page sends: a text in which `*` matches anything, or fields of a JSON message."""
    delay_ms: Duration = 0
    json_body: JsonValue = Field(default=None, alias="json")
    body: str | None = None
    base64: Annotated[str, Field(pattern=r"^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$")] | None = None
    event: Name | None = None
    """Its type, on an event stream."""
    close: Annotated[int, Field(ge=1000, le=4999)] | None = None
    """Close with this code, and with `body` as the reason."""
    fail: bool = False
    """Drop the connection."""

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        text = self.body is not None or self.close is not None
        if ("json_body" in self.model_fields_set) + text + (self.base64 is not None) + self.fail != 1:
            raise ValueError('give one of "json", "body", "base64", "close" and "fail"')
        return self


class NetworkRule(Model):
    """Answers matching requests after delayMs of virtual time. With only a delay, the real server answers."""

    url: Annotated[str, Field(min_length=1, max_length=2000)]
    """`**` matches anything, `*` anything but a slash, and `?` itself."""
    method: Name | None = None
    delay_ms: Duration = 0
    status: Annotated[int, Field(ge=200, le=599)] | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    json_body: JsonValue = Field(default=None, alias="json")
    body: str | None = None
    fail: bool = False
    """Fail as a dropped connection does."""
    messages: tuple[Message, ...] | None = None
    """Those of a WebSocket or an event stream, which stays open until one of them closes it."""
    chunks: tuple[Message, ...] | None = None
    """The pieces of a body, which ends after the last."""

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        if self.has_json + self.fail + sum(one is not None for one in (self.body, self.messages, self.chunks)) > 1:
            raise ValueError('give at most one of "json", "body", "fail", "messages" and "chunks"')
        if any(chunk.on is not None for chunk in self.chunks or ()):
            raise ValueError('a chunk has no "on": only the "messages" of a WebSocket can be replies')
        return self

    @property
    def has_json(self) -> bool:
        """Whether "json" was given: null is an answer too."""
        return "json_body" in self.model_fields_set

    @property
    def only_delays(self) -> bool:
        given = any(one is not None for one in (self.body, self.messages, self.chunks))
        return not (self.fail or self.has_json or given or self.status or self.headers)


class Har(Model):
    """Answers from a HAR file. Several for one URL are served in their order."""

    path: str
    """Relative to the scenario file."""
    url: str | None = None
    """Which requests it answers. By default, the data, sockets too, and whatever goes to another origin."""
    not_found: Literal["fail", "pass"] = "fail"
    """What happens to such a request when the file has no answer: it fails, or it goes to the server."""


def url_matches(pattern: str, url: str) -> bool:
    """A pattern may be written with or without percent escapes, and from the path on if it starts with a slash."""
    if pattern.startswith("/"):
        url = "/" + url.split("/", 3)[3] if url.count("/") >= 3 else url
    return any(_fits(pattern, form) for form in {url, unquote(url), unquote(url.replace("+", " "))})


def find_rule(rules: tuple[NetworkRule, ...], method: str, url: str) -> NetworkRule | None:
    return next(
        (rule for rule in rules if (rule.method or method).upper() == method and url_matches(rule.url, url)), None
    )


def _fits(pattern: str, text: str) -> bool:
    """Tracks every place that the pattern can have reached, where a regular expression could backtrack for ever."""
    places = {0}
    for piece in _pieces(pattern):
        if not places:
            return False
        if piece == "**":
            places = set(range(min(places), len(text) + 1))
        elif piece == "*":
            for place in range(min(places), len(text)):
                if place in places and text[place] != "/":
                    places.add(place + 1)
        else:
            places = {place + len(piece) for place in places if text.startswith(piece, place)}
    return len(text) in places


@lru_cache(maxsize=256)
def _pieces(pattern: str) -> list[str]:
    return [piece[:2] if piece[0] == "*" else piece for piece in re.findall(r"\*+|[^*]+", pattern)]
