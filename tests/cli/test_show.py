import webbrowser

import pytest

from trace_ui.cli import show
from trace_ui.errors import TraceError


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "trace-report" / "report.html"
    path.parent.mkdir()
    path.touch()
    return path


def test_it_opens_the_latest_report_or_the_one_named(report, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)

    show.command()
    show.command(report.parent)
    show.command(report)

    assert opened == [report.resolve().as_uri()] * 3


def test_without_a_browser_it_says_where_the_report_is(report, monkeypatch, capsys):
    monkeypatch.setattr(webbrowser, "open", lambda _: False)

    show.command()

    assert capsys.readouterr().out == f"Found no browser to open. The report is at {report.resolve().as_uri()}\n"


def test_a_folder_without_a_report_is_an_error(tmp_path):
    with pytest.raises(TraceError, match="no report at"):
        show.command(tmp_path)
