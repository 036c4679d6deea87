import codecs
import gzip
import json
from base64 import b64encode

import pytest

from tests.replay.pages import clicked, notes, page, server
from tests.replay.playwright_page import playwright_page
from trace_ui.errors import ReplayError
from trace_ui.replay.network.har import read_har
from trace_ui.replay.network.recorded import RecordedAnswers
from trace_ui.replay.secrets.finding import Secrets

ORIGIN = "http://127.0.0.1:5"
THEN, NOW_S = "2024-03-01T10:00:00.000Z", 1736942400
ONE, TWO = "3f2a9c52-1b2d-4e6f-8a90-b1c2d3e4f5a6", "9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d"


def entry(sent=None, path="/api", method=None, started=THEN, **response):
    request = {"method": method or ("GET" if sent is None else "POST"), "url": f"http://localhost:3000{path}"}
    if sent is not None:
        request["postData"] = {"text": sent} if isinstance(sent, str) else sent
    response = {"status": 200, "headers": [], "content": {"text": "it"}} | response
    return {"startedDateTime": started, "request": request, "response": response}


@pytest.fixture
def answers(tmp_path):
    def load(*entries):
        (tmp_path / "a.har").write_bytes(codecs.BOM_UTF8 + json.dumps({"log": {"entries": entries}}).encode())
        return RecordedAnswers(read_har(tmp_path / "a.har"), ORIGIN, NOW_S, Secrets())

    return load


def multipart(boundary, title, content):
    head = f"--{boundary}\r\nContent-Disposition: form-data; name="
    return f'{head}"title"\r\n\r\n{title}\r\n{head}"f"; filename="a.txt"\r\n\r\n{content}\r\n--{boundary}--\r\n'


@pytest.mark.parametrize(
    ("recorded", "asked", "answered"),
    [
        ('{"query":"{users}"}', '{"query":"{orders}"}', False),
        ('{"query":"q","variables":{"a":1,"b":2}}', '{"variables": {"b": 2, "a": 1}, "query": "q"}', True),
        ('{"variables":{"page":1}}', '{"variables":{"page":2}}', False),
        ('{"variables":{"all":1}}', '{"variables":{"all":true}}', False),
        (f'{{"variables":{{"id":"{ONE}"}}}}', f'{{"variables":{{"id":"{TWO}"}}}}', False),
        (f'{{"id":"{ONE}","title":"a"}}', f'{{"id":"{TWO}","title":"a"}}', True),
        (f'{{"id":"{ONE}","title":"a"}}', f'{{"id":"{TWO}","title":"b"}}', False),
        ('{"requestId":"x1"}', '{"requestId":"y2"}', True),
        ('{"at":1709287200123}', '{"at":1736942400500}', True),
        (f'{{"at":"{THEN}"}}', '{"at":"2025-01-15T12:00:01Z"}', True),
        ('{"from":"2024-01-01T00:00:00Z"}', '{"from":"2024-02-01T00:00:00Z"}', False),
        ("a=1&b=x+y", "b=x%20y&a=1", True),
        ("a=1&a=2", "a=2&a=1", False),
        ({"params": [{"name": "a", "value": "1"}]}, "a=1", True),
        ({"params": [{"name": "a", "value": "1"}]}, "a=2", False),
        (multipart("--AbC", "x", ""), multipart("--dEf", "x", "text"), True),
        (multipart("--AbC", "x", ""), multipart("--dEf", "y", ""), False),
        ('{"password":"[hidden]"}', '{"password":"anything"}', True),
        ({"text": ""}, "what Playwright left out", True),
    ],
)
def test_a_request_gets_only_the_answer_to_its_own_body(answers, recorded, asked, answered):
    assert (answers(entry(recorded)).take("POST", f"{ORIGIN}/api", asked) is not None) is answered


