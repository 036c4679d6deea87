"""What `reduce` and `fuzz` return. The latter is saved as fuzz.json."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from trace_ui.explore.failures import Failure, Standing
from trace_ui.explore.fuzzing import campaign
from trace_ui.explore.reducing import reducer as reduce
from trace_ui.recording.result_files import load_json, save_json
from trace_ui.scenario.browsers import DEFAULT_ENGINE, Engine
from trace_ui.scenario.model import Scenario

FUZZ_FILE = "fuzz.json"
# About one session's worth.
LEAST_INPUTS = 20

BaselineWord = Literal["holds", "not-reached", "breaks"]
BASELINE_WORDS: dict[Standing | None, BaselineWord | None] = {
    None: None,
    Standing.HOLDS: "holds",
    Standing.NOT_REACHED: "not-reached",
    Standing.BREAKS: "breaks",
}


class Reduction(Struct, frozen=True, kw_only=True):
    scenario: Scenario
    """Without secrets. Its paths are relative to the file that was written, if one was."""
    failure: Failure
    message: str
    baseline: BaselineWord | None
    actions_before: int
    candidates: int
    stopped: reduce.Stop
    confirmed: bool
    """It failed again in a fresh replay."""


class Entry(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class Seen(Entry, frozen=True, kw_only=True):
    kind: str
    target: str | None
    reason: str
    index: int
    detail: str
    message: str
    sessions: int
    """How many showed it."""

    @property
    def failure(self) -> Failure:
        return Failure(self.index, self.kind, self.target, self.reason, self.detail)


class Finding(Seen, frozen=True, kw_only=True):
    scenario: str
    """Its file, relative to the output folder."""
    name: str
    """Of that scenario, in the report."""
    steps: tuple[str, ...]
    session: int
    """The one that it was reduced from."""
    baseline: BaselineWord | None
    new: bool | None
    """The baseline does not break it. None without a baseline."""
    stopped: reduce.Stop
    confirmed: bool
    browser: Engine = DEFAULT_ENGINE
    """That of its scenario."""


class SetAside(Seen, frozen=True, kw_only=True):
    why: Literal["blocked", "unconfirmed"]


class Coverage(Entry, frozen=True, kw_only=True):
    index: int
    kind: str
    target: str | None
    required: bool
    """The campaign does not pass unless some session exercises it."""
    exercised: int
    broken: int

    @property
    def label(self) -> str:
        return Failure(self.index, self.kind, self.target, "").label


class BlockedRequest(Entry, frozen=True, kw_only=True):
    method: str
    url: str
    sessions: int


class SessionError(Entry, frozen=True, kw_only=True):
    session: int
    message: str
    scenario: str


class FuzzResult(Entry, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    name: str
    folder: str
    """Where it was written, as the user named it."""
    candidate: str
    baseline: str | None
    browsers: tuple[Engine, ...] = (DEFAULT_ENGINE,)
    seed: int
    shard: tuple[int, int] | None
    sessions: int
    actions: int
    """Inputs only: waits don't count."""
    seconds: float
    search_seconds: float
    """Without loading, reducing and reporting."""
    stopped: campaign.Stop
    failures: tuple[Finding, ...]
    set_aside: tuple[SetAside, ...]
    requirements: tuple[Coverage, ...]
    blocked: tuple[BlockedRequest, ...]
    errors: tuple[SessionError, ...]
    unmatched: tuple[str, ...]
    """The excluded targets that were never in the page."""
    spared: tuple[str, ...] = ()
    """The controls that were left alone because they look harmful."""
    scripted: int = 0
    """How many of `actions` were those of the scenario's own session."""

    @property
    def thin(self) -> bool:
        """The time ran out before enough was generated for a pass to mean anything."""
        return self.stopped == "time" and self.actions - self.scripted < LEAST_INPUTS

    @property
    def unexercised(self) -> list[Coverage]:
        return [one for one in self.requirements if one.required and not one.exercised]

    @property
    def exit_code(self) -> int:
        """1 for a failure, and 2 if Trace could not tell. What one shard did not reach, another may have."""
        if self.failures:
            return 1
        whole = self.shard is None or self.shard[1] == 1
        return 2 if self.errors or self.stopped == "interrupted" or (whole and (self.unexercised or self.thin)) else 0

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def __repr__(self) -> str:
        # pytest shows this for a failed assertion.
        causes = [
            *(f"{one.message} ({', '.join(one.steps) or 'with no action'})" for one in self.failures),
            *(error.message for error in self.errors),
            *(f"no session exercised {one.label}" for one in self.unexercised),
            *["the search was too thin to mean anything"] * self.thin,
        ]
        return f"<FuzzResult of {self.sessions} sessions: {'; '.join(causes) or 'nothing is broken'}>"


def save_fuzz_result(result: FuzzResult, folder: Path) -> None:
    save_json(result, folder / FUZZ_FILE)


def load_fuzz_result(folder: Path) -> FuzzResult:
    return load_json(folder / FUZZ_FILE, FuzzResult, "fuzz")
