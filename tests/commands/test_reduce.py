import json
import signal
import subprocess
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

import trace_ui
from tests.cli.process import ROOT, TRACE, one_message, trace
from tests.commands.searching import PAGE, all_ended, eventually, read, write_site
from tests.replay.pages import server

INSPECTOR = ROOT / "fixtures/inspector"
MORE = {"kind": "click", "target": "more"}
CLICKS = {"targets": {"more": "#more"}, "actions": [MORE, {"kind": "wait", "ms": 200}] * 5}


def test_the_inspector_session_needs_four_actions(tmp_path):
    builds = ["--baseline", INSPECTOR, "--candidate", f"{INSPECTOR}?bug=stale-origin"]
    done = trace(tmp_path, "reduce", ROOT / "scenarios/reopen-after-resize.scenario.json", *builds, "--out", "r.json")
    assert done.returncode == 0, done.stderr
    assert "Reduced 14 actions to 4" in done.stdout
    assert "no single step makes it simpler" in done.stdout
    assert [action["kind"] for action in read(tmp_path / "r.json")["actions"]] == ["click", "click", "resize", "click"]
    [result] = trace_ui.run(tmp_path / "r.json", baseline=INSPECTOR, candidate=builds[-1], frames=False).scenarios
    assert result.verdict == "regression"
    assert {one.status for one in result.baseline.requirements} == {"held"}


def test_the_result_has_no_secret_finds_its_files_and_passes_once_fixed(tmp_path, monkeypatch):
    page = PAGE.replace("!location.search", "!location.search && word.value === 'hunter2-x' && localStorage.on")
    password = {"kind": "type", "target": "word", "text": "hunter2-x"}
    write_site(
        tmp_path,
        page
        + '<input data-trace-id="word" id="word" type="password" '
        + 'oninput="fetch(`/on`).then(() => localStorage.on = 1)">',
        targets=CLICKS["targets"],
        har={"path": "answers.har"},
        actions=[password, MORE, MORE, MORE, {"kind": "hover", "target": "word"}],
        requirements=[{"kind": "geometry-fits", "target": "panel"}, {"kind": "no-jump", "target": "absent"}],
    )
    answer = {"status": 200, "headers": [], "content": {"text": ""}}
    entry = {"request": {"method": "GET", "url": "http://localhost/on", "headers": []}, "response": answer}
    (tmp_path / "answers.har").write_text(json.dumps({"log": {"entries": [entry]}}))
    out = tmp_path / "deep/down/r.json"
    reduction = trace_ui.reduce(tmp_path / "s.json", candidate=tmp_path / "site", out=out, jobs=1)
    assert (len(reduction.scenario.actions), reduction.stopped, reduction.confirmed) == (4, "minimal", True)
    assert "hunter" not in out.read_text() + repr(reduction)
    monkeypatch.setenv("TRACE_PASSWORD", "hunter2-x")
    [result] = trace_ui.run(
        out, baseline=tmp_path / "site", candidate=f"{tmp_path / 'site'}?good", frames=False
    ).scenarios
    assert result.verdict == "fixed"


@pytest.mark.parametrize(
    ("builds", "words"),
    [
        ({"candidate": "site?good"}, "nothing to reduce: site.good breaks no requirement"),
        ({"candidate": "site", "baseline": "site"}, "also breaks geometry-fits"),
        ({"candidate": "site", "requirement": "geometry-fit"}, 'Did you mean "geometry-fits"'),
        ({"candidate": "site", "out": "site/../s.json"}, "is the scenario to reduce"),
        ({"candidate": "site", "out": "site/index.html"}, "not an earlier reduction"),
        ({"candidate": "site", "out": "site"}, "is a folder"),
    ],
)
def test_what_cannot_be_reduced_is_refused_and_nothing_is_written(tmp_path, monkeypatch, builds, words):
    monkeypatch.chdir(write_site(tmp_path, **CLICKS))
    before = (tmp_path / "s.json").read_bytes()
    with pytest.raises(trace_ui.TraceError, match=words):
        trace_ui.reduce("s.json", **{"out": "r.json", "jobs": 1} | builds)
    assert not (tmp_path / "r.json").exists()
    assert (tmp_path / "s.json").read_bytes() == before


