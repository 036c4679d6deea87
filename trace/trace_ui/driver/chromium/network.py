"""Joins what the Network and Fetch domains say of each request, and lets paused ones go on."""

from __future__ import annotations

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from trace_ui.driver.connection import ProtocolError
from trace_ui.driver.events import HeadersSeen, RequestEnded, RequestMade, RequestPaused
from trace_ui.driver.protocol import Json
from trace_ui.driver.requests import Answer, Pause, Request, Response, header

if TYPE_CHECKING:
    from trace_ui.driver.chromium.driver import ChromiumDriver

_KEPT_BYTES = 200_000_000
_PRIORITIES = ("VeryHigh", "High", "Medium", "Low", "VeryLow")


@dataclass(eq=False, kw_only=True)
class _Request(Request):
    id: str
    session: str
    pause_id: str = ""


class Network:
    def __init__(self, driver: ChromiumDriver) -> None:
        self._driver = driver
        self._open: dict[str, _Request] = {}
        self._orphans: dict[str, _Request] = {}
        """Their maker is gone. One that is kept alive still goes to its server."""
        self._early_pauses: dict[str, Json] = {}
        self._unanswered: set[str] = set()
        """Every pause, whether or not its document is still there."""
        self._frames: set[str] = set()
        driver.hear("Page.frameNavigated", lambda params, _: self._frames.add(params["frame"]["id"]))
        driver.hear("Network.requestWillBeSent", self._requested)
        driver.hear("Fetch.requestPaused", self._paused)
        driver.hear("Network.responseReceived", self._responded)
        driver.hear("Network.responseReceivedExtraInfo", self._heard_from_server)
        driver.hear("Network.loadingFinished", self._ended)
        driver.hear("Network.loadingFailed", self._ended)

    @property
    def busy(self) -> bool:
        return bool(self._open or self._unanswered)

    def watch(self, session: str) -> None:
        self._driver.post("Network.enable", session, maxPostDataSize=1_000_000)

    def forget(self, session: str, *, but_next_document: bool = False) -> None:
        """A document or a worker is gone, and the browser reports no end for what it had asked for."""
        for request in list(self._open.values()):
            if request.session == session and not (but_next_document and request.top_level):
                self._end(request)
                self._orphans[request.id] = request
                if request.pause:
                    self._driver.tell(RequestPaused(request))

    def release(
        self, request: Request, answer: Answer | None, headers: dict[str, str], *, pause_at_response: bool = False
    ) -> None:
        assert isinstance(request, _Request) and request.pause
        if self._driver.fetch_events.release(request):
            return
        pause, request.pause = request.pause, None
        params: Json = {"interceptResponse": True} if pause_at_response else {}
        method = "Fetch.continueRequest"
        if answer and answer.status:
            from http.client import responses

            method = "Fetch.fulfillRequest"
            params = {
                "responseCode": answer.status,
                "responsePhrase": responses.get(answer.status, "Status"),
                "responseHeaders": [{"name": name, "value": value} for name, value in answer.headers],
                "body": b64encode(answer.body).decode(),
            }
        elif answer:
            # An aborted navigation leaves the page as it is, where a failed one would show an error page.
            aborted = answer.source == "blocked" and request.kind == "Document"
            method, params = "Fetch.failRequest", {"errorReason": "Aborted" if aborted else "Failed"}
        elif headers:
            merged = {name.lower(): value for name, value in (pause.headers | headers).items()}
            params["headers"] = [{"name": name, "value": value} for name, value in merged.items()]
        self._unanswered.discard(request.pause_id)
        self._driver.connection.post(method, {"requestId": request.pause_id, **params})

    def close(self) -> None:
        """Drop what is paused, which the browser would send as it ends, and what is still on its way to be."""
        self._driver.browser.gone_frames = self._frames
        for pause_id in self._unanswered:
            self._drop(pause_id)

    def _drop(self, pause_id: str) -> None:
        self._driver.connection.post("Fetch.failRequest", {"requestId": pause_id, "errorReason": "Aborted"})

    def keep_bodies(self) -> None:
        for window in self._driver.windows:
            self._driver.post("Network.configureDurableMessages", window.session, maxTotalBufferSize=_KEPT_BYTES)

    def body(self, request: Request) -> bytes:
        assert isinstance(request, _Request)
        call = self._driver.connection.send("Network.getResponseBody", {"requestId": request.id}, request.session)
        try:
            self._driver.until(lambda: self._driver.connection.answered(call), self._driver.patience_s)
            content = self._driver.connection.take(call)
        except ProtocolError:
            return b""
        return b64decode(content["body"]) if content.get("base64Encoded") else str(content.get("body", "")).encode()

    def _requested(self, params: Json, session: str) -> None:
        details, kind = params["request"], params.get("type", "Other")
        self._driver.tell(HeadersSeen(details["headers"]))
        if redirected := self._open.get(params["requestId"]):
            self._sent(redirected, session, details, redirected=True)
            self._driver.fetch_events.match()
        if redirected or kind == "Preflight":
            return
        window = self._driver.window_of(session)
        maker: Literal["document", "worker", "browser"] = "document" if window else "worker"
        # A worker's script is fetched by the browser process.
        if kind == "Script" and not params.get("loaderId") if window else not self._driver.realms.has_begun(session):
            maker = "browser"
        request = self._open[params["requestId"]] = _request(details, kind, params["requestId"], session, maker)
        if window and kind == "Document" and params.get("frameId") == window.frame:
            request.top_level = True
            window.document_request = window.document_request or request
        self._sent(request, session, details, redirected=False)
        self._driver.tell(RequestMade(request))
        self._driver.fetch_events.match()
        if early := self._early_pauses.pop(request.id, None):
            self._paused(early, "")

    def _sent(self, request: Request, session: str, details: Json, *, redirected: bool) -> None:
        events, place = self._driver.fetch_events, (details["method"], details["url"])
        events.sent(request, place, by_service_worker=session in events.workers, redirected=redirected)

    def _paused(self, params: Json, session: str) -> None:
        details, known = params["request"], params.get("networkId")
        if params["frameId"] in self._driver.browser.gone_frames:
            self._drop(params["requestId"])
            return
        self._unanswered.add(params["requestId"])
        preflight = details["method"] == "OPTIONS" and header(details["headers"], "access-control-request-method")
        if preflight or known is None:
            request = _request(details, "Preflight" if preflight else "Other", "", session, "browser")
        elif known in self._open or known in self._orphans:
            request = self._open.get(known) or self._orphans[known]
        else:
            self._early_pauses[known] = params
            return
        if request.body is None:
            request.body = details.get("postData")
        at_response = "responseStatusCode" in params or "responseErrorReason" in params
        request.pause = Pause(details["method"], details["url"], details["headers"], at_response)
        request.pause_id = params["requestId"]
        self._driver.tell(RequestPaused(request))

    def _heard_from_server(self, params: Json, _session: str) -> None:
        self._driver.tell(HeadersSeen(params["headers"]))
        if request := self._open.get(params["requestId"]):
            request.from_server.append((params["statusCode"], params["headers"]))

    def _responded(self, params: Json, _session: str) -> None:
        if request := self._open.get(params["requestId"]):
            given = params["response"]
            request.response = Response(given["status"], given["statusText"], given["headers"], given["mimeType"])

    def _ended(self, params: Json, _session: str) -> None:
        if request := self._open.get(params["requestId"]):
            self._end(request)

    def _end(self, request: _Request) -> None:
        request.finished = True
        del self._open[request.id]
        self._driver.tell(RequestEnded(request))


def _request(
    details: Json, kind: str, name: str, session: str, maker: Literal["document", "worker", "browser"]
) -> _Request:
    return _Request(
        id=name,
        session=session,
        method=details["method"],
        url=details["url"],
        headers=details["headers"],
        body=details.get("postData"),
        body_follows=details.get("hasPostData", False) and "postData" not in details,
        kind=kind,
        rank=_PRIORITIES.index(details["initialPriority"]),
        maker=maker,
    )
