from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.init import SCENARIOS, AllowWrites, StorageState
from trace_ui.cli.options import BrowserOption, complete_build, say
from trace_ui.scenario.browsers import chosen_engine

EXAMPLE = """\
trace import trace.zip --out scenarios/checkout.scenario.json
trace import test-results --build http://localhost:5173/"""


def command(
    source: Annotated[Path, typer.Argument(metavar="TRACE_ZIP", help="A Playwright trace, or a folder of them.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .json file, or a folder.")] = SCENARIOS,
    build: Annotated[
        str | None,
        typer.Option(
            "--build",
            metavar="BUILD",
            help="Where to try the components that it touched. [default: its local server, or as for explore]",
            autocompletion=complete_build,
        ),
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Try no component, and start no browser.")] = False,
    har: Annotated[bool, typer.Option("--har", help="Save the traffic as a HAR file, and answer from it.")] = False,
    storage_state: StorageState = None,
    allow_writes: AllowWrites = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the files that exist.")] = False,
    browser: BrowserOption = None,
) -> None:
    """Turn a Playwright trace into a scenario."""
    from trace_ui.builds.resolve import resolve_build
    from trace_ui.commands.import_traces import Import, import_traces

    job = Import(
        source=source,
        out=out,
        build=None if build is None else resolve_build(build),
        offline=offline,
        har=har,
        storage_state=storage_state,
        allow_writes=allow_writes,
        overwrite=overwrite,
        browser=chosen_engine(browser, "import"),
    )
    import_traces(job, say)
