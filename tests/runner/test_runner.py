import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

import trace_ui
from tests.cli.process import NO_SANDBOX, OPEN_PANEL, PAGE, TRACE, report, trace, write_project, write_scenario
from tests.commands.searching import all_ended, eventually, renderers
from trace_ui.builds.manifest import Source
from trace_ui.builds.resolve import Build
from trace_ui.driver.chromium.browser import Browser

PYTHON = f'"{sys.executable}"'
posix = pytest.mark.skipif(sys.platform == "win32", reason="stops and kills processes")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(write_project(tmp_path))
    return tmp_path


@pytest.fixture
def server():
    """Answers every path with the good page, after calling `hear` with it."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                running.hear(self.path)
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write((PAGE % 20 + "<script>onclick = () => fetch('/clicked')</script>").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.url = f"http://127.0.0.1:{running.server_port}/"
        threading.Thread(target=running.serve_forever, args=[0.02]).start()
        yield running
        running.shutdown()


def children():
    return set(psutil.Process().children())


def test_an_open_runner_builds_once_and_keeps_its_browser(project):
    (project / "dist").mkdir()
    (project / "good.html").rename(project / "dist/index.html")
    build = Build("app", Source(dir="dist", build="echo built>>builds.log"), project)
    before = children()
    with trace_ui.Runner(1) as runner:
        assert trace_ui.run(OPEN_PANEL, candidate=build, frames=False, runner=runner).passed
        started = children() - before
        assert trace_ui.run(OPEN_PANEL, baseline=build, candidate="bad.html", runner=runner).verdict == "regression"
        assert trace_ui.reduce(OPEN_PANEL, candidate="bad.html", max_candidates=1, runner=runner).confirmed
        assert children() - before == started != set()
        with pytest.raises(trace_ui.TraceError, match="its own jobs"):
            trace_ui.run(OPEN_PANEL, candidate=build, runner=runner, jobs=2)
    assert (project / "builds.log").read_text().split() == ["built"]
    assert all_ended(started)


def test_a_build_that_another_has_overwritten_is_built_again(project):
    def built_from(name):
        copy = f"import shutil; shutil.copy('{name}.html', 'index.html')"
        return Build(name, Source(dir=".", build=f'{PYTHON} -c "{copy}"'), project)

    with trace_ui.Runner(1) as runner:
        for name, verdict in (("bad", "broken"), ("good", "pass"), ("bad", "broken")):
            assert trace_ui.run(OPEN_PANEL, candidate=built_from(name), frames=False, runner=runner).verdict == verdict


def test_a_worker_process_sees_the_folder_and_variables_of_the_moment(project, monkeypatch):
    signed_in = OPEN_PANEL | {"headers": {"X-Key": {"env": "LATE_KEY"}}, "storageState": "state.json"}
    with trace_ui.Runner(2) as runner:
        runner.warm_up(1, processes=True)
        (project / "other").mkdir()
        monkeypatch.chdir(write_project(project / "other"))
        (project / "other/state.json").write_text(json.dumps({"cookies": [], "origins": []}))
        monkeypatch.setenv("LATE_KEY", "set-after-the-start")
        assert trace_ui.run(signed_in, candidate="good.html", out="out", runner=runner).passed
    assert report(project / "other/out")["scenarios"][0]["candidate"]["pixelHash"]


@posix
@pytest.mark.parametrize("victim", ["renderer", "browser", "worker"])
def test_a_crash_is_tried_once_more_and_then_costs_only_its_scenario(project, server, victim):
    loads, before = [], children()

    def hear(path):
        loads.append(path)
        if path == "/always" or (path == "/once" and loads.count(path) == 1):
            ours = [child for child in children() - before if renderers(child.pid)]
            if victim == "browser":
                # The process that was started may be a script that only waits for the browser.
                ours += [one for child in ours for one in child.children(recursive=True)]
            for process in [one for child in ours for one in renderers(child.pid)] if victim == "renderer" else ours:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    server.hear = hear
    scenarios = [OPEN_PANEL | {"name": name, "path": f"/{name}"} for name in ("once", "always", "never")]
    with trace_ui.Runner(2 if victim == "worker" else 1) as runner:
        if victim == "worker":
            runner.warm_up(1, processes=True)
            scenarios = scenarios[:1]
        trace_ui.run(scenarios, candidate=server.url, frames=False, out="out", runner=runner)
    expected = [("pass", 2), ("error", 2), ("pass", 1)][: len(scenarios)]
    results = report(project / "out")["scenarios"]
    assert [(one["verdict"], loads.count(f"/{one['name']}")) for one in results] == expected


@posix
@pytest.mark.parametrize(("victim", "moment"), [("browser", "/"), ("renderer", "/clicked")])
def test_a_frozen_process_is_replaced(project, server, monkeypatch, victim, moment):
    monkeypatch.setenv("TRACE_TIMEOUT", "2")
    frozen, before = [], children()

    def hear(path):
        if path == moment and not frozen:
            browsers = [one for one in children() - before if renderers(one.pid)]
            frozen.extend(browsers if victim == "browser" else renderers(browsers[0].pid))
            for process in frozen:
                process.suspend()

    server.hear = hear
    assert trace_ui.run(OPEN_PANEL, candidate=server.url, frames=False, jobs=1).passed
    eventually(lambda: frozen and all_ended(frozen), 20)


def test_replays_on_a_server_with_a_reset_take_turns(project, server):
    log = project / "events.log"

    def hear(path):
        with log.open("a") as file:
            file.write("load\n" * (path == "/"))

    server.hear = hear
    reset = Build("app", Source(url=server.url, reset="echo reset-{port}>>events.log"), project)
    scenarios = [OPEN_PANEL | {"name": name} for name in "abc"]
    assert trace_ui.run(scenarios, candidate=reset, frames=False, jobs=3).passed
    assert log.read_text().split() == [f"reset-{server.server_port}", "load"] * 3
    with pytest.raises(trace_ui.TraceError, match="`exit 3` failed with exit code 3"):
        trace_ui.run(OPEN_PANEL, candidate=Build("app", Source(url=server.url, reset="exit 3"), project))


@pytest.mark.parametrize("command", [["run"], ["reduce", "--out", "less.json", "--max-candidates", "1"]])
def test_a_missing_sandbox_is_said_once(project, command):
    with Browser() as browser:
        assert browser.version
    done = trace(project, *command, "open.scenario.json", "--baseline=good.html", "--candidate=bad.html", "--jobs=2")
    assert done.stderr == ("" if browser.sandboxed else NO_SANDBOX)
    assert "sandbox" not in done.stdout


@posix
@pytest.mark.parametrize("command", ["run", "fuzz"])
def test_nothing_is_left_after_kill_9(project, server, command):
    asked, killed = threading.Event(), threading.Event()
    server.hear = lambda _: (asked.set(), killed.wait(60))
    (scratch := project / "scratch").mkdir()
    arguments = [*TRACE, command, write_scenario(project, "open"), "--candidate", server.url, "--jobs", "2"]
    with subprocess.Popen(arguments, env=os.environ | {"TMPDIR": str(scratch)}, start_new_session=True) as process:
        assert asked.wait(60)
        family = psutil.Process(process.pid).children(recursive=True)
        assert any(scratch.iterdir())
        # One that is frozen does not notice that its pipes have closed.
        for renderer in renderers(process.pid):
            for frozen in (renderer, psutil.Process(os.getpgid(renderer.pid))):
                frozen.suspend()
        os.killpg(process.pid, signal.SIGKILL)
    killed.set()
    eventually(lambda: all_ended(family) and not any(scratch.iterdir()), 20)
