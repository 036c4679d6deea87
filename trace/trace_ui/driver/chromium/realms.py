"""Documents and workers: getting scripts into them first, calling them, and hearing from them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from trace_ui.driver.events import Emitted, Logged, RealmBegan, RealmEnded, Thrown
from trace_ui.driver.json_text import decode
from trace_ui.driver.protocol import Json, Scripts
from trace_ui.errors import ReplayError

if TYPE_CHECKING:
    from trace_ui.driver.chromium.driver import ChromiumDriver

# The driver's messages wait while a navigation is under way. A prompt is the one way for a document to ask it and get
# an answer before the page's first script. A sandbox without allow-modals answers null.
_BIRTH_PROMPT = "__traceBirth"
_BIRTH = f'globalThis.__traceBirth = () => JSON.parse(prompt("{_BIRTH_PROMPT}") ?? "null");'


class _Realm(NamedTuple):
    session: str
    context: int | None = None
    """The execution context of a document. A worker has only one."""
    frame: str | None = None


class Realms:
    def __init__(self, driver: ChromiumDriver) -> None:
        self._driver = driver
        self._realms: dict[str, _Realm] = {}
        self._sources: list[str] = []
        self._scripts = Scripts("")
        driver.hear("Runtime.executionContextCreated", self._document_began)
        driver.hear("Runtime.executionContextDestroyed", self._document_ended)
        driver.hear("Runtime.executionContextsCleared", self._documents_ended)
        driver.hear("Runtime.bindingCalled", self._emitted)
        driver.hear("Runtime.exceptionThrown", self._thrown)
        driver.hear("Runtime.exceptionRevoked", self._handled_after_all)
        driver.hear("Runtime.consoleAPICalled", self._logged)
        driver.hear("Debugger.paused", self._worker_paused)
        if not driver.browser.headed:
            driver.hear("Page.javascriptDialogOpening", self._answer_dialog)

    def watch(self, session: str) -> None:
        """A new window's."""
        self._driver.post("Page.enable", session)
        self._listen(session)
        for source in self._sources:
            self._driver.post("Page.addScriptToEvaluateOnNewDocument", session, source=source, runImmediately=True)

    def adopt(self, kind: str, session: str) -> None:
        """Something other than a window is about to start."""
        driver = self._driver
        if kind.endswith("worker") and self._scripts.worker:
            driver.sessions.add(session)
            self._listen(session)
            driver.network.watch(session)
            if kind == "service_worker" and driver.setup.frozen:
                driver.fetch_events.workers.add(session)
            driver.post("Debugger.enable", session)
            # A worker has no setTimeout yet when it is attached, so the clock goes in just before its first script.
            driver.post("Debugger.setInstrumentationBreakpoint", session, instrumentation="beforeScriptExecution")
        elif kind == "iframe":
            driver.tell(Emitted(None, {"unheld": "an iframe in a process of its own"}))

    def forget(self, session: str) -> None:
        self._end(lambda realm: realm.session == session)

    def has_begun(self, worker_session: str) -> bool:
        return worker_session in self._realms

    def in_frame(self, frame: str | None) -> str | None:
        return next((name for name, realm in self._realms.items() if frame and realm.frame == frame), None)

    def install(self, scripts: Scripts) -> None:
        source = scripts.document
        if scripts.worker:
            self._scripts, source = scripts, _BIRTH + source
        self._sources.append(source)
        for window in self._driver.windows:
            self._driver.post("Page.addScriptToEvaluateOnNewDocument", window.session, source=source)

    def syntax_error(self, source: str) -> str | None:
        session = self._driver.windows[0].session
        compiled = self._driver.call(
            "Runtime.compileScript", session, expression=source, sourceURL="", persistScript=False
        )
        return _exception_text(compiled["exceptionDetails"]) if "exceptionDetails" in compiled else None

    def evaluate(self, realm: str, expression: str) -> str | None:
        text: str | None = self._evaluate(realm, expression).get("value")
        return text

    def inside(self, realm: str, iframe_expression: str) -> str | None:
        handle = self._evaluate(realm, iframe_expression).get("objectId")
        if handle is None or realm not in self._realms:
            return None
        session = self._realms[realm].session
        node = self._driver.call("DOM.describeNode", session, objectId=handle).get("node", {})
        self._driver.post("Runtime.releaseObject", session, objectId=handle)
        return self.in_frame(node.get("frameId"))

    def _evaluate(self, name: str, expression: str) -> Json:
        if (realm := self._realms.get(name)) is None:
            return {}
        params = {"expression": expression, "awaitPromise": True, **({"uniqueContextId": name} if realm.frame else {})}
        call = self._driver.connection.send("Runtime.evaluate", params, realm.session)
        answer = self._driver.result(call, lambda: name not in self._realms)
        if "exceptionDetails" in answer:
            raise ReplayError(f"The page could not be measured: {_exception_text(answer['exceptionDetails'])}")
        result: Json = answer.get("result", {})
        return result

    def _listen(self, session: str) -> None:
        self._driver.post("Runtime.enable", session)
        # Or every Error costs a second stack trace, and a framework in development makes one for each element.
        self._driver.post("Runtime.setMaxCallStackSizeToCapture", session, size=0)
        self._driver.post("Runtime.addBinding", session, name="__traceEmit")
        self._driver.post("Target.setAutoAttach", session, autoAttach=True, waitForDebuggerOnStart=True, flatten=True)

    def _end(self, ended: Callable[[_Realm], object]) -> None:
        for name in [name for name, realm in self._realms.items() if ended(realm)]:
            del self._realms[name]
            self._driver.tell(RealmEnded(name))

    def _document_began(self, params: Json, session: str) -> None:
        context = params["context"]
        details, window = context.get("auxData", {}), self._driver.window_of(session)
        if window and details.get("isDefault"):
            frame = details["frameId"]
            self._end(lambda realm: realm.frame == frame)
            self._realms[context["uniqueId"]] = _Realm(session, context["id"], frame)
            self._driver.tell(RealmBegan(context["uniqueId"], window, top=frame == window.frame))

    def _document_ended(self, params: Json, _session: str) -> None:
        ended = self._realms.get(params["executionContextUniqueId"])
        self._end(lambda realm: realm is ended)

    def _documents_ended(self, _params: Json, session: str) -> None:
        self._end(lambda realm: realm.session == session and realm.frame)

    def _worker_paused(self, _params: Json, session: str) -> None:
        assert self._scripts.worker
        self._driver.post("Runtime.evaluate", session, expression=self._scripts.worker())
        self._driver.post("Debugger.disable", session)
        self._realms[session] = _Realm(session)
        self._driver.tell(RealmBegan(session, None))

    def _emitted(self, params: Json, session: str) -> None:
        context = (params["executionContextId"], None)
        names = (name for name, realm in self._realms.items() if realm.session == session and realm.context in context)
        self._driver.tell(Emitted(next(names, None), decode(params["payload"])))

    def _thrown(self, params: Json, session: str) -> None:
        details = params["exceptionDetails"]
        self._driver.tell(Thrown((session, details["exceptionId"]), _exception_text(details)))

    def _logged(self, params: Json, _session: str) -> None:
        if params["type"] == "error":
            self._driver.tell(Logged(_console_text(params["args"])))

    def _handled_after_all(self, params: Json, session: str) -> None:
        self._driver.tell(Thrown((session, params["exceptionId"]), None))

    def _answer_dialog(self, params: Json, session: str) -> None:
        ours = params["message"] == _BIRTH_PROMPT
        answer = json.dumps(self._scripts.birth()) if ours else params.get("defaultPrompt", "")
        self._driver.post("Page.handleJavaScriptDialog", session, accept=True, promptText=answer)


def _console_text(args: list[Json]) -> str:
    """As the console shows them: the first may have places, such as %s, for the others."""
    first, *rest = map(_value_text, args or [{"type": ""}])

    def filled(place: re.Match[str]) -> str:
        text = rest.pop(0) if rest else place[0]
        return "" if place[0] == "%c" else text

    return " ".join([re.sub(r"%[sdifoOc]", filled, first), *rest])


def _value_text(value: Json) -> str:
    if "preview" in value and "subtype" not in value:
        return "{" + ", ".join(f"{one['name']}: {one.get('value')}" for one in value["preview"]["properties"]) + "}"
    plain = value.get("description", value.get("value", value.get("subtype", value["type"])))
    return (plain if isinstance(plain, str) else json.dumps(plain)).partition("\n    at ")[0]


def _exception_text(details: Json) -> str:
    """What was thrown, without its stack."""
    thrown = details.get("exception", {})
    text = thrown.get("description") or thrown.get("value") or details["text"]
    return str(text).partition("\n    at ")[0]
