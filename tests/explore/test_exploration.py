"""The sessions that need no popup, and keeping to the time."""

from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import pytest

import trace_ui
from tests.explore import fakes
from trace_ui.builds.resolve import resolve_build
from trace_ui.commands.init_files import blank_scenario
from trace_ui.explore.crawling.exploration import Budget, Exploration
from trace_ui.explore.crawling.findings import UNCONFIRMED, within_reach
from trace_ui.explore.crawling.site import Site
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Trial
from trace_ui.explore.inference.components import Page
from trace_ui.runner.crawl import Crawl

# Each part has its bug only if the address has a query.
PAGE = """<!doctype html><style>#track { display: flex } #track > p { flex: 0 0 400px }</style>
<section><div style="width: 400px; overflow: hidden"><div id="track"><p>One<p>Two<p>Three<p>Four</div></div>
  <button onclick="slide()">Next</button></section>
<nav><button onclick="load('red')">Red</button><button onclick="load('blue')">Blue</button></nav><p id="list">Any</p>
<div id="form"><input aria-label="Name"></div>
<footer><button onclick="if (bad) missing()">Sort</button></footer>
<header><button onclick="note.hidden = false">Note</button></header>
<div id="note" hidden style="position: absolute; background: #ddd">Hello <button onclick="shut()">Close</button></div>
<script>const bad = location.search; let to = 0, latest;
  function slide() {
    if (bad) track.getAnimations().forEach((one) => one.finish());
    const from = getComputedStyle(track).translate;
    track.animate({ translate: [from, `${(to = Math.max(to - 400, -1200))}px`] }, { duration: 500, fill: "forwards" });
  }
  async function load(name) {
    latest = name;
    const text = await (await fetch(`${name}.txt`)).text();
    if (bad || latest === name) list.firstChild.data = text;
  }
  form.oninput = ({ target }) => bad && target.replaceWith(target.cloneNode());
  function shut() { if (!bad) document.querySelector("header button").focus(); note.hidden = true }
</script>"""


@pytest.fixture(scope="module")
def runner():
    with trace_ui.Runner(1) as started:
        yield started


@pytest.fixture
def app(tmp_path):
    for name, text in {"index.html": PAGE, "red.txt": "Cherry", "blue.txt": "Plum"}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_carousels_choices_fields_buttons_and_closing_by_key(app, runner):
    options = {"candidate": app, "sessions": 14, "frames": False, "runner": runner}
    good, bad = (trace_ui.explore(**options, path=path) for path in ("", "?bad"))
    assert {one.name: one.kind for one in good.components} == {"Next": "carousel", "Red": "choices", "Note": "popover"}
    assert good.failures == ()
    assert sorted((one.kind, one.steps[0].split()[-1]) for one in bad.failures) == [
        ("focus-valid", '"Name"'),
        ("focus-valid", '"Note"'),
        ("no-errors", '"Sort"'),
        ("no-snap", '"Next"'),
        ("no-stale-content", '"Red"'),
    ]


def test_popups_that_lose_track_of_a_click_outside_or_of_the_focus(tmp_path, runner):
    (tmp_path / "index.html").write_text("""<!doctype html><style>p { position: absolute; background: #ddd }</style>
      <button id="more" onclick="card.hidden = !(on = !on)">More</button><p id="card" hidden>Card</p>
      <div><button id="info" style="margin-left: 300px">Info</button></div>
      <p id="tip" role="tooltip" style="left: 300px; margin: 0" hidden>Tip</p>
      <script>let on = false; const bad = location.search;
        onclick = ({ target }) => { if (target !== more) { card.hidden = true; on = bad ? on : false } };
        info.onmouseenter = info.onfocus = () => void (tip.hidden = false);
        info.onmouseleave = () => void (tip.hidden = true);
        info.onblur = () => void (tip.hidden ||= !bad);
      </script>""")
    options = {"candidate": tmp_path, "sessions": 15, "frames": False, "runner": runner, "viewport": "480x400"}
    good, bad = (trace_ui.explore(**options, path=path) for path in ("", "?bad"))
    assert good.failures == ()
    assert sorted((one.kind, one.steps[0]) for one in bad.failures) == [
        ("latest-request-wins", 'click "More"'),
        ("latest-request-wins", 'focus "Info"'),
    ]


def test_a_bug_inside_a_popup(tmp_path, runner):
    (tmp_path / "index.html").write_text("""<!doctype html><button onclick="box.showModal()">Edit</button>
      <dialog id="box"><button aria-haspopup="menu" onclick="list.hidden = !list.hidden">Size</button>
      <div id="list" role="menu" hidden style="position: fixed; width: 120vw; background: #ddd">Large</div></dialog>""")
    result = trace_ui.explore(candidate=tmp_path, sessions=14, frames=False, runner=runner, viewport="480x400")
    found = [(one.kind, one.steps) for one in result.failures]
    assert ("geometry-fits", ('start in "Edit"', 'click "Size"')) in found


