import json

import pytest

from tests.replay.pages import CLICK, FRAME, clicked, notes, page, server, times, wait

CLAIM = "self.onactivate = (event) => event.waitUntil(clients.claim());\n"
LATER = "const later = (ms, value) => new Promise((done) => setTimeout(done, ms, value));\n"
REGISTER = "navigator.serviceWorker.register('sw.js');"
TEXT = "const text = (url, options) => fetch(url, options).then((r) => r.text(), () => 'failed');"


@pytest.fixture(params=["browser", "portable_browser"])
def play(request, record):
    return lambda *args, **options: record(*args, browser=request.getfixturevalue(request.param), **options)


def site(worker, on_click="", script=REGISTER, **files):
    return {"index.html": page(on_click, script=TEXT + script), "sw.js": LATER + worker, **files}


@pytest.mark.parametrize("kind", ["classic", "module"])
def test_a_life_cycle_takes_only_the_time_of_its_timers(play, kind):
    steps = f"""{LATER} self.oninstall = (event) => event.waitUntil(later(100).then(() => skipWaiting()));
    self.onactivate = (event) => event.waitUntil(later(50).then(() => clients.claim()).then(() => later(25)));"""
    code = f"""const container = navigator.serviceWorker;
    container.ready.then(() => log('ready')); container.oncontrollerchange = () => log('controlled');
    const {{installing}} = await container.register('sw.js', {{type: '{kind}'}}); log('registered');
    installing.onstatechange = () => log(installing.state)"""
    worker = "import './steps.js'" if kind == "module" else "importScripts('steps.js')"
    recording = play({"index.html": page(code), "sw.js": worker, "steps.js": steps}, clicked(250))
    assert times(recording) == {
        "registered": 0,
        "installed": 100,
        "activating": 100,
        "ready": 100,
        "controlled": 150,
        "activated": 175,
    }
    assert (recording.unheld, recording.errors) == ([], [])


def test_a_worker_that_is_active_already_is_ready_at_once(play):
    code = "await navigator.serviceWorker.ready; log('ready')"
    assert times(play(site("", code), clicked(50))) == {"ready": 0}


FETCHES = """self.onfetch = (event) => {
  const answers = {
    '/now': () => new Response('now'),
    '/late': () => later(300, new Response('late')),
    '/fails': () => later(70).then(Response.error),
    '/passed': () => fetch(event.request),
    '/write': () => fetch(event.request),
    '/other': () => fetch('/behind'),
    '/cached': () => caches.match('/kept.txt'),
  };
  const answer = answers[new URL(event.request.url).pathname];
  if (answer) event.respondWith(answer());
};
self.oninstall = (event) => event.waitUntil(caches.open('v1').then((cache) => cache.addAll(['/kept.txt'])));"""


def test_fetch_events_land_on_the_clock_and_go_through_the_rules(play):
    code = """for (const url of ['now', 'late', 'fails', 'passed', 'other', 'cached', 'ignored']) text(url).then(log);
    text('write', {method: 'POST'}).then((answer) => log('write ' + answer))"""
    network = [
        {"url": "/passed", "delayMs": 120, "body": "passed"},
        {"url": "/ignored", "delayMs": 90, "body": "ignored"},
        {"url": "/now", "delayMs": 500, "body": "never asked"},
    ]
    files = site(CLAIM + FETCHES, code)
    routes = {"/": files["index.html"], "/sw.js": files["sw.js"], "/kept.txt": "cached", "/behind": "other"}
    with server(routes, {"/behind": 0.1}) as (url, seen):
        recording = play(url, clicked(350, network=network, headers={"X-Team": "web"}), block_writes=True)
    assert notes(recording) == [
        *([name, FRAME] for name in ("now", "cached", "other", "write failed")),
        ["failed", 70],
        ["ignored", 90],
        ["passed", 120],
        ["late", 300],
    ]
    assert sorted((one.url.removeprefix(url), one.source) for one in recording.exchanges) == [
        ("behind", "server"),
        ("cached", "worker"),
        ("fails", "worker"),
        ("ignored", "script"),
        ("late", "worker"),
        ("now", "worker"),
        ("other", "worker"),
        ("passed", "script"),
        ("write", "blocked"),
    ]
    asked = {path: headers.get("x-team") or headers.get("X-Team") for _, path, headers in seen if "favicon" not in path}
    assert asked == dict.fromkeys(routes, "web")
    assert recording.unheld == []


