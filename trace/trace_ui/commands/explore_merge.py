"""One report from several explorations, such as the shards of one."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from trace_ui.explore.crawling import EXPLORE_FILE
from trace_ui.explore.crawling.merging import merge_explorations
from trace_ui.explore.crawling.results import ExploreResult, load_explore_result
from trace_ui.explore.saving import read_saved, save_scenario
from trace_ui.report.exploration import write_exploration
from trace_ui.report.shell import run_command
from trace_ui.result import RESULT_FILE, load_result
from trace_ui.runner.output_folder import REPORT_FILES, output_folder, recover
from trace_ui.runner.shard import refuse_missing_shards


def merge_explored(folders: Sequence[Path], out: Path, *, video: bool = False) -> ExploreResult:
    for folder in folders:
        recover(folder)
    parts = {folder: load_explore_result(folder) for folder in {path.resolve(): path for path in folders}.values()}
    refuse_missing_shards([result.shard for result in parts.values() if result.shard])
    merged, sources = merge_explorations(parts, out)
    with output_folder(out, (EXPLORE_FILE, *REPORT_FILES)) as draft:
        for file, source in sources.items():
            save_scenario(*read_saved(source.folder, parts[source.folder].folder, source.file), out, draft, file)
        films = []
        for failure in merged.failures:
            folder, _, name = sources[failure.scenario]
            command = run_command(out / failure.scenario, parts[folder].candidate, parts[folder].baseline)
            saved = load_result(folder).scenarios if (folder / RESULT_FILE).exists() else ()
            films += [(folder, replace(one, name=failure.name, command=command)) for one in saved if one.name == name]
        write_exploration(merged, films, draft, video=video)
    return merged
