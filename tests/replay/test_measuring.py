import pytest

from tests.replay.pages import CLICK, clicked, match, page, picture, wait
from trace_ui.errors import ReplayError
from trace_ui.geometry import Rect
from trace_ui.recording import store

SIZE = "width:100px;height:100px"
CLIP = "overflow:hidden;width:40px;height:40px"
# The parent's style, the target's style, and the size that shows, if it is visible.
CLIPPING = {
    "plain": ("", "", (100, 100)),
    "display": ("display:none", "", None),
    "visibility": ("visibility:hidden", "", None),
    "visibility restored": ("visibility:hidden", "visibility:visible", (100, 100)),
    "content-visibility": ("content-visibility:hidden", "", None),
    "opacity multiplied": ("opacity:.1", "opacity:.1", None),
    "faint": ("opacity:.2", "opacity:.1", (100, 100)),
    "clipped": (CLIP, "", (40, 40)),
    "clipped inside a border": (f"{CLIP};border:5px solid;box-sizing:border-box", "", (30, 30)),
    "clipped on one axis": ("overflow-x:clip;width:40px;height:40px", "", (40, 100)),
    "collapsed": ("overflow:hidden;height:0", "", None),
    "absolute escapes": (CLIP, "position:absolute", (100, 100)),
    "absolute contained": (f"{CLIP};position:relative", "position:absolute", (40, 40)),
    "fixed escapes": (f"{CLIP};position:relative", "position:fixed", (100, 100)),
    "fixed in a transform": (f"{CLIP};scale:.5", "position:fixed", (20, 20)),
    "off screen": ("", "position:fixed;left:-100px", None),
    "half off screen": ("", "position:fixed;left:-50px", (50, 100)),
    "scaled away": ("", "scale:0", None),
    "clip-path": ("", "clip-path:inset(0 calc(100% - 30px) 50% 0 round 4px)", (30, 50)),
    "closed circle": ("clip-path:circle(0 at 50% 50%)", "", None),
    "for screen readers": ("", "position:absolute;clip:rect(0 0 0 0)", None),
}


def test_visibility_follows_clipping_and_opacity(record):
    body = "".join(
        f"<div style='position:absolute;left:200px;top:200px'><div style='{parent}'><div data-trace-id='{name}' style='{SIZE};{own}'></div></div></div>"
        for name, (parent, own, _) in CLIPPING.items()
    )
    recording = record(page(body=body), {})
    found = {name: match(recording, name) for name in CLIPPING}
    sizes = {name: (one.shown.width, one.shown.height) if one.visible else None for name, one in found.items()}
    assert sizes == {name: size for name, (_, _, size) in CLIPPING.items()}


def test_the_top_layer_escapes_its_ancestors_and_makes_the_rest_inert(record):
    body = f"<div style='{CLIP};opacity:0;scale:1'><dialog id=box data-trace-id=box style='{SIZE}'></dialog></div>"
    recording = record(page("box.showModal()", body), clicked(0))
    assert (match(recording, "box").visible, match(recording, "box").inert, match(recording, "go").inert) == (
        True,
        False,
        True,
    )


def test_what_scrolling_could_show_is_told_from_what_it_could_not(record):
    body = f"""<div style='height:50px;overflow:auto'><p data-trace-id=listed style='margin-top:99px'>x</div>
    <div style='height:0;overflow:hidden'><p data-trace-id=folded>x</div><p data-trace-id=below style='margin-top:2000px'>x</p>
    <p data-trace-id=sheet style='position:fixed;bottom:0;margin:0;translate:0 100%'>x</p><p data-trace-id=left style='position:absolute;left:-999px;{SIZE}'>"""
    recording = record(page(body=body), {})
    reach = {name: match(recording, name).in_scroll_reach for name in ("listed", "folded", "below", "sheet", "left")}
    assert reach == {"listed": True, "folded": False, "below": True, "sheet": False, "left": False}


LOCATED = """<main><button data-n=1>Save <b>all</b></button><button data-n=2 aria-label=Close>x</button>
<div role=button data-n=3>Save all</div><label>Name <input data-n=4></label><p data-testid=tip data-n=5>Hint <i data-n=6>here</i></p>
<x-card><template shadowrootmode=open><div class=inner><span data-n=7>deep</span></div></template></x-card><span data-n=8></span>
<u data-trace-id='a"b\\c' data-n=9></u></main>"""