MOCKER = """self.onfetch = (event) => event.request.mode === 'navigate' || event.respondWith((async () => {
  const {port1, port2} = new MessageChannel();
  (await clients.get(event.clientId)).postMessage(event.request.url, [port2]);
  const body = await new Promise((done) => (port1.onmessage = ({data}) => done(data)));
  const response = typeof body === 'string' ? Response.redirect(body) : body ? new Response(body) : await fetch(event.request);
  return response.clone(), response;
})());
self.onmessage = ({data, source}) => setTimeout(() => source.postMessage(data), 40);"""
HANDLERS = """navigator.serviceWorker.onmessage = ({data, ports: [port]}) => {
  if (!port) return log(data);
  if (data.endsWith('/moved')) return port.postMessage('/api');
  if (data.endsWith('/stream')) {
    const body = new ReadableStream({start: (body) => void (setTimeout(() => body.enqueue(Uint8Array.of(7)), 90), setTimeout(() => body.close(), 130))});
    return port.postMessage(body, [body]);
  }
  if (!data.endsWith('/api')) return port.postMessage(null);
  const {body} = new Response('mocked');
  setTimeout(() => port.postMessage(body, [body]), 200);
};"""


def test_a_worker_that_asks_the_page_for_its_answers(play):
    code = """text('api').then(log); import('./chunk.js').then(() => log('chunk'));
    text('moved').then(() => log('moved'));
    fetch('stream').then(async ({body}) => { for await (const _ of body) log('piece'); log('end') });
    navigator.serviceWorker.controller.postMessage('echo');
    setTimeout(() => new Worker('w.js').onmessage = ({data}) => log(data), 60)"""
    files = site(CLAIM + MOCKER, code, REGISTER + HANDLERS, **{"chunk.js": "", "w.js": "postMessage('worker')"})
    recording = play(files, clicked(250))
    assert times(recording) == {
        "chunk": FRAME,
        "echo": 40,
        "worker": 60,
        "piece": 90,
        "end": 130,
        "mocked": 200,
        "moved": 216.67,
    }
    assert (recording.unheld, recording.errors) == ([], [])


@pytest.mark.parametrize(
    "answer",
    [
        "caches.match('shell.html')",
        "Promise.race([fetch('shell.html'), later(3000, new Response('too slow'))])",
        "later(500).then(() => fetch('shell.html'))",
    ],
)
def test_a_worker_answers_a_reload(play, answer):
    worker = f"""self.oninstall = (event) => event.waitUntil(caches.open('v1').then((cache) => cache.add('shell.html')));
    self.onfetch = (event) => event.respondWith(event.request.mode === 'navigate' ? {answer} : fetch(event.request));"""
    shell = page(script="note(['shell', window.loaded])", head="<script src=app.js></script>")
    files = site(worker, "location.reload()", **{"shell.html": shell, "app.js": "loaded = true"})
    recording = play(files, clicked(100))
    assert notes(recording) == [["shell", True]]
    assert (recording.unheld, recording.errors) == ([], [])


def test_an_offline_worker_serves_a_preloaded_page_its_assets_and_a_blocking_request(play):
    worker = """const assets = Array.from({length: 12}, (_, n) => `dot.svg?${n}`);
    self.oninstall = (event) => event.waitUntil(caches.open('v1').then((cache) => cache.addAll(assets)));
    self.onactivate = (event) => event.waitUntil(registration.navigationPreload.enable());
    self.onfetch = (event) => event.respondWith((async () =>
      await event.preloadResponse ?? await caches.match(event.request) ?? later(40).then(() => fetch(event.request)))());"""
    script = """const request = new XMLHttpRequest(); request.open('GET', 'data.txt', false); request.send();
    onload = () => note([request.response, [...document.images].every((image) => image.naturalWidth === 4)])"""
    others = {
        "next.html": page(body="".join(f"<img src=dot.svg?{number}>" for number in range(12)), script=script),
        "dot.svg": "<svg xmlns='http://www.w3.org/2000/svg' width='4' height='4'/>",
        "data.txt": "data",
    }
    recording = play(site(worker, "location = 'next.html'", **others), clicked(100))
    assert notes(recording) == [["data", True]]
    assert sorted((one.url.rpartition("/")[2], one.source) for one in recording.exchanges if "?" not in one.url) == [
        ("data.txt", "server"),
        ("next.html", "server"),
    ]
    assert [one.source for one in recording.exchanges if "?" in one.url] == ["worker"] * 12
    assert (recording.unheld, recording.errors) == ([], [])


