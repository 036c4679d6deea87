"""Reads the files that other tools wrote for a scenario: HAR files and storage states."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from trace_ui.errors import ReplayError

MAX_FILE_BYTES = 500_000_000

T = TypeVar("T")


def read_json_file(path: Path, shape: type[T], what: str, remedy: str) -> T:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ReplayError(f"{path}: this {what} is over the limit of {MAX_FILE_BYTES // 10**6} MB. {remedy}")
        return msgspec.convert(json.loads(path.read_bytes()), shape)
    except OSError as error:
        raise ReplayError(f"{path}: this {what} can't be read ({error.strerror}). {remedy}") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise ReplayError(f"{path}: this is not a {what} ({error}). {remedy}") from error
