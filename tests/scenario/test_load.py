import json
from pathlib import Path

import pytest

from trace_ui.errors import TraceError
from trace_ui.scenario.files import jsonfile
from trace_ui.scenario.load import distinct_names, load_scenario, load_scenarios, scenario_text

GOOD = {
    "name": "café",
    "actions": [{"kind": "click", "target": "trigger"}, {"kind": "wait", "ms": 400}],
    "requirements": [{"kind": "focus-valid"}],
}


def write(folder, content, name="my.scenario.json"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(content, indent=2) if isinstance(content, dict) else content
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def refusal(folder, content):
    with pytest.raises(TraceError) as caught:
        load_scenario(write(folder, content))
    return str(caught.value).replace(str(folder / "my.scenario.json"), "FILE")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_bom_or_crlf_changes_nothing(tmp_path, encoding, newline):
    text = json.dumps(GOOD, indent=2, ensure_ascii=False).replace("\n", newline)
    assert load_scenario(write(tmp_path, text.encode(encoding))).as_written() == GOOD


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"veiwport": {}}, 'veiwport: unknown field. Did you mean "viewport"?'),
        ({"storage_state": "x"}, 'storage_state: unknown field. Did you mean "storageState"?'),
        ({"viewport": {"zoom": 1}}, "viewport.zoom: unknown field. Choose from: width, height."),
        ({"actions": [{"kind": "clik", "target": "a"}]}, 'actions[0]: unknown kind "clik". Did you mean "click"?'),
        ({"actions": [{"kind": "click", "taget": "a"}]}, 'actions[0].taget: unknown field. Did you mean "target"?'),
        ({"actions": [{"kind": "click"}]}, "actions[0].target: this field is required. Add it."),
        ({"actions": [{"type": "click"}]}, 'actions[0]: give it a "kind". Did you mean "kind" instead of "type"?'),
        (
            {"actions": [{"kind": "wait", "ms": "400"}]},
            'actions[0].ms: should be a number, but is "400". Write it without quotes or a unit.',
        ),
        ({"actions": [{"kind": "wait", "ms": True}]}, "actions[0].ms: should be a number, but is true."),
        ({"actions": [{"kind": "wait", "ms": -1}]}, "actions[0].ms: should be greater than or equal to 0, but is -1."),
        ({"actions": [{"kind": "wait", "ms": float("nan")}]}, "actions[0].ms: should be a finite number, but is NaN."),
        ({"actions": {}}, "actions: should be a list, but is an object."),
        ({"actions": ["click"]}, 'actions[0]: should be an object, but is "click".'),
        (
            {"actions": [{"kind": "type", "target": "a", "text": 5}]},
            "actions[0].text: should be text in quotes or an object, but is 5.",
        ),
        (
            {"actions": [{"kind": "type", "target": "a", "text": {"envv": "A"}}]},
            'actions[0].text.envv: unknown field. Did you mean "env"?',
        ),
        ({"targets": {"a": {"rol": "x"}}}, 'targets.a.rol: unknown field. Did you mean "role"?'),
        (
            {"targets": {"a": {}}},
            'targets.a: give exactly one of "css", "role", "text", "label", "placeholder" and "testId".',
        ),
        ({"context": {"colorScheme": "Dark"}}, 'context.colorScheme: "Dark" is not allowed. Did you mean "dark"?'),
        (
            {"requirements": [{"kind": "geometry-fit", "target": "a"}]},
            'requirements[0]: unknown kind "geometry-fit". Did you mean "geometry-fits"?',
        ),
        (
            {"requirements": [{"kind": "geometry-fits", "target": "a", "insetPx": {"lft": 1}}]},
            'requirements[0].insetPx.lft: unknown field. Did you mean "left"?',
        ),
        (
            {"requirements": [{"kind": "focus-valid", "grace_ms": 5}]},
            'requirements[0].grace_ms: unknown field. Did you mean "graceMs"?',
        ),
        (
            {"requirements": [{"kind": "focus-valid", "graceMs": 5, "grace_ms": 6}]},
            'requirements[0].grace_ms: unknown field. Did you mean "graceMs"?',
        ),
        (
            {"actions": [{"kind": "wait", "ms": 1}] * 10_001},
            "actions: holds more than the limit of 10000 items. Split it.",
        ),
    ],
)
def test_a_mistake_gets_one_line_with_its_place_and_remedy(tmp_path, change, words):
    assert refusal(tmp_path, json.dumps(GOOD | change)) == f"FILE:1: {words}"


