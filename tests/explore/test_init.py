import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import trace_ui
from tests.cli.process import ROOT, contents, one_message, report, trace
from trace_ui.builds.resolve import resolve_build
from trace_ui.commands.init import init
from trace_ui.commands.init_files import blank_scenario, default_build, save_manifest, save_scenario
from trace_ui.errors import TraceError
from trace_ui.explore.inference.arrival import went_astray
from trace_ui.report.progress import Progress
from trace_ui.runner.runner import Runner

NATIVE = """<!doctype html>
<style>[role=tooltip] { display: none; position: absolute; background: #ddd } .tip:hover + * { display: block }</style>
<button onclick="prefs.showModal()">Preferences</button>
<dialog id="prefs"><input aria-label="Name"><button onclick="prefs.close()">Close</button></dialog>
<button popovertarget="help">Help</button><div id="help" popover>Ask us anything.</div>
<div><span class="tip" tabindex="0">Uptime</span><div role="tooltip">Over 30 days</div></div>
<details><summary>Shipping</summary><p>Two days.</p></details>
<button aria-expanded="false"
  onclick="more.hidden = !more.hidden; innerText = more.hidden ? 'Show' : 'Hide'">Show</button>
<p id="more" hidden>The rest.</p>
<button onclick="this.after('nothing to close')">Add</button>
<div id="late" hidden style="position: fixed; bottom: 0; background: gold">An offer</div>
<script>setTimeout(() => (late.hidden = false), 1500)</script>"""


@pytest.fixture(scope="module")
def runner():
    with Runner(1) as started:
        yield started


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "shop/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "shop")
    return tmp_path / "shop"


@pytest.fixture
def start(runner, project):
    """Gives the verified scenarios by name, and all that the command would print."""

    def run(build):
        if build.startswith("<"):
            (project / "page.html").write_text(build)
            build = "page.html"
        out = project / "scenarios"
        starter = init(resolve_build(build), blank_scenario("", None, None, out), out, runner, Progress())
        return {one.scenario.name: one for one in starter.scenarios.values()}, "\n".join(t for t, _ in starter.lines())

    return run


def kinds(verified):
    return {requirement.kind for requirement in verified.scenario.requirements}


def test_it_tells_native_components_apart_and_ignores_what_comes_by_itself(start):
    found, said = start(NATIVE)
    assert found.keys() == {"preferences-dialog", "help-popover", "uptime-tooltip", "shipping-section", "show-section"}
    assert "Broken" not in said
    assert "It ends before" not in said
    assert {"focus-trapped", "focus-returns", "latest-request-wins"} <= kinds(found["preferences-dialog"])
    assert "focus-trapped" not in kinds(found["help-popover"])
    assert "geometry-anchored" in kinds(found["uptime-tooltip"])
    assert found["preferences-dialog"].scenario.targets["dialog"] == "#prefs"


def test_wrapped_triggers_and_popups_and_popups_that_look_alike(start):
    found, said = start("""<!doctype html><style>.popup { position: fixed; top: 40px; background: #ddd }</style>
      <span style="cursor: pointer"><button aria-haspopup="menu" onclick="show('Copy', 8)">Actions</button></span>
      <button onclick="show('Saved', 400)">Save</button><button aria-haspopup="menu">Unwired</button>
      <div id="portal"></div>
      <script>
        const show = (text, x) => (portal.innerHTML = `<div style="display: contents">
          <div role="menu" class="popup" style="left: ${x}px">${text}</div></div>`);
        onkeydown = () => void (portal.innerHTML = "");
      </script>""")
    assert found.keys() == {"actions-menu", "save-menu"}
    assert found["actions-menu"].scenario.fuzz.exclude == ()
    assert 'Skipped "Unwired". Nothing was seen to open' in said


def test_a_menu_may_close_when_the_window_is_resized(start, project):
    found, _ = start("""<!doctype html><button onclick="menu.hidden = !menu.hidden">Edit</button>
      <div id="menu" role="menu" hidden style="position: absolute; background: #ddd">Copy</div>
      <script>onresize = () => (menu.hidden = true)</script>""")
    actions = [{"kind": "click", "target": "trigger"}, {"kind": "wait", "ms": 99}]
    scenario = found["edit-menu"].scenario.as_written() | {
        "actions": [*actions, {"kind": "resize", "width": 800, "height": 500}],
        "requirements": [{"kind": "latest-request-wins", "key": "menu", "optional": True}],
    }
    assert trace_ui.run(scenario, candidate=project / "page.html", frames=False, jobs=1).passed


def test_a_modal_is_reopened_as_soon_as_its_trigger_is_free(start):
    _, said = start("""<!doctype html><button onclick="prefs.showModal()">Preferences</button>
      <dialog id="prefs" oncancel="setTimeout(() => prefs.close(), 300)"><input aria-label="Name"></dialog>""")
    assert "Broken: latest-request-wins" in said


@pytest.mark.parametrize(
    ("build", "kind"),
    [
        ("inspector?bug=stale-timer", "latest-request-wins"),
        ("menu?bug=stale-anchor", "geometry-anchored"),
        ("tooltip?bug=stuck", "latest-request-wins"),
    ],
)
def test_a_fitting_requirement_that_the_page_breaks_is_kept_and_reported(start, build, kind):
    found, said = start(f"{ROOT}/fixtures/{build}")
    assert f"Broken: {kind}" in said
    assert any(kind in kinds(one) for one in found.values())


