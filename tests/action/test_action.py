"""The Action's own steps, run as GitHub's runner would with the workflow of docs/ci.md."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
import yaml

from tests.cli.process import ROOT
from tests.installed import need

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The steps need bash")

ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
DOCUMENTED = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL)[0]
INPUTS = yaml.safe_load(DOCUMENTED)["jobs"]["trace"]["steps"][-1]["with"]
GOOD = "<button data-trace-id=b>Save</button>"
BAD = "<button data-trace-id=b onclick='throw Error(`@team [x](y)`)'>Save</button>"


def step(name, folder, inputs=INPUTS, known=(), **environment):
    [found] = (one for one in ACTION["runs"]["steps"] if one["id"] == name)
    values = {f"inputs.{key}": inputs.get(key, spec.get("default")) for key, spec in ACTION["inputs"].items()}
    values |= {"steps.install.outputs.python": sys.executable, **dict(known)}
    environment |= {key: str(values[text.strip("${} ")]) for key, text in found["env"].items()}
    command = ["bash", "-e", "-c", found["run"]]
    environment = os.environ | {"GITHUB_ACTION_PATH": str(ROOT)} | environment
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_finds_nothing():
    own = [path.read_text("utf-8") for path in (ROOT / ".github/workflows").iterdir()]
    for workflow in (DOCUMENTED, *own):
        linted = subprocess.run(["actionlint", "-"], input=workflow, capture_output=True, encoding="utf-8")
        assert (linted.returncode, linted.stdout) == (0, "")


def test_no_shell_reads_an_input_and_the_documented_ones_exist():
    assert not [one for one in ACTION["runs"]["steps"] if "${{" in one.get("run", "")]
    assert INPUTS.keys() <= ACTION["inputs"].keys()


def git(folder, *arguments):
    command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, encoding="utf-8").stdout.strip()


@pytest.fixture
def judge(tmp_path):
    """Merges a pull request into a main branch that has moved on since, and runs the step on that."""
    repository = tmp_path / "repository"
    scenario = {"actions": [{"kind": "click", "target": "b"}], "requirements": [{"kind": "no-errors"}]}

    def commit(files):
        for name, text in files.items():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            (repository / name).write_text(text)
        git(repository, "add", ".")
        git(repository, "commit", "--allow-empty", "-m", "Change")

    def run(on_main, on_branch, inputs=(), checkout="main"):
        git(tmp_path, "init", "-b", "main", "repository")
        npm = '#!/bin/sh\n[ "$1" = ci ] || { mkdir -p dist; cp page.html dist/index.html; }'
        commit({"page.html": GOOD, "scenarios/save.scenario.json": json.dumps(scenario)})
        (tmp_path / "npm").write_text(npm)
        (tmp_path / "npm").chmod(0o755)
        git(repository, "checkout", "-b", "branch")
        commit(on_branch)
        git(repository, "checkout", "main")
        commit(on_main)
        git(repository, "merge", "--no-ff", "--no-edit", "branch")
        git(tmp_path, "clone", "--depth=2", "-b", checkout, repository.as_uri(), "workspace")
        done = step(
            "judge",
            tmp_path / "workspace",
            INPUTS | {"arguments": "--no-frames --jobs 1"} | dict(inputs),
            PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
            RUNNER_TEMP=str(tmp_path),
            GITHUB_EVENT_NAME="pull_request",
            GITHUB_SHA=git(repository, "rev-parse", "main"),
            GITHUB_OUTPUT=str(tmp_path / "outputs"),
            GITHUB_STEP_SUMMARY=str(tmp_path / "job.md"),
        )
        outputs = dict(line.split("=", 1) for line in (tmp_path / "outputs").read_text().splitlines())
        assert outputs["exit-code"] == str(done.returncode)
        return done, (tmp_path / "job.md").read_text("utf-8"), Path(outputs["report"])

    return run


def test_a_broken_pull_request_fails_and_the_page_s_text_stays_text(judge):
    done, summary, report = judge({}, {"page.html": BAD})

    assert done.returncode == 1
    assert "Trace: regression" in summary
    assert "team" in summary and "@team" not in summary and "[x](y)" not in summary
    assert re.fullmatch(r"::stop-commands::(\w+)\n.*@team.*\n::\1::\n", done.stdout, re.DOTALL)
    assert (report / "report.html").is_file()


def test_it_judges_in_each_browser_that_it_is_given(judge):
    uneven = BAD.replace("throw", "if (/Firefox/.test(navigator.userAgent)) throw")
    summary = judge({}, {"page.html": uneven}, {"browser": f"chromium {need('firefox')}"})[1]

    assert "no-errors is broken in Firefox; held in Chromium." in summary


def test_what_broke_on_the_main_branch_meanwhile_is_no_regression(judge):
    assert "Trace: broken" in judge({"page.html": BAD}, {"notes.txt": "Harmless"})[1]


def test_a_checkout_of_the_branch_itself_is_refused(judge):
    done, summary, _ = judge({}, {"notes.txt": "Harmless"}, checkout="branch")

    assert done.returncode == 2
    assert "The merge commit is not checked out" in done.stdout
    assert "Trace: error" in summary


def test_an_exploration_that_finds_nothing_has_a_summary_too(judge):
    inputs = {"command": "explore", "build": "", "candidate": "page.html", "arguments": "--sessions 1 --jobs 1"}
    done, summary, _ = judge({}, {}, inputs)

    assert done.returncode == 0, done.stdout
    assert "Trace: pass" in summary and "0 failures" in summary


class GitHub(BaseHTTPRequestHandler):
    """The comments of pull request 7, as the REST API serves them to a workflow's token."""

    def answer(self):
        url, comments = urlsplit(self.path), self.server.comments
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        token, thread = self.headers["Authorization"], url.path == "/repos/o/r/issues/7/comments"
        if url.path == "/user" or (self.command != "GET" and token != "Bearer may-write"):
            status, body = 403, {"message": "Resource not accessible by integration"}
        elif thread and self.command == "GET":
            query = dict(parse_qsl(url.query))
            size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
            status, body = 200, comments[(page - 1) * size : page * size]
        elif thread and self.command == "POST":
            status, body = 201, {"id": len(comments), "user": {"login": "github-actions[bot]", "type": "Bot"}} | sent
            comments.append(body)
        else:
            status, body = 200, comments[int(url.path.removeprefix("/repos/o/r/issues/comments/"))]
            body |= sent
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = answer


def test_one_comment_is_kept_up_to_date_and_a_refusal_is_only_a_warning(tmp_path):
    imitation = {"user": {"login": "someone", "type": "User"}, "body": "<!-- trace: trace-report -->\nMine"}

    def comment(text, token):
        (tmp_path / "summary.md").write_text(text)
        known = {"github.event.pull_request.number": 7, "steps.judge.outputs.summary": tmp_path / "summary.md"}
        github = {"GITHUB_REPOSITORY": "o/r", "GITHUB_RUN_ID": "1", "GITHUB_SERVER_URL": url, "GITHUB_API_URL": url}
        done = step("comment", tmp_path, INPUTS | {"token": token}, known, **github)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.comments, url = [imitation | {"id": n} for n in range(150)], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        printed = [comment("First", "may-write"), comment("Second", "may-write"), comment("Third", "of-a-fork")]
        server.shutdown()

    assert [one["body"].split("\n")[1] for one in server.comments] == ["Mine"] * 150 + ["Second"]
    assert printed[:2] == ["", ""]
    assert printed[2].startswith("::warning::GitHub refused the comment (403)")
