"""Reads the files that other tools wrote for a scenario: HAR files and storage states."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

from trace_ui.errors import ReplayError

MAX_FILE_BYTES = 500_000_000

T = TypeVar("T")


def read_json_file(path: Path | zipfile.Path, shape: type[T], what: str, remedy: str) -> T:
    try:
        return msgspec.convert(json.loads(read_bytes(path, what, remedy)), shape, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise ReplayError(f"{path}: this is not a {what} ({error}). {remedy}") from error


def read_bytes(path: Path | zipfile.Path, what: str, remedy: str) -> bytes:
    try:
        size = path.stat().st_size if isinstance(path, Path) else path.root.getinfo(path.at).file_size
        if size > MAX_FILE_BYTES:
            raise ReplayError(f"{path}: this {what} is over the limit of {MAX_FILE_BYTES // 10**6} MB. {remedy}")
        return path.read_bytes()
    except (OSError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise ReplayError(f"{path}: this {what} can't be read ({reason}). {remedy}") from error
