import pytest

from tests.replay.pages import clicked, notes, page
from trace_ui.errors import ReplayError


def test_a_port_listener_added_before_its_start_hears_each_message_once(record):
    code = """const c = new MessageChannel(); c.port1.addEventListener('message', ({data}) => note(data));
    c.port2.postMessage('early'); c.port1.start(); setTimeout(() => c.port2.postMessage('late'), 20)"""
    assert notes(record(page(code), clicked(50))) == ["early", "late"]


def test_a_page_that_reloads_for_ever_is_an_error(record):
    with pytest.raises(ReplayError, match="loop of reloads"):
        record("<script>location.reload()</script>", {})
