"""The ids that a page makes up differ in each replay of a live server. One that it shows makes its frames differ."""

from trace_ui.driver.events import Emitted, RequestMade
from trace_ui.driver.protocol import Driver
from trace_ui.replay.network.answers import READS

NEEDLESS_IDS = "an id that the page made up and showed"
"""The server heard neither that id nor any write, so the replay can be done again with seeded ids."""
_SHOWN_IDS = 'an id that the page made up and showed (a "seed" in the context gives every replay the same)'


class ShownIds:
    def __init__(self, driver: Driver) -> None:
        self._shown: set[str] = set()
        self._addresses: list[str] = []
        self._wrote = False
        driver.on(Emitted, self._heard)
        driver.on(RequestMade, self._made)

    @property
    def unheld(self) -> list[str]:
        told = self._wrote or any(shown in address for shown in self._shown for address in self._addresses)
        return [_SHOWN_IDS if told else NEEDLESS_IDS] if self._shown else []

    def _heard(self, event: Emitted) -> None:
        if "showsId" in event.message:
            self._shown.add(event.message["showsId"])
        elif news := event.message.get("connection"):
            self._wrote |= "page" in news
            self._addresses.append(news.get("about", {}).get("url", ""))

    def _made(self, event: RequestMade) -> None:
        self._wrote |= event.request.method not in READS
        self._addresses.append(f"{event.request.url[:2000]} {event.request.headers}")
