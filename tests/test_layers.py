"""Each rule on what may know of what can fail."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

from trace_ui.page.commands import Command

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "trace" / "trace_ui"
TRESPASSES = {
    "The diff's folders are layers": ("diff/pixels", "trace_ui.diff.time.align"),
    "Imports go down only": ("recording", "trace_ui.report.text"),
    "A browser is reached by its engine's name": ("replay", "trace_ui.driver.chromium.browser"),
    "Exploring sees a session and nothing below it": ("explore", "trace_ui.replay.session"),
    "Checks and the diff see only recordings": ("checks", "trace_ui.builds.urls"),
}


def test_each_import_rule_catches_a_trespass(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "trace_ui", ignore=shutil.ignore_patterns("__pycache__"))
    for package, imported in TRESPASSES.values():
        (copy / package / "trespasser.py").write_text(f"import {imported}\n")
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache", "--config", ROOT / "pyproject.toml"]
    said = " ".join(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.split())
    for rule, (package, imported) in TRESPASSES.items():
        assert f"{rule} BROKEN" in said
        assert f"trace_ui.{package.replace('/', '.')}.trespasser -> {imported}" in said


def test_the_clock_may_not_import_the_dom():
    command = ["npx", "--no-install", "eslint", "--format=json", "--stdin", "--stdin-filename"]
    source = 'import "../dom/tree.js";\n'
    done = subprocess.run(
        [*command, PACKAGE / "page/clock/x.js"], input=source, cwd=ROOT, capture_output=True, text=True
    )
    assert [one["ruleId"] for one in json.loads(done.stdout)[0]["messages"]] == ["no-restricted-imports"]


def test_only_the_driver_names_a_protocol_method():
    method = re.compile(r'"[A-Z][A-Za-z]+\.(?!json|har\b|md\b)[a-z]{3,}[A-Za-z]*"')
    naming = {path.parent for path in PACKAGE.rglob("*.py") if method.search(path.read_text("utf-8"))}
    assert {folder.relative_to(PACKAGE).parts[:1] for folder in naming} == {("driver",)}
    assert PACKAGE / "driver" not in naming


def test_only_the_runner_starts_a_browser():
    starting = {path.parent for path in PACKAGE.rglob("*.py") if "engines.start(" in path.read_text("utf-8")}
    assert starting == {PACKAGE / "runner"}


def test_python_and_the_page_agree_on_the_commands(record):
    listed = sorted(name for group in get_args(Command) for name in get_args(group))
    always = {"kind": "always", "expression": "(() => { throw __trace.commands.toSorted().join() })()"}
    assert record("<p>Hi", {"requirements": [always]}).samples[0].values[0].split(",") == listed
