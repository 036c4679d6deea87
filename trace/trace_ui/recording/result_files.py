"""Saves a command's result as JSON, and reads it back."""

from pathlib import Path
from typing import TypeVar

import msgspec

from trace_ui.errors import TraceError

T = TypeVar("T")


def save_json(result: object, path: Path) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")


def load_json(path: Path, shape: type[T], command: str) -> T:
    remedy = f"Name the --out folder of a `trace {command}`."
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except OSError as error:
        raise TraceError(f"{path.parent} holds no readable {path.name}. {remedy}") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise TraceError(f"{path} is not the result of a `trace {command}` ({error}). {remedy}") from error
