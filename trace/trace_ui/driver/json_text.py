"""Reads JSON that comes from a browser."""

from typing import Any

import msgspec


def decode(data: bytes | str) -> Any:
    """Text that is cut in the middle of an emoji has a lone surrogate that msgspec refuses."""
    try:
        return msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError):
        import json

        return msgspec.json.decode(json.dumps(json.loads(data), ensure_ascii=False).encode(errors="replace"))
