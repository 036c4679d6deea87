"""The arguments, options and ways of printing that commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from trace_ui.report.text import ADDRESS_REMEDY, is_web_address, printable
from trace_ui.scenario.browsers import ENGINES

DEFAULT_OUT = Path("trace-report")

BUILD_HELP = "name@build from a registered manifest, a folder, an HTML file or a URL."


def example_help(example: str) -> str:
    # \b keeps the lines from being rewrapped.
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in example.splitlines())


def say(text: str, *, err: bool = False) -> None:
    """Print lines that may hold a user's or a page's text, with control codes spelt out."""
    typer.echo("\n".join(map(printable, text.split("\n"))), err=err)


def complete_build(incomplete: str) -> list[str]:
    from trace_ui.builds.registry import Registry

    return [label for label in Registry.nearest().labels() if label.startswith(incomplete)]


def web_address(text: str | None) -> str | None:
    if text is not None and not is_web_address(text):
        raise typer.BadParameter(ADDRESS_REMEDY)
    return text


Candidate = Annotated[
    str, typer.Option(metavar="BUILD", help=f"The build to judge: {BUILD_HELP}", autocompletion=complete_build)
]
Baseline = Annotated[
    str | None, typer.Option(metavar="BUILD", help="The build to compare it with.", autocompletion=complete_build)
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to. Only Trace's own files are replaced.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, help="How many browsers to run. [default: one a core]")]
_BROWSER: dict[str, Any] = {"metavar": "|".join(ENGINES), "autocompletion": lambda: ENGINES}
BrowserOption = Annotated[
    list[str] | None, typer.Option("--browser", help=f"The engine to use. [default: {ENGINES[0]}]", **_BROWSER)
]
BrowsersOption = Annotated[
    list[str] | None, typer.Option("--browser", help="The engine, in place of the scenario's. Repeatable.", **_BROWSER)
]
ShardOption = Annotated[str | None, typer.Option("--shard", metavar="I/N", help="Do only the I-th of N equal parts.")]
ClusterOption = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Replay on the workers of this Dask scheduler.")
]
RunFolder = Annotated[Path, typer.Argument(metavar="RUN_DIR", help="The output folder of a run.")]
FailOnUnclaimed = Annotated[
    bool, typer.Option("--fail-on-unclaimed", help="Fail on any visual difference that the scenario does not declare.")
]
PicturesUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL", callback=web_address, help="Where the output will be served, for summary.md's pictures."
    ),
]
Video = Annotated[bool, typer.Option("--video", help="Also write video.mp4, with the builds side by side.")]
