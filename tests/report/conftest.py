import base64
from pathlib import Path

import cv2
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from trace_ui.driver.chromium.locate import find_browser

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"


class Viewer:
    """A report open in a browser."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")

    def frames(self):
        self.settle()
        panes = self.page.locator(".pane:visible").evaluate_all("(panes) => panes.map((pane) => pane.dataset.frame)")
        return tuple(int(frame) for pane in panes for frame in pane.split(","))

    def pixels(self, selector):
        """A canvas, in BGRA."""
        self.settle()
        url = self.page.locator(f"{selector} canvas").first.evaluate("(canvas) => canvas.toDataURL()")
        return cv2.imdecode(np.frombuffer(base64.b64decode(url.split(",")[1]), np.uint8), cv2.IMREAD_UNCHANGED)

    def picture(self, pane):
        return self.pixels(f"[data-pane={pane}]")[..., :3]

    def click_at(self, selector, across, down):
        element = self.page.locator(selector)
        box = element.bounding_box()
        element.click(position={"x": box["width"] * across, "y": box["height"] * down})

    def accessibility_problems(self):
        self.settle()
        self.page.evaluate(AXE.read_text(encoding="utf-8"))
        found = self.page.evaluate("async () => (await axe.run({ resultTypes: ['violations'] })).violations")
        return [(rule["id"], [node["html"][:120] for node in rule["nodes"]]) for rule in found]


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def view(chromium):
    """Opens a report from disk. The test fails if it logs anything, throws, opens a dialog or makes a request."""
    pages, noise = [], []

    def open_report(report, fragment="", width=1440, height=1000, **options):
        page = chromium.new_page(viewport={"width": width, "height": height}, offline=True, **options)
        page.set_default_timeout(20_000)
        pages.append(page)
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(error.stack))
        page.on("dialog", lambda dialog: noise.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url == report.as_uri() or noise.append(request.url))
        page.goto(report.as_uri() + fragment)
        return Viewer(page)

    yield open_report
    for page in pages:
        page.close()
    assert noise == []
