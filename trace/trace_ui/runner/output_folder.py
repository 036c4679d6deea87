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
_UNDO = ".trace-undo"
"""While files are being replaced: copies of the earlier ones, and a ledger of the new."""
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
            _undo(out)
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


def recover(out: Path) -> None:
    """Before a folder is read: put back the earlier report, if a run was killed while it replaced it."""
    if (out / _UNDO / LEDGER).exists():
        with _locked(out):
            _undo(out)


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
    ours = {name: digest for name, digest in fresh.items() if name in changed or name in ledger}
    stale = {name: digest for name, digest in ledger.items() if name not in fresh and _holds(out, name, digest)}
    _write_ledger(draft, ours | stale)
    if not _holds(out, LEDGER, digest := _digest(draft / LEDGER)):
        changed[LEDGER] = digest
    _replace_all(draft, out, changed)
    # The new report is whole by now. What cannot be cleared away stays in the ledger, for the next run.
    with suppress(OSError):
        for name in stale:
            _remove(out, name)
        _write_ledger(draft, ours)
        (draft / LEDGER).replace(out / LEDGER)


def _replace_all(draft: Path, out: Path, digests: dict[str, str]) -> None:
    """All of them or none. Whatever needs room on the disk comes before the first change."""
    undo = out / _UNDO
    try:
        for name in digests:
            if (out / name).exists():
                (undo / "earlier" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(out / name, undo / "earlier" / name)
        undo.mkdir(exist_ok=True)
        _write_ledger(undo, digests)
        # A report comes after the files that it refers to.
        for name in sorted(digests, key=lambda name: ((out / name).exists(), "/" not in name)):
            try:
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).replace(out / name)
            except OSError as error:
                raise TraceError(
                    f"Cannot write {out / name}: {error.strerror}. The folder is as it was. Choose another --out."
                ) from error
        (undo / LEDGER).unlink()
    finally:
        _undo(out)


def _undo(out: Path) -> None:
    """Take back a replacement that did not get to its end. It may be cut short and run again."""
    undo = out / _UNDO
    for name, digest in _read_ledger(undo).items():
        if _holds(out, name, digest):
            if _is_inside(out, f"{_UNDO}/earlier/{name}"):
                (undo / "earlier" / name).replace(out / name)
            else:
                _remove(out, name)
    if _is_inside(out, f"{_UNDO}/{LEDGER}"):
        (undo / LEDGER).unlink()
    shutil.rmtree(undo, ignore_errors=True)


def _remove(out: Path, name: str) -> None:
    (out / name).unlink()
    for parent in Path(name).parents[:-1]:
        with suppress(OSError):
            (out / parent).rmdir()


def _write_ledger(folder: Path, digests: dict[str, str]) -> None:
    partial = folder / f"{LEDGER}.partial"
    partial.write_text(json.dumps({"writtenByTrace": digests}, indent=0, sort_keys=True), encoding="utf-8")
    partial.replace(folder / LEDGER)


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
    return _is_inside(out, name) and _digest(out / name) == digest


def _is_inside(out: Path, name: str) -> bool:
    """It is a file, and no link leads to it."""
    return (out / name).is_file() and (out / name).resolve() == out.resolve() / name


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
