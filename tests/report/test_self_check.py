"""Trace on its own viewer."""

from pathlib import Path

import trace_ui
from tests.report.synthetic import judged, saved_run

SCENARIO = Path(__file__).with_name("viewer.scenario.json")


def test_the_viewer_holds_its_scenario_and_a_planted_fault_is_caught(tmp_path):
    report = saved_run(tmp_path, judged(tmp_path))
    faulty = tmp_path / "faulty.html"
    faulty.write_bytes(report.read_bytes().replace(b"</style>", b"dialog { min-width: 500px }</style>"))

    result = trace_ui.run(SCENARIO, baseline=faulty, candidate=report, out=tmp_path / "out", frames=False)

    (scenario,) = result.scenarios
    assert {judged.status for judged in scenario.candidate.requirements} == {"held"}, scenario.summary
    assert [judged.kind for judged in scenario.baseline.requirements if judged.status != "held"] == ["geometry-fits"]
