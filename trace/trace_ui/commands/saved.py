"""New run folders from saved ones, without a browser: rendered again, or merged."""

import shutil
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from msgspec.structs import replace

from trace_ui.commands.assess import recording_file, write_run
from trace_ui.errors import TraceError
from trace_ui.recording import store
from trace_ui.recording.model import Recording
from trace_ui.report.video import VIDEO_FILE
from trace_ui.result import Result, ScenarioResult, load_result
from trace_ui.runner.output_folder import output_folder
from trace_ui.runner.shard import Shard
from trace_ui.scenario.load import distinct_names

_DIFF_FOLDER = "diff"

Saved = tuple[Path, ScenarioResult]


def render(run_folder: Path, out: Path, *, video: bool = False) -> Result:
    """Write the reports again from the saved verdicts."""
    result = load_result(run_folder)
    scenarios = [(run_folder, scenario) for scenario in result.scenarios]
    return _gather(scenarios, out, shard_of(result), video or (run_folder / VIDEO_FILE).is_file())


def merge(run_folders: Sequence[Path], out: Path, *, video: bool = False) -> Result:
    """One report for several runs. Shards go back into the order that they were dealt from."""
    runs = [(folder, load_result(folder)) for folder in {path.resolve(): path for path in run_folders}.values()]
    refuse_missing_shards([shard for _, result in runs if (shard := shard_of(result))])
    shards = sorted((run for run in runs if run[1].shard), key=lambda run: run[1].shard or ())
    dealt = zip_longest(*([(folder, scenario) for scenario in result.scenarios] for folder, result in shards))
    scenarios = [saved for turn in dealt for saved in turn if saved]
    scenarios += [(folder, scenario) for folder, result in runs if not result.shard for scenario in result.scenarios]
    return _gather(scenarios, out, None, video)


def shard_of(result: Result) -> Shard | None:
    return Shard(*result.shard) if result.shard else None


def copy_frames(recording: Recording, run_folder: Path) -> None:
    """Put a saved recording's pictures and layouts into another run folder."""
    for name in {*(recording.pictures or ()), *recording.layouts.values()}:
        path = run_folder / store.FRAMES_FOLDER / Path(name).name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(store.read(recording, name))


def refuse_missing_shards(shards: list[Shard]) -> None:
    """A report that lacks a shard could pass although that shard failed."""
    for total in {shard.total for shard in shards}:
        missing = [f"{number}/{total}" for number in range(1, total + 1) if (number, total) not in shards]
        if missing:
            raise TraceError(f"Shard {', '.join(missing[:10])} is missing. Name the output folder of every shard.")


def _gather(scenarios: Sequence[Saved], out: Path, shard: Shard | None, video: bool) -> Result:
    with output_folder(out) as draft:
        return write_run(copy_scenarios(scenarios, draft), draft, shard=shard, video=video)


def copy_scenarios(scenarios: Sequence[Saved], draft: Path) -> list[ScenarioResult]:
    """Put saved results, with the files that they refer to, into a new run folder."""
    names = distinct_names([scenario.name for _, scenario in scenarios])
    for folder in {folder for folder, _ in scenarios}:
        for proof in (folder / _DIFF_FOLDER).glob("*.png"):
            if proof.resolve().is_relative_to(folder.resolve()):
                (draft / _DIFF_FOLDER).mkdir(exist_ok=True)
                shutil.copyfile(proof, draft / _DIFF_FOLDER / proof.name)
    return [
        _copy(folder, replace(scenario, name=name), number, draft)
        for number, ((folder, scenario), name) in enumerate(zip(scenarios, names, strict=True), start=1)
    ]


def _copy(folder: Path, scenario: ScenarioResult, number: int, draft: Path) -> ScenarioResult:
    sides = scenario.sides
    for side, build in sides.items():
        if build.recording:
            recording = store.load(folder, build.recording)
            file = recording_file(number, scenario.name, side)
            store.save(recording, draft / file)
            copy_frames(recording, draft)
            sides[side] = replace(build, recording=file)
    return replace(scenario, **sides)