def test_a_missing_scenario_is_one_message(tmp_path):
    assert "s.json" in one_message(trace(tmp_path, "reduce", "s.json", "--candidate", ".", "--out", "r.json"))


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_ctrl_c_keeps_the_best_so_far_and_no_signal_leaves_a_browser(tmp_path, number):
    loads, stalled, over = [], threading.Event(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            loads.extend([self.path] * (self.path == "/"))
            if len(loads) > 2:
                stalled.set()
                over.wait()
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(PAGE.encode())

    write_site(tmp_path, **CLICKS)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        arguments = ["reduce", "s.json", "--candidate", f"http://127.0.0.1:{server.server_port}/", "--out", "r.json"]
        with subprocess.Popen([*TRACE, *arguments, "--jobs", "1"], cwd=tmp_path, stdout=subprocess.PIPE) as process:
            try:
                assert stalled.wait(120)
                below = psutil.Process(process.pid).children(recursive=True)
                process.send_signal(number)
                printed = process.communicate(timeout=60)[0].decode()
            finally:
                process.kill()
                over.set()
                server.shutdown()
    assert len(below) > 2
    eventually(lambda: all_ended(below), 20)
    if number == signal.SIGINT:
        assert process.returncode == 130
        assert "it was interrupted" in printed
        assert 3 <= len(read(tmp_path / "r.json")["actions"]) < 10


def test_only_the_users_own_session_writes_to_the_server(tmp_path, monkeypatch):
    monkeypatch.setenv("WORD", "hunter2-x")
    rows, sessions = ["a"], []
    sign_in = "<form method=post action=/login><input type=password name=word data-trace-id=word></form>"
    app = """<!doctype html><script src=/app.js></script><button id=other onclick="++others">Other</button>%s
        <div id=panel hidden style="position:fixed;left:900px;width:200px">Removed</div>"""
    script = """let others = 0; const remove = async () => {
        const answer = await fetch('/rows/a?early=' + !others, {method: 'DELETE'});
        panel.hidden = !answer.ok || (await (await fetch('/rows')).json()).length }"""

    def login(handler):
        sessions.append(f"sid=s{len(sessions)}e5510n")
        handler.answer("", 302, Location="/", Set_Cookie=f"{sessions[-1]}; HttpOnly")

    def signed_in(answer, otherwise=""):
        return lambda handler: answer() if handler.headers["Cookie"] in sessions else otherwise

    routes = {
        "/": signed_in(lambda: app % ("<button id=row onclick=remove()>Remove</button>" * len(rows)), sign_in),
        "/app.js": signed_in(lambda: script),
        "/login": login,
        "/rows": lambda _: json.dumps(rows),
        "/rows/a": lambda _: rows.pop(),
    }
    other, row = ({"kind": "click", "target": name} for name in ("other", "row"))
    scenario = {
        "targets": {name: f"#{name}" for name in ("other", "row", "panel")},
        "setup": [
            {"kind": "type", "target": "word", "text": {"env": "WORD"}, "delayMs": 0},
            {"kind": "press", "key": "Enter"},
        ],
        "actions": [other, other, row],
        "requirements": [{"kind": "geometry-fits", "target": "panel"}],
    }
    (tmp_path / "s.json").write_text(json.dumps(scenario))
    with server(routes) as (url, seen):
        reduction = trace_ui.reduce(tmp_path / "s.json", candidate=url, jobs=1)
    assert ([action.target for action in reduction.scenario.actions], reduction.confirmed) == (["other", "row"], True)
    assert [path for method, path, _ in seen if method != "GET"] == ["/login", "/rows/a?early=false"]


def test_what_is_tied_to_the_script_shrinks_only_against_a_baseline_and_goes_with_the_script(tmp_path):
    placed = {"kind": "at-checkpoint", "checkpoint": "end", "expression": "visible('panel')"}
    actions = [{"kind": "hover", "target": "more"}, *[MORE] * 5, {"kind": "checkpoint", "name": "end"}]
    requirements = [placed, {"kind": "geometry-fits", "target": "panel"}]
    write_site(tmp_path, targets=CLICKS["targets"], actions=actions, requirements=requirements)
    site = tmp_path / "site"

    with trace_ui.Runner(1) as runner:
        reduce = partial(trace_ui.reduce, tmp_path / "s.json", candidate=site, runner=runner)
        alone = reduce(requirement="at-checkpoint")
        assert (alone.stopped, len(alone.scenario.actions)) == ("scripted", 7)
        compared = reduce(requirement="at-checkpoint", baseline=f"{site}?good")
        assert [action.kind for action in compared.scenario.actions] == ["click", "click", "click", "checkpoint"]
        reduce(out=tmp_path / "r.json")
        assert read(tmp_path / "r.json")["requirements"] == requirements[1:]
