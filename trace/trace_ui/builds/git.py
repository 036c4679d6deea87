"""A git ref, checked out and built in Trace's cache. The user's work tree, index and refs are only read."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from trace_ui.builds.cache import cached_tree
from trace_ui.builds.command import BUILD_TIMEOUT_MS, run_build_command
from trace_ui.builds.resolve import Build
from trace_ui.builds.urls import without_credentials
from trace_ui.errors import TraceError, did_you_mean

_SKIP_LFS = "GIT_LFS_SKIP_SMUDGE"
# Each of these would leave files out, or write to the user's repository.
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=",
    "submodule.recurse=false",
    "maintenance.auto=false",
)


@contextmanager
def built_checkout(build: Build, ref: str, say: Callable[[str], None]) -> Iterator[Path]:
    """The twin of the manifest's folder at this ref, built once for each commit and build command."""
    git = _Git(build)
    inside = git.ask(build.folder, "rev-parse", "--show-prefix")
    top = Path(git.ask(build.folder, "rev-parse", "--show-toplevel"))
    commit = _commit(git, build.folder, ref)
    left_out = git.ask(top, "config", "--get-regexp", r"^submodule\..*\.update$", "^none$", check=False)

    def make(tree: Path) -> None:
        _check_out(git, top / ".git", top, commit, tree)
        # The manifest's folder may be younger than the ref, with paths that lead out of it.
        (tree / inside).mkdir(parents=True, exist_ok=True)
        run_build_command(build, tree / inside, git.environment)

    say(f"Building {build.label} at {commit[:8]}")
    with cached_tree(commit, (inside, build.source.build, left_out, git.skips_lfs), make) as tree:
        yield tree / inside


class _Git:
    def __init__(self, build: Build) -> None:
        self.label = build.label
        self.timeout_s = max(build.source.timeout_ms or 0, BUILD_TIMEOUT_MS) / 1000
        self.environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        self.skips_lfs = os.environ.get(_SKIP_LFS, "").lower() in ("1", "true", "yes", "on")
        # A pointer in place of a picture would be blamed on the build, so the filter is not left to the user's set-up.
        lfs = (
            ("process=", "smudge=", "required=false")
            if self.skips_lfs
            else ("process=git-lfs filter-process", "required=true")
        )
        self._options = [word for one in (*_SETTINGS, *(f"filter.lfs.{one}" for one in lfs)) for word in ("-c", one)]
        # Inside a git hook these point at the user's index and work tree.
        for name in self.ask(Path.cwd(), "rev-parse", "--local-env-vars").split():
            if not name.startswith("GIT_CONFIG"):
                self.environment.pop(name, None)

    def ask(self, folder: Path, *arguments: str, check: bool = True, index: Path | None = None) -> str:
        try:
            done = subprocess.run(
                ["git", *self._options, *arguments],
                cwd=folder,
                env=self.environment | ({"GIT_INDEX_FILE": str(index)} if index else {}),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self.timeout_s,
            )
        except FileNotFoundError as error:
            raise TraceError(f'{self.label} is a "git" build, but git is not installed or not on the PATH.') from error
        except subprocess.TimeoutExpired as error:
            raise TraceError(
                f'{self.label}: git did not end within {self.timeout_s:g} s. Raise "timeoutMs".'
            ) from error
        if check and done.returncode:
            words = without_credentials(done.stderr.decode(errors="replace").strip())
            if re.search("git-lfs|filter.* lfs", words):
                remedy = "Make their server reachable" if shutil.which("git-lfs") else "Install git-lfs"
                words += f"\nThe ref has LFS files. {remedy}, or set {_SKIP_LFS}=1 if the build needs none of them."
            raise TraceError(f"{self.label}: git failed in {folder}: {words}")
        return os.fsdecode(done.stdout).rstrip("\r\n")


