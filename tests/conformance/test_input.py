import pytest

from tests.conformance.table import row
from tests.replay.pages import CLICK, clicked, match, notes, page, picture

PAD = "<div id=pad data-trace-id=pad tabindex=0 style='position:absolute;left:100px;top:100px;width:200px;height:100px'></div>"


def hearing(types, detail="", body=PAD):
    script = f"for (const type of '{types}'.split(' ')) addEventListener(type, (e) => e.isTrusted && note([type, {detail}].join(' ').trim()))"
    return page(body=body, script=script)


def on_pad(kind, **more):
    return {"actions": [{"kind": kind, "target": "pad", **more}]}


@row("input")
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
        pytest.param("tap", ["touchstart", "touchend", "mouseover", "focusin", "click"], marks=row("touch")),
    ],
)
def test_other_aimed_actions(record, kind, heard):
    recording = record(hearing("touchstart touchend mouseover focusin click dblclick"), on_pad(kind))
    assert notes(recording) == heard
    assert recording.undone is None


@row("input")
def test_typing_goes_after_the_existing_text_and_logs_each_character(record):
    actions = [
        {"kind": "type", "target": "field", "text": "B é😀", "delayMs": 50},
        {"kind": "press", "key": "Backspace"},
    ]
    actions += [{"kind": "press", "key": "Control+a"}, {"kind": "press", "key": "Shift+x"}]
    recording = record(page(body="<input data-trace-id=field value=a>"), {"actions": actions})
    typed = [(key.frame, key.value) for action in recording.actions for key in action.keystrokes]
    assert typed == [(0, "aB"), (3, "aB "), (6, "aB é"), (9, "aB é😀"), (12, "aB é"), (13, "aB é"), (14, "X")]


@row("input")
def test_keys_move_the_focus_and_press_buttons(record):
    keys = ["Tab", "Tab", "Shift+Tab", "Enter", "Space"]
    recording = record(
        page("note('pressed')", "<input id=field>"), {"actions": [{"kind": "press", "key": key} for key in keys]}
    )
    assert recording.samples[2].focus.element == "input#field"
    assert notes(recording) == ["pressed", "pressed"]


@row("input")
def test_the_pointer_travels_at_an_even_speed(record):
    actions = [
        {"kind": "move", "x": 0, "y": 0},
        {"kind": "move", "x": 200, "y": 200, "via": [{"x": 200, "y": 0}], "ms": 67},
    ]
    recording = record(hearing("mousemove", "e.x, e.y"), {"actions": actions})
    assert [note[10:] for note in notes(recording)] == ["0 0", "100 0", "200 0", "200 100", "200 200"]
    assert recording.actions[1].end_frame == 5


@row("input")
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


@row("drop")
def test_html_drag_and_drop(record):
    script = """pad.draggable = true; pad.ondragstart = (e) => e.dataTransfer.setData('text', 'load');
    ondragover = (e) => e.preventDefault(); ondrop = (e) => { e.preventDefault(); note([e.dataTransfer.getData('text'), e.x]) }"""
    assert notes(record(page(body=PAD, script=script), on_pad("drag", dx=300, ms=100))) == [["load", 500]]


@row("input")
def test_scrolling_moves_the_page_or_the_target(record):
    body = """<div data-trace-id=list style='margin:200px 0;height:200px;overflow:auto'><p data-trace-id=row style='height:900px;margin:0'>
    </div><div style='height:2000px'></div>"""
    actions = [{"kind": "scroll", "dy": 50, "target": "list"}, {"kind": "scroll", "dy": 120}]
    recording = record(page(body=body), {"actions": actions})
    assert [match(recording, "row", frame).scroll_y for frame in range(3)] == [0, 50, 170]
    assert recording.samples[2].scrolls > recording.samples[1].scrolls > 0


@pytest.mark.parametrize(
    "context",
    [
        pytest.param({}, marks=row("resize")),
        pytest.param({"mobile": True, "deviceScaleFactor": 2}, marks=row("mobile")),
    ],
)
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


@row("input")
def test_native_pickers_stay_shut_and_keys_still_choose(record):
    body = "<select data-trace-id=choice onchange='note(this.value)'><option>a<option>b</select><input type=color data-trace-id=ink>"
    keys = [{"kind": "press", "key": key} for key in ("Space", "ArrowDown", "Enter")]
    actions = [{"kind": "click", "target": "choice"}, *keys, {"kind": "click", "target": "ink"}, *keys, CLICK]
    assert notes(record(page("note('reached')", body), {"actions": actions}, frames=True)) == ["b", "reached"]


@row("input")
def test_a_covered_target_is_not_done_unless_it_may_miss(record):
    site = page(body=PAD + "<div class=veil style='position:fixed;inset:0' onclick='note(1)'></div>")
    assert record(site, on_pad("click")).undone.problem.startswith(
        '"pad" was covered, so the input landed on div.veil. If'
    )
    missed = record(site, on_pad("click", mayMiss=True))
    assert (missed.undone, missed.actions[0].outcome, notes(missed)) == (None, "covered", [1])


def test_a_page_may_copy_when_it_is_clicked(record):
    copies = page("await navigator.clipboard.writeText('words'); note('copied')")
    assert notes(record(copies, clicked(100))) == ["copied"]
