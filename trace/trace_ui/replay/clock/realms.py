"""The page's documents and workers. Each has its own copy of the clock, and the driver keeps them together."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct, convert

from trace_ui.driver.chromium.connection import Json, ProtocolError, decode
from trace_ui.driver.chromium.tab import Tab
from trace_ui.errors import ReplayError
from trace_ui.page import scripts as script

MAX_REALMS = 200


class Status(Struct, rename="camel"):
    """What a realm reports after each call that lets its code run. page/realm.js explains the fields."""

    now: float = 0
    cause: int = -1
    next_due: float | None = None
    timers: tuple[tuple[int, float], ...] = ()
    mail: int = 0
    inbox: int = 0
    interrupted: bool = False
    stirred: bool = True
    wants_frame: bool = False
    painted: bool = False
    moving: bool = False
    fresh_animation: bool = False
    scrolls: int = 0
    mutated: bool = False
    loading: bool = False
    capturing: bool = False
    needs_display: bool = False


@dataclass(eq=False)
class Realm:
    session: str
    context: str | None = None
    """The execution context of a document. A worker has only one."""
    frame_id: str | None = None
    status: Status = field(default_factory=Status)
    gone: bool = False


class Realms:
    def __init__(self, tab: Tab, config: Json, birth: Callable[[], Json]) -> None:
        """`birth` gives the time, seed and cause with which a new document or worker starts."""
        self._tab = tab
        self._config = config
        self._birth = birth
        self._all: list[Realm] = []
        self.on_message: list[Callable[[Json], None]] = []
        """Hear what the page emits."""
        self.changes = 0
        """Goes up whenever a realm comes or goes."""
        self.mail = 0
        """How many messages are on their way between realms."""
        tab.on("Runtime.executionContextCreated", self._document_began)
        tab.on("Runtime.executionContextDestroyed", self._document_ended)
        tab.on("Runtime.executionContextsCleared", self._documents_ended)
        tab.on("Runtime.bindingCalled", self._heard)
        tab.on("Page.javascriptDialogOpening", self._answer_dialog)
        tab.on("Target.attachedToTarget", self._attached)
        tab.on("Target.detachedFromTarget", self._detached)
        tab.on("Debugger.paused", self._worker_paused)
        tab.post("Page.enable")
        tab.post("Runtime.enable")
        tab.post("Runtime.addBinding", name=script.BINDING)
        tab.post(
            "Page.addScriptToEvaluateOnNewDocument", source=script.program("document", {**config, "birth": birth()})
        )
        tab.post("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True)

    @property
    def all(self) -> list[Realm]:
        """Oldest first."""
        return list(self._all)

    @property
    def top(self) -> Realm:
        """The page's own document. Between two documents, one that is gone."""
        return self.in_frame(self._tab.frame_id) or Realm(self._tab.session, gone=True)

    def in_frame(self, frame_id: str | None) -> Realm | None:
        return next((realm for realm in self._all if realm.context and realm.frame_id == frame_id), None)

    def ask(self, realm: Realm, command: str, *args: object) -> Any:
        """Run one of the page script's commands. The answer is None if the realm is gone."""
        text = self._evaluate(realm, "call", command, args).get("value")
        return None if text is None else decode(text)

    def run(self, realm: Realm, command: str, *args: object) -> Status:
        """Run a command that answers with the realm's status."""
        return self.update(realm, self.ask(realm, command, *args) or {})

    def update(self, realm: Realm, report: Json) -> Status:
        realm.status = convert(report, Status)
        self.mail += realm.status.mail
        return realm.status

    def inside(self, realm: Realm, iframe_selector: str) -> Realm | None:
        """The document in one of this document's iframes."""
        handle = self._evaluate(realm, "handle", "iframe", (iframe_selector,)).get("objectId")
        if handle is None:
            return None
        node = self._tab.call("DOM.describeNode", objectId=handle)["node"]
        self._tab.post("Runtime.releaseObject", objectId=handle)
        return self.in_frame(node.get("frameId"))

    def _evaluate(self, realm: Realm, entry: str, command: str, args: tuple[object, ...]) -> Json:
        if realm.gone:
            return {}
        call = self._tab.send(
            "Runtime.evaluate",
            realm.session,
            expression=f"globalThis.__trace?.{entry}({json.dumps(command)}, {json.dumps(args)})",
            awaitPromise=True,
            **({"uniqueContextId": realm.context} if realm.context else {}),
        )
        try:
            answer = self._tab.result(call, unless=lambda: realm.gone)
        except ProtocolError:
            # The answer to a call into a closing document can come before the news that it closed.
            if self._tab.until(lambda: realm.gone, 1):
                return {}
            raise
        if "exceptionDetails" in answer:
            raise ReplayError(f"The page could not be measured: {exception_text(answer['exceptionDetails'])}")
        result: Json = answer.get("result", {})
        return result

    def _add(self, realm: Realm) -> None:
        self._all.append(realm)
        self.changes += 1
        if len(self._all) > MAX_REALMS:
            self._tab.failure = ReplayError(f"The page has more than {MAX_REALMS} iframes and workers, the limit.")

    def _remove(self, ended: Callable[[Realm], object]) -> None:
        for realm in [realm for realm in self._all if ended(realm)]:
            realm.gone = True
            self._all.remove(realm)
            self.changes += 1

    def _document_began(self, params: Json, session: str) -> None:
        context = params["context"]
        details = context.get("auxData", {})
        if session == self._tab.session and details.get("isDefault"):
            self._remove(lambda realm: realm.frame_id == details["frameId"])
            self._add(Realm(session, context["uniqueId"], details["frameId"]))

    def _document_ended(self, params: Json, _session: str) -> None:
        self._remove(lambda realm: realm.context == params["executionContextUniqueId"])

    def _documents_ended(self, _params: Json, session: str) -> None:
        self._remove(lambda realm: realm.session == session and realm.context)

    def _heard(self, params: Json, _session: str) -> None:
        message = decode(params["payload"])
        if "refusal" in message:
            self._tab.failure = ReplayError(message["refusal"])
        for listener in self.on_message:
            listener(message)

    def _answer_dialog(self, params: Json, _session: str) -> None:
        ours = params["message"] == script.BIRTH_PROMPT
        answer = json.dumps(self._birth()) if ours else params.get("defaultPrompt", "")
        self._tab.post("Page.handleJavaScriptDialog", accept=True, promptText=answer)

    def _attached(self, params: Json, _session: str) -> None:
        session = params["sessionId"]
        if params["targetInfo"]["type"] == "worker":
            self._tab.sessions.add(session)
            for domain in ("Runtime", "Network", "Debugger"):
                self._tab.post(f"{domain}.enable", session)
            self._tab.post("Runtime.addBinding", session, name=script.BINDING)
            self._tab.post("Target.setAutoAttach", session, autoAttach=True, waitForDebuggerOnStart=True, flatten=True)
            # A worker has no setTimeout yet when it is attached, so the clock goes in just before its first script.
            self._tab.post("Debugger.setInstrumentationBreakpoint", session, instrumentation="beforeScriptExecution")
        elif params["targetInfo"]["type"] == "iframe":
            for listener in self.on_message:
                listener({"unheld": "an iframe in a process of its own"})
        self._tab.post("Runtime.runIfWaitingForDebugger", session)

    def _worker_paused(self, _params: Json, session: str) -> None:
        source = script.program("worker", {**self._config, "birth": self._birth()})
        self._tab.post("Runtime.evaluate", session, expression=source)
        self._tab.post("Debugger.disable", session)
        self._add(Realm(session))

    def _detached(self, params: Json, _session: str) -> None:
        self._tab.sessions.discard(params["sessionId"])
        self._remove(lambda realm: realm.session == params["sessionId"])


def exception_text(details: Json) -> str:
    """The first line of what was thrown."""
    thrown = details.get("exception", {})
    text = thrown.get("description") or thrown.get("value") or details["text"]
    return str(text).partition("\n    at ")[0]
