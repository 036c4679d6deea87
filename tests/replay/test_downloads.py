from tests.conformance.test_downloads import BLOB
from tests.replay.pages import CLICK, page


def test_one_that_the_page_calls_off_is_not_waited_for(record):
    html = page(f"navigation.onnavigate = (event) => event.preventDefault(); {BLOB}")
    assert record(html, {"actions": [CLICK]}, patience_s=600).downloads == []
