import gc
from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import (
    DEFAULT_OUT,
    Baseline,
    BrowsersOption,
    Candidate,
    ClusterOption,
    FailOnUnclaimed,
    Jobs,
    Out,
    PicturesUrl,
    ShardOption,
    Video,
)
from trace_ui.scenario.browsers import first_engine

EXAMPLE = """\
trace run menu.scenario.json --candidate dist
trace run scenarios --baseline app@main --candidate http://localhost:5173/ --no-frames"""


def command(
    scenarios: Annotated[list[Path], typer.Argument(metavar="SCENARIO", help="Scenario files, or folders of them.")],
    candidate: Candidate,
    baseline: Baseline = None,
    out: Out = DEFAULT_OUT,
    no_frames: Annotated[bool, typer.Option("--no-frames", help="Skip pixels. The verdicts are the same.")] = False,
    fail_on_unclaimed: FailOnUnclaimed = False,
    video: Video = False,
    pictures_url: PicturesUrl = None,
    record_har: Annotated[
        bool, typer.Option("--record-har", help="Write the server's answers to each scenario's HAR file.")
    ] = False,
    shard: ShardOption = None,
    cluster: ClusterOption = None,
    browser: BrowsersOption = None,
    jobs: Jobs = None,
) -> None:
    """Replay scenarios on a build and judge it, alone or against a baseline."""
    from trace_ui.runner.runner import Runner

    with Runner(jobs, cluster=cluster) as runner:
        runner.warm_up(len(scenarios) * (1 if baseline is None else 2), first_engine(browser, scenarios[0]))
        from trace_ui.commands.run import Run, run
        from trace_ui.report.terminal import Terminal

        # What is loaded stays, and looking through it would be most of the collection before the report.
        gc.freeze()
        job = Run(
            scenarios,
            baseline=baseline,
            candidate=candidate,
            out=out,
            frames=not no_frames,
            fail_on_unclaimed=fail_on_unclaimed,
            video=video,
            pictures_url=pictures_url,
            record_har=record_har,
            shard=shard,
            browser=browser,
            runner=runner,
        )
        with Terminal() as terminal:
            result = run(job, terminal)
    terminal.conclude(result, out)
    raise typer.Exit(result.exit_code)
