"""Documents and workers: their scripts, calls to them, and what they say."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from trace_ui.driver.events import Emitted, Logged, RealmBegan, RealmEnded, Thrown
from trace_ui.driver.json_text import decode
from trace_ui.driver.protocol import Json, Scripts
from trace_ui.errors import ReplayError

if TYPE_CHECKING:
    from trace_ui.driver.firefox.driver import FirefoxDriver
    from trace_ui.driver.firefox.window import FirefoxWindow


class Realms:
    def __init__(self, driver: FirefoxDriver) -> None:
        self._driver = driver
        self._windows: dict[str, FirefoxWindow | None] = {}
        """Of each realm. None for a worker."""
        self._scripts = Scripts("")
        driver.hear("trace:realmBegan", self._began)
        driver.hear("trace:realmEnded", lambda params: self._end(params["realm"]))
        driver.hear("trace:birthAsked", self._answer_birth)
        driver.hear("trace:emitted", self._emitted)
        driver.hear("trace:unheld", lambda params: driver.tell(Emitted(None, {"unheld": params["source"]})))
        driver.hear("trace:thrown", lambda params: driver.tell(Thrown(params["key"], params["text"])))
        driver.hear("trace:logged", lambda params: driver.tell(Logged(params["text"])))

    def install(self, scripts: Scripts) -> None:
        if scripts.worker:
            self._scripts = scripts
        self._driver.connection.post("trace:install", {"source": scripts.document})

    def call(self, realm: str | None, method: str, /, **params: object) -> Json:
        """To the process of that realm. The result is empty if the realm ends first."""
        if realm not in self._windows:
            return {}
        call = self._driver.connection.send(f"trace:{method}", params, realm)
        result = self._driver.result(call, lambda: realm not in self._windows)
        self._driver.network.await_opened()
        return result

    def evaluate(self, realm: str, expression: str) -> str | None:
        result = self.call(realm, "evaluate", expression=expression)
        if "thrown" in result:
            raise ReplayError(f"The page could not be measured: {result['thrown']}")
        return result.get("value")

    def run_in(self, realm: str, expression: str) -> None:
        """Without waiting."""
        self._driver.connection.post("trace:evaluate", {"expression": expression}, realm)

    def inside(self, realm: str, iframe_expression: str) -> str | None:
        return self.call(realm, "inside", expression=iframe_expression).get("realm")

    def forget(self, window: FirefoxWindow) -> None:
        for realm in [realm for realm, owner in self._windows.items() if owner is window]:
            self._end(realm)

    def _began(self, params: Json) -> None:
        realm, window = params["realm"], self._driver.window_of(params["window"]) if "window" in params else None
        if "window" in params and not window:
            return
        if window and params["top"]:
            # The document before may have been in another process, whose news comes later.
            self.forget(window)
            window.top = realm
        if params.get("kind") == "service_worker" and self._driver.setup.frozen:
            self._driver.fetch_events.workers.add(realm)
        self._windows[realm] = window
        self._driver.tell(RealmBegan(realm, window, params.get("top", False)))

    def _end(self, realm: str) -> None:
        if realm in self._windows:
            if (window := self._windows.pop(realm)) and window.top == realm:
                window.top = None
            self._driver.fetch_events.workers.discard(realm)
            self._driver.tell(RealmEnded(realm))

    def _emitted(self, params: Json) -> None:
        self._driver.tell(Emitted(params["realm"], decode(params["text"])))

    def _answer_birth(self, params: Json) -> None:
        scripts = self._scripts
        text = json.dumps(scripts.birth()) if params["kind"] == "document" else scripts.worker and scripts.worker()
        self._driver.connection.post("trace:birth", {"text": text})
