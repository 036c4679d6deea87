import pytest

from tests.checks.session import ESCAPE, TALL, TOGGLES, click, page, scroll

SINGLE = {"kind": "single-interactive", "target": "panel"}
OPERABLE = {"kind": "operable", "target": "other"}
MODAL = "#panel { position: fixed; inset: 0; width: auto; height: auto }"


@pytest.mark.parametrize(
    "disarm, grace_ms, status",
    [
        ("copy.inert = true", 0, "held"),
        ("copy.replaceChildren(); copy.style.pointerEvents = 'none'", 0, "held"),
        ("copy.style.pointerEvents = 'none'", 0, "broken"),
        ("", 200, "broken"),
        ("", 350, "held"),
    ],
)
def test_a_leaving_copy(judged, disarm, grace_ms, status):
    script = f"""show = () => {{
      panel.hidden = false;
      const copy = document.body.appendChild(panel.cloneNode(true));
      {disarm};
      copy.animate({{opacity: [1, 0.1]}}, 300).onfinish = () => copy.remove();
    }}"""
    assert judged(page(script), {**SINGLE, "graceMs": grace_ms}, click()).status == status


@pytest.mark.parametrize(
    "fault, reason",
    [
        ("panel.hidden = false; panel.style.opacity = 0", "covered"),
        ("panel.hidden = false", "covered"),
        ("document.body.style.pointerEvents = 'none'", "no-pointer-events"),
        ("document.body.inert = true", "inert"),
        ("other.disabled = true", "disabled"),
        ("other.remove()", "hidden"),
    ],
)
def test_each_way_to_be_out_of_reach(judged, fault, reason):
    outcome = judged(page(f"show = () => {{ {fault} }}", MODAL), OPERABLE, click())
    assert [v.reason for v in outcome.violations] == [reason]


@pytest.mark.parametrize("last, status", [(300, "not-exercised"), (ESCAPE, "held")])
def test_a_dialog_that_was_left_open_may_block_the_page(judged, last, status):
    modal = page("show = (on) => { panel.hidden = !on; inner.focus() }", MODAL)
    assert judged(modal, OPERABLE, click(), 300, last, requests=TOGGLES).status == status


@pytest.mark.parametrize("style, status", [("", "not-exercised"), ("opacity: 0", "broken")])
def test_so_may_a_dialog_that_is_no_target(judged, style, status):
    modal = page("show = () => unnamed.showModal()", html=f"<dialog id=unnamed style='{style}'><input></dialog>")
    assert judged(modal, OPERABLE, click()).status == status


def test_a_target_that_was_scrolled_away_is_not_judged(judged):
    assert judged(page(css=TALL), OPERABLE, scroll(900)).status == "not-exercised"
