import socket
import sys
import threading

import psutil
import pytest

from tests.replay.pages import clicked, notes, page
from trace_ui.driver.chromium.browser import Browser
from trace_ui.driver.chromium.locate import find_browser
from trace_ui.errors import BrowserGoneError, ReplayError, TraceError
from trace_ui.replay.address import start_url


def program(path, text="#!/bin/sh\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have browsers at fixed places")
def test_a_setting_wins_then_playwrights_shell_then_the_machines_browser(tmp_path, monkeypatch):
    monkeypatch.delenv("TRACE_BROWSER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(
        TraceError, match=r"^No Chromium found\. Run .*playwright install chromium-headless-shell[^\n]*$"
    ):
        find_browser()
    chrome = program(tmp_path / "bin/google-chrome")
    assert find_browser() == chrome
    program(tmp_path / "chromium_headless_shell-999/chrome-linux/headless_shell")
    newest = program(tmp_path / "chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell")
    assert (find_browser(), find_browser(headed=True)) == (newest, chrome)
    monkeypatch.setenv("TRACE_BROWSER", str(chrome))
    assert find_browser() == chrome
    monkeypatch.setenv("TRACE_BROWSER", "absent")
    with pytest.raises(TraceError, match='TRACE_BROWSER is "absent"'):
        find_browser()


@pytest.mark.skipif(sys.platform == "win32", reason="the broken browser is a shell script")
@pytest.mark.parametrize("portable", [False, True])
def test_a_browser_that_cannot_start_says_why(tmp_path, monkeypatch, record, portable):
    monkeypatch.setenv("TRACE_BROWSER", str(program(tmp_path / "chrome", "#!/bin/sh\necho no libnss3 >&2")))
    with Browser(portable=portable) as broken, pytest.raises(BrowserGoneError, match="no libnss3"):
        record(page(), {}, browser=broken)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux withholds the sandbox")
def test_a_user_gets_the_sandbox_unless_the_system_denies_it(tmp_path, monkeypatch, record):
    script = f"""#!/bin/sh
    echo "$*" >> {tmp_path}/launches
    case "$*" in *--no-sandbox*) exec {find_browser()} "$@";; esac
    echo "No usable sandbox!" >&2"""
    monkeypatch.setenv("TRACE_BROWSER", str(program(tmp_path / "headless", script)))
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with Browser() as denied:
        assert notes(record(page("note(1)"), clicked(0), browser=denied)) == [1]
    assert ["--no-sandbox" in line for line in (tmp_path / "launches").read_text().splitlines()] == [False, True]


def test_closing_a_portable_browser_from_another_thread_ends_the_replay_and_every_process(record):
    with Browser(portable=True) as doomed:
        record(page(), {}, browser=doomed)
        processes = psutil.Process(doomed.pid).children(recursive=True)
        threading.Timer(0.3, doomed.close).start()
        with pytest.raises(BrowserGoneError):
            record(page("for (;;);"), clicked(), browser=doomed)
    _, alive = psutil.wait_procs(processes, timeout=0.5)
    assert processes
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


def test_a_full_chromium_replays_too(record, monkeypatch):
    monkeypatch.setenv("TRACE_BROWSER", str(find_browser(headed=True)))
    with Browser() as full:
        recording = record(page("setTimeout(() => log('it'), 50)"), clicked(100), frames=True, browser=full)
    assert notes(recording) == [["it", 50]]


def test_a_page_stuck_in_a_loop_ends_its_replay_and_not_the_next(record):
    with pytest.raises(ReplayError, match="stuck in a loop"):
        record(page("setTimeout(() => { for (;;); }, 50)"), clicked(), patience_s=2)
    assert notes(record(page("note(1)"), clicked(0))) == [1]


def test_a_server_that_refuses_or_never_answers_is_named(record):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        with pytest.raises(ReplayError, match="did not answer in 2 s"):
            record(url, {}, patience_s=1)
    with pytest.raises(ReplayError, match=r"did not load \(net::ERR_CONNECTION_REFUSED\)"):
        record(url, {})


def test_an_unknown_time_zone_is_named(record):
    with pytest.raises(ReplayError, match='"Paris" is not a time zone'):
        record(page(), {"context": {"timezone": "Paris"}})


@pytest.mark.parametrize(
    ("build", "path", "url"),
    [
        ("http://h/", "", "http://h/"),
        ("http://h/", "/settings", "http://h/settings"),
        ("http://h/app", "/a/b?x=1#top", "http://h/app/a/b?x=1#top"),
        ("http://h/page.html?bug=1", "?x=1", "http://h/page.html?bug=1&x=1"),
        ("http://h/page.html", "/", "http://h/page.html"),
        ("http://h/app/v1.2", "/settings.html", "http://h/app/v1.2/settings.html"),
        ("http://h/chart.js", "a", "http://h/chart.js/a"),
        ("http://h/v1.2/index.php", "/a:b/", "http://h/v1.2/a:b/"),
        ("http://me:pw@h/", "#/route", "http://h/#/route"),
    ],
)
def test_the_path_is_joined_onto_the_build(build, path, url):
    assert start_url(build, path) == url
