"""The one document that every output renders. It is saved as report.json."""

import hashlib
from pathlib import Path
from typing import Literal

from msgspec import Struct

from trace_ui.checks.build_result import ActionResult as ActionResult
from trace_ui.checks.build_result import BuildResult as BuildResult
from trace_ui.checks.build_result import RequirementResult as RequirementResult
from trace_ui.checks.verdict import Verdict as Verdict
from trace_ui.diff.model import Diff
from trace_ui.geometry import Rect
from trace_ui.recording.result_files import load_json, save_json
from trace_ui.runner.output_folder import recover
from trace_ui.scenario.browsers import DEFAULT_ENGINE, Engine

RESULT_FILE = "report.json"


class ScenarioResult(Struct, frozen=True, kw_only=True, rename="camel"):
    name: str
    browser: Engine = DEFAULT_ENGINE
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


class Inputs(Struct, frozen=True):
    """What it takes to read a comparison's frames again."""

    digests: tuple[str, str]
    mask: tuple[Rect, ...]


class ComparisonResult(Struct, frozen=True, kw_only=True, rename="camel"):
    """The report.json of `trace compare`."""

    format_version: Literal[1] = 1
    before: str
    after: str
    diff: Diff
    inputs: Inputs | None = None


def input_digest(path: Path) -> str:
    """Of an image, a video or a run folder."""
    with (path / RESULT_FILE if path.is_dir() else path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def save_result(result: Result | ComparisonResult, run_folder: Path) -> None:
    save_json(result, run_folder / RESULT_FILE)


def load_result(run_folder: Path) -> Result:
    recover(run_folder)
    return load_json(run_folder / RESULT_FILE, Result, "run")
