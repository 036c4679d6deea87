"""A generated session is not blamed for what the scenario does not speak of, and is still blamed for the rest."""

import pytest

import trace_ui

MENUS = """<!doctype html><style>[role=menu] { position: absolute; background: #ddd; width: 90px }</style>
<button id="a" onclick="toggle(this)">Edit</button> EXTRA
<script>
  let menu;
  const close = () => (menu?.owner.focus(), menu?.remove(), (menu = null));
  function toggle(owner) {
    if (menu?.owner === owner) return close();
    menu?.remove();
    menu = Object.assign(document.createElement("div"), { role: "menu", tabIndex: -1, owner });
    document.body.append(menu);
    Object.assign(menu.style, { left: `${owner.offsetLeft}px`, top: "32px" });
    menu.append("Items");
    menu.focus();
  }
  onkeydown = ({ key }) => void (key === "Escape" && close());
</script>"""
SCENARIO = {
    "targets": {"a": {"role": "button", "name": "Edit"}, "menu": {"role": "menu"}},
    "requests": [
        {"key": "menu", "on": {"kind": "click", "target": "a"}, "state": "toggle"},
        {"key": "menu", "on": {"kind": "press", "key": "Escape"}, "state": "closed"},
    ],
    "requirements": [
        {"kind": "latest-request-wins", "key": "menu"},
        {"kind": "geometry-anchored", "target": "menu", "anchor": "a"},
        {"kind": "focus-returns", "target": "menu", "to": "a"},
        {"kind": "operable", "target": "a"},
        {"kind": "always", "expression": "document.querySelector('#a').id === 'a'"},
        {"kind": "focus-valid"},
    ],
    "fuzz": {"kinds": ["click", "press"], "maxInputs": 16},
    "actions": [],
}
RIVAL = '<button style="margin-left: 400px" onclick="toggle(this)">View</button>'
ROUTE = "history.pushState(null, '', '/next'); document.body.innerHTML = '<h1>Next</h1>'; menu = null; return false"


def fuzz(tmp_path, page, scenario=SCENARIO):
    (tmp_path / "index.html").write_text(page)
    (tmp_path / "about.html").write_text("<h1>About</h1>")
    return trace_ui.fuzz(scenario, candidate=tmp_path, sessions=6, jobs=1, max_candidates=0)


@pytest.mark.parametrize(
    "extra",
    [
        RIVAL,
        f'<a href="about.html">About</a> <a href="/next" onclick="{ROUTE}">Next</a>',
        """<button onclick="a.textContent = 'Editing'">Start</button>""",
    ],
    ids=["another-popup", "another-page", "another-name"],
)
def test_correct_pages_pass(tmp_path, extra):
    result = fuzz(tmp_path, MENUS.replace("EXTRA", extra))
    assert result.passed, result


def test_a_menu_need_not_hear_escape_once_the_user_has_taken_the_focus_away(tmp_path):
    page = MENUS.replace("EXTRA", "<input>").replace("  onkeydown =", "  const hear =")
    page = page.replace("menu.focus();", "menu.focus(); menu.onkeydown = a.onkeydown = hear;")
    result = fuzz(tmp_path, page)
    assert result.passed, result


def test_a_popup_that_hands_over_to_another_does_not_flicker(tmp_path):
    step = "const { owner } = menu; close(); setTimeout(() => menu || toggle(owner), 60)"
    onward = f'menu.innerHTML = `<button style="width: 90px">Next</button>`; menu.onclick = () => {{ {step} }};'
    page = MENUS.replace("EXTRA", "").replace('menu.append("Items");', onward)
    result = fuzz(tmp_path, page, SCENARIO | {"requirements": [{"kind": "no-flicker", "target": "menu"}]})
    assert result.passed, result


def test_a_tooltip_is_not_blamed_for_its_neighbour(tmp_path):
    page = """<!doctype html><button id="a">Bold</button><button style="margin-left: 300px">Italic</button>
      <div id="tip" hidden style="position: absolute; top: 34px; pointer-events: none">Tip</div>
      <script>for (const one of document.querySelectorAll("button")) {
        one.onmouseenter = one.onfocus = () => ((tip.hidden = false), (tip.style.left = `${one.offsetLeft}px`));
        one.onmouseleave = one.onblur = () => (tip.hidden = true);
      }</script>"""
    scenario = {
        "targets": {"a": "#a", "tip": "#tip"},
        "requests": [
            {"key": "tip", "on": {"kind": kind, "target": "a"}, "state": state}
            for kind, state in (("hover", "open"), ("leave", "closed"))
        ],
        "requirements": [
            {"kind": "latest-request-wins", "key": "tip"},
            {"kind": "geometry-anchored", "target": "tip", "anchor": "a"},
        ],
        "fuzz": {"kinds": ["hover", "move", "press"], "maxInputs": 20},
        "actions": [],
    }
    result = fuzz(tmp_path, page, scenario)
    assert result.passed, result


def test_a_bug_of_its_own_popup_is_found_beside_another(tmp_path):
    page = MENUS.replace("EXTRA", RIVAL).replace("${owner.offsetLeft}", "${owner.offsetLeft + 200}")
    assert [one.kind for one in fuzz(tmp_path, page).failures] == ["geometry-anchored"]


def test_what_another_control_brings_up_is_still_judged_under_its_own_name(tmp_path):
    page = MENUS.replace("EXTRA", RIVAL).replace("${owner.offsetLeft}", "${owner.offsetLeft * 2}")
    scenario = SCENARIO | {
        "targets": SCENARIO["targets"] | {"any": "[role=menu]"},
        "requirements": [{"kind": "geometry-fits", "target": "any"}],
    }
    assert [one.kind for one in fuzz(tmp_path, page, scenario).failures] == ["geometry-fits"]


def test_a_submenu_that_goes_by_the_name_of_its_menu_is_not_taken_for_it(tmp_path):
    submenu = """menu.append("Items");
    menu.onclick = ({ target }) => target === menu && !menu.children.length && menu.insertAdjacentHTML(
      "beforeend", '<div role="menu" style="left: 300px">More</div>');"""
    assert not fuzz(tmp_path, MENUS.replace("EXTRA", "").replace('menu.append("Items");', submenu)).failures
