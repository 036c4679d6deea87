"""A git ref, checked out and built in Trace's cache. The user's repository is only read."""

import hashlib
import os
import shutil
import stat
import subprocess
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from trace_ui.builds.command import run_build_command
from trace_ui.builds.resolve import Build
from trace_ui.errors import TraceError, did_you_mean

CACHE_VARIABLE = "TRACE_CACHE_DIR"


def built_checkout(build: Build, ref: str, say: Callable[[str], None]) -> Path:
    """The twin of the manifest's folder at this ref, built once for each commit and build command."""
    git = _Git(build.label)
    inside = git.ask(build.folder, "rev-parse", "--show-prefix")
    repository = (build.folder / git.ask(build.folder, "rev-parse", "--git-common-dir")).resolve()
    commit = _commit(git, build.folder, ref)
    recipe = hashlib.sha256(repr((inside, build.source.build)).encode()).hexdigest()[:8]
    cache = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("trace-ui")).absolute() / "git"
    cache.mkdir(parents=True, exist_ok=True)
    tree = cache / f"{commit[:16]}-{recipe}"
    done = tree / ".git" / "trace-built"
    say(f"Building {build.label} at {commit[:8]}")
    with FileLock(tree.with_suffix(".lock")):
        if not done.exists():
            _remove(tree)
            # Unlike `git worktree add`, a fetch leaves no record in the user's repository. Unlike a clone, it works
            # for any commit of a shallow one.
            git.ask(cache, "init", "--quiet", "--template=", tree.name)
            git.ask(tree, "-c", "protocol.version=2", "fetch", "--quiet", "--depth=1", str(repository), commit)
            git.ask(tree, "-c", f"core.hooksPath={os.devnull}", "checkout", "--quiet", "--detach", commit)
            # The manifest's folder may be younger than the ref, with paths that lead out of it.
            (tree / inside).mkdir(parents=True, exist_ok=True)
            run_build_command(build, tree / inside, git.environment)
            done.touch()
    return tree / inside


class _Git:
    def __init__(self, label: str) -> None:
        self.label = label
        self.environment = dict(os.environ)
        # Inside a git hook these point at the user's index and work tree.
        for name in self.ask(Path.cwd(), "rev-parse", "--local-env-vars").split():
            if not name.startswith("GIT_CONFIG"):
                self.environment.pop(name, None)

    def ask(self, folder: Path, *arguments: str, check: bool = True) -> str:
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=folder, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True
            )
        except FileNotFoundError as error:
            raise TraceError(f'{self.label} is a "git" build, but git is not installed or not on the PATH.') from error
        if check and done.returncode:
            raise TraceError(f"{self.label}: git failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
        return os.fsdecode(done.stdout).rstrip("\r\n")


def _commit(git: _Git, folder: Path, ref: str) -> str:
    # CI checkouts often have a branch only as the remote's.
    for name in (ref, f"origin/{ref}"):
        verify = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        if commit := git.ask(folder, *verify, check=False):
            return commit
    hint = did_you_mean(ref, git.ask(folder, "for-each-ref", "--format=%(refname:short)").split())
    raise TraceError(f'{git.label}: the repository has no ref "{ref}".{hint or " In a shallow clone, fetch it first."}')


def _remove(tree: Path) -> None:
    """Clear what a failed or interrupted build left."""
    if tree.exists():
        # Windows refuses to delete git's read-only objects.
        for path in (tree / ".git").rglob("*"):
            path.chmod(stat.S_IRWXU)
        shutil.rmtree(tree)
