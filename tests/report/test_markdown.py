import re

from markdown_it import MarkdownIt
from msgspec.structs import replace

from tests.report.synthetic import HOSTILE, judged, result_of, scenario, timing_diff
from trace_ui.report.markdown import markdown_summary
from trace_ui.report.text import printable


def tokens(summary):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(summary)
    return [token for block in blocks for token in (block, *(block.children or ()))]


def test_a_regression_gives_the_cause_the_table_and_the_command(tmp_path):
    result = judged(tmp_path)
    summary = markdown_summary(result_of(result))

    assert summary.startswith("## ❌ Trace: regression\n")
    assert result.summary in summary
    assert "a screenshot test would pass" in summary
    assert "| panel opens from trigger | held | **broken**: panel appeared" in summary
    assert "- The panel opens 50 ms later." in summary
    assert summary.endswith("```sh\ntrace run 'reopen.json'\n```\n")


def test_passing_scenarios_are_only_counted(tmp_path):
    fine = judged(tmp_path, scenario(name="fine"), offsets=(0, 0), frames=False)
    summary = markdown_summary(result_of(fine, fine, judged(tmp_path, offsets=("No answer.", 0), frames=False)))

    assert "3 scenarios: 1 error, 2 pass." in summary
    assert "No answer." in summary
    assert "fine" not in summary


def test_any_number_of_failures_fits_in_a_comment(tmp_path):
    summary = markdown_summary(result_of(*[judged(tmp_path, frames=False)] * 2000))

    assert len(summary) < 65_536
    assert summary.count("### ") + int(re.search(r"(\d+) more are in the HTML report", summary)[1]) == 2000


def test_hostile_text_stays_text(tmp_path):
    def summary(text, notes):
        result = judged(tmp_path, scenario(text, name=text), frames=False)
        return markdown_summary(result_of(replace(result, diff=timing_diff(tmp_path, text), notes=notes)))

    starts = ("# a", "- a", "1. a", "1.", "> a", "---", "    a", "~~a~~", "&amp;", "www.a.test http://a.test a@a.test")
    hostile = tokens(summary(HOSTILE, starts[:5])) + tokens(summary("plain", starts[5:]))
    plain = tokens(summary("plain", ("plain",) * 5)) * 2

    assert [token.type for token in hostile] == [token.type for token in plain]
    texts = [token.content for token in hostile if token.type == "text"]
    assert {printable(HOSTILE), *map(str.strip, starts)} <= {text.replace("\u2060", "") for text in texts}
    assert not any(re.search(r"@team|#1|a@a", text) for text in texts)


def test_unclaimed_changes_come_first_with_pictures_only_if_they_have_an_address(tmp_path):
    result = judged(tmp_path)
    meant = replace(result.diff.findings[0], claimed=True)
    stray = replace(meant, sentence="It dims.", claimed=False, proof="diff/a.png")
    result = result_of(replace(result, diff=replace(result.diff, findings=(meant, stray))))

    assert (
        "**Unclaimed changes**\n\n- It dims.\n  ![Before, after, and their edges](https://ci.test/7/diff/a.png)\n\n"
        "**Claimed changes**\n\n- The panel opens 50 ms later.\n"
    ) in markdown_summary(result, "https://ci.test/7/")
    assert "![" not in markdown_summary(result)
