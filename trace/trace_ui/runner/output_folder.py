"""An output folder that changes all at once, at the end, and only in the files that Trace wrote."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from trace_ui.errors import TraceError

REPORT_FILES = ("report.json", "report.html", "junit.xml", "summary.md")
LEDGER = "trace-files.json"
"""The digest of each file that Trace wrote, by its path. A file that the user has changed since is theirs."""

_DRAFT = ".trace-draft"
_LOCK = ".trace-lock"


@contextmanager
def output_folder(out: Path, expected: Iterable[str] = REPORT_FILES) -> Iterator[Path]:
    """Yield an empty folder to write in. If the block ends well, its files replace Trace's earlier ones in `out`.

    Otherwise `out` stays as it was. A foreign file under one of the `expected` names is refused before the work starts.
    """
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    draft = out.absolute() / _DRAFT
    try:
        with _locked(out):
            ledger = _read_ledger(out)
            _refuse_foreign(out, expected, ledger)
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            try:
                yield draft
                # Signals only reach the main thread, so Ctrl-C cannot leave half of each report.
                with ThreadPoolExecutor(1) as uninterrupted:
                    uninterrupted.submit(_publish, draft, out, ledger).result()
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    finally:
        for folder in created:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    lock = FileLock(out / _LOCK, timeout=0)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise TraceError(f"Another run is writing to {out}. Wait for it, or choose another --out.") from error
    except OSError as error:
        reason = "it is a file" if out.is_file() else error.strerror
        raise TraceError(f"Cannot write to the folder {out}: {reason}. Choose another --out.") from error
    try:
        yield
    finally:
        with suppress(OSError):
            (out / _LOCK).unlink()
        lock.release()


def _publish(draft: Path, out: Path, ledger: dict[str, str]) -> None:
    fresh = {path.relative_to(draft).as_posix(): _digest(path) for path in draft.rglob("*") if path.is_file()}
    # A file that already has the right content is left alone, and stays its writer's.
    changed = {name: digest for name, digest in fresh.items() if not _holds(out, name, digest)}
    _refuse_foreign(out, changed, ledger)
    for name in sorted(changed, key=lambda name: name in REPORT_FILES):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, out / name)
    for name, digest in ledger.items():
        if name not in fresh and _holds(out, name, digest):
            (out / name).unlink()
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):
                    (out / parent).rmdir()
    ours = {name: digest for name, digest in fresh.items() if name in changed or name in ledger}
    (draft / LEDGER).write_text(json.dumps({"writtenByTrace": ours}, indent=0, sort_keys=True), encoding="utf-8")
    (draft / LEDGER).replace(out / LEDGER)


def _read_ledger(out: Path) -> dict[str, str]:
    if not (out / LEDGER).exists():
        return {}
    try:
        listed = dict(json.loads((out / LEDGER).read_bytes())["writtenByTrace"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _foreign(out / LEDGER) from error
    return {name: digest for name, digest in listed.items() if not Path(name).anchor and ".." not in Path(name).parts}


def _refuse_foreign(out: Path, names: Iterable[str], ledger: dict[str, str]) -> None:
    for name in names:
        path = out / name
        if (path.exists() or path.is_symlink()) and not _holds(out, name, ledger.get(name)):
            raise _foreign(path)
        for parent in Path(name).parents[:-1]:
            if (out / parent).is_symlink() or (out / parent).is_file():
                raise _foreign(out / parent)


def _foreign(path: Path) -> TraceError:
    return TraceError(f"{path} is in the way, and Trace did not write it as it is. Move it, or choose another --out.")


def _holds(out: Path, name: str, digest: str | None) -> bool:
    path = out / name
    return path.is_file() and path.resolve() == out.resolve() / name and _digest(path) == digest


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
