import pytest

from tests.scenario.test_load import write
from trace_ui.errors import TraceError
from trace_ui.scenario.load import load_scenario, load_scenarios

CLICK = {"kind": "click", "target": "save"}
SIGN_IN = {
    "name": "not inherited",
    "targets": {"user": "#user", "save": {"css": "#old", "state": "text"}, "form": "form"},
    "context": {"locale": "fr-FR", "colorScheme": "dark"},
    "storageState": "state.json",
    "setup": [{"kind": "click", "target": "user"}],
    "network": [{"url": "/api/**", "json": "shared"}],
    "fuzz": {"exclude": ["user"], "width": [400, 800]},
    "requirements": [{"kind": "no-errors"}],
}


def refusal(folder, own):
    with pytest.raises(TraceError) as caught:
        load_scenario(write(folder, own))
    return str(caught.value).replace(f"{folder}/", "")


def test_own_fields_add_to_the_shared_ones_or_win(tmp_path):
    write(tmp_path, SIGN_IN, "shared/sign-in.json")
    own = {
        "extends": "shared/sign-in.json",
        "targets": {"save": {"role": "button", "within": "form"}},
        "context": {"colorScheme": "light"},
        "setup": [CLICK],
        "network": [{"url": "/api/me", "json": "own"}],
        "fuzz": {"exclude": ["save"], "width": [500, 600]},
        "actions": [CLICK],
    }
    assert load_scenario(write(tmp_path, own)).as_written() == {
        "name": "my",
        "targets": {"user": "#user", "save": {"role": "button", "within": "form"}, "form": "form"},
        "context": {"locale": "fr-FR", "colorScheme": "light"},
        "storageState": "shared/state.json",
        "setup": [*SIGN_IN["setup"], CLICK],
        "network": [*own["network"], *SIGN_IN["network"]],
        "fuzz": {"exclude": ["user", "save"], "width": [500, 600]},
        "actions": [CLICK],
        "requirements": [{"kind": "no-errors"}],
    }


def test_a_file_that_is_reached_twice_counts_once_and_is_no_scenario_of_its_folder(tmp_path):
    write(tmp_path, SIGN_IN, "base.scenario.json")
    write(tmp_path, {"extends": "../base.scenario.json", "path": "/a"}, "parts/a.json")
    write(tmp_path, {"extends": "../base.scenario.json", "path": "/b"}, "parts/b.json")
    write(tmp_path, {"extends": ["parts/a.json", "parts\\b.json"], "actions": []})
    [loaded] = load_scenarios([tmp_path])
    assert (loaded.scenario.path, len(loaded.scenario.setup)) == ("/b", 1)
    assert (loaded.folder / loaded.scenario.storage_state).resolve() == tmp_path / "state.json"


def test_a_circle_and_a_missing_file_are_named_with_their_place(tmp_path):
    write(tmp_path, {"extends": "my.scenario.json"}, "a.json")
    assert refusal(tmp_path, {"extends": "a.json"}) == (
        "a.json:2: extends: these files extend each other in a circle: "
        "my.scenario.json -> a.json -> my.scenario.json. Remove one link."
    )
    assert refusal(tmp_path, {"extends": ["b.json"]}).startswith(
        "my.scenario.json:3: extends[0]: b.json: no such file."
    )
    assert "should be the path of a file" in refusal(tmp_path, {"extends": 7})


@pytest.mark.parametrize(
    ("shared", "own", "place"),
    [
        ({"setup": [{"kind": "wait", "ms": "x"}]}, {"setup": [CLICK]}, "a.json:5: setup[0].ms"),
        ({"setup": [CLICK]}, {"setup": [{"kind": "wait", "ms": "x"}]}, "my.scenario.json:6: setup[0].ms"),
        ({"viewport": {"width": "x"}}, {"viewport": {"height": 5}}, "a.json:3: viewport.width"),
        ({"setpu": []}, {}, "a.json:2: setpu"),
    ],
)
def test_a_mistake_is_shown_in_the_file_that_has_it(tmp_path, shared, own, place):
    write(tmp_path, shared, "a.json")
    assert refusal(tmp_path, {"extends": "a.json", **own, "actions": [], "requirements": []}).startswith(f"{place}: ")
