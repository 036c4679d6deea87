import json
import shutil
from urllib.request import urlopen

import pytest

from trace_ui.builds.manifest import load_manifest
from trace_ui.builds.registry import Registry
from trace_ui.builds.resolve import resolve_build
from trace_ui.builds.start import start_build
from trace_ui.builds.urls import join, without_credentials
from trace_ui.errors import TraceError


@pytest.fixture
def project(tmp_path, monkeypatch):
    root = tmp_path / "project"
    (root / "app" / "dist").mkdir(parents=True)
    (root / ".git").mkdir()
    (root / "app/dist/index.html").write_text("home")
    (root / "app/dist/my page.html").write_text("page")
    builds = {"main": {"dir": "dist"}, "flag": {"dir": "dist", "path": "?flag=on"}, "unbuilt": {"dir": "dists"}}
    (root / "app/manifest.json").write_text(json.dumps({"name": "tabs", "builds": builds}))
    monkeypatch.chdir(root)
    Registry.nearest().add(root / "app/manifest.json")
    return root


def front_page(named):
    with start_build(resolve_build(named)) as started, urlopen(started.url) as response:
        return response.read().decode(), started.url.split("/", 3)[3]


def test_each_form_of_build(project):
    assert front_page("tabs@main") == ("home", "")
    assert front_page("tabs@flag") == ("home", "?flag=on")
    assert front_page("app/dist") == ("home", "")
    assert front_page("app/dist/index.html?a=1") == ("home", "?a=1")
    assert front_page("app/dist/my page.html") == ("page", "my%20page.html")
    assert front_page((project / "app/dist/my page.html").as_uri()) == ("page", "my%20page.html")


def test_a_folder_may_have_an_at_sign_in_its_name(project):
    shutil.copytree(project / "app/dist", project / "lib@2")
    assert front_page("lib@2")[0] == "home"


def test_the_registry_moves_with_the_project_and_is_found_from_below(project, monkeypatch):
    assert json.loads((project / ".trace/fixtures.json").read_text()) == {"tabs": "app/manifest.json"}
    moved = shutil.copytree(project, project.parent / "moved")
    (moved / "app/dist/index.html").write_text("moved")
    monkeypatch.chdir(moved / "app")
    assert front_page("tabs@main")[0] == "moved"


def test_another_repository_has_its_own_registry(project, monkeypatch):
    (project / "other/.git").mkdir(parents=True)
    monkeypatch.chdir(project / "other")
    assert Registry.nearest().paths() == {}


@pytest.mark.parametrize(
    ("named", "words"),
    [
        ("tabs@mian", 'Did you mean "tabs@main"?'),
        ("tab@main", 'Did you mean "tabs@main"?'),
        ("tabs", 'Did you mean "tabs@'),
        ("zzzzzzzz@qqq", "trace fixtures add"),
        ("app/dits", "Did you mean"),
        ("localhost:5173", 'Did you mean "http://localhost:5173"?'),
        ("ftp://localhost/", "http or https"),
        ("http://localhost:port/", "http or https"),
        ("app/manifest.json", "trace fixtures add"),
        ("tabs@unbuilt", 'Did you mean "dist"?'),
        ("", "Unknown build"),
        ("x" * 5000, "Unknown build"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unknown_build_gets_a_remedy(project, named, words):
    with pytest.raises(TraceError) as caught:
        front_page(named)
    assert words in str(caught.value)


def test_a_manifest_that_has_gone_is_named(project):
    (project / "app/manifest.json").unlink()
    with pytest.raises(TraceError, match="no longer at"):
        resolve_build("tabs@main")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ({}, 'give "dir", "url", "command" or "git"'),
        ({"dri": "a"}, 'builds.main.dri: unknown field. Did you mean "dir"?'),
        ({"dir": "a", "url": "http://localhost/"}, "goes alone"),
        ({"url": "localhost:5173"}, "http or https"),
        ("dist", "should be an object"),
    ],
)
def test_a_wrong_manifest_is_refused(tmp_path, source, words):
    (tmp_path / "m.json").write_text(json.dumps({"name": "a", "builds": {"main": source}}))
    with pytest.raises(TraceError) as caught:
        load_manifest(tmp_path / "m.json")
    assert words in str(caught.value)


def test_credentials_stay_out_of_the_label():
    build = resolve_build("http://ann:p@ss@localhost:1/app?tab=2&access_token=abc#x")
    assert build.label == "http://localhost:1/app?tab=2&access_token=[hidden]#x"
    assert (
        without_credentials("http://h/?author=ann&design=new&key=k") == "http://h/?author=ann&design=new&key=[hidden]"
    )
    assert without_credentials("see http://localhost/@vite/client") == "see http://localhost/@vite/client"


@pytest.mark.parametrize(
    ("url", "path", "joined"),
    [
        ("http://h/", "?a=1", "http://h/?a=1"),
        ("http://h/app?a=1", "/b.html?c=2#d", "http://h/app/b.html?a=1&c=2#d"),
        ("http://h/app/", "b/", "http://h/app/b/"),
    ],
)
def test_join(url, path, joined):
    assert join(url, path) == joined
