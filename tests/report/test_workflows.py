"""The workflow that docs/ci.md gives to users, and the project's own."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DOCUMENTED = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "ci.md").read_text(encoding="utf-8"), re.DOTALL)[0]
OWN = (ROOT / ".github" / "workflows" / "ci.yml").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize("workflow", [DOCUMENTED, OWN], ids=["documented", "own"])
def test_actionlint_finds_nothing(workflow):
    linted = subprocess.run(["actionlint", "-"], input=workflow, capture_output=True, encoding="utf-8")

    assert (linted.returncode, linted.stdout) == (0, "")


@pytest.mark.skipif(os.name == "nt", reason="The workflow runs on Linux")
def test_the_documented_steps_fail_a_broken_pull_request_and_say_why(tmp_path):
    scenario = '{"actions": [{"kind": "click", "target": "b"}], "requirements": [{"kind": "no-errors"}]}'
    files = {
        "baseline/dist/index.html": "<button data-trace-id=b>Save</button>",
        "candidate/dist/index.html": "<button data-trace-id=b onclick='save()'>Save</button>",
        "candidate/scenarios/save.scenario.json": scenario,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": "job.md"}

    def step(name):
        script = re.search(rf"- name: {name}\n.*?run: (.*?)\n", DOCUMENTED, re.DOTALL)[1]
        return subprocess.run(["sh", "-c", script], cwd=tmp_path, env=environment).returncode

    assert (step("Replay"), step("Summarise")) == (1, 0)
    assert "save is not defined" in (tmp_path / "job.md").read_text(encoding="utf-8")
    assert (tmp_path / re.findall(r"path: (.*)", DOCUMENTED)[-1] / "report.html").is_file()
