import subprocess
import sys
from urllib.request import urlopen

import pytest

from trace_ui.builds.manifest import Source
from trace_ui.builds.resolve import Build
from trace_ui.builds.start import start_build
from trace_ui.errors import TraceError

BUILD = """
import os, shutil
open(os.environ["BUILD_LOG"], "a").write("x")
os.mkdir("dist")
if os.environ.get("FAIL"):
    exit(1)
shutil.copy("page.html", "dist/index.html")
"""


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("BUILD_LOG", str(tmp_path / "log"))
    root = tmp_path / "my repo"
    (root / "web").mkdir(parents=True)
    (root / "web/build.py").write_text(BUILD)
    git(root, "init", "--initial-branch=main")
    for version in ("v1", "v2"):
        (root / "web/page.html").write_text(version)
        git(root, "add", ".")
        git(root, "commit", "-m", version)
        git(root, "tag", "-a", version, "-m", version)
    (root / "web/page.html").write_text("uncommitted")
    return root


def page_at(root, ref):
    source = Source(git=ref, build=f'"{sys.executable}" build.py', dir="dist")
    with start_build(Build("app@old", source, root / "web")) as started, urlopen(started.url) as response:
        return response.read().decode()


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_each_commit_is_built_once_and_the_repository_is_untouched(repository, monkeypatch):
    # As inside a git hook.
    monkeypatch.setenv("GIT_DIR", str(repository / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(repository / ".git/index"))
    before = contents(repository)
    assert [page_at(repository, ref) for ref in ("v1", "main", "HEAD~1", "v2")] == ["v1", "v2", "v1", "v2"]
    assert (repository.parent / "log").read_text() == "xx"
    assert contents(repository) == before


def test_a_failed_build_is_not_cached(repository, monkeypatch):
    monkeypatch.setenv("FAIL", "1")
    with pytest.raises(TraceError, match="exit code 1"):
        page_at(repository, "v1")
    monkeypatch.delenv("FAIL")
    assert page_at(repository, "v1") == "v1"


def test_a_shallow_clone_with_only_the_remote_branch(repository, tmp_path):
    git(repository, "branch", "base", "v1")
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", "--no-tags", repository.as_uri(), "ci")
    assert page_at(tmp_path / "ci", "base") == "v1"


@pytest.mark.parametrize(("ref", "words"), [("mian", 'Did you mean "main"'), ("--output=x", "has no ref")])
def test_an_unknown_ref(repository, ref, words):
    with pytest.raises(TraceError, match=words):
        page_at(repository, ref)
