"""The main job: replay scenarios on a candidate and a baseline, judge each, and write the reports."""

import gc
import os
import shlex
import subprocess
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from trace_ui.builds.resolve import Build
from trace_ui.builds.start import Started, start_builds
from trace_ui.builds.urls import without_credentials
from trace_ui.commands.assess import Replayed, assess, write_run
from trace_ui.commands.follower import Follower
from trace_ui.driver.chromium.browser import Browser
from trace_ui.errors import BrowserGoneError, ReplayError, TraceError
from trace_ui.recording.rest import is_input
from trace_ui.recording.store import FRAMES_FOLDER
from trace_ui.replay.session import replay
from trace_ui.report.progress import Progress
from trace_ui.result import RESULT_FILE, Result, ScenarioResult
from trace_ui.runner.output_folder import output_folder
from trace_ui.runner.shard import Shard
from trace_ui.runner.workers import Workers, results_of
from trace_ui.scenario.load import Loaded
from trace_ui.scenario.model import Scenario

# Replays go on while a scenario is judged, but only so far ahead, since their recordings wait in memory.
_SCENARIOS_AHEAD_PER_WORKER = 4


@dataclass(frozen=True, kw_only=True)
class Run:
    scenarios: Sequence[Loaded]
    candidate: Build
    baseline: Build | None = None
    out: Path
    frames: bool = True
    fail_on_unclaimed: bool = False
    video: bool = False
    record_har: bool = False
    shard: Shard | None = None
    cluster: str | None = None
    """The address of a Dask scheduler, whose workers replay instead of the local ones."""
    command: str | None = None
    """What reproduces the run, if `trace run` with these settings does not."""

    def __post_init__(self) -> None:
        askers = ["--fail-on-unclaimed"] * self.fail_on_unclaimed + [
            f'"failOnUnclaimed" in {one.scenario.name}' for one in self.scenarios if one.scenario.diff.fail_on_unclaimed
        ]
        if askers and not (self.frames and self.baseline):
            raise TraceError(f"{askers[0]} needs the frames of two builds. Give --baseline, and leave out --no-frames.")
        if self.record_har and self.baseline:
            raise TraceError("--record-har records the answers of one build. Leave out --baseline.")
        if self.video and not self.frames:
            raise TraceError("--video is made of frames. Leave out --no-frames.")


def run(job: Run, workers: Workers, progress: Progress | None = None) -> Result:
    """The workers are closed by the time that this returns."""
    progress = progress or Progress()
    chosen = job.shard.select(job.scenarios) if job.shard else job.scenarios
    if job.record_har:
        chosen = _one_for_each_har(chosen)
    if job.fail_on_unclaimed:
        chosen = [replace(loaded, scenario=_failing_on_unclaimed(loaded.scenario)) for loaded in chosen]
    builds = [job.baseline, job.candidate] if job.baseline else [job.candidate]
    with output_folder(job.out) as folder, ExitStack() as stack:
        started = stack.enter_context(start_builds(builds if chosen else [], progress.step))
        # Replays write into the folder and talk to the builds, so they must end before either goes.
        stack.callback(workers.close)

        progress.expect(len(builds) * sum(len(loaded.scenario.actions) + 1 for loaded in chosen))
        frames_folder = folder / FRAMES_FOLDER if job.frames else None
        lone = job.cluster is None and len(chosen) == len(builds) == 1 < workers.count
        follower = Follower(frames_folder) if frames_folder and lone else None
        if job.cluster is None:
            on_picture = follower.hear if follower else None
            work = partial(replay_one, frames_folder=frames_folder, record_har=job.record_har, on_picture=on_picture)
            queued = _replays(chosen, started, work, workers, progress)
        else:
            from trace_ui.runner.cluster import Cluster

            cluster = stack.enter_context(Cluster(job.cluster))
            queued = cluster.replays(chosen, started, frames_folder, _har_path if job.record_har else None, progress)
        scenarios: list[ScenarioResult] = []
        for loaded, replays in zip(chosen, queued, strict=True):
            _import_meanwhile(job)
            if follower:
                follower.follow(replays[0])
            sides = results_of(replays)
            scenario = assess(
                folder,
                sides[0] if job.baseline else None,
                sides[-1],
                number=len(scenarios) + 1,
                name=loaded.scenario.name,
                command=job.command or _command(job, loaded),
            )
            scenarios.append(scenario)
            # The report reads the recordings from disk, and should find their memory free.
            sides.clear()
            replays.clear()
            if any(not done.replay_error for done in scenarios):
                progress.judged(scenarios)

        if scenarios and all(scenario.replay_error for scenario in scenarios) and (job.out / RESULT_FILE).exists():
            raise ReplayError(f"{scenarios[0].summary}\nThe earlier report in {job.out} is unchanged.")
        progress.judged(scenarios)
        progress.step("Writing the report")
        gc.collect()
        album = follower.album if follower and not scenarios[0].replay_error else None
        return write_run(scenarios, folder, shard=job.shard, video=job.video, album=album)


def replay_one(
    browser: Browser,
    loaded: Loaded,
    build: Started,
    frames_folder: Path | None = None,
    progress: Callable[[int], None] | None = None,
    record_har: bool = False,
    on_picture: Callable[[str], None] | None = None,
) -> Replayed:
    """The unit of work. A build that fails is an outcome like any other; a browser that is gone ends the job."""
    try:
        recording = replay(
            browser,
            loaded.scenario,
            build.url,
            frames_folder=frames_folder,
            on_picture=on_picture,
            progress=progress,
            scenario_folder=loaded.folder,
            record_har=_har_path(loaded) if record_har else None,
        )
    except BrowserGoneError:
        raise
    except ReplayError as error:
        return Replayed(build.build.label, None, without_credentials(f"{error} {build.suspicion() or ''}".strip()))
    stopped_at_once = recording.undone and not any(map(is_input, recording.actions))
    return Replayed(build.build.label, recording, note=build.suspicion() if stopped_at_once else None)


def _replays(
    scenarios: Sequence[Loaded],
    builds: list[Started],
    work: Callable[..., Replayed],
    workers: Workers,
    progress: Progress,
) -> Iterator[list[Future[Replayed]]]:
    """For each scenario in turn, its replay on each build."""

    def tracked(loaded: Loaded, build: Started, browser: Browser) -> Replayed:
        with progress.replaying(loaded.scenario.name, len(loaded.scenario.actions)) as advance:
            return work(browser, loaded, build, progress=advance)

    ahead: deque[list[Future[Replayed]]] = deque()
    for loaded in scenarios:
        ahead.append([workers.submit(partial(tracked, loaded, build)) for build in builds])
        if len(ahead) > _SCENARIOS_AHEAD_PER_WORKER * workers.count:
            yield ahead.popleft()
    while ahead:
        yield ahead.popleft()


def _import_meanwhile(job: Run) -> None:
    """Load what comes after the replays while this thread would only wait for them."""
    import_module("trace_ui.report.outputs")
    if job.frames:
        import_module("trace_ui.report.patches")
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
    words += ["--baseline", job.baseline.label] if job.baseline else []
    words += ["--candidate", job.candidate.label]
    words += ["--no-frames"] * (not job.frames) + ["--fail-on-unclaimed"] * job.fail_on_unclaimed
    return shell_line(words)


def shell_line(words: Sequence[str]) -> str:
    """The words as a command for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
