"""How to replay, as opposed to what."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from trace_ui.driver.protocol import TIMEOUT_SETTING
from trace_ui.errors import TraceError
from trace_ui.replay.network.recorded import Entry


def _patience_s() -> float:
    setting = os.environ.get(TIMEOUT_SETTING) or "10"
    if not setting.isdecimal() or not 1 <= int(setting) <= 3600:
        raise TraceError(f'{TIMEOUT_SETTING} is "{setting}". Give a whole number of seconds from 1 to 3600.')
    return int(setting)


@dataclass(frozen=True, kw_only=True)
class Options:
    frames_folder: Path | None = None
    """Where to store pictures and layouts. Without it, none are taken."""
    on_picture: Callable[[str], None] | None = None
    """Hears the name of each picture once it is stored."""
    scenario_folder: Path = Path()
    """What the scenario's HAR file and storage state are relative to."""
    uploads: dict[str, str] = field(default_factory=dict)
    """The files that a policy may upload beyond the scenario's: by the path that it gives, the path to read."""
    served: Path | None = None
    """The folder that Trace serves at the build's origin. Its small scripts then need not go over the network."""
    record_har: Path | None = None
    """Write the server's answers to this file, instead of answering from the scenario's HAR file."""
    keep_answers: bool = False
    """Keep what the server said in `Session.answers`, credentials and all, to be another replay's `earlier_answers`."""
    earlier_answers: tuple[Entry, ...] | None = None
    """Answer from these what the scenario does not. A write that they lack is blocked, during the set-up too."""
    keep_served: bool = False
    """Fill `Recording.served`, to compare it with another replay's."""
    stay_on_origin: bool = False
    """Cancel navigations of the page to other origins, and list them as blocked exchanges."""
    block_writes: bool = False
    """Except during the set-up, fail the unscripted requests that may change data, and list them as blocked."""
    offline: bool = False
    """Once the page has loaded, block every request. No socket ever opens."""
    trust_setup: bool = True
    """False blocks during the set-up too, for one that no user wrote."""
    today: datetime | None = None
    """The date of a run that has a live server, which may hand out tokens that hold only now."""
    live_server: bool = False
    """Other replays may be talking to the same one."""
    hasty: bool | None = None
    """Wait for a live server only where its habits give a reason. What such a replay shows has to be confirmed.

    By default, a replay is hasty if a policy chooses its actions under a wary guard.
    """
    virtual_time: bool = True
    """False lets the page run on real time, as a control."""
    skip_frames: bool = True
    """False runs and captures every frame, even those in which nothing can change."""
    patience_s: float = field(default_factory=_patience_s)
    """How much real time one task of the page, or one answer of its server, may take."""
