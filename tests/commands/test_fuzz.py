import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import trace_ui
from tests.cli.process import one_message, trace
from tests.commands.searching import PAGE, SCENARIO, findings, read, write_site
from trace_ui.driver.chromium.network import Network
from trace_ui.driver.connection import Connection
from trace_ui.replay.session import Session

FITS = SCENARIO["requirements"][0]
PANEL = (
    '<div data-trace-id="panel" id="panel" hidden style="position: fixed; left: 900px; width: 9px; height: 9px"></div>'
)


@pytest.fixture
def server():
    """Answers everything with `page`, and notes each request."""
    state = SimpleNamespace(page="", heard=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.heard.append(f"{self.command} {self.path}")
            self.send_response(200)
            self.send_header("Content-Length", str(len(state.page)))
            self.end_headers()
            self.wfile.write(state.page.encode())

        do_POST = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        state.url = f"http://127.0.0.1:{listening.server_port}/"
        yield state
        listening.shutdown()


def fuzz(server, page, changes, **options):
    server.page = f'<!doctype html><link rel="icon" href="data:,">{page}'
    return trace_ui.fuzz(SCENARIO | changes, candidate=server.url, **{"sessions": 2, "jobs": 1} | options)


def test_shards_find_a_bug_behind_a_discovered_control_and_merge(tmp_path):
    write_site(tmp_path, fuzz={"maxInputs": 20, "kinds": ["click"]})
    builds = ["--candidate", "site", "--baseline", "site?good"]
    for shard in (1, 2):
        done = trace(tmp_path, "fuzz", "s.json", *builds, "--sessions", 5, "--shard", f"{shard}/2", "--out", shard)
        assert done.returncode == 1, done.stdout + done.stderr
        assert "NEW geometry-fits (panel)" in done.stdout
    assert "2/2 is missing" in one_message(trace(tmp_path, "merge", "1", "--out", "all"))
    assert trace(tmp_path, "merge", "1", "2", "--out", "all").returncode == 1

    (merged, [scenario]), parts = findings(tmp_path / "all"), [read(tmp_path / f"{n}/fuzz.json") for n in (1, 2)]
    assert (merged["sessions"], merged["actions"]) == (5, sum(part["actions"] for part in parts))
    [failure] = merged["failures"]
    assert failure["sessions"] == sum(part["failures"][0]["sessions"] for part in parts)
    assert (failure["kind"], failure["new"], failure["confirmed"]) == ("geometry-fits", True, True)
    assert (len(scenario["actions"]), list(scenario["targets"].values())) == (3, ["#more"])
    assert [one["verdict"] for one in read(tmp_path / "all/report.json")["scenarios"]] == ["regression"]
    assert trace_ui.run(tmp_path / "all" / failure["scenario"], candidate=f"{tmp_path}/site?good", frames=False).passed


def test_correct_code_passes_unless_a_requirement_is_never_exercised(server):
    absent = {"kind": "no-jump", "target": "absent"}
    script_only = {"kind": "eventually", "expression": "opened === 99"}
    requirements = [FITS, absent | {"optional": True}, absent, script_only]
    result = fuzz(server, PAGE.replace("900px", "30px"), {"requirements": requirements}, sessions=None, seconds=0.01)
    assert (result.failures, result.exit_code, result.stopped) == ((), 2, "time")
    assert [one.index for one in result.unexercised] == [2]


def test_a_known_failure_hides_only_its_own_sort(server):
    page = "".join(f'<button id={name} onclick="this.hidden = true">{name}</button>' for name in ("old", "fresh"))
    known = {"kind": "focus-valid", "knownFailure": {"element": "button#old", "reason": "hidden", "why": "Theirs"}}
    never = {"kind": "request-count", "url": "/none", "exactly": 1}
    result = fuzz(
        server, page, {"actions": [{"kind": "press", "key": "Tab"}], "requirements": [known, never]}, sessions=6
    )
    scripted, found = sorted(result.failures, key=lambda one: -one.index)
    assert (scripted.sessions, scripted.stopped) == (1, "scripted")
    assert "button#fresh" in found.message


def test_a_failure_that_the_baseline_shares_is_told_apart(server):
    result = fuzz(server, PANEL.replace("hidden", "").replace("900px", "316px"), {}, baseline=server.url, sessions=1)
    assert [(one.new, one.baseline, one.steps) for one in result.failures] == [(False, "breaks", ())]


def test_writes_are_blocked_and_listed_and_cause_no_finding(server):
    page = """<button data-trace-id="save"
        onclick="fetch('/item?id=1', {method: 'DELETE'}).then(() => ok.hidden = false)">
        Delete</button><p data-trace-id="ok" id="ok" hidden>Deleted</p>"""
    changes = {
        "requests": [{"key": "ok", "on": {"kind": "click", "target": "save"}, "state": "open"}],
        "requirements": [{"kind": "latest-request-wins", "key": "ok"}, {"kind": "no-errors"}],
        "fuzz": {"maxInputs": 4, "kinds": ["click"]},
    }
    result = fuzz(server, page, changes)
    assert set(server.heard) == {"GET /"}
    assert [(one.method, one.url, one.sessions) for one in result.blocked] == [("DELETE", "/item?**", 2)]
    assert (result.failures, {(one.kind, one.why) for one in result.set_aside}) == (
        (),
        {("latest-request-wins", "blocked"), ("no-errors", "blocked")},
    )
    assert fuzz(server, page, changes, allow_writes=True).passed
    assert "DELETE /item?id=1" in server.heard


def test_a_query_that_the_scenario_has_no_answer_for_causes_no_finding(tmp_path):
    page = """<!doctype html><input data-trace-id="field"
        oninput="fetch('search?q=' + value).then((answer) => answer.json()).then((found) => found.length)">"""
    changes = {"requirements": [{"kind": "no-errors"}], "fuzz": {"maxInputs": 3, "kinds": ["type"], "texts": ["ab"]}}

    def found(*rules):
        write_site(tmp_path, page, network=rules, **changes)
        result = trace_ui.fuzz(tmp_path / "s.json", candidate=tmp_path / "site", sessions=2, jobs=1, frames=False)
        return [one.kind for one in result.failures], [one.why for one in result.set_aside]

    assert found({"url": "**/search?q=z", "json": []}) == ([], ["blocked"])
    assert found({"url": "**/search?q=*", "json": None}) == (["no-errors"], [])


@pytest.mark.parametrize("write", ["fetch('/log', {method: 'POST'}).catch(() => {})", "navigator.sendBeacon('/log')"])
def test_a_bug_beside_a_blocked_write_is_found_and_its_scenario_sends_nothing(server, tmp_path, write):
    page = f'<button onclick="{write}; panel.hidden = false">Open</button>{PANEL}'
    result = fuzz(server, page, {"fuzz": {"maxInputs": 2, "kinds": ["click"]}}, sessions=1, out=tmp_path, frames=False)
    [failure] = result.failures
    assert trace_ui.run(tmp_path / failure.scenario, candidate=server.url, frames=False).verdict == "broken"
    assert set(server.heard) == {"GET /"}


def test_a_beacon_that_the_browser_is_slow_to_announce_is_listed_as_blocked(server, monkeypatch):
    paused, handle_one, held = Network._paused, Connection._handle_one, []

    def hold(network, params, session):
        due = time.monotonic() + 1
        held.append((due, network, params)) if params["request"]["method"] == "POST" else paused(
            network, params, session
        )

    def handle(connection, timeout_s):
        if held and held[0][0] < time.monotonic():
            paused(*held.pop(0)[1:], "")
        handle_one(connection, timeout_s)

    monkeypatch.setattr(Network, "_paused", hold)
    monkeypatch.setattr(Connection, "_handle_one", handle)
    page = f"""<button onclick="navigator.sendBeacon('/log')">Open</button>{PANEL}"""
    result = fuzz(server, page, {"fuzz": {"maxInputs": 1, "kinds": ["click"]}}, sessions=1, frames=False)
    assert [(one.method, one.url) for one in result.blocked] == [("POST", "/log")]


def test_it_keeps_to_the_origin_and_off_what_is_excluded(server):
    elsewhere = server.url.replace("127.0.0.1", "localhost")
    page = f"""
        <form onsubmit="return false"><input autofocus>
          <button data-trace-id="quit" onclick="fetch('/quit')">Quit</button></form>
        <p class="danger"><button onclick="fetch('/danger')">Drop</button></p>
        <a href="{elsewhere}link">Away</a> <a href="/file" download>Get</a> <label>Add<input type="file"
          onclick="fetch('/chooser')" hidden></label> <button onclick="location = '{elsewhere}script'">Go</button>
        <span style="cursor: pointer" onclick="fetch('/fine')">Fine</span>"""
    enter = {"key": "quit", "on": {"kind": "press", "key": "Enter"}, "state": "$any"}
    changes = {"requirements": [{"kind": "no-errors"}], "requests": [enter], "fuzz": {"maxInputs": 12}}
    changes["actions"] = [{"kind": "press", "key": "Enter"}]
    result = fuzz(server, page, changes, sessions=6, exclude=["quit", ".danger", "tpyo"])
    assert set(server.heard) == {"GET /", "GET /fine"}
    assert f"{elsewhere}script" in [one.url for one in result.blocked]
    assert (result.passed, result.unmatched) == (True, ("tpyo",))


def test_answers_are_reordered_to_find_stale_results(server):
    page = """<input data-trace-id="field"
        oninput="const q = value; fetch('/find?q=' + q).then(() => shown.textContent = q)">
        <p id="shown" style="height: 9px"></p>"""
    changes = {
        "targets": {"shown": {"css": "#shown", "state": "text"}},
        "requests": [{"key": "shown", "on": {"kind": "type", "target": "field"}, "state": "$value"}],
        "requirements": [{"kind": "latest-request-wins", "key": "shown"}],
        "fuzz": {"maxInputs": 2, "kinds": ["type"], "texts": ["ab"]},
    }
    result = fuzz(server, page, changes, sessions=60, fail_fast=True, max_candidates=0)
    assert [(one.kind, one.confirmed) for one in result.failures] == [("latest-request-wins", True)]


def test_no_secret_of_the_scenario_is_saved_or_typed_elsewhere(server, tmp_path):
    page = f"""<input data-trace-id="word" type="password" oninput="panel.hidden = value !== 'hunter2-x'">
        <input oninput="fetch('/typed/' + value)">{PANEL}"""
    changes = {
        "headers": {"Authorization": "Bearer t0ken-4242"},
        "actions": [{"kind": "type", "target": "word", "text": "hunter2-x"}],
        "fuzz": {"maxInputs": 6, "kinds": ["type"]},
    }
    result = fuzz(server, page, changes, sessions=3, out=tmp_path, frames=False)
    assert [one.steps for one in result.failures] == [("type $TRACE_PASSWORD into word",)]
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"hunter2" not in written and b"t0ken" not in written
    assert not any("/typed/h" in request for request in server.heard)


def test_a_page_that_hangs_is_an_error_with_its_session(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TRACE_TIMEOUT", "2")
    changes = {"fuzz": {"kinds": ["click"]}, "requirements": [{"kind": "no-errors"}]}
    result = fuzz(server, '<button onclick="for (;;);">Spin</button>', changes, sessions=1, out=tmp_path)
    [error] = result.errors
    assert (result.exit_code, "loop" in error.message) == (2, True)
    assert [action["kind"] for action in read(tmp_path / error.scenario)["actions"]] == ["click"]


@pytest.mark.parametrize(
    ("changes", "options", "words"),
    [
        ({"requirements": []}, {}, "no requirements"),
        ({"fuzz": {"width": [900, 400]}}, {}, "least first"),
        ({"fuzz": {"keys": ["Esc"]}}, {}, "Escape"),
        ({}, {"seconds": 0}, "above 0"),
        ({}, {"exclude": "a[["}, "not a CSS selector"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(server, tmp_path, changes, options, words):
    with pytest.raises(trace_ui.TraceError, match=words):
        fuzz(server, "", changes, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_scenarios_own_press_of_delete_is_made_once_and_never_repeated(server):
    page = """<button data-trace-id="it" onclick="fetch('/gone')">Delete</button> <a href="/bye">Sign out</a>
        <button onclick="fetch('/fine')">Close</button>"""
    changes = {"actions": [{"kind": "click", "target": "it"}], "requirements": [{"kind": "no-errors"}]}
    result = fuzz(server, page, changes, sessions=5)
    assert (server.heard.count("GET /gone"), set(server.heard)) == (1, {"GET /", "GET /gone", "GET /fine"})
    assert (result.passed, result.spared) == (True, ("Delete", "Sign out"))


def test_only_the_set_up_may_write_and_what_the_load_sent_hides_no_bug(server):
    page = f"""<button data-trace-id="in" onclick="fetch('/sign-in', {{method: 'POST'}}); remove()">Sign in</button>
        <button onclick="panel.hidden = false">Open</button>{PANEL.replace("900px", "316px")}
        <script>fetch('/read-all', {{method: 'POST'}}).catch(() => {{}});
          fetch('/graphql', {{method: 'POST', body: JSON.stringify({{query: 'query Me {{ me }}'}})}})</script>"""
    result = fuzz(server, page, {"setup": [{"kind": "click", "target": "in"}]}, max_candidates=0)
    assert set(server.heard) == {"GET /", "POST /sign-in", "POST /graphql"}
    assert ([one.url for one in result.blocked], len(result.failures)) == (["/read-all"], 1)


def test_a_search_that_the_time_cut_to_a_few_inputs_does_not_pass(server):
    changes = {"requirements": [{"kind": "no-errors"}], "fuzz": {"maxInputs": 2}}
    thin = fuzz(server, "<button>Hi</button>", changes, sessions=None, seconds=0.01)
    assert (thin.thin, thin.exit_code) == (True, 2)
    assert fuzz(server, "<button>Hi</button>", changes, sessions=1).passed


def test_what_the_script_owes_after_a_blocked_write_is_not_held_against_a_script_without_it(server):
    page = """<button data-trace-id=go onclick="fetch('/', {method: 'POST'}).then(() => window.ok = 1, () => {})">Go"""
    owed = {"kind": "eventually", "expression": "window.ok === 1"}
    result = fuzz(server, page, {"actions": [{"kind": "click", "target": "go"}], "requirements": [owed]}, sessions=1)
    assert (result.failures, [one.why for one in result.set_aside]) == ((), ["blocked"])


def test_a_session_leaves_the_time_to_confirm_and_film_what_it_shows(server, monkeypatch):
    monkeypatch.setattr(Session, "cost_s", property(lambda session: 100 * len(session.recording.actions)))
    changes = {"requirements": [{"kind": "no-errors"}], "fuzz": {"kinds": ["click"]}}
    short, whole = (fuzz(server, "<button>Hi</button>", changes, sessions=1, seconds=s) for s in (2000, None))
    assert 0 < short.actions <= 5 and whole.actions >= 20
