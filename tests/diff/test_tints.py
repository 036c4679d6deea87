import cv2
import numpy as np
import pytest

from trace_ui.diff.pixels.tints import tint


def frame(top=None, fill=255, ink=30):
    picture = np.full((200, 400, 3), 255, np.uint8)
    if top:
        cv2.rectangle(picture, (40, top), (360, top + 54), (fill,) * 3, -1)
        cv2.putText(picture, "Draft saved", (60, top + 34), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (ink,) * 3, 1, cv2.LINE_AA)
    return picture


def told(before, after):
    found = tint(before, after, cv2.absdiff(before, after).max(axis=2) > 10, 10)
    return found and found.label


@pytest.mark.parametrize(("fill", "ink"), [(150, 18), (10, 10)], ids=["dimmed", "text lost in it"])
def test_a_tint_is_told_although_the_thing_has_moved_on(fill, ink):
    plain, dark = frame(70), frame(77, fill, ink)
    assert (told(plain, dark), told(dark, plain)) == ("darker", "lighter")


def test_a_dark_thing_that_comes_or_goes_is_no_tint():
    blank, dark = frame(), frame(70, 40, 255)
    assert (told(blank, dark), told(dark, blank)) == (None, None)
