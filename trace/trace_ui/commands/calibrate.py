"""Replays one build several times, and measures whether the replays are the same."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec

from trace_ui.builds.resolve import Build
from trace_ui.builds.start import start_build
from trace_ui.commands.assess import recording_file
from trace_ui.diff.recordings.repeats import compare_repeat
from trace_ui.driver.chromium.browser import Browser
from trace_ui.errors import TraceError
from trace_ui.recording import store
from trace_ui.recording.model import Recording
from trace_ui.replay.session import replay
from trace_ui.report.calibration import CALIBRATION_FILE, Calibration, ContextCalibration, Observation
from trace_ui.report.progress import Progress
from trace_ui.runner.output_folder import output_folder
from trace_ui.runner.workers import Workers, result_of
from trace_ui.scenario.load import Loaded


def calibrate(
    scenarios: Sequence[Loaded],
    build: Build,
    *,
    repeat: int,
    out: Path,
    hold_time: bool = True,
    workers: Workers,
    progress: Progress | None = None,
) -> Calibration:
    """Each scenario stands for one context, and is compared only with itself. The workers are closed on return."""
    progress = progress or Progress()
    with output_folder(out, [CALIBRATION_FILE]) as folder, start_build(build) as started:

        def replay_once(loaded: Loaded, browser: Browser) -> Recording:
            with progress.replaying(loaded.scenario.name, len(loaded.scenario.actions)) as advance:
                options = {"frames_folder": folder / store.FRAMES_FOLDER, "scenario_folder": loaded.folder}
                return replay(browser, loaded.scenario, started.url, progress=advance, hold_time=hold_time, **options)

        progress.expect(repeat * sum(len(loaded.scenario.actions) + 1 for loaded in scenarios))
        contexts = []
        try:
            for number, loaded in enumerate(scenarios, 1):
                replays = [workers.submit(partial(replay_once, loaded)) for _ in range(repeat)]
                contexts.append(_measure([result_of(one) for one in replays], folder, number))
        finally:
            # Replays write into the folder and talk to the build, so they must end before either goes.
            workers.close()
        calibration = Calibration(
            build=build.label,
            clock=hold_time,
            stable=all(context.exact_matches == context.comparisons for context in contexts),
            contexts=tuple(contexts),
        )
        (folder / CALIBRATION_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(calibration)))
    return calibration


def _measure(recordings: list[Recording], folder: Path, number: int) -> ContextCalibration:
    first = recordings[0]
    name = first.scenario.name
    if all(recording.undone for recording in recordings) and first.undone:
        raise TraceError(f"{name}: actions[{len(first.actions) - 1}] was not done: {first.undone.problem}")
    observations = []
    for count, recording in enumerate(recordings, 1):
        file = recording_file(number, name, f"replay-{count}")
        store.save(recording, folder / file)
        observations.append(
            Observation(
                recording=file,
                frame_count=len(recording.samples),
                geometry_hash=store.geometry_hash(recording),
                pixel_hash=store.pixel_hash(recording),
                unheld=tuple(recording.unheld),
                against_first=None if recording is first else compare_repeat(first, recording),
            )
        )
    return ContextCalibration(
        name=name,
        viewport=first.scenario.viewport.model_dump(mode="json"),
        context=first.scenario.context.model_dump(mode="json"),
        capture=first.capture,
        exact_matches=sum(bool(one.against_first and one.against_first.exact) for one in observations),
        comparisons=len(recordings) - 1,
        replays=tuple(observations),
    )
