"""The files that go to a cluster's workers."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from trace_ui.errors import TraceError
from trace_ui.runner.output_folder import LEDGER

Packed = dict[str, bytes]
"""Compressed files, by their paths."""

MAX_BYTES = 500_000_000
MAX_FILES = 50_000
_NEVER_SHIPPED = (".git", ".hg", ".svn", ".trace", ".trace-draft", ".venv", ".env", ".npmrc")


def pack_files(folder: Path, paths: tuple[str, ...]) -> Packed:
    """One that is missing is left for the replay to report."""
    return {path: zlib.compress((folder / path).read_bytes(), 1) for path in paths if (folder / path).is_file()}


def pack_folder(folder: Path) -> Packed:
    root, paths, size = folder.resolve(), [], 0
    for path in _servable(root, (root,)):
        paths.append(path)
        size += path.stat().st_size
        if len(paths) > MAX_FILES or size > MAX_BYTES:
            raise TraceError(
                f"{folder} is too large to send to a cluster: the limits are {MAX_FILES:,} files and "
                f"{MAX_BYTES // 10**6} MB. Name the folder of the built app, or a URL that the workers can reach."
            )
    return pack_files(root, tuple(path.relative_to(root).as_posix() for path in paths))


def unpack(packed: Packed, folder: Path) -> Path:
    for path, content in packed.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(zlib.decompress(content))
    return folder


def _servable(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """As the server does, follow only the links that stay inside. `above` starts with the root."""
    for path in folder.iterdir():
        if path.name in _NEVER_SHIPPED or path.name.startswith(".env.") or not path.exists():
            continue
        real = path.resolve()
        if not real.is_relative_to(above[0]):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and real not in above and not (path / LEDGER).exists():
            yield from _servable(path, (*above, real))
