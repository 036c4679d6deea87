"""The plugin in projects of its own, with the examples of docs/pytest.md."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from tests.cli.process import PAGE, ROOT, write_scenario
from tests.installed import need
from trace_ui.builds.server import serve

INI, FIXTURE, SIGNED_IN = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/pytest.md").read_text("utf-8"), re.DOTALL)
[PLUGIN] = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["entry-points"]["pytest11"].values()
# The fixtures of pytest-playwright, pytest-base-url and pytest-django, as far as Trace uses them.
OTHER_PLUGINS = """
import types, pytest
from playwright.sync_api import sync_playwright
from trace_ui.driver.chromium.locate import find_browser

@pytest.fixture
def base_url():
    return %r

@pytest.fixture
def live_server(base_url):
    return types.SimpleNamespace(url=base_url + "bad.html")

@pytest.fixture
def context():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_browser()) as browser:
        yield browser.new_context()

@pytest.fixture
def page(context):
    return context.new_page()
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist/index.html").write_text(PAGE % 20)
    (tmp_path / "dist/bad.html").write_text(PAGE % 250)
    write_scenario(tmp_path, "open")
    return tmp_path


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", PLUGIN, "-rA", *arguments]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8").stdout


def test_each_browser_has_a_test_of_its_own(project):
    engines = ["--trace-browser=chromium", f"--trace-browser={need('firefox')}"]
    said = run_pytest(project, "--trace-candidate=dist/bad.html", "--trace-no-frames", *engines)

    assert " 2 failed in " in said and "::open [firefox]" in said
    assert "--browser firefox" in said and "In Firefox: " in said


def test_a_project_that_does_not_use_it_collects_no_scenario_and_imports_no_more(project):
    (project / "test_own.py").write_text(
        "import sys\ndef test_light():\n"
        "    assert {n for n in sys.modules if n.startswith(('trace_ui.', 'pydantic', 'numpy'))} == " + repr({PLUGIN})
    )

    assert " 1 passed in " in run_pytest(project)


@pytest.mark.parametrize("options", [(), ("-p", "xdist.plugin", "-n", "1")], ids=["alone", "xdist"])
def test_each_scenario_file_gets_its_own_verdict(project, options):
    (project / "pytest.ini").write_text(INI)
    (project / "shared.scenario.json").write_text('{"path": "bad.html"}')
    write_scenario(project, "bad", extends="shared.scenario.json")
    (project / "trace-report").mkdir()
    write_scenario(project / "trace-report", "found-earlier")

    printed = run_pytest(project, "--trace-no-frames", *options)

    assert " 1 failed, 1 passed in " in printed
    assert "PASSED open.scenario.json::open" in printed
    assert "30 px" in printed
    assert re.search(r"Reproduce: trace run \S*bad.scenario.json\S* --candidate dist", printed)
    assert (project / re.search(r"Report: (.*)", printed)[1]).is_file()


def test_a_damaged_scenario_is_named(project):
    (project / "open.scenario.json").write_text("{")

    printed = run_pytest(project, "--trace-candidate=dist")

    assert "ERROR collecting open.scenario.json" in printed
    assert "Traceback" not in printed


def test_the_fixture_takes_the_server_and_the_sign_in_of_other_plugins(project):
    sign_in = "<button onclick=\"localStorage.user = 'ada'\">Sign in</button>"
    (project / "dist/index.html").write_text(PAGE % 20 + sign_in)
    write_scenario(project, "account", requirements=[{"kind": "always", "expression": "localStorage.user === 'ada'"}])
    more = """
def test_signed_out(trace):
    trace.run("account.scenario.json")
def test_live(trace, live_server):
    trace.explore(sessions=1, viewport="320x200")
"""
    (project / "test_it.py").write_text(FIXTURE + SIGNED_IN + more)
    with serve(project / "dist") as url:
        (project / "conftest.py").write_text(OTHER_PLUGINS % url)
        printed = run_pytest(project, "--trace-no-frames")

    assert sorted(re.findall(r"^(PASSED|FAILED) test_it.py::(\w+)", printed, re.M)) == [
        ("FAILED", "test_live"),
        ("FAILED", "test_signed_out"),
        ("PASSED", "test_signed_in"),
        ("PASSED", "test_the_panel"),
    ], printed
    assert "geometry-fits" in printed
