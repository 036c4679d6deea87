from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.init import SCENARIOS, StartPath, StorageState, ViewportSize
from trace_ui.cli.options import BUILD_HELP, BrowserOption, complete_build, say
from trace_ui.scenario.browsers import chosen_engine

EXAMPLE = "trace record http://localhost:5173/ --out scenarios/sign-in.scenario.json"


def command(
    build: Annotated[str, typer.Argument(metavar="BUILD", help=BUILD_HELP, autocompletion=complete_build)],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to save. [default: scenarios/recorded.scenario.json]")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE if it exists.")] = False,
    path: StartPath = "",
    viewport: ViewportSize = None,
    storage_state: StorageState = None,
    browser: BrowserOption = None,
) -> None:
    """Open a window, and save what you do in it as a scenario."""
    from trace_ui.builds.resolve import resolve_build
    from trace_ui.commands.init_files import blank_scenario
    from trace_ui.commands.record import Record, record

    folder = SCENARIOS if out is None else out if out.is_dir() else out.parent
    blank = blank_scenario(path, viewport, storage_state, folder, chosen_engine(browser, "record"))
    record(Record(resolve_build(build), blank, folder, None if out == folder else out, overwrite), say)
