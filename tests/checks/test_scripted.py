import pytest

from tests.checks.session import click, page

SLOW = page("show = () => { other.title = 'busy'; setTimeout(() => (panel.hidden = false), 3000) }")


@pytest.mark.parametrize(
    "fault, ignore, status",
    [
        ("throw new Error('boom')", [], "broken"),
        ("Promise.reject(new Error('boom'))", [], "broken"),
        ("throw new Error('boom')", ["boom"], "held"),
        ("console.error('boom')", [], "held"),
    ],
)
def test_no_errors(judged, fault, ignore, status):
    assert (
        judged(page(f"show = () => {{ {fault} }}"), {"kind": "no-errors", "ignore": ignore}, click()).status == status
    )


@pytest.mark.parametrize(
    "expression, grace_ms, status",
    [
        ("target('trigger').isConnected", 0, "held"),
        ("!visible('panel')", 0, "broken"),
        ("!visible('panel')", 100, "held"),
        ("visible('panel') ? null.length : true", 0, "broken"),
        ("misspelt.length", 0, "not-exercised"),
    ],
)
def test_always(judged, expression, grace_ms, status):
    always = {"kind": "always", "expression": expression, "graceMs": grace_ms}
    assert judged(page(), always, click(), 50, click()).status == status


@pytest.mark.parametrize(
    "fields, status",
    [
        ({"after": "other.title", "withinMs": 3100}, "held"),
        ({"after": "other.title", "withinMs": 2900}, "broken"),
        ({"withinMs": 3100}, "broken"),
        ({"after": "false", "withinMs": 100}, "not-exercised"),
    ],
)
def test_eventually(judged, fields, status):
    eventually = {"kind": "eventually", "expression": "visible('panel')", **fields}
    assert judged(SLOW, eventually, 500, click()).status == status
