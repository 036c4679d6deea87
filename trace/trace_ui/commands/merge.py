"""One report for several runs, without a browser."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from trace_ui.report.run_folder import copy_scenarios, write_run
from trace_ui.result import Result, load_result
from trace_ui.runner.output_folder import output_folder
from trace_ui.runner.shard import refuse_missing_shards


def merge(run_folders: Sequence[Path], out: Path, *, video: bool = False) -> Result:
    """Shards go back into the order that they were dealt from."""
    runs = [(folder, load_result(folder)) for folder in {path.resolve(): path for path in run_folders}.values()]
    refuse_missing_shards([result.shard for _, result in runs if result.shard])
    shards = sorted((run for run in runs if run[1].shard), key=lambda run: run[1].shard or ())
    dealt = zip_longest(*([(folder, scenario) for scenario in result.scenarios] for folder, result in shards))
    scenarios = [saved for turn in dealt for saved in turn if saved]
    scenarios += [(folder, scenario) for folder, result in runs if not result.shard for scenario in result.scenarios]
    with output_folder(out) as draft:
        return write_run(copy_scenarios(scenarios, draft), draft, video=video)
