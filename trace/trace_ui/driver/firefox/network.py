"""Joins what the page's process and Firefox's main process say of each request, and lets paused ones go on."""

from __future__ import annotations

from base64 import b64decode, b64encode
from dataclasses import dataclass
from http.client import responses
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote_to_bytes

from trace_ui.driver.events import Emitted, HeadersSeen, RequestEnded, RequestMade, RequestPaused
from trace_ui.driver.loading import START_LIMIT_S
from trace_ui.driver.protocol import Json
from trace_ui.driver.requests import BLANK, REDIRECTS, Answer, Pause, Request, Response, header, rank_of

if TYPE_CHECKING:
    from trace_ui.driver.firefox.driver import FirefoxDriver

_WORKER_SCRIPTS = ("worker", "sharedworker", "serviceworker")


@dataclass(eq=False, kw_only=True)
class _Request(Request):
    id: str
    awaited_by: set[str]
    """The processes that have yet to see its end: "main", and "page" if that one has it too."""
    latest: Pause
    answer: bytes | None = None
    saved_as: str | None = None
    """The name of the file, if a link with `download` asks for it."""


class Network:
    def __init__(self, driver: FirefoxDriver) -> None:
        self._driver = driver
        self._open: dict[str, _Request] = {}
        self._opened: dict[str, Json | None] = {}
        """In the order in which the page made them, with what the main process has said. None overtakes another."""
        driver.hear("trace:requestOpened", lambda params: self._opened.setdefault(params["id"]))
        driver.hear("trace:request", self._arrived)
        driver.hear("trace:response", self._responded)
        driver.hear("trace:requestEnded", self._ended)
        driver.hear("trace:requestDropped", self._dropped)
        driver.hear("trace:imageInAddress", self._image_in_address)
        driver.hear("trace:requestTaken", self._taken)

    def await_opened(self) -> None:
        """Wait until each request that the page has made has been told of."""
        if self._opened and not self._driver.until(lambda: not self._opened, START_LIMIT_S * 5):
            self._opened = {name: params for name, params in self._opened.items() if params}
            self._tell_opened()

    def release(
        self, request: Request, answer: Answer | None, headers: dict[str, str], *, pause_at_response: bool = False
    ) -> None:
        assert isinstance(request, _Request) and request.pause
        if self._driver.fetch_events.release(request):
            return
        request.pause = None
        params: Json = {"headers": headers, "pauseAtResponse": pause_at_response}
        if answer and answer.status:
            text, request.answer = responses.get(answer.status, "Status"), answer.body
            body = b64encode(answer.body).decode()
            params = {"answer": {"status": answer.status, "statusText": text, "headers": answer.headers, "body": body}}
            self._note_response(request, answer.status, text, dict(answer.headers))
        elif answer:
            # An aborted navigation leaves the page as it is, where a failed one would show an error page.
            aborted = answer.source == "blocked" and request.kind == "Document"
            params = {"failure": "NS_BINDING_ABORTED" if aborted else "NS_ERROR_CONNECTION_REFUSED"}
        self._driver.connection.post("trace:release", {"id": request.id, **params})

    def keep_bodies(self) -> None:
        self._driver.connection.post("trace:keepBodies", {})

    def body(self, request: Request) -> bytes:
        assert isinstance(request, _Request)
        return request.answer or b64decode(self._driver.call("trace:body", id=request.id)["body"])

    def hand_over(self, request: Request) -> None:
        """It has become a download, and is no longer the page's."""
        assert isinstance(request, _Request)
        self._seen_by("main", request.id)

    def taken(self, request: Request) -> None:
        assert isinstance(request, _Request)
        self._seen_by("page", request.id)

    def _image_in_address(self, params: Json) -> None:
        url = params["url"]
        header_part, _, data = url.partition(",")
        try:
            body = (
                b64decode(unquote_to_bytes(data) + b"==") if header_part.endswith("base64") else unquote_to_bytes(data)
            )
        except ValueError:
            return
        place = Pause("GET", url, {})
        request = _Request(method="GET", url=url, headers={}, kind="Image", id="", awaited_by=set(), latest=place)
        request.answer, request.finished = body, True
        self._note_response(request, 200, "OK", {"content-type": header_part.removeprefix("data:")})
        self._driver.tell(RequestMade(request))
        self._driver.tell(RequestEnded(request))

    def _arrived(self, params: Json) -> None:
        if request := self._open.get(params["id"]):
            request.response = request.answer = None
            self._reached(request, params, again=True)
        elif params["id"] in self._opened:
            self._opened[params["id"]] = params
            self._tell_opened()
        else:
            if params["kind"] == "Fetch" and not params["byServiceWorker"]:
                # Firefox's main process makes it, and the page's does not say when it has the answer.
                self._driver.tell(Emitted(None, {"unheld": "the frame in which a keepalive fetch is answered"}))
            self._begin(params, {"main"})

    def _tell_opened(self) -> None:
        while params := next(iter(self._opened.values()), None):
            del self._opened[params["id"]]
            self._begin(params, {"page"})

    def _begin(self, params: Json, awaited_by: set[str]) -> None:
        saved_as = params["savedAs"]
        kind, window = params["kind"] if saved_as is None else "Other", params["window"]
        maker: Literal["document", "worker", "browser"] = "document" if window else "worker"
        if kind == "Preflight" or saved_as is not None or params["destination"] in _WORKER_SCRIPTS:
            maker = "browser"
        request = self._open[params["id"]] = _Request(
            **{name: params[name] for name in ("id", "method", "url", "headers", "body")},
            kind=kind,
            saved_as=saved_as,
            rank=rank_of(kind),
            maker=maker,
            top_level=kind == "Document" and not params["frame"],
            awaited_by=awaited_by,
            latest=Pause(params["method"], params["url"], params["headers"]),
        )
        if kind == "Document":
            awaited_by.add("page")
            self._driver.navigations.requested((window, params["frame"]), request)
        self._reached(request, params, again=False)

    def _reached(self, request: _Request, params: Json, *, again: bool) -> None:
        driver = self._driver
        request.latest = Pause(params["method"], params["url"], params["headers"])
        driver.tell(HeadersSeen(params["headers"]))
        if not params["waits"] or params["byServiceWorker"]:
            place = params["method"], params["url"]
            driver.fetch_events.sent(request, place, by_service_worker=params["waits"], redirected=again)
        if not again and request.kind != "Preflight":
            driver.tell(RequestMade(request))
        driver.fetch_events.match()
        if params["waits"]:
            request.pause = request.latest
            if driver.aside:
                self.release(request, BLANK, {})
            driver.tell(RequestPaused(request))

    def _responded(self, params: Json) -> None:
        self._driver.tell(HeadersSeen(params["headers"]))
        if not (request := self._open.get(params["id"])):
            return
        if params["fromServer"]:
            request.from_server.append((params["status"], params["headers"]))
        self._note_response(request, params["status"], params["statusText"], params["headers"])
        if params["waits"]:
            latest = request.latest
            request.pause = Pause(latest.method, latest.url, latest.headers, at_response=True)
            self._driver.tell(RequestPaused(request))

    def _note_response(self, request: Request, status: int, text: str, headers: dict[str, str]) -> None:
        if not (status in REDIRECTS and header(headers, "location")):
            media_type = (header(headers, "content-type") or "").partition(";")[0].strip().lower()
            request.response = Response(status, text, headers, media_type)

    def _ended(self, params: Json) -> None:
        if (request := self._open.get(params["id"])) and params["error"]:
            self._driver.navigations.failed(request, params["error"])
            if request.saved_as is not None and not (request.response and request.response.status < 400):
                self._driver.saved.began(request.id, request.saved_as)
                self._driver.saved.ended(request.id, None)
        self._seen_by("main", params["id"])

    def _dropped(self, params: Json) -> None:
        self._ended({**params, "error": "NS_BINDING_ABORTED"})
        self._taken(params)

    def _taken(self, params: Json) -> None:
        if params["id"] in self._opened:
            del self._opened[params["id"]]
            self._tell_opened()
        self._seen_by("page", params["id"])

    def _seen_by(self, process: str, name: str) -> None:
        if request := self._open.get(name):
            request.awaited_by.discard(process)
            if not request.awaited_by:
                request.finished = True
                del self._open[name]
                self._driver.tell(RequestEnded(request))
