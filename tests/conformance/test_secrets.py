import json

import pytest

from tests.conformance.table import row
from tests.replay.pages import CLICK, page, server, wait
from trace_ui.errors import ReplayError
from trace_ui.recording import store

SECRETS = {
    "typed": "correct horse/battery",
    "env": "user+name@example.test",
    "header": "Zq8headerToken",
    "cookie": "cookie-secret",
    "stored": "storedAccess77",
    "issued": "freshSession42",
    "answered": "answeredToken9",
}

LEAKY = """const all = [mail.value, pass.value, document.cookie, localStorage.token].join(' ');
text.textContent = all; text.dataset.traceState = all;
fetch('/login?all=' + encodeURIComponent(all) + '&' + new URLSearchParams({all}), {method: 'POST', body: JSON.stringify({all})})
  .then((r) => r.text()).then((body) => { throw new Error(all + body + btoa(pass.value)) })"""


@row("safety")
def test_a_signed_in_session_works_and_leaves_no_secret_behind(record, tmp_path, monkeypatch):
    monkeypatch.setenv("MAIL", SECRETS["env"])
    monkeypatch.setenv("TOKEN", SECRETS["header"])
    state = {
        "cookies": [{"name": "visitor", "value": SECRETS["cookie"], "domain": "localhost", "path": "/", "expires": -1}],
        "origins": [
            {"origin": "http://localhost:3000", "localStorage": [{"name": "token", "value": SECRETS["stored"]}]}
        ],
    }
    (tmp_path / "state.json").write_text(json.dumps(state), "utf-8-sig")
    scenario = {
        "storageState": "state.json",
        "headers": {"Authorization": {"env": "TOKEN", "prefix": "Bearer "}},
        "setup": [{"kind": "type", "target": "mail", "text": {"env": "MAIL"}}],
        "actions": [{"kind": "type", "target": "pass", "text": SECRETS["typed"], "delayMs": 10}, CLICK, wait(100)],
    }
    body = "<input id=mail data-trace-id=mail><input id=pass data-trace-id=pass type=password><p id=text data-trace-id=text></p>"

    def login(handler):
        answer = json.dumps({"accessToken": SECRETS["answered"], "echo": handler.headers["Authorization"]})
        handler.answer(answer, Set_Cookie=f"sid={SECRETS['issued']}; HttpOnly")

    with server({"/": page(LEAKY, body), "/login": login}) as (url, seen):
        recording = record(
            url, scenario, frames=True, scenario_folder=tmp_path, record_har=tmp_path / "frames" / "a.har"
        )
    _, path, headers = next(request for request in seen if request[0] == "POST")
    sent = {name.lower(): value for name, value in headers.items()}
    assert (sent["authorization"], sent["cookie"]) == (f"Bearer {SECRETS['header']}", f"visitor={SECRETS['cookie']}")
    assert SECRETS["stored"] in path and "battery" in path and "example.test" in path

    store.save(recording, recording.folder / "recording.json")
    written = "".join(file.read_text("utf-8") for file in recording.folder.iterdir() if file.suffix != ".png")
    assert recording.errors and "[hidden]" in written
    assert [
        word for word in (*SECRETS.values(), "horse", "corr", "example.test", "Y29ycmVjdC") if word in written
    ] == []
    assert recording.scenario.actions[0].text.env == "TRACE_PASSWORD"


@pytest.mark.parametrize(
    "name", [pytest.param("Authorization", marks=row("safety")), pytest.param("X-Api-Key", marks=row("headers"))]
)
def test_headers_stay_on_the_builds_origin(record, name):
    def away(handler):
        handler.answer("", 302, Location=f"{other}b.png")

    with (
        server({"/a.png": "", "/b.png": ""}) as (other, seen_there),
        server({"/": page(body=f"<img src={other}a.png><img src=away>"), "/away": away}) as (url, seen),
    ):
        record(url, {"headers": {name: "abcdef"}})
    assert "abcdef" in seen[0][2].values()
    assert ["abcdef" in headers.values() for _, _, headers in seen_there] == [False, False]


@row("safety")
def test_credentials_in_the_url_sign_in_and_stay_out_of_errors(record):
    with server({"/": page(script="note(location.search); throw new Error(location.href)")}) as (url, seen):
        recording = record(url.replace("//", "//me:p%40ss@") + "?token=query-secret", {})
        with pytest.raises(ReplayError, match=r"/absent\?token=\[hidden\] answered 404"):
            record(url + "absent?token=query-secret", {})
    assert "Basic bWU6cEBzcw==" in seen[0][2].values()
    assert "query-secret" not in str(recording)
