"""The one document that every output renders. It is saved as report.json."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from trace_ui.checks.outcome import Status, Violation
from trace_ui.diff.model import Diff
from trace_ui.errors import TraceError
from trace_ui.recording.model import Ending

RESULT_FILE = "report.json"

Verdict = Literal["error", "regression", "broken", "fixed", "pass"]


class RequirementResult(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    index: int
    kind: str
    target: str | None = None
    key: str | None = None
    status: Status
    violations: tuple[Violation, ...]
    words: str
    """The requirement as a plain sentence."""
    note: str | None = None
    optional: bool = False
    known_failure: str | None = None

    @property
    def label(self) -> str:
        """Such as "geometry-origin (panel)"."""
        subject = self.target or self.key
        return f"{self.kind} ({subject})" if subject else self.kind


class ActionResult(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    kind: str
    at_ms: float
    frame: int
    words: str
    """Such as "click trigger"."""
    problem: str | None = None
    """Why it was not done."""


class BuildResult(Struct, frozen=True, kw_only=True, rename="camel"):
    build: str
    """As the user named it."""
    requirements: tuple[RequirementResult, ...]
    actions: tuple[ActionResult, ...]
    geometry_hash: str | None
    pixel_hash: str | None
    unheld: tuple[str, ...]
    ending: Ending | None
    recording: str | None
    """Its file, relative to the run folder."""
    error: str | None = None
    """Why the build could not be replayed. It then has no recording, and no requirement is exercised."""


class ScenarioResult(Struct, frozen=True, kw_only=True, rename="camel"):
    name: str
    verdict: Verdict
    summary: str
    """The verdict and its first cause, in one sentence."""
    baseline: BuildResult | None
    candidate: BuildResult
    diff: Diff | None
    same_last_frame: bool
    """Both builds end on the same pixels, so a screenshot test would pass."""
    notes: tuple[str, ...] = ()
    """Such as a known failure that stopped failing, or a page that never came to rest."""
    command: str
    """The command that reproduces this scenario's run."""

    @property
    def sides(self) -> dict[str, BuildResult]:
        """The builds that ran, under "baseline" and "candidate"."""
        return (
            {"baseline": self.baseline, "candidate": self.candidate} if self.baseline else {"candidate": self.candidate}
        )

    @property
    def replay_error(self) -> str | None:
        """Why one of the builds could not be replayed."""
        return next((build.error for build in self.sides.values() if build.error), None)


class Result(Struct, frozen=True, kw_only=True, rename="camel"):
    format_version: Literal[1] = 1
    verdict: Verdict
    scenarios: tuple[ScenarioResult, ...]
    shard: tuple[int, int] | None = None
    """This is part i of n of a run."""

    @property
    def exit_code(self) -> int:
        """0 if the candidate passes, 1 if it fails, and 2 if Trace could not tell."""
        if any(scenario.replay_error for scenario in self.scenarios):
            return 2
        if any(scenario.verdict in ("regression", "broken") for scenario in self.scenarios):
            return 1
        return 2 if self.verdict == "error" else 0

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def __str__(self) -> str:
        return "\n".join(f"{scenario.name}: {scenario.verdict}. {scenario.summary}" for scenario in self.scenarios)

    def __repr__(self) -> str:
        # pytest shows this for a failed assertion, where the whole document would bury the cause.
        failed = (s.summary for s in self.scenarios if s.verdict not in ("pass", "fixed"))
        return f"<Result {self.verdict}: {' '.join(failed) or 'nothing is broken'}>"


def save_result(result: Result, run_folder: Path) -> None:
    (run_folder / RESULT_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")


def load_result(run_folder: Path) -> Result:
    path = run_folder / RESULT_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=Result)
    except OSError as error:
        raise TraceError(f"{run_folder} holds no readable {RESULT_FILE}. Name the --out folder of a run.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise TraceError(f"{path} is not the report of a `trace run` ({error}). Name the folder of one.") from error
