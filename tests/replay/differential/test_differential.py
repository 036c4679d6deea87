"""The same probes run in a plain browser in real time and under Trace, and must give the same answers."""

import contextlib
import json
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import sync_playwright

from tests.replay.pages import match, server, wait
from trace_ui.driver.chromium.locate import find_browser
from trace_ui.page.scripts import program

HERE = Path(__file__).parent
CONFIG = {"epochMs": 0, "birth": {"now": 0, "seed": 0, "cause": 0}, "virtualTime": True, "live": True, "targets": {}}

# Runs a page script, and lists the functions, getters and setters that are no longer what they were.
FIND_REPLACED = """(source) => {
  const snapshot = () => {
    const found = new Map();
    const visit = (owner, path, depth) => {
      for (const [key, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
        if (key == "constructor" || descriptor.value === globalThis) continue;
        for (const part of ["value", "get", "set"]) found.set(JSON.stringify({path: path + key, part}), descriptor[part]);
        if (depth && Object(descriptor.value) === descriptor.value) visit(descriptor.value, `${path}${key}.`, depth - 1);
      }
    };
    for (let owner = Object.getPrototypeOf(globalThis); owner; owner = Object.getPrototypeOf(owner)) visit(owner, "", 0);
    visit(globalThis, "", 3);
    return found;
  };
  const before = snapshot();
  (0, eval)(source);
  const replaced = [...snapshot()].filter(([key, now]) => typeof now == "function" && before.get(key) && before.get(key) !== now);
  return replaced.map(([key]) => JSON.parse(key));
}"""

RUN = """async function runProbes(report) {
  const results = {};
  for (const [name, probe] of Object.entries(probes)) {
    report(`Stuck in: ${name}`);
    results[name] = await (async () => probe())().catch((error) => ({crashed: `${error.stack}`}));
  }
  report(JSON.stringify(results));
}"""
PAGE = """<!doctype html><i data-trace-id=out data-trace-state="Not begun"></i><div id=scratch></div><script>
const out = document.querySelector("i").dataset;
const report = (state) => out.traceState = state;
</script>"""
STARTS = {
    "document": "<script src=probes.js></script><script>onload = () => runProbes(report)</script>",
    "worker": "<script>new Worker('worker.js').onmessage = ({data}) => report(data)</script>",
}


@pytest.fixture(scope="module")
def plain_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


def find_replaced(plain_browser, url, realm):
    page = plain_browser.new_page()
    page.goto(url + "empty")
    place = page
    if realm == "worker":
        with page.expect_worker() as started:
            page.evaluate(
                "new Promise((resolve) => (window.kept = new Worker('ready.js')).onmessage = () => resolve())"
            )
        place = started.value
    return place.evaluate(FIND_REPLACED, program(realm, CONFIG))


def flattened(state):
    """Each call has its own name, so that a failure says which."""
    assert state.startswith("{"), state
    flat = {}
    for name, result in json.loads(state).items():
        flat |= {f"{name}: {key}": result[key] for key in result} if isinstance(result, dict) else {name: result}
    return flat


@pytest.mark.parametrize("realm", STARTS)
def test_a_page_cannot_tell_the_clock_from_a_browser(record, plain_browser, realm):
    routes = {
        "/": PAGE + STARTS[realm],
        "/worker.js": "importScripts('probes.js'); runProbes(postMessage)",
        "/ready.js": "postMessage(0)",
        "/empty": lambda handler: handler.answer(""),
        "/never": lambda handler: handler.closing.wait() and None,
    }
    with server(routes) as (url, _):
        replaced = find_replaced(plain_browser, url, realm)
        sources = [(HERE / name).read_text() for name in ("behaviour.js", "calls.js")]
        routes["/probes.js"] = "\n".join([f"const probes = {{}}, REPLACED = {json.dumps(replaced)};", RUN, *sources])
        page = plain_browser.new_page()
        page.goto(url)
        with contextlib.suppress(PlaywrightTimeoutError):
            page.wait_for_function("out.traceState[0] == '{'", polling=100, timeout=90_000)
        expected = flattened(page.evaluate("out.traceState"))
        page.close()
        network = [{"url": "**/never", "delayMs": 1000, "body": ""}]
        found = flattened(
            match(record(url, {"actions": [wait(5000)], "targets": {"out": "i"}, "network": network}), "out").state
        )
    assert {"path": "setTimeout", "part": "value"} in replaced
    assert [name for name in expected if name.endswith(": unprobed")] == [], "Add a receiver to calls.js."
    assert {name: result for name, result in expected.items() if "crashed" in name} == {}
    differences = [
        f"{name}\n  browser: {expected.get(name)}\n  Trace:   {found.get(name)}"
        for name in expected | found
        if expected.get(name) != found.get(name)
    ]
    assert not differences, "\n".join(differences)
