from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import DEFAULT_OUT, PicturesUrl, RunFolder, Video

EXAMPLE = "trace render trace-report --video"


def command(
    run_folder: RunFolder = DEFAULT_OUT,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder to write to. [default: RUN_DIR]")] = None,
    video: Video = False,
    pictures_url: PicturesUrl = None,
) -> None:
    """Write a saved run's reports again, without a browser."""
    from trace_ui.commands.render import render
    from trace_ui.report.terminal import Terminal

    out = out or run_folder
    Terminal().conclude(render(run_folder, out, video=video, pictures_url=pictures_url), out)
