from itertools import pairwise

import pytest

from tests.explore.fakes import scenario
from trace_ui.explore.controls import Control
from trace_ui.explore.policies.fuzzer import Explorer, Path, Plan
from trace_ui.geometry import Rect
from trace_ui.recording.model import ActionRecord, Match, Pending, Recording, Sample, frame_ms, frames_in

BOX = Rect(10, 10, 100, 30)
ANIMATION_FRAMES, TIMER_FRAMES = 12, 53


def control(name, *, named=False, rect=BOX, **fields):
    return Control(id=hash(name), place=f"#{name}", targets=((name, 0),) * named, role="button", rect=rect, **fields)


class Page:
    """Every input starts an animation and a timer."""

    lacks, requests, cost_s = (), 0, 0.0

    def __init__(self, given, controls):
        self.recording = Recording(scenario=given, capture=None, samples=[Sample(960, 600, {})], actions=[])
        self.controls = controls
        self.named = {}
        self.inputs = []

    def hide(self, text):
        return text

    def ask(self, command, *args):
        match command, *args:
            case ("listControls",):
                return self.controls
            case "describeControl", wanted:
                [place] = (one.place for one in self.controls if one.id == wanted)
                return {"words": place, "ways": [{"locator": {"css": place}}]}
            case "nameTarget", name, locator:
                self.named[name] = locator["css"]
        return None

    def perform(self, action):
        samples, log = self.recording.samples, self.recording.actions
        frame = len(samples) - 1
        if action.kind != "wait":
            self.inputs.append((frame, len(log)))
        began, index = self.inputs[-1]
        for now in range(frame + 1, frame + 1 + (frames_in(action.ms) if action.kind == "wait" else 1)):
            timer = (Pending(index, "timer", frame_ms(began + TIMER_FRAMES)),) * (now < began + TIMER_FRAMES)
            panel = Match(1, BOX, animating=now < began + ANIMATION_FRAMES)
            samples.append(Sample(960, 600, {"panel": (panel,)}, pending=timer))
        log.append(ActionRecord(action.kind, frame, len(samples) - 1))


def sessions(controls, *, aimed=True, **fields):
    given = scenario(**fields)
    for number in range(20):
        page = Page(given, controls)
        explorer = Explorer(Plan(number=number, seed=str(number), scenario=given, start=Path(), inputs=30, aimed=aimed))
        for action in explorer(page):
            page.perform(action)
        yield explorer.path, page


def actions(controls, **fields):
    return [action for path, _ in sessions(controls, **fields) for action in path.actions]


def test_inputs_land_inside_animations_and_on_both_sides_of_timers():
    def share(aimed, wanted):
        pages = [page for _, page in sessions([control("trigger", named=True)], aimed=aimed)]
        gaps = [later - earlier for page in pages for (earlier, _), (later, _) in pairwise(page.inputs)]
        return sum(gap in wanted for gap in gaps) / len(gaps)

    assert share(True, range(2, ANIMATION_FRAMES)) > 0.15
    for gap in (TIMER_FRAMES - 1, TIMER_FRAMES):
        assert share(True, [gap]) > 0.03 > share(False, [gap])


def test_nothing_is_aimed_at_what_leaves_or_is_excluded():
    controls = [control("save"), control("away", refusal="leaves"), control("delete", named=True, refusal="excluded")]
    controls.append(control("erase", refusal="harmful"))
    for path, page in sessions(controls):
        assert set(page.named.values()) <= {"#save"}
        assert {action.target for action in path.actions if getattr(action, "target", None)} == set(path.discovered)


def test_a_harmful_target_is_only_pointed_at():
    made = actions([control("delete", named=True, refusal="harmful")])
    assert {action.kind for action in made if action.target} == {"hover", "scroll"}


def test_a_click_on_the_control_at_the_centre_of_a_ruled_target_is_made_in_that_name():
    card = control("card", named=True, within=("card",), rect=Rect(0, 0, 120, 50))
    controls = [card, control("label", within=("card",)), control("close", within=("card",), rect=Rect(110, 0, 9, 9))]
    rule = {"key": "panel", "on": {"kind": "click", "target": "card"}, "state": "toggle"}
    clicked = {action.target.split("-")[0] for action in actions(controls, requests=[rule]) if action.kind == "click"}
    assert clicked == {"card", "close"}


def test_the_settings_bound_what_is_generated():
    settings = {"kinds": ["resize", "press"], "width": [333, 444], "height": [600, 600], "keys": ["F2"]}
    made = actions([control("save")], fuzz=settings)
    assert {action.kind for action in made} == {"resize", "press", "wait"}
    assert {"Escape", "Tab", "F2"} <= {action.key for action in made if action.kind == "press"}
    sizes = {(action.width, action.height) for action in made if action.kind == "resize"}
    assert (min(sizes), max(sizes), {height for _, height in sizes}) == ((333, 600), (444, 600), {600})


def test_a_touch_screen_has_no_hover():
    kinds = {action.kind for action in actions([control("save")], context={"mobile": True})}
    assert "tap" in kinds
    assert kinds.isdisjoint({"hover", "move"})


def test_an_action_takes_the_fields_of_the_rule_that_it_is_made_for():
    rules = [{"key": "panel", "on": {"kind": "press", "key": key}, "state": "open"} for key in ("Control+k", "Nope")]
    keys = {action.key for action in actions([], requests=rules) if action.kind == "press"}
    assert "Control+k" in keys
    assert "Nope" not in keys


@pytest.mark.parametrize(("pause_ms", "expected"), [(0, True), (120, False)])
def test_no_double_click_is_made_where_inputs_must_be_apart(pause_ms, expected):
    kinds = {action.kind for action in actions([control("save")], fuzz={"minPauseMs": pause_ms})}
    assert ("dblclick" in kinds) == expected
