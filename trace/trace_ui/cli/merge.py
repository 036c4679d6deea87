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
    """Merge runs, such as the shards of one, into one report. Exits as `run` would."""
    from trace_ui.jobs.saved import merge
    from trace_ui.report.terminal import Terminal

    result = merge(run_folders, out, video=video)
    Terminal().conclude(result, out)
    raise typer.Exit(result.exit_code)
