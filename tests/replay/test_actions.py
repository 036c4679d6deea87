import pytest

from tests.replay.pages import CLICK, match, notes, page, picture
from trace_ui.errors import ReplayError

PAD = "<div id=pad data-trace-id=pad tabindex=0 style='position:absolute;left:100px;top:100px;width:200px;height:100px'></div>"


def hearing(types, detail="", body=PAD):
    script = f"for (const type of '{types}'.split(' ')) addEventListener(type, (e) => e.isTrusted && note([type, {detail}].join(' ').trim()))"
    return page(body=body, script=script)


def on_pad(kind, **more):
    return {"actions": [{"kind": kind, "target": "pad", **more}]}


def test_a_click_is_real_input_at_the_centre_and_takes_one_frame(record):
    recording = record(hearing("mousemove mousedown mouseup click", "e.x, e.y"), on_pad("click"))
    assert notes(recording) == [f"{kind} 200 150" for kind in ("mousemove", "mousedown", "mouseup", "click")]
    (action,) = recording.actions
    assert (action.frame, action.end_frame, action.outcome, action.point) == (0, 1, "done", (200, 150))


@pytest.mark.parametrize(
    ("kind", "heard"),
    [
        ("dblclick", ["mouseover", "focusin", "click", "click", "dblclick"]),
        ("hover", ["mouseover"] * 2),
        ("focus", ["focusin"]),
        ("tap", ["touchstart", "touchend", "mouseover", "focusin", "click"]),
    ],
)
def test_other_aimed_actions(record, kind, heard):
    recording = record(hearing("touchstart touchend mouseover focusin click dblclick"), on_pad(kind))
    assert notes(recording) == heard
    assert recording.undone is None


def test_typing_goes_after_the_existing_text_and_logs_each_character(record):
    actions = [
        {"kind": "type", "target": "field", "text": "B é😀", "delayMs": 50},
        {"kind": "press", "key": "Backspace"},
    ]
    actions += [{"kind": "press", "key": "Control+a"}, {"kind": "press", "key": "Shift+x"}]
    recording = record(page(body="<input data-trace-id=field value=a>"), {"actions": actions})
    typed = [(key.frame, key.value) for action in recording.actions for key in action.keystrokes]
    assert typed == [(0, "aB"), (3, "aB "), (6, "aB é"), (9, "aB é😀"), (12, "aB é"), (13, "aB é"), (14, "X")]


def test_keys_move_the_focus_and_press_buttons(record):
    keys = ["Tab", "Tab", "Shift+Tab", "Enter", "Space"]
    recording = record(
        page("note('pressed')", "<input id=field>"), {"actions": [{"kind": "press", "key": key} for key in keys]}
    )
    assert recording.samples[2].focus.element == "input#field"
    assert notes(recording) == ["pressed", "pressed"]


def test_the_pointer_travels_at_an_even_speed(record):
    actions = [
        {"kind": "move", "x": 0, "y": 0},
        {"kind": "move", "x": 200, "y": 200, "via": [{"x": 200, "y": 0}], "ms": 67},
    ]
    recording = record(hearing("mousemove", "e.x, e.y"), {"actions": actions})
    assert [note[10:] for note in notes(recording)] == ["0 0", "100 0", "200 0", "200 100", "200 200"]
    assert recording.actions[1].end_frame == 5


def test_the_pointer_has_moved_before_it_hovers_also_after_a_key(record):
    script = """let by = 'nothing';
    onpointermove = () => (by = 'mouse');
    onkeydown = () => void (by = 'keys');
    one.onpointerenter = two.onpointerenter = () => note(by)"""
    body = "<p id=one data-trace-id=one>1</p><p id=two data-trace-id=two>2</p>"
    actions = [{"kind": "hover", "target": "one"}, {"kind": "press", "key": "a"}, {"kind": "hover", "target": "two"}]
    assert notes(record(page("", body, script), {"actions": actions})) == ["mouse", "mouse"]


def test_the_pointer_moves_on_after_it_has_left(record):
    script = "one.onpointerleave = () => setTimeout(() => (onpointermove = () => note('moved on')))"
    actions = [{"kind": "hover", "target": "one"}, {"kind": "move", "x": 300, "y": 300}]
    assert notes(record(page("", "<p id=one data-trace-id=one>1</p>", script), {"actions": actions})) == ["moved on"]


def test_a_drag_holds_the_button(record):
    recording = record(hearing("pointermove pointerup", "e.x, e.buttons"), on_pad("drag", dx=90, ms=50))
    assert notes(recording) == [
        "pointermove 200 0",
        "pointermove 230 1",
        "pointermove 260 1",
        "pointermove 290 1",
        "pointerup 290 0",
    ]
    assert recording.actions[0].end_frame == 3


def test_html_drag_and_drop(record):
    script = """pad.draggable = true; pad.ondragstart = (e) => e.dataTransfer.setData('text', 'load');
    ondragover = (e) => e.preventDefault(); ondrop = (e) => { e.preventDefault(); note([e.dataTransfer.getData('text'), e.x]) }"""
    assert notes(record(page(body=PAD, script=script), on_pad("drag", dx=300, ms=100))) == [["load", 500]]


