import pytest

from tests.checks.session import ESCAPE, TAB, click, hover, page

VALID = {"kind": "focus-valid"}
RETURNS = {"kind": "focus-returns", "target": "panel", "to": "trigger"}
TRAPPED = {"kind": "focus-trapped", "target": "panel"}


def dialog(on_close="trigger.focus()", more=""):
    return page(f"show = (on) => {{ panel.hidden = !on; if (on) inner.focus(); else {{ {on_close} }} }}; {more}")


def after_transition(ms, style="position: fixed; inset: 0", tag="div"):
    """The focus returns when something has faded: by default, a backdrop."""
    return f"""const fading = document.body.appendChild(document.createElement("{tag}"));
      fading.style.cssText = "{style}; pointer-events: none";
      fading.animate({{opacity: [1, 0]}}, {ms}).onfinish = () => (fading.remove(), trigger.focus())"""


@pytest.mark.parametrize(
    "fault, reason",
    [
        ("trigger.hidden = true", "hidden"),
        ("trigger.style.visibility = 'hidden'", "hidden"),
        ("trigger.inert = true", "inert"),
        ("trigger.ariaHidden = 'true'", "aria-hidden"),
        ("trigger.disabled = true", "disabled"),
        ("trigger.remove()", "detached"),
        ("setTimeout(() => (trigger.disabled = true), 1500)", "disabled"),
    ],
)
def test_each_way_to_strand_the_focus(judged, fault, reason):
    assert [v.reason for v in judged(page(f"show = () => {{ {fault} }}"), VALID, click()).violations] == [reason]


@pytest.mark.parametrize(("text", "status"), [("", "held"), ("Item", "broken")])
def test_tab_onto_an_end_marker_that_then_goes_loses_nothing(judged, text, status):
    marker = f'<span tabindex="0" aria-hidden="true" onfocus="setTimeout(() => this.remove(), 50)">{text}</span>'
    opens = page(f"show = () => trigger.insertAdjacentHTML('afterend', `{marker}`)")
    assert judged(opens, VALID, click(), TAB, 400).status == status


def test_a_transparent_or_clipped_control_may_have_the_focus(judged):
    hides = page("show = () => (trigger.style.cssText = 'opacity: 0; clip-path: inset(50%)')")
    assert judged(hides, VALID, click(), 400).status == "held"


@pytest.mark.parametrize(
    "on_close, status",
    [
        ("setTimeout(() => trigger.focus(), 90)", "held"),
        ("setTimeout(() => trigger.focus(), 160)", "broken"),
        (after_transition(450), "held"),
        (after_transition(800), "broken"),
        (after_transition(300, "height: 20px"), "broken"),
        (after_transition(300, "position: fixed; bottom: 0; width: 200px; height: 40px"), "broken"),
        (after_transition(300, "position: fixed; bottom: 0", "button"), "broken"),
    ],
)
def test_the_grace_pauses_only_for_a_popups_transition_and_not_for_ever(judged, on_close, status):
    assert judged(dialog(on_close), VALID, click(), 300, ESCAPE, 1000).status == status


def test_a_hover_does_not_end_the_transition(judged):
    assert judged(dialog(after_transition(450)), VALID, click(), 300, ESCAPE, 50, hover("other"), 800).status == "held"


@pytest.mark.parametrize("then", [[], [200, TAB]], ids=["left alone", "interrupted"])
def test_focus_may_return_late(judged, then):
    outcome = judged(dialog("setTimeout(() => trigger.focus(), 300)"), RETURNS, click(), 300, ESCAPE, *then)
    assert outcome.status == ("not-exercised" if then else "held")


def test_a_click_on_the_backdrop_must_return_the_focus(judged):
    backdrop = """other.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%; opacity: 0";
      other.hidden = true;
      other.onmousedown = (event) => { event.preventDefault(); inner.blur() };
      other.onclick = () => (other.hidden = panel.hidden = true);
      trigger.addEventListener("click", () => (other.hidden = false))"""
    assert judged(dialog(more=backdrop), RETURNS, click(), 300, click("other")).status == "broken"


def test_focus_that_returns_and_is_then_taken_away_is_broken(judged):
    thief = dialog("trigger.focus(); setTimeout(() => other.focus(), 300)")
    assert judged(thief, RETURNS, click(), 300, ESCAPE).status == "broken"


