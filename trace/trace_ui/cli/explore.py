from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.init import AllowWrites, AppBuild, StartPath, StorageState, ViewportSize
from trace_ui.cli.options import DEFAULT_OUT, Baseline, BrowserOption, ClusterOption, Jobs, Out, ShardOption
from trace_ui.scenario.browsers import first_engine

EXAMPLE = """\
trace explore http://localhost:5173/
trace explore app@staging --baseline app@main --seconds 300 --accepted trace-accepted.json"""


def command(
    build: AppBuild = None,
    baseline: Baseline = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="How long it may take. [default: 60, unless --sessions]")
    ] = None,
    sessions: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10**9, help="How many to test with. This is repeatable.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same sessions.")] = 1,
    out: Out = DEFAULT_OUT,
    path: StartPath = "",
    viewport: ViewportSize = None,
    storage_state: StorageState = None,
    allow_writes: AllowWrites = False,
    accepted: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The findings that are known. Only others fail.")
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Add what is found to the file of --accepted.")] = False,
    no_frames: Annotated[bool, typer.Option("--no-frames", help="Leave pixels out of the report.")] = False,
    shard: ShardOption = None,
    cluster: ClusterOption = None,
    browser: BrowserOption = None,
    jobs: Jobs = None,
) -> None:
    """Find an app's components and their bugs, with no scenario."""
    from trace_ui.runner.runner import Runner

    with Runner(jobs, cluster=cluster) as runner:
        runner.warm_up(2, first_engine(browser), processes=True)
        from trace_ui.commands.explore import Explore, explore
        from trace_ui.commands.init_files import default_build
        from trace_ui.report.exploration import show_exploration
        from trace_ui.report.terminal import Terminal

        job = Explore(
            candidate=default_build() if build is None else build,
            baseline=baseline,
            out=out,
            seconds=seconds,
            sessions=sessions,
            seed=seed,
            path=path,
            viewport=viewport,
            storage_state=storage_state,
            allow_writes=allow_writes,
            accepted=accepted,
            accept=accept,
            frames=not no_frames,
            shard=shard,
            browser=browser,
            runner=runner,
        )
        with Terminal() as terminal:
            result = explore(job, terminal)
    show_exploration(result, out, terminal)
    if result.stopped == "interrupted":
        raise KeyboardInterrupt
    raise typer.Exit(result.exit_code)
