import json
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.replay.pages import wait
from trace_ui.driver.chromium.locate import find_browser
from trace_ui.errors import TraceError
from trace_ui.scenario.load import load_scenario

PAGE = Path(__file__).with_name("roles.html")
ROLES = """alert article banner blockquote button caption cell checkbox code columnheader combobox complementary
contentinfo definition deletion dialog document emphasis figure form grid gridcell group heading img insertion link list
listitem main mark math menu menuitem meter navigation none option paragraph presentation progressbar radio region row
rowgroup rowheader search searchbox separator slider spinbutton status strong subscript superscript switch tab table
term textbox time tooltip tree treeitem"""
NUMBERED = {"state": {"attribute": "data-n"}}


def questions(page):
    """Pairs of a target and the Playwright locator that means the same."""
    for role in ROLES.split():
        yield {"role": role}, page.get_by_role(role)
    for stated in page.locator("[data-is]").evaluate_all("all => all.map(one => one.dataset.is)"):
        role, _, name = stated.partition(":")
        yield {"role": role, "name": name}, page.get_by_role(role, name=name, exact=True)
    for label in ("Country", "name", "NOTES", "second", "Fruit", "Day", "dark  mode", "Hidden label", "Secret", "Fuel"):
        yield {"label": label}, page.get_by_label(label)
    for placeholder in ("Name", "find", "Inner", "8 or"):
        yield {"placeholder": placeholder}, page.get_by_placeholder(placeholder)
    for role, text in (("row", "alan"), ("button", "shadow text"), ("button", "Saving"), ("form", "go")):
        yield {"role": role, "hasText": text}, page.get_by_role(role).filter(has_text=text)
    row = page.get_by_role("row").filter(has_text="Alan")
    yield {"role": "button", "name": "Edit", "within": "row"}, row.get_by_role("button", name="Edit")
    yield {"css": "td, tr", "within": "row"}, row.locator("td, tr")
    yield {"label": "name", "within": "host"}, page.locator("x-field").get_by_label("name")


def test_targets_find_what_playwright_finds(record):
    targets, expected = {"row": {"role": "row", "hasText": "Alan"}, "host": "x-field"}, {}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser()).new_page()
        page.goto(PAGE.as_uri())
        for target, locator in questions(page):
            targets[json.dumps(target)] = target | NUMBERED
            expected[json.dumps(target)] = sorted(locator.evaluate_all("all => all.map(one => one.dataset.n)"))
    assert [question for question, answer in expected.items() if not answer] == []
    found = record(PAGE.read_text("utf-8"), {"targets": targets}).samples[-1].targets
    answers = {question: sorted(match.state for match in found[question]) for question in expected}
    assert {question: (one, expected[question]) for question, one in answers.items() if one != expected[question]} == {}


def states(recording, name, frame=-1):
    return [match.state for match in recording.samples[frame].targets[name]]


@pytest.mark.parametrize(
    ("page", "opening"),
    [("<main aria-hidden=true>", "show"), ("<main inert>", "show"), ("<main>", "showModal")],
)
def test_an_action_takes_the_namesake_in_the_modal_and_both_are_measured(record, page, opening):
    button = "<button data-n={} onclick=\"this.dataset.n += ' clicked'\">Delete</button>"
    html = f"{page}{button.format('behind')}</main><dialog id=d>{button.format('front')}</dialog>"
    scenario = {
        "targets": {"delete": {"role": "button", "name": "Delete", **NUMBERED}},
        "actions": [{"kind": "click", "target": "delete"}],
    }
    assert states(record(f"{html}<script>d.{opening}()</script>", scenario), "delete") == ["front clicked", "behind"]


def test_a_name_is_kept_while_hidden_and_fading_and_follows_styles(record):
    html = """<!doctype html><style>
      #box { visibility: hidden; opacity: 0; transition: all 0.1s }  #box * { transition: all 0.1s }
      #box.open { visibility: visible; opacity: 1 }  #more span { display: none }  #more:hover span { display: inline }
    </style><button data-trace-id=go onclick="box.ariaHidden = !box.classList.toggle('open')">Go</button>
    <div id=box role=dialog aria-labelledby=t aria-hidden=true><h2 id=t><b>Sure?</b><i aria-hidden=true>!</i></h2>
    <button><span>Yes</span></button></div><div hidden><button>Later<i hidden>!</i></button></div>
    <button id=more data-trace-id=more>More<span> options</span></button><details><summary>Help</summary></details>"""
    named = {"Sure?": "dialog", "Yes": "button", "Later": "button", "Help": "button", "More options": "button"}
    toggle = [{"kind": "click", "target": "go"}, wait(300)]
    recording = record(
        html,
        {
            "targets": {name: {"role": role, "name": name} for name, role in named.items()},
            "actions": [*toggle, *toggle, {"kind": "hover", "target": "more"}, wait(50)],
        },
    )
    counts = {name: [len(sample.targets[name]) for sample in recording.samples] for name in named}
    hovered = counts.pop("More options")
    assert (hovered[0], hovered[-1]) == (0, 1)
    assert {name: set(seen) for name, seen in counts.items()} == {name: {1} for name in counts}
    assert any(0 < sample.targets["Sure?"][0].opacity < 1 for sample in recording.samples)


def test_a_whole_label_comes_before_a_part_and_within_follows_its_target_into_a_frame(record):
    fields = "<form><label>Username <input data-n=user></label><label>Name <input data-n=name></label></form>"
    targets = {"form": {"css": "form", "frame": "iframe"}, "name": {"label": "Name", "within": "form", **NUMBERED}}
    recording = record({"index.html": "<iframe src=form.html></iframe>", "form.html": fields}, {"targets": targets})
    assert states(recording, "name") == ["name", "user"]


@pytest.mark.parametrize(
    ("targets", "words"),
    [
        ({"row": "tr", "edit": {"css": "a", "within": "rwo"}}, 'targets: "edit" is within "rwo".*Did you mean "row"'),
        ({"a": {"css": "a", "within": "a"}}, '"a" within "a"'),
        ({name: {"css": "a", "within": outer} for name, outer in ("ab", "bc", "cb")}, ': "b" within "c" within "b"'),
        ({"a": "a", "b": {"css": "b", "within": "a", "frame": "iframe"}}, '"frame" to that target'),
        ({"a": {"label": "a", "placeholder": "a"}}, "exactly one of"),
    ],
)
def test_a_target_that_can_find_nothing_is_refused_at_load(tmp_path, targets, words):
    (tmp_path / "s.json").write_text(json.dumps({"targets": targets, "actions": [], "requirements": []}))
    with pytest.raises(TraceError, match=words):
        load_scenario(tmp_path / "s.json")
