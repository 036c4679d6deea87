"""Traces made by Playwright itself, in Python and under its JavaScript runner."""

import json
import re
import shlex
import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from tests.cli.process import PAGE, ROOT, one_message, report, trace
from tests.replay.playwright_page import playwright_page
from trace_ui.builds.server import serve
from trace_ui.driver.chromium.locate import find_browser
from trace_ui.errors import TraceError
from trace_ui.explore.naming import TargetNames
from trace_ui.importing import archive
from trace_ui.importing.selectors import UnsupportedError, target_of

PASSWORD, PIN, COOKIE, TOKEN = "correct horse", "pin-4711", "c00k1e9f8e7d6c5b4a", "t0k3n1a2b3c4d5e6f7"
FORM = """<!doctype html><title>Form</title>
<label>Word <input type=password></label><input type=password id=pin><input placeholder="Your name">
<select><option>A<option value=b>Bee</select><input type=checkbox checked id=on><input type=checkbox id=off>
<ul><li hidden>none<li>one <button>Pick it</button><li>two <button onclick="this.append('!')">Pick it</button></ul>
<iframe srcdoc="<button onclick='this.remove()'>Inside</button>"></iframe>
<button onclick="fetch('me.json').then(r => r.json()).then(me => out.append(me.name))">Load</button><p id=out></p>
"""
SPEC = """import { test, expect } from "@playwright/test";
test("opens", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("button", { name: /open/i }).click();
  await expect(page.locator("#panel")).toBeVisible();
  expect(1).toBe(1);
});
"""


@pytest.fixture(scope="module")
def form(tmp_path_factory):
    folder = tmp_path_factory.mktemp("form")
    (folder / "index.html").write_text(FORM)
    (folder / "me.json").write_text(json.dumps({"name": "Ada", "access_token": TOKEN}))
    with serve(folder) as url, playwright_page("about:blank", locale="de-DE") as page:
        page.context.tracing.start(snapshots=True)
        page.context.add_cookies([{"name": "sid", "value": COOKIE, "url": url}])
        page.set_viewport_size({"width": 700, "height": 500})
        page.goto(url)
        page.get_by_label("word").fill(PASSWORD)
        page.keyboard.press("Tab")
        page.keyboard.type(PIN)
        page.get_by_placeholder("name").press_sequentially("Ada")
        page.wait_for_timeout(200)
        page.locator("select").select_option(label="Bee")
        page.locator("#on").check()
        page.locator("#off").check()
        page.get_by_role("listitem").nth(1).get_by_role("button", name="pick").click()
        page.frame_locator("iframe").get_by_text("insi").click()
        expect(page.frame_locator("iframe").get_by_text("Inside")).to_be_hidden()
        page.get_by_text("Load", exact=True).click()
        page.mouse.wheel(0, 10)
        page.evaluate("1")
        page.locator("//p").click(force=True)
        expect(page.locator("#out")).to_have_text("Ada")
        expect(page.locator("li").last).to_have_text(re.compile(r"two.*!"))
        expect(page.get_by_role("listitem")).to_have_text(["one Pick it", "two Pick it!"])
        expect(page.locator("li")).to_have_count(3)
        expect(page.locator("#pin")).to_have_value(PIN)
        expect(page.locator("select")).not_to_have_value("A")
        expect(page.locator("#on")).to_be_checked()
        expect(page.locator("#off")).to_be_checked()
        expect(page).to_have_url(url)
        expect(page).to_have_title("Form")
        page.context.tracing.stop(path=folder / "form.zip")
    return folder


def test_a_python_test_is_carried_over_without_its_credentials(form, monkeypatch):
    done = trace(form, "import", "form.zip", "--out", "out/form.scenario.json", "--har", "--offline")

    assert done.returncode == 0, done.stderr
    left_out = re.findall(r"Not carried over: (\S+?):? ", done.stdout)
    assert left_out == ["BrowserContext.addCookies", "Frame.evaluateExpression", "Frame.click"]
    written = done.stdout + "".join(path.read_text("utf-8") for path in (form / "out").iterdir())
    assert not [secret for secret in (PASSWORD, PIN, COOKIE, TOKEN) if secret in written]
    scenario = json.loads((form / "out/form.scenario.json").read_bytes())
    assert (scenario["viewport"], scenario["context"]) == ({"width": 700, "height": 500}, {"locale": "de-DE"})
    assert max(action.get("ms", 0) for action in scenario["actions"]) >= 190

    monkeypatch.setenv("TRACE_PASSWORD", PASSWORD)
    monkeypatch.setenv("TRACE_PASSWORD_2", PIN)
    (form / "me.json").unlink()
    (form / "changed.html").write_text(FORM.replace("this.append('!')", "").replace("<title>Form", "<title>Other"))
    trace(form, "run", "out", "--baseline", ".", "--candidate", "changed.html", "--no-frames", "--jobs", "1")
    [result] = report(form / "trace-report")["scenarios"]
    good, changed = ([one["status"] for one in result[side]["requirements"][:10]] for side in ("baseline", "candidate"))
    assert good == ["held"] * 10
    assert [place for place, status in enumerate(changed) if status == "broken"] == [1, 2, 8, 9]


