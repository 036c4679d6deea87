"""Playwright's assertions as JavaScript expressions."""

import json
import re
from collections.abc import Callable
from typing import Any

from trace_ui.importing.selectors import UnsupportedError

# Playwright's meaning, which unlike Trace's takes no account of opacity or of the viewport.
_VISIBLE = "e.checkVisibility({visibilityProperty: true}) && (r => r.width * r.height > 0)(e.getBoundingClientRect())"
_DISABLED = "(e.matches(':disabled') || !!e.closest('[aria-disabled=true]'))"
_EXPOSED = "e => e.checkVisibility({visibilityProperty: true}) && !e.closest('[aria-hidden=true]')"
_STATES = {
    "to.be.enabled": f"!{_DISABLED}",
    "to.be.disabled": _DISABLED,
    "to.be.focused": "e.getRootNode().activeElement === e",
    "to.be.empty": "!(e.matches('input, textarea') ? e.value : e.textContent.trim())",
    "to.be.editable": f"!{_DISABLED} && !e.readOnly",
}
_CHECKED = "(e.control?.checked ?? e.checked ?? e.ariaChecked === 'true')"
# With the text of shadow roots, and without that of scripts and styles.
_TEXT = (
    "(function text(n) { return n.nodeType === 3 ? n.data : /^(script|style|noscript)$/i.test(n.nodeName) ? '' : "
    "[...n.childNodes, ...(n.shadowRoot?.childNodes ?? [])].map(text).join('') })(e)"
)


def expression_of(params: dict[str, Any], target: str | None, by_role: bool, path_of: Callable[[str], str]) -> str:
    """`params` are those of Playwright's `expect` call."""
    kind, negated = params["expression"], bool(params.get("isNot"))
    texts, argument = params.get("expectedText") or [], _js(params.get("expressionArg"))
    no = "!" * negated
    if kind == "to.have.title":
        return f"{no}({_matches('document.title', texts[0])})"
    if kind == "to.have.url":
        if "string" not in texts[0]:
            if re.search(r"https?:|localhost|127\\?\.0", texts[0]["regexSource"]):
                raise UnsupportedError("its pattern names the server, which is another for each build")
            return f"{no}({_matches('location.href', texts[0])})"
        expected = texts[0] | {"string": path_of(texts[0]["string"])}
        return f"{no}({_matches('location.href.slice(location.origin.length)', expected)})"
    if target is None:
        raise UnsupportedError("Trace can't state this assertion")
    found = f"targets({_js(target)})" + f".filter({_EXPOSED})" * by_role
    if kind in ("to.be.visible", "to.be.hidden"):
        return f"{'!' * (negated != (kind == 'to.be.hidden'))}{found}.some(e => {_VISIBLE})"
    if kind in ("to.be.attached", "to.be.detached"):
        return f"{found}.length {'===' if negated != (kind == 'to.be.detached') else '>'} 0"
    if kind == "to.have.count":
        return f"{found}.length {'!==' if negated else '==='} {int(params['expectedNumber'])}"
    text = "e.innerText" if params.get("useInnerText") else _TEXT
    if kind == "to.have.text.array":
        each = "".join(f" && (e => {_matches(text, one)})(all[{place}])" for place, one in enumerate(texts))
        return f"{no}(all => all.length === {len(texts)}{each})({found})"
    subjects = {
        "to.have.text": text,
        "to.have.value": "(e.control ?? e).value",
        "to.have.id": "e.id",
        "to.have.class": "e.classList.toString()",
        "to.have.attribute.value": f"e.getAttribute({argument})",
        "to.have.css": f"getComputedStyle(e).getPropertyValue({argument})",
    }
    if kind in subjects and not params.get("pseudo"):
        test = _matches(subjects[kind], texts[0])
    elif kind == "to.have.attribute":
        test = f"e.hasAttribute({argument})"
    elif kind in ("to.be.checked", "to.be.unchecked"):
        options = {one["k"]: one["v"] for one in params.get("expectedValue", {}).get("value", {}).get("o", ())}
        flags = {key: value.get("b") if isinstance(value, dict) else value for key, value in options.items()}
        unchecked = kind == "to.be.unchecked" or flags.get("checked") is False
        test = "e.indeterminate" if flags.get("indeterminate") else "!" * unchecked + _CHECKED
    elif kind in _STATES:
        test = _STATES[kind]
    else:
        raise UnsupportedError("Trace can't state this assertion")
    # Even a negated assertion needs its element.
    return f"{found}.slice(0, 1).some(e => {no}({test}))"


def _matches(subject: str, expected: dict[str, Any]) -> str:
    if "string" not in expected:
        flags = expected.get("regexFlags", "").replace("i", "") if "ignoreCase" in expected else None
        flags = expected.get("regexFlags", "") if flags is None else flags + "i" * expected["ignoreCase"]
        return f"RegExp({_js(expected['regexSource'])}, {_js(flags)}).test({subject})"
    text = expected["string"]
    if expected.get("normalizeWhiteSpace"):
        subject, text = (
            subject + r"?.replace(/[\u200b\u00ad]/g, '').trim().replace(/\s+/g, ' ')",
            " ".join(text.split()),
        )
    if expected.get("ignoreCase"):
        subject, text = f"{subject}?.toLowerCase()", text.lower()
    return f"{subject}?.includes({_js(text)})" if expected.get("matchSubstring") else f"{subject} === {_js(text)}"


def _js(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
