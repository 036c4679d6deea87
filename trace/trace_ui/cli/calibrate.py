from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import BUILD_HELP, BrowsersOption, Jobs, Out, complete_build
from trace_ui.scenario.browsers import first_engine

EXAMPLE = "trace calibrate menu.scenario.json --build dist --repeat 8"


def command(
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO", help="A scenario file, or a folder of them.")],
    build: Annotated[str, typer.Option("--build", metavar="BUILD", help=BUILD_HELP, autocompletion=complete_build)],
    repeat: Annotated[int, typer.Option(metavar="N", min=2, max=100, help="How many replays in each context.")] = 8,
    out: Out = Path("trace-calibration"),
    no_clock: Annotated[bool, typer.Option("--no-clock", help="Let the page run on real time, as a control.")] = False,
    browser: BrowsersOption = None,
    jobs: Jobs = None,
) -> None:
    """Replay one build several times, and measure whether every frame comes out the same."""
    from trace_ui.runner.runner import Runner

    with Runner(jobs) as runner:
        runner.warm_up(repeat, first_engine(browser, scenario))
        from trace_ui.builds.resolve import resolve_build
        from trace_ui.commands.calibrate import calibrate
        from trace_ui.report.calibration import CALIBRATION_FILE, calibration_lines
        from trace_ui.report.terminal import Terminal
        from trace_ui.scenario.load import load_scenarios

        scenarios, resolved = load_scenarios([scenario], browser), resolve_build(build)
        with Terminal() as terminal:
            calibration = calibrate(
                scenarios, resolved, repeat=repeat, out=out, virtual_time=not no_clock, runner=runner, progress=terminal
            )
    for text, style in calibration_lines(calibration):
        terminal.line(text, style)
    terminal.line(f"Observations: {out / CALIBRATION_FILE}")
    raise typer.Exit(0 if calibration.stable else 1)