def test_targets_by_selector_role_text_and_test_id(record):
    targets = {
        "role and name": ({"role": "button", "name": "Save all"}, "13"),
        "label": ({"role": "button", "name": "Close"}, "2"),
        "labelled field": ({"role": "textbox", "name": "Name"}, "4"),
        "text": ({"text": "here"}, "6"),
        "test id": ({"testId": "tip"}, "5"),
        "into a shadow root, in order": ({"css": "span"}, "78"),
        "across its boundary": ({"css": 'main x-card > .inner span, [data-n="1"]'}, "17"),
    }
    scenario = {
        "targets": {name: {**locator, "state": {"attribute": "data-n"}} for name, (locator, _) in targets.items()}
    }
    sample = record(page(body=LOCATED), {**scenario, "mask": ['a"b\\c']}).samples[0]
    assert {name: "".join(one.state for one in sample.targets[name]) for name in targets} == {
        name: found for name, (_, found) in targets.items()
    }
    assert len(sample.targets['a"b\\c']) == 1


def test_a_bad_selector_or_expression_is_named(record):
    with pytest.raises(ReplayError, match=r'targets\.row: "text=Save" is not a CSS selector'):
        record(page(), {"targets": {"row": "text=Save"}})
    with pytest.raises(ReplayError, match=r"`a \+` is not a JavaScript expression"):
        record(page(), {"requirements": [{"kind": "always", "expression": "a +"}]})


@pytest.mark.parametrize(
    ("code", "problem", "dropped"),
    [
        ("it.remove()", "detached", True),
        ("wrap.hidden = true", "hidden", True),
        ("wrap.style.visibility = 'hidden'", "hidden", True),
        ("wrap.inert = true", "inert", True),
        ("it.disabled = true", "disabled", True),
        ("wrap.ariaHidden = 'true'", "aria-hidden", False),
        ("it.blur(); it.remove()", "detached", True),
        ("it.blur(); setTimeout(() => it.remove(), 100)", None, False),
        ("it.style.opacity = 0", None, False),
        ("it.remove(); event.target.focus()", None, False),
    ],
)
def test_focus_problems(record, code, problem, dropped):
    focus = record(page(f"it.focus(); {code}", "<div id=wrap><input id=it></div>"), clicked(200)).samples[-1].focus
    assert (focus.problem, focus.dropped) == (problem, dropped)


def test_focus_that_the_user_clicked_away_was_not_dropped(record):
    body = "<input id=it><p data-trace-id=outside onclick='it.remove()'>Outside</p>"
    actions = [CLICK, wait(50), {"kind": "click", "target": "outside"}]
    assert record(page("it.focus()", body), {"actions": actions}).samples[-1].focus.problem is None


def test_masks_paint_over_pixels_and_keep_text_out_of_layouts(record):
    body = f"<p data-trace-id=card style='position:absolute;left:0;top:0;margin:0;{SIZE};background:red'>4111</p><p style='margin:200px'>plain"
    recording = record(page(body=body), {"mask": ["card", {"x": 300, "y": 0, "width": 9, "height": 9}]}, frames=True)
    assert picture(recording).crop((0, 0, 100, 100)).getcolors() == [(10000, (128, 128, 128))]
    assert picture(recording).getpixel((304, 4)) == (128, 128, 128)
    assert [one.text for one in store.read_layout(recording, recording.layouts[0]) if one.text] == ["Go", "plain"]


def test_a_recording_is_saved_whole_with_each_picture_once(record, tmp_path):
    recording = record(
        page("box.hidden = false; note('\\ud83d')", f"<p id=box data-trace-id=box hidden style='margin:0;{SIZE}'>x"),
        clicked(),
        frames=True,
    )
    store.save(recording, tmp_path / "recording.json")
    assert store.load(tmp_path, "recording.json") == recording
    assert match(recording, "box").rect == Rect(0, 0, 100, 100)
    assert len(list(recording.folder.glob("*.png"))) == len(set(recording.pictures)) == 2


def test_a_control_that_disables_itself_has_lost_the_focus_by_the_next_frame(record):
    html = page("event.target.disabled = true; event.target.animate({opacity: 0.5}, 200)")
    assert {record(html, clicked(50), frames=True).samples[1].focus.dropped for _ in range(5)} == {True}
