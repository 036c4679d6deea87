"""A saved run's or comparison's reports, written into another folder with a review's opinions in them."""

from pathlib import Path

import msgspec

from trace_ui.report.html.cases import run_case
from trace_ui.report.html.page import HTML_FILE, add_review, write_page
from trace_ui.report.markdown import comparison_summary, markdown_summary
from trace_ui.report.outputs import SUMMARY_FILE
from trace_ui.report.run_folder import copy_proofs
from trace_ui.result import ComparisonResult, Result
from trace_ui.review.model import REVIEW_FILE, Review


def write_reviewed(
    saved: Result | ComparisonResult, review: Review, folder: Path, draft: Path, pictures_url: str | None
) -> None:
    if isinstance(saved, Result):
        # The run's own page may hold a viewer that knows no reviews.
        write_page((run_case(scenario, folder) for scenario in saved.scenarios), draft)
        page, summary = draft / HTML_FILE, markdown_summary(saved, pictures_url, review)
    else:
        page, summary = folder / HTML_FILE, comparison_summary(saved, pictures_url, review)
    add_review(page, review, draft)
    copy_proofs(folder, draft)
    (draft / SUMMARY_FILE).write_bytes(summary.encode())
    (draft / REVIEW_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(review)) + b"\n")
