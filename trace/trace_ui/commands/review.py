"""`trace review`: cards and briefs for a saved run or comparison, a model's answers, and the reports with them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from trace_ui.errors import TraceError
from trace_ui.report.html.page import HTML_FILE
from trace_ui.report.outputs import SUMMARY_FILE
from trace_ui.report.reviewed import write_reviewed
from trace_ui.result import RESULT_FILE
from trace_ui.review.cards import card_of
from trace_ui.review.endpoint import Endpoint
from trace_ui.review.folder import write_briefs
from trace_ui.review.model import REVIEW_FILE, Review
from trace_ui.review.opinions import collect
from trace_ui.review.questions import questions
from trace_ui.review.saved import findings_of, load_saved
from trace_ui.runner.output_folder import output_folder

_MAX_DESCRIPTION = 65_536


@dataclass(frozen=True)
class ReviewJob:
    folder: Path
    out: Path
    description: Path | None = None
    endpoint: Endpoint | None = None
    pictures_url: str | None = None


def review(job: ReviewJob, tell: Callable[[str], None]) -> Review:
    if (job.out / RESULT_FILE).exists():
        raise TraceError(f"The review would replace the report in {job.out}. Choose another --out.")
    description = _description(job.description) if job.description else None
    saved = load_saved(job.folder)
    carded = [(finding, card_of(finding, sides)) for finding, sides in findings_of(saved, job.folder)]
    asked = questions(carded, description)
    with output_folder(job.out, expected=(REVIEW_FILE, HTML_FILE, SUMMARY_FILE)) as draft:
        write_briefs(asked, draft)
        # Answers go straight into the folder, so that they outlast a failure or Ctrl-C.
        if job.endpoint and not job.endpoint.ask(asked, job.out, tell):
            raise TraceError(f"{job.endpoint.model} answered nothing. Check --endpoint, --model and the key.")
        reviewed = collect([finding for finding, _ in carded], asked, job.out, tell)
        write_reviewed(saved, reviewed, job.folder, draft, job.pictures_url)
    return reviewed


def _description(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(_MAX_DESCRIPTION + 1)
    if len(text) > _MAX_DESCRIPTION or "\0" in text or not text.strip():
        raise TraceError(f"{path} is no description. Give UTF-8 text of 1 to {_MAX_DESCRIPTION:,} characters.")
    return text.strip()
