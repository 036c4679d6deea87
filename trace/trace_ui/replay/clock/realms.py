"""The page's documents and workers. Each has its own copy of the clock, and the stepper keeps them together."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct, convert

from trace_ui.driver.events import Emitted, RealmBegan, RealmEnded
from trace_ui.driver.json_text import decode
from trace_ui.driver.protocol import Driver, Json, Scripts, Window
from trace_ui.errors import ReplayError
from trace_ui.page.commands import Command, ServiceWorkerCommand
from trace_ui.page.scripts import program

MAX_REALMS = 200


class Status(Struct, rename="camel"):
    """What a realm reports after each call that lets its code run. page/clock/realm.js explains the fields."""

    now: float = 0
    cause: int = -1
    next_due: float | None = None
    held: bool = False
    timers: tuple[tuple[int, float], ...] = ()
    mail: int = 0
    inbox: int = 0
    interrupted: bool = False
    stirred: bool = True
    wants_frame: bool = False
    painted: bool = False
    frame: Json | None = None
    moving: bool = False
    fresh_animation: bool = False
    scrolls: int = 0
    tree_version: int = 0
    mutated: bool = False
    loading: bool = False
    capturing: bool = False
    needs_display: bool = False
    closing: bool = False


@dataclass(eq=False)
class Realm:
    id: str
    window: Window | None = None
    """None for a worker."""
    is_top: bool = False
    status: Status = field(default_factory=Status)
    gone: bool = False


class Realms:
    def __init__(self, driver: Driver, config: Json, birth: Callable[[], Json]) -> None:
        """`birth` gives the time, seed and cause with which a new document or worker starts."""
        self._driver = driver
        self._all: dict[str, Realm] = {}
        self._stack = list(driver.windows)
        self.changes = 0
        """Goes up whenever a realm comes or goes."""
        self.mail = 0
        """How many messages are on their way between realms."""
        driver.on(RealmBegan, self._began)
        driver.on(RealmEnded, self._ended)
        driver.on(Emitted, self._heard)
        document = program("document", {**config, "birth": birth()})
        driver.install(Scripts(document, lambda: program("worker", {**config, "birth": birth()}), birth))

    @property
    def all(self) -> list[Realm]:
        """Oldest first."""
        return list(self._all.values())

    @property
    def documents(self) -> list[Realm]:
        return [realm for realm in self._all.values() if realm.window]

    @property
    def windows(self) -> list[Window]:
        """From the back to the one that the user looks at: the latest to open, or to be acted in."""
        windows = [window for window in self._stack if window in self._driver.windows]
        if not windows:
            raise ReplayError("The page closed its last window.")
        return windows

    @property
    def top(self) -> Realm:
        """The front window's own document."""
        return self.top_of(self.windows[-1])

    @property
    def first(self) -> Realm:
        """The document of the window that the session began in."""
        return self.top_of(self._driver.windows[0])

    def top_of(self, window: Window) -> Realm:
        """Between two documents, one that is gone."""
        return self._all.get(window.top or "") or Realm("", window, is_top=True, gone=True)

    def bring_to_front(self, window: Window) -> None:
        self._stack = [*(other for other in self._stack if other is not window), window]

    def ask(self, realm: Realm, command: Command | ServiceWorkerCommand, *args: object) -> Any:
        """Run one of the page script's commands. The answer is None if the realm is gone."""
        text = self._driver.evaluate(realm.id, _expression("call", command, args))
        return None if text is None else decode(text)

    def run(self, realm: Realm, command: Command, *args: object) -> Status:
        """Run a command that answers with the realm's status."""
        return self.update(realm, self.ask(realm, command, *args) or {})

    def update(self, realm: Realm, report: Json) -> Status:
        realm.status = convert(report, Status)
        self.mail += realm.status.mail
        return realm.status

    def tell_documents(self, command: Command, *args: object) -> None:
        """Those that there are, and each one to come."""
        self._driver.install(Scripts(_expression("handle", command, args)))
        for realm in self.documents:
            self.ask(realm, command, *args)

    def inside(self, realm: Realm, iframe_selector: str) -> Realm | None:
        """The document in one of this document's iframes."""
        inner = self._driver.realm_inside(realm.id, _expression("handle", "iframe", (iframe_selector,)))
        return self._all.get(inner or "")

    def _began(self, event: RealmBegan) -> None:
        self._all[event.realm] = Realm(event.realm, event.window, event.top)
        self.changes += 1
        if event.window and event.window not in self._stack:
            self._stack.append(event.window)
        if len(self._all) > MAX_REALMS:
            self._driver.fail(ReplayError(f"The page has over {MAX_REALMS} windows, iframes and workers, the limit."))

    def _ended(self, event: RealmEnded) -> None:
        if realm := self._all.pop(event.realm, None):
            realm.gone = True
            self.changes += 1

    def _heard(self, event: Emitted) -> None:
        if "refusal" in event.message:
            self._driver.fail(ReplayError(event.message["refusal"]))


def _expression(entry: str, command: str, args: tuple[object, ...]) -> str:
    return f"globalThis.__trace?.{entry}({json.dumps(command)}, {json.dumps(args)})"
