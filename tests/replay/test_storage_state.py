import json
import time
from contextlib import closing

import pytest

from tests.replay.pages import clicked, notes, page, server
from tests.replay.playwright_page import playwright_page
from trace_ui.driver.protocol import Setup
from trace_ui.errors import ReplayError
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.replay.storage_state import restore_storage
from trace_ui.scenario.context import Context, Viewport

OPEN = """const done = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
const opening = indexedDB.open('app', 3);"""
FILL = f"""async () => {{ {OPEN}
opening.onupgradeneeded = () => {{
  const users = opening.result.createObjectStore('users', {{keyPath: 'id', autoIncrement: true}});
  users.createIndex('tags', 'tags', {{multiEntry: true}});
  const shared = {{n: NaN}};
  users.put({{tags: ['a', 'b'], since: new Date(5), bytes: new Uint16Array([1, 300]), big: 7n, one: shared, two: shared,
    map: new Map([[1, new Set(['x'])]]), none: null, accessToken: 'stored7Token9abc'}});
  opening.result.createObjectStore('plain').put('zero', 0);
  opening.transaction.objectStore('plain').put({{a: [1]}}, [new Date(1), 'k']);
}};
(await done(opening)).close(); localStorage.user = 'ann' }}"""
READ = f"""{OPEN}
const db = await done(opening), store = (name) => db.transaction(name).objectStore(name);
const user = await done(store('users').index('tags').get('b'));
note([user.id, +user.since, [...user.bytes], String(user.big), user.one === user.two, String(user.one.n),
  [...user.map.get(1)], user.none, store('users').autoIncrement]);
note([await done(store('plain').get(0)), await done(store('plain').get([new Date(1), 'k'])), localStorage.user]);
throw new Error(user.accessToken)"""


def saved(tmp_path, cookies=(), **origin):
    origins = [{"origin": "http://localhost:3000", **origin}]
    (tmp_path / "state.json").write_text(json.dumps({"cookies": cookies, "origins": origins}))
    return clicked(200, storageState="state.json")


def test_what_playwright_saved_of_indexeddb_is_restored(record, tmp_path):
    with server({"/": page()}) as (url, _), playwright_page(url) as real:
        real.evaluate(FILL)
        real.context.storage_state(path=tmp_path / "state.json", indexed_db=True)
    recording = record(page(READ), clicked(200, storageState="state.json"), scenario_folder=tmp_path)
    assert notes(recording) == [[1, 5, [1, 300], "7", True, "NaN", ["x"], None, True], ["zero", {"a": [1]}, "ann"]]
    assert [error.message.partition("\n")[0] for error in recording.errors] == ["Error: [hidden]"]


def test_older_encodings_and_private_files_are_restored(browser, tmp_path):
    value = {"o": [{"k": "at", "v": {"d": "2020-01-01T00:00:00Z"}}, {"k": "l", "v": {"a": [1], "id": 2}}], "id": 1}
    database = {"name": "app", "version": 3, "stores": [{"name": "s", "records": [{"key": 1, "valueEncoded": value}]}]}
    saved(tmp_path, indexedDB=[database], opfs=[{"path": "a/b.txt", "type": "file", "base64": "aGk="}])
    read = f"""(async () => {{ {OPEN} const value = await done((await done(opening)).transaction('s').objectStore('s').get(1));
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('a');
    return JSON.stringify([value, await (await (await folder.getFileHandle('b.txt')).getFile()).text()]) }})()"""
    with server({}) as (url, seen), closing(browser.open(Setup(Viewport(), Context(), 10))) as driver:
        restore_storage(driver, tmp_path / "state.json", url, Secrets())
        [found] = driver.evaluate_at([url], read)
    assert (json.loads(found), seen) == ([{"at": "2020-01-01T00:00:00.000Z", "l": [1]}, "hi"], [])


def test_the_page_sees_only_the_state_and_a_sign_out_lasts(record, tmp_path):
    scenario = saved(tmp_path, localStorage=[{"name": "user", "value": "ann"}])
    look = "note([Object.keys(localStorage), Object.keys(sessionStorage), history.length, document.referrer])"
    with server({"/": page("localStorage.clear(); sessionStorage.clear(); location.reload()", script=look)}) as site:
        url, seen = site
        [[_, _, length, _]] = notes(record(url, {}))
        seen.clear()
        assert notes(record(url, scenario | {"actions": []}, scenario_folder=tmp_path)) == [[["user"], [], length, ""]]
        assert [path for _, path, _ in seen if path != "/favicon.ico"] == ["/"]
        assert notes(record(url, scenario, scenario_folder=tmp_path)) == [[[], [], length, url]]


def test_a_cookie_expires_by_the_real_calendar(record, tmp_path):
    ends = {
        "old": 1_600_000_000,
        "yesterday": time.time() - 86400,
        "tomorrow": time.time() + 86400,
        "session": -1,
        "unsaid": None,
    }
    cookies = [{"name": name, "value": "1", "domain": "localhost", "expires": end} for name, end in ends.items()]
    scenario = saved(tmp_path, cookies) | {"context": {"date": "2099-01-01T00:00:00Z"}}
    recording = record(page("note(document.cookie.split('; ').sort())"), scenario, scenario_folder=tmp_path)
    assert notes(recording) == [["session=1", "tomorrow=1", "unsaid=1"]]


@pytest.mark.parametrize(
    "origin",
    [
        {"indexedDB": [{"name": "a", "version": 1, "stores": [{"name": "s", "records": [{"value": 1}]}]}]},
        {"origin": "localhost", "localStorage": [{"name": "a", "value": "b"}]},
    ],
)
def test_storage_that_cannot_be_restored_is_named(record, tmp_path, origin):
    with pytest.raises(ReplayError, match=r"state\.json: the storage of .*localhost.* can't be restored .*Save one"):
        record(page(), saved(tmp_path, **origin), scenario_folder=tmp_path)


def test_an_iframe_of_another_site_gets_its_storage(record, tmp_path):
    with server({"/": "<script>parent.postMessage(localStorage.user, '*')</script>"}) as (url, _):
        other = url.replace("127.0.0.1", "localhost").rstrip("/")
        scenario = saved(tmp_path, origin=other, localStorage=[{"name": "user", "value": "ann"}])
        site = page(body=f"<iframe src={other}></iframe>", script="onmessage = (event) => note(event.data)")
        assert notes(record(site, scenario, scenario_folder=tmp_path)) == ["ann"]
