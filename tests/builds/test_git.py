import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import urlopen

import pytest

from trace_ui.builds import cache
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
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(root, files, *init_options):
    """Commit these files, to a new repository if there is none."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    if not (root / ".git").exists():
        git(root, "init", "--initial-branch=main", *init_options)
    git(root, "add", ".")
    git(root, "commit", "-m", "Change")
    return root


@pytest.fixture(autouse=True)
def settings(tmp_path, monkeypatch):
    file = tmp_path / "gitconfig"
    file.write_text(
        '[user]\nname=Test\nemail=test@example.com\n[protocol "file"]\nallow=always\n[uploadpack]\nallowFilter=true\n'
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(file))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TRACE_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def repository(tmp_path, monkeypatch):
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


@contextmanager
def checkout(root, ref, **source):
    """The ref's folder. Only the stores of objects may have changed in the repository."""

    def own_files():
        return {path: data for path, data in contents(root).items() if not {"objects", "lfs"} & set(path.parts)}

    before = own_files()
    with start_build(Build("app@old", Source(git=ref, **source), root)) as started:
        assert own_files() == before
        yield started.served


def text_at(root, ref, name):
    with checkout(root, ref) as tree:
        return (tree / name).read_text()


@pytest.mark.parametrize("options", [["--filter=blob:none"], ["--filter=tree:0"], ["--sparse", "--filter=blob:none"]])
def test_a_partial_or_sparse_clone(repository, tmp_path, options):
    git(tmp_path, "clone", *options, repository.as_uri(), "ci")
    assert text_at(tmp_path / "ci", "v1", "web/page.html") == "v1"


def test_a_sha256_repository_and_a_build_that_asks_git(tmp_path):
    root = commit(commit(tmp_path / "app", {"a": "0"}, "--object-format=sha256"), {"a": "1"})
    with checkout(root, "main", build="git diff --exit-code HEAD && git log --format=%H > version") as tree:
        assert (tree / "version").read_text().strip() == git(root, "rev-parse", "HEAD")


def test_a_linked_work_tree(repository, tmp_path):
    git(repository, "worktree", "add", "--detach", tmp_path / "linked", "v1")
    before = contents(repository)
    assert text_at(tmp_path / "linked", "HEAD", "web/page.html") == "v1"
    assert contents(repository) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and a POSIX shell")
def test_files_are_as_a_checkout_writes_them_and_no_hook_runs(tmp_path):
    root = commit(tmp_path / "app", {".gitattributes": "a export-ignore\nb filter=loud", "a": "a", "b": "b"})
    (root / "link").symlink_to("a")
    (root / "a").chmod(0o755)
    commit(root, {})
    git(root, "config", "filter.loud.smudge", "tr a-z A-Z")
    git(root, "config", "core.splitIndex", "true")
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        (root / ".git/hooks" / hook).write_text(f"#!/bin/sh\ntouch '{tmp_path}/hooked'")
        (root / ".git/hooks" / hook).chmod(0o755)
    with checkout(root, "main") as tree:
        assert [(tree / name).read_text() for name in ("a", "b", "link")] == ["a", "B", "a"]
        assert (tree / "link").is_symlink()
        assert os.access(tree / "a", os.X_OK)
    assert not (tmp_path / "hooked").exists()


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can give files away")
def test_another_users_repository_where_only_the_work_tree_is_safe(repository):
    for path in (repository, *repository.rglob("*")):
        os.chown(path, 12345, 12345)
    with pytest.raises(TraceError, match=r"safe\.directory"):
        text_at(repository, "v1", "web/page.html")
    git(repository.parent, "config", "--global", "safe.directory", repository)
    assert text_at(repository, "v1", "web/page.html") == "v1"


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_lfs_files_come_from_the_local_store_or_the_remote(tmp_path, monkeypatch):
    root = commit(tmp_path / "app", {".gitattributes": "*.bin filter=lfs -text"})
    git(root, "lfs", "install", "--local")
    commit(commit(root, {"a.bin": "old"}), {"a.bin": "new"})
    # git-lfs notes its version in any repository where it first runs.
    git(tmp_path, "clone", "--config=lfs.repositoryformatversion=0", root.as_uri(), "ci")
    assert text_at(root, "main~1", "a.bin") == "old"
    assert text_at(tmp_path / "ci", "main", "a.bin") == "new"
    shutil.rmtree(root / ".git/lfs")
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(TraceError, match="GIT_LFS_SKIP_SMUDGE=1"):
        text_at(tmp_path / "ci", "main~1", "a.bin")
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    assert text_at(tmp_path / "ci", "main~1", "a.bin").startswith("version ")


