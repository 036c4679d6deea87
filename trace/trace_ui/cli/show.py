from trace_ui.cli.options import DEFAULT_OUT, RunFolder, say
from trace_ui.errors import TraceError

EXAMPLE = """\
trace show
trace show downloads/trace-report"""


def command(run_folder: RunFolder = DEFAULT_OUT) -> None:
    """Open a report in the browser: by default, the latest one."""
    import webbrowser

    from trace_ui.report.html.page import HTML_FILE

    report = run_folder if run_folder.suffix == ".html" and run_folder.is_file() else run_folder / HTML_FILE
    if not report.is_file():
        raise TraceError(f"There is no report at {report}. Make one with `trace run`, or name a run's --out folder.")
    address = report.resolve().as_uri()
    say(f"Opened {address}" if webbrowser.open(address) else f"Found no browser to open. The report is at {address}")
