import sys
from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import Out, say

EXAMPLE = """\
trace compare before.png after.png
trace compare main.webm branch.webm --same-as-before main-2.webm
trace compare runs/main runs/branch --intent changes.json"""

# Not the folder that `run` writes to, which is a likely input.
DEFAULT_OUT = Path("trace-comparison")


def command(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="An image, a video or a run folder.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="Another of the same kind.")],
    out: Out = DEFAULT_OUT,
    intent: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON with regions to mask and the changes that are meant.")
    ] = None,
    before_log: Annotated[Path | None, typer.Option(metavar="FILE", help="When each input came in BEFORE.")] = None,
    after_log: Annotated[Path | None, typer.Option(metavar="FILE", help="When each input came in AFTER.")] = None,
    same_as_before: Annotated[
        list[Path] | None, typer.Option(metavar="VIDEO", help="Another video of BEFORE's build, to measure noise.")
    ] = None,
    same_as_after: Annotated[
        list[Path] | None, typer.Option(metavar="VIDEO", help="Another video of AFTER's build, to measure noise.")
    ] = None,
) -> None:
    """Say what differs between two images, two screen recordings or two runs.

    Exit codes: 0 they are the same, or differ only as declared; 1 they differ; 2 Trace could not compare them.
    """
    from trace_ui.commands.compare import Compare, compare
    from trace_ui.report.shell import shell_line

    diff, failed = compare(
        Compare(
            before,
            after,
            out,
            command=shell_line(["trace", *sys.argv[1:]]),
            intent=intent,
            logs=(before_log, after_log),
            same_as=(same_as_before or (), same_as_after or ()),
        )
    )
    for finding in diff.findings:
        claim = {None: "", True: " (claimed)", False: " (unclaimed)"}[finding.claimed]
        say(f"{finding.label:<9} {f'{finding.scenario}: ' if finding.scenario else ''}{finding.sentence}{claim}")
    for point in diff.checkpoints:
        detail = f" {point.mismatch_percentage}% of the pixels differ." if point.verdict == "changed" else ""
        say(f'{point.verdict:<9} {point.scenario}: checkpoint "{point.name}".{detail} {point.reason or ""}'.rstrip())
    for line in (*diff.notes, diff.summary, f"Report: {out / 'report.html'}"):
        say(line)
    raise typer.Exit(1 if failed else 0)
