"""A saved run's reports, written again from its saved verdicts."""

from pathlib import Path

from trace_ui.report.run_folder import copy_scenarios, write_run
from trace_ui.report.video import VIDEO_FILE
from trace_ui.result import Result, load_result
from trace_ui.runner.output_folder import output_folder


def render(run_folder: Path, out: Path, *, video: bool = False, pictures_url: str | None = None) -> Result:
    result = load_result(run_folder)
    with output_folder(out) as draft:
        scenarios = copy_scenarios([(run_folder, scenario) for scenario in result.scenarios], draft)
        video = video or (run_folder / VIDEO_FILE).is_file()
        return write_run(scenarios, draft, shard=result.shard, video=video, pictures_url=pictures_url)
