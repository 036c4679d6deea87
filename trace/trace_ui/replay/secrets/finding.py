"""Tells the credentials of one replay from its data.

A credential is what the user signs in with, what the page sends to prove who it is, and what is named as one.
"""

import contextlib
import json
import os
import re
from base64 import b64decode
from collections.abc import Iterator
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from trace_ui.builds.urls import may_name_credential, names_credential
from trace_ui.errors import ReplayError
from trace_ui.replay.secrets.hiding import HIDDEN, SHORT, STAND_IN, blot, finder, forms, restored, stand_ins
from trace_ui.scenario.base import PASSWORD_VARIABLE, FromEnv

ENV = "env_"
"""Begins the label of a credential that a replay reads from the environment."""

_RANDOM = re.compile(r"(?=\S{12,}$).*?(?:(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8}|[a-z\d]{20})", re.I)
_WORDS = re.compile(r".{0,5}|[^\W\d_]+|.*\s.*|/.*|\w+://.*", re.S)
_FLAGS = {"true", "false", "null", "none", "undefined", "bearer", "deleted"}
_JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.([\w-]{8,})")
_HTML_FIELD = re.compile(r"""name=["']?([\w.-]+)["']?\s[^<>]{0,200}?(?:value|content)=["']?([^"'\s>]+)""")
_FORM_PART = re.compile(r'; name="([^"]*)"\r\n\r\n(.*)\r\n')


