"""Requests, as the inspector tells of them and pauses them in the page's process."""

from __future__ import annotations

from base64 import b64decode, b64encode
from dataclasses import dataclass
from http.client import responses
from typing import TYPE_CHECKING, Literal

from trace_ui.driver.connection import ProtocolError
from trace_ui.driver.events import HeadersSeen, RequestEnded, RequestMade, RequestPaused
from trace_ui.driver.protocol import Json
from trace_ui.driver.requests import BLANK, REDIRECTS, Answer, Pause, Request, Response, header, rank_of

if TYPE_CHECKING:
    from trace_ui.driver.webkit.driver import WebKitDriver

_KINDS = {"StyleSheet": "Stylesheet", "Beacon": "Ping"}


@dataclass(eq=False, kw_only=True)
class _Request(Request):
    id: str
    answer: bytes | None = None
    redirect: int | None = None
    """The host's key for the redirect at which it waits. Only a document's can."""
    moved_to: str | None = None


def _kind_and_maker(params: Json) -> tuple[str, Literal["document", "worker", "browser"]]:
    """The inspector calls a worker's scripts XHR. Only a secure origin is told what a request is for."""
    kind, purpose = params.get("type", "Other"), header(params["request"]["headers"], "sec-fetch-dest")
    callers = params["initiator"].get("stackTrace", {}).get("callFrames", [])
    if purpose == "worker" or (callers and callers[0]["functionName"] == "Worker"):
        return "Script", "browser"
    if kind == "XHR" and not callers and purpose != "empty":
        return "Script", "browser"
    return str(_KINDS.get(kind, kind)), "worker" if params.get("targetId") else "document"


class Network:
    def __init__(self, driver: WebKitDriver) -> None:
        self._driver = driver
        self._open: dict[str, _Request] = {}
        driver.hear("Network.requestWillBeSent", self._made)
        driver.hear("Network.requestIntercepted", self._paused)
        driver.hear("redirectAsked", self._redirect_asked)
        driver.hear("Network.responseReceived", self._responded)
        driver.hear("Network.loadingFinished", self._ended)
        driver.hear("Network.loadingFailed", self._ended)

    def release(
        self, request: Request, answer: Answer | None, headers: dict[str, str], *, pause_at_response: bool = False
    ) -> None:
        assert isinstance(request, _Request) and request.pause
        if pause_at_response:
            # It stays where it is, and goes to its server in its turn.
            return
        driver, pause, request.pause = self._driver, request.pause, None
        key, request.redirect = request.redirect, None
        if key is not None and answer and answer.status:
            driver.refuse("scripted-redirects", f"The answer to {request.place}")
        elif key is not None:
            driver.post("redirect", key=key, allowed=not answer)
        elif not answer:
            added = {"headers": pause.headers | headers} if headers else {}
            driver.post("Network.interceptWithRequest", requestId=request.id, **added)
        elif not answer.status:
            kind = "Cancellation" if answer.source == "blocked" and request.kind == "Document" else "General"
            driver.post("Network.interceptRequestWithError", requestId=request.id, errorType=kind)
        elif answer.status in REDIRECTS and header(dict(answer.headers), "location"):
            driver.refuse("scripted-redirects", f"The answer to {request.place}")
        else:
            request.answer, given = answer.body, dict(answer.headers)
            for line in (value for name, value in answer.headers if name.lower() == "set-cookie"):
                driver.post("set_cookie", line=line, url=pause.url)
            driver.post(
                "Network.interceptRequestWithResponse",
                requestId=request.id,
                content=b64encode(answer.body).decode(),
                base64Encoded=True,
                mimeType=(header(given, "content-type") or "text/plain").partition(";")[0].strip(),
                status=answer.status,
                statusText=responses.get(answer.status, "Status"),
                headers=given,
            )

    def time_out(self, url: str) -> None:
        paused = (one for one in self._open.values() if one.pause and one.kind == "XHR")
        if request := next((one for one in paused if one.url == url.partition("#")[0]), None):
            request.pause = None
            self._driver.post("Network.interceptRequestWithError", requestId=request.id, errorType="Timeout")

    def body(self, request: Request) -> bytes:
        assert isinstance(request, _Request)
        if request.answer is not None:
            return request.answer
        try:
            kept = self._driver.call("Network.getResponseBody", requestId=request.id)
        except ProtocolError:
            return b""
        return b64decode(kept["body"]) if kept["base64Encoded"] else str(kept["body"]).encode()

    def _made(self, params: Json) -> None:
        driver, sent = self._driver, params["request"]
        driver.tell(HeadersSeen(sent["headers"]))
        if request := self._open.get(params["requestId"]):
            request.moved_to = sent["url"]
            if redirect := params.get("redirectResponse"):
                request.from_server.append((redirect["status"], redirect["headers"]))
                driver.tell(HeadersSeen(redirect["headers"]))
            return
        kind, maker = _kind_and_maker(params)
        request = self._open[params["requestId"]] = _Request(
            id=params["requestId"],
            method=sent["method"],
            url=sent["url"].partition("#")[0],
            headers=sent["headers"],
            body=sent.get("postData"),
            kind=kind,
            rank=rank_of(kind),
            maker=maker,
            top_level=kind == "Document" and params["frameId"] == driver.main_frame,
        )
        if request.top_level:
            driver.navigations.requested(request)
        driver.tell(RequestMade(request))

    def _paused(self, params: Json) -> None:
        sent = params["request"]
        unknown = _Request(id=params["requestId"], method=sent["method"], url=sent["url"], headers=sent["headers"])
        request = self._open.get(params["requestId"], unknown)
        request.pause = Pause(sent["method"], sent["url"].partition("#")[0], sent["headers"])
        if self._driver.aside:
            self.release(request, BLANK, {})
        elif not request.url.startswith("http"):
            self.release(request, None, {})
        elif request.kind == "Ping":
            # The page's process crashes if a beacon that has been cancelled is let go.
            self._driver.navigations.once_started(lambda: self._driver.tell(RequestPaused(request)))
        else:
            self._driver.tell(RequestPaused(request))

    def _redirect_asked(self, params: Json) -> None:
        documents = [one for one in self._open.values() if one.kind == "Document" and not (one.pause or one.response)]
        # The host may ask before the inspector has told of it.
        if not (
            request := max(documents, key=lambda one: (one.moved_to == params["url"], one.top_level), default=None)
        ):
            self._driver.post("redirect", key=params["key"], allowed=False)
            return
        request.redirect, request.pause = params["key"], Pause(params["verb"], params["url"], request.headers)
        self._driver.tell(RequestPaused(request))

    def _responded(self, params: Json) -> None:
        said = params["response"]
        self._driver.tell(HeadersSeen(said["headers"]))
        if request := self._open.get(params["requestId"]):
            request.response = Response(said["status"], said["statusText"], said["headers"], said["mimeType"])
            if request.answer is None:
                request.from_server.append((said["status"], said["headers"]))

    def _ended(self, params: Json) -> None:
        # Only these have the cookies.
        self._driver.tell(HeadersSeen(params.get("metrics", {}).get("requestHeaders", {})))
        if request := self._open.pop(params["requestId"], None):
            if "errorText" in params:
                self._driver.navigations.failed(request, params["errorText"] or "it failed")
            request.finished, request.pause = True, None
            self._driver.tell(RequestEnded(request))
