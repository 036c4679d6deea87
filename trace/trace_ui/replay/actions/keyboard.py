"""The actions of the keyboard, and those that set a field."""

from trace_ui.driver.protocol import Json
from trace_ui.page.commands import Command
from trace_ui.recording.model import Keystroke, frames_in
from trace_ui.replay.actions.attempt import Aim, Attempt
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.scenario import actions as kinds
from trace_ui.scenario.keys import KEYS


class Keyboard:
    def __init__(self, secrets: Secrets) -> None:
        self.passwords: list[str] = []
        """Text of the scenario's own that went into a password field."""
        self.secret_actions: set[int] = set()
        """The actions whose keystrokes spell out a secret."""
        self._secrets = secrets

    def press(self, attempt: Attempt, chord: str) -> None:
        attempt.begin_input()
        attempt.devices.press(chord)
        self._note_keystroke(attempt)

    def type(self, attempt: Attempt, action: kinds.Type) -> None:
        aim = attempt.aim(action.target, action.nth, on_screen=False)
        for character in self._begin_entry(attempt, action, aim) or "":
            attempt.begin_input()
            if character in KEYS:
                attempt.devices.press(character)
            else:
                attempt.devices.insert(character)
            self._note_keystroke(attempt)
            attempt.recorder.step(frames_in(action.delay_ms))

    def paste(self, attempt: Attempt, action: kinds.Paste) -> None:
        aim = attempt.aim(action.target, action.nth, on_screen=False)
        if aim and (text := self._begin_entry(attempt, action, aim)) is not None:
            attempt.ask(aim, "beginPaste", text)
            self.press(attempt, "Control+v")

    def fill(self, attempt: Attempt, action: kinds.Fill) -> None:
        aim = _await_field(attempt, action, "whyNoFill", self._secrets.resolve(action.text))
        if not aim or (text := self._begin_entry(attempt, action, aim)) is None:
            return
        begun = attempt.ask(aim, "beginFill", text) or {"value": text}
        attempt.stepper.settle()
        if "value" in begun:
            attempt.keystrokes.append(Keystroke(attempt.recorder.frame, begun["value"]))
            return
        if begun["chord"]:
            attempt.devices.press(begun["chord"])
        if text:
            attempt.devices.insert(text)
        else:
            attempt.devices.press("Delete")
        self._note_keystroke(attempt)

    def _begin_entry(self, attempt: Attempt, action: kinds.Entry, aim: Aim | None) -> str | None:
        """The text to enter, if the target took the focus."""
        if not (aim and focus(attempt, aim, to_type=True)):
            return None
        text = self._secrets.resolve(action.text).replace("\r\n", "\n")
        password = (_focused_field(attempt) or {}).get("secret")
        if password and isinstance(action.text, str) and text and text not in self.passwords:
            self.passwords.append(action.text)
        if password or not isinstance(action.text, str):
            self._secrets.add_typed(text)
            self.secret_actions.add(attempt.index)
        return text

    def _note_keystroke(self, attempt: Attempt) -> None:
        if focused := _focused_field(attempt):
            attempt.keystrokes.append(Keystroke(attempt.recorder.frame, focused["text"]))
            if focused["secret"] or self._secrets.hide(focused["text"]) != focused["text"]:
                self.secret_actions.add(attempt.index)


def focus(attempt: Attempt, aim: Aim, *, to_type: bool) -> bool:
    attempt.begin_input()
    if landing := attempt.ask(aim, "focusAimed", to_type):
        attempt.note_landing(aim, landing, f'"{aim.name}" did not take the focus, which is on {landing["on"]}.')
    attempt.stepper.settle()
    return attempt.outcome == "done"


def select(attempt: Attempt, action: kinds.Select) -> None:
    aim = _await_field(attempt, action, "whyNoSelect", action.options)
    if aim and focus(attempt, aim, to_type=False) and (begun := attempt.ask(aim, "beginSelect", action.options)):
        if begun["byKey"]:
            attempt.devices.key_down("ArrowDown")
        attempt.stepper.settle()
        attempt.keystrokes.append(Keystroke(attempt.recorder.frame, begun["value"]))


def _await_field(attempt: Attempt, action: kinds.Aimed, why_not: Command, value: object) -> Aim | None:
    """Wait until the target can take the value."""
    refusal = None
    for _ in attempt.patiently():
        if aim := attempt.look(action.target, action.nth):
            if not (refusal := attempt.ask(aim, why_not, value)):
                return attempt.take(aim)
            if not refusal["mayPass"]:
                break
    if aim and refusal:
        attempt.take(aim)
        attempt.fail(refusal["outcome"], f'"{action.target}" {refusal["reason"]}.')
    else:
        attempt.missing(action.target, action.nth, "stayed hidden")
    return None


def _focused_field(attempt: Attempt) -> Json | None:
    realms = attempt.realms
    documents = (realm for realm in realms.documents if realm.window is realms.windows[-1])
    return next(filter(None, (realms.ask(realm, "focusedField") for realm in documents)), None)
