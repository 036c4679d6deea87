import socket
import subprocess
import sys
import time
from urllib.request import urlopen

import psutil
import pytest

from trace_ui.builds.manifest import Source
from trace_ui.builds.resolve import Build
from trace_ui.builds.server import serve
from trace_ui.builds.start import start_build
from trace_ui.errors import TraceError
from trace_ui.runner.runner import Runner

PYTHON = f'"{sys.executable}"'
SERVER = f"{PYTHON} -m http.server --bind 127.0.0.1 {{port}}"

# Starts a child that outlives its parent, leaves the process group and ignores the polite signal.
LAUNCHER = """
import signal, subprocess, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
child = subprocess.Popen(
    [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", sys.argv[1]], start_new_session=True
)
open("pid", "w").write(str(child.pid))
"""


def start(folder, **source):
    return start_build(Build("app@dev", Source(**source), folder))


def is_gone(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_builds_then_serves_then_stops(tmp_path):
    build = f"{PYTHON} -c \"open('index.html', 'w').write('built')\""
    with start(tmp_path, build=build, command=SERVER) as started, urlopen(started.url) as response:
        assert response.read() == b"built"
    with pytest.raises(OSError, match="refused"):
        urlopen(started.url)


def test_two_builds_into_one_folder_would_be_one_build(tmp_path):
    old, new = (Build(name, Source(build=f"echo {name}", dir="."), tmp_path) for name in ("old", "new"))
    with Runner() as runner:
        with pytest.raises(TraceError, match="a folder of its own"), runner.batch([old, new]):
            pass
        with runner.batch([new, new]) as batch:
            baseline, candidate = batch.builds
        assert baseline is candidate


def test_an_orphaned_child_is_stopped_too_even_on_ctrl_c(tmp_path):
    (tmp_path / "launch.py").write_text(LAUNCHER)
    with pytest.raises(KeyboardInterrupt), start(tmp_path, command=f"{PYTHON} launch.py {{port}}"):
        assert not is_gone(tmp_path / "pid")
        raise KeyboardInterrupt
    assert is_gone(tmp_path / "pid")


def test_a_command_may_name_its_own_url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with start(tmp_path, command=SERVER.format(port=port), url=f"http://127.0.0.1:{port}/", path="?a") as started:
        assert started.url == f"http://127.0.0.1:{port}/?a"


def test_another_server_on_that_url_is_not_taken_for_the_build(tmp_path):
    with (
        serve(tmp_path) as url,
        pytest.raises(TraceError, match="already answers"),
        start(tmp_path, command="x", url=url),
    ):
        pass


@pytest.mark.parametrize("field", ["command", "build"])
def test_a_failure_shows_the_end_of_the_output(tmp_path, field):
    failing = f"{PYTHON} -c \"print('no such' + ' script'); exit(3)\""
    with (
        pytest.raises(TraceError, match=r"(?s)exit code 3.*no such script"),
        start(tmp_path, dir=".", **{field: failing}),
    ):
        pass


@pytest.mark.parametrize("field", ["command", "build"])
def test_a_command_that_takes_too_long_is_stopped(tmp_path, field):
    stuck = f"{PYTHON} -c \"import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)\""
    with pytest.raises(TraceError, match="within 2 s"), start(tmp_path, dir=".", timeout_ms=2000, **{field: stuck}):
        pass
    assert is_gone(tmp_path / "pid")


# Starts two children and exits. One leaves the session, and the other's environment says nothing of where it came from.
SCATTERER = """
import os, signal, subprocess, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
bare = {name: value for name, value in os.environ.items() if not name.startswith("TRACE") or os.name == "nt"}
open("bare", "w").write(str(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], env=bare).pid))
exec(open("launch.py").read())
"""

TRACE = """
import sys
from pathlib import Path
from trace_ui.builds.manifest import Source
from trace_ui.builds.resolve import Build
from trace_ui.builds.start import start_build
with start_build(Build("app@dev", Source(command=sys.argv[1]), Path.cwd())):
    print("started", flush=True)
    sys.stdin.read()
"""


def test_a_killed_trace_leaves_nothing_running(tmp_path):
    (tmp_path / "launch.py").write_text(LAUNCHER)
    (tmp_path / "scatter.py").write_text(SCATTERER)
    arguments = [sys.executable, "-c", TRACE, f"{PYTHON} scatter.py {{port}}"]
    with subprocess.Popen(arguments, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as trace:
        assert trace.stdout.readline().strip() == b"started"
        children = psutil.process_iter(["ppid", "cmdline"])
        watchdog = next(
            one for one in children if one.info["ppid"] == trace.pid and "-P" in (one.info["cmdline"] or ())
        )
        (tmp_path / "watchdog").write_text(str(watchdog.pid))
        pid_files = [tmp_path / name for name in ("pid", "bare", "watchdog")]
        assert not any(map(is_gone, pid_files))
        trace.kill()
    deadline = time.monotonic() + 30
    while not all(map(is_gone, pid_files)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
