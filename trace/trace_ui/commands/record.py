"""`trace record`: show a build in a window, and save what the user does there as a scenario."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from trace_ui.builds.resolve import Build
from trace_ui.commands.init_files import save_scenario
from trace_ui.errors import TraceError
from trace_ui.explore.transcript import transcribe
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.replay.window import WatchedWindow
from trace_ui.report.shell import shell_line
from trace_ui.runner.runner import Runner
from trace_ui.scenario.load import scenario_text
from trace_ui.scenario.model import Scenario


@dataclass(frozen=True)
class Record:
    build: Build
    blank: Scenario
    folder: Path
    file: Path | None = None
    """By default, a free name in the folder."""
    overwrite: bool = False


def record(job: Record, say: Callable[[str], None]) -> Path:
    _check_destination(job)
    secrets = Secrets()
    engine = job.blank.context.browser
    with Runner() as runner, runner.batch([job.build], say) as batch, runner.browser_with_window(engine) as browser:
        window = WatchedWindow(browser, batch.builds[0].url, job.blank, job.folder.resolve(), secrets)
        say("Recording. Use the page, then close the window or press Ctrl-C here to save.")
        window.watch()
        transcript = transcribe(window.events, job.blank, window.size, secrets, batch.builds[0].url)
        if not transcript.scenario.actions:
            raise TraceError("Nothing was done in the window, so no scenario was written.")
        path = _save(transcript.scenario, job)
    say(f"Wrote {path}: {sum(action.kind != 'wait' for action in transcript.scenario.actions)} actions")
    for what in transcript.left_out:
        say(f"  Not recorded, so the replay may differ: {what}.")
    if transcript.variables:
        say(f"  No password was saved. Set {' and '.join(transcript.variables)} before you run it.")
    say("  It requires focus-valid and no-errors. Add to its requirements what else must stay true.")
    say(f"\nNext: {shell_line(['trace', 'run', str(path), '--candidate', job.build.label])}")
    return path


def _check_destination(job: Record) -> None:
    """Before the user has spent a session on it."""
    if job.file and os.path.lexists(job.file) and not job.overwrite:
        raise TraceError(f"{job.file} exists. Choose another --out, or add --overwrite.")
    nearest = next(folder for folder in (job.folder, *job.folder.absolute().parents) if folder.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise TraceError(f"Nothing can be saved in {nearest} ({error.strerror}). Choose another --out.") from error


def _save(scenario: Scenario, job: Record) -> Path:
    if job.file is None:
        return save_scenario(scenario.model_copy(update={"name": "recorded"}), job.folder)
    job.folder.mkdir(parents=True, exist_ok=True)
    job.file.write_text(scenario_text(scenario), encoding="utf-8")
    return job.file
