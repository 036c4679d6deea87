from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import Baseline, BrowsersOption, Candidate, Jobs
from trace_ui.scenario.browsers import first_engine

EXAMPLE = "trace reduce long.scenario.json --baseline app@main --candidate dist --out short.scenario.json"

MaxCandidates = Annotated[int, typer.Option(metavar="N", min=0, help="The most simpler sessions to try for a failure.")]


def command(
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO", help="A scenario that the candidate breaks.")],
    candidate: Candidate,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the smaller scenario.")],
    baseline: Baseline = None,
    requirement: Annotated[
        str | None, typer.Option(metavar="KIND|INDEX", help="Which broken one to keep. [default: the first]")
    ] = None,
    max_candidates: MaxCandidates = 1000,
    seconds: Annotated[float | None, typer.Option(metavar="S", min=0, help="Stop shrinking after this long.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE, even if it is SCENARIO.")] = False,
    browser: BrowsersOption = None,
    jobs: Jobs = None,
) -> None:
    """Shrink a failing scenario to the few actions that its failure needs."""
    from trace_ui.runner.runner import Runner

    with Runner(jobs) as runner:
        runner.warm_up(2, first_engine(browser, scenario), processes=True)
        from trace_ui.commands.reduce import Reduce, reduce
        from trace_ui.report.search_summary import show_reduction
        from trace_ui.report.terminal import Terminal

        job = Reduce(
            scenario,
            baseline=baseline,
            candidate=candidate,
            out=out,
            overwrite=overwrite,
            requirement=requirement,
            max_candidates=max_candidates,
            seconds=seconds,
            browser=browser,
            runner=runner,
        )
        with Terminal() as terminal:
            reduction = reduce(job, terminal)
    show_reduction(reduction, out, *job.labels, terminal)
    if reduction.stopped == "interrupted":
        raise KeyboardInterrupt
