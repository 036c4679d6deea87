"""The main job: replay scenarios on a candidate and a baseline, judge each, and write the reports."""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path

from trace_ui.commands.settings import ScenarioLike, Settings, load
from trace_ui.errors import ReplayError, TraceError
from trace_ui.recording.store import FRAMES_FOLDER
from trace_ui.replay.options import Options
from trace_ui.report.html.early_patches import EarlyPatches
from trace_ui.report.progress import Progress
from trace_ui.report.run_folder import Replayed, add_scenario, write_run
from trace_ui.report.shell import shell_line
from trace_ui.report.text import ADDRESS_REMEDY, is_web_address
from trace_ui.result import RESULT_FILE, Result, ScenarioResult
from trace_ui.runner.replay import Outcome, Replay
from trace_ui.runner.runner import Batch, results_of
from trace_ui.runner.shard import Shard
from trace_ui.scenario.load import Loaded
from trace_ui.scenario.model import Scenario

# Replays go on while a scenario is judged, but only so far ahead, since their recordings wait in memory.
_SCENARIOS_AHEAD_PER_WORKER = 4


@dataclass(frozen=True)
class Run(Settings):
    """Replay scenarios (files, folders, dicts or models) and judge the candidate, as `trace run` does.

    A failing build is a result, not an exception. Bad input raises TraceError.
    The browsers run on threads of their own, so the caller may be inside an asyncio loop or Playwright.
    """

    scenarios: ScenarioLike | Iterable[ScenarioLike]
    _: KW_ONLY
    frames: bool = True
    fail_on_unclaimed: bool = False
    video: bool = False
    pictures_url: str | None = None
    """Where the output folder will be served. summary.md then shows the proofs."""
    record_har: bool = False
    shard: str | None = None
    command: str | None = None
    """What reproduces the run, if `trace run` with these settings does not."""

    @cached_property
    def loaded(self) -> list[Loaded]:
        return load(self.scenarios, self.browser)

    def __post_init__(self) -> None:
        askers = ["--fail-on-unclaimed"] * self.fail_on_unclaimed + [
            f'"failOnUnclaimed" in {one.scenario.name}' for one in self.loaded if one.scenario.diff.fail_on_unclaimed
        ]
        if askers and not (self.frames and self.baseline):
            raise TraceError(f"{askers[0]} needs the frames of two builds. Give --baseline, and leave out --no-frames.")
        if self.record_har and self.baseline:
            raise TraceError("--record-har records the answers of one build. Leave out --baseline.")
        if self.video and not self.frames:
            raise TraceError("--video is made of frames. Leave out --no-frames.")
        if self.pictures_url is not None and not is_web_address(self.pictures_url):
            raise TraceError(f"`pictures_url` is not usable. {ADDRESS_REMEDY}")


def run(job: Run, progress: Progress) -> Result:
    shard = Shard.parse(job.shard)
    chosen = shard.select(job.loaded) if shard else job.loaded
    if job.record_har:
        chosen = _one_for_each_har(chosen)
    if job.fail_on_unclaimed:
        chosen = [replace(loaded, scenario=_failing_on_unclaimed(loaded.scenario)) for loaded in chosen]
    # Replays write into the folder, so they end before it goes.
    with job.output() as (out, folder), job.batch(progress, chosen) as batch:
        progress.expect(len(batch.builds) * sum(len(loaded.scenario.actions) + 1 for loaded in chosen))
        frames_folder = folder / FRAMES_FOLDER if job.frames else None
        lone = len(chosen) == len(batch.builds) == 1 < batch.count
        early = EarlyPatches(frames_folder) if frames_folder and lone else None
        options = Options(frames_folder=frames_folder, on_picture=early.hear if early else None)
        scenarios: list[ScenarioResult] = []
        for loaded, replays in zip(chosen, _replays(job, chosen, options, batch, progress), strict=True):
            _import_meanwhile(job)
            if early:
                early.cut_until_done(replays[0])
            sides = list(map(Replayed.of, batch.builds, results_of(replays)))
            scenario = add_scenario(
                folder,
                sides[0] if job.baseline else None,
                sides[-1],
                number=len(scenarios) + 1,
                name=loaded.scenario.name,
                command=job.command or _command(job, loaded),
                browser=loaded.scenario.context.browser,
            )
            scenarios.append(scenario)
            # The report reads the recordings from disk, and should find their memory free.
            sides.clear()
            replays.clear()
            if any(not done.replay_error for done in scenarios):
                progress.judged(scenarios)

        if scenarios and all(scenario.replay_error for scenario in scenarios) and (out / RESULT_FILE).exists():
            raise ReplayError(f"{scenarios[0].summary}\nThe earlier report in {out} is unchanged.")
        progress.judged(scenarios)
        progress.step("Writing the report")
        gc.collect()
        patch_store = early.patch_store if early and not scenarios[0].replay_error else None
        return write_run(
            scenarios, folder, shard=shard, video=job.video, patch_store=patch_store, pictures_url=job.pictures_url
        )


