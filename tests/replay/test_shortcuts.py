"""Each shortcut against a replay that takes none, on pages made to fool it."""

import json

import pytest

from tests.replay.pages import CLICK, clicked, hashes, notes, page, server, wait
from trace_ui.driver.chromium.browser import Browser
from trace_ui.driver.chromium.window import ChromiumWindow
from trace_ui.replay.clock.realms import Realms

LEAVES_TRACES = """
const database = await new Promise((resolve) => {
  const opening = indexedDB.open("kept", 1);
  opening.onupgradeneeded = () => note("new database");
  opening.onsuccess = () => resolve(opening.result);
});
const files = await navigator.storage.getDirectory();
note([localStorage.length, sessionStorage.seen ?? null, document.cookie, name, history.length, window.marked ?? null]);
note([await caches.keys(), await Array.fromAsync(files.keys()), (await navigator.locks.query()).held.length]);
note([await (await fetch("/cached")).text(), version, new Date(0).getHours(), (1000.5).toLocaleString()]);
localStorage.seen = sessionStorage.seen = name = window.marked = document.cookie = "seen=1";
history.pushState(null, "", "#on");
await caches.open("kept");
await files.getFileHandle("kept", {create: true});
navigator.locks.request("kept", () => new Promise(() => {}));
for (const end of ["pagehide", "unload", "visibilitychange", "beforeunload"]) {
  addEventListener(end, () => (navigator.sendBeacon("/farewell"), localStorage.late = 1));
}
"""
OTHER_ORIGIN = "<script>parent.postMessage(localStorage.length, '*'); localStorage.seen = 1</script>"
IFRAME = """onmessage = ({data}) => note(["iframe", data]);
document.body.append(Object.assign(document.createElement("iframe"), {src: `//localhost:${location.port}/other`}));"""


def for_ever(text, **headers):
    return lambda handler: handler.answer(text(), Cache_Control="max-age=99999", **headers)


def renderers(browser):
    return {one["id"] for one in browser.call("SystemInfo.getProcessInfo")["processInfo"] if one["type"] == "renderer"}


def test_a_replay_in_a_used_process_finds_nothing_of_the_one_before(record):
    build = ["1"]
    routes = {
        "/": page(LEAVES_TRACES, head="<script src=/version.js></script>", script=IFRAME),
        "/other": OTHER_ORIGIN,
        "/version.js": for_ever(lambda: f"const version = {build[0]}"),
        "/cached": for_ever(lambda: build[0], Set_Cookie="server=1"),
    }
    abroad = clicked(context={"timezone": "Asia/Tokyo", "locale": "de-DE"})
    with server(routes) as (url, seen), Browser() as used, Browser() as fresh:
        record(url, abroad, browser=used)
        processes, build[0] = renderers(used), "2"
        second, expected = (record(url, abroad, browser=one, frames=True) for one in (used, fresh))
        assert not used.controls_frames or renderers(used) == processes
        at_home = record(url, clicked(), browser=used)
    assert notes(second) == notes(expected)
    assert hashes(second) == hashes(expected)
    assert (notes(second)[-1], notes(at_home)[-1]) == (["2", 2, 9, "1.000,5"], ["2", 2, 0, "1,000.5"])
    assert "farewell" not in repr(seen)


@pytest.mark.parametrize(
    "code",
    [
        "note((await navigator.serviceWorker.getRegistrations()).length); await navigator.serviceWorker.register('/w.js')",
        "new SharedWorker('/w.js').port.onmessage = ({data}) => note(data)",
        """const status = (...user) => new Promise((resolve) => {
          const request = new XMLHttpRequest();
          request.open("GET", "/private", true, ...user);
          request.onloadend = () => resolve(request.status);
          request.send();
        });
        note([await status(), await status("ada", "pass")])""",
    ],
    ids=["service worker", "shared worker", "basic authentication"],
)
def test_what_cannot_be_cleared_goes_with_its_context(record, code):
    def private(handler):
        handler.answer("", 200 if handler.headers["Authorization"] else 401, WWW_Authenticate='Basic realm="private"')

    worker = "let count = 0; onconnect = ({ports}) => ports[0].postMessage(count++)"
    with server({"/": page(code), "/w.js": worker, "/private": private}) as (url, _):
        first, second = (notes(record(url, clicked())) for _ in range(2))
    assert first == second != []


