from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import BrowsersOption, RunFolder

EXAMPLE = "trace judge trace-report menu.scenario.json"


def command(
    run_folder: RunFolder,
    scenarios: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SCENARIO", help="The edited scenario files, or folders of them."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder to write to. [default: RUN_DIR/judged]")
    ] = None,
    browser: BrowsersOption = None,
) -> None:
    """Judge a saved run again with edited requirements, without a browser."""
    from trace_ui.commands.judge import rejudge
    from trace_ui.report.terminal import Terminal
    from trace_ui.scenario.load import load_scenarios

    # The saved run stays whole, so that a requirement can be taken out and put back.
    out = out or run_folder / "judged"
    result = rejudge(run_folder, load_scenarios(scenarios or (), browser), out)
    Terminal().conclude(result, out)
    raise typer.Exit(result.exit_code)
