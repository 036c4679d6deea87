import typer

from trace_ui.cli.options import DEFAULT_OUT, BrowserOption, Out
from trace_ui.scenario.browsers import chosen_engine, first_engine

EXAMPLE = "trace demo --out demo-report"


def command(out: Out = DEFAULT_OUT, browser: BrowserOption = None) -> None:
    """Run the bundled example: find a bug with no scenario, and then compare two builds."""
    from trace_ui.runner.runner import Runner

    engine = chosen_engine(browser, "demo")
    with Runner() as runner:
        runner.warm_up(2, first_engine(engine))
        from trace_ui.commands.demo import demo_exploration, demo_run
        from trace_ui.commands.explore import explore
        from trace_ui.commands.run import run
        from trace_ui.report.exploration import show_exploration
        from trace_ui.report.terminal import Terminal

        with Terminal() as terminal:
            terminal.line("1. trace explore, on a build of which it knows nothing", "bold")
            explored = explore(demo_exploration(out / "explore", runner, engine), terminal)
            show_exploration(explored, out / "explore", terminal)
            if explored.stopped == "interrupted":
                raise KeyboardInterrupt
            terminal.line("")
            terminal.line("2. trace run, with one scenario on two builds", "bold")
            result = run(demo_run(out, runner, engine), terminal)
    terminal.conclude(result, out)
    # The bugs are the point of the demo. Only a failure to show them is an error.
    raise typer.Exit(0 if explored.exit_code == result.exit_code == 1 else 2)
