"""A page under Playwright itself, to make the files that Trace reads."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from trace_ui.driver.chromium.locate import find_browser


@contextmanager
def playwright_page(url, **options):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_browser()) as browser,
        browser.new_context(**options) as context,
    ):
        page = context.new_page()
        page.goto(url)
        yield page
