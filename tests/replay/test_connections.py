"""Sockets, event streams, streamed bodies and long polls: scripted, live and recorded."""

import json
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright
from websockets.sync.server import serve

from tests.replay.pages import CLICK, FRAME, clicked, hashes, notes, page, server, times, wait
from trace_ui.builds.resolve import resolve_build
from trace_ui.driver.chromium.locate import find_browser
from trace_ui.explore.failures import verdicts_of
from trace_ui.explore.fuzzing.planner import Planner
from trace_ui.explore.policies.fuzzer import Path, Plan
from trace_ui.replay.network.habits import Habits, cue_of
from trace_ui.replay.network.live import LiveServers
from trace_ui.replay.network.traffic import Traffic
from trace_ui.replay.options import Options
from trace_ui.replay.session import Session
from trace_ui.replay.session import script as own_actions
from trace_ui.runner.runner import Runner
from trace_ui.runner.search import Search
from trace_ui.scenario.model import Scenario

DONE = "<p data-trace-id=done hidden>42</p>"
SHOW = "document.querySelector('p').hidden = false"
WAIT_FOR_DONE = {"kind": "wait-for", "target": "done"}
SHOWN = {"kind": "eventually", "expression": "!document.querySelector('p').hidden"}


@contextmanager
def socket_server(talk, **options):
    with serve(talk, "127.0.0.1", 0, **options) as sockets:
        threading.Thread(target=sockets.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}/chat"


