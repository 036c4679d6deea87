"""The keys of a US keyboard, and chords such as "Shift+Tab". Both are named as in Playwright."""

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
    location: int = 0
    """As in a KeyboardEvent."""


LEFT, RIGHT, NUMPAD = 1, 2, 3

# These have one name as key and as code.
_KEY_CODES = {
    **{"Backspace": 8, "Tab": 9, "Pause": 19, "CapsLock": 20, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35},
    **{"Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "PrintScreen": 44, "Insert": 45},
    **{"Delete": 46, "ContextMenu": 93, "NumLock": 144, "ScrollLock": 145, "AltGraph": 225},
    **{"AudioVolumeMute": 173, "AudioVolumeDown": 174, "AudioVolumeUp": 175},
    **{"MediaTrackNext": 176, "MediaTrackPrevious": 177, "MediaPlayPause": 179},
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
_MODIFIERS = {"Shift": (16, 16), "Control": (17, 17), "Alt": (18, 18), "Meta": (91, 92)}
_NUMPAD_SIGNS = {"Multiply": ("*", 106), "Add": ("+", 107), "Subtract": ("-", 109), "Divide": ("/", 111)}
# Num Lock is off, so the digits need Shift.
_NUMPAD_MOVES = [
    "Insert",
    "End",
    "ArrowDown",
    "PageDown",
    "ArrowLeft",
    "Clear",
    "ArrowRight",
    "Home",
    "ArrowUp",
    "PageUp",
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
_NUMPAD_PAIRS = [
    *((f"Numpad{digit}", move, str(digit), 96 + digit) for digit, move in enumerate(_NUMPAD_MOVES)),
    ("NumpadDecimal", "Delete", ".", 110),
]
_PLAIN = [
    Key("Enter", "Enter", 13, "\r"),
    Key(" ", "Space", 32, " "),
    *(Key(name, name, key_code) for name, key_code in _KEY_CODES.items()),
    *(Key(pair[0], code, key_code, pair[0]) for code, key_code, pair in _PRINTING),
    *(Key(name, f"{name}Left", left, location=LEFT) for name, (left, _) in _MODIFIERS.items()),
    *(Key(name, f"{name}Right", right, location=RIGHT) for name, (_, right) in _MODIFIERS.items()),
    Key("Enter", "NumpadEnter", 13, "\r", NUMPAD),
    *(Key(sign, f"Numpad{name}", key_code, sign, NUMPAD) for name, (sign, key_code) in _NUMPAD_SIGNS.items()),
    *(Key(move, code, _KEY_CODES.get(move, 12), location=NUMPAD) for code, move, _, _ in _NUMPAD_PAIRS),
]
_SHIFTED = {code: Key(pair[1], code, key_code, pair[1]) for code, key_code, pair in _PRINTING}
_SHIFTED |= {code: Key(text, code, key_code, text, NUMPAD) for code, _, text, key_code in _NUMPAD_PAIRS}

KEYS = {key.code: key for key in _PLAIN}
KEYS |= {key.text: key for key in (*_PLAIN, *_SHIFTED.values()) if key.text and not key.location}
# Playwright leaves the x of "Shift+x" small, which no keyboard does.
_SHIFTED |= {pair[0]: _SHIFTED[code] for code, _, pair in _PRINTING}
KEYS |= {name: KEYS[f"{name}Left"] for name in _MODIFIERS} | {"\n": KEYS["Enter"], "ControlOrMeta": KEYS["ControlLeft"]}
_SHORT_NAMES = {"esc": "Escape", "ctrl": "Control", "cmd": "Meta", "return": "Enter", "del": "Delete"}
_SHORT_NAMES |= {side.lower(): f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")}


def parse_chord(chord: str) -> list[Key]:
    """The keys to hold down, in order. Raises ValueError for a name that is no key."""
    keys: list[Key] = []
    for name in re.split(r"(?<=[^+])\+(?=[\s\S])", chord):
        if name not in KEYS and len(name) > 1:
            hint = did_you_mean(_SHORT_NAMES.get(name.lower(), name), KEYS) or " Use a name such as Enter or Shift+Tab."
            raise ValueError(f'"{name}" is not a key.{hint}')
        shifted = _SHIFTED.get(name) if any(key.key == "Shift" for key in keys) else None
        keys.append(shifted or KEYS.get(name) or Key(name, "", 0, name))
    return keys
