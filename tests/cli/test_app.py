import json
import os
import re
import subprocess
import sys
from importlib.metadata import version

import jsonschema
import pytest
import typer
from typer.testing import CliRunner

from tests.cli.process import OPEN_PANEL, ROOT, one_message, trace, write_scenario
from trace_ui.cli import COMMANDS, make_app
from trace_ui.commands.validate import validate

SCENARIOS = sorted(path for folder in ("scenarios", "corpus") for path in (ROOT / folder).rglob("*.scenario.json"))
MANIFESTS = sorted((ROOT / "fixtures").glob("*/manifest.json"))


@pytest.mark.parametrize("command", [*COMMANDS, "fixtures add", "fixtures list", "fixtures remove"])
def test_help_has_an_example_that_uses_real_options(command):
    text = CliRunner().invoke(make_app(), [*command.split(), "--help"]).output
    usage, example = text.split("Example:")
    assert f"trace {command}" in example
    for line in example.splitlines():
        if f"trace {command}" in line:
            assert set(re.findall(r"--[a-z-]+", line)) <= set(re.findall(r"--[a-z-]+", usage))


def test_the_manual_names_every_command_and_the_options_of_run():
    manual = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    assert [command for command in COMMANDS if f"trace {command}" not in manual] == []
    run = typer.main.get_command(make_app()).commands["run"]
    assert [name for option in run.params for name in option.opts if name[0] == "-" and name not in manual] == []


def test_version(tmp_path):
    assert trace(tmp_path, "--version").stdout == f"trace {version('trace-ui')}\n"


def test_help_loads_no_heavy_library(tmp_path):
    imported = trace(tmp_path, "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert re.search(r"\| +typer$", imported, re.M)
    assert not re.findall(r"\| +(pydantic|numpy|cv2|playwright|jinja2|shapely|av)$", imported, re.M)


@pytest.mark.parametrize(
    ("arguments", "words"), [(["rnu"], "'run'"), (["run", "a.json"], "--candidate"), (["schema", "--nope"], "--nope")]
)
def test_wrong_usage_exits_2(tmp_path, arguments, words):
    assert words in one_message(trace(tmp_path, *arguments))


@pytest.mark.parametrize("accident", ["1 / 0", "input()", "sys.exit(1)", "open('missing')"])
def test_an_accident_never_exits_1(tmp_path, accident):
    script = f"""
import sys, trace_ui.cli, trace_ui.cli.schema
def command(): {accident}
trace_ui.cli.schema.command = command
sys.exit(trace_ui.cli.main())
"""
    done = subprocess.run([sys.executable, "-c", script, "schema"], cwd=tmp_path, input=b"", capture_output=True)
    assert done.returncode == 2


def test_fixtures_are_added_listed_completed_and_removed(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "manifest.json").write_text(
        '{"name": "app", "builds": {"live": {"url": "http://a:hunter2@localhost/"}}}'
    )
    assert trace(tmp_path, "fixtures", "add", "manifest.json").stdout == "Registered app@live\n"
    assert trace(tmp_path, "fixtures", "list").stdout == "app (manifest.json)\n  app@live  url http://localhost/\n"
    completing = {"_TRACE_COMPLETE": "complete_bash", "COMP_WORDS": "trace run a --candidate ap", "COMP_CWORD": "4"}
    assert trace(tmp_path, env=os.environ | completing).stdout.split() == ["app@live"]
    assert 'Did you mean "app"?' in one_message(trace(tmp_path, "fixtures", "remove", "ap"))
    assert trace(tmp_path, "fixtures", "remove", "app").returncode == 0
    assert "Nothing is registered" in trace(tmp_path, "fixtures", "list").stdout
    assert (tmp_path / "manifest.json").exists()


def test_validate_reports_every_file_and_spells_out_control_codes(tmp_path):
    files = [write_scenario(tmp_path, "a", **{"\x1b[2J": 1}), write_scenario(tmp_path, "b"), "c.json"]
    done = trace(tmp_path, "validate", *files)
    assert "a.scenario.json:1: \\x1b[2J: unknown field" in one_message(done)
    assert "c.json: no such file" in done.stderr
    assert done.stdout.startswith('b.scenario.json: valid scenario "b"')


def validator(kind):
    schema = json.loads(CliRunner().invoke(make_app(), ["schema", kind]).output)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize(("kind", "paths"), [("scenario", SCENARIOS), ("manifest", MANIFESTS)])
def test_every_example_fits_the_schema(kind, paths):
    assert paths
    schema = validator(kind)
    for path in paths:
        schema.validate(json.loads(path.read_bytes()))
        assert validate(path).startswith(f"valid {kind}")


@pytest.mark.parametrize("page", ["scenarios.md", "builds.md"])
def test_the_examples_in_the_manual_are_valid(tmp_path, page):
    blocks = re.findall(r"```json\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)
    assert blocks
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared" / "sign-in.json").write_text("{}")
    for block in blocks:
        value = json.loads(block)
        (tmp_path / "a.json").write_text(json.dumps(value if "builds" in value else OPEN_PANEL | value))
        assert validate(tmp_path / "a.json").startswith("valid")


@pytest.mark.parametrize(
    "action", [{"target": "a"}, {"kind": "clik"}, {"kind": "wait", "ms": "4"}, {"kind": "wait", "ms": 4, "x": 1}]
)
def test_the_schema_refuses_what_trace_refuses(action):
    assert not validator("scenario").is_valid(OPEN_PANEL | {"actions": [action]})
