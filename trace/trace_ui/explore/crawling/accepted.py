"""The file of findings that a team has accepted, so that only new ones fail."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from trace_ui.errors import TraceError


class _File(msgspec.Struct, forbid_unknown_fields=True):
    accepted: dict[str, str]
    """By a finding's id, words for whoever reads the file."""


def read_accepted(path: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_File).accepted
    except FileNotFoundError as error:
        raise TraceError(f"There is no {path}. Add --accept to write today's findings into it.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise TraceError(f'{path} should hold {{"accepted": {{"ID": "words"}}}} ({error}). Correct it.') from error


def write_accepted(path: Path, accepted: Mapping[str, str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(msgspec.json.format(msgspec.json.encode(_File(dict(sorted(accepted.items()))))) + b"\n")
    partial.replace(path)
