"""A browser context that serves one replay after another, each in new windows and with nothing stored.

Its renderer process lives on. That saves starting one, and V8 knows the scripts that it has compiled by their text.
Every request is still made again, so no build can be stale.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from trace_ui.driver.connection import ProtocolError
from trace_ui.driver.protocol import Json, Setup

if TYPE_CHECKING:
    from trace_ui.driver.chromium.browser import Browser

# The process is slow to free what earlier pages used, so it is replaced at either of these.
MAX_REPLAYS = 50
MAX_HEAP_BYTES = 100_000_000
# The browser remembers what these say, and has no command to forget it.
_LASTING_HEADERS = {"www-authenticate", "strict-transport-security", "accept-ch", "access-control-request-method"}
_CLOSE_LIMIT_S = 2


class BrowserContext:
    def __init__(self, browser: Browser, setup: Setup) -> None:
        self.named: Json = {"browserContextId": browser.call("Target.createBrowserContext")["browserContextId"]}
        # Only without a window does the browser refuse this to a page that has been clicked.
        browser.call("Browser.setPermission", permission={"name": "clipboard-write"}, setting="granted", **self.named)
        self.reusable = browser.controls_frames
        """False once it may have state that `renew` does not clear."""
        self._origins: set[str] = set()
        """Those that may have stored something."""
        self._browser, self._connection = browser, browser.connection
        self._settings = _process_settings(setup)
        self._replays = 1
        self._closing: set[str] = set()
        self._keeper = ""
        """The session of a blank window, which keeps the process alive."""
        if self.reusable:
            self._open_keeper(setup)

    def note_origin(self, origin: str) -> None:
        if origin.startswith("http"):
            self._origins.add(origin)

    def note_headers(self, names: Iterable[str]) -> None:
        self.reusable &= _LASTING_HEADERS.isdisjoint(map(str.lower, names))

    def vacate(self, windows: dict[str, str]) -> None:
        """The replay is over. `windows` has the target of each by its session."""
        if not self.reusable or self._replays >= MAX_REPLAYS:
            self.dispose()
            return
        self._connection.on_event, self._closing = self._heard, set(windows)
        for session, target in windows.items():
            # Or the page would hear of its end, and could write to its server with nobody watching.
            self._connection.post("Emulation.setScriptExecutionDisabled", {"value": True}, session)
            self._connection.post("Target.closeTarget", {"targetId": target})

    def renew(self, setup: Setup) -> bool:
        """Make it as good as new. False if that can't be done, and then it is gone."""
        if self.reusable and self._settings == _process_settings(setup) and self._cleared():
            self._replays += 1
            return True
        self.dispose()
        return False

    def dispose(self) -> None:
        self.reusable = False
        self._connection.post("Target.disposeBrowserContext", self.named)

    def _open_keeper(self, setup: Setup) -> None:
        self._connection.on_event = self._heard
        self._browser.call(
            "Target.createTarget", url="about:blank", width=1, height=1, enableBeginFrameControl=True, **self.named
        )
        self._connection.until(lambda: self._keeper, setup.patience_s)
        # These hold for the whole process, until the window that set them closes.
        self._connection.post("Emulation.setLocaleOverride", {"locale": setup.context.locale}, self._keeper)
        self._connection.post("Emulation.setTimezoneOverride", {"timezoneId": setup.context.timezone}, self._keeper)
        self.reusable = bool(self._results([("Runtime.runIfWaitingForDebugger", {})]))

    def _cleared(self) -> bool:
        origins, self._origins = self._origins, set()
        calls: list[tuple[str, Json]] = [
            *(("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"}) for origin in origins),
            ("Network.clearBrowserCookies", {}),
            ("Network.clearBrowserCache", {}),
            # This empties the renderer's own cache.
            ("Network.setCacheDisabled", {"cacheDisabled": True}),
            ("Network.setCacheDisabled", {"cacheDisabled": False}),
            ("Runtime.getHeapUsage", {}),
        ]
        closed = self._connection.until(lambda: not self._closing, _CLOSE_LIMIT_S)
        results = self._results(calls) if closed else []
        return bool(results) and results[-1]["totalSize"] < MAX_HEAP_BYTES and self.reusable

    def _results(self, calls: list[tuple[str, Json]]) -> list[Json]:
        """Empty unless all were done."""
        connection, results = self._connection, []
        sent = [connection.send(method, params, self._keeper) for method, params in calls]
        answered = connection.until(lambda: all(map(connection.answered, sent)), _CLOSE_LIMIT_S)
        for call in sent:
            with suppress(ProtocolError):
                results.append(connection.take(call))
        return results if answered and len(results) == len(calls) else []

    def _heard(self, method: str, params: Json, session: str | None) -> None:
        if method == "Target.detachedFromTarget":
            self._closing.discard(params["sessionId"])
        elif (
            method == "Target.attachedToTarget" and params["targetInfo"].get("browserContextId") in self.named.values()
        ):
            self.reusable &= not self._keeper
            self._keeper = self._keeper or params["sessionId"]


def _process_settings(setup: Setup) -> object:
    return setup.context, setup.frozen
