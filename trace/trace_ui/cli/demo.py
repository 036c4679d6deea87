import typer

from trace_ui.cli.options import DEFAULT_OUT, Out

EXAMPLE = "trace demo --out demo-report"


def command(out: Out = DEFAULT_OUT) -> None:
    """Run the bundled example: a panel that reopens from the wrong place after a resize."""
    from trace_ui.runner.runner import Runner

    with Runner() as runner:
        runner.warm_up(2)
        from trace_ui.commands.demo import demo_run
        from trace_ui.commands.run import run
        from trace_ui.report.terminal import Terminal

        with Terminal() as terminal:
            result = run(demo_run(out, runner), terminal)
    terminal.conclude(result, out)
    # The regression is the point of the demo. Only a failure to show it is an error.
    raise typer.Exit(2 if result.exit_code == 2 else 0)
