"""The keys of a US keyboard, and chords such as "Shift+Tab"."""

import re
import string
from dataclasses import dataclass

from trace_ui.errors import did_you_mean


@dataclass(frozen=True)
class Key:
    key: str
    code: str
    key_code: int
    text: str = ""


_NAMED = [
    Key("Backspace", "Backspace", 8),
    Key("Tab", "Tab", 9),
    Key("Enter", "Enter", 13, "\r"),
    Key("Shift", "ShiftLeft", 16),
    Key("Control", "ControlLeft", 17),
    Key("Alt", "AltLeft", 18),
    Key("CapsLock", "CapsLock", 20),
    Key("Escape", "Escape", 27),
    Key(" ", "Space", 32, " "),
    Key("PageUp", "PageUp", 33),
    Key("PageDown", "PageDown", 34),
    Key("End", "End", 35),
    Key("Home", "Home", 36),
    Key("ArrowLeft", "ArrowLeft", 37),
    Key("ArrowUp", "ArrowUp", 38),
    Key("ArrowRight", "ArrowRight", 39),
    Key("ArrowDown", "ArrowDown", 40),
    Key("Insert", "Insert", 45),
    Key("Delete", "Delete", 46),
    Key("Meta", "MetaLeft", 91),
    Key("ContextMenu", "ContextMenu", 93),
    *(Key(f"F{number}", f"F{number}", 111 + number) for number in range(1, 13)),
]
# Each with its plain and its shifted character.
_PRINTING = [
    *((f"Key{letter}", ord(letter), letter.lower() + letter) for letter in string.ascii_uppercase),
    *((f"Digit{digit}", 48 + digit, f"{digit}{shifted}") for digit, shifted in enumerate(")!@#$%^&*(")),
    ("Semicolon", 186, ";:"),
    ("Equal", 187, "=+"),
    ("Comma", 188, ",<"),
    ("Minus", 189, "-_"),
    ("Period", 190, ".>"),
    ("Slash", 191, "/?"),
    ("Backquote", 192, "`~"),
    ("BracketLeft", 219, "[{"),
    ("Backslash", 220, "\\|"),
    ("BracketRight", 221, "]}"),
    ("Quote", 222, "'\""),
]
_ALL = [*_NAMED, *(Key(text, code, key_code, text) for code, key_code, pair in _PRINTING for text in pair[::-1])]
KEYS = {key.code: key for key in _ALL} | {key.key: key for key in _ALL}
KEYS |= {"\n": KEYS["Enter"], "ControlOrMeta": KEYS["Control"]}
_SHIFTED = {pair[0]: pair[1] for _, _, pair in _PRINTING}
_SHORT_NAMES = {"esc": "Escape", "ctrl": "Control", "cmd": "Meta", "return": "Enter", "del": "Delete"}
_SHORT_NAMES |= {side.lower(): f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")}


def parse_chord(chord: str) -> list[Key]:
    """The keys to hold down, in order. Raises ValueError for a name that is no key."""
    keys = []
    for name in re.split(r"(?<=[^+])\+(?=.)", chord):
        if name not in KEYS and len(name) > 1:
            hint = did_you_mean(_SHORT_NAMES.get(name.lower(), name), KEYS) or " Use a name such as Enter or Shift+Tab."
            raise ValueError(f'"{name}" is not a key.{hint}')
        shifted = KEYS["Shift"] in keys and name in _SHIFTED
        keys.append(KEYS.get(_SHIFTED[name] if shifted else name) or Key(name, "", 0, name))
    return keys
