"""The files that people and CI systems read after a run."""

from pathlib import Path

from trace_ui.recording.model import frame_ms
from trace_ui.report.by_engine import by_engine
from trace_ui.report.html.cases import run_case
from trace_ui.report.html.model import Case
from trace_ui.report.html.page import write_page
from trace_ui.report.html.patch_store import PatchStore
from trace_ui.report.junit import junit_xml
from trace_ui.report.markdown import markdown_summary
from trace_ui.result import Result, ScenarioResult

JUNIT_FILE = "junit.xml"
SUMMARY_FILE = "summary.md"


def write_reports(
    result: Result, run_folder: Path, patch_store: PatchStore | None = None, pictures_url: str | None = None
) -> None:
    """Render a result and the recordings saved beside it. For a lone scenario, `patch_store` may have its pictures."""
    sessions_ms, engines = [], by_engine(result.scenarios)

    def case_of(scenario: ScenarioResult) -> Case:
        case = run_case(scenario, run_folder, patch_store)
        case.notes = (*engines[scenario.name], *case.notes)
        sessions_ms.append(frame_ms(case.candidate.frame_count if case.candidate else 0))
        return case

    write_page(map(case_of, result.scenarios), run_folder)
    (run_folder / JUNIT_FILE).write_bytes(junit_xml(result, sessions_ms))
    (run_folder / SUMMARY_FILE).write_bytes(markdown_summary(result, pictures_url).encode())
