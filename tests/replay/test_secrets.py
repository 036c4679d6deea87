import json

import pytest

from tests.replay.pages import CLICK, match, notes, page, wait
from tests.replay.shop import PAGING, PASSWORD, ROWS, shop
from trace_ui.checks.judge import judge
from trace_ui.errors import ReplayError, TraceError
from trace_ui.recording import store
from trace_ui.replay.edits import with_edits
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.scenario.model import Scenario


def test_hiding_a_typed_secret_changes_no_verdict(record, monkeypatch):
    monkeypatch.setenv("QUERY", "private words")
    scenario = {
        "requests": [{"key": "echo", "on": {"kind": "type", "target": "field"}, "state": "$value"}],
        "actions": [{"kind": "type", "target": "field", "text": {"env": "QUERY"}, "delayMs": 150}],
        "requirements": [{"kind": "latest-request-wins", "key": "echo"}],
    }
    for shown, status in (("this.value", "held"), ("this.value.slice(0, -1)", "broken")):
        body = f"<p id=echo data-trace-id=echo>x</p><input data-trace-id=field oninput='echo.dataset.traceState = {shown}'>"
        recording = record(page(body=body), scenario)
        assert judge(recording.scenario.requirements[0], recording).status == status
        assert "priv" not in match(recording, "echo").state


def test_a_missing_variable_is_named_before_the_page_loads(record):
    with pytest.raises(ReplayError, match="environment variable NOT_SET_ANYWHERE"):
        record(
            "http://127.0.0.1:9/", {"actions": [{"kind": "type", "target": "a", "text": {"env": "NOT_SET_ANYWHERE"}}]}
        )


def test_a_recorded_har_replays_as_the_server_answered_and_holds_no_credential(record, tmp_path, monkeypatch):
    monkeypatch.setenv("MAIL", "ann@example.test")

    def scenario(password):
        typing = [("user", {"env": "MAIL"}), ("pass", password)]
        setup = [{"kind": "type", "target": target, "text": text, "delayMs": 0} for target, text in typing]
        return {"har": {"path": "a.har"}, "setup": setup, "actions": [CLICK, wait(300)]}

    with shop() as (url, seen, issued):
        live = notes(record(url, scenario(PASSWORD), record_har=tmp_path / "a.har"))
        assert live[:3] == ["Ann Lee ", True, [[ROWS[0] | {"owner": 16}], PAGING[0]]] and live[-1] == ROWS[1]["key"]
        assert "/refresh" in [path for _, path, _ in seen]
        seen.clear()
        monkeypatch.setenv("TRACE_PASSWORD", PASSWORD)
        replayed = record(url, scenario({"env": "TRACE_PASSWORD"}), scenario_folder=tmp_path)
        assert {path for _, path, _ in seen} <= {"/", "/favicon.ico"}
    saved = (tmp_path / "a.har").read_text()
    assert [one for one in (*issued, "admin", "ann@") if one in saved] == []
    assert all(text in saved for text in (*PAGING, *ROWS[1].values(), *ROWS[2].values()))
    assert notes(replayed) == live


def statuses(recording):
    return [judge(requirement, recording).status for requirement in recording.scenario.requirements]


def test_a_password_that_is_also_ordinary_text_changes_no_verdict_and_no_saved_scenario(record, tmp_path, monkeypatch):
    body = """<input data-trace-id=pw type=password oninput="meter.dataset.traceState = value.length > 9 ? 'on' : 'p'">
        <p id=meter data-trace-id=meter data-trace-state=off>x</p><p id=password123>x</p>"""
    site = {"password123.html": page("throw new Error('password meter: ' + password123.id)", body)}
    typing = {"kind": "type", "target": "pw", "text": "password123"}
    scenario = {
        "path": "/password123.html",
        "targets": {"para": "#password123"},
        "requests": [{"key": "meter", "on": typing, "state": "on"}],
        "actions": [typing, CLICK],
        "requirements": [
            {"kind": "no-errors", "ignore": ["password meter"]},
            {"kind": "no-errors", "ignore": ["rd123"]},
            {"kind": "no-errors", "ignore": ["hidden"]},
            {"kind": "latest-request-wins", "key": "meter"},
            {"kind": "eventually", "expression": "document.querySelector('input').value === 'password123'"},
            {"kind": "geometry-fits", "target": "para"},
        ],
    }
    expected = ["held", "held", "broken", "held", "held", "held"]
    store.save(record(site, scenario), tmp_path / "saved.json")
    saved = store.load(tmp_path, "saved.json")
    assert "password123" not in (tmp_path / "saved.json").read_text()
    assert statuses(saved) == expected
    assert statuses(with_edits(saved, Scenario.model_validate_json(json.dumps(scenario)))) == expected
    edited = scenario | {"requirements": [{"kind": "no-errors", "ignore": ["sword met"]}]}
    with pytest.raises(TraceError, match="secrets were taken out of the errors"):
        with_edits(saved, Scenario.model_validate_json(json.dumps(edited)))
    monkeypatch.setenv("TRACE_PASSWORD", "password123")
    assert statuses(record(site, saved.scenario.as_written())) == expected