def test_the_documented_commands_catch_a_bug_that_a_javascript_test_passes_on(tmp_path):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist/index.html").write_text(PAGE % 250)
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules", target_is_directory=True)
    (tmp_path / "panel.spec.mjs").write_text(SPEC)
    with serve(tmp_path / "dist") as url:
        use = {"baseURL": url, "viewport": {"width": 320, "height": 200}}
        use["launchOptions"] = {"executablePath": str(find_browser())}
        (tmp_path / "playwright.config.mjs").write_text(f"export default {json.dumps({'use': use})}")
        runner = ["node", "node_modules/@playwright/test/cli.js", "test", "--trace", "on"]
        subprocess.run(runner, cwd=tmp_path, check=True)
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/import.md").read_text("utf-8"), re.DOTALL)[1]

    imported, judged = (trace(tmp_path, *shlex.split(line)[1:]) for line in commands.splitlines())

    assert re.findall(r"Not carried over: (.*):", imported.stdout) == ['Expect "toBe"'], imported.stderr
    assert judged.returncode == 1
    assert "30 px past the right edge" in judged.stdout


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"trace.trace": '{"version": 99}'}, "has trace format 99"),
        ({"../outside": ""}, "outside itself"),
        ({"C:\\outside": ""}, "outside itself"),
        ({"notes.txt": ""}, "holds no test"),
        ({"big": "x" * 2000}, "unpacks to more than"),
    ],
)
def test_an_archive_is_refused(tmp_path, monkeypatch, members, words):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in members.items():
            file.writestr(name, text)

    with pytest.raises(TraceError, match=words):
        archive.read_trace(tmp_path / "a.zip")


def test_damaged_traces_are_named_and_the_rest_of_a_folder_is_written_but_never_twice(form, tmp_path):
    whole = (form / "form.zip").read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "whole.zip").write_bytes(whole)
    with zipfile.ZipFile(tmp_path / "garbled.zip", "w") as file:
        file.writestr("trace.trace", '{"version": 10}\n{"type": "befo')

    message = one_message(trace(tmp_path, "import", ".", "--offline"))

    assert "cut.zip is damaged" in message and "garbled.zip is damaged" in message
    assert [path.name for path in (tmp_path / "scenarios").iterdir()] == ["whole.scenario.json"]
    assert "--overwrite" in one_message(trace(tmp_path, "import", "whole.zip", "--offline"))


@pytest.mark.parametrize(
    "selector",
    ["internal:text=/a.*b/", 'li >> internal:has="b"', "a:visible", "internal:role=tab[selected=true]", "a >> .."],
)
def test_a_locator_that_would_find_something_else_is_not_guessed_at(selector):
    with pytest.raises(UnsupportedError):
        target_of(selector, TargetNames(), str)


def test_two_buttons_that_share_a_menu_raise_no_alarm_on_the_server_of_the_test(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("""<!doctype html>
<button onclick="show(this)">Near</button><button onclick="show(this)" style="margin: 200px">Far</button>
<div role=menu id=menu hidden style="position: fixed; background: teal"><p role=menuitem>Item</p></div>
<script>
const show = (button) => {
  const { left, bottom } = button.getBoundingClientRect();
  Object.assign(menu.style, { left: left + "px", top: bottom + "px" });
  menu.hidden = false;
};
onkeydown = () => { menu.hidden = true };
</script>""")
    with serve(tmp_path / "site") as url, playwright_page("about:blank") as page:
        page.context.tracing.start()
        page.goto(url)
        for name in ("Near", "Far"):
            page.get_by_role("button", name=name).click()
            page.wait_for_timeout(300)
            page.keyboard.press("Escape")
        page.context.tracing.stop(path=tmp_path / "menus.zip")
        trace(tmp_path, "import", "menus.zip")

    judged = trace(tmp_path, "run", "scenarios", "--candidate", "site", "--no-frames")

    assert judged.returncode == 0, judged.stdout
    assert re.search(r"geometry-fits \(menu\) +held", judged.stdout)
