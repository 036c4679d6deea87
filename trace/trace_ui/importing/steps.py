"""A test's steps as a scenario's actions."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from pydantic import ValidationError

from trace_ui.errors import TraceError
from trace_ui.explore.crawling.links import path_in_build
from trace_ui.explore.naming import TargetNames, Way
from trace_ui.importing.archive import Json, Step, Test
from trace_ui.importing.assertions import expression_of
from trace_ui.importing.credentials import CHARACTER_KEY
from trace_ui.importing.selectors import UnsupportedError, target_of
from trace_ui.recording.model import FRAME_MS
from trace_ui.scenario.actions import AWAIT_TARGET_MS, MODELS
from trace_ui.scenario.base import MAX_DURATION_MS
from trace_ui.scenario.context import Context
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.requirements import AtCheckpoint

# They leave nothing to carry over, but for the time that they took.
_WAITS = ("waitForTimeout", "waitForEventInfo", "__waitInfo__")
_BOOKKEEPING = re.compile(r"newPage|newContext|dispose|updateSubscription|setDefault\w+|tracing\w+|bringToFront")
_PLAIN = {"goBack": "back", "goForward": "forward", "reload": "reload"}
_CONTEXT = {"colorScheme": "colorScheme", "locale": "locale", "timezoneId": "timezone", "isMobile": "mobile"}
_CONTEXT |= {"deviceScaleFactor": "deviceScaleFactor", "reducedMotion": "reducedMotion"}
_ADVICE = {
    "setNetworkInterceptionPatterns": 'a route is the test\'s own code. Write a "network" rule, or import with --har',
    "addCookies": "cookies are never saved. Give --storage-state",
    "setExtraHTTPHeaders": 'headers may be credentials. Write them under "headers"',
}


class Translation:
    def __init__(self, test: Test, folder: Path, build_url: str | None, hide: Callable[[str], str]) -> None:
        """`folder` is where the scenario is to be saved."""
        self.left_out: list[str] = []
        self._test, self._folder, self._build_url, self._hide = test, folder, build_url, hide
        self._names = TargetNames()
        self._actions: list[Json] = []
        self._requirements: list[Json] = []
        self._fields: Json = {}
        self._first: Step | None = None
        self._origin = ""
        self._now_ms = 0.0
        self._closed_popups = 0
        options = test.header.get("options", {})
        self._base_url = options.get("baseURL") or ""
        self._context: Json = {}
        sent = (one.request_headers for one in test.exchanges)
        languages = (value for headers in sent for name, value in headers if name.lower() == "accept-language")
        self._configure({"locale": next(languages, "en-US").split(",")[0]} | options)
        if options.get("viewport"):
            self._fields["viewport"] = options["viewport"]
        for step in test.steps:
            self._carry(step)
        for step in test.elsewhere:
            if not (_BOOKKEEPING.fullmatch(step.method) or step.method in (*_WAITS, "close")):
                self._leave_out(step, "it is not about the page that the scenario follows")

    def scenario(self, **fields: Any) -> Scenario:
        if not self._first:
            raise TraceError(f"The test opens no page that Trace can. {' '.join(self.left_out[:1])}")
        parts = {"context": self._context, "targets": self._names.declared}
        given = self._fields | {key: value for key, value in parts.items() if value} | fields
        return Scenario.model_validate(given | {"actions": self._actions, "requirements": self._requirements})

    def _configure(self, options: Json) -> None:
        for theirs, ours in _CONTEXT.items():
            if (value := options.get(theirs)) is not None:
                value = value == "reduce" if ours == "reducedMotion" else value
                # Such as "no-preference", which is Trace's default too.
                with suppress(ValidationError):
                    if Context.model_validate({ours: value}).model_dump() != Context().model_dump():
                        self._context[ours] = value

    def _carry(self, step: Step) -> None:
        if _BOOKKEEPING.fullmatch(step.method) or step.method in _WAITS:
            return
        try:
            actions = self._translated(step)
            for action in actions:
                MODELS[action["kind"]].model_validate(action)
        except UnsupportedError as why:
            self._leave_out(step, str(why))
        except ValidationError as error:
            self._leave_out(step, f"Trace does not take its {'.'.join(map(str, error.errors()[0]['loc'][:1]))}")
        else:
            if actions:
                # What a step waits for is waited for again, so only an input comes at its time in the trace.
                is_input = any(MODELS[action["kind"]].effect != "watches" for action in actions)
                self._pause_until(step.input_ms or step.start_ms)
                self._now_ms = max(self._now_ms, (is_input and step.input_ms) or step.end_ms)
                self._actions += actions

    def _pause_until(self, time_ms: float) -> None:
        if (pause_ms := round(time_ms - self._now_ms)) >= FRAME_MS:
            self._actions.append({"kind": "wait", "ms": min(pause_ms, MAX_DURATION_MS)})

    def _leave_out(self, step: Step, why: str) -> None:
        # A title may quote what was typed.
        what = step.title if step.is_assertion and step.title else f"{step.owner}.{step.method}"
        where = f" on {step.params['selector']}" if "selector" in step.params else ""
        self.left_out.append(f"{self._hide(what + where)[:200]}: {why}.")

    def _target(self, selector: str) -> str:
        return target_of(selector, self._names, self._hide)

    def _address(self, url: str) -> str:
        """From the path on."""
        parts = urlsplit(urljoin(self._base_url, url))
        origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        if parts.scheme not in ("http", "https", "file") or origin != (self._origin or origin):
            raise UnsupportedError("its address is outside the app")
        self._origin = origin
        path = "/" + parts.path.rpartition("/")[2] if parts.scheme == "file" else parts.path or "/"
        return parts._replace(scheme="", netloc="", path=path).geturl()

    def _path(self, url: str) -> str:
        address, fragment = self._address(url), urlsplit(url).fragment
        below = self._build_url and path_in_build(self._build_url, urljoin(self._build_url, address))
        return below.partition("#")[0] + f"#{fragment}" * bool(fragment) if below else address

    def _translated(self, step: Step) -> list[Json]:
        params, method = step.params, step.method
        if step.failed and method != "expect":
            raise UnsupportedError("it failed in the test")
        if self._first is None:
            self._set_up(step)
            return []
        if method == "close":
            opened = sum(time_ms < step.start_ms for time_ms in self._test.popups.values())
            if step.owner != "Page" or opened <= self._closed_popups:
                return []
            self._closed_popups += 1
            return [{"kind": "close", "mayMiss": True}]
        if step.page and self._first.page and step.page not in (self._first.page, *self._test.popups):
            raise UnsupportedError("it is in a second tab that the test opened")
        if step.on_password and CHARACTER_KEY.fullmatch(params.get("key", "")):
            raise UnsupportedError("the key may be part of a password")
        match method:
            case "goto":
                return [{"kind": "goto", "path": self._path(params["url"])}]
            case "goBack" | "goForward" | "reload":
                return [{"kind": _PLAIN[method]}]
            case "setViewportSize":
                return [{"kind": "resize", **params["viewportSize"]}]
            case "keyboardPress":
                return [{"kind": "press", "key": params["key"]}]
            case "keyboardType" | "keyboardInsertText":
                return [_typing(self._names.name(Way({"css": ":focus:not(:has(:focus))"}), "focused"), params)]
            case "mouseMove":
                return [{"kind": "move", "x": params["x"], "y": params["y"]}]
            case "mouseWheel":
                return [self._wheel(params)]
            case "dragAndDrop" if not params.keys() & {"sourcePosition", "targetPosition"}:
                return [
                    {"kind": "drag", "target": self._target(params["source"]), "to": self._target(params["target"])}
                ]
            case "expect":
                return self._assertion(step, params)
            case "waitForSelector":
                return self._assertion(step, params | {"expression": f"to.be.{params.get('state', 'visible')}"})
        if "selector" in params and (actions := self._on_element(step)) is not None:
            return actions
        raise UnsupportedError(_ADVICE.get(method, "Trace has no action for it"))

    def _set_up(self, step: Step) -> None:
        if step.method == "goto":
            self._fields |= {"path": path} if (path := self._path(step.params["url"])) != "/" else {}
            self._first, self._now_ms = step, step.end_ms
        elif step.method == "setViewportSize":
            self._fields["viewport"] = step.params["viewportSize"]
        elif step.method == "emulateMedia" and step.params.keys() <= _CONTEXT.keys():
            self._configure(step.params)
        else:
            raise UnsupportedError(_ADVICE.get(step.method, "it comes before the first page"))

    def _wheel(self, params: Json) -> Json:
        scroll = {"kind": "scroll", "dx": params["deltaX"], "dy": params["deltaY"]}
        if not any(MODELS[one["kind"]].device == "mouse" or one["kind"] == "click" for one in self._actions):
            return scroll
        # In quirks mode a bare :hover only matches links.
        innermost = Way({"css": "html, :hover:is(*)", "index": -1})
        return scroll | {"target": self._names.name(innermost, "under the pointer")}

    def _on_element(self, step: Step) -> list[Json] | None:
        params, method = step.params, step.method
        action: Json
        match method:
            case "check" | "uncheck" if step.input_ms is None:
                return self._assertion(step, params | {"expression": "to.be.checked", "isNot": method == "uncheck"})
            case "click" | "dblclick" | "tap" | "hover" | "check" | "uncheck" if params.get("clickCount", 1) <= 2:
                action = _pointing("click" if "check" in method else method, params)
            case "fill":
                action = {"kind": "fill", "text": params["value"]}
            case "type":
                action = _typing("", params)
            case "focus" | "press":
                action = {"kind": "focus"}
            case "selectOption" if params.get("options") and not any("index" in one for one in params["options"]):
                options = [next(iter(one.values())) for one in params["options"]]
                action = {"kind": "select", "option": options if len(options) > 1 else options[0]}
            case "setInputFiles":
                action = {"kind": "upload", "files": self._files(params)}
            case _:
                return None
        target = self._target(params["selector"])
        points = action["kind"] in ("click", "dblclick", "tap", "hover") and not params.get("force")
        # Playwright also takes an element that is transparent, so the action itself has the last word.
        ready = {"kind": "wait-for", "target": target, "state": "clickable" if points else "enabled", "mayMiss": True}
        waits = [ready | _patience(step)] * (method not in ("setInputFiles", "focus", "press"))
        trial = params.get("trial")
        keys = [{"kind": "press", "key": params["key"]}] if method == "press" else []
        return waits if trial else [*waits, action | {"target": target}, *keys]

    def _files(self, params: Json) -> list[str]:
        paths = [Path(name).resolve() for name in params.get("localPaths", ())]
        # A trace from elsewhere must not have this machine's other files sent to a server.
        if not paths or not all(path.is_relative_to(Path.cwd()) and path.is_file() for path in paths):
            raise UnsupportedError("its files are not in this folder")
        return [Path(os.path.relpath(path, self._folder.resolve())).as_posix() for path in paths]

    def _assertion(self, step: Step, params: Json) -> list[Json]:
        selector = params.get("selector", "")
        target = self._target(selector) if selector not in ("", ":root") else None
        kind = params["expression"].removeprefix("to.be.")
        if "enter-frame" in selector or step.page in self._test.popups:
            opposites = {"visible": "hidden", "attached": "detached", "enabled": "disabled"}
            opposites |= {value: key for key, value in opposites.items()}
            if kind not in opposites:
                raise UnsupportedError("an expression can't see into an iframe or another window")
            state = opposites[kind] if params.get("isNot") else kind
            return [{"kind": "wait-for", "target": target, "state": state} | _patience(step)]
        by_role = bool(getattr(self._names.declared.get(target or ""), "role", None))
        expression = expression_of(params, target, by_role, self._address)
        wait = {"kind": "wait-for", "expression": expression} | _patience(step)
        if step.method != "expect":
            return [wait]
        name = f"{len(self._requirements) + 1}: {target or 'page'} {'not ' * bool(params.get('isNot'))}"
        name += params["expression"].replace(".", " ")
        self._requirements.append(AtCheckpoint(checkpoint=name, expression=expression).as_written())
        return [wait | {"mayMiss": True}, {"kind": "checkpoint", "name": name}]


def _patience(step: Step) -> Json:
    timeout_ms = min(round(3 * (step.end_ms - step.start_ms), -3), MAX_DURATION_MS)
    return {"timeoutMs": timeout_ms} if timeout_ms > AWAIT_TARGET_MS and not step.failed else {}


def _pointing(kind: str, params: Json) -> Json:
    fields = {"at": params.get("position"), "modifiers": params.get("modifiers"), "button": params.get("button")}
    kind = "dblclick" if params.get("clickCount") == 2 else kind
    return {"kind": kind} | {key: value for key, value in fields.items() if value}


def _typing(target: str, params: Json) -> Json:
    delay = {"delayMs": params["delay"]} if params.get("delay") else {}
    return {"kind": "type", "target": target, "text": params["text"]} | delay
