"""Small pieces of wording, the same in every output."""

import json
from collections.abc import Iterable

MAX_QUOTED = 60


def quoted(text: str) -> str:
    """On one line, in quotes, and cut short if it is long."""
    return json.dumps(text if len(text) <= MAX_QUOTED else text[: MAX_QUOTED - 3] + "...", ensure_ascii=False)


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def listed_briefly(names: Iterable[str], most: int = 5) -> str:
    distinct = list(dict.fromkeys(map(quoted, names)))
    return ", ".join(distinct[:most]) + f" and {len(distinct) - most} more" * (len(distinct) > most)
