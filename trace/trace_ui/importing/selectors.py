"""Playwright's selectors as Trace's targets."""

import json
import re
from collections.abc import Callable
from typing import Any

from trace_ui.explore.naming import TargetNames, Way

_STRING = r'"(?:\\.|[^"\\])*"'
_TEXT = rf"{_STRING}[is]?|/(?:\\.|[^/\\])*/[a-z]*"
_PART = re.compile(rf"(?:{_STRING}|(?<==)'(?:\\.|[^'\\])*'|\\.|(?!>>).)+|>>", re.S)
_OWN_PSEUDO_CLASSES = re.compile(
    r":(has-text|text(-is|-matches)?|visible|nth-match|(left|right)-of|above|below|near|light)(?![\w-])"
)


class UnsupportedError(Exception):
    """Why a step can't be carried over."""


def target_of(selector: str, names: TargetNames, hide: Callable[[str], str]) -> str:
    """Declares the target, and those that it is within."""
    frames: list[str] = []
    chain: list[dict[str, Any]] = []
    for part in (part.strip() for part in _PART.findall(selector) if part != ">>"):
        engine, body = _engine(part)
        if engine == "describe":
            continue
        if engine == "control" and body == "enter-frame":
            if not chain or any(one.keys() != {"css"} for one in chain):
                raise UnsupportedError("Trace finds an iframe by CSS only")
            frames.append(" ".join(one["css"] for one in chain))
            chain = []
        elif engine == "nth" and chain and "index" not in chain[-1]:
            chain[-1]["index"] = int(body)
        elif engine == "has-text" and chain and not chain[-1].keys() & {"index", "hasText"}:
            text, whole = _text(body)
            if whole:
                raise UnsupportedError("a target's hasText is never the whole text")
            chain[-1]["hasText"] = text
        else:
            chain.append(_locator(engine, body))
    name = ""
    for locator in chain:
        words = next(locator[key] for key in ("name", "hasText", *locator) if key in locator)
        place: dict[str, Any] = {"within": name} if name else {"frame": frames} if frames else {}
        name = names.name(Way(locator | place), hide(words))
    if not name:
        raise UnsupportedError("its locator names no element")
    return name


def _engine(part: str) -> tuple[str, str]:
    if named := re.fullmatch(r"(?:internal:)?([\w-]+)=(.*)", part, re.S):
        return named[1], named[2]
    return "xpath" if re.match(r"\(*//|\.\.", part) else "text" if part[:1] in "\"'" else "css", part


def _locator(engine: str, body: str) -> dict[str, Any]:
    if engine == "css":
        found = re.fullmatch(rf"([^,]+):has-text\(({_STRING}|'[^'\\]*')\)", body)
        if _OWN_PSEUDO_CLASSES.search(css := found[1] if found else body):
            raise UnsupportedError("its selector has a pseudo-class that only Playwright knows")
        return {"css": css} | ({"hasText": _text(found[2])[0]} if found else {})
    if engine in ("id", "data-testid", "data-test-id", "data-test"):
        return {"css": f"[{engine}={_css_string(body)}]"}
    if engine == "text":
        text, whole = _text(body)
        return {"text": text} | ({} if whole else {"exact": False})
    if engine == "label":
        return {"label": _text(body)[0]}
    if engine == "role" and (found := re.fullmatch(rf"([\w-]+)(?:\[name=({_TEXT})\])?", body)):
        text, whole = _text(found[2]) if found[2] else ("", True)
        return {"role": found[1]} | ({"name": text} if text else {}) | ({} if whole or not text else {"exact": False})
    if engine in ("attr", "testid") and (found := re.fullmatch(rf"\[([\w-]+)=({_TEXT})\]", body)):
        text, whole = _text(found[2])
        if (found[1], whole) in (("placeholder", False), ("data-testid", True)):
            return {"testId" if whole else "placeholder": text}
        return {"css": f"[{found[1]}={_css_string(text)}]" if whole else f"[{found[1]}*={_css_string(text)} i]"}
    raise UnsupportedError(f"Trace has no target for this use of {engine}")


def _css_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _text(written: str) -> tuple[str, bool]:
    """The text, and whether it must be the whole."""
    if found := re.fullmatch(rf"({_STRING})([is]?)", written, re.S):
        return json.loads(found[1], strict=False), found[2] != "i"
    if found := re.fullmatch(r"'(.*)'", written, re.S):
        return found[1], True
    if not (pattern := re.fullmatch(r"/(.*)/([a-z]*)", written, re.S)):
        return written, False
    found = re.fullmatch(r"(\^?)((?:\\\W|[^\\^$.*+?()[\]{}|])+)(\$?)", pattern[1])
    if not found or bool(found[1]) != bool(found[3]) or (found[1] and "i" in pattern[2]):
        raise UnsupportedError("a target can't hold a regular expression, unless that is plain text")
    return re.sub(r"\\(.)", r"\1", found[2]), bool(found[1])