def _commit(git: _Git, folder: Path, ref: str) -> str:
    def find(name: str) -> str:
        # CI checkouts often have a branch only as the remote's.
        verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
        found = (git.ask(folder, *verify, f"{prefix}{name}^{{commit}}", check=False) for prefix in ("", "origin/"))
        return next(filter(None, found), "")

    if commit := find(ref):
        return commit
    shallow = git.ask(folder, "rev-parse", "--is-shallow-repository") == "true"
    start = re.split(r"[~^]|@\{", ref)[0]
    deepen = " This is a shallow clone: get the rest with `git fetch --unshallow`." if shallow else ""
    if find(start):
        raise TraceError(f'{git.label}: the history of "{start}" does not reach "{ref}".{deepen}')
    if re.fullmatch(r"[0-9a-f]{7,64}", start):
        raise TraceError(f"{git.label}: the repository has no commit {start}.{deepen or ' Fetch it first.'}")
    hint = did_you_mean(start, git.ask(folder, "for-each-ref", "--format=%(refname:short)").split())
    if shallow or not hint:
        branch = start.removeprefix("origin/")
        fetch = "This is a shallow clone: fetch" if shallow else "Fetch"
        hint = f" {fetch} it with `git fetch origin {branch}:{branch}`.{hint}"
    raise TraceError(f'{git.label}: the repository has no ref "{start}".{hint}')


def _check_out(git: _Git, git_dir: Path, top: Path, commit: str, tree: Path) -> None:
    """Have the repository at `git_dir`, whose own files are in `top`, write a commit's files into `tree`.

    Only that repository knows its filters, its LFS store, and where and as whom to fetch what a partial clone lacks.
    It is handed the index of a new repository in `tree`, which also answers a build that asks git for its commit.
    """
    tree.mkdir(exist_ok=True)
    source = (f"--git-dir={git_dir}", f"--work-tree={tree}")
    hash_name = git.ask(tree, *source, "rev-parse", "--show-object-format")
    git.ask(tree, "init", "--quiet", "--template=", f"--object-format={hash_name}")
    objects = tree / git.ask(tree, *source, "rev-parse", "--git-path", "objects")
    (tree / ".git/objects/info/alternates").write_bytes(os.fsencode(objects.as_posix()) + b"\n")
    (tree / ".git/shallow").write_bytes(f"{commit}\n".encode())
    git.ask(tree, *source, "read-tree", "--reset", "-u", commit, index=tree / ".git/index")
    git.ask(tree, "update-ref", "--no-deref", "HEAD", commit)

    listed = git.ask(tree, "config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$", check=False)
    names = {path: name for name, path in re.findall(r"submodule\.(.*)\.path\n([^\0]*)\0", listed)}
    for pinned, path in re.findall(r"(?:^|\0)160000 (\w+) 0\t([^\0]*)", git.ask(tree, "ls-files", "--stage", "-z")):
        name = names.get(path, path)
        if git.ask(tree, *source, "config", f"submodule.{name}.update", check=False) == "none":
            continue
        try:
            if local := _submodule_clone(git, source, top / path, name, pinned, tree):
                _check_out(git, local, top / path, pinned, tree / path)
            elif path in names:
                _clone_submodule(git, source, top, name, path, tree)
        except TraceError as error:
            raise TraceError(
                f"{error}\nThe submodule {path} could not be checked out at {pinned[:8]}. Fetch that commit into it, "
                f"or leave it out with `git config submodule.{name}.update none` in {top}."
            ) from error


def _submodule_clone(git: _Git, source: tuple[str, ...], top: Path, name: str, commit: str, tree: Path) -> Path | None:
    """The user's clone of a submodule, even one since moved or removed, if it has the commit or can fetch it."""
    stores = git.ask(tree, *source, "rev-parse", "--git-dir", "--git-common-dir").splitlines()
    for clone in filter(Path.exists, (top / ".git", *(tree / store / "modules" / name for store in stores))):
        there = (f"--git-dir={clone}", f"--work-tree={tree}")
        verify = (*there, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}")
        if not git.ask(tree, *verify, check=False):
            objects_only = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
            git.ask(tree, *there, "fetch", "--quiet", *objects_only, "origin", commit, check=False)
        if git.ask(tree, *verify, check=False):
            return clone
    return None


def _clone_submodule(git: _Git, source: tuple[str, ...], top: Path, name: str, path: str, tree: Path) -> None:
    # A relative address starts from that of the repository around it.
    origin = git.ask(tree, *source, "config", "remote.origin.url", check=False) or str(top)
    if address := git.ask(tree, *source, "config", f"submodule.{name}.url", check=False):
        git.ask(tree, "config", f"submodule.{name}.url", address)
    git.ask(tree, "-c", f"remote.origin.url={origin}", "submodule", "--quiet", "init", "--", path)
    git.ask(tree, "submodule", "--quiet", "update", "--init", "--recursive", "--", path)
