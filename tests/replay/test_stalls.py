"""A frame that never comes ends the replay with an error."""

import pytest

from tests.replay.pages import clicked, page
from trace_ui.errors import ReplayError
from trace_ui.replay.clock import stepper


@pytest.mark.parametrize(
    "code",
    [
        "__trace.call = async () => '{}'",
        "__trace.call = async () => '{\"interrupted\": true}'",
        "frames[0].__trace.call = async () => '{\"now\": 1e9}'",
    ],
    ids=["never painted", "never settled", "an iframe"],
)
def test_a_page_that_breaks_the_script_does_not_hang_the_replay(record, monkeypatch, code):
    monkeypatch.setattr(stepper, "_STALL_PATIENCES", 0.01)
    with pytest.raises(ReplayError, match="did not get to its next frame"):
        record(page(code, "<iframe></iframe>"), clicked())