def test_a_whole_number_may_have_a_point(tmp_path):
    assert load_scenario(write(tmp_path, GOOD | {"viewport": {"width": 600.0}})).viewport.width == 600


def test_the_line_of_a_mistake_is_given(tmp_path):
    text = '{"requirements": [],\n"actions": [\n{"kind": "wait", "ms": 1},\n{"kind": "wait",\n"ms": null}]}'
    assert refusal(tmp_path, text).startswith("FILE:5: actions[1].ms: ")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "FILE:1:1: the file is empty"),
        ('{"actions": [],\n}', "Remove the comma"),
        ('{\n// why\n"actions": []}', "FILE:2:1: not valid JSON"),
        ("{'actions': []}", "straight double quotes"),
        ('{"actions": [', "ends too early"),
        ("[]", "FILE: should be an object, but is a list."),
        ('{"actions": [{"kind": "wait", "ms": 1,\n"ms": 2}]}', 'FILE:2: actions[0].ms: "ms" is given twice.'),
        ('{"name": "café"}'.encode("cp1252"), "FILE:1: this is not UTF-8"),
        ("[" * 100 + "]" * 100, "nested more than 64"),
        ("[" * 100_000, "nested more than 64"),
        ('{"a": ' + "9" * 5000 + "}", "too many digits"),
        ('{"name": "a", "builds": {}}', "is a manifest, not a scenario"),
        ('{"name": "\\ud800", "actions": [], "requirements": []}', "half of a character"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_file_is_refused_with_its_cause(tmp_path, content, words):
    assert words in refusal(tmp_path, content)


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    assert "larger than 16 MB" in refusal(tmp_path, " " * (jsonfile.MAX_BYTES + 1))


def test_a_misspelt_file_name_gets_a_suggestion(tmp_path):
    write(tmp_path, GOOD)
    with pytest.raises(TraceError, match=r"no such file\. Did you mean .*my\.scenario\.json"):
        load_scenario(tmp_path / "my.scenaro.json")


def test_the_name_defaults_to_the_file_name(tmp_path):
    path = write(tmp_path, {"actions": [], "requirements": []}, "open.menu.scenario.json")
    assert load_scenario(path).as_written()["name"] == "open.menu"


def test_repeated_names_are_numbered(tmp_path):
    checkpoints = [{"kind": "checkpoint", "name": "Open"}] * 2
    first, second = (write(tmp_path, GOOD | {"actions": checkpoints}, name) for name in ("a.json", "b.json"))
    loaded = load_scenarios([first, second, first])
    assert [one.scenario.name for one in loaded] == ["café", "café (2)"]
    assert [action.name for action in loaded[0].scenario.actions] == ["Open", "Open (2)"]
    assert distinct_names(["a", "a", "a (2)", "a"]) == ["a", "a (3)", "a (2)", "a (4)"]


def test_a_folder_stands_for_its_scenario_files(tmp_path):
    for name in ("b.scenario.json", "a/c.scenario.json", "package.json", "node_modules/d.scenario.json"):
        write(tmp_path, {"actions": [], "requirements": []}, name)
    assert [one.scenario.name for one in load_scenarios([tmp_path])] == ["c", "b"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(TraceError, match="holds no"):
        load_scenarios([tmp_path / "empty"])


def test_each_context_becomes_a_scenario(tmp_path):
    contexts = [{"name": "dark", "colorScheme": "dark"}, {"name": "phone", "viewport": {"width": 390}}]
    dark, phone = load_scenarios([write(tmp_path, GOOD | {"context": {"locale": "fr-FR"}, "contexts": contexts})])
    assert (dark.scenario.name, dark.scenario.context.color_scheme) == ("café [dark]", "dark")
    assert (phone.scenario.viewport.width, phone.scenario.context.locale) == (390, "fr-FR")


def test_a_written_scenario_reads_back_the_same(tmp_path):
    for path in (Path(__file__).parents[2] / "scenarios").glob("*.scenario.json"):
        scenario = load_scenario(path)
        assert load_scenario(write(tmp_path, scenario_text(scenario))) == scenario
    assert '    {"kind": "click", "target": "trigger"},\n' in scenario_text(load_scenario(write(tmp_path, GOOD)))
