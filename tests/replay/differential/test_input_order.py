"""After an input, the frame and the page's tasks come in the order that a plain browser gives them."""

import pytest
from playwright.sync_api import sync_playwright

from tests.replay.pages import match, wait
from trace_ui.driver.chromium.locate import find_browser

PAGE = """<button data-trace-id=go data-trace-state="">Go</button><script>
const go = document.querySelector("button"), order = [];
const note = (what) => order.push(what) == 3 && (go.dataset.traceState = order.join());
go.EVENT = () => {
  setTimeout(note, 0, "timer");
  const {port1, port2} = new MessageChannel();
  port1.onmessage = () => note("message");
  port2.postMessage(0);
  requestAnimationFrame(() => note("frame"));
};
</script>"""
CLICK = {"kind": "click", "target": "go"}
AWAY = {"kind": "move", "x": 300, "y": 300}
FOCUS = {"kind": "focus", "target": "go"}


@pytest.mark.parametrize(("kind", "key"), [("click", None), ("hover", None), ("press", "Enter"), ("press", "Space")])
def test_the_frame_comes_first(record, kind, key):
    html = PAGE.replace("EVENT", "onmouseenter" if kind == "hover" else "onclick")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser()).new_page()
        orders = set()
        # A busy machine may take so long over a frame that the browser stops waiting for it.
        for _ in range(5):
            page.goto("about:blank")
            page.mouse.move(300, 300)
            page.set_content(html)
            page.wait_for_timeout(100)
            getattr(page, kind)("button", *[key] * bool(key))
            orders.add(page.wait_for_function("go.dataset.traceState").json_value())
    actions = [FOCUS, {"kind": "press", "key": key}] if key else [AWAY, {"kind": kind, "target": "go"}]
    assert "frame,timer,message" in orders
    assert match(record(html, {"actions": [*actions, wait(100)]}), "go").state == "frame,timer,message"


@pytest.mark.parametrize(
    ("at_once", "states"), [("go.dataset.traceState = 'early';", ["early", "late"]), ("", ["late", "late"])]
)
def test_a_timer_waits_only_if_there_is_something_to_draw(record, at_once, states):
    script = f"go.onclick = () => {{ {at_once} setTimeout(() => (go.dataset.traceState = 'late')) }}"
    recording = record(f"<button id=go data-trace-id=go>Go</button><script>{script}</script>", {"actions": [CLICK]})
    assert [sample.targets["go"][0].state for sample in recording.samples[1:3]] == states


def test_the_second_press_of_a_double_click_comes_after_the_first_one_s_timer(record):
    script = "go.onclick = () => { go.dataset.traceState += 'c'; setTimeout(() => (go.dataset.traceState += 't')) }"
    html = f"<button id=go data-trace-id=go data-trace-state=''>Go</button><script>{script}</script>"
    assert match(record(html, {"actions": [{"kind": "dblclick", "target": "go"}, wait(50)]}), "go").state == "ctct"
