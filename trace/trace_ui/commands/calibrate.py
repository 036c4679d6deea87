"""Replays one build several times, and measures whether the replays are the same."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from trace_ui.builds.resolve import Build
from trace_ui.recording import store
from trace_ui.replay.options import Options
from trace_ui.report.calibration import CALIBRATION_FILE, Calibration, add_context
from trace_ui.report.progress import Progress
from trace_ui.report.run_folder import Replayed
from trace_ui.runner.output_folder import output_folder
from trace_ui.runner.replay import Replay
from trace_ui.runner.runner import Runner, results_of
from trace_ui.scenario.load import Loaded


def calibrate(
    scenarios: Sequence[Loaded],
    build: Build,
    *,
    repeat: int,
    out: Path,
    virtual_time: bool = True,
    runner: Runner,
    progress: Progress,
) -> Calibration:
    """Each scenario stands for one context, and is compared only with itself."""
    engines = (loaded.scenario.context.browser for loaded in scenarios)
    with (
        output_folder(out, [CALIBRATION_FILE]) as folder,
        runner.batch([build], progress.step, engines=engines) as batch,
    ):
        progress.expect(repeat * sum(len(loaded.scenario.actions) + 1 for loaded in scenarios))
        started, frames_folder, contexts = batch.builds[0], folder / store.FRAMES_FOLDER, []
        for number, loaded in enumerate(scenarios, 1):
            options = Options(
                frames_folder=frames_folder, scenario_folder=loaded.folder, virtual_time=virtual_time, keep_served=True
            )
            replay = Replay(scenario=loaded.scenario, build=started, options=options)
            outcomes = results_of([batch.submit(progress.play, batch.play, replay) for _ in range(repeat)])
            contexts.append(add_context([Replayed.of(started, one).required() for one in outcomes], folder, number))
        calibration = Calibration(
            build=build.label,
            clock=virtual_time,
            stable=all(context.exact_matches == context.comparisons for context in contexts),
            contexts=tuple(contexts),
        )
        (folder / CALIBRATION_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(calibration)))
    return calibration