def test_a_token_in_the_path_is_saved_as_a_variable(record, monkeypatch):
    site = page(script="note(location.search.length)")
    saved = record(site, {"path": "?key=PROJ-101&token=a8f3k2m9x7q1z5"}).scenario
    assert saved.path == "?key=PROJ-101&token=__hidden-env_TRACE_TOKEN-0__"
    with pytest.raises(ReplayError, match="environment variable TRACE_TOKEN"):
        record(site, saved.as_written())
    monkeypatch.setenv("TRACE_TOKEN", "a8f3k2m9x7q1z5")
    assert notes(record(site, saved.as_written())) == [34]


RANDOM = "k3J9x0Qm7Zt2Vb84"


def test_a_saved_scenarios_rules_answer_as_they_did(record, monkeypatch):
    site = page(f"""const get = async (url) => (await fetch(url)).json();
        const {{accessToken}} = await get('/login?api_key=real-key-77');
        note([await get('/me?access_token=' + accessToken), await get('/rows?token={RANDOM}')])""")
    answers = {
        "/login?api_key=real-key-77": {"accessToken": "made-up-1"},
        "/me?access_token=made-up-1": 1,
        f"/rows?token={RANDOM}": 2,
    }
    network = [{"url": url, "json": answer} for url, answer in answers.items()]
    saved = record(site, {"network": network, "actions": [CLICK, wait(100)]}).scenario.as_written()
    assert "real-key" not in str(saved) and RANDOM in str(saved)
    monkeypatch.setenv("TRACE_API_KEY", "real-key-77")
    assert notes(record(site, saved)) == [[1, 2]]


@pytest.mark.parametrize(
    ("url", "sent", "answer", "value", "hidden"),
    [
        ("/me", None, {"access_token": RANDOM}, RANDOM, True),
        ("/session", None, {"token": RANDOM}, RANDOM, True),
        ("/login", "user=a&password=hunter2", {"key": RANDOM}, RANDOM, True),
        ("/login", "user=a&password=hunter2", {}, "hunter2", True),
        ("/keys", None, [{"apiKey": RANDOM}], RANDOM, True),
        ("/form", None, f'<input name="csrfmiddlewaretoken" type="hidden" value="{RANDOM}">', RANDOM, True),
        ("/oauth", None, f"scope=all&refresh_token={RANDOM}", RANDOM, True),
        (f"/rows?key={RANDOM}", None, {"rows": [{}], "next": f"/rows?key={RANDOM}&page=2"}, RANDOM, True),
        ("/rows", None, {"rows": [{}], "next": f"/rows?token={RANDOM}"}, RANDOM, False),
        ("/rows", None, {"nextToken": RANDOM}, RANDOM, False),
        ("/rows", None, [{"token": RANDOM, "session": RANDOM}], RANDOM, False),
        ("/row", None, {"key": RANDOM}, RANDOM, False),
        ("/row?key=PROJ-101", None, {}, "PROJ-101", False),
        ("/texts", None, {"password": "Contraseña", "token_type": "Bearer"}, "Contraseña", False),
    ],
)
def test_credentials_are_told_from_data(url, sent, answer, value, hidden):
    secrets = Secrets()
    secrets.add_exchange(url, sent, answer if isinstance(answer, str) else json.dumps(answer))
    assert (value not in secrets.disguise(f"a {value} b")) is hidden


def test_a_beginning_of_a_typed_secret_is_disguised_once_the_page_sends_it():
    secrets = Secrets()
    secrets.add_typed("private words")
    text = "/search?q=private%20wor"
    assert secrets.disguise(text) == text
    secrets.add_request(text)
    assert "priv" not in secrets.disguise(text) and secrets.reveal(secrets.disguise(text)) == text
