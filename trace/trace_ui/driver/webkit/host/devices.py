"""The mouse and the keyboard, as events of GTK's that the page trusts."""

from gi.repository import Gdk

_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_MASKS = {"Shift": 1, "Control": 4, "Alt": 8, "Meta": 1 << 28, "left": 1 << 8, "middle": 1 << 9, "right": 1 << 10}
_KINDS = {"move": "MOTION_NOTIFY", "down": "BUTTON_PRESS", "up": "BUTTON_RELEASE"}
_KEY_NAMES = {"Enter": "Return", "Backspace": "BackSpace", "PageUp": "Page_Up", "PageDown": "Page_Down"}
_KEY_NAMES |= {"ContextMenu": "Menu", "CapsLock": "Caps_Lock", "NumLock": "Num_Lock", "ScrollLock": "Scroll_Lock"}
_KEY_NAMES |= {"PrintScreen": "Print", "AltGraph": "ISO_Level3_Shift"}
# Longer than a double click may take.
_PAUSE_MS = 10_000


class Devices:
    def __init__(self, view):
        self._view = view
        self._seat = view.get_display().get_default_seat()
        self._time_ms = 1

    def focus(self):
        self._view.grab_focus()
        self._send("FOCUS_CHANGE", "focus_change", {"in_": 1})

    def mouse(self, kind, point, button, clicks, modifiers):
        self._time_ms += _PAUSE_MS * (kind == "down" and clicks < 2)
        fields = self._pointing(point, [*modifiers, *([button] if button and kind != "down" else [])])
        if kind == "move":
            self._send(_KINDS[kind], "motion", fields)
        else:
            self._send(_KINDS[kind], "button", fields | {"button": _BUTTONS[button]})

    def wheel(self, point, dx, dy, modifiers):
        # How far WebKit scrolls for one notch.
        step_px = int(self._view.get_allocated_height() ** (2 / 3))
        step_x_px = int(self._view.get_allocated_width() ** (2 / 3))
        deltas = {"direction": Gdk.ScrollDirection.SMOOTH, "delta_x": dx / step_x_px, "delta_y": dy / step_px}
        self._send("SCROLL", "scroll", self._pointing(point, modifiers) | deltas)

    def key(self, key, location, down, modifiers):
        name = _KEY_NAMES.get(key, key.removeprefix("Arrow"))
        name += ("_R" if location == 2 else "_L") if key in _MASKS else ""
        value = Gdk.unicode_to_keyval(ord(key)) if len(key) == 1 else Gdk.keyval_from_name(name)
        found, places = Gdk.Keymap.get_for_display(self._view.get_display()).get_entries_for_keyval(value)
        # GTK gives the keys that were held before the event.
        held = set(modifiers) ^ ({key} & _MASKS.keys())
        fields = {"keyval": value, "hardware_keycode": places[0].keycode if found else 0, "state": _state(held)}
        self._send("KEY_PRESS" if down else "KEY_RELEASE", "key", fields | {"time": self._time_ms})

    def _pointing(self, point, held):
        x, y = point
        return {"x": x, "y": y, "x_root": x, "y_root": y, "state": _state(held), "time": self._time_ms}

    def _send(self, kind, part, fields):
        event = Gdk.Event.new(getattr(Gdk.EventType, kind))
        for name, value in {"window": self._view.get_window(), **fields}.items():
            setattr(getattr(event, part), name, value)
        device = self._seat.get_keyboard() if part in ("key", "focus_change") else self._seat.get_pointer()
        event.set_device(device)
        event.set_source_device(device)
        self._view.send_focus_change(event) if part == "focus_change" else self._view.event(event)
        # The event does not own the window that it would release.
        getattr(event, part).window = None


def _state(held):
    return Gdk.ModifierType(sum(_MASKS.get(name, 0) for name in held))
