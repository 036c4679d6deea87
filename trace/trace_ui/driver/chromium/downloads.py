"""Lets downloads run to their end, into a folder that goes with the replay."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trace_ui.driver.downloads import MAX_BYTES, Downloads
from trace_ui.driver.protocol import Json

if TYPE_CHECKING:
    from trace_ui.driver.chromium.driver import ChromiumDriver


class ChromiumDownloads(Downloads):
    def __init__(self, driver: ChromiumDriver, context: dict[str, str]) -> None:
        super().__init__(driver, driver.browser.folder / f"downloads-{context['browserContextId']}")
        self._context = context
        self._unshown: set[str] = set()
        """The navigations that have an answer, but no document yet."""
        driver.hear("Network.responseReceived", self._answered)
        driver.hear("Page.frameNavigated", lambda params, _: self._unshown.discard(params["frame"]["loaderId"]))
        driver.hear("Network.loadingFailed", self._given_up)
        driver.hear(
            "Browser.downloadWillBegin", lambda params, _: self.began(params["guid"], params["suggestedFilename"])
        )
        driver.hear("Browser.downloadProgress", self._went_on)
        # The browser names the files by their ids, so a page has no say in where they go.
        behavior = {"behavior": "allowAndName", "downloadPath": str(self.folder), "eventsEnabled": True}
        driver.connection.post("Browser.setDownloadBehavior", behavior | context)

    def _answered(self, params: Json, _session: str) -> None:
        if params["type"] == "Document" and params["response"]["status"] == 200:
            self._unshown.add(params["requestId"])

    def _given_up(self, params: Json, _session: str) -> None:
        self.announced += params["requestId"] in self._unshown and params["errorText"] == "net::ERR_ABORTED"

    def _went_on(self, params: Json, _session: str) -> None:
        if params["guid"] not in self.names:
            return
        if params["state"] != "inProgress":
            self.ended(params["guid"], int(params["receivedBytes"]) if params["state"] == "completed" else None)
        elif params["receivedBytes"] > MAX_BYTES:
            self._driver.connection.post("Browser.cancelDownload", {"guid": params["guid"], **self._context})
