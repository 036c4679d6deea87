"""Calls to a browser and its events, on the caller's thread. Events are handled while a call waits for its answer."""

import time
from collections.abc import Callable

import msgspec

from trace_ui.driver.json_text import decode
from trace_ui.driver.protocol import Json
from trace_ui.driver.transport import Transport
from trace_ui.errors import BrowserGoneError, ReplayError

_POLL_S = 0.1


class ProtocolError(ReplayError):
    """The browser refused a call."""


class Connection:
    def __init__(self, transport: Transport, explain_exit: Callable[[], str]) -> None:
        self._transport = transport
        self._explain_exit = explain_exit
        self._last_id = 0
        self._answers: dict[int, Json | None] = {}
        self.on_event: Callable[[str, Json, str | None], None] | None = None
        """Gets the method, the parameters and the session. It may post, but must not wait."""

    def post(self, method: str, params: Json, session: str | None = None) -> int:
        """Send a call whose answer does not matter."""
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": params}
        if session:
            message["sessionId"] = session
        try:
            self._transport.send(msgspec.json.encode(message))
        except (OSError, ValueError) as error:
            raise BrowserGoneError(self._explain_exit()) from error
        return self._last_id

    def send(self, method: str, params: Json, session: str | None = None) -> int:
        """Send a call, and keep its answer for `take`."""
        call = self.post(method, params, session)
        self._answers[call] = None
        return call

    def answered(self, call: int) -> bool:
        return self._answers[call] is not None

    def take(self, call: int) -> Json:
        """The call's result, which is empty if it has not come."""
        answer = self._answers.pop(call) or {}
        if "error" in answer:
            # WebDriver BiDi has the words beside the error, and the DevTools protocol in it.
            words = answer["message"] if "message" in answer else answer["error"].get("message")
            raise ProtocolError(f"The browser refused a command: {words}.")
        result: Json = answer.get("result", {})
        return result

    def until(self, condition: Callable[[], object], limit_s: float) -> bool:
        """Handle messages until the condition holds, or the time is up."""
        deadline = time.monotonic() + limit_s
        while not condition():
            left_s = deadline - time.monotonic()
            if left_s <= 0:
                return False
            self._handle_one(min(left_s, _POLL_S))
        return True

    def _handle_one(self, timeout_s: float) -> None:
        try:
            data = self._transport.receive(timeout_s)
        except (OSError, ValueError) as error:
            raise BrowserGoneError(self._explain_exit()) from error
        if data is None:
            if self._transport.process.poll() is not None:
                raise BrowserGoneError(self._explain_exit())
            return
        message = decode(data)
        if "id" not in message:
            if self.on_event:
                self.on_event(message["method"], message.get("params", {}), message.get("sessionId"))
        elif message["id"] in self._answers:
            self._answers[message["id"]] = message