LOOPS = """<style>
@keyframes spin { to { rotate: 1turn } }
@keyframes pulse { 0%, 30% { opacity: 0 } to { opacity: 1; scale: 1.7 } }
@keyframes sway { to { translate: 60px } }
div { width: 40px; height: 40px; margin: 20px; background: linear-gradient(#06c, #0c6); color: #fff }
#spin { animation: spin 100ms linear infinite }
#pulse { animation: pulse 200ms infinite }
#sway { animation: sway 100ms infinite alternate }
#sway:hover { background: #f00 }
</style><div id=spin data-trace-id=box></div><div id=pulse><canvas id=paper></canvas></div><div id=sway></div>"""
# It shows only in frames that come later, and changes no element.
RECOLOUR = "document.styleSheets[0].cssRules[5].style.background = `rgb(${(window.red = (window.red ?? 0) + 30)} 0 0)`"
SMALL = {"viewport": {"width": 200, "height": 220}}


@pytest.mark.parametrize(
    ("code", "more"),
    [
        (f"setTimeout(() => {RECOLOUR}, 410); setTimeout(() => paper.getContext('2d').fillRect(0, 0, 9, 9), 810)", []),
        (f"pulse.addEventListener('animationiteration', () => {RECOLOUR})", []),
        (f"pulse.onanimationiteration = () => {RECOLOUR}", []),
        ("", [{"kind": "move", "x": 90, "y": 160}, wait(600)]),
        ("sway.style.background = '#06c'; sway.append('c')", []),
        ("sway.style.background = '#06c'; document.styleSheets[0].insertRule('#sway::after { content: \"c\" }')", []),
    ],
    ids=["timers", "listener", "handler", "hover", "text", "generated text"],
)
def test_a_loop_that_is_not_drawn_again_looks_as_if_it_were(record, code, more):
    scenario = {"actions": [CLICK, wait(500), *more, wait(600)], **SMALL}
    quick, thorough = (record(page(code, LOOPS), scenario, frames=True, skip_frames=skip) for skip in (True, False))
    assert hashes(quick) == hashes(thorough)


def test_a_loop_is_drawn_for_one_round_and_where_a_round_begins(record, monkeypatch):
    pictures, run_frame = [], ChromiumWindow.run_frame
    monkeypatch.setattr(
        ChromiumWindow,
        "run_frame",
        lambda *window, **asked: pictures.append(asked["picture"]) or run_frame(*window, **asked),
    )
    recording = record(page("", LOOPS), clicked(3000, **SMALL), frames=True)
    assert len(set(recording.pictures[60:])) == 12
    assert sum(pictures) < len(recording.pictures) / 2


GLIDES = """<style>
@keyframes sway { to { translate: 150px } }
#box { position: absolute; top: 100px; width: 40px; height: 40px; transition: translate 400ms linear, width 50ms }
#box:hover { width: 60px }
#veil, #veil * { transition: opacity 200ms, visibility 200ms }
</style><div id=box data-trace-id=box></div><div id=veil data-trace-id=veil><input id=field data-trace-id=field></div>"""
SLIDE = "box.style.translate = '150px'; box.ontransitionend = box.onpointerover = ({type}) => log(type);"
VEIL = """field.focus(); field.onblur = veil.ontransitionrun = veil.ontransitionend = ({type}) => log(type);
veil.style.visibility = 'hidden'; setTimeout(() => (veil.style.visibility = ''), 500);"""


@pytest.mark.parametrize(
    "code",
    [
        SLIDE,
        SLIDE + "setTimeout(() => (document.styleSheets[0].cssRules[1].style.top = '0'), 130)",
        SLIDE + "setInterval(() => {}, 70); fetch('/late').then(() => log('answer'))",
        "setInterval(() => {}, 140); box.animate({scale: [1, 1, 1, 2]}, 700)",
        "await box.animate({rotate: ['0deg', '9deg']}, {duration: 90, iterations: 2.5, endDelay: 99}).finished; log('end')",
        "box.style.animation = 'sway 110ms 70ms 4 alternate'; box.onanimationiteration = () => log('round')",
        "const slide = box.animate({scale: [1, 2]}, 900); slide.playbackRate = 4; slide.onfinish = () => log('end')",
        VEIL,
        VEIL + "veil.style.transitionTimingFunction = 'cubic-bezier(1, 3, 1, 1)'",
    ],
    ids=["hover", "sheet", "answer", "idling timer", "promise", "rounds", "rate", "visibility", "overshoot"],
)
def test_frames_that_are_measured_without_a_real_one_are_as_with_one(record, code):
    actions = [CLICK, {"kind": "move", "x": 120, "y": 120}, wait(900)]
    scenario = {"actions": actions, "network": [{"url": "/late", "delayMs": 220}]}
    quick, thorough = (record(page(code, GLIDES), scenario, skip_frames=skip) for skip in (True, False))
    assert quick.samples == thorough.samples


