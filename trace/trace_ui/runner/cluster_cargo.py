"""What a cluster's workers need for a job: packed here, and unpacked and served there."""

import os
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from trace_ui.builds.server import serve
from trace_ui.builds.start import Started
from trace_ui.builds.urls import join
from trace_ui.errors import TraceError
from trace_ui.explore.saving import files_of
from trace_ui.replay.options import TIMEOUT_SETTING
from trace_ui.runner.output_folder import LEDGER
from trace_ui.runner.trials import Stage
from trace_ui.scenario.base import FromEnv
from trace_ui.scenario.load import Loaded

MAX_BYTES = 500_000_000
MAX_FILES = 50_000
_NEVER_SHIPPED = (".git", ".hg", ".svn", ".trace", ".trace-draft", ".venv", ".env", ".npmrc")


class _Site(Struct, frozen=True):
    url: str
    """For a folder, only what follows the server's address."""
    folder: str | None = None
    page: str = ""


class Cargo(Struct, frozen=True):
    sites: tuple[_Site, ...]
    folders: dict[str, dict[str, bytes]]
    """The compressed files of each served folder, by their path in it."""
    files: dict[str, dict[str, bytes]]
    """As `Stage.files`."""
    environment: dict[str, str]


def pack(builds: Sequence[Started], scenarios: Sequence[Loaded]) -> bytes:
    """Of the environment, only the variables that the scenarios name go along."""
    files: dict[str, dict[str, bytes]] = {}
    names = {TIMEOUT_SETTING}
    for loaded in scenarios:
        scenario, beside = loaded.scenario, files.setdefault(str(loaded.folder), {})
        for path in files_of(scenario):
            if path not in beside and (loaded.folder / path).is_file():
                beside[path] = zlib.compress((loaded.folder / path).read_bytes(), 1)
        texts = [
            *scenario.headers.values(),
            *(getattr(one, "text", "") for one in (*scenario.setup, *scenario.actions)),
        ]
        names |= {text.env for text in texts if isinstance(text, FromEnv)}
    cargo = Cargo(
        sites=tuple(
            _Site(one.build.source.path, str(one.served), one.build.page) if one.served else _Site(one.url)
            for one in builds
        ),
        folders={str(folder): _packed(folder) for folder in {one.served for one in builds} if folder},
        files=files,
        environment={name: os.environ[name] for name in names if name in os.environ},
    )
    return msgspec.msgpack.encode(cargo)


@contextmanager
def unpacked(packed: bytes) -> Iterator[tuple[Stage, dict[str, str]]]:
    """Serve the folders on this machine's loopback. Yields the stage, and the variables to set."""
    cargo = msgspec.msgpack.decode(packed, type=Cargo)
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trace-cargo-")))
        folders = {name: root / f"build-{number}" for number, name in enumerate(cargo.folders)}
        for name, contents in cargo.folders.items():
            folders[name].mkdir()
            for path, content in contents.items():
                _write(folders[name] / path, content)
        urls = tuple(
            join(stack.enter_context(serve(folders[site.folder], site.page)), site.url) if site.folder else site.url
            for site in cargo.sites
        )
        files = {
            folder: {
                path: _write(root / f"file-{outer}-{inner}" / Path(path).name, content)
                for inner, (path, content) in enumerate(contents.items())
            }
            for outer, (folder, contents) in enumerate(cargo.files.items())
        }
        yield Stage(urls, files), cargo.environment


def _write(path: Path, compressed: bytes) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zlib.decompress(compressed))
    return str(path)


def _packed(folder: Path) -> dict[str, bytes]:
    root, paths, size = folder.resolve(), [], 0
    for path in _servable(root, (root,)):
        paths.append(path)
        size += path.stat().st_size
        if len(paths) > MAX_FILES or size > MAX_BYTES:
            raise TraceError(
                f"{folder} is too large to send to a cluster: the limits are {MAX_FILES:,} files and "
                f"{MAX_BYTES // 10**6} MB. Name the folder of the built app, or a URL that the workers can reach."
            )
    return {path.relative_to(root).as_posix(): zlib.compress(path.read_bytes(), 1) for path in paths}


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
