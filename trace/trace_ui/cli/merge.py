from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import DEFAULT_OUT, Out, Video

EXAMPLE = "trace merge shard-1 shard-2 --out trace-report"


def command(
    run_folders: Annotated[list[Path], typer.Argument(metavar="RUN_DIR", help="The output folders of the runs.")],
    out: Out = DEFAULT_OUT,
    video: Video = False,
) -> None:
    """Merge runs, fuzz campaigns or explorations, such as shards, into one report. Exits as they would."""
    from trace_ui.commands.merge import merge
    from trace_ui.explore.crawling import EXPLORE_FILE
    from trace_ui.explore.results import FUZZ_FILE
    from trace_ui.report.terminal import Terminal

    if any((folder / EXPLORE_FILE).exists() for folder in run_folders):
        from trace_ui.commands.explore_merge import merge_explored
        from trace_ui.report.exploration import show_exploration

        explored = merge_explored(run_folders, out, video=video)
        show_exploration(explored, out, Terminal())
        raise typer.Exit(explored.exit_code)
    if any((folder / FUZZ_FILE).exists() for folder in run_folders):
        from trace_ui.commands.fuzz_merge import merge_campaigns
        from trace_ui.report.search_summary import show_campaign

        campaign = merge_campaigns(run_folders, out, video=video)
        show_campaign(campaign, out, Terminal())
        raise typer.Exit(campaign.exit_code)
    result = merge(run_folders, out, video=video)
    Terminal().conclude(result, out)
    raise typer.Exit(result.exit_code)
