"""What rejudge.py imports."""

from trace_ui.report.run_folder import copy_frames
from trace_ui.result import Result

__all__ = ["copy_frames", "shard_of"]


def shard_of(result: Result) -> tuple[int, int] | None:
    return result.shard