def test_scrolling_moves_the_page_or_the_target(record):
    body = """<div data-trace-id=list style='margin:200px 0;height:200px;overflow:auto'><p data-trace-id=row style='height:900px;margin:0'>
    </div><div style='height:2000px'></div>"""
    actions = [{"kind": "scroll", "dy": 50, "target": "list"}, {"kind": "scroll", "dy": 120}]
    recording = record(page(body=body), {"actions": actions})
    assert [match(recording, "row", frame).scroll_y for frame in range(3)] == [0, 50, 170]
    assert recording.samples[2].scrolls > recording.samples[1].scrolls > 0


@pytest.mark.parametrize("context", [{}, {"mobile": True, "deviceScaleFactor": 2}])
def test_a_resize_shows_in_the_next_frame(record, context):
    site = page(script="onresize = () => log(innerWidth)", head="<meta name=viewport content='width=device-width'>")
    sizes = [(500, 400), (1200, 900)]
    actions = [{"kind": "resize", "width": width, "height": height} for width, height in sizes]
    recording = record(site, {"actions": actions, "context": context}, frames=True)
    assert [(sample.width, sample.height) for sample in recording.samples[:3]] == [(960, 600), *sizes]
    assert [width for width, _ in notes(recording)][-2:] == [500, 1200]
    scale = context.get("deviceScaleFactor", 1)
    assert [picture(recording, frame).size for frame in (1, 2)] == [
        (width * scale, height * scale) for width, height in sizes
    ]


def test_native_pickers_stay_shut_and_keys_still_choose(record):
    body = "<select data-trace-id=choice onchange='note(this.value)'><option>a<option>b</select><input type=color data-trace-id=ink>"
    keys = [{"kind": "press", "key": key} for key in ("Space", "ArrowDown", "Enter")]
    actions = [{"kind": "click", "target": "choice"}, *keys, {"kind": "click", "target": "ink"}, *keys, CLICK]
    assert notes(record(page("note('reached')", body), {"actions": actions}, frames=True)) == ["b", "reached"]


def test_a_target_is_scrolled_into_view_and_nth_counts_rendered_matches(record):
    body = "<p hidden>0</p><p onclick='note(1)'>1</p><p style='margin-top:3000px' onclick='note(2)'>2</p>"
    scenario = {
        "targets": {"row": "p"},
        "actions": [{"kind": "click", "target": "row", "nth": 1}, {"kind": "click", "target": "row"}],
    }
    assert notes(record(page(body=body), scenario)) == [2, 1]


def test_a_late_target_is_awaited_and_not_waited_on_to_stop(record):
    code = "setTimeout(() => { pad.hidden = false; pad.animate({translate: ['0', '400px']}, 400) }, 1000)"
    actions = [CLICK, {"kind": "wait-for", "target": "pad"}, {"kind": "click", "target": "pad"}]
    recording = record(page(code, PAD.replace("<div", "<div hidden")), {"actions": actions})
    assert [(action.frame, action.outcome) for action in recording.actions] == [(0, "done"), (60, "done"), (61, "done")]


def test_a_missing_target_stops_the_session_after_five_seconds(record):
    recording = record(page(body=PAD), {"actions": [{"kind": "click", "target": "pda"}, CLICK]})
    (action,) = recording.actions
    assert (action.end_frame, action.outcome) == (300, "missing")
    assert action.problem == '"pda" matched nothing for 5 s. Did you mean "pad"?'


def test_a_covered_target_is_not_done_unless_it_may_miss(record):
    site = page(body=PAD + "<div class=veil style='position:fixed;inset:0' onclick='note(1)'></div>")
    assert record(site, on_pad("click")).undone.problem.startswith(
        '"pad" was covered, so the input landed on div.veil. If'
    )
    missed = record(site, on_pad("click", mayMiss=True))
    assert (missed.undone, missed.actions[0].outcome, notes(missed)) == (None, "covered", [1])


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("<button data-trace-id=pad disabled>x</button>", "disabled"),
        ("<label><input type=checkbox data-trace-id=pad><b style='position:absolute;inset:0'></b></label>", "done"),
        ("<p style='width:90px'>Some text <a href=#x data-trace-id=pad>that wraps</a> round.</p>", "done"),
        (
            "<p><template shadowrootmode=open><button data-trace-id=pad><slot></slot></button></template>slotted</p>",
            "done",
        ),
        ("<button data-trace-id=pad onpointerdown='this.remove()'>x</button>", "done"),
        (
            "<button data-trace-id=pad onpointerover='if (!window.once) { once = 1; this.replaceWith(this.cloneNode(true)) }'>x</button>",
            "done",
        ),
        ("<button data-trace-id=pad style='pointer-events:none'>x</button>", "covered"),
    ],
)
def test_where_a_click_counts_as_landed(record, body, outcome):
    assert record(page(body=body), on_pad("click")).actions[0].outcome == outcome


def test_setup_runs_before_the_recording(record):
    recording = record(page("setTimeout(() => note('in'), 300)"), {"setup": [CLICK]})
    assert (match(recording, "out", 0).state, recording.actions) == ('["in"]', [])
    with pytest.raises(ReplayError, match=r'setup\[0\] was not done: "absent" matched nothing'):
        record(page(), {"setup": [{"kind": "click", "target": "absent"}]})