@pytest.fixture
def nested(tmp_path):
    """An app whose submodule has a submodule. main~1 pins the older commit of it."""
    commit(tmp_path / "icons", {"icon": "star"})
    library, app = commit(tmp_path / "library", {"code": "old"}), commit(tmp_path / "app", {"page": ""})
    git(library, "submodule", "add", "../icons")
    commit(library, {})
    git(app, "submodule", "add", "--name", "the.library", "../library", "my lib")
    git(app, "submodule", "update", "--init", "--recursive")
    commit(app, {})
    commit(library, {"code": "new"})
    git(app / "my lib", "pull")
    return commit(app, {})


def assert_old_submodules(root, ref="main~1", again=False):
    # A build may well do this itself.
    with checkout(root, ref, build="git submodule update --init --recursive --no-fetch" if again else None) as tree:
        assert [(tree / "my lib" / name).read_text() for name in ("code", "icons/icon")] == ["old", "star"]


def test_submodules_come_from_the_users_clones_even_once_removed(nested, tmp_path):
    for name in ("library", "icons"):
        (tmp_path / name).rename(tmp_path / f"{name}-offline")
    assert_old_submodules(nested)
    assert_old_submodules(nested, again=True)
    (tmp_path / "cache").rename(tmp_path / "old-cache")
    git(nested, "rm", "my lib")
    assert_old_submodules(commit(nested, {}), "main~2")


@pytest.mark.parametrize("options", [[], ["--recurse-submodules", "--shallow-submodules"]])
def test_a_submodule_commit_that_the_clone_lacks_is_fetched(nested, tmp_path, options):
    git(tmp_path, "clone", *options, nested.as_uri(), "ci")
    assert_old_submodules(tmp_path / "ci")


def test_a_submodule_out_of_reach_is_an_error_until_it_is_left_out(nested, tmp_path):
    git(tmp_path, "clone", nested.as_uri(), "ci")
    (tmp_path / "library").rename(tmp_path / "offline")
    with pytest.raises(TraceError, match=r"submodule my lib could not.*submodule\.the\.library\.update none"):
        text_at(tmp_path / "ci", "main", "page")
    git(tmp_path / "ci", "config", "submodule.the.library.update", "none")
    assert text_at(tmp_path / "ci", "main", "page") == ""


def test_a_ref_beyond_the_history_gets_the_cause(repository, tmp_path):
    git(tmp_path, "clone", "--depth=1", "--no-tags", repository.as_uri(), "ci")
    for root, ref, words in (
        (tmp_path / "ci", "main~1", r"shallow clone.*--unshallow`\.$"),
        (tmp_path / "ci", git(repository, "rev-parse", "main~1"), "shallow clone.*--unshallow"),
        (tmp_path / "ci", "v1", "shallow clone.*git fetch origin v1"),
        (repository, "main~5", r'does not reach "main~5"\.$'),
    ):
        with pytest.raises(TraceError, match=words):
            page_at(root, ref)


HOLDER = """
import sys
from pathlib import Path
from trace_ui.builds.cache import cached_tree
with cached_tree("f" * 40, "", lambda tree: (tree / ".git").mkdir(parents=True)) as tree:
    print(tree, flush=True)
    sys.stdin.read()
"""


def test_the_cache_keeps_the_last_used_builds_and_any_in_use(tmp_path):
    def use(number):
        with cache.cached_tree(f"{number:x}" * 40, "", lambda tree: (tree / ".git").mkdir(parents=True)):
            pass

    def kept():
        return "".join(sorted(path.name[0] for path in (tmp_path / "cache/git").iterdir() if path.is_dir()))

    (tmp_path / "cache/git/mine").mkdir(parents=True)
    with subprocess.Popen([sys.executable, "-c", HOLDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline()
        for age, number in enumerate((0, 1, 2, 3, 4, 5, 6, 7, 0, 8, 9)):
            use(number)
            # A file system's clock can be too coarse to tell these apart.
            (marker,) = (tmp_path / "cache/git").glob(f"{number}*/.git/trace-built")
            os.utime(marker, (1000 + age, 1000 + age))
            os.utime(next((tmp_path / "cache/git").glob("f*/.git/trace-built")), (0, 0))
        assert kept() == "03456789fm"
        other.kill()
    use(9)
    assert kept() == "03456789m"
    assert not list((tmp_path / "cache/git").glob("*.use"))


def test_a_cache_folder_that_is_a_file(repository, monkeypatch):
    monkeypatch.setenv("TRACE_CACHE_DIR", str(repository / "web/page.html"))
    with pytest.raises(TraceError, match="Set TRACE_CACHE_DIR"):
        page_at(repository, "v1")
