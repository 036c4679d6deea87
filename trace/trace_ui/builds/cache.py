"""The built checkouts that Trace keeps between runs, shared by every Trace on the machine."""

import hashlib
import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
from filelock import FileLock

from trace_ui.errors import TraceError

CACHE_VARIABLE = "TRACE_CACHE_DIR"
KEPT_BUILDS = 8

_TREE_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{8}")
_BUILT = ".git/trace-built"


def cache_folder() -> Path:
    root = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("trace-ui")
    return Path(os.path.expanduser(root)).absolute()  # noqa: PTH111 - pathlib's fails for a user with no home


@contextmanager
def cached_tree(commit: str, recipe: object, make: Callable[[Path], None]) -> Iterator[Path]:
    """A folder that `make` has filled, now or in an earlier run. No Trace removes it during the block."""
    cache = cache_folder() / "git"
    tree = cache / f"{commit[:16]}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"
    with ExitStack() as stack:
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "cache.lock"):
                stack.callback(_prune, cache)
                # The system frees a lock when its owner dies, so a killed Trace keeps nothing for ever.
                stack.enter_context(FileLock(tree.with_suffix(f".{uuid.uuid4().hex}.use"), thread_local=False))
        except OSError as error:
            raise TraceError(
                f"Trace cannot keep git builds in {cache}: {error.strerror}. Set {CACHE_VARIABLE} to a folder of yours."
            ) from error
        with FileLock(tree.with_suffix(".lock")):
            if not (tree / _BUILT).exists():
                _remove(tree)
                make(tree)
            (tree / _BUILT).touch()
        yield tree


def _prune(cache: Path) -> None:
    """Remove all but the builds that were used last, and those in use. What resists stays for the next time."""
    with suppress(OSError), FileLock(cache / "cache.lock"):
        trees = [path for path in cache.iterdir() if _TREE_NAME.match(path.name) and path.is_dir()]
        built = [tree for tree in trees if (tree / _BUILT).exists()]
        kept = sorted(built, key=lambda tree: (tree / _BUILT).stat().st_mtime_ns)[-KEPT_BUILDS:]
        for tree in trees:
            name = tree.name[:25]
            with suppress(OSError):
                for use in cache.glob(f"{name}.*.use"):
                    # If another Trace holds it, this raises a kind of OSError.
                    FileLock(use, blocking=False).acquire().lock.release()
                    use.unlink(missing_ok=True)
                if tree not in kept:
                    _remove(tree)
                    (cache / f"{name}.lock").unlink(missing_ok=True)


def _remove(tree: Path) -> None:
    # Moved first, so that half a tree is never taken for a build. This clean-up also copes with read-only files.
    if tree.exists():
        with TemporaryDirectory(prefix=f"{tree.name[:25]}-", dir=tree.parent, ignore_cleanup_errors=True) as trash:
            tree.rename(Path(trash, "tree"))
