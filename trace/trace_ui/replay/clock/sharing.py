"""Service workers, shared workers, broadcasts and locks: what lets one realm reach another through the browser."""

from collections.abc import Iterable

from trace_ui.driver.events import Emitted
from trace_ui.driver.protocol import Driver
from trace_ui.replay.clock.realms import Realms


class Sharing:
    """page/clock/sharing/ is the realms' side of this."""

    def __init__(self, driver: Driver, realms: Realms) -> None:
        self.in_use = False
        """Any of the page's code may make the browser raise an event in another realm."""
        self._driver = driver
        self._realms = realms
        self._news = False
        self._changes = realms.changes
        self._now_ms = 0.0
        self._listeners: dict[str | None, str] = {}
        """The origin of each realm that has had a BroadcastChannel."""
        self._service_workers: set[str | None] = set()
        self._waiting: set[str | None] = set()
        driver.on(Emitted, self._heard)

    def keep_up(self, now_ms: float) -> None:
        """Bring every clock to the time of a task before it runs."""
        if self.in_use and now_ms > self._now_ms:
            self._now_ms = now_ms
            for realm in self._realms.all:
                self._realms.ask(realm, "keepUp", now_ms)

    def catch_up(self, tries: Iterable[int]) -> bool:
        """Wait until all realms have heard what the others did. True if there was anything."""
        if not self.in_use:
            return False
        realms, happened = self._realms, False
        for _ in tries:
            news = self._driver.await_fetch_events() | self._news | (self._changes != realms.changes)
            if not news:
                break
            self._news, self._changes, happened = False, realms.changes, True
            for realm in sorted(realms.all, key=lambda realm: realm.id not in self._service_workers):
                realms.mail += realms.ask(realm, "catchUp", bool(self._service_workers)) or 0
            self._activate()
        return happened

    def _activate(self) -> None:
        """Wait for each installed worker to take over, unless its predecessor is still needed."""
        realms = self._realms
        workers = [realm for realm in realms.all if realm.id in self._service_workers]
        for worker in workers:
            if worker.id in self._waiting and (wish := realms.ask(worker, "waiting")):
                others = (other for other in workers if other is not worker)
                if not any(realms.ask(other, "keepsWaiting", wish) for other in others):
                    self._waiting.remove(worker.id)
                    realms.ask(worker, "awaitActivation")

    def _heard(self, event: Emitted) -> None:
        realm, message = event.realm, event.message
        if "news" in message:
            self._news = self.in_use = True
        elif "serves" in message:
            self._service_workers.add(realm)
            self._news = self.in_use = True
        elif "waits" in message:
            self._waiting.add(realm)
        elif "hears" in message:
            self._listeners[realm] = message["hears"]
        elif "broadcast" in message:
            others = (other.id for other in self._realms.all if other.id != realm)
            self._realms.mail += sum(self._listeners.get(other) == message["broadcast"] for other in others)
