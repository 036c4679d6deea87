"""A key or a chord gives the events and the text that Playwright's `keyboard.press` gives."""

import json
import string

from playwright.sync_api import sync_playwright

from tests.replay.pages import match
from trace_ui.driver.chromium.locate import find_browser

NAMED = """Escape Backspace Tab CapsLock Enter Space AltGraph ContextMenu PrintScreen ScrollLock Pause PageUp PageDown
Insert Delete Home End ArrowLeft ArrowUp ArrowRight ArrowDown AudioVolumeMute AudioVolumeDown AudioVolumeUp
MediaTrackNext MediaTrackPrevious MediaPlayPause NumLock NumpadDivide NumpadMultiply NumpadSubtract NumpadAdd
NumpadDecimal NumpadEnter Backquote Minus Equal Backslash BracketLeft BracketRight Semicolon Quote Comma Period Slash
KeyA KeyZ F1 F12"""
CODES = [*NAMED.split(), *(f"{row}{digit}" for row in ("Digit", "Numpad") for digit in range(10))]
CHORDS = [
    *CODES,
    *(f"Shift+{code}" for code in CODES),
    *(f"{name}{side}" for name in ("Shift", "Control", "Alt", "Meta") for side in ("", "Left", "Right")),
    *f"aZ7 \n\r{string.punctuation}",
    *("ShiftRight+KeyB", "Shift+A", "Shift++", "Control+Shift+KeyK", "Alt+KeyK", "ControlRight+k", "KeyA+KeyB"),
]
# A key that types nothing does nothing else either, so the field keeps the focus.
PAGE = """<textarea data-trace-id=field></textarea><script>
const field = document.querySelector("textarea"), events = [];
for (const type of ["keydown", "keypress", "beforeinput", "keyup"]) field.addEventListener(type, (event) => {
  const {key, code, location, keyCode, data, shiftKey, ctrlKey, altKey, metaKey} = event;
  events.push([type, key, code, location, keyCode, data, shiftKey, ctrlKey, altKey, metaKey].join());
  if (type == "beforeinput" || key?.length > 1 && key != "Enter") event.preventDefault();
});
field.onblur = () => field.dataset.traceState = JSON.stringify(events);
</script><button data-trace-id=done>Done</button>"""


def test_keys_are_pressed_as_playwright_presses_them(record):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser()).new_page()
        page.set_content(PAGE)
        page.focus("textarea")
        for chord in CHORDS:
            page.keyboard.press(chord)
        expected = page.evaluate("events")
    presses = [{"kind": "press", "key": chord} for chord in CHORDS]
    actions = [{"kind": "focus", "target": "field"}, *presses, {"kind": "focus", "target": "done"}]
    assert len(expected) > 2 * len(CHORDS)
    assert json.loads(match(record(PAGE, {"actions": actions}), "field").state) == expected
