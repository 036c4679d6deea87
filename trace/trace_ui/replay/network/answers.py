"""The answers that a scenario scripts for the page's requests."""

import json
import re
from dataclasses import replace
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from trace_ui.driver.requests import Answer, header
from trace_ui.recording.model import Exchange
from trace_ui.replay.network.scripts import LateAnswer, RuleScript
from trace_ui.replay.secrets.hiding import HIDDEN, STAND_IN
from trace_ui.scenario.network import NetworkRule

READS = ("GET", "HEAD", "OPTIONS")
_NOBODY_THERE = (None, 404, 405, 501, 502)


def readable_from_anywhere(answer: Answer, request_headers: dict[str, str]) -> Answer:
    """Another origin may read an answer of Trace's, unless its headers say otherwise."""
    origin = header(request_headers, "origin")
    if not origin or header(dict(answer.headers), "access-control-allow-origin"):
        return answer
    allowing = [("Access-Control-Allow-Origin", origin), ("Access-Control-Allow-Credentials", "true")]
    exposing = ("Access-Control-Expose-Headers", ", ".join(name for name, _ in answer.headers))
    return replace(answer, headers=[*answer.headers, *allowing, exposing])


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower().removesuffix(default_port)}"


def url_matches(pattern: str, url: str) -> bool:
    """A pattern may be written with or without percent escapes, and from the path on if it starts with a slash."""
    if pattern.startswith("/"):
        url = "/" + url.split("/", 3)[3] if url.count("/") >= 3 else url
    return any(_fits(pattern, form) for form in {url, unquote(url), unquote(url.replace("+", " "))})


def find_rule(rules: tuple[NetworkRule, ...], method: str, url: str) -> NetworkRule | None:
    return next(
        (rule for rule in rules if (rule.method or method).upper() == method and url_matches(rule.url, url)), None
    )


def lacks_answer(rules: tuple[NetworkRule, ...], exchange: Exchange) -> bool:
    """Whether the scenario stands in for this request's server, but has nothing for this request."""
    if exchange.source == "har":
        return exchange.status is None
    if exchange.source != "server" or exchange.answered_frame is None or exchange.status not in _NOBODY_THERE:
        return False
    place = exchange.url.partition("?")[0]
    return any(
        not rule.only_delays and url_matches(STAND_IN.sub(HIDDEN, rule.url).partition("?")[0], place) for rule in rules
    )


def scripted_answer(rule: NetworkRule, url: str) -> Answer | None:
    """None for a rule that only delays the server's own answer."""
    if rule.only_delays:
        return None
    if rule.fail:
        return Answer("script")
    headers = list(rule.headers.items())
    if header(rule.headers, "content-type") is None:
        from mimetypes import MimeTypes

        guessed = MimeTypes().guess_type(urlsplit(url).path)[0] or "text/plain"
        guessed = guessed if rule.messages is None else "text/event-stream"
        headers.append(("Content-Type", "application/json" if rule.has_json else f"{guessed}; charset=utf-8"))
    if rule.messages is not None or rule.chunks is not None:
        script = RuleScript(
            rule.messages or rule.chunks or (), as_events=rule.chunks is None, ends=rule.messages is None
        )
        # For what is not read through fetch.
        whole = b"".join(signal.content for _, signal in script.opening() if signal.kind == "data")
        return LateAnswer("script", rule.status or 200, headers, whole, script=script)
    body = json.dumps(rule.json_body) if rule.has_json else rule.body or ""
    return Answer("script", rule.status or 200, headers, body.encode())


def preflight_answer(request_headers: dict[str, str]) -> Answer:
    asked = {name: header(request_headers, f"access-control-request-{name}") or "*" for name in ("method", "headers")}
    return Answer(
        "script",
        204,
        [("Access-Control-Allow-Methods", asked["method"]), ("Access-Control-Allow-Headers", asked["headers"])],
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
