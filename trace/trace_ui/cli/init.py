from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import BUILD_HELP, BrowserOption, Jobs, complete_build
from trace_ui.scenario.browsers import chosen_engine, first_engine

EXAMPLE = """\
trace init dist
trace init http://localhost:5173/ --path /settings"""

SCENARIOS = Path("scenarios")

AppBuild = Annotated[
    str | None,
    typer.Argument(metavar="BUILD", help=f"{BUILD_HELP} [default: the app here]", autocompletion=complete_build),
]
AllowWrites = Annotated[bool, typer.Option("--allow-writes", help="Let every request reach the server.")]
StartPath = Annotated[str, typer.Option("--path", metavar="PATH", help="The page to start on, such as /settings.")]
ViewportSize = Annotated[str | None, typer.Option(metavar="WxH", help="The size of the page. [default: 960x600]")]
StorageState = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Start signed in, from a Playwright storage state.")
]


def command(
    build: AppBuild = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the scenarios.")] = SCENARIOS,
    path: StartPath = "",
    viewport: ViewportSize = None,
    storage_state: StorageState = None,
    allow_writes: AllowWrites = False,
    browser: BrowserOption = None,
    jobs: Jobs = None,
) -> None:
    """Find a page's dialogs, menus and other components, and write a scenario for each."""
    from trace_ui.runner.runner import Runner

    with Runner(jobs) as runner:
        runner.warm_up(1, first_engine(browser))
        from trace_ui.builds.resolve import resolve_build
        from trace_ui.commands.init import init
        from trace_ui.commands.init_files import blank_scenario, default_build
        from trace_ui.report.terminal import Terminal

        blank = blank_scenario(path, viewport, storage_state, out, chosen_engine(browser, "init"))
        chosen = resolve_build(default_build() if build is None else build)
        with Terminal() as terminal:
            if build is None:
                terminal.line(f"Using {chosen.label}")
            starter = init(chosen, blank, out, runner, terminal, allow_writes=allow_writes)
    for text, style in starter.lines():
        terminal.line(text, style)
