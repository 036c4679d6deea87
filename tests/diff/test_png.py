import cv2
import numpy as np
import pytest

from trace_ui.diff.recordings.png import decode
from trace_ui.errors import TraceError

PICTURE = np.random.default_rng(0).integers(0, 256, (9, 7, 3), np.uint8)


def encoded(row_filter):
    return cv2.imencode(".png", PICTURE, [cv2.IMWRITE_PNG_FILTER, row_filter])[1].tobytes()


@pytest.mark.parametrize("row_filter", [cv2.IMWRITE_PNG_FILTER_UP, cv2.IMWRITE_PNG_FILTER_PAETH])
def test_any_filter_gives_the_same_pixels(row_filter):
    assert np.array_equal(decode("a.png", lambda _: encoded(row_filter)), PICTURE)


@pytest.mark.parametrize("length", [0, 20, 100])
def test_a_file_cut_short_is_damaged(length):
    with pytest.raises(TraceError, match=r"a\.png .* damaged"):
        decode("a.png", lambda _: encoded(cv2.IMWRITE_PNG_FILTER_UP)[:length])
