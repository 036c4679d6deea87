import pytest

from trace_ui.explore.policies.length import Length


@pytest.mark.parametrize(
    ("planned", "requests", "fixed", "last_new_state", "turns"),
    [
        (30, 3, False, 999, 30),
        (30, 20, True, 999, 30),
        (0, 20, False, 999, 0),
        (30, 20, False, 5, 30),
        (30, 20, False, 50, 60),
        (30, 20, False, 999, 120),
    ],
)
def test_only_after_a_dear_load_does_a_session_go_on_and_only_to_new_states(
    planned, requests, fixed, last_new_state, turns
):
    length, taken = Length(planned, requests, fixed=fixed), 0
    while length.take_turn():
        if (taken := taken + 1) <= last_new_state:
            length.note_new_state()
    assert taken == turns


def test_a_dear_page_is_loaded_again_once_in_forty_inputs():
    cheap, dear, loads = Length(100, 3, fixed=True), Length(100, 60, fixed=True), []
    for turn in range(1, 101):
        assert cheap.take_turn() and dear.take_turn() and cheap.may_load
        cheap.note_load(3)
        if dear.may_load:
            dear.note_load(60)
            loads.append(turn)
    assert loads == [1, 40, 80]
