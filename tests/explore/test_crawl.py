"""Finding an app's pages and components, in a real browser."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from trace_ui.builds.resolve import resolve_build
from trace_ui.commands.init_files import blank_scenario
from trace_ui.errors import TraceError
from trace_ui.explore.crawling.hunt import Hunt
from trace_ui.explore.crawling.links import path_in_build, template_of
from trace_ui.explore.crawling.site import HARMFUL, ONLY_OFFLINE, SIGN_IN, Site
from trace_ui.explore.inference.components import Page
from trace_ui.runner.crawl import Crawl
from trace_ui.runner.runner import Runner

HEAD = """<!doctype html><meta charset="utf-8"><style>.over { position: absolute; background: #ddd; margin: 0 }</style>
<script>onkeydown = ({ key }) => {
  if (key === "Escape") for (const one of document.querySelectorAll(".shuts")) one.hidden = true;
}</script>"""


@pytest.fixture(scope="module")
def runner():
    with Runner(1) as started:
        yield started


@contextmanager
def serving(page_at):
    """Gives the address, and the requests that reached it."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(f"{self.command} {self.path}")
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write((HEAD + page_at(self.path)).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", heard
        server.shutdown()


@pytest.fixture
def crawl(runner):
    """Gives the site, its components by name, and the requests that reached the server."""

    def run(pages, *, roams=False, viewport=None):
        page_at = pages if callable(pages) else lambda _: pages
        with serving(page_at) as (url, heard), runner.batch([resolve_build(url)]) as batch:
            site = Site(Page(url, blank_scenario("", viewport, None, Path()), Path()), roams=roams)
            replays, found = Crawl(batch, Path(), block_writes=True), []
            while following := site.next_errand():
                errand, scenario, visit = following
                found += site.learn(errand, replays.visit(scenario, visit).result())
        return site, {one.component.trigger.title: one for one in found if one.component}, heard

    return run


def kinds(found):
    return {name: one.component.kind for name, one in found.items()}


def test_components_are_told_by_what_happens_and_share_one_load(crawl):
    _, found, heard = crawl("""
      <input aria-label="Team" readonly onclick="teams.hidden = !teams.hidden">
      <ul id="teams" class="over shuts" hidden><li><a href="#w">Web</a><li><a href="#o">Ops</a></ul>
      <input aria-label="Due" onclick="days.hidden = false">
      <div id="days" class="over shuts" hidden>May <button>1</button><button>2</button></div>
      <input aria-label="Find" oninput="setTimeout(() => (hits.hidden = !value), 300)">
      <div id="hits" class="over shuts" hidden>apple</div>
      <input type="search" aria-label="Filter" oninput="rows.innerHTML = '<li>Ann'"><ul id="rows"><li>Ann<li>Bo</ul>
      <input aria-label="Herb" role="combobox" onfocus="herbs.hidden = false"
        oninput="herbs.hidden = !'basil'.startsWith(value)">
      <div id="herbs" role="listbox" class="over shuts" hidden>Basil</div>
      <button onclick="note.hidden = false; setTimeout(() => (note.hidden = true), 250)">Copy</button>
      <div id="note" class="over" style="bottom: 9px" hidden>Copied</div>
      <button onclick="veil.hidden = false">Rename</button>
      <div id="veil" class="shuts" hidden style="position: fixed; inset: 0; background: #0006">
        <div class="over" style="inset: 30%">New name <input></div></div>
      <label for="d" style="cursor: pointer">☰</label><input id="d" type="checkbox" hidden>
      <style>nav { position: fixed; inset: 0 auto 0 -240px; width: 240px; background: #ddd }
        :checked ~ nav { left: 0 } :checked ~ #o { position: fixed; inset: 0; background: #0006 }</style>
      <label id="o" for="d"></label><nav><a href="#a">Home</a></nav>""")
    assert kinds(found) == {
        "Team": "menu",
        "Due": "popover",
        "Find": "suggestions",
        "Herb": "suggestions",
        "Copy": "toast",
        "Rename": "dialog",
        "☰": "drawer",
    }
    assert found["☰"].component.closers == ["button"]
    assert heard.count("GET /") == 1


def test_a_menu_above_a_long_table_and_a_dialog_below_it(crawl):
    _, found, heard = crawl("""<button onclick="menu.hidden = !menu.hidden">Account</button>
      <div id="menu" role="menu" class="over" hidden>Profile</div><div id="rows"></div>
      <footer>The end <dialog id="edit">Row <input></dialog></footer>
      <script>rows.innerHTML = Array.from({ length: 5000 }, (_, n) =>
        `<p>${"<span>cell </span>".repeat(4)}<button onclick="edit.showModal()">Edit ${n}</button></p>`).join("")
      </script>""")
    assert kinds(found) == {"Account": "menu", "Edit 0": "dialog"}
    assert heard.count("GET /") == 1


def test_what_a_refused_write_brings_up_is_no_component_and_nothing_is_written(crawl):
    _, found, heard = crawl(
        """<button onclick="fetch('/folders', {method: 'POST'}).catch(() => error.showModal())">New folder</button>
        <dialog id="error">Network error</dialog>
        <button onclick="fetch('/seen', {method: 'POST'}); news.showModal()">News</button>
        <dialog id="news"><details><summary>Older</summary><p>Nothing</p></details></dialog>""",
        roams=True,
        viewport="400x600",
    )
    assert kinds(found) == {"News": "dialog", "Older": "section"}
    assert {one.url for one in found["News"].blocked} == {"/seen"}
    assert [request for request in heard if request.startswith("POST")] == []


def test_in_a_folder_what_looks_harmful_is_tried_offline_and_kept_only_if_it_sends_nothing(runner, tmp_path):
    with serving(lambda _: "") as (url, heard):
        (tmp_path / "index.html").write_text(f"""<!doctype html><link rel="icon" href="data:,">
          <button onclick="ask.showModal()">Delete project</button>
          <button onclick="fetch('{url}erased'); new Image().src = '{url}seen'; done.showModal()">Delete all</button>
          <button onclick="new WebSocket('ws{url[4:]}erase')">Purge</button>
          <dialog id="ask">Are you sure?</dialog><dialog id="done">All gone</dialog>""")
        with runner.batch([resolve_build(tmp_path)]) as batch:
            replays, found = Crawl(batch, Path(), block_writes=True), []
            page = Page(batch.builds[0].url, blank_scenario("", None, None, Path()), Path())
            site = Site(page, roams=False, dares=replays.has_no_server)
            while following := site.next_errand():
                found += site.learn(following[0], replays.visit(*following[1:]).result())
        with runner.batch([resolve_build(url)]) as batch:
            assert not Crawl(batch, Path()).has_no_server
    assert [one.component.trigger.words for one in found if one.component] == ["Delete project"]
    assert {one.why for one in site.skipped()} == {ONLY_OFFLINE}
    assert set(heard) <= {"GET /"}


def test_it_follows_links_and_a_template_costs_one_page(crawl):
    def page_at(path):
        if path == "/":
            rows = "".join(f'<li><a href="/rows/{n}">Row {n}</a>' for n in range(300))
            posts = "".join(f'<dd><a href="/posts/{word}">{word}</a>' for word in "abcdefghijklmnopqrstuvwxyz")
            return f"""<ul>{rows}</ul><dl>{posts}</dl><a href="/story/a">Story</a> <a href="/logout">Bye</a>
              <a href="/guide.pdf">Guide</a> <iframe src="/framed"></iframe>
              <button onclick="history.pushState(0, '', '/settings')">Settings</button>"""
        if path.startswith("/story"):
            return f'<article>More <a href="{path}a">Next</a></article>'
        name = path.split("/")[1]
        return f"<main><details><summary>About {name}</summary><p>Words</p></details></main>"

    site, found, heard = crawl(page_at, roams=True, viewport="400x600")
    paths = [page.path for page in site.pages]
    assert sorted(paths) == ["/", "/framed", "/posts/a", "/rows/0", "/settings", "/story/a"]
    assert found.keys() == {"About rows", "About posts", "About framed", "About settings"}
    assert [(one.name, one.why) for one in site.skipped()] == [("Bye", HARMFUL)]
    assert not {"GET /logout", "GET /guide.pdf", "GET /rows/1", "GET /posts/c", "GET /story/aaa"} & set(heard)


def test_it_goes_into_popups_and_tabs_and_tries_a_phone(crawl):
    _, found, _ = crawl(
        """<style>#burger { display: none } @media (width < 500px) { #burger { display: inline } }</style>
        <button id="burger" popovertarget="links">Links</button><div id="links" popover>Home</div>
        <button onclick="file.hidden = !file.hidden">File</button>
        <div id="file" role="menu" class="over shuts" hidden>
          <div role="menuitem" aria-haspopup="menu" onmouseenter="recent.hidden = false">Recent</div>
          <div id="recent" role="menu" class="over shuts" style="left: 100%" hidden>notes</div></div>
        <p role="tablist" style="margin-top: 99px" onclick="for (const tab of children) {
            tab.ariaSelected = tab === event.target; window[tab.name].hidden = tab !== event.target }">
          <button role="tab" name="one" aria-selected="true">One</button><button role="tab" name="two">Two</button></p>
        <div id="one" role="tabpanel">First</div>
        <div id="two" role="tabpanel" hidden><details><summary>Advanced</summary><p>More</p></details></div>""",
        roams=True,
    )
    assert {name: (one.component.kind, one.page.where) for name, one in found.items()} == {
        "File": ("menu", ""),
        "Two": ("tabs", ""),
        "Recent": ("menu", 'in "File"'),
        "Advanced": ("section", 'in "Two"'),
        "Links": ("popover", "at a phone's width"),
    }
    hunt = Hunt(found["Recent"], 1, [])
    anchored = [
        one for one in (hunt.scenario, *hunt.scripts) if "geometry-anchored" in {r.kind for r in one.requirements}
    ]
    assert hunt.scenario in anchored
    assert "resize" not in {action.kind for one in anchored for action in one.actions}


def test_targets_leave_out_generated_classes_paths_and_values(crawl):
    _, found, _ = crawl("""
      <div><span>North</span><div><input role="combobox" aria-label="Selected North. Region" style="width: 2px;
        padding: 0; border: 0" oninput="regions.hidden = !value"></div></div>
      <div data-layer="list"><div class="Menu_root__xKzQw kDhXyz _menu_kqzvb" hidden
        style="position: absolute; background: #ddd">South</div></div>
      <script>const regions = document.querySelector(".kDhXyz")</script>""")
    [select] = (one.component for one in found.values())
    assert select.trigger.way.locator == {"label": "Region"}
    assert select.way.locator == {"css": '[data-layer="list"] > div'}


def test_a_sign_in_form_in_place_of_the_app_is_noticed(crawl):
    site, _, _ = crawl('<form><input aria-label="User"><input type="password"><button>Sign in</button></form>')
    assert site.behind_sign_in
    assert SIGN_IN in [one.why for one in site.skipped()]


def test_a_blank_page_cannot_be_tested(crawl):
    with pytest.raises(TraceError, match="stayed blank"):
        crawl('<div id="root"></div>')


@pytest.mark.parametrize(
    ("build", "link", "path"),
    [
        ("http://app/", "http://app/a/b/?x=1#top", "/a/b/?x=1"),
        ("http://app/admin/", "http://app/shop", "/../shop"),
        ("http://app/lab?token=t", "http://app/lab/tree?token=t", "/tree"),
        ("http://app/index.html", "http://app/index.html#/users", "/#/users"),
        ("http://app/", "http://app/reset?token=abc", None),
        ("http://app/", "http://app:81/", None),
    ],
)
def test_a_link_as_a_path_in_the_build(build, link, path):
    assert path_in_build(build, link) == path


def test_which_addresses_are_of_one_template():
    alike = [("/a/1?page=2", "/a/77?page=3"), ("/#/u/3f2a9c1d", "/#/u/00ff00aa11"), ("/", "/index.html")]
    apart = [("/a", "/b"), ("/?view=list", "/?view=map"), ("/#/a", "/#/b"), ("/v1/a", "/v2/a")]
    assert [template_of(one) == template_of(other) for one, other in alike + apart] == [True] * 3 + [False] * 4


def owed(subject):
    return {one.kind for one in Hunt(subject, 1, []).scenario.requirements}


def test_a_popup_owes_what_its_behaviour_promises_and_not_what_it_only_claims(crawl):
    _, found, _ = crawl("""
      <button onclick="info.hidden = !info.hidden">Info</button>
      <div id="info" role="dialog" aria-modal="true" class="over shuts" hidden>Some words</div>
      <button onclick="far.hidden = !far.hidden">People</button>
      <ul id="far" class="over shuts" style="left: 600px" hidden><li><a href="#a">Ann</a><li><a href="#b">Bo</a></ul>
      <button onclick="off.hidden = !off.hidden">Sort</button>
      <div id="off" role="menu" class="over shuts" style="left: 600px" hidden>By name</div>
      <button aria-expanded="false" onclick="ariaExpanded = !(sub.hidden = !sub.hidden)">Shop</button>
      <ul id="sub" role="menu" hidden><li>Orders</ul>""")
    assert kinds(found) == {"Info": "popover", "People": "menu", "Sort": "menu", "Shop": "section"}
    assert "focus-trapped" not in owed(found["Info"])
    assert "geometry-anchored" in owed(found["Sort"]) - owed(found["People"])
    assert "Escape" not in [rule.on.key for rule in Hunt(found["Shop"], 1, []).scenario.requests]


def test_a_shown_icon_the_next_tip_and_a_neighbouring_tab_are_not_taken_for_more(crawl):
    _, found, _ = crawl("""<style>#arrow { display: none } button:hover ~ #arrow { display: block }</style>
      <p><button>Slide</button><i id="arrow" class="over" style="left: 500px"><svg width="20" height="20"/></i></p>
      <p><button onclick="document.querySelector('aside').innerHTML = (window.odd = !window.odd) ?
        '<kbd>Ctrl</kbd>' : '<b>Drag</b>'">Next tip</button></p><aside>Welcome</aside>
      <p><button onclick="const n = (window.n = (window.n ?? 0) + 1); hint.innerHTML = n % 2 ?
        `<kbd style='margin-left: ${40 * n}px'>Key</kbd>` : 'Words'">Next hint</button></p><p id="hint">Hints</p>
      <p><button onclick="text.innerHTML = text.children.length ? 'Hi' : '<ol class=list><li>Hi</ol>'">List</button></p>
      <div id="text" contenteditable>Hi</div>
      <div><button onclick="one.hidden = true; two.hidden = false">Data</button></div>
      <div id="one"><button aria-expanded="false" onclick="more.hidden = !more.hidden">More</button>
        <p id="more" hidden>Words</p></div><section id="two" hidden>Rows</section>""")
    assert kinds(found) == {"More": "section"}
    assert found["More"].component.rival is None


def test_a_select_under_its_value_an_icon_that_turns_and_a_layer_over_a_whole_app_are_found(crawl):
    _, found, _ = crawl("""<style>.fill { position: absolute; inset: 0 }
      [aria-expanded]::after { content: "\\f105" } [aria-expanded=true]::after { content: "\\f107" }</style>
      <div class="fill"><div class="fill">
        <div style="position: relative; width: 160px" onclick="sizes.hidden = !sizes.hidden">
          <input role="combobox" aria-label="Size" readonly><span class="fill">Small</span></div>
        <div id="sizes" role="listbox" class="over shuts" hidden>Large</div>
        <button aria-expanded="true" onclick="ariaExpanded = !(parts.hidden = !parts.hidden)">Parts</button>
        <p id="parts">Bolts</p><button onclick="layer.hidden = false">Order</button></div>
      <div id="layer" class="fill shuts" style="background: #0006" hidden>
        <div class="over" style="inset: 30%">Name <input></div></div></div>""")
    assert kinds(found) == {"Size": "menu", "Parts": "section", "Order": "dialog"}


def test_a_link_that_fills_a_dialog_is_no_page_and_a_versioned_class_names_a_popup(crawl):
    site, found, _ = crawl(
        """<a href="/part" data-toggle="sheet" onclick="sheet.hidden = false; return false">Edit</a>
        <a href="/next" data-toggle="nothing">Next</a><div class="ui5-sheet over shuts" hidden>Words</div>
        <script>const sheet = document.querySelector(".ui5-sheet")</script>""",
        roams=True,
        viewport="400x600",
    )
    assert "/part" not in {page.path for page in site.pages}
    assert found["Edit"].component.way.locator == {"css": ".ui5-sheet"}


@pytest.mark.parametrize(("count", "item"), [(3, "button"), (1200, None)])
def test_nothing_is_chosen_from_a_list_too_long_to_measure(crawl, count, item):
    _, found, _ = crawl(f"""<button popovertarget="all">All</button>
        <div id="all" popover style="max-height: 200px">{"<p><button>One</button>" * count}</div>""")
    assert found["All"].component.panel.around.item == item


@pytest.mark.parametrize(("on_press", "owed"), [("", False), ("list.hidden = true", True)])
def test_a_menu_may_ignore_a_second_press_but_not_close_and_reopen(crawl, on_press, owed):
    _, found, _ = crawl(f"""<button aria-haspopup="menu" onpointerdown="{on_press}"
        onclick="list.hidden = false; ariaExpanded = true">Sort</button>
        <div id="list" role="menu" class="over shuts" hidden><p role="menuitem">Name</div>""")
    states = {rule.state for rule in Hunt(found["Sort"], 1, []).scenario.requests if rule.on.kind == "click"}
    assert states == {"toggle" if owed else "open"}


@pytest.mark.parametrize(("overflow", "pinned"), [("auto", False), ("visible", True)])
def test_a_dialog_that_fits_for_now_may_later_be_scrolled_to(crawl, overflow, pinned):
    _, found, _ = crawl(f"""<button onclick="layer.hidden = false">Code</button>
        <div id="layer" class="shuts" style="position: fixed; inset: 0; overflow: {overflow}; background: #0008" hidden>
        <div style="background: #fff; margin: 40px; height: 400px">Words</div></div>""")
    assert found["Code"].component.panel.around.pinned == pinned


def test_the_list_of_a_field_need_not_be_beside_the_arrow_that_opens_it(crawl):
    _, found, _ = crawl("""<input id="field" style="width: 400px" readonly onfocus="readOnly = false">
        <button aria-haspopup="listbox" onclick="list.hidden = false; field.focus()">Show</button>
        <div id="list" role="listbox" class="over shuts" hidden><p role="option">Apple</div>""")
    assert "geometry-anchored" not in {one.kind for one in Hunt(found["Show"], 1, []).scenario.requirements}


def test_a_section_whose_place_another_element_takes_has_no_rival(crawl):
    _, found, _ = crawl("""<div><button id="one" aria-expanded="false">One</button><div>_</div></div>
      <div><button id="two" aria-expanded="false">Two</button><div>_</div></div>
      <script>onclick = ({ target }) => {
        const opens = target.ariaExpanded === "false";
        document.querySelector("[role=region]")?.remove();
        for (const one of document.querySelectorAll("button")) one.ariaExpanded = opens && one === target;
        if (opens) target.insertAdjacentHTML("afterend", `<div role=region aria-labelledby=${target.id}>Hi</div>`);
      }</script>""")
    assert {one.component.rival for one in found.values()} == {None}


@pytest.mark.parametrize("address", ["/picker", "/?picker"])
def test_a_window_that_a_script_opens_is_not_visited_without_its_opener(crawl, address):
    opens = f"""<button onclick="open('{address}', 'picker')">Pick</button>"""
    site, _, _ = crawl(
        lambda path: opens if path == "/" else "<a href='/next-month'>Next</a>", roams=True, viewport="400x600"
    )
    assert [page.path for page in site.pages] == ["/"]


def test_a_nameless_panel_goes_by_its_dialog_and_a_nameless_control_by_its_field(crawl):
    _, found, _ = crawl("""<div aria-haspopup="dialog" onclick="layer.hidden = false" tabindex="0">
        <input placeholder="Day" disabled style="pointer-events: none"></div>
      <div id="layer" class="shuts" hidden><div><div role="dialog" style="position: fixed; inset: 0">
        <div class="over" style="inset: 0; opacity: 0.5"></div><div class="over" style="inset: 30%"><b>May</b></div>
      </div></div></div>""")
    assert found["Day"].component.way.locator == {"css": '[role="dialog"] > div:nth-of-type(2)'}


def test_a_button_that_comes_with_the_pointer_a_watermark_and_a_row_are_no_popups(crawl):
    _, found, _ = crawl("""<style>#code:not(:hover) div { display: none }</style>
      <div id="code" tabindex="0" style="cursor: pointer">Code<div class="over"><button>Copy</button></div></div>
      <details style="margin-top: 99px"><summary>Rules</summary><b style="position: absolute; right: 0">#7</b>
        <p>Some words</p></details><button onclick="last.hidden = !last.hidden">All</button>
      <div><p class="row">A<p class="row">B<p class="row">C<p class="row">D<p class="row" id="last" hidden>E</div>""")
    assert kinds(found) == {"Rules": "section"}
