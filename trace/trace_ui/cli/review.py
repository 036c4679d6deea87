from pathlib import Path
from typing import Annotated

import typer

from trace_ui.cli.options import DEFAULT_OUT, Out, PicturesUrl, say, web_address
from trace_ui.errors import TraceError

EXAMPLE = """\
trace review trace-report --description pull-request.md
trace review trace-report --endpoint http://localhost:8080/v1 --model my-vision-model"""


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The output of a run or a comparison.")] = DEFAULT_OUT,
    out: Out = Path("trace-review"),
    description: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The pull request's description, to check the findings against.")
    ] = None,
    endpoint: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            callback=web_address,
            help="An OpenAI-compatible API to send the cards to. Its key is read from TRACE_REVIEW_API_KEY.",
        ),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The vision model to ask there.")] = None,
    timeout: Annotated[
        int, typer.Option(metavar="SECONDS", min=1, max=3600, help="How long to wait for a reply.")
    ] = 120,
    retries: Annotated[int, typer.Option(metavar="N", min=0, max=10, help="How often to repeat a failed request.")] = 2,
    pictures_url: PicturesUrl = None,
) -> None:
    """Get second opinions on a saved run's findings, from a model or a person.

    Without --endpoint nothing is sent: it writes cards and briefs, and reads the answers when it is run again.
    Exit codes: 0 the review is written, whatever it says; 2 Trace could not write it.
    """
    from trace_ui.commands.review import ReviewJob, review
    from trace_ui.review.endpoint import Endpoint

    if bool(endpoint) != bool(model):
        raise TraceError("Give both --endpoint and --model, or neither.")
    asked = Endpoint(endpoint, model, timeout, retries) if endpoint and model else None
    reviewed = review(ReviewJob(folder, out, description, asked, pictures_url), lambda line: say(line, err=True))
    for one in reviewed.findings:
        say(f"{one.finding.label:<9} {one.finding.sentence}")
        for opinion in one.opinions:
            say(f"{'':<9} {opinion.sentence}")
    for sentence in [one.sentence for one in reviewed.unseen] + [one.sentence for one in reviewed.standings]:
        say(sentence)
    if not reviewed.findings:
        say("Trace found no difference.")
    if not reviewed.standings and (briefs := sorted(out.glob("*/brief.md"))):
        say(f"No answers yet. Give each to another reviewer, then run this again: {', '.join(map(str, briefs))}")
    say(f"Report: {out / 'report.html'}")
