"""The recordings of baselines, kept between runs under a hash of all that decides them."""

import hashlib
import os
import platform
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from trace_ui.builds.cache import cache_folder
from trace_ui.builds.start import Started
from trace_ui.errors import TraceError
from trace_ui.explore.saving import files_of
from trace_ui.recording import store
from trace_ui.recording.model import Recording
from trace_ui.replay.secrets.scenarios import variables
from trace_ui.runner.replay import Outcome, Replay

MAX_BYTES = 500_000_000
# Beyond these, hashing a build could cost more than replaying it.
_MAX_BUILD_FILES = 10_000
_MAX_BUILD_BYTES = 200_000_000
_RECORDING = "recording"
_FONT_FOLDERS = {
    "darwin": "/System/Library/Fonts /Library/Fonts ~/Library/Fonts",
    "win32": "$WINDIR/Fonts $LOCALAPPDATA/Microsoft/Windows/Fonts",
}.get(
    sys.platform,
    "/etc/fonts /usr/share/fonts /usr/local/share/fonts ~/.fonts ~/.local/share/fonts ~/.config/fontconfig",
)

_Listing = list[tuple[Path, int, int]]
"""Each file with its size and the time of its last change."""


class KeptRecordings:
    """Of one build, during one job. A cache that can't be read or written only misses."""

    def __init__(self, build: Started, browser: str | None) -> None:
        """`browser` tells apart all that may differ. Without it, or without a folder to hash, nothing is kept."""
        self._served, self._base = build.served, ""
        with suppress(OSError):
            if build.served and browser and (files := _small_listing(build.served)):
                self._files = files
                # All of the URL but its port.
                start = build.build.page, build.url.split("/", 3)[3]
                self._base = repr((_contents(build.served, files), start, browser, _this_machine()))

    def play(self, play: Callable[[Replay], Outcome], replay: Replay) -> Outcome:
        entry = None
        with suppress(OSError, TraceError, BadZipFile, KeyError):
            if entry := self._entry(replay):
                return Outcome(url=replay.build.url, recording=_restored(entry, replay.options.frames_folder))
        outcome = play(replay)
        recording = outcome.recording if outcome.self_contained else None
        if entry and recording and not (recording.unheld or recording.undone):
            with suppress(OSError):
                # The build or the scenario's files may have changed while it ran.
                if self._served and _small_listing(self._served) == self._files and self._entry(replay) == entry:
                    _keep(recording, entry)
        return outcome

    def _entry(self, replay: Replay) -> Path | None:
        scenario, options = replay.scenario, replay.options
        # What a user sees after signing in is left nowhere but in the output folder.
        if not self._base or scenario.storage_state or scenario.headers or variables(scenario):
            return None
        files = [_digest(options.scenario_folder / name) for name in files_of(scenario)]
        key = repr((self._base, scenario.as_written(), files, options.frames_folder is None, options.patience_s))
        return cache_folder() / "recordings" / f"{hashlib.sha256(key.encode()).hexdigest()}.zip"


def _restored(entry: Path, frames_folder: Path | None) -> Recording:
    with ZipFile(entry) as archive, TemporaryDirectory() as scratch:
        archive.extract(_RECORDING, scratch)
        recording = store.load(Path(scratch), _RECORDING)
        if frames_folder:
            recording.folder = frames_folder
            for name in store.frame_files(recording):
                store.put(frames_folder, archive.read(name), Path(name).suffix)
    os.utime(entry)
    return recording


def _keep(recording: Recording, entry: Path) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    draft = entry.with_suffix(f".{uuid.uuid4().hex}")
    with ZipFile(draft, "w") as archive, TemporaryDirectory() as scratch:
        store.save(recording, Path(scratch, _RECORDING))
        archive.write(Path(scratch, _RECORDING), _RECORDING)
        for name in store.frame_files(recording):
            archive.writestr(name, store.read(recording, name))
    draft.replace(entry)
    total_bytes = 0
    for path, size, _ in sorted(_listing(entry.parent), key=lambda file: -file[2]):
        if total_bytes + size > MAX_BYTES:
            path.unlink(missing_ok=True)
        else:
            total_bytes += size


def _listing(folder: Path) -> Iterator[tuple[Path, int, int]]:
    for parent, folders, files in os.walk(folder):
        links = (name for name in folders if Path(parent, name).is_symlink())
        for path in (Path(parent, name) for name in (*files, *links)):
            status = path.lstat()
            yield path, status.st_size, status.st_ctime_ns


def _small_listing(folder: Path) -> _Listing | None:
    files = sorted(islice(_listing(folder), _MAX_BUILD_FILES + 1))
    return files if len(files) <= _MAX_BUILD_FILES and sum(size for _, size, _ in files) <= _MAX_BUILD_BYTES else None


def _contents(folder: Path, files: _Listing) -> str:
    """The server follows no link out of the folder, so where one points is all there is to know of it."""
    facts = [
        (path.relative_to(folder), path.readlink() if path.is_symlink() else path.is_file() and _digest(path))
        for path, *_ in files
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _this_machine() -> str:
    """Trace's own code, the system and its fonts."""
    package = Path(__file__).parents[1]
    code = _contents(package, sorted(file for file in _listing(package) if file[0].suffix in (".py", ".js")))
    folders = (Path(os.path.expandvars(os.path.expanduser(one))) for one in _FONT_FOLDERS.split())  # noqa: PTH111
    fonts = sorted((path, size) for folder in folders for path, size, _ in _listing(folder))
    return hashlib.sha256(
        repr((code, platform.system(), platform.release(), platform.machine(), fonts)).encode()
    ).hexdigest()
