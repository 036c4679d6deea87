"""The loop that a Playwright user would write: run the clock, read rectangles and take a screenshot, for every frame.

python corpus/benchmarks/speed/playwright_loop.py BROWSER PAGE CLICKS OUT
"""

import json
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

RECTANGLES = "[...document.querySelectorAll('[data-trace-id]')].map((one) => one.getBoundingClientRect().toJSON())"


def main(executable: str, site: str, clicks: int, out: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-background-networking"])
        page = browser.new_page(viewport={"width": 960, "height": 600})
        page.clock.install(time=0)
        page.goto(Path(site).as_uri())
        page.clock.pause_at(60)
        rectangles = []
        for frame in range(clicks * 60):
            if frame % 60 == 0:
                page.click("[data-trace-id=shuffle]")
            page.clock.run_for(17 if frame % 3 else 16)
            rectangles.append(page.evaluate(RECTANGLES))
            page.screenshot(path=out / f"{frame}.png")
        (out / "rectangles.json").write_text(json.dumps(rectangles), "utf-8")
        browser.close()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]))