def test_a_confirmation_that_outlasts_the_time_is_listed_and_holds_nothing_up(app, runner):
    class Clock(Deadline):
        left_s = 1000.0

    @dataclass(frozen=True)
    class Stalling(Crawl):
        def attempt(self, scenario, failure):
            Clock.left_s = 0
            return stalled

    stalled = Future()
    with runner.batch([resolve_build(app)]) as batch:
        site = Site(Page(batch.builds[0].url, blank_scenario("?bad", None, None, Path()), Path()), roams=False)
        exploration = Exploration(site, Stalling(batch, Path()), 1, Budget(seconds=1000))
        try:
            exploration.run(Clock(), lambda: None)
        finally:
            stalled.cancel()
    assert (exploration.stop, exploration.findings) == ("time", [])
    assert exploration.skipped()[0].why == UNCONFIRMED


def test_panes_that_a_script_stacks_are_sections(tmp_path, runner):
    (tmp_path / "index.html").write_text("""<!doctype html>
      <style>main { position: relative; width: 300px; height: 400px }
      main > * { position: absolute; left: 0; width: 100%; height: 30px; margin: 0 }</style>
      <main><button id="head" style="top: 200px">Installed</button>
      <p id="pane" style="top: 130px; height: 270px" hidden>Nothing yet</p></main>
      <script>head.onclick = () => { pane.hidden = !pane.hidden;
        head.style.top = pane.hidden ? "200px" : "100px" }</script>""")
    result = trace_ui.explore(candidate=tmp_path, sessions=4, frames=False, runner=runner)
    assert ([one.kind for one in result.components], result.failures) == (["section"], ())


@pytest.mark.parametrize(("window_ms", "expected"), [((300, 300), False), ((300, 400), True), ((200, 300), True)])
def test_a_coincidence_of_one_frame_is_out_of_a_hand_s_reach(window_ms, expected):
    click = {"kind": "click", "target": "trigger"}
    showing = fakes.play(fakes.scenario([click, click, {"kind": "wait", "ms": 100}, click]).actions)

    def attempt(scenario, _):
        hits = window_ms[0] <= scenario.actions[1].ms <= window_ms[1]
        return fakes.finished(Trial(showing if hits else fakes.play([])))

    assert within_reach(fakes.scenario([click, {"kind": "wait", "ms": 300}, click]), fakes.RACE, attempt) == expected