def test_it_sends_no_write_and_presses_nothing_destructive_and_neither_does_the_run(start, project):
    heard = []
    page = """<!doctype html><button onclick="fetch('/erased')">Delete all</button>
      <button class="btn-danger" onclick="fetch('/erased')">!</button>
      <form action="/erased"><button>Go</button></form> <a href="/erased">Away</a>
      <button onclick="fetch('/seen?at=1', {method: 'POST'}); news.showModal()">News</button>
      <dialog id="news"><button onclick="fetch('/erased')">Close account</button></dialog>
      <button onclick="confirm('Wirklich?') && fetch('/erased')">Los</button>
      <script>fetch("/read-all", {method: "POST"}).catch(() => {})</script>"""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page.encode())

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        found, said = start(f"http://127.0.0.1:{server.server_port}/")
        run = trace(project, "run", "scenarios", "--candidate", "shop@local", "--no-frames")
        server.shutdown()
    assert run.returncode == 0, run.stdout
    assert set(heard) <= {"/", "/favicon.ico"}
    assert re.search(r'Skipped "Delete all".* It may do harm', said)
    assert "It sends POST /read-all, POST /seen" in said
    assert 'kept from sending "POST /read-all"' in said
    assert found.keys() == {"news-dialog"}


def test_the_printed_command_passes_and_then_catches_a_bug(project):
    done = trace(project, "init", ROOT / "fixtures/tabs")
    assert done.stdout.endswith("Next: trace run scenarios --candidate shop@local\n"), done.stdout + done.stderr
    assert trace(project, "run", "scenarios", "--candidate", "shop@local", "--no-frames").returncode == 0
    broken = trace(project, "run", "scenarios", "--candidate", f"{ROOT}/fixtures/tabs?bug=two-selected", "--no-frames")
    assert broken.returncode == 1


def test_a_page_with_nothing_to_find_gets_a_scenario_that_runs(project):
    (project / "index.html").write_text("<h1>Soon</h1>")
    assert "Found nothing that opens" in trace(project, "init").stdout
    assert trace(project, "run", "scenarios", "--candidate", "shop@local", "--no-frames").returncode == 0
    assert report(project / "trace-report")["scenarios"][0]["name"] == "page"


def test_an_unbuilt_app_is_refused_and_nothing_is_written(project):
    (project / "index.html").write_text('<script type="module" src="/src/main.js"></script>')
    before = contents(project)
    assert "could not load the script" in one_message(trace(project, "init", "."))
    assert contents(project) == before


def test_the_default_build(project):
    (project / "index.html").touch()
    assert default_build() == "."
    (project / "package.json").touch()
    with pytest.raises(TraceError, match="Build the app"):
        default_build()
    (project / "dist").mkdir()
    (project / "dist/index.html").touch()
    assert default_build() == "dist"
    save_manifest(resolve_build("dist"))
    assert default_build() == "shop@local"


def test_files_of_the_user_stay_as_they_are(project):
    scenario = blank_scenario("", None, None, project)
    first = save_scenario(scenario, project)
    assert save_scenario(scenario, project) == first
    first.write_text("mine")
    assert save_scenario(scenario, project).name == "scenario-2.scenario.json"
    assert first.read_text() == "mine"

    assert save_manifest(resolve_build("http://localhost:1/"))[0] == "shop@local"
    before = contents(project)
    assert save_manifest(resolve_build("http://localhost:1/")) == ("shop@local", None)
    assert save_manifest(resolve_build("http://localhost:2/"))[0] == "http://localhost:2/"
    assert contents(project) == before


def test_a_credential_in_the_address_is_not_saved(project):
    assert "hunter2" not in str(save_manifest(resolve_build("http://me:hunter2@localhost:1/")))
    assert contents(project) == {}


def test_the_storage_state_is_found_from_the_scenario(project):
    blank = blank_scenario("/settings", "1280x720", project / "auth.json", project / "scenarios")
    written = json.loads(save_scenario(blank, project / "scenarios").read_bytes())
    assert (written["path"], written["viewport"]["width"], written["storageState"]) == (
        "/settings",
        1280,
        "../auth.json",
    )


def test_a_storage_state_works_before_the_folder_for_the_scenarios_exists(project):
    (project / "index.html").write_text("<details><summary>Account</summary>Signed in</details>")
    (project / "auth.json").write_text('{"cookies": [], "origins": []}')
    done = trace(project, "init", ".", "--storage-state", "auth.json", "--out", "tests/ui", "--jobs", 1)
    assert done.returncode == 0, done.stderr


def test_a_page_that_a_script_sends_to_a_sign_in_is_not_tested_under_its_name(project):
    (project / "admin.html").write_text("<h1>Admin</h1><script>setTimeout(() => (location = 'in.html'), 900)</script>")
    (project / "in.html").write_text("<input type=password><details><summary>Help</summary>Ask us</details>")
    (project / "index.html").touch()
    before = contents(project)
    assert "/admin.html sent the browser to /in.html" in one_message(
        trace(project, "init", ".", "--path", "/admin.html")
    )
    assert contents(project) == before


@pytest.mark.parametrize(
    ("path", "landed", "asks_password", "astray"),
    [
        ("/admin/x", "app/login?next=/admin/x", True, True),
        ("/admin/x", "app/", False, True),
        ("/admin", "app/admin/login", False, True),
        ("/#/admin", "app/#/welcome", False, True),
        ("", "app/start", True, True),
        ("/admin", "accounts.example/admin", False, True),
        ("", "app/dashboard", False, False),
        ("/admin", "app/en/admin/users/?page=1", False, False),
        ("/about.html", "app/about#top", False, False),
        ("/login", "app/login", True, False),
        ("/settings/password", "app/settings/password", True, False),
    ],
)
def test_which_redirects_lead_to_another_page(path, landed, asks_password, astray):
    assert went_astray("http://app/", path, f"http://{landed}", asks_password=asks_password) is astray
