"""`trace record` in a real window on a virtual display, worked with real input."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests import installed
from tests.cli.process import TRACE, complaints, contents, one_message, report, trace

pytestmark = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")

PASSWORD = "Tr0ub4dor&3"
STYLE = "<style>body { margin: 0 } body > *, .at { position: absolute; margin: 0; width: 100px; height: 30px }</style>"
SIGN_IN = f"""<!doctype html>{STYLE}
<form action="app.html" onsubmit="sessionStorage.who = user.value + ' ' + secret.value.length">
  <input class="at" id="user" style="top: 0">
  <input class="at" id="secret" type="password" style="top: 50px">
  <button class="at" type="button" onclick="secret.type = 'text'" style="top: 50px; left: 200px">Reveal</button>
  <button class="at" style="top: 100px">Sign in</button>
</form>"""
APP = f"""<!doctype html>{STYLE}
<style>nav button {{ display: none; position: absolute; top: 30px; left: 0; width: 100px; height: 30px }}
  nav:hover button {{ display: block }}</style>
<nav style="top: 0">Products<button onclick="log('item')">Lamps</button></nav>
<div id="host" style="top: 100px"></div>
<p style="top: 150px" ondblclick="log('double')">A word</p>
<div id="knob" style="top: 200px; background: teal"></div>
<div id="list" style="top: 250px; height: 80px; overflow: auto"><div style="height: 900px"></div></div>
<iframe style="top: 350px; border: 0" srcdoc="<body style='margin: 0'>
  <button style='width: 100px; height: 30px' onclick='parent.log(`framed`)'>Inside</button>"></iframe>
<select style="top: 0; left: 200px" aria-label="Size" onchange="lamp = value"><option>S<option>M<option>L</select>
<button style="top: 100px; left: 200px" onclick="sheet.showModal()">Open</button>
<dialog id="sheet" style="inset: 0; margin: auto; position: fixed" onclick="if (event.target === this) this.close()"
  onclose="log('outside')"><p style="margin: -20px; height: 70px">Hello</p></dialog>
<script>
  var did = [sessionStorage.who], log = (what) => did.push(what), lamp = "S", from;
  host.attachShadow({{ mode: "closed" }}).innerHTML = `<button style="width: 100px; height: 30px"
    onclick="log('shadow')">Like</button>`;
  knob.onpointerdown = (event) => {{ from = event.x; knob.setPointerCapture(event.pointerId); }};
  knob.onpointerup = (event) => log(`dragged ${{event.x - from}}`);
  onkeydown = (event) => {{ if (event.key === "k" && event.ctrlKey) event.preventDefault(), log("shortcut"); }};
</script>"""


@pytest.fixture(scope="module")
def display():
    with installed.display() as name:
        yield {**os.environ, "DISPLAY": name}


class Desk:
    """The pointer and the keyboard, in the page's coordinates."""

    def __init__(self, environment):
        self.environment = environment
        self.window = self.do("search", "--onlyvisible", "--sync", "--class", "chrom").split()[-1]
        shape = dict(line.split("=") for line in self.do("getwindowgeometry", "--shell", self.window).split())
        self.size = int(shape["WIDTH"]), int(shape["HEIGHT"])
        side = (self.size[0] - 960) // 2
        self.corner = int(shape["X"]) + side, int(shape["Y"]) + self.size[1] - 600 - side

    def do(self, *words, pause=0.4):
        done = subprocess.run(["xdotool", *map(str, words)], env=self.environment, capture_output=True, timeout=60)
        assert done.returncode == 0, done.stderr
        time.sleep(pause)
        return done.stdout.decode()

    def at(self, x, y, *words, pause=0.4):
        self.do("mousemove", self.corner[0] + x, self.corner[1] + y, *words, pause=pause)


@contextmanager
def recording(folder, display, *arguments):
    command = [*TRACE, "record", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, env=display, **pipes) as process:
        try:
            assert (complaints(process.stdout.readline()) or process.stdout.readline()).startswith("Recording.")
            time.sleep(1.5)
            yield process, Desk(display)
        finally:
            process.terminate()


def test_a_recorded_session_replays_to_the_same_end(tmp_path, display):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text(SIGN_IN)
    (tmp_path / "site/app.html").write_text(APP)
    with recording(tmp_path, display, "site") as (process, desk):
        desk.at(50, 15, "click", 1)
        desk.do("type", "--delay", 60, "Ada L")
        desk.do("key", "Tab", "type", PASSWORD[:6])
        desk.at(250, 65, "click", 1)
        desk.at(95, 65, "click", 1)
        desk.do("key", "End", "type", PASSWORD[6:])
        desk.do("key", "Return", pause=3)
        desk.at(50, 15, pause=0.8)
        desk.at(50, 45, "click", 1)
        desk.at(50, 115, "click", 1, pause=1.5)
        desk.at(20, 160, "click", "--repeat", 2, "--delay", 60, 1)
        desk.at(20, 215, "mousedown", 1)
        desk.at(140, 215)
        desk.do("mouseup", 1)
        desk.at(50, 280, "click", 5)
        desk.at(50, 365, "click", 1)
        desk.at(250, 15, "click", 1, pause=1.5)
        desk.do("key", "Down", "Down", "Return", pause=1)
        desk.at(250, 115, "click", 1)
        desk.at(800, 500, "click", 1)
        desk.do("key", "ctrl+k")
        desk.do("windowsize", desk.window, desk.size[0] - 160, desk.size[1] - 100, pause=1.5)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[0]
    assert process.returncode == 0, said
    file = tmp_path / "scenarios/recorded.scenario.json"
    scenario = json.loads(file.read_bytes())
    assert "TRACE_PASSWORD before" in said
    assert "Not recorded" not in said
    assert not any(part in text for part in ("Tr0u", "dor&3") for text in (said, str(contents(tmp_path))))
    assert scenario["targets"]["like"] == {"role": "button", "name": "Like"}
    like = next(index for index, action in enumerate(scenario["actions"]) if action.get("target") == "like")
    assert scenario["actions"][like + 1]["ms"] >= 1400

    did = ["Ada L 11", "item", "shadow", "double", "dragged 120", "framed", "outside", "shortcut"]
    ends = [f"did.join() === '{','.join(did)}'", "lamp === 'L'", "list.scrollTop > 50", "innerWidth === 800"]
    scenario["requirements"] += [{"kind": "eventually", "expression": expression} for expression in ends]
    file.write_text(json.dumps(scenario))
    run = trace(tmp_path, *said.split("Next: trace ")[1].split(), env={**os.environ, "TRACE_PASSWORD": PASSWORD})
    assert run.returncode == 0, run.stdout + run.stderr + file.read_text()
    assert report(tmp_path / "trace-report")["verdict"] == "pass"