@pytest.mark.parametrize("frames_before", [1, 12])
def test_a_frame_that_is_captured_only_once_it_proves_damaged_shows_no_later_state(record, frames_before):
    # The box comes under the pointer, which the browser finds a frame later, and then grows away from it.
    style = "<style>#box { transition: none } #box:hover { background: red; margin-top: 50px }</style>"
    code = f"""box.style.border = "solid";
    for (let frame = 0; frame < {frames_before + 2}; frame++) await new Promise(requestAnimationFrame);
    document.styleSheets[0].cssRules[1].style.left = '100px'"""
    scenario = {"actions": [CLICK, {"kind": "move", "x": 120, "y": 120}, wait(400)], **SMALL}
    quick, thorough = (
        record(page(code, GLIDES + style), scenario, frames=True, skip_frames=on) for on in (True, False)
    )
    assert hashes(quick) == hashes(thorough)
    assert len(set(quick.pictures[3:])) > 1


def test_the_frames_of_a_glide_take_a_few_calls_in_all(record, monkeypatch):
    commands, ask = [], Realms.ask
    monkeypatch.setattr(Realms, "ask", lambda *asked: commands.append(asked[2]) or ask(*asked))
    recording = record(page("box.animate({translate: ['0', '99px']}, 2000)", GLIDES), clicked(2000))
    assert len({sample.targets["box"][0].rect for sample in recording.samples}) > 100
    assert commands.count("advance") < 30


SELECTORS = [".on", "#first", "[DATA-Kind=a]", r"[data\2d kind]", ".on > b", "b + b", "p:not(.on)", "p:nth-of-type(2)"]
SELECTORS += ["p:empty", "input:checked", "[style]", "[title='a:b']", "[viewBox]"]
CHANGES = """
const p = document.querySelector("p");
for (const change of [
  () => (p.className = "on"), () => (p.id = "first"), () => (p.dataset.kind = "a"), () => (p.dataset.kind = "b"),
  () => (p.textContent = "x"), () => (p.innerHTML = "<b></b><b></b>"), () => p.lastChild.replaceWith("x"),
  () => (p.style.color = "red"), () => (box.checked = true), () => (p.title = "a:b"), () => p.before(p.cloneNode(true)),
  () => art.setAttribute("viewBox", "0 0 1 1"), () => p.classList.remove("on"), () => p.remove(),
]) {
  change();
  note(selectors.map((selector) => document.querySelectorAll(selector).length));
  await new Promise((resolve) => setTimeout(resolve, 20));
}"""


def test_a_remembered_search_finds_what_a_new_one_would(record):
    html = page(CHANGES, "<p></p><input type=checkbox id=box><svg id=art></svg>", f"const selectors = {SELECTORS}")
    targets = {f"t{number}": selector for number, selector in enumerate(SELECTORS)}
    samples = record(html, clicked(400, targets=targets)).samples
    noted = [(json.loads(sample.targets["out"][0].state), sample) for sample in samples]
    assert len(noted[-1][0]) == 14
    for counts, sample in noted[1:]:
        assert [len(sample.targets[name]) for name in targets] == counts[-1]


def test_scripts_that_are_read_from_the_folder_load_as_those_from_its_server(record, tmp_path):
    (site := tmp_path / "site").mkdir()
    tags = "".join(
        f"<script type=module async src='{name}.js?v=1' onerror=note('failed')></script>"
        for name in ("a", "é b", "gone")
    )
    files = {
        "index.html": page("await import('./late.js')", tags),
        "a.js": "import './large.js'; note('a')",
        "é b.js": "import './c.mjs'; note('é')",
        "c.mjs": "log('c')",
        "large.js": "log('large') //" + "x" * 100_000,
        "late.js": "log('late')",
    }
    for name, text in files.items():
        (site / name).write_text(text, "utf-8")
    scenario = clicked(network=[{"url": "/late.js", "delayMs": 200}])
    direct, served = (record(site, scenario, served=folder) for folder in (site.resolve(), None))
    assert direct.samples == served.samples
    assert len(notes(direct)) == 6
    assert [(one.status, one.source, one.answered_frame) for one in direct.exchanges] == [(200, "server", 12)]
