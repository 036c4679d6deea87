"""Finds the credentials in a trace."""

import re

from trace_ui.importing.archive import Test
from trace_ui.replay.secrets.finding import Secrets

_SECRET_FIELD = re.compile(r"passw|pwd|passphrase|passcode|secret|token|api.?key", re.I)
CHARACTER_KEY = re.compile(r"(Shift\+)?(.|Key.|Digit.)")
_TYPING = ("fill", "type", "keyboardType", "keyboardInsertText")


def credentials_in(test: Test) -> tuple[Secrets, list[str]]:
    """All of them, and those that the test types."""
    in_traffic = _from_traffic(test, Secrets())
    secrets, typed, on_secret = Secrets(), [], False
    for step in test.steps:
        if "selector" in step.params and step.method != "expect":
            on_secret = step.on_password or bool(_SECRET_FIELD.search(step.params["selector"]))
        elif step.method == "keyboardPress" and "Tab" in step.params["key"]:
            # Only a snapshot tells where that led.
            on_secret = not test.has_snapshots
        if step.method in _TYPING and (text := step.params.get("value") or step.params.get("text")):
            by_keys = step.method != "fill" and any(text in one for one in test.passwords)
            if on_secret or by_keys or text in test.passwords or in_traffic.disguise(text) != text:
                secrets.add(text, given=True)
                typed.append(text)
        elif step.method in ("press", "keyboardPress") and CHARACTER_KEY.fullmatch(step.params["key"]):
            step.on_password = on_secret or any(step.params["key"][-1] in one for one in test.passwords)
    for password in sorted(test.passwords, key=len, reverse=True):
        if not any(password in longer for longer in test.passwords - {password}):
            secrets.add(password)
    return _from_traffic(test, secrets), typed


def _from_traffic(test: Test, secrets: Secrets) -> Secrets:
    for step in test.steps:
        if step.method == "goto":
            secrets.add_address(step.params["url"])
        for cookie in step.params.get("cookies", ()) if step.method == "addCookies" else ():
            secrets.add_cookie(cookie["name"], cookie["value"], from_user=True)
    for exchange in test.exchanges:
        entry = exchange.entry
        for name, value in (*exchange.request_headers, *entry.headers):
            secrets.add_header(name, value)
        secrets.add_exchange(entry.url, entry.sent, "" if b"\0" in entry.body else entry.body.decode(errors="replace"))
    return secrets
