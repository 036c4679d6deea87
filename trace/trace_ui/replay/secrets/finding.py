"""Collects the secrets of one replay, and hides them in text."""

import contextlib
import html
import json
import os
import re
from base64 import b64decode, b64encode
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from trace_ui.builds.urls import is_secret_name
from trace_ui.errors import ReplayError
from trace_ui.scenario.base import FromEnv

HIDDEN = "[hidden]"

# A shorter secret is hidden only as a whole word, or it would be found in any text.
_SHORT = 4
# Under a name that suggests no credential, such a value is a setting, and hiding it would only garble the report.
_SETTING = re.compile(r".{0,5}|[A-Za-z][a-z]{0,9}", re.S)
_FLAGS = {"true", "false", "null", "none", "undefined", "bearer"}


class Secrets:
    def __init__(self) -> None:
        self._values: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def __bool__(self) -> bool:
        return bool(self._values)

    def resolve(self, text: str | FromEnv) -> str:
        if isinstance(text, str):
            return text
        if text.env not in os.environ:
            raise ReplayError(f"The scenario needs the environment variable {text.env}. Set it and run again.")
        self.add(os.environ[text.env])
        return text.prefix + os.environ[text.env]

    def add(self, value: str) -> None:
        if value.strip() and value not in self._values:
            self._values.add(value)
            self._pattern = None

    def add_typed(self, value: str) -> None:
        """A page that searches as the user types sends every beginning of it."""
        for end in range(min(_SHORT + 2, len(value)), min(len(value), 64) + 1):
            self.add(value[:end])
        self.add(value)

    def add_cookie(self, name: str, value: str) -> None:
        named = is_secret_name(name) and len(value) >= _SHORT and value.lower() not in _FLAGS
        if named or not _SETTING.fullmatch(value):
            self.add(value)
            self.add(unquote(value))

    def add_stored(self, name: str, value: str) -> None:
        if is_secret_name(name):
            self.add_cookie(name, value.strip('"'))
        self.add_fields_of(value)

    def add_header(self, name: str, value: str) -> None:
        if name.lower() in ("cookie", "set-cookie"):
            pairs = value.split(";") if name.lower() == "cookie" else [line.split(";")[0] for line in value.split("\n")]
            for pair in pairs:
                key, _, content = pair.partition("=")
                self.add_cookie(key.strip(), content.strip())
        elif is_secret_name(name):
            scheme, _, credentials = value.rpartition(" ")
            self.add_cookie(name, credentials)
            if scheme.lower() == "basic":
                with contextlib.suppress(ValueError):
                    self.add(b64decode(credentials).decode().partition(":")[2])

    def add_url(self, url: str) -> None:
        parts = urlsplit(url)
        self.add(unquote(parts.password or ""))
        for name, value in parse_qsl(f"{parts.query}&{parts.fragment}"):
            self.add_stored(name, value)

    def add_fields_of(self, body: str | bytes) -> None:
        """The values of JSON fields such as "accessToken"."""

        def note(pairs: list[tuple[str, object]]) -> None:
            for name, value in pairs:
                if isinstance(value, str) and is_secret_name(name):
                    self.add_cookie(name, value)

        with contextlib.suppress(ValueError, RecursionError):
            json.loads(body, object_pairs_hook=note)

    def hide(self, text: str) -> str:
        """Replaces each secret, also where it is escaped for a URL, JSON or HTML, or is in base64."""
        if not self._values:
            return text
        if self._pattern is None:
            forms = sorted({form for value in self._values for form in _forms(value)}, key=len, reverse=True)
            choices = (re.escape(form) if len(form) >= _SHORT else rf"(?<!\w){re.escape(form)}(?!\w)" for form in forms)
            self._pattern = re.compile("|".join(choices))
        return self._pattern.sub(HIDDEN, text)


def _forms(value: str) -> set[str]:
    raw = value.encode(errors="replace")
    forms = {value, " ".join(value.split()), html.escape(value), html.escape(value, quote=False)}
    forms |= {json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]}
    # As Python, encodeURIComponent, URLSearchParams, and the browser in a query and in a path escape it.
    forms |= {quote(raw, safe) for safe in ("", "!'()*", "!$%&()*+,/:;=?@[\\]^`{|}", "!$%&'()*+,/:;=@[]")}
    forms |= {quote_plus(raw), quote_plus(raw, "*").replace("~", "%7E")}
    if len(raw) >= _SHORT:
        forms.add(b64encode(raw).decode().rstrip("="))
    return forms