FAULTY = {
    "tab-marker": (
        """<div><div role="tablist" style="display: flex; position: relative">
          <button role="tab" aria-selected="true" style="flex: 1">One</button>
          <button role="tab" style="flex: 1">Two</button>
          <i id="bar" style="position: absolute; bottom: 0; height: 2px; width: 40px; background: red"></i></div></div>
        <script>const tabs = [...document.querySelectorAll("button")];
          const mark = () => {
            const { offsetLeft, offsetWidth } = tabs.find((one) => one.ariaSelected === "true");
            bar.style.left = `${offsetLeft + offsetWidth / 2 - 20}px`;
          };
          for (const tab of tabs) tab.onclick = () => (tabs.forEach((one) => (one.ariaSelected = one === tab)), mark());
          onresize = () => bad || mark(); mark()</script>""",
        "always",
    ),
    "tooltip-called-back": (
        """<button id="save">Save</button><p id="tip" role="tooltip" hidden>Saves it</p>
        <script>let leaving;
          save.onmouseenter = () => {
            clearTimeout(leaving);
            tip.style.top = bad && !tip.hidden ? "300px" : ""; tip.hidden = false;
          };
          save.onmouseleave = () => (leaving = setTimeout(() => (tip.hidden = true), 90))</script>""",
        "geometry-anchored",
    ),
    "neighbour-shut-off": (
        """<nav id="row"><button>Shop</button><button>Help</button></nav><p id="tip" role="tooltip" hidden>Words</p>
        <script>let coming;
          for (const one of row.children) {
            const other = one.nextSibling ?? one.previousSibling;
            one.onmouseenter = () => {
              other.style.pointerEvents = "none";
              coming = setTimeout(() => (tip.hidden = false), 50);
            };
            one.onmouseleave = () => {
              if (!(bad && tip.hidden)) other.style.pointerEvents = "";
              clearTimeout(coming); tip.hidden = true;
            };
          }</script>""",
        "operable",
    ),
    "key-in-an-empty-field": (
        """<input id="field" role="combobox" aria-label="Fruit"><p id="list" role="listbox" hidden>Apple</p>
        <script>field.oninput = () => (list.hidden = !field.value);
          field.onkeydown = ({ key }) => {
            try { if (bad && key === "ArrowLeft") field.tags.at(-1) } catch (error) { console.error(error) }
          }</script>""",
        "no-errors",
    ),
    "section-that-blinks": (
        """<button id="help" aria-expanded="false">Help</button><div id="words" hidden>Some words</div>
        <script>let timers = [];
          help.onclick = () => {
            timers.forEach(clearTimeout);
            words.hidden = !(help.ariaExpanded = help.ariaExpanded === "false", help.ariaExpanded === "true");
            if (bad && !words.hidden) timers = [50, 70].map((ms) => setTimeout(() => (words.hidden = ms < 60), ms));
          }</script>""",
        "no-flicker",
    ),
    "two-menus": (
        """<button aria-haspopup="menu">File</button><p role="menu" aria-label="File" hidden>New</p>
        <button aria-haspopup="menu" style="margin-left: 200px">Edit</button>
        <p role="menu" aria-label="Edit" style="left: 240px" hidden>Cut</p>
        <script>const all = [...document.querySelectorAll("button")];
          const show = (one, on) => void (one.nextElementSibling.hidden = !(one.ariaExpanded = on));
          for (const one of all) one.onclick = () => {
            if (!bad) all.forEach((other) => other === one || show(other, false));
            show(one, one.nextElementSibling.hidden);
          };
          onkeydown = ({ key }) => key !== "Escape" || all.forEach((one) => show(one, false))</script>""",
        "single-interactive",
    ),
    "list-that-blinks": (
        """<input id="field" aria-label="Fruit" onfocus="pick.hidden = false" onblur="pick.hidden = true">
        <p id="pick" hidden onmousedown="return false" onclick="if (bad) hidden = true, setTimeout(field.onfocus, 200)">
          <a role="option">Apple</a> <a role="option">Pear</a> to pick from</p>""",
        "stays-closed",
    ),
    "drawer-on-a-wide-screen": (
        """<style>#side { position: fixed; inset: 0 50% 0 0; background: #fff } #dim { position: fixed; inset: 0 }
          @media (width > 1400px) { #side, .mended #dim { display: none } }</style>
        <button onclick="show(true)">Menu</button><div id="dim" hidden></div><nav id="side" hidden>Links</nav>
        <script>const show = (on) => void (side.hidden = dim.hidden = !on);
          onkeydown = ({ key }) => key !== "Escape" || show(false);
          document.body.className = bad ? "" : "mended"</script>""",
        "page-recovers",
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_the_session_for_a_kind_of_fault_finds_it_and_passes_the_correct_page(tmp_path, runner, name):
    html, kind = FAULTY[name]
    head = "<style>p { position: absolute; margin: 0; background: #ddd }</style><script>bad = location.search</script>"
    (tmp_path / "index.html").write_text(f"<!doctype html>{head}{html}")
    options = {
        "candidate": tmp_path,
        "sessions": 18 if name == "two-menus" else 8,
        "frames": False,
        "runner": runner,
        "viewport": "480x400",
    }
    good, bad = (trace_ui.explore(**options, path=path) for path in ("", "?bad"))
    assert (good.failures, [one.kind for one in bad.failures]) == ((), [kind])


def test_popups_that_shift_the_page_alike_are_one_finding_whichever_was_accepted(tmp_path, runner):
    page = """<!doctype html><body style="height: 200vh; text-align: center">BUTTONS
      <dialog id="box" class="box">Box</dialog><dialog id="sheet" class="sheet">Sheet</dialog>
      <style>html:has(:modal) { overflow: hidden }</style>"""
    buttons = [f'<button onclick="{name}.showModal()">{name}</button>' for name in ("box", "sheet")]
    options = {"sessions": 5, "frames": False, "runner": runner, "viewport": "480x400", "accepted": tmp_path / "a.json"}
    for order, accept in ((buttons, True), (buttons[::-1], False)):
        (tmp_path / "index.html").write_text(page.replace("BUTTONS", "".join(order)))
        [failure] = trace_ui.explore(candidate=tmp_path, **options, accept=accept).failures
        assert (failure.kind, failure.accepted, len(failure.also_in)) == ("page-stays-put", True, 1)


def test_popups_that_share_the_class_of_their_kind_share_a_finding(tmp_path, runner):
    panel = """<button onclick="{0}.hidden = false">{0}</button>
      <p id="{0}" class="kit-popup kit-popup--{0}" hidden style="position: fixed; width: 120vw; background: #ddd">Hi"""
    (tmp_path / "index.html").write_text(f"<!doctype html>{panel.format('one')}</p>{panel.format('two')}")
    [failure] = trace_ui.explore(
        candidate=tmp_path, sessions=4, frames=False, runner=runner, viewport="480x400"
    ).failures
    assert (failure.kind, len(failure.also_in)) == ("geometry-fits", 1)
