import sys
from enum import StrEnum
from typing import Annotated

import typer

from trace_ui.cli.options import DEFAULT_OUT, RunFolder

EXAMPLE = "trace export trace-report --build candidate > frames.jsonl"


class Side(StrEnum):
    BASELINE = "baseline"
    CANDIDATE = "candidate"


def command(
    run_folder: RunFolder = DEFAULT_OUT,
    build: Annotated[Side, typer.Option(help="Whose frames.")] = Side.CANDIDATE,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which scenario, if the run has several.")
    ] = None,
) -> None:
    """Print the rectangles of every frame of a run as JSON Lines."""
    from trace_ui.commands.export import frame_lines

    sys.stdout.buffer.writelines(frame_lines(run_folder, build.value, scenario))
    sys.stdout.buffer.flush()
