"""WebKitGTK's own browser over WebDriver, behind the calls that plain_browser.py makes. Debian: webkit2gtk-driver.

WebDriver can't run a script first or answer a request. So it measures after the load, and refuses `network` rules.
"""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from types import SimpleNamespace
from typing import Any

from playwright.sync_api import Error

from corpus.plain_firefox import WebDriverPage

_LIMIT_S = 60
_HOMES = ("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")
_ERRORS = """window.__errors = [];
for (const type of ["error", "unhandledrejection"]) addEventListener(type, (e) => __errors.push(e.error ?? e.reason))"""


@contextmanager
def plain_webkit() -> Iterator[Any]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["xvfb-run", "-a", "-s", "-screen 0 1920x1200x24", "WebKitWebDriver", f"--port={port}"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = os.environ | dict.fromkeys(_HOMES, home) | {"GTK_OVERLAY_SCROLLING": "0"}
        with subprocess.Popen(command, env=environment, start_new_session=True, stderr=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None and not _listens(port):
                    time.sleep(0.1)
                yield SimpleNamespace(new_context=lambda **options: _session(port, **options))
            finally:
                os.killpg(process.pid, signal.SIGTERM)


def _listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def _session(port: int, viewport: dict[str, int], storage_state: str | None = None, **_: object) -> Iterator[Any]:
    if storage_state:
        raise SystemExit("The plain WebKit cannot start from a storage state.")
    connection, place = HTTPConnection("127.0.0.1", port, timeout=_LIMIT_S), "/session"

    def call(path: str, method: str = "POST", /, **params: object) -> Any:
        connection.request(method, place + path, json.dumps(params))
        value = json.load(answer := connection.getresponse())["value"]
        if answer.status != 200:
            raise Error(f"{path}: {value}")
        return value

    place += "/" + call("", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})["sessionId"]
    try:
        yield SimpleNamespace(new_page=lambda: _Page(call, viewport))
    finally:
        call("", "DELETE")


class _Page(WebDriverPage):
    def __init__(self, call: Callable[..., Any], viewport: dict[str, int]) -> None:
        self._call, self._first = call, _ERRORS
        self.set_viewport_size(viewport)

    def set_viewport_size(self, viewport: dict[str, int]) -> None:
        frame = self.evaluate("({width: outerWidth - innerWidth, height: outerHeight - innerHeight})")
        self._call("/window/rect", **{side: px + frame[side] for side, px in viewport.items()})

    def add_init_script(self, source: str) -> None:
        self._first += f";{source}"

    def on(self, event: str, hear: Callable[[Any], None]) -> None:
        if event == "pageerror":
            self._hear = hear

    def route(self, _everything: str, answer: Any) -> None:
        if answer.args[1].network:
            raise SystemExit("The plain WebKit cannot follow network rules.")

    def goto(self, url: str) -> None:
        self._call("/url", url=url)
        self._call("/execute/sync", script=self._first, args=[])

    def wait_for_timeout(self, ms: float) -> None:
        super().wait_for_timeout(ms)
        for error in self.evaluate("__errors.splice(0).map((e) => ({name: e?.name, message: e?.message}))"):
            self._hear(SimpleNamespace(**{"name": "", "message": "", **error}))

    def _json_of(self, expression: str) -> str:
        return self._call("/execute/sync", script=f"return {expression}", args=[])

    def _send(self, source: dict[str, Any]) -> None:
        # It takes only whole pixels.
        whole = [one | {axis: round(one[axis]) for axis in "xy" if axis in one} for one in source["actions"]]
        self._call("/actions", actions=[source | {"actions": whole}])