def test_the_same_request_comes_before_one_that_is_only_alike(answers):
    har = answers(*(entry(f'{{"id":"{one}"}}', content={"text": text}) for one, text in ((ONE, "1"), (TWO, "2"))))
    assert har.take("POST", f"{ORIGIN}/api", f'{{"id":"{TWO}"}}').body == b"2"


def test_an_id_that_the_server_knows_is_part_of_the_question(answers):
    har = answers(entry(f'{{"id":"{ONE}"}}', content={"text": ONE}))
    assert har.take("POST", f"{ORIGIN}/api", f'{{"id":"{TWO}"}}') is None


def test_a_query_is_read_as_a_body_is(answers):
    har = answers(entry(path="/api?a=1&b=2&_=1709287200123"))
    assert har.take("GET", f"{ORIGIN}/api?b=2&a=1&_=1736942400016", None).body == b"it"
    assert har.take("GET", f"{ORIGIN}/api?b=3&a=1&_=1736942400016", None) is None


@pytest.mark.parametrize(
    ("response", "said"),
    [
        ({"content": {"size": 77, "mimeType": "application/json"}}, "none of the body"),
        ({"content": {"size": 77, "text": ""}}, "none of the body"),
        ({"content": {"size": -1, "mimeType": "application/json"}}, "none of the body"),
        ({"content": {"size": 0}, "headers": [{"name": "Content-Length", "value": "9"}]}, "none of the body"),
        ({"content": {"size": 0}, "status": 304}, "none of the body"),
        ({"content": {"size": 2**21, "text": "a" * 2**20}}, "only the beginning"),
        ({"content": {"text": "a", "encoding": "base64"}}, "not base64"),
        ({"content": {"_file": "absent.json"}}, "can't be read"),
        ({"content": {"_file": "../a.json"}}, "outside"),
    ],
)
def test_a_body_that_was_not_saved_is_bad_input_once_it_is_needed(answers, response, said):
    har = answers(entry(**response), entry(path="/other"))
    assert har.take("GET", f"{ORIGIN}/other", None).body == b"it"
    with pytest.raises(ReplayError, match=said) as raised:
        har.take("GET", f"{ORIGIN}/api", None)
    assert "GET http://localhost:3000/api" in str(raised.value)


@pytest.mark.parametrize(
    "given",
    [
        {"status": 204, "content": {"size": -1, "mimeType": "x-unknown"}},
        {"content": {"size": 0, "mimeType": "text/plain"}},
        {"content": {"size": -1, "mimeType": "text/plain"}, "headers": [{"name": "content-length", "value": "0"}]},
        {"method": "HEAD", "content": {"size": 0}, "headers": [{"name": "content-length", "value": "9"}]},
    ],
)
def test_an_answer_may_be_empty(answers, given):
    assert answers(entry(**given)).take(given.get("method", "GET"), f"{ORIGIN}/api", None).body == b""


def test_entries_are_served_by_their_time_with_cached_and_cancelled_ones_made_good(answers):
    har = answers(
        entry(started="2024-03-01T11:00:03+01:00", status=304, content={"size": 0}),
        entry(started="2024-03-01T10:00:02Z", content={"text": b64encode(b"\xff").decode(), "encoding": "base64"}),
        entry(status=0, content={"size": 0}, _error="net::ERR_ABORTED"),
        entry(started="2024-03-01T10:00:04Z", status=0, content={"size": 0}, _error="net::ERR_FAILED"),
    )
    served = [har.take("GET", f"{ORIGIN}/api", None) for _ in range(3)]
    assert [(one.status, one.body) for one in served] == [(200, b"\xff"), (200, b"\xff"), (None, b"")]


