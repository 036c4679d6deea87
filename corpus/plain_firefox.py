"""An ordinary Firefox over WebDriver BiDi, behind the few calls of Playwright's that plain_browser.py makes.

Playwright itself needs its own build of Firefox, and a judge must share nothing with Trace's driver.
"""

import json
import os
import subprocess
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from playwright.sync_api import Error
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from trace_ui.driver import engines
from trace_ui.scenario.keys import parse_chord

_LIMIT_S = 60
# Without these, a machine with no screen has a pointer that can't hover, and scroll bars that take no room.
_PREFERENCES = {
    "ui.primaryPointerCapabilities": 6,
    "ui.allPointerCapabilities": 6,
    "widget.gtk.overlay-scrollbars.enabled": False,
}
# It talks to nothing but the build on this machine. A release heeds the last only with the variable below.
_PREFERENCES |= {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
_ENVIRONMENT = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
_KEYS = {"Backspace": 3, "Tab": 4, "Enter": 6, "Shift": 8, "Control": 9, "Alt": 10, "Escape": 12, "PageUp": 14}
_KEYS |= {"PageDown": 15, "End": 16, "Home": 17, "ArrowLeft": 18, "ArrowUp": 19, "ArrowRight": 20, "ArrowDown": 21}
_KEYS |= {"Delete": 23, "Meta": 61}


@contextmanager
def plain_firefox() -> Iterator["Firefox"]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
        Path(profile, "user.js").write_text("".join(lines))
        command = [engines.find("firefox"), "--headless", "--no-remote", "--profile", profile]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen([*command, "--remote-debugging-port=0"], env=_ENVIRONMENT, **streams) as process:
            try:
                address = next(line.split()[-1] for line in process.stdout if "BiDi listening" in line)
                threading.Thread(target=process.stdout.read, daemon=True).start()
                with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                    yield Firefox(socket)
            finally:
                process.kill()


class Firefox:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._numbers = socket, count()
        self._calls = defaultdict[int, Future[dict[str, Any]]](Future)
        self.handlers: dict[str, Callable[[Any], object]] = {}
        threading.Thread(target=self._listen, daemon=True).start()
        self.call("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])

    def call(self, method: str, /, **params: object) -> Any:
        answer = self._calls[number := next(self._numbers)]
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        if "error" in (said := answer.result(_LIMIT_S)):
            raise Error(f"{method}: {said['message']}")
        return said["result"]

    @contextmanager
    def new_context(self, viewport: dict[str, int], storage_state: str | None = None, **_: object) -> Iterator[Any]:
        if storage_state:
            raise SystemExit("The plain Firefox cannot start from a storage state.")
        context = self.call("browser.createUserContext")
        try:
            yield SimpleNamespace(new_page=lambda: _Page(self, context, viewport))
        finally:
            self.call("browser.removeUserContext", **context)

    def _listen(self) -> None:
        with suppress(ConnectionClosed):
            for said in map(json.loads, self._socket):
                if "id" in said:
                    self._calls.pop(said["id"]).set_result(said)
                elif handler := self.handlers.get(said["method"]):
                    # It may wait, and make calls.
                    threading.Thread(target=handler, args=[said["params"]], daemon=True).start()


class WebDriverPage(ABC):
    """Its own mouse and keyboard too."""

    mouse = keyboard = property(lambda self: self)
    _place = (0.0, 0.0)

    def evaluate(self, source: str, arg: object = None) -> Any:
        value = f"((it) => typeof it == 'function' ? it({json.dumps(arg)}) : it)(({source}))"
        return json.loads(self._json_of(f"JSON.stringify({value} ?? null)"))

    def wait_for_timeout(self, ms: float) -> None:
        time.sleep(ms / 1000)

    def wait_for_function(self, source: str, arg: object = None, timeout: float = _LIMIT_S * 1000) -> None:
        deadline_s = time.monotonic() + timeout / 1000
        while not self.evaluate(source, arg):
            if time.monotonic() > deadline_s:
                raise Error(f"{source} did not come true.")
            time.sleep(0.02)

    def move(self, x: float, y: float, steps: int = 1) -> None:
        (left, top), self._place = self._place, (x, y)
        parts = (step / steps for step in range(1, steps + 1))
        points = ({"x": left + (x - left) * part, "y": top + (y - top) * part} for part in parts)
        self._perform("pointer", *({"type": "pointerMove", **point} for point in points))

    def down(self) -> None:
        self._perform("pointer", {"type": "pointerDown", "button": 0})

    def up(self) -> None:
        self._perform("pointer", {"type": "pointerUp", "button": 0})

    def click(self, x: float, y: float, click_count: int = 1) -> None:
        self._place = x, y
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")] * click_count
        self._perform("pointer", {"type": "pointerMove", "x": x, "y": y}, *presses)

    def wheel(self, dx: float, dy: float) -> None:
        x, y = map(round, self._place)
        self._perform("wheel", {"type": "scroll", "x": x, "y": y, "deltaX": round(dx), "deltaY": round(dy)})

    def press(self, chord: str) -> None:
        keys = [chr(0xE000 + _KEYS[one.key]) if one.key in _KEYS else one.key for one in parse_chord(chord)]
        downs = ({"type": "keyDown", "value": key} for key in keys)
        self._perform("key", *downs, *({"type": "keyUp", "value": key} for key in reversed(keys)))

    def type(self, text: str, delay: float = 0) -> None:
        for character in text:
            self.press(character)
            self.wait_for_timeout(delay)

    def _perform(self, device: str, *actions: dict[str, Any]) -> None:
        self._send({"type": device, "id": device, "actions": actions})

    @abstractmethod
    def _json_of(self, expression: str) -> str: ...

    @abstractmethod
    def _send(self, source: dict[str, Any]) -> None: ...


class _Page(WebDriverPage):
    def __init__(self, browser: Firefox, context: dict[str, str], viewport: dict[str, int]) -> None:
        self._call, self._handlers = browser.call, browser.handlers
        self._id = self._call("browsingContext.create", type="tab", **context)["context"]
        self.set_viewport_size(viewport)

    def set_viewport_size(self, viewport: dict[str, int]) -> None:
        self._call("browsingContext.setViewport", context=self._id, viewport=viewport)

    def add_init_script(self, source: str) -> None:
        self._call("script.addPreloadScript", functionDeclaration=f"() => {{{source}}}", contexts=[self._id])

    def on(self, event: str, hear: Callable[[Any], None]) -> None:
        def logged(entry: Any) -> None:
            if entry["type"] == "javascript" and entry["level"] == "error":
                name, _, message = entry["text"].partition(": ")
                hear(SimpleNamespace(name=name, message=message))

        if event == "pageerror":
            self._handlers["log.entryAdded"] = logged

    def route(self, _everything: str, answer: Callable[[Any], None]) -> None:
        def paused(event: Any) -> None:
            def act(method: str, **params: object) -> None:
                self._call(f"network.{method}", request=event["request"]["request"], **params)

            def fulfill(status: int, headers: dict[str, str], body: str) -> None:
                listed = [{"name": name, "value": _string(value)} for name, value in headers.items()]
                act("provideResponse", statusCode=status, headers=listed, body=_string(body))

            if event["isBlocked"]:
                ways = {"abort": lambda: act("failRequest"), "continue_": lambda: act("continueRequest")}
                answer(SimpleNamespace(request=SimpleNamespace(**event["request"]), fulfill=fulfill, **ways))

        self._handlers["network.beforeRequestSent"] = paused
        self._call("network.addIntercept", phases=["beforeRequestSent"], contexts=[self._id])

    def goto(self, url: str) -> None:
        self._call("browsingContext.navigate", context=self._id, url=url, wait="complete")

    def _json_of(self, expression: str) -> str:
        said = self._call("script.evaluate", expression=expression, target={"context": self._id}, awaitPromise=False)
        if said["type"] == "exception":
            raise Error(said["exceptionDetails"]["text"])
        return said["result"]["value"]

    def _send(self, source: dict[str, Any]) -> None:
        self._call("input.performActions", context=self._id, actions=[source])


def _string(text: str) -> dict[str, str]:
    return {"type": "string", "value": text}
