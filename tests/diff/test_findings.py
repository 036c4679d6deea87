import pytest
from pydantic import ValidationError

from trace_ui.diff.findings import claims
from trace_ui.diff.pixels.arrays import Box
from trace_ui.diff.pixels.pair import Difference
from trace_ui.diff.time.sightings import Sighting
from trace_ui.scenario.changes import Change

BOX = Box(200, 200, 400, 300)
MOVED = Sighting(Difference("moved", BOX, dx=0, dy=16, targets=("title", "toast")), 0, 100, 0, 0)
ASLANT = Sighting(Difference("moved", BOX, dx=40, dy=16), 0, 100, 0, 0)
DARKER = Sighting(Difference("darker", BOX, gain=0.8), 0, 100, 0, 0)
LATE = Sighting(Difference("timing", BOX), 0, 100, 0, 0, lag_ms=300)


@pytest.mark.parametrize(
    ("change", "sighting", "claimed"),
    [
        ({"target": "toast"}, MOVED, True),
        ({"target": "menu"}, MOVED, False),
        ({"target": "toast", "label": "changed"}, MOVED, False),
        ({"label": "moved", "dy": 8}, MOVED, True),
        ({"label": "moved", "dy": -8}, MOVED, False),
        ({"label": "moved", "dy": 8}, ASLANT, False),
        ({"label": "moved", "dy": 4, "tolerance": 4}, MOVED, True),
        ({"label": "darker", "gain": 0.83}, DARKER, True),
        ({"label": "darker", "gain": 0.5}, DARKER, False),
        ({"label": "timing", "lagMs": 280}, LATE, True),
        ({"label": "timing", "lagMs": 100}, LATE, False),
        ({"region": {"x": 90, "y": 90, "width": 120, "height": 70}}, LATE, True),
        ({"region": {"x": 90, "y": 90, "width": 60, "height": 70}}, LATE, False),
    ],
)
def test_a_change_claims_what_fits_all_its_fields(change, sighting, claimed):
    assert claims(Change.model_validate(change), sighting, scale=2) is claimed


@pytest.mark.parametrize(("change", "message"), [({}, "at least one"), ({"target": "a", "dy": 8}, 'goes with "label"')])
def test_a_change_that_would_claim_too_much_is_refused(change, message):
    with pytest.raises(ValidationError, match=message):
        Change.model_validate(change)