def test_a_worker_writes_bodies_piece_by_piece(play):
    worker = """const pieces = (...texts) => new Response(new ReadableStream({async pull(body) {
      await later(50);
      const text = texts.shift();
      if (text) body.enqueue(text); else if (text === null) body.error(); else body.close();
    }}).pipeThrough(new TextEncoderStream()), {headers: {'content-type': 'text/javascript'}});
    self.onfetch = (event) => event.respondWith({
      '/stream': () => pieces('one', 'two'),
      '/json': () => pieces('"js', 'on"'),
      '/broken': () => pieces('"half', null),
      '/script.js': () => pieces('log(', '"script")'),
    }[new URL(event.request.url).pathname]?.() ?? fetch(event.request));"""
    code = """fetch('json').then((r) => r.json()).then(log); fetch('broken').then((r) => r.text()).catch(() => log('broken'));
    document.body.append(Object.assign(document.createElement('script'), {src: 'script.js'}));
    new EventSource('events').onmessage = ({data}) => log(data);
    for await (const text of (await fetch('stream')).body.pipeThrough(new TextDecoderStream())) log(text); log('end')"""
    network = [{"url": "/events", "messages": [{"delayMs": 80, "body": "passed on"}]}]
    recording = play(site(CLAIM + worker, code), clicked(200, network=network))
    assert times(recording) == {
        "one": 50,
        "two": 100,
        "broken": 100,
        "end": 150,
        "json": 150,
        "script": 150,
        "passed on": 113.33,
    }
    assert (recording.unheld, recording.errors) == ([], [])


def test_an_update_waits_until_it_is_told_to_take_over_and_the_page_reloads(play):
    worker = """self.onmessage = () => skipWaiting();
    self.onactivate = (event) => event.waitUntil(clients.claim().then(() => later(20)));
    self.onfetch = (event) => { if (event.request.url.endsWith('version')) event.respondWith(new Response(version)) };"""
    code = """const registration = await navigator.serviceWorker.ready; await registration.update();
    navigator.serviceWorker.oncontrollerchange = () => (log('changed'), location.reload());
    setTimeout(() => text('version').then(note), 30); setTimeout(() => registration.waiting.postMessage(0), 100)"""
    script = TEXT + REGISTER + "if (navigator.serviceWorker.controller) text('version').then(note)"
    versions = iter(["old"])
    routes = {
        "/": page(code, script=script),
        "/sw.js": lambda _: f"version = '{next(versions, 'new')}';{LATER}{worker}",
    }
    with server(routes) as (url, _):
        recording = play(url, clicked(200))
    assert notes(recording) == ["old", ["changed", 100], "new"]
    assert (recording.unheld, recording.errors) == ([], [])


def test_a_workers_failures_reach_the_page_and_its_errors_count(play):
    code = """for (const name of ['missing', 'throws', 'refuses', 'sw']) {
      const {installing} = await navigator.serviceWorker.register(name + '.js').catch(() => (log(name), {}));
      if (installing) await new Promise((done) => (installing.onstatechange = done)), log(installing.state);
      if (installing) installing.onstatechange = null;
    }"""
    files = {
        "throws.js": "throw new Error('at its start')",
        "refuses.js": "oninstall = (event) => event.waitUntil(new Promise((_, fail) => setTimeout(fail, 30, 'no')))",
    }
    recording = play(site("later(20).then(() => { throw new Error('later') })", code, "", **files), clicked(100))
    assert times(recording) == {"missing": 0, "throws": 0, "redundant": 30, "installed": 30}
    assert {"Error: at its start", "Error: later"} <= {error.message for error in recording.errors}
    assert recording.unheld == []


