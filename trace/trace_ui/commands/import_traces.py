"""`trace import`: Playwright traces as scenarios."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from trace_ui.builds.resolve import Build, resolve_build
from trace_ui.builds.urls import without_credentials
from trace_ui.commands.init_files import blank_scenario, default_build
from trace_ui.errors import TraceError
from trace_ui.explore.naming import slug, unused
from trace_ui.importing.archive import Test, read_trace
from trace_ui.importing.credentials import credentials_in
from trace_ui.importing.steps import Translation
from trace_ui.importing.touched import with_component_duties, with_page_duties
from trace_ui.replay.network.har import write_har
from trace_ui.replay.secrets.scenarios import disguised, variables
from trace_ui.report.shell import shell_line
from trace_ui.runner.runner import Batch, Runner
from trace_ui.runner.search import Search
from trace_ui.scenario.browsers import Engine
from trace_ui.scenario.load import SUFFIX, scenario_text
from trace_ui.scenario.network import Har


@dataclass(frozen=True, kw_only=True)
class Import:
    source: Path
    out: Path
    build: Build | None = None
    """Where to try the components that the tests touched. By default, see `_likely_build`."""
    offline: bool = False
    har: bool = False
    storage_state: Path | None = None
    allow_writes: bool = False
    overwrite: bool = False
    browser: Engine | None = None
    runner: Runner | None = None


def import_traces(job: Import, say: Callable[[str], None]) -> list[Path]:
    """In a folder, a trace that is refused does not keep the others from being written."""
    files = _destinations(job)
    for path in (path for file in files.values() for path in (file, *[_har_beside(file)] * job.har)):
        if os.path.lexists(path) and not job.overwrite:
            raise TraceError(f"{path} exists. Choose another --out, or add --overwrite.")
    refusals, label = [], "BUILD"
    with nullcontext(job.runner) if job.runner else Runner() as runner:
        for source, file in files.items():
            try:
                with _refusing_damage(source):
                    test = read_trace(source)
                    build = None if job.offline else job.build or _likely_build(test)
                with runner.batch([build]) if build else nullcontext() as batch:
                    notes = _import(job, test, source, file, batch)
            except TraceError as error:
                refusals.append(str(error))
            else:
                label = build.label if build else label
                say("\n  ".join([f"Wrote {file}", *notes]))
    if refusals:
        raise TraceError("\n".join(refusals))
    say(f"\nNext: {shell_line(['trace', 'run', str(job.out), '--candidate', label])}")
    return list(files.values())


def _likely_build(test: Test) -> Build | None:
    """The test's own server if that is on this machine and still up, or else the build that `explore` would take."""
    first = next(step for step in test.steps if step.method == "goto")
    url = urlsplit(urljoin(test.header.get("options", {}).get("baseURL") or "", first.params["url"]))
    if url.hostname in ("localhost", "127.0.0.1", "::1") and url.port:
        with suppress(OSError), socket.create_connection((url.hostname, url.port), timeout=2):
            return resolve_build(f"{url.scheme}://{url.netloc}/")
    with suppress(TraceError):
        return resolve_build(default_build())
    return None


def _destinations(job: Import) -> dict[Path, Path]:
    is_file = job.out.suffix == ".json" and not job.out.is_dir()
    if not job.source.is_dir():
        sources = [job.source]
    elif is_file:
        raise TraceError(f"{job.source} is a folder of traces. Give --out a folder for the scenarios.")
    elif not (sources := sorted(job.source.rglob("*.zip"))):
        raise TraceError(f"{job.source} holds no *.zip file. Run the tests with Playwright's tracing on.")
    names: dict[str, Path] = {}
    for source in sources:
        # Playwright's runners call every trace trace.zip, in a folder that is named after the test.
        words = source.absolute().parent.name if source.stem == "trace" else source.stem
        names[unused("-".join(filter(None, map(slug, words.split("-"))))[:150] or "test", names)] = source
    return {source: job.out if is_file else job.out / f"{name}{SUFFIX}" for name, source in names.items()}


def _har_beside(file: Path) -> Path:
    return file.with_name(file.name.removesuffix(".json").removesuffix(".scenario") + ".har")


@contextmanager
def _refusing_damage(source: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        # The error's own words may quote a credential.
        raise TraceError(f"{source} is damaged: it has what Playwright does not write. Record it again.") from error


def _import(job: Import, test: Test, source: Path, file: Path, batch: Batch | None) -> list[str]:
    folder = file.parent
    blank = blank_scenario("", None, job.storage_state, folder).as_written()
    with _refusing_damage(source):
        secrets, passwords = credentials_in(test)
        translation = Translation(test, folder, batch.builds[0].url if batch else None, secrets.hide)
        notes = [f"Not carried over: {words}" for words in translation.left_out]
        title = f"Imported from the Playwright test {test.header.get('title') or source.name}."
        scenario = with_page_duties(translation.scenario(**blank, description=" ".join([title, *notes])))
    if job.browser:
        scenario = scenario.in_engine(job.browser)
    if not job.storage_state and _began_signed_in(test):
        notes.append("The test began with cookies or credentials, which are never saved. Give --storage-state.")
    whole = [one.entry for one in test.exchanges if one.whole]
    if job.har and not whole:
        raise TraceError(f"{source} holds no traffic. Record it with snapshots on, or leave out --har.")
    folder.mkdir(parents=True, exist_ok=True)
    if batch:
        search = Search(batch, folder.resolve(), block_writes=not job.allow_writes)
        scenario, more = with_component_duties(scenario, search)
        notes += [f"Its components were tried on {batch.builds[0].build.label}.", *map(secrets.hide, more)]
    else:
        notes.append("Its components got no requirements of their own. For those, name the app with --build.")
    if job.har:
        write_har(_har_beside(file), whole, secrets)
        har, own = Har(path=_har_beside(file).name), urlsplit(whole[0].url).netloc
        lacking = (one.entry for one in test.exchanges if not one.whole and one.entry.status)
        if any(entry.is_socket or urlsplit(entry.url).netloc != own for entry in lacking):
            har = Har(path=har.path, not_found="pass")
            notes.append("The trace lacks scripts or sockets, so what the HAR file can't answer goes to the server.")
        scenario = scenario.model_copy(update={"har": har})
    scenario = disguised(scenario, secrets, passwords)
    file.write_text(scenario_text(scenario), encoding="utf-8")
    if needed := dict.fromkeys(variables(scenario)):
        notes.append(f"No password was saved. Set {' and '.join(needed)} before you run it.")
    return list(map(without_credentials, notes))


def _began_signed_in(test: Test) -> bool:
    first = (name.lower() for one in test.exchanges[:1] for name, _ in one.request_headers)
    return bool({"cookie", "authorization"} & set(first) or test.header.get("options", {}).get("storageState"))