ASKS = """
const form = new FormData(); form.append('title', 'a');
const post = (body) => ({method: 'POST', body});
for (const [url, options] of [['/moved'], ['/echo', post('{"q":2}')], ['/echo', post('{"q":1}')], ['/echo', post(form)],
    ['/kept', post('again')], ['/latin'], ['/packed'], ['/bytes'], ['/empty']]) {
  const answer = await fetch(url, options);
  note([new URL(answer.url).pathname, answer.status, [...new Uint8Array(await answer.arrayBuffer())].slice(0, 9)]);
}
window.done = true"""
ROUTES = {
    "/": page(ASKS),
    "/moved": lambda handler: handler.answer("", 302, Location=f"http://{handler.headers['Host']}/there"),
    "/kept": lambda handler: handler.answer("", 307, Location="/echo"),
    "/there": "there",
    "/echo": lambda handler: b"form" if b"title" in handler.body else handler.body,
    "/latin": lambda handler: handler.answer(b"\xe9", Content_Type="text/plain; charset=iso-8859-1"),
    "/packed": lambda handler: handler.answer(gzip.compress("é".encode()), Content_Encoding="gzip"),
    "/bytes": lambda handler: handler.answer(b"\xff\x00\xfe", Content_Type="application/octet-stream"),
    "/empty": lambda handler: handler.answer("", 204),
}


@pytest.mark.parametrize(("name", "content"), [("a.har", "embed"), ("a.har", "attach"), ("a.zip", "attach")])
def test_what_playwright_saved_replays_as_it_happened(record, tmp_path, name, content):
    with (
        server(ROUTES) as (url, _),
        playwright_page(url, record_har_path=tmp_path / name, record_har_content=content) as real,
    ):
        real.click("button")
        real.wait_for_function("window.done")
        expected = json.loads(real.evaluate("sessionStorage.notes"))
    assert notes(record(ROUTES["/"], clicked(200, har={"path": name}), scenario_folder=tmp_path)) == expected


@pytest.mark.parametrize("name", ["a.har", "a.zip"])
def test_what_trace_saved_replays_as_it_happened(record, tmp_path, name):
    scenario = clicked(200, har={"path": name})
    with server(ROUTES) as (url, _):
        expected = notes(record(url, scenario, record_har=tmp_path / name))
    assert len(expected) == 9
    assert notes(record(ROUTES["/"], scenario, scenario_folder=tmp_path)) == expected


def test_an_answer_is_saved_although_the_page_leaves_as_soon_as_it_has_it(record, tmp_path):
    code = "const n = +location.search.slice(1); if (n < 8) fetch('/next?' + n).then((r) => r.text()).then((to) => location = to)"
    with server({"/": page(script=code), "/next": lambda handler: f"/?{int(handler.path[6:]) + 1}"}) as (url, _):
        record(url, {"actions": [{"kind": "wait", "ms": 300}]}, record_har=tmp_path / "a.har")
    assert [one.content().decode() for one in read_har(tmp_path / "a.har")] == [f"/?{n}" for n in range(1, 9)]


def test_bodies_are_told_apart_however_the_page_gives_them(record, tmp_path):
    code = """const ways = [(body) => fetch('/echo', {method: 'POST', body: new Blob([body])}),
      (body) => fetch(new Request('/echo', {method: 'POST', body}).clone()),
      (body) => fetch('/echo', {method: 'POST', body: Uint8Array.of(200, body.charCodeAt(0))}),
      (body) => { const form = new FormData(); form.append('a', body); form.append('f', new File(['x'], 'f.txt'));
        return fetch('/echo', {method: 'POST', body: form}) }];
    for (const way of ways) for (const body of ORDER) note(await (await way(body)).text())"""
    scenario = clicked(200, har={"path": "a.har"})
    echo = {
        "/": page(code.replace("ORDER", "'YZ'")),
        "/echo": lambda h: "Y" if h.body.endswith(b"Y") or b"\nY\r" in h.body else "Z",
    }
    with server(echo) as (url, _):
        record(url, scenario, record_har=tmp_path / "a.har")
    assert notes(record(page(code.replace("ORDER", "'ZY'")), scenario, scenario_folder=tmp_path)) == ["Z", "Y"] * 4