def streaming(kind, *pieces, ends=False):
    """A number among the pieces is a pause in seconds."""

    def answer(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", kind)
        handler.send_header("Connection", "close")
        handler.end_headers()
        for piece in pieces:
            handler.wfile.write(piece.encode()) if isinstance(piece, str) else time.sleep(piece)
        if not ends:
            handler.closing.wait()

    return answer


@pytest.fixture
def paced(monkeypatch):
    """For each frame, whether it kept to real time."""
    frames, pace = [], LiveServers.pace
    monkeypatch.setattr(LiveServers, "pace", lambda *args: frames.append(pace(*args)) or frames[-1])
    return frames


PROBES = """async function probe(address) {
  const seen = [], refusal = (call) => { try { call() } catch (error) { seen.push(error.name) } };
  const follow = (socket, onOpen) => new Promise((resolve) => {
    socket.onopen = () => (seen.push(["open", socket.readyState, socket.protocol]), onOpen?.(socket));
    socket.onerror = () => seen.push(["error", socket.readyState]);
    socket.onmessage = ({data}) => seen.push(data instanceof ArrayBuffer ? [...new Uint8Array(data)] : data.size ?? data);
    socket.onclose = ({code, reason, wasClean}) => resolve(seen.push([code, reason, wasClean, socket.readyState]));
  });
  for (const given of [["ftp://a"], [address + "#a"], [address, ["a", "a"]], [address, "a b"]]) refusal(() => new WebSocket(...given));
  class Own extends WebSocket {}
  let socket = new Own(address.replace("ws", "http"), ["one", "two"]);
  seen.push(socket instanceof Own, `${socket}`, socket.url == address, socket.readyState, socket.binaryType, socket.onopen);
  for (const call of [() => socket.send(1), () => socket.close(1), () => socket.close(1000, "a".repeat(124))]) refusal(call);
  socket.binaryType = "arraybuffer";
  await follow(socket, () => ["é", new Blob(["ab"]), new Uint8Array([0, 1, 255]).subarray(1), "", "bye"].map((one) => socket.send(one)));
  socket.send("abc");
  seen.push(socket.bufferedAmount);
  await follow(new WebSocket(address), (one) => [new Uint8Array(3), "bye"].map((data) => one.send(data)));
  await follow(new WebSocket(address), (one) => (one.close(3001, "mine"), seen.push(one.readyState)));
  await follow(new WebSocket(location.origin + "/none"));
  socket = new WebSocket(address);
  socket.close();
  await follow(socket);
  for (const path of ["/events", "/none"]) await new Promise((resolve) => {
    const source = new EventSource(location.origin + path);
    seen.push(source.readyState);
    source.onopen = () => seen.push(["open", source.readyState]);
    source.onerror = () => (seen.push(["error", source.readyState]), source.readyState == 2 && resolve());
    source.onmessage = ({type, data, lastEventId}) => seen.push([type, data, lastEventId]);
    source.addEventListener("named", source.onmessage);
  });
  const response = await fetch(location.origin + "/lines"), copy = response.clone();
  seen.push(response.url.endsWith("/lines"), response.bodyUsed, await response.text(), response.bodyUsed, await copy.text());
  const abort = new AbortController(), reader = (await fetch(location.origin + "/open", {signal: abort.signal})).body.getReader();
  seen.push((await reader.read()).value.length);
  abort.abort();
  seen.push(await reader.read().catch((error) => error.name));
  return seen;
}"""


def test_a_page_and_a_worker_see_what_they_would_in_a_browser(record):
    def talk(socket):
        for message in socket:
            socket.close(4000, "done") if message == "bye" else socket.send(message)

    def events(handler):
        if handler.headers.get("Last-Event-ID") == "7":
            return handler.answer("", 204)
        text = "\ufeff: hi\r\nretry: 20\r\ndata: a\ndata\ndata:  b\r", "\n\r\nevent: named\nid: 7\ndata:c\n\ndata: cut"
        return streaming("text/event-stream", text[0], 0.05, text[1], ends=True)(handler)

    routes = {
        "/events": events,
        "/lines": streaming("application/x-ndjson", "1\n", 0.3, "2\n", ends=True),
        "/open": streaming("application/x-ndjson", "1\n"),
        "/plain": "<!doctype html>",
    }
    with socket_server(talk, select_subprotocol=lambda _, offered: offered[-1] if offered else None) as address:
        routes["/worker.js"] = f"{PROBES}; probe('{address}').then(postMessage)"
        in_worker = "new Promise((resolve) => new Worker('/worker.js').onmessage = ({data}) => resolve(data))"
        routes["/"] = page(f"note(await probe('{address}')); note(await {in_worker}); {SHOW}", DONE, PROBES)
        with server(routes) as (url, _):
            with sync_playwright() as playwright:
                plain = playwright.chromium.launch(executable_path=find_browser()).new_page()
                plain.goto(url + "plain")
                expected = plain.evaluate(PROBES, address)
            recording = record(url, {"actions": [CLICK, WAIT_FOR_DONE]})
    assert notes(recording) == [expected, expected]


def test_a_scripted_socket_needs_no_server_and_its_replies_can_overtake(record):
    html = page(
        """const s = new WebSocket('/chat', 'v1'); s.binaryType = 'arraybuffer';
        s.onopen = () => { log(s.protocol); s.send('{"q": "a", "id": 1}'); s.send('find [ab]'); s.send('other') };
        s.onmessage = ({data}) => log(data.byteLength ?? data);
        s.onclose = ({code, reason}) => log(code + reason);
        new WebSocket('/down').onerror = () => log('refused')"""
    )
    messages = [
        {"json": {"hello": 1}},
        {"delayMs": 10, "base64": "AAEC"},
        {"on": {"q": "a"}, "delayMs": 300, "body": "slow"},
        {"on": {"q": "a"}, "delayMs": 20, "close": 4001, "body": "bye"},
        {"on": "find [*]", "delayMs": 50, "body": "quick"},
    ]
    rules = [{"url": "/chat", "delayMs": 100, "messages": messages}, {"url": "/down", "fail": True}]
    recording = record(html, clicked(100, network=rules))
    heard = [["refused", FRAME], ["v1", 100], ['{"hello": 1}', 100], [3, 110], ["quick", 150], ["slow", 400]]
    assert notes(recording) == [*heard, ["4001bye", 420]]
    assert recording.unheld == []


def test_scripted_events_and_chunks_land_at_their_times(record):
    html = page(
        """const source = new EventSource('/events');
        source.addEventListener('tick', ({data}) => log(data));
        source.onerror = () => log('lost') + source.close();
        fetch('/text').then(async (response) => log(await response.text()));
        for await (const piece of (await fetch('/text')).body.pipeThrough(new TextDecoderStream())) log(piece)"""
    )
    events = [{"delayMs": 30, "event": "tick", "body": "1\n2"}, {"delayMs": 500, "fail": True}]
    rules = [
        {"url": "/events", "delayMs": 100, "messages": events},
        {"url": "/text", "delayMs": 100, "chunks": [{"body": "a"}, {"delayMs": 200, "body": "b"}]},
    ]
    recording = record(html, clicked(100, network=rules))
    assert times(recording) == {"a": 100, "1\n2": 130, "b": 300, "ab": 300, "lost": 630}
    assert recording.unheld == []


def test_a_prompt_reply_lands_in_the_next_frame_and_is_not_named(record):
    def echo(socket):
        for message in socket:
            socket.send(message)

    with socket_server(echo) as address:
        code = f"const s = new WebSocket('{address}'); s.onopen = () => log('open') + s.send(1); s.onmessage = () => log('echo')"
        recording = record(page(code), clicked(100))
    assert times(recording) == {"open": FRAME, "echo": 33.33}
    assert recording.unheld == []


@pytest.mark.parametrize(
    ("on_click", "scenario"),
    [
        ("s.send('work')", {"actions": [CLICK, wait(2500)]}),
        ("", {"actions": [WAIT_FOR_DONE]}),
        ("", {"actions": [{"kind": "click", "target": "done"}]}),
        ("", {"requirements": [SHOWN]}),
    ],
    ids=["a wait", "wait-for", "a target", "the end"],
)
def test_a_slow_server_does_not_lose_against_virtual_time(record, on_click, scenario):
    def talk(socket):
        socket.send("hello")
        if on_click:
            socket.recv()
            socket.send("started")
        time.sleep(1.5)
        socket.send("done")
        socket.recv()

    with socket_server(talk) as address:
        script = f"const s = new WebSocket('{address}'); s.onmessage = ({{data}}) => {{ if (data == 'done') {SHOW}, note(1) }}"
        recording = record(page(on_click, DONE, script), scenario)
    assert notes(recording) == [1] and not recording.undone


def test_the_load_waits_for_content_that_a_live_server_pushes(record):
    html = "<body><script>new EventSource('/events').onmessage = () => document.body.innerHTML = '<p>42'</script>"
    with server({"/": html, "/events": streaming("text/event-stream", 1.0, "data: 1\n\n")}) as (url, _):
        recording = record(url, {"targets": {"answer": "p"}})
    assert len(recording.samples[0].targets["answer"]) == 1


def test_a_socket_that_only_idles_costs_no_real_time(record, paced):
    def talk(socket):
        socket.send("connected")
        for _ in socket:
            socket.send("pong")

    with socket_server(talk) as address:
        script = f"const s = new WebSocket('{address}'); setInterval(() => s.send('ping'), 3000)"
        recording = record(page(script=script), {"targets": {"absent": "p"}, "actions": [wait(20_000)]})
    assert len(paced) > 1200 and not any(paced[20:])
    assert recording.unheld == []


def test_a_search_spends_little_real_time_on_an_idle_socket_for_what_never_shows(browser, paced):
    def talk(socket):
        socket.send("connected")
        list(socket)

    scenario = Scenario.model_validate(
        {
            "targets": {"absent": "p"},
            "actions": [{"kind": "click", "target": "absent", "mayMiss": True}],
            "requirements": [{"kind": "eventually", "expression": "false"}, {"kind": "no-jump", "target": "go"}],
        }
    )
    with (
        socket_server(talk) as address,
        server({"/": page(script=f"new WebSocket('{address}')")}) as (url, _),
        Session(browser, scenario, url, Options(), scenario.guard()) as session,
    ):
        paced.clear()
        session.play(own_actions)
        session.finish()
    assert len(paced) >= 300 and sum(paced) == 15


def work(socket):
    """Each job ends with the same words, but for a number. A slow one says more after them."""
    for number, job in enumerate(socket):
        socket.send(f"idle {number}" if job != "slow" else "started")
        if job != "quick":
            time.sleep(0.6)
            socket.send("done")


def worker_page(address, job):
    heard = f"document.title = data; note(data); if (data == 'done') {SHOW}; go.dataset.said = data"
    script = f"const s = new WebSocket('{address}'); s.onmessage = ({{data}}) => {{ {heard} }}"
    return page(f"s.send({job})", DONE, script + "; const go = document.querySelector('button')")


def test_a_hasty_replay_waits_after_the_words_that_news_has_followed_and_not_after_last_words(record, paced):
    with socket_server(work) as address:
        quick, slow = worker_page(address, "'quick'"), worker_page(address, "'slow'")
        twice = {"actions": [CLICK, wait(100), CLICK]}
        patient = record(quick, twice)
        assert sum(paced) > 100
        paced.clear()
        assert record(quick, twice, hasty=True).samples == patient.samples
        assert not any(paced[-100:])
        assert [notes(record(slow, clicked(100), hasty=True)) for _ in range(2)] == [["started", "done"]] * 2


@pytest.mark.parametrize("pause", ["", "await new Promise((go) => setTimeout(go, 20))"], ids=["at once", "later"])
def test_a_hasty_replay_remembers_a_long_poll_and_says_that_it_did_not_wait(browser, monkeypatch, pause):
    def poll(handler):
        return "first" if handler.path.endswith("=0") else handler.closing.wait() and None

    limits_s, limit_s, ends = [], Traffic._answer_limit_s, []
    monkeypatch.setattr(Traffic, "_answer_limit_s", lambda *args: limits_s.append(limit_s(*args)) or limits_s[-1])
    ask = "await (await fetch('/poll?n=' + n)).text()"
    polling = page(script=f"(async () => {{ for (let n = 0; ; n++) {{ {ask}; {pause} }} }})()")
    with server({"/": polling, "/poll": poll}) as (url, _):
        for hasty in (True, True, False):
            with Session(
                browser, Scenario(actions=(), requirements=()), url, Options(hasty=hasty, patience_s=3)
            ) as session:
                session.play(own_actions)
                session.finish()
            ends.append((limits_s[-1], session.hurried))
    assert ends[1][0] < ends[0][0] == ends[2][0]
    assert [hurried for _, hurried in ends[1:]] == [True, False]


def test_cues_that_nothing_is_known_of_get_a_share_of_the_time():
    habits, (known, new) = Habits(), (cue_of("ws://a:1/", words) for words in (b"one", b"two"))
    assert known == cue_of("ws://a:1/7f3a", b"one") != cue_of("ws://a:2/", b"one")
    habits.note_news(known, 0)
    habits.note_wait(known, 60)
    assert habits.is_promising(new)
    habits.note_wait(new, 60)
    assert habits.is_promising(known) and not habits.is_promising(new)
    assert [habits.note_silence(known) or habits.ends_talk(known) for _ in range(3)] == [False, False, True]
    assert [habits.note_news(known, after_s) or habits.ends_talk(known) for after_s in (0.05, 1)] == [True, False]


@pytest.mark.parametrize("in_setup", [False, True], ids=["a failure", "a set-up"])
def test_a_search_that_a_server_fools_with_its_last_word_reports_nothing(monkeypatch, tmp_path, in_setup):
    monkeypatch.setattr(Habits, "is_promising", lambda *_: False)
    steps = {"setup": [CLICK, wait(1500), {"kind": "press", "key": "Enter"}, WAIT_FOR_DONE]} if in_setup else {}
    owed = {**SHOWN, "after": "!!document.querySelector('button').dataset.said", "withinMs": 1500, "optional": True}
    scenario = Scenario.model_validate({**steps, "actions": [CLICK], "requirements": [owed]})
    with socket_server(work) as address:
        # Enter before the server is done spoils the set-up.
        spoil = (
            "<script>onkeydown = (event) => event.preventDefault() ?? (document.title == 'done' || s.close())</script>"
        )
        (tmp_path / "index.html").write_text(worker_page(address, "'sly'") + spoil)
        with Runner(1) as runner, runner.batch([resolve_build(str(tmp_path))]) as batch:
            search = Search(batch, tmp_path, guarded=True)
            explored = search.explore(Plan(number=1, seed="", scenario=scenario, start=Path(), inputs=1)).result()
            assert not explored.verdicts.error
            if not in_setup:
                replay = search.replay(scenario)
                hasty = batch.play(replace(replay, options=replace(replay.options, hasty=True)))
                [sighting] = verdicts_of(hasty.recording, hasty.url).sightings
                assert search.attempt(scenario, sighting.failure).result().candidate.statuses == ("held",)


def test_a_recording_replays_exactly_with_no_server_and_holds_no_credential(record, tmp_path):
    token = "k8Qz3vXw7Lm2Np5Rt9Yb"

    def talk(socket):
        asked = json.loads(socket.recv())
        socket.send(json.dumps({"id": asked["id"]}))
        time.sleep(0.6)
        socket.send(b"\x14" + token.encode())
        socket.close(4000, "done")

    polls = iter([0, 2.4, 60])
    routes = {
        "/events": streaming("text/event-stream", "data: first\n\ndata: " + token[:9], 0.5, token[9:] + "\n\n"),
        "/worker.js": "postMessage('worker')",
        "/poll": lambda handler: handler.closing.wait(next(polls)) or "news",
    }
    scenario = {"actions": [CLICK, wait(1500)], "har": {"path": "all.har", "url": "**"}}
    with socket_server(talk) as address:
        routes["/"] = page(
            f"""const s = new WebSocket('{address}'), id = crypto.randomUUID();
            s.onopen = () => s.send(JSON.stringify({{id, accessToken: [...'{token[::-1]}'].reverse().join('')}}));
            s.onmessage = ({{data}}) => log(data.size ?? JSON.parse(data).id == id);
            s.onclose = ({{code}}) => log(code);
            new Worker('/worker.js').onmessage = ({{data}}) => log(data);
            let count = 0; new EventSource('/events').onmessage = () => log('event' + ++count);
            for (const n of [1, 2, 3]) log(await (await fetch('/poll')).text() + n)"""
        )
        with server(routes) as (url, _):
            live = record(url, scenario, record_har=tmp_path / "all.har")
    assert set(times(live)) == {True, 21, 4000, "event1", "event2", "news1", "news2", "worker"}
    assert any("--record-har" in source for source in live.unheld)
    text = (tmp_path / "all.har").read_text()
    assert "_webSocketMessages" in text and token not in text and token[9:] not in text
    first, second = (record(url, scenario, scenario_folder=tmp_path, frames=True) for _ in range(2))
    assert hashes(first) == hashes(second) and first.unheld == []
    # The browser itself hands the page a live long poll's answer, and the recording hears of it a little later.
    assert -FRAME - 0.1 <= times(first)["news2"] - times(live)["news2"] < 250
    assert times(first) | {"news2": 0} == pytest.approx(times(live) | {"news2": 0}, abs=FRAME + 0.1)
    other_ids = record(url, {**scenario, "context": {"seed": 2}}, scenario_folder=tmp_path)
    assert times(other_ids) == times(first)


def test_a_body_of_any_type_that_stays_open_is_a_stream(record, tmp_path):
    html = page("for await (const text of (await fetch('/text')).body.pipeThrough(new TextDecoderStream())) log(text)")
    scenario = clicked(3000, har={"path": "a.har"})
    with server({"/": html, "/text": streaming("text/plain", "a", 3.5, "b", ends=True)}) as (url, _):
        live = record(url, scenario, record_har=tmp_path / "a.har")
    assert times(live)["a"] == FRAME < times(live)["b"]
    assert notes(record(html, scenario, scenario_folder=tmp_path)) == notes(live)


def test_a_har_file_from_devtools_answers_a_socket_and_an_event_stream(record, tmp_path):
    def entry(url, status, **more):
        content = {"size": 0, "mimeType": "text/event-stream" if status == 200 else "x-unknown"}
        response = {"status": status, "headers": [], "content": content}
        request = {"method": "GET", "url": url}
        return {"startedDateTime": "2026-01-01T00:00:00.000Z", "request": request, "response": response, **more}

    start_s = 1767225600
    messages = [
        {"type": "send", "time": start_s + 9, "opcode": 1, "data": "ask"},
        {"type": "receive", "time": start_s + 9.2, "opcode": 1, "data": "answer"},
    ]
    events = [{"time": start_s + 0.1, "eventName": "message", "eventId": "", "data": "event"}]
    entries = [
        entry("ws://localhost:3000/chat", 101, _webSocketMessages=messages),
        entry("http://localhost:3000/events", 200, _eventSourceMessages=events),
    ]
    (tmp_path / "a.har").write_text(json.dumps({"log": {"entries": entries}}))
    html = page(
        """const s = new WebSocket('/chat'); s.onopen = () => s.send('ask') + s.send('unheard of');
        s.onmessage = new EventSource('/events').onmessage = ({data}) => log(data); note(['year', new Date().getFullYear()])"""
    )
    recording = record(html, clicked(400, har={"path": "a.har"}), scenario_folder=tmp_path)
    assert times(recording) == {"year": 2026, "event": 133.33, "answer": 216.67}
    assert len(recording.unheld) == 1 and "has no reply" in recording.unheld[0]
    assert [one.kind for one in recording.exchanges if (one.source, one.status) == ("har", None)] == ["WebSocket"]


def test_the_fuzzer_varies_the_delays_of_replies():
    messages = [{"on": "a", "body": "1"}, {"on": "b", "body": "2"}]
    given = {"actions": [], "requirements": [], "network": [{"url": "**/chat", "messages": messages}]}
    planner = Planner(Scenario.model_validate(given), seed=1)
    rules = [planner.plan(number).scenario.network[0] for number in range(30)]
    gaps_ms = [rule.messages[0].delay_ms - rule.messages[1].delay_ms for rule in rules]
    assert min(gaps_ms) < 0 < max(gaps_ms)


def test_a_hasty_replay_remembers_a_long_poll_that_sends_its_headers_first(browser):
    def poll(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", "application/json")
        handler.end_headers()
        handler.wfile.flush()
        handler.closing.wait()

    polling = page(script="const ask = new XMLHttpRequest(); ask.open('GET', '/poll?since=3'); ask.send()")
    hurried = []
    with server({"/": polling, "/poll": poll}) as (url, _):
        for _ in range(2):
            scenario, options = Scenario(actions=(), requirements=()), Options(hasty=True, patience_s=2)
            with Session(browser, scenario, url, options) as session:
                session.play(own_actions)
                session.finish()
            hurried.append(session.hurried)
    assert hurried == [False, True]
