"""Playwright tests as a team would write them. Each is named after its app or its real bug, and passes on the bug."""

from playwright.sync_api import Page, expect

PASSWORD = "trial-pass-1"


def django_admin(page: Page, url: str) -> None:
    page.goto(url + "admin/shop/book/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.locator("#searchbar").fill("Book 3")
    page.locator("#searchbar").press("Enter")
    expect(page.locator("#result_list")).to_contain_text("Book 3")
    page.get_by_role("link", name="Add book").click()
    page.get_by_label("Title").first.fill("Emma")
    page.locator(".select2-selection").click()
    page.get_by_role("option", name="Jane Austen").click()
    expect(page.locator(".select2-selection")).to_contain_text("Jane Austen")


def jupyterlab(page: Page, url: str) -> None:
    page.goto(url)
    page.locator(".jp-Launcher").wait_for()
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    page.locator(".jp-DirListing-item").first.dblclick()
    expect(page.locator(".jp-Cell .cm-content").first).to_be_visible(timeout=30_000)


def streamlit(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_test_id("stSelectbox").locator("[data-baseweb=select]").click()
    page.get_by_role("option", name="South").click()
    expect(page.get_by_text("Region is South")).to_be_visible()
    page.get_by_role("textbox", name="Customer").fill("Ada")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Compute").click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("Ada in South: 42", timeout=30_000)


def vite_mantine_msw(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="Invite").click()
    page.get_by_role("textbox", name="Name").fill("Linus")
    page.locator(".mantine-Modal-content .mantine-Select-input").click()
    page.get_by_role("option", name="Admin").click()
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_role("cell", name="Linus")).to_be_visible()


def svelte_bits(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="New task").click()
    page.get_by_label("Title").fill("Water the plants")
    page.locator("[data-select-trigger]").click()
    page.get_by_role("option", name="Urgent").click()
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("listitem").filter(has_text="Water the plants")).to_have_count(1)


def flask_htmx(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_placeholder("Search").press_sequentially("grace", delay=60)
    expect(page.locator("#rows tr")).to_have_count(5)
    page.get_by_role("button", name="New contact").click()
    page.get_by_label("Name").fill("Barbara Finch")
    page.locator("#save").click()
    expect(page.locator("#editor")).to_be_hidden()


def headlessui_focus_not_returned(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button").click()
    expect(page.get_by_role("button", name="Done")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def radix_page_frozen(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="Project").click()
    page.get_by_role("menuitem", name="Archive").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def radix_exit_flash(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def react_tiny_popover_resize_overflow(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="Delivery").click()
    expect(page.get_by_text("Orders ship")).to_be_visible()
    page.set_viewport_size({"width": 640, "height": 600})
    expect(page.get_by_text("Orders ship")).to_be_visible()


def primevue_select_error_on_resize(page: Page, url: str) -> None:
    page.goto(url)
    page.set_viewport_size({"width": 500, "height": 600})
    page.locator(".p-select").click()
    expect(page.get_by_role("listbox")).to_be_visible()


def shoelace_hoisted_dropdown_off_screen(page: Page, url: str) -> None:
    page.goto(url)
    page.locator("#open").click()
    expect(page.locator(".dropdown__panel")).to_be_visible()


def v_tooltip_popover_first_frame_misplaced(page: Page, url: str) -> None:
    page.goto(url)
    page.locator("#share").click()
    expect(page.locator(".popover-inner")).to_be_visible()
