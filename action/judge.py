"""The Action's main step: run Trace, write the job's summary, and end with Trace's exit code."""

import json
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from trace_ui.builds.registry import Registry
from trace_ui.errors import TraceError
from trace_ui.explore.crawling.results import EXPLORE_FILE, load_explore_result
from trace_ui.report.markdown import exploration_summary

MANIFEST = Path(".trace-action.manifest.json")


def given(name: str) -> str:
    return os.environ[f"INPUT_{name.upper()}"].strip()


def git(*arguments: str) -> str | None:
    done = subprocess.run(["git", *arguments], stdout=subprocess.PIPE, encoding="utf-8", errors="replace")
    return None if done.returncode else done.stdout


def first_parent() -> str:
    """The event's `base.sha` may be older, and then other people's changes would be blamed on the pull request."""
    event = os.environ["GITHUB_EVENT_NAME"]
    is_merge = event != "pull_request_target" and git("rev-parse", "HEAD") == os.environ["GITHUB_SHA"] + "\n"
    if event.startswith("pull_request") and not is_merge:
        raise TraceError("The merge commit is not checked out. Use `on: pull_request`, and checkout without `ref`.")
    if not (parent := git("rev-parse", "--verify", "--quiet", "HEAD^1")):
        raise TraceError("The baseline is the first parent, which is not checked out. Give checkout `fetch-depth: 2`.")
    return parent.strip()


def builds() -> tuple[str, str]:
    """The candidate, and the baseline or nothing."""
    if not given("candidate"):
        raise TraceError("Give the input `candidate`: the build to judge.")
    if not given("build"):
        return given("candidate"), given("baseline")
    sources = {"candidate": {"build": given("build"), "dir": given("candidate")}}
    if not given("baseline"):
        sources["parent"] = sources["candidate"] | {"git": first_parent()}
    MANIFEST.write_text(json.dumps({"name": "action", "builds": sources}), encoding="utf-8")
    Registry.nearest().add(MANIFEST)
    return "action@candidate", given("baseline") or "action@parent"


def arguments(out: Path) -> list[str]:
    if given("command") not in ("run", "explore"):
        raise TraceError("The input `command` must be run or explore.")
    try:
        more = shlex.split(given("arguments"))
    except ValueError as error:
        raise TraceError(f"The input `arguments` can't be read: {error}.") from error
    candidate, baseline = builds()
    options = [*more, f"--out={out}", *[f"--baseline={baseline}"] * bool(baseline)]
    options += [f"--browser={name}" for name in given("browser").split()]
    if given("command") == "explore":
        return ["explore", *options, "--", candidate]
    scenarios = filter(None, map(str.strip, given("scenarios").splitlines()))
    return ["run", *options, f"--candidate={candidate}", "--", *scenarios]


def summary_of(out: Path) -> str:
    if (out / EXPLORE_FILE).exists():
        return exploration_summary(load_explore_result(out))
    if (out / "summary.md").exists():
        return (out / "summary.md").read_text(encoding="utf-8")
    return "## ⚠️ Trace: error\n\nNothing was judged. The job's log says why.\n"


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def main() -> int:
    folder = Path(tempfile.mkdtemp(prefix="trace-", dir=os.environ["RUNNER_TEMP"]))
    out, summary, resume = folder / "report", folder / "summary.md", secrets.token_hex(16)
    # The runner obeys commands in the log, where the page's text goes too.
    print(f"::stop-commands::{resume}", flush=True)
    try:
        code = subprocess.call([sys.executable, "-I", "-m", "trace_ui", *arguments(out)], stderr=subprocess.STDOUT)
    except TraceError as error:
        print(f"Error: {error}")
        code = 2
    print(f"\n::{resume}::", flush=True)
    summary.write_text(text := summary_of(out), encoding="utf-8")
    append("GITHUB_STEP_SUMMARY", text)
    append("GITHUB_OUTPUT", f"exit-code={code}\nreport={out}\nsummary={summary}\n")
    return code


if __name__ == "__main__":
    sys.exit(main())
