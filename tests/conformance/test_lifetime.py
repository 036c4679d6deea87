import os
import signal
import subprocess
import sys
import threading
from contextlib import closing, suppress

import psutil
import pytest

from tests.cli.process import TRACE, write_scenario
from tests.commands.searching import all_ended, eventually
from tests.conformance.table import row
from tests.installed import display
from tests.replay.pages import clicked, notes, page, server
from trace_ui.driver import engines
from trace_ui.errors import BrowserGoneError, ReplayError, TraceError

linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, browsers and screens are at fixed places")


def family(pid):
    return psutil.Process(pid).children(recursive=True)


def started_since(before):
    return [one for child in psutil.Process().children() if child not in before for one in (child, *family(child.pid))]


def cpu_s(process):
    with suppress(psutil.NoSuchProcess):
        return process.cpu_times().user
    return 0


@row("crash")
def test_a_page_whose_process_is_killed_is_a_crash_and_closing_ends_the_rest(record, engine):
    before = psutil.Process().children()

    def kill_the_one_that_spins():
        began_s = {process: cpu_s(process) for process in family(doomed.pid)}
        eventually(lambda: [process for process in began_s if cpu_s(process) > began_s[process] + 1])[0].kill()

    def loop(_):
        threading.Thread(target=kill_the_one_that_spins).start()
        return "for (;;);"

    routes = {"/": page("import('./loop.js')"), "/loop.js": loop}
    with closing(engines.start(engine)) as doomed, server(routes) as (url, _):
        with pytest.raises(BrowserGoneError, match="crashed"):
            record(url, clicked(100), browser=doomed, patience_s=30)
        processes = started_since(before)
    eventually(lambda: all_ended(processes), 5)


@row("crash")
def test_closing_from_another_thread_ends_the_replay_and_every_process(record, engine):
    before, processes = psutil.Process().children(), []

    def close(_):
        processes.extend(started_since(before))
        threading.Timer(0.3, doomed.close).start()
        return "for (;;);"

    routes = {"/": page("import('./loop.js')"), "/loop.js": close}
    with closing(engines.start(engine)) as doomed, server(routes) as (url, _), pytest.raises(BrowserGoneError):
        record(url, clicked(), browser=doomed)
    eventually(lambda: processes and all_ended(processes), 5)


@row("crash")
def test_a_page_stuck_in_a_loop_ends_its_replay(record, engine):
    with closing(engines.start(engine)) as stuck:
        assert notes(record(page("note(1)"), clicked(0), browser=stuck)) == [1]
        with pytest.raises(ReplayError, match="stuck in a loop"):
            record(page("setTimeout(() => { for (;;); }, 50)"), clicked(), browser=stuck, patience_s=2)


@row("crash")
@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
def test_nothing_is_left_after_kill_9(engine, tmp_path):
    asked = threading.Event()
    (scratch := tmp_path / "scratch").mkdir()
    with server({"/": lambda handler: asked.set() or (handler.closing.wait() and None)}) as (url, _):
        command = [*TRACE, "run", write_scenario(tmp_path, "open"), "--candidate", url, "--browser", engine]
        environment = os.environ | {"TMPDIR": str(scratch)}
        with subprocess.Popen(command, cwd=tmp_path, env=environment, start_new_session=True) as process:
            assert asked.wait(60)
            processes = family(process.pid)
            assert any(scratch.iterdir())
            os.killpg(process.pid, signal.SIGKILL)
    eventually(lambda: all_ended(processes) and not any(scratch.iterdir()), 20)


def test_a_replay_finds_nothing_of_the_one_before(record):
    script = "note([localStorage.length, document.cookie]); localStorage.a = 1; document.cookie = 'a=1; max-age=99'"
    with server({"/": page(script=script)}) as (url, _):
        assert [notes(record(url, {})) for _ in range(2)] == [[[0, ""]]] * 2


@linux
def test_a_missing_browser_gets_the_command_that_installs_it(engine, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("TRACE_") or name == "PLAYWRIGHT_BROWSERS_PATH"]:
        monkeypatch.delenv(name)
    for name in ("PATH", "HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(TraceError, match=rf"^No {engines.title(engine)}[^\n]* install [^\n]*$"):
        engines.start(engine).close()


@row("window")
@linux
def test_it_opens_a_window_for_a_person(engine, monkeypatch):
    with display() as name:
        monkeypatch.setenv("DISPLAY", name)
        with closing(engines.start(engine, headed=True)) as shown:
            assert shown.version
