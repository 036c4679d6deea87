"""The `trace` command. Each module here is one command: it parses, calls a job and prints.

A module defines a function `command`, or a Typer `app` for a group, and an `EXAMPLE`. It imports its job inside the
function, so that help and completion stay quick and a browser can start before the heavy imports.
"""

import gc
import io
import os
import signal
import sys
import time
import traceback
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from trace_ui.cli.options import example_help, say
from trace_ui.errors import TraceError
from trace_ui.version import VERSION

COMMANDS = (
    "explore",
    "init",
    "record",
    "import",
    "run",
    "reduce",
    "fuzz",
    "compare",
    "review",
    "calibrate",
    "demo",
    "fixtures",
    "validate",
    "schema",
    "export",
    "judge",
    "render",
    "merge",
    "show",
)

_INTERRUPTED = 130
_BROKEN_PIPE = 141
_CLEAN_UP_S = 3


def main() -> int:
    # Start-up makes many objects and little garbage.
    gc.set_threshold(50_000, 10, 10)
    # A replay is many short exchanges with its browser, and each would wait out another thread's 5 ms turn.
    sys.setswitchinterval(0.0005)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    stop = _StopSignals()
    try:
        code = _invoke(sys.argv[1:])
    except (KeyboardInterrupt, Exception) as error:
        # A library may turn the interrupt into an error of its own, as one that is being imported does.
        code = _INTERRUPTED if stop.number or isinstance(error, KeyboardInterrupt) else _failed(error)
    if code == _INTERRUPTED:
        number = signal.Signals(stop.number or signal.SIGINT)
        _complain("Interrupted." if number is signal.SIGINT else f"Stopped by {number.name}.")
        code = 128 + number
    # The collection at exit would only delay the prompt.
    gc.freeze()
    return code


def make_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(epilog=example_help("trace demo"))(_root)
    for name in names:
        module = import_module(f"{__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, epilog=example_help(module.EXAMPLE))
        else:
            app.command(name, epilog=example_help(module.EXAMPLE))(module.command)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"trace {VERSION}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Replay a web UI under a virtual clock and find the bugs between screenshots.

    Exit codes: 0 the candidate passes, 1 it fails, 2 Trace could not do the job.
    """


def _invoke(arguments: list[str]) -> int:
    """Run the command. Exit code 1 is a verdict, so no accident may end with it."""
    try:
        named = tuple(name for name in arguments[:1] if name in COMMANDS)
        typer.main.get_command(make_app(named or COMMANDS)).main(prog_name="trace")
    except SystemExit as ending:
        if isinstance(ending.__context__, BrokenPipeError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            return _BROKEN_PIPE
        if isinstance(ending.__context__, typer.Exit) or ending.code in (0, None):
            return int(ending.code or 0)
    return 2


def _failed(error: BaseException) -> int:
    if isinstance(error, OSError) and error.filename:
        _complain(f"Error: {error.filename}: {error.strerror}.")
    elif isinstance(error, TraceError | OSError):
        _complain(f"Error: {error}")
    else:
        _complain(f"{traceback.format_exc()}\nError: this is a bug in Trace, not a verdict on your build.")
    return 2


def _complain(message: str) -> None:
    # After a hang-up there is no terminal left to write to.
    with suppress(OSError):
        say(message, err=True)


class _StopSignals:
    """Turns each signal that asks to stop into a KeyboardInterrupt, so that every `with` block cleans up."""

    def __init__(self) -> None:
        self.number: int | None = None
        self._quiet_until = 0.0
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
            # nohup asks for SIGHUP to be ignored.
            if (number := getattr(signal, name, None)) and not (name == "SIGHUP" and signal.getsignal(number)):
                signal.signal(number, self._stop)

    def _stop(self, number: int, _: object) -> None:
        # An impatient second Ctrl-C would abort the clean-up and leave processes behind.
        if time.monotonic() >= self._quiet_until:
            self.number, self._quiet_until = number, time.monotonic() + _CLEAN_UP_S
            raise KeyboardInterrupt
