"""Judges a saved run again with edited requirements, without a browser."""

from collections.abc import Sequence
from pathlib import Path

from trace_ui.errors import TraceError, did_you_mean
from trace_ui.recording import store
from trace_ui.replay.edits import refusal, with_edits
from trace_ui.report.run_folder import Replayed, add_scenario, copy_frames, write_run
from trace_ui.result import BuildResult, Result, load_result
from trace_ui.runner.output_folder import output_folder
from trace_ui.scenario.load import Loaded
from trace_ui.scenario.model import Scenario


def rejudge(run_folder: Path, edits: Sequence[Loaded], out: Path) -> Result:
    """Scenarios are paired by name. Those that were not edited keep their saved requirements."""
    saved = load_result(run_folder)
    edited = {loaded.scenario.name: loaded.scenario for loaded in edits}
    names = [scenario.name for scenario in saved.scenarios]
    strangers = [name for name in edited if name not in names]
    # A shard holds only some of the scenarios that a folder of them has.
    if strangers and not (saved.shard and len(strangers) < len(edited)):
        hint = did_you_mean(strangers[0], names) or f" It has: {', '.join(names)}."
        raise TraceError(f'The run in {run_folder} has no scenario named "{strangers[0]}".{hint}')

    with output_folder(out) as draft:

        def again(build: BuildResult, scenario: Scenario | None) -> Replayed:
            if build.recording is None:
                return Replayed(build.build, None, build.error)
            recording = store.load(run_folder, build.recording)
            copy_frames(recording, draft)
            return Replayed(build.build, with_edits(recording, scenario) if scenario else recording)

        scenarios = []
        for number, old in enumerate(saved.scenarios, start=1):
            edit = edited.get(old.name)
            if edit and edit.diff.fail_on_unclaimed and not old.diff and not old.replay_error:
                raise refusal(edit, '"failOnUnclaimed" needs the frames of two builds')
            baseline = again(old.baseline, edit) if old.baseline else None
            candidate = again(old.candidate, edit)
            scenarios.append(
                add_scenario(
                    draft, baseline, candidate, number=number, name=old.name, command=old.command, browser=old.browser
                )
            )
        return write_run(scenarios, draft, shard=saved.shard)
