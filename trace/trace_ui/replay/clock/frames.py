"""When frames are, on the page's clock."""

import math

from trace_ui.recording.model import FRAME_MS


def frame_time_ms(frame: int) -> float:
    """On a binary grid, so that adding a whole number of milliseconds and taking it away again is exact."""
    return round(frame * 1024_000 / 60) / 1024


def frame_end_ms(now_ms: float) -> float:
    """The time of the first frame after this moment."""
    return frame_time_ms(math.floor(now_ms / FRAME_MS + 1e-4) + 1)
