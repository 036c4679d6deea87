"""Each way of going wrong ends with its exit code and one message, keeps the earlier report, and leaves no process."""

import os
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from tests.cli.process import TRACE, complaints, contents, one_message, report, trace, write_project, write_scenario
from trace_ui.runner.output_folder import output_folder

STUCK = '<button data-trace-id="trigger" onclick="for (;;);">Open</button>'


@pytest.fixture
def project(tmp_path):
    with output_folder(tmp_path / "trace-report") as draft:
        (draft / "report.json").write_text("earlier")
    return write_project(tmp_path)


@contextmanager
def report_kept(project):
    before = contents(project / "trace-report")
    yield
    assert contents(project / "trace-report") == before


def test_a_misspelt_scenario(project):
    name = write_scenario(project, "typo", actions=[{"kind": "clcik", "target": "trigger"}])
    with report_kept(project):
        assert 'Did you mean "click"?' in one_message(trace(project, "run", name, "--candidate", "good.html"))


def test_an_unknown_build(project):
    with report_kept(project):
        message = one_message(trace(project, "run", "open.scenario.json", "--candidate", "god.html"))
    assert 'Did you mean "good.html"?' in message


def test_a_url_that_does_not_answer(project):
    # Bound but not listening, so the port is ours and refuses.
    with socket.socket() as closed, report_kept(project):
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        done = trace(project, "run", "open.scenario.json", "--baseline", "good.html", "--candidate", url, "--no-frames")
        assert url in one_message(done)
        assert done.stdout == ""

        assert trace(project, "run", "open.scenario.json", "--candidate", url, "--out", "new").returncode == 2
        assert report(project / "new")["verdict"] == "error"


def test_a_target_that_never_matches(project):
    name = write_scenario(project, "typo", actions=[{"kind": "click", "target": "triger"}])
    done = trace(project, "run", name, "--baseline", "good.html", "--candidate", "bad.html", "--no-frames")
    assert (done.returncode, complaints(done.stderr)) == (2, "")
    assert done.stdout.count('Did you mean "trigger"?') == 1


def test_a_folder_that_is_not_the_built_app(project):
    command = ["run", "open.scenario.json", "--candidate", ".", "--no-frames"]
    assert "There is no index.html in" in one_message(trace(project, *command))
    (project / "index.html").write_text('<script type="module" src="/main.tsx"></script>')
    (project / "main.tsx").touch()
    done = trace(project, *command)
    assert done.returncode == 2
    assert "could not load the script /main.tsx" in done.stdout


def test_a_page_stuck_in_a_loop(project):
    (project / "stuck.html").write_text(STUCK)
    with report_kept(project):
        assert "loop" in one_message(
            trace(
                project,
                "run",
                "open.scenario.json",
                "--candidate",
                "stuck.html",
                env=os.environ | {"TRACE_TIMEOUT": "4"},
            )
        )


@contextmanager
def mid_run(project):
    """Yield `trace run` while the page waits for an answer to its click, and the event that a click sets."""
    clicked, finished = threading.Event(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/slow":
                clicked.set()
                finished.wait()
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"""<button data-trace-id="trigger" onclick="fetch('/slow')">Open</button>""")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        command = [*TRACE, "run", "open.scenario.json", "--candidate", f"http://127.0.0.1:{server.server_port}/"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        with psutil.Popen(command, cwd=project, start_new_session=True, **pipes) as process, report_kept(project):
            try:
                assert clicked.wait(100)
                family = process.children(recursive=True)
                assert family
                yield process, clicked
                _, alive = psutil.wait_procs(family, timeout=3)
                assert [one for one in alive if one.status() != psutil.STATUS_ZOMBIE] == []
            finally:
                finished.set()
                server.shutdown()
                with suppress(psutil.Error):
                    process.kill()


def test_a_browser_killed_on_both_tries(project):
    with mid_run(project) as (process, clicked):
        for _ in range(2):
            assert clicked.wait(100)
            clicked.clear()
            for child in process.children():
                if "chrom" in child.name().lower() or "headless" in child.name():
                    child.kill()
        _, message = process.communicate(timeout=20)
        assert process.returncode == 2
        cause, report_is_kept = complaints(message).splitlines()
        assert "browser" in cause
        assert "unchanged" in report_is_kept


@pytest.mark.skipif(os.name == "nt", reason="Windows has no way to signal one process")
@pytest.mark.parametrize(
    ("number", "whole_group", "code", "words"),
    [(signal.SIGINT, True, 130, "Interrupted.\n"), (signal.SIGTERM, False, 143, "Stopped by SIGTERM.\n")],
)
def test_ctrl_c_and_sigterm_even_when_sent_twice(project, number, whole_group, code, words):
    with mid_run(project) as (process, _):
        for _ in range(2):
            (os.killpg if whole_group else os.kill)(process.pid, number)
        printed, message = process.communicate(timeout=20)
        assert (printed, complaints(message)) == ("", words)
        assert process.returncode == code
