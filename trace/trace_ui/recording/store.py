"""Recordings on disk. Pictures and layouts are named by their content, so each distinct one is stored once."""

import hashlib
import uuid
from collections.abc import Iterable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Literal

import msgspec
from pydantic import ValidationError

from trace_ui.errors import TraceError
from trace_ui.recording.model import (
    ActionRecord,
    Capture,
    Download,
    Element,
    Ending,
    Exchange,
    PageError,
    Record,
    Recording,
    Sample,
)
from trace_ui.scenario.model import Scenario

FRAMES_FOLDER = "frames"


class _Stored(Record, frozen=True):
    format_version: Literal[1]
    scenario: msgspec.Raw
    capture: Capture
    samples: list[tuple[int, Sample]]
    """Each with the number of consecutive frames that it stands for."""
    actions: list[ActionRecord]
    pictures: list[str] | None
    layouts: dict[int, str]
    exchanges: list[Exchange]
    errors: list[PageError]
    unheld: list[str]
    ending: Ending
    quiet_frame: int | None = None
    downloads: tuple[Download, ...] = ()


def put(folder: Path, content: bytes, suffix: str) -> str:
    """Store a picture or a layout and return its name. Parallel replays may share the folder."""
    name = _digest([content])[:24] + suffix
    if not (folder / name).exists():
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{uuid.uuid4().hex}.partial"
        draft.write_bytes(content)
        draft.replace(folder / name)
    return name


def read(recording: Recording, name: str) -> bytes:
    """The bytes of one of the recording's pictures (PNG, in device pixels) or layouts."""
    if recording.folder is None:
        raise TraceError("This run has no frames. Run it again without --no-frames.")
    path = recording.folder / Path(name).name
    try:
        return path.read_bytes()
    except OSError as error:
        raise TraceError(f"{path}: {error.strerror}. The run folder is incomplete; run it again.") from error


def frame_files(recording: Recording) -> set[str]:
    """The names of its pictures and layouts."""
    return {*(recording.pictures or ()), *recording.layouts.values()}


def read_layout(recording: Recording, name: str) -> list[Element]:
    return msgspec.json.decode(read(recording, name), type=list[Element])


def poses(sample: Sample) -> dict[str, list[object]]:
    """The place, visibility and state of each target's matches."""
    return {name: [(m.rect, m.shown, m.opacity, m.state) for m in found] for name, found in sample.targets.items()}


def geometry_hash(recording: Recording) -> str:
    """Covers the viewport, the targets' poses and the focus, in every frame."""
    return _digest(
        msgspec.json.encode(
            (sample.width, sample.height, poses(sample), (sample.focus.rect, sample.focus.problem)), order="sorted"
        )
        for sample in recording.samples
    )


def picture_digest(recording: Recording, frame: int) -> bytes:
    """Equal for frames with the same pixels, whatever their encodings."""
    from trace_ui.recording import pixels  # A run without frames should not wait for OpenCV to load.

    assert recording.pictures
    return pixels.digest(recording.pictures[frame], partial(read, recording))


def same_picture(one: Recording, frame: int, other: Recording, other_frame: int) -> bool:
    assert one.pictures and other.pictures
    if one.pictures[frame] == other.pictures[other_frame]:
        return True
    return picture_digest(one, frame) == picture_digest(other, other_frame)


def pixel_hash(recording: Recording) -> str | None:
    """Covers the pixels of every frame."""
    if recording.pictures is None:
        return None
    return _digest(picture_digest(recording, frame) for frame in range(len(recording.pictures)))


def save(recording: Recording, path: Path) -> None:
    """Write all but the pictures and layouts, which the replay has put in the run's frames folder."""
    stored = _Stored(
        format_version=1,
        scenario=msgspec.Raw(msgspec.json.encode(recording.scenario.as_written())),
        capture=recording.capture,
        samples=[(sum(1 for _ in run), sample) for sample, run in groupby(recording.samples)],
        actions=recording.actions,
        pictures=recording.pictures,
        layouts=recording.layouts,
        exchanges=recording.exchanges,
        errors=recording.errors,
        unheld=recording.unheld,
        ending=recording.ending,
        quiet_frame=recording.quiet_frame,
        downloads=tuple(recording.downloads),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(msgspec.json.encode(stored))


def load(run_folder: Path, relative_path: str) -> Recording:
    path = run_folder / relative_path
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
        scenario = Scenario.model_validate_json(bytes(stored.scenario))
    except (OSError, msgspec.DecodeError, ValidationError) as error:
        raise TraceError(f"{path} is not a readable recording ({error}). Run the scenario again.") from error
    return Recording(
        scenario=scenario,
        capture=stored.capture,
        samples=[sample for count, sample in stored.samples for _ in range(count)],
        actions=stored.actions,
        pictures=stored.pictures,
        layouts=stored.layouts,
        folder=None if stored.pictures is None else run_folder / FRAMES_FOLDER,
        exchanges=stored.exchanges,
        errors=stored.errors,
        unheld=stored.unheld,
        ending=stored.ending,
        quiet_frame=stored.quiet_frame,
        downloads=list(stored.downloads),
    )


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()