def test_closing_the_window_saves(tmp_path, display):
    (tmp_path / "page.html").write_text(SIGN_IN)
    with recording(tmp_path, display, "page.html", "--out", "mine.json") as (process, desk):
        desk.at(250, 65, "click", 1)
        desk.do("key", "F5", pause=1.5)
        desk.do("key", "ctrl+w")
        said = process.communicate(timeout=60)[0]
    assert process.returncode == 0, said
    assert inputs(tmp_path / "mine.json") == [{"kind": "click", "target": "reveal"}, {"kind": "reload"}]


def inputs(file):
    return [
        action for action in json.loads(file.read_bytes())["actions"] if action["kind"] not in ("wait", "hover", "move")
    ]


def test_dragging_a_scroll_bar_is_recorded_as_scrolling(tmp_path, display):
    pane = '<div id="pane" style="height: 200px; overflow: auto"><div style="height: 900px"></div></div>'
    (tmp_path / "page.html").write_text(f'<!doctype html>{STYLE}<body style="height: 3000px">{pane}')
    with recording(tmp_path, display, "page.html", "--out", "mine.json") as (process, desk):
        for x in (93, 953):
            desk.at(x, 35, "mousedown", 1)
            desk.at(x, 95)
            desk.do("mouseup", 1)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    done = inputs(tmp_path / "mine.json")
    assert list(dict.fromkeys((one["kind"], one.get("target")) for one in done)) == [
        ("scroll", "pane"),
        ("scroll", None),
    ]
    assert sum(one["dy"] for one in done) > 500


OFFICE = f"""<!doctype html>{STYLE}
<button id="row" style="top: 0" oncontextmenu="return false" onclick="history.pushState(0, '', '#two')">Row</button>
<input id="due" type="date" value="2024-03-01" style="top: 50px; width: 200px">
<input id="note" value="abc" style="top: 100px">
<button id="home" style="top: 150px" onclick="history.back()">Home</button>
<button id="add" style="top: 200px"
  onclick="open('form.html', '', 'left=1000,top=700,width=300,height=200')">Add</button>"""


def test_buttons_pickers_windows_and_the_browsers_controls_are_recorded(tmp_path, display):
    (tmp_path / "index.html").write_text(OFFICE)
    (tmp_path / "form.html").write_text('<input id="author" autofocus>')
    with recording(tmp_path, display, ".", "--out", "mine.json") as (process, desk):
        desk.at(50, 15, "click", 3)
        desk.do("keydown", "shift", "click", 1, "keyup", "shift")
        desk.do("key", "alt+Left", pause=1)
        desk.do("key", "alt+Right", pause=1)
        desk.at(50, 165, "click", 1, pause=1)
        desk.at(10, 65, "click", 1, "key", "Up", "Up")
        desk.at(90, 115, "click", 1, "key", "ctrl+a", "ctrl+x", "ctrl+v")
        desk.at(50, 215, "click", 1, pause=3)
        desk.do("mousemove", 1150, 850, "type", "A")
        desk.do("key", "ctrl+w", pause=1.5)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[0]
    assert "Not recorded" not in said
    assert [action for action in inputs(tmp_path / "mine.json") if action["kind"] != "press"] == [
        {"kind": "click", "target": "row", "button": "right"},
        {"kind": "click", "target": "row", "modifiers": ["Shift"]},
        {"kind": "back"},
        {"kind": "forward"},
        {"kind": "click", "target": "home"},
        {"kind": "fill", "target": "due", "text": "2024-05-01"},
        {"kind": "click", "target": "note"},
        {"kind": "paste", "target": "note", "text": "abc"},
        {"kind": "click", "target": "add"},
        {"kind": "type", "target": "author", "text": "A"},
        {"kind": "close"},
    ]


def test_it_refuses_before_a_session_is_spent(tmp_path):
    (tmp_path / "page.html").write_text(SIGN_IN)
    blind = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    assert "no display" in one_message(trace(tmp_path, "record", "page.html", env=blind))
    assert "--overwrite" in one_message(trace(tmp_path, "record", "page.html", "--out", "page.html", env=blind))
    assert "Nothing can be saved" in one_message(trace(tmp_path, "record", "page.html", "--out", "page.html/a.json"))
    assert list(contents(tmp_path).values()) == [SIGN_IN.encode()]
