"""The answers that a scenario scripts for the page's requests."""

import json
from dataclasses import replace
from urllib.parse import urlsplit

from trace_ui.driver.requests import Answer, header
from trace_ui.replay.network.scripts import LateAnswer, RuleScript
from trace_ui.scenario.network import NetworkRule

READS = ("GET", "HEAD", "OPTIONS")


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
