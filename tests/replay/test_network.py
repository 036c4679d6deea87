from pathlib import Path
from threading import Event

import pytest

from tests.replay.pages import FRAME, clicked, notes, page, server, times
from trace_ui.errors import ReplayError
from trace_ui.scenario.network import url_matches


def endless(kind):
    def answer(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", kind)
        handler.end_headers()
        handler.wfile.write(b"data: hello\n\n")
        handler.closing.wait()

    return answer


@pytest.mark.parametrize(
    ("code", "answer", "named"),
    [
        ("new EventSource('/open').onmessage = () => log('it')", endless("text/event-stream"), None),
        (
            "await (await fetch('/open')).body.getReader().read(); log('it')",
            endless("application/x-ndjson"),
            None,
        ),
        (
            "fetch('/open'); await fetch('/'); log('it')",
            lambda handler: handler.closing.wait() and None,
            "had no answer",
        ),
    ],
    ids=["events", "stream", "long poll"],
)
def test_what_stays_open_does_not_stall_the_run(record, code, answer, named):
    with server({"/": page(code), "/open": answer}) as (url, _):
        recording = record(url, clicked(100), patience_s=3)
    assert times(recording) == {"it": FRAME}
    assert recording.ending == "rest"
    assert [named in source for source in recording.unheld] == [True] * bool(named)


def test_an_unread_uncached_answer_is_no_stream(record):
    with server({"/": page("fetch('/ping')"), "/ping": lambda h: h.answer("pong", Cache_Control="no-store")}) as (
        url,
        _,
    ):
        assert record(url, clicked(50), patience_s=3).unheld == []


@pytest.mark.parametrize("content", [None, "", "{", '{"log": {}}'])
def test_a_bad_har_is_named(record, tmp_path: Path, content):
    if content is not None:
        (tmp_path / "api.har").write_text(content)
    with pytest.raises(ReplayError, match=r"api\.har: .*HAR file.*--record-har"):
        record(page(), {"har": {"path": "api.har"}}, scenario_folder=tmp_path)


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("**/search?q=a", "http://h/search?q=a", True),
        ("**/search?q=a", "http://h/searchXq=a", False),
        ("**/search?q=a", "http://h/search?q=ab", False),
        ("**/search?q=a b", "http://h/search?q=a%20b", True),
        ("**/api/*", "http://h/api/one", True),
        ("**/api/*", "http://h/api/one/two", False),
        ("/api/**", "http://h:1/api/one/two", True),
        ("**/a.(b)", "http://h/a.(b)", True),
        ("*a" * 40 + "b", "a" * 200, False),
    ],
)
def test_url_patterns(pattern, url, matches):
    assert url_matches(pattern, url) is matches


def test_a_request_that_is_kept_alive_reaches_the_server_once_its_page_has_gone(record):
    saved = Event()
    saving = "addEventListener('beforeunload', () => { fetch('/save', {method: 'POST', keepalive: true}) })"
    routes = {
        "/": page("location = '/next'", script=saving),
        "/save": lambda _: saved.set() or "",
        "/next": page(script="fetch('/saved').then((answer) => answer.text()).then(note)"),
        "/saved": lambda _: str(saved.wait(5)),
    }
    with server(routes) as (url, _):
        assert notes(record(url, clicked(200))) == ["True"]
