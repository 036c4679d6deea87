import pytest

from trace_ui.checks.judge import judge


@pytest.fixture
def judged(record):
    """The outcome of one requirement on a page. Among the steps, a number is a wait."""

    def run(html, requirement, *steps, **scenario):
        actions = [{"kind": "wait", "ms": step} if isinstance(step, int) else step for step in steps]
        recording = record(html, {"actions": actions, "requirements": [requirement], **scenario})
        assert recording.undone is None
        return judge(recording.scenario.requirements[0], recording)

    return run
