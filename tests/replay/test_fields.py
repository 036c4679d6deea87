"""fill, select, paste and upload."""

from tests.conformance.test_fields import FIELDS, TRACKING, by_id, do
from tests.replay.pages import notes, page
from trace_ui.recording.requests import requests
from trace_ui.recording.states import views


def test_fill_refuses_what_a_field_cannot_take_and_changes_nothing(record):
    texts = {"date": "30.06.2025", "number": "many", "range": "700", "colour": "reddish", "fixed": "a", "box": "a"}
    actions = [do("fill", name, text=text, mayMiss=True) for name, text in texts.items()]
    recording = record(page(body=FIELDS, script=TRACKING), by_id(*actions, do("fill", "fixed", text="a")))
    assert [action.outcome for action in recording.actions] == [*["missing"] * 4, "disabled", "missing", "disabled"]
    assert (recording.undone.problem, notes(recording)) == ('"fixed" was read-only.', [])


def test_a_rule_for_the_typed_value_follows_fill_and_paste(record):
    rules = [{"key": "out", "on": do("type", "text"), "state": "$value"}]
    scenario = by_id(do("fill", "text", text="a"), do("paste", "text", text="b"), requests=rules)
    recording = record(page(body=FIELDS, script="oninput = () => note(1)"), scenario)
    assert [one.state for one in requests(recording, "out", views(recording, "out"))] == ["a", "ab"]
