"""Lets downloads run to their end, into a folder that goes with the replay."""

from __future__ import annotations

import shutil
from typing import TYPE_CHECKING

from trace_ui.driver.events import Emitted
from trace_ui.driver.protocol import Json

if TYPE_CHECKING:
    from trace_ui.driver.chromium.driver import ChromiumDriver

# An answer that never ends must not fill the disk.
_MAX_BYTES = 2_000_000_000


class Downloads:
    def __init__(self, driver: ChromiumDriver, context: dict[str, str]) -> None:
        self._driver, self._context = driver, context
        self._folder = driver.browser.folder / f"downloads-{context['browserContextId']}"
        self._names: dict[str, str] = {}
        self._ended: dict[str, int | None] = {}
        self._announced = 0
        """The browser tells of a download some real time after the link or the answer that led to it."""
        self._unshown: set[str] = set()
        """The navigations that have an answer, but no document yet."""
        driver.on(Emitted, self._emitted)
        driver.hear("Network.responseReceived", self._answered)
        driver.hear("Page.frameNavigated", lambda params, _: self._unshown.discard(params["frame"]["loaderId"]))
        driver.hear("Network.loadingFailed", self._given_up)
        driver.hear("Browser.downloadWillBegin", self._began)
        driver.hear("Browser.downloadProgress", self._went_on)
        # The browser names the files by their ids, so a page has no say in where they go.
        behavior = {"behavior": "allowAndName", "downloadPath": str(self._folder), "eventsEnabled": True}
        driver.connection.post("Browser.setDownloadBehavior", behavior | context)

    def wait(self) -> list[tuple[str, int | None]]:
        driver = self._driver
        driver.until(lambda: len(self._ended) >= max(self._announced, len(self._names)), driver.patience_s)
        return [(name, self._ended.get(guid)) for guid, name in self._names.items()]

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _emitted(self, event: Emitted) -> None:
        self._announced += event.message.get("downloads", 0)

    def _answered(self, params: Json, _session: str) -> None:
        if params["type"] == "Document" and params["response"]["status"] == 200:
            self._unshown.add(params["requestId"])

    def _given_up(self, params: Json, _session: str) -> None:
        self._announced += params["requestId"] in self._unshown and params["errorText"] == "net::ERR_ABORTED"

    def _began(self, params: Json, _session: str) -> None:
        self._names[params["guid"]] = params["suggestedFilename"]

    def _went_on(self, params: Json, _session: str) -> None:
        if params["guid"] not in self._names:
            return
        if params["state"] != "inProgress":
            self._ended[params["guid"]] = int(params["receivedBytes"]) if params["state"] == "completed" else None
        elif params["receivedBytes"] > _MAX_BYTES:
            self._driver.connection.post("Browser.cancelDownload", {"guid": params["guid"], **self._context})
