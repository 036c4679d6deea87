import asyncio

import pytest
from playwright.sync_api import sync_playwright

import trace_ui
from tests.cli.process import OPEN_PANEL, write_project


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(write_project(tmp_path))
    return tmp_path


def test_a_failing_build_is_a_result_that_explains_itself(project):
    before = set(project.iterdir())
    result = trace_ui.run("open.scenario.json", baseline="good.html", candidate=project / "bad.html", frames=False)
    assert (result.verdict, result.exit_code, result.passed) == ("regression", 1, False)
    assert result.scenarios[0].candidate.requirements[0].violations[0].message in repr(result)
    assert set(project.iterdir()) == before


def test_inside_an_asyncio_loop(project):
    async def caller():
        return trace_ui.run(OPEN_PANEL, candidate="good.html", frames=False, out="out")

    assert asyncio.run(caller()).passed
    assert (project / "out/report.html").is_file()


def test_inside_playwright(project):
    with sync_playwright():
        assert trace_ui.run([trace_ui.Scenario.model_validate(OPEN_PANEL)], candidate="good.html", frames=False).passed


@pytest.mark.parametrize(
    ("scenarios", "words"), [(OPEN_PANEL | {"nmae": "a"}, 'Did you mean "name"'), ([], "No scenario")]
)
def test_bad_input_raises(project, scenarios, words):
    with pytest.raises(trace_ui.TraceError, match=words):
        trace_ui.run(scenarios, candidate="good.html")
