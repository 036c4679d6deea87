"""The date of a replay that has a live server, whose tokens hold only now."""

import threading
from datetime import UTC, datetime, timedelta

# A page's date starts a little ahead, so that a token which is issued while it loads is not from the future.
_LEAD = timedelta(seconds=30)


class Dates:
    def __init__(self) -> None:
        self._latest = datetime.min.replace(tzinfo=UTC)
        self._kept: dict[int, datetime] = {}
        self._lock = threading.Lock()

    def of(self, scenario_text: str | None, now: datetime) -> datetime:
        """The date moves on in a long job, but a scenario keeps its own, since its replays are compared."""
        with self._lock:
            if self._latest < now + _LEAD / 2:
                self._latest = now.replace(microsecond=0) + _LEAD
            return self._latest if scenario_text is None else self._kept.setdefault(hash(scenario_text), self._latest)
