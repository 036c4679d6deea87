from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import DEFAULT_OUT, Baseline, BrowsersOption, Candidate, ClusterOption, Jobs, Out, ShardOption
from trace_ui.cli.reduce import MaxCandidates
from trace_ui.scenario.browsers import first_engine

EXAMPLE = """\
trace fuzz menu.scenario.json --candidate dist
trace fuzz menu.scenario.json --baseline app@main --candidate app@staging --seconds 300 --exclude sign-out"""


def command(
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO", help="Gives the targets, rules and requirements.")],
    candidate: Candidate,
    baseline: Baseline = None,
    sessions: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10**9, help="How many to generate. [default: 200, unless --seconds]"),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="End by then, with reducing and the report.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same sessions.")] = 1,
    out: Out = DEFAULT_OUT,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="TARGET", help="A name or CSS selector to keep input from. Repeatable.")
    ] = None,
    allow_writes: Annotated[
        bool, typer.Option("--allow-writes", help="Let POST, PUT, DELETE and the like reach the server.")
    ] = False,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop at the first new failure.")] = False,
    max_candidates: MaxCandidates = 1000,
    no_frames: Annotated[bool, typer.Option("--no-frames", help="Leave pixels out of the report.")] = False,
    shard: ShardOption = None,
    cluster: ClusterOption = None,
    browser: BrowsersOption = None,
    jobs: Jobs = None,
) -> None:
    """Generate sessions to find the failures that nobody scripted, and reduce each."""
    from trace_ui.runner.runner import Runner

    with Runner(jobs, cluster=cluster) as runner:
        runner.warm_up(2, first_engine(browser, scenario), processes=True)
        from trace_ui.commands.fuzz import Fuzz, fuzz
        from trace_ui.report.search_summary import show_campaign
        from trace_ui.report.terminal import Terminal

        job = Fuzz(
            scenario,
            baseline=baseline,
            candidate=candidate,
            out=out,
            sessions=sessions,
            seconds=seconds,
            seed=seed,
            exclude=exclude or (),
            allow_writes=allow_writes,
            fail_fast=fail_fast,
            max_candidates=max_candidates,
            frames=not no_frames,
            shard=shard,
            browser=browser,
            runner=runner,
        )
        with Terminal() as terminal:
            result = fuzz(job, terminal)
    show_campaign(result, out, terminal)
    if result.stopped == "interrupted":
        raise KeyboardInterrupt
    raise typer.Exit(result.exit_code)
