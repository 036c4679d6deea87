"""How long a generated session goes on, and how often it may load the page again."""

# A load of this many requests costs as much as dozens of inputs. A count, since a time would change with the machine.
_DEAR_REQUESTS = 15
_MOST_INPUTS = 120
_STALE_INPUTS = 10
_INPUTS_FOR_A_LOAD = 40


class Length:
    """Where a load is dear, a session goes on beyond its plan for as long as it keeps reaching new states."""

    def __init__(self, planned: int, load_requests: int, *, fixed: bool) -> None:
        self._planned, self._load_requests = planned, load_requests
        self._dear = load_requests >= _DEAR_REQUESTS
        self._most = _MOST_INPUTS if self._dear and planned and not fixed else planned
        self._turns = self._new_at = self._requests = 0

    @property
    def goes_on(self) -> bool:
        return self._turns < max(self._planned, min(self._new_at + _STALE_INPUTS, self._most))

    @property
    def may_load(self) -> bool:
        return not self._dear or self._requests < self._load_requests * (0.5 + self._turns // _INPUTS_FOR_A_LOAD)

    def take_turn(self) -> bool:
        goes_on, self._turns = self.goes_on, self._turns + 1
        return goes_on

    def note_new_state(self) -> None:
        self._new_at = self._turns

    def note_load(self, requests: int) -> None:
        """Going back or forward, or reloading, took that many."""
        self._requests += requests
