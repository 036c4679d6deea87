"""Documents and workers: their scripts, calls to them, and what they say."""

from __future__ import annotations

import json
from importlib.resources import files
from itertools import count
from typing import TYPE_CHECKING, Any

from trace_ui.driver.connection import ProtocolError
from trace_ui.driver.events import Emitted, Logged, RealmBegan, RealmEnded, Thrown
from trace_ui.driver.json_text import decode
from trace_ui.driver.protocol import Json, Scripts
from trace_ui.errors import ReplayError

if TYPE_CHECKING:
    from trace_ui.driver.webkit.driver import WebKitDriver

_PRELUDE = (files(__package__) / "prelude.js").read_text("utf-8")
_OURS = "__trace:"
_REJECTED = "Unhandled Promise Rejection: "


class Realms:
    def __init__(self, driver: WebKitDriver) -> None:
        self._driver = driver
        self._frames: dict[str, str | None] = {}
        """Of each realm. None for a worker."""
        self._scripts = Scripts("")
        self._source = _PRELUDE
        self._numbers = count()
        self._answers: dict[int, list[Any]] = {}
        self._errors: dict[str, int] = {}
        self._last_message: Json = {}
        driver.hear("Runtime.executionContextCreated", self._document_began)
        driver.hear("Page.frameDetached", lambda params: self._leave(params["frameId"]))
        driver.hear("Worker.workerCreated", self._worker_began)
        driver.hear("Worker.workerTerminated", lambda params: self._end(self._worker(params)))
        driver.hear("Console.messageAdded", lambda params: self._logged(params["message"]))
        driver.hear("Console.messageRepeatCountUpdated", lambda _: self._logged(self._last_message))
        driver.hear("birthAsked", lambda _: driver.post("birth", text=json.dumps(self._scripts.birth())))

    def install(self, scripts: Scripts) -> None:
        if scripts.worker:
            self._scripts = scripts
        self._source += f"\n{scripts.document};"
        self._driver.post("Page.setBootstrapScript", source=self._source)

    def evaluate(self, realm: str, expression: str) -> str | None:
        number = next(self._numbers)
        # The inspector would need a second call to wait for a promise.
        source = f"void __traceAnswer({number}, () => (\n{expression}\n))"
        if self._driver.aside:
            source = f"{_PRELUDE}void __traceAnswer({number}, () => (0, eval)({json.dumps(expression)}))"
        if not self._run(realm, source).get("wasThrown", False):
            self._driver.await_page(lambda: number in self._answers or realm not in self._frames)
        text, *thrown = self._answers.pop(number, [None])
        if thrown:
            raise ReplayError(f"The page could not be measured: {thrown[0]}")
        return None if text is None else str(text)

    def inside(self, realm: str, iframe_expression: str) -> str | None:
        """The inspector does not say which frame an element holds, so each says where it is among its parent's."""
        path = "const path = (w) => w === w.parent ? '' : `${path(w.parent)}/${[...Array(w.parent.length).keys()].find((i) => w.parent[i] === w)}`"  # noqa: E501
        wanted = self.evaluate(
            realm, f"((w) => {{ {path}; return w && path(w) }})(({iframe_expression})?.contentWindow)"
        )
        documents = [one for one, frame in self._frames.items() if frame and one != realm] if wanted else []
        own = f"(() => {{ {path}; return path(window) }})()"
        return next((one for one in documents if self.evaluate(one, own) == wanted), None)

    def _run(self, realm: str, source: str) -> Json:
        if realm not in self._frames:
            return {}
        place, worker = ({"contextId": int(realm)}, None) if self._frames[realm] else ({}, realm)
        call = self._driver.connection.send("Runtime.evaluate", {"expression": source, **place}, worker)
        try:
            return self._driver.result(call, lambda: realm not in self._frames)
        except ProtocolError:
            self._end(realm)
            return {}

    def _document_began(self, params: Json) -> None:
        context, driver = params["context"], self._driver
        realm, frame = str(context["id"]), context["frameId"]
        if context["type"] != "normal" or realm in self._frames:
            return
        top = frame == driver.main_frame
        for old in [one for one, its in self._frames.items() if top or its == frame]:
            self._end(old)
        self._frames[realm] = frame
        if top:
            driver.window.top = realm
        driver.tell(RealmBegan(realm, driver.window, top))

    def _worker(self, params: Json) -> str:
        return f"{self._driver.speaker or ''} {params['workerId']}".strip()

    def _worker_began(self, params: Json) -> None:
        realm, post = self._worker(params), self._driver.connection.post
        self._frames[realm] = None
        post("Console.enable", {}, realm)
        post("Worker.enable", {}, realm)
        post("Runtime.evaluate", {"expression": _PRELUDE + (self._scripts.worker or str)()}, realm)
        post("Worker.initialized", {"workerId": params["workerId"]}, self._driver.speaker)
        self._driver.tell(RealmBegan(realm, None))

    def _leave(self, frame: str) -> None:
        for realm in [one for one, its in self._frames.items() if its == frame]:
            self._end(realm)

    def _end(self, realm: str) -> None:
        if realm in self._frames:
            del self._frames[realm]
            for inner in [one for one in self._frames if one.startswith(f"{realm} ")]:
                self._end(inner)
            if self._driver.window.top == realm:
                self._driver.window.top = None
            self._driver.tell(RealmEnded(realm))

    def _logged(self, message: Json) -> None:
        driver, text, self._last_message = self._driver, message["text"], message
        if text.startswith(_OURS) and message["level"] == "debug":
            _, marker, *values = message["parameters"]
            realm = driver.speaker or str(decode(marker["objectId"])["injectedScriptId"])
            self._heard(realm, text.removeprefix(_OURS), *(one.get("value") for one in values))
        elif message["level"] != "error":
            return
        elif message["source"] == "javascript":
            text = text.removeprefix(_REJECTED)
            self._errors[text] = key = next(self._numbers)
            driver.tell(Thrown(key, text))
        elif message["source"] == "console-api" and message.get("type") != "assert":
            parts = (one.get("description", one.get("value", one["type"])) for one in message.get("parameters", ()))
            driver.tell(Logged(" ".join(map(str, parts)) or text))

    def _heard(self, realm: str, kind: str, first: Any, *rest: Any) -> None:
        if kind == "answered":
            self._answers[first] = list(rest)
        elif kind == "emitted":
            self._driver.tell(Emitted(realm, decode(first)))
        elif kind == "pointing":
            self._driver.window.point_again()
        elif kind == "timedOut":
            self._driver.network.time_out(first)
        elif kind == "lacking":
            self._driver.refuse(first)
        elif first in self._errors:
            self._driver.tell(Thrown(self._errors.pop(first), None))