def test_each_replay_has_its_own_worker_and_a_har_file_answers_it(record, tmp_path):
    worker = CLAIM + "self.onfetch = (event) => event.respondWith(fetch(event.request))"
    script = "note(Boolean(navigator.serviceWorker.controller));" + REGISTER
    files, counts = site(worker, "note(await text('count')); note(await text('count'))", script), iter("123456")
    routes = {"/": files["index.html"], "/sw.js": files["sw.js"], "/count": lambda _: next(counts)}
    with server(routes) as (url, _):
        first = record(url, clicked(100), record_har=tmp_path / "a.har")
        again = record(url, clicked(100, har={"path": "a.har"}), scenario_folder=tmp_path)
    assert notes(first) == notes(again) == [False, "1", "2"]
    assert len(json.loads((tmp_path / "a.har").read_text())["log"]["entries"]) == 2


def test_a_worker_serves_iframes_and_windows_in_the_scenarios_time_zone(play):
    worker = """self.onfetch = (event) => event.respondWith(later(30, new Response(
      `<script>new BroadcastChannel('news').postMessage(name + ' ${new Date().getTimezoneOffset()}')</script>`,
      {headers: {'content-type': 'text/html'}})));"""
    code = """new BroadcastChannel('news').onmessage = ({data}) => log(data);
    document.body.append(Object.assign(document.createElement('iframe'), {name: 'frame', src: 'frame'}));
    setTimeout(() => (window.other = open('window', 'window')), 100);
    setTimeout(() => other.navigator.locks.request('leader', () => new other.Promise(() => {})), 150);
    setTimeout(() => navigator.locks.request('leader', () => log('leads')), 170); setTimeout(() => other.close(), 200)"""
    recording = play(site(worker, code), clicked(300, context={"timezone": "Asia/Tokyo"}))
    assert times(recording) == {"frame -540": 30, "window -540": 100, "leads": 200}
    assert (recording.unheld, recording.errors) == ([], [])


SHARED = """const ports = []; new BroadcastChannel('news').onmessage = ({data}) => ports[0].postMessage(data + ' shared');
onconnect = ({ports: [port]}) => {
  ports.push(port);
  port.onmessage = () => setTimeout(() => fetch('data').then((r) => r.text()).then((t) => port.postMessage(t + ports.length)), 30);
};"""
MEMBER = """const channel = new BroadcastChannel('news');
channel.onmessage = ({data}) => data === 'hello' && setTimeout(() => channel.postMessage(NAME), DELAY);
navigator.locks.request('leader', () => (channel.postMessage(NAME + ' leads'), new Promise((done) => setTimeout(done, 50))));"""


def test_shared_workers_broadcasts_and_locks_are_on_the_clock(play):
    code = """const channel = new BroadcastChannel('news'); channel.onmessage = ({data}) => log(data);
    navigator.locks.request('leader', () => new Promise((done) => setTimeout(done, 200)));
    const {port} = new SharedWorker('shared.js'); port.postMessage(0);
    port.onmessage = ({data}) => /^(hello|data)/.test(data) && log(data);
    new SharedWorker('missing.js').onerror = () => log('missing');
    new Worker('w.js');
    setTimeout(() => document.body.append(Object.assign(document.createElement('iframe'), {src: 'frame.html'})), 10);
    setTimeout(() => channel.postMessage('hello'), 100)"""
    files = {
        "index.html": page(code),
        "shared.js": SHARED,
        "w.js": "const NAME = 'worker', DELAY = 11;" + MEMBER,
        "frame.html": f"<script>const NAME = 'frame', DELAY = 22; new SharedWorker('shared.js'); {MEMBER}</script>",
    }
    recording = play(
        files, {"actions": [CLICK, wait(300)], "network": [{"url": "/data", "delayMs": 45, "body": "data"}]}
    )
    assert times(recording) == {
        "missing": 0,
        "data2": 75,
        "hello shared": 100,
        "worker": 111,
        "frame": 122,
        "worker leads": 200,
        "frame leads": 250,
    }
    assert (recording.unheld, recording.errors) == ([], [])
