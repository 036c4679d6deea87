"""What a test may assume of this machine."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from trace_ui.driver import engines
from trace_ui.errors import TraceError
from trace_ui.scenario.browsers import ENGINES

OTHERS = ENGINES[1:]


def missing(why):
    """Where everything is to be installed, as in .ci/run, that is a failure."""
    if os.environ.get("TRACE_TESTS_SKIP_NOTHING"):
        pytest.fail(why, pytrace=False)
    pytest.skip(why)


def need(engine):
    try:
        engines.find(engine)
    except TraceError as error:
        missing(str(error))
    return engine


@contextmanager
def display():
    """The name of a screen that nobody sees."""
    if not shutil.which("Xvfb"):
        missing("needs Xvfb")
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        try:
            with os.fdopen(reading) as number:
                yield f":{number.readline().strip()}"
        finally:
            server.terminate()