class Secrets:
    def __init__(self, spelled: str = "", path: str = "", needed: str = "", made_up: str = "") -> None:
        """`spelled` is the scenario's text. In `needed`, the part that faces the real app, a stand-in would not do."""
        self.given: dict[str, str] = {}
        """By label, the values that another replay would have too, so that their stand-ins can be turned back."""
        self._path = unquote(path)
        self._needed = unquote(needed)
        self._spelled = spelled
        self._made_up = made_up
        self._labels: dict[str, str] = {}
        self._doubtful: set[str] = set()
        """Only a name such as `token` speaks for these."""
        self._data: set[str] = set()
        self._parts: dict[str, str] = {}
        """Hidden in reports only: the beginnings of what was typed, with the whole."""
        self._sent_parts: set[str] = set()
        self._cache: tuple[dict[str, str], re.Pattern[str], re.Pattern[str]] | None = None

    def __bool__(self) -> bool:
        return bool(self._labels)

    def resolve(self, text: str | FromEnv) -> str:
        if isinstance(text, str):
            return text
        if text.env not in os.environ:
            raise ReplayError(f"The scenario needs the environment variable {text.env}. Set it and run again.")
        self.add(os.environ[text.env], ENV + text.env, given=True)
        return text.prefix + os.environ[text.env]

    def add(self, value: str, name: str = ENV + PASSWORD_VARIABLE, *, given: bool = False) -> None:
        if not value.strip() or STAND_IN.search(value):
            return
        name = re.sub(r"\W", "_", name, flags=re.A)
        if value in self._doubtful:
            self._doubtful.remove(value)
            self._cache = None
        if value not in self._labels:
            labels = (f"{name}_{number}" if number > 1 else name for number in count(1))
            taken = set(self._labels.values())
            self._labels[value] = next(label for label in labels if label not in taken)
            self._cache = None
        if given:
            self.given[self._labels[value]] = value
            self.given.setdefault(name, value)

    def variable(self, value: str) -> str | None:
        """The environment variable from which a saved scenario is to read this credential."""
        label = self._labels.get(value, "")
        return label.removeprefix(ENV) if label.startswith(ENV) else None

    def add_typed(self, value: str) -> None:
        """A page that searches as the user types sends every beginning of it."""
        self.add(value, given=True)
        if value in self._labels:
            self._parts |= {value[:end]: value for end in range(SHORT + 2, min(len(value), 65))}
            self._cache = None

    def add_cookie(self, name: str, value: str, *, from_user: bool = False) -> None:
        """A cookie under any name may be the session's. A setting is short or readable, or the scenario says it."""
        named = re.search(r"sess|auth|token", name, re.I) and not _WORDS.fullmatch(value)
        unreadable = _RANDOM.match(value) or (from_user and len(value) >= 12)
        if named or may_name_credential(name) or (unreadable and unquote(value) not in self._spelled):
            self._add_proof(f"cookie_{name}", unquote(value).strip('"'), given=True)
            self._add_proof(f"cookie_{name}", value, given=True)
        self._add_fields(unquote(value), certain=True)

    def add_stored(self, name: str, value: str) -> None:
        if may_name_credential(name) and not value.startswith(("{", "[")):
            self._add_proof(f"stored_{name}", value.strip('"'), given=True)
        self._add_fields(json.dumps({name: value}), certain=False)

    def add_header(self, name: str, value: str) -> None:
        if name.lower() in ("cookie", "set-cookie"):
            pairs = value.split(";") if name.lower() == "cookie" else [line.split(";")[0] for line in value.split("\n")]
            for pair in pairs:
                key, _, content = pair.partition("=")
                self.add_cookie(key.strip(), content.strip())
        elif may_name_credential(name):
            scheme, _, credentials = value.rpartition(" ")
            self._add_proof(name.lower(), credentials)
            if scheme.lower() == "basic":
                with contextlib.suppress(ValueError):
                    self._add_proof("password", b64decode(credentials).decode().partition(":")[2])

    def add_address(self, url: str) -> None:
        """Of the build, as the user gave it."""
        parts = urlsplit(url)
        self.add(unquote(parts.password or ""), "address_password", given=True)
        for name, value in parse_qsl(f"{parts.query}&{parts.fragment}"):
            if may_name_credential(name):
                self._add_proof(f"address_{name}", value, given=True)

    def add_request(self, url: str, body: str | None = None) -> bool:
        """True if it signs in or renews a sign-in: its body has a password, a refresh token or the like."""
        parts = urlsplit(url)
        self.add(unquote(parts.password or ""), "password")
        self._add_fields(f"{parts.query}&{parts.fragment.rpartition('?')[2]}", certain=False)
        self._add_fields(body or "", certain=False)
        sent = [(name, value) for text in (parts.query, body or "") for name, value, _ in _fields(text)]
        for value in (unquote(parts.path), *(value for _, value in sent)):
            part = max((part for part in self._parts if part in value), key=len, default=None)
            if part and self._parts[part] not in value and part not in self._sent_parts:
                self._sent_parts.add(part)
                self._cache = None
        return any(names_credential(name) and not re.search("[cx]srf|apikey", name, re.I) for name, _ in sent)

    def add_exchange(self, url: str, body: str | None, answer: str) -> None:
        signs_in, asked, known = self.add_request(url, body), unquote(url) + (body or ""), self._data & self._doubtful
        for name, value, in_rows in _fields(answer):
            if in_rows and not signs_in and not names_credential(name):
                # What the answer only repeats from the request, as a link to the next page does, proves nothing.
                found = (value, *(item for _, item in parse_qsl(value.partition("?")[2])))
                self._data |= {item for item in found if not _WORDS.fullmatch(item) and item not in asked}
            elif signs_in or name != "key":
                self._add_field(name, value, certain=signs_in and not in_rows)
        if known != self._data & self._doubtful:
            self._cache = None

    def hide(self, text: str) -> str:
        """For a report."""
        return self._patterns()[2].sub(HIDDEN, text)

    def disguise(self, text: str) -> str:
        """For a file that is to be replayed: each credential becomes a stand-in of its own."""
        replacements, pattern, _ = self._patterns()
        return pattern.sub(lambda found: replacements.get(found[0], found[0]), text)

    def blot(self, content: bytes) -> bytes:
        """As `disguise`, for binary data, in which every length must stay as it is."""
        replacements, pattern, _ = self._patterns()

        def blotted(found: re.Match[str]) -> str:
            length = len(found[0].encode(errors="surrogateescape"))
            return blot(list(replacements).index(found[0]), length) if found[0] in replacements else found[0]

        return pattern.sub(blotted, content.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def reveal(self, text: str) -> str:
        """Turns back the stand-ins whose credentials this replay has."""
        return STAND_IN.sub(lambda one: restored(one, self.given[one[1]]) if one[1] in self.given else one[0], text)

    def _add_fields(self, text: str, *, certain: bool) -> None:
        for name, value, _ in _fields(text):
            self._add_field(name, value, certain=certain)

    def _add_field(self, name: str, value: str, *, certain: bool) -> None:
        """With `certain`, the place is one where `token` can only mean a credential."""
        random = _RANDOM.match(value) and "://" not in value
        if names_credential(name) or (certain and may_name_credential(name)):
            if random or not _WORDS.fullmatch(value):
                self._add_proof(name, value)
        elif _JWT.fullmatch(value) or (may_name_credential(name) and (random or _is_token(name, value))):
            # What the scenario's author wrote down is data, but for a sign-in link that it starts at.
            written = value in self._spelled and (name == "key" or value not in self._path)
            if (kept := _secret_part(value)) not in self._labels and not (written and kept == value):
                self._add_proof(name, value)
                self._doubtful.add(kept)

    def _add_proof(self, name: str, value: str, *, given: bool = False) -> None:
        setting = given and re.fullmatch(r"[A-Za-z-]{,11}", value) and value in self._spelled
        if setting or len(value) < SHORT or value.lower() in _FLAGS:
            return
        if value in self._needed and value not in self._made_up and not given:
            self.add(value, f"{ENV}TRACE_{name.upper()}")
        elif value not in self._labels or value in self._doubtful:
            self.add(secret := _secret_part(value), name, given=given)
            if secret != value and value not in self._parts:
                self._parts[value], self._cache = value, None
        elif given:
            self.add(value, name, given=True)

    def _patterns(self) -> tuple[dict[str, str], re.Pattern[str], re.Pattern[str]]:
        if self._cache is None:
            replacements: dict[str, str] = {}
            for part in self._sent_parts:
                replacements |= stand_ins(part, self._labels[self._parts[part]], beginning=True)
            for value, label in self._labels.items():
                if not (value in self._doubtful and value in self._data):
                    replacements |= stand_ins(value, label)
            parts = (form for part in self._parts for form in forms(part))
            self._cache = replacements, finder(replacements), finder({*replacements, *parts})
        return self._cache


def _is_token(name: str, value: str) -> bool:
    return name.lower().endswith("token") and len(value) >= 10 and not _WORDS.fullmatch(value)


def _secret_part(value: str) -> str:
    """A page reads a JSON Web Token's claims, which are worth nothing without its signature."""
    return token[1] if (token := _JWT.fullmatch(value)) else value


def _fields(text: str) -> Iterator[tuple[str, str, bool]]:
    """The named texts in JSON, a form or HTML, each with whether it is in or beside a list of rows."""
    try:
        yield from list(_json_fields("", json.loads(text), in_rows=False))
    except (ValueError, RecursionError):
        form = [] if re.search(r"[\s<]", text) else parse_qsl(text)
        for name, value in (*form, *_FORM_PART.findall(text), *_HTML_FIELD.findall(text)):
            yield from _json_fields(name, value, in_rows=False)


def _json_fields(name: str, value: Any, *, in_rows: bool) -> Iterator[tuple[str, str, bool]]:
    if isinstance(value, dict):
        beside_rows = any(isinstance(item, list) and item and isinstance(item[0], dict) for item in value.values())
        for key, item in value.items():
            yield from _json_fields(key, item, in_rows=in_rows or beside_rows)
    elif isinstance(value, list):
        for item in value:
            yield from _json_fields(name, item, in_rows=in_rows or isinstance(item, dict))
    elif isinstance(value, str):
        yield name, value, in_rows
        if value.startswith(("{", "[")):
            with contextlib.suppress(ValueError):
                yield from _json_fields(name, json.loads(value), in_rows=in_rows)
        elif not in_rows and re.match(r"(https?:/)?/\S*[?#]", value):
            yield from ((key, item, False) for key, item in parse_qsl(re.sub(r"[?#]", "&", value)))
