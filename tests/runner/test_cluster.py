import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest

import trace_ui
from tests.commands.searching import PAGE, all_ended, eventually, findings, read, renderers, write_site
from tests.installed import need
from trace_ui.commands.fuzz import Fuzz, fuzz
from trace_ui.recording import store
from trace_ui.report.progress import Progress
from trace_ui.runner import cluster_files
from trace_ui.scenario.browsers import ENGINES


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler's address, and two workers. They work in a folder that holds no build."""
    folder = tmp_path_factory.mktemp("dask")

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", "s.json", "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".") for _ in range(2)]
        eventually(lambda: (folder / "s.json").exists() and (folder / "s.json").read_text().endswith("}"))
        address = read(folder / "s.json")["address"]
        from distributed import Client

        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


class Saboteur(Progress):
    """Acts once, beside the campaign, from its first session on. Holding it up could leave nothing to sabotage."""

    def __init__(self, act):
        self.act, self.acting = act, None

    def advance(self, units=1):
        self.acting = self.acting or ThreadPoolExecutor(1).submit(self.act)


def campaign(folder, out, progress=None, **where):
    job = Fuzz(folder / "s.json", candidate=folder / "site", out=folder / out, sessions=10, max_candidates=3, **where)
    fuzz(job, progress or Progress())
    return findings(folder / out)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = write_site(tmp_path_factory.mktemp("project"))
    found = campaign(folder, "local", jobs=1)
    assert found[0]["failures"]
    return folder, found


def test_workers_replay_in_the_engine_of_each_scenario(dask, tmp_path):
    write_site(tmp_path, "<p>Hi")
    scenario = {"actions": [], "requirements": [{"kind": "no-errors"}]}
    given = {"browser": list(map(need, ENGINES)), "frames": False, "out": tmp_path / "out", "cluster": dask[0]}
    result = trace_ui.run(scenario, candidate=tmp_path / "site", **given)
    made_by = {store.load(tmp_path / "out", one.candidate.recording).capture.browser for one in result.scenarios}
    assert result.passed and len(made_by) == len(ENGINES)


def test_a_browser_crash_costs_a_retry_and_more_workers_change_nothing(local):
    def workers():
        return [one for one in psutil.Process().children() if "trace_ui.runner.worker_process" in one.cmdline()]

    def crash():
        for renderer in eventually(lambda: renderers(workers()[0].pid)):
            with suppress(psutil.NoSuchProcess):
                renderer.kill()

    saboteur = Saboteur(crash)
    assert campaign(local[0], "crashed", saboteur, jobs=2) == local[1]
    saboteur.acting.result(timeout=0)


def test_exploring_on_a_cluster_finds_what_one_browser_does(dask, tmp_path):
    (tmp_path / "index.html").write_text("""<!doctype html><button onclick="menu.hidden = !menu.hidden">File</button>
      <div id="menu" role="menu" hidden style="position: fixed; top: 30px; width: 120vw; background: teal">Go</div>""")
    here, there = (
        trace_ui.explore(candidate=tmp_path, sessions=4, **where) for where in ({"jobs": 1}, {"cluster": dask[0]})
    )
    assert here.failures
    assert (there.components, there.failures, there.actions) == (here.components, here.failures, here.actions)


def test_run_ships_its_build_files_and_secrets_and_gets_the_same_frames(dask, tmp_path, monkeypatch):
    monkeypatch.setenv("WORD", "only-set-here")
    actions = [{"kind": "type", "target": "field", "text": {"env": "WORD"}}, {"kind": "click", "target": "more"}]
    page = PAGE + '<input type="password" data-trace-id="field">'
    write_site(tmp_path, page, actions=actions, targets={"more": "#more"}, storageState="state.json")
    (tmp_path / "state.json").write_text(json.dumps({"cookies": [], "origins": []}))
    for out, cluster in (("here", None), ("there", dask[0])):
        assert trace_ui.run(
            tmp_path / "s.json", candidate=tmp_path / "site", out=tmp_path / out, cluster=cluster
        ).passed
    for report in ("report.json", "report.html"):
        assert (tmp_path / "here" / report).read_bytes() == (tmp_path / "there" / report).read_bytes()
    assert not any(psutil.Process(worker.pid).children() for worker in dask[1])


def test_a_cluster_finds_the_same_although_a_worker_is_killed(dask, local):
    address, workers = dask
    orphans = []

    def kill():
        busy = eventually(lambda: next((worker for worker in workers if renderers(worker.pid)), None))
        orphans.extend(psutil.Process(busy.pid).children(recursive=True))
        busy.kill()

    assert campaign(local[0], "cluster", Saboteur(kill), cluster=address) == local[1]
    assert orphans
    eventually(lambda: all_ended(orphans), 20)


def test_an_address_that_is_none_is_named(tmp_path):
    with pytest.raises(trace_ui.TraceError, match="No Dask scheduler answered at pigeon://"):
        trace_ui.fuzz(write_site(tmp_path) / "s.json", candidate=tmp_path / "site", cluster="pigeon://127.0.0.1:1")


@pytest.mark.skipif(sys.platform == "win32", reason="makes links")
def test_only_what_could_be_served_is_shipped_and_only_up_to_a_limit(tmp_path, monkeypatch):
    site = write_site(tmp_path) / "site"
    (site / ".env.local").write_text("KEY=1")
    (site / "outside.json").symlink_to(tmp_path / "s.json")
    (site / "loop").symlink_to(site)
    (site / "alias.html").symlink_to(site / "index.html")
    assert set(cluster_files.pack_folder(site)) == {"index.html", "alias.html"}
    monkeypatch.setattr(cluster_files, "MAX_FILES", 1)
    with pytest.raises(trace_ui.TraceError, match="too large"):
        cluster_files.pack_folder(site)


def test_an_upload_goes_to_the_workers_and_keeps_its_path(tmp_path, dask):
    (tmp_path / "a.txt").write_text("a")
    page = """<!doctype html><input type="file" data-trace-id="file" onchange="throw Error(files[0].name)">"""
    actions = [{"kind": "upload", "target": "file", "files": "a.txt"}]
    write_site(tmp_path, page, actions=actions, requirements=[{"kind": "no-errors"}])
    _, [saved] = campaign(tmp_path, "out", cluster=dask[0])
    assert saved["actions"] == [{**actions[0], "files": "../../a.txt"}]
