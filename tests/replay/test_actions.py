import pytest

from tests.conformance.test_input import PAD, on_pad
from tests.replay.pages import CLICK, match, notes, page
from trace_ui.errors import ReplayError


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
