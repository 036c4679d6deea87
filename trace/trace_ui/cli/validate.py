from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import say
from trace_ui.errors import TraceError

EXAMPLE = "trace validate manifest.json scenarios"


def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Scenarios, manifests, or folders of scenarios.")],
) -> None:
    """Check scenarios and manifests without running anything."""
    from trace_ui.commands.validate import validate
    from trace_ui.scenario.load import scenario_files

    problems = []
    for path in (path for given in files for path in scenario_files(given)):
        try:
            say(f"{path}: {validate(path)}")
        except TraceError as error:
            problems.append(str(error))
    if problems:
        raise TraceError("\n".join(problems))
