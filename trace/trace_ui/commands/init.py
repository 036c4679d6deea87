"""`trace init`: try a page's controls, and write a verified scenario for each component that they open."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from trace_ui.builds.resolve import Build
from trace_ui.commands.init_files import save_manifest, save_scenario
from trace_ui.errors import TraceError
from trace_ui.explore.crawling.exploration import Exploration
from trace_ui.explore.crawling.hunt import Hunt
from trace_ui.explore.crawling.site import Site
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.inference.components import Page
from trace_ui.explore.inference.verify import Verified
from trace_ui.report.exploration import skipped_lines
from trace_ui.report.progress import Progress
from trace_ui.report.shell import shell_line
from trace_ui.runner.crawl import Crawl
from trace_ui.runner.runner import Runner
from trace_ui.scenario.load import scenario_files
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.words import counted, listed_briefly


@dataclass(frozen=True)
class Starter:
    scenarios: dict[Path, Verified]
    notes: list[str]
    command: str
    """What runs them."""

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each with its style."""
        for path, verified in self.scenarios.items():
            count = f"{counted(verified.held, 'requirement')} held"
            count += f", {len(verified.broken)} broken" * bool(verified.broken)
            yield f"Wrote {path}: {count}", "bold red" if verified.broken else "bold green"
            yield from ((f"  Broken: {words}", "red") for words in verified.broken)
            yield from ((f"  {note}", "") for note in verified.notes)
        yield from ((note, "") for note in self.notes)
        if any(verified.broken for verified in self.scenarios.values()):
            yield "What is broken stays in its scenario, so the run will fail and show it.", "yellow"
            yield 'Fix the page, or give the requirement a "knownFailure" with your reason.', "yellow"
        yield "", ""
        yield f"Next: {self.command}", "bold"


def init(
    build: Build, blank: Scenario, out: Path, runner: Runner, progress: Progress, *, allow_writes: bool = False
) -> Starter:
    """Each scenario is written as soon as it has been verified, so Ctrl-C loses none."""
    if out.exists() and not out.is_dir():
        raise TraceError(f"{out} is a file. Give --out a folder for the scenarios.")
    paths: dict[Hunt, Path] = {}
    with runner.batch([build], progress.step) as batch:
        site = Site(Page(batch.builds[0].url, blank, out.resolve()), roams=False)
        exploration = Exploration(site, Crawl(batch, out.resolve(), block_writes=not allow_writes), batch.count)

        def advanced() -> None:
            progress.step(exploration.progress)
            for hunt in exploration.hunts:
                if hunt.verified and hunt not in paths:
                    paths[hunt] = save_scenario(hunt.scenario, out)

        progress.step("Looking at the page")
        exploration.run(Deadline(), advanced)
    if not paths:
        raise TraceError(exploration.mishaps[0].message)
    scenarios = {path: hunt.verified for hunt, path in paths.items() if hunt.verified}
    label, note = save_manifest(build)
    written = [out] if set(scenario_files(out)) == scenarios.keys() else list(scenarios)
    command = shell_line(["trace", "run", *map(str, written), "--candidate", label])
    return Starter(scenarios, [*_notes(exploration), *filter(None, [note])], command)


def _notes(exploration: Exploration) -> Iterator[str]:
    yield from skipped_lines(exploration.site.skipped())
    yield from (f"{one.scenario.name} could not be replayed: {one.message}" for one in exploration.mishaps)
    if sent := listed_briefly(f"{one.method} {one.url}" for one in exploration.site.sent_by_the_load):
        yield f"As it loaded, the page was kept from sending {sent}. --allow-writes lets it."
    if not any(hunt.subject.component for hunt in exploration.hunts):
        yield "Found nothing that opens. Try another page with --path, or show Trace a session: trace record"