def _replays(
    job: Run, scenarios: Sequence[Loaded], options: Options, batch: Batch, progress: Progress
) -> Iterator[list[Future[Outcome]]]:
    """For each scenario in turn, its replay on each build."""
    ahead: deque[list[Future[Outcome]]] = deque()
    players: list[Callable[[Replay], Outcome]] = [batch.play]
    if job.baseline:
        from trace_ui.runner.kept_recordings import KeptRecordings

        engines = {loaded.scenario.context.browser for loaded in scenarios}
        kept = {engine: KeptRecordings(batch.builds[0], batch.browser_identity(engine)) for engine in engines}
        players.insert(0, lambda replay: kept[replay.scenario.context.browser].play(batch.play, replay))
    for loaded in scenarios:
        its = replace(options, scenario_folder=loaded.folder, record_har=_har_path(loaded) if job.record_har else None)
        replays = (Replay(scenario=loaded.scenario, build=build, options=its) for build in batch.builds)
        ahead.append([batch.submit(progress.play, *pair) for pair in zip(players, replays, strict=True)])
        if len(ahead) > _SCENARIOS_AHEAD_PER_WORKER * batch.count:
            yield ahead.popleft()
    while ahead:
        yield ahead.popleft()


def _import_meanwhile(job: Run) -> None:
    """Load what comes after the replays while this thread would only wait for them."""
    import_module("trace_ui.report.outputs")
    if job.frames:
        import_module("trace_ui.report.html.patches")
    if job.frames and job.baseline:
        import_module("trace_ui.diff.recordings.compare")


def _har_path(loaded: Loaded) -> Path:
    if loaded.scenario.har is None:
        raise TraceError(f'--record-har needs a file to write. Add "har": {{"path": "FILE.har"}} to {loaded.path}.')
    return (loaded.folder / loaded.scenario.har.path).resolve()


def _one_for_each_har(scenarios: Sequence[Loaded]) -> list[Loaded]:
    """A scenario with several contexts records in the first."""
    recorders: dict[Path, Loaded] = {}
    for loaded in scenarios:
        first = recorders.setdefault(_har_path(loaded), loaded)
        if first.path != loaded.path:
            raise TraceError(
                f"{first.path} and {loaded.path} would record over each other. Give each its own HAR file."
            )
    return list(recorders.values())


def _failing_on_unclaimed(scenario: Scenario) -> Scenario:
    """The flag becomes part of the scenario, so that a saved run remembers it."""
    return scenario.model_copy(update={"diff": scenario.diff.model_copy(update={"fail_on_unclaimed": True})})


def _command(job: Run, loaded: Loaded) -> str:
    words = ["trace", "run", str(loaded.path or "SCENARIO")]
    words += ["--baseline", job.builds[0].label] if job.baseline else []
    words += ["--candidate", job.builds[-1].label]
    words += ["--browser", loaded.scenario.context.browser] if loaded.engine_given else []
    words += ["--no-frames"] * (not job.frames) + ["--fail-on-unclaimed"] * job.fail_on_unclaimed
    return shell_line(words)