def test_focus_that_the_user_sent_elsewhere_need_not_return(judged):
    light_dismiss = dialog(more="other.onclick = () => (panel.hidden = true)")
    assert judged(light_dismiss, RETURNS, click(), 300, click("other")).status == "not-exercised"


def test_nor_need_it_if_the_user_clicked_elsewhere_before_the_popup_showed(judged):
    slow = page("""show = () => setTimeout(() => (panel.hidden = false), 100);
      other.onclick = () => setTimeout(() => (panel.hidden = true), 200)""")
    assert judged(slow, RETURNS, click(), 50, click("other")).status == "not-exercised"


def test_a_click_through_a_leaving_dialog_takes_the_returned_focus_away(judged):
    leaving = page("""show = (on) => {
      panel.style.pointerEvents = on ? "" : "none";
      fade(on);
      (on ? inner : trigger).focus();
    }""")
    through = click("panel", mayMiss=True)
    assert judged(leaving, RETURNS, click(), 400, ESCAPE, 50, through).status == "not-exercised"


def test_a_close_button_must_return_the_focus(judged):
    forgets = dialog("other.focus()", "inner.onclick = () => show(false)")
    assert judged(forgets, RETURNS, click(), 300, click("inner")).status == "broken"


def test_a_dialog_that_never_takes_the_focus_is_no_trap(judged):
    assert judged(page(), TRAPPED, click()).status == "broken"


@pytest.mark.parametrize("allow, status", [([], "broken"), (["other"], "held")])
def test_tab_must_not_leave_the_trap(judged, allow, status):
    back = {"kind": "press", "key": "Shift+Tab"}
    assert judged(dialog(), {**TRAPPED, "allow": allow}, click(), 300, back).status == status


def test_focus_may_enter_late_and_leave_early_with_the_transitions(judged):
    slow = page(
        "show = (on) => { fade(on, on ? 400 : 900); on ? setTimeout(() => inner.focus(), 400) : trigger.focus() }"
    )
    assert judged(slow, TRAPPED, click(), 700, ESCAPE).status == "held"


@pytest.mark.parametrize(("height", "status"), [(0, "held"), (1, "broken")])
def test_a_marker_at_the_end_of_a_trap_is_not_the_page_behind(judged, height, status):
    marker = f"<div id=marker tabindex=-1 style='height: {height}px'></div>"
    assert judged(page("panel.hidden = false; marker.focus()", html=marker), TRAPPED, 700).status == status


def test_a_native_dialog_is_a_trap(judged):
    native = page("show = () => box.showModal()", html="<dialog id=box data-trace-id=box><button>OK</button></dialog>")
    assert judged(native, {**TRAPPED, "target": "box"}, click(), 200, TAB, 200, TAB, 200, TAB).status == "held"


@pytest.mark.parametrize("placed", ["", "position: absolute; inset: 0"], ids=["in the flow", "absolute"])
def test_a_slide_inside_an_open_popup_excuses_nothing(judged, placed):
    turns = f"""panel.onkeydown = () => {{
      panel.innerHTML = "<div style='{placed}'><button id=next>Next</button></div>";
      panel.firstChild.animate({{translate: ["100%", "0"]}}, 280).onfinish = () => next.focus();
    }}"""
    assert judged(dialog(more=turns), VALID, click(), 300, {"kind": "press", "key": "PageDown"}).status == "broken"


def test_a_popup_may_take_the_focus_when_its_entry_ends(judged):
    late = page("show = () => { trigger.ariaHidden = 'true'; fade(true, 400); setTimeout(() => inner.focus(), 400) }")
    assert judged(late, VALID, click()).status == "held"


@pytest.mark.parametrize("requirement, status", [(VALID, "held"), (RETURNS, "not-exercised")])
def test_a_new_route_starts_with_the_focus_on_body(judged, requirement, status):
    routed = dialog(more="inner.onclick = () => { history.pushState(null, '', 'next'); panel.remove() }")
    assert judged(routed, requirement, click(), 300, click("inner")).status == status


@pytest.mark.parametrize("content, status", [("", "held"), ("<p>The page</p>", "broken")])
def test_a_wrapper_may_hold_the_focus_for_a_dialog_but_the_page_may_not(judged, content, status):
    script = "around.append(panel); show = () => { panel.hidden = false; around.focus() }"
    assert judged(page(script, html=f"<main id=around tabindex=-1>{content}</main>"), TRAPPED, click()).status == status
