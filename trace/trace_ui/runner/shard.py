"""One of several equal parts of a job, for CI machines that each do one."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self, TypeVar

from trace_ui.errors import TraceError

T = TypeVar("T")


class Shard(NamedTuple):
    number: int
    """Counted from 1."""
    total: int

    @classmethod
    def parse(cls, text: str | None) -> Self | None:
        if text is None:
            return None
        found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise TraceError(f'--shard "{text}" should be I/N with I from 1 to N, such as 2/4.')
        return cls(int(found[1]), int(found[2]))

    def select(self, items: Sequence[T]) -> Sequence[T]:
        """Every N-th item, so that neighbours of like cost go to different shards."""
        return items[self.number - 1 :: self.total]


def refuse_missing_shards(shards: Sequence[tuple[int, int]]) -> None:
    """A report that lacks a shard could pass although that shard failed."""
    for total in {total for _, total in shards}:
        missing = [f"{number}/{total}" for number in range(1, total + 1) if (number, total) not in shards]
        if missing:
            raise TraceError(f"Shard {', '.join(missing[:10])} is missing. Name the output folder of every shard.")
