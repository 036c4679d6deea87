"""Makes a build answer at a URL for as long as it is needed."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from trace_ui.builds.resolve import Build
from trace_ui.builds.server import serve
from trace_ui.builds.urls import join
from trace_ui.errors import TraceError, did_you_mean


@dataclass(frozen=True)
class Started:
    build: Build
    url: str
    served: Path | None = None
    """The folder behind the URL, if Trace serves it."""
    failed_scripts: set[str] = field(default_factory=set)

    def suspicion(self) -> str | None:
        """What looks wrong with the served folder, to explain a page that did not load or stayed empty."""
        if self.served and not (self.served / self.build.page).is_file():
            return f"There is no {self.build.page} in {self.served}."
        if script := min(self.failed_scripts.copy(), default=None):
            return (
                f"{self.build.label} could not load the script {script}. "
                "Name the folder of the built app, built for the root path, or the URL of its development server."
            )
        return None


@contextmanager
def start_build(build: Build, say: Callable[[str], None] = lambda _: None) -> Iterator[Started]:
    """Check out, build and serve as the source asks. `say` hears of each slow step."""
    source = build.source
    if source.url and not source.command:
        yield Started(build, join(source.url, source.path))
        return
    with _built(build, say) as built:
        folder = built / (source.dir or ".").replace("\\", "/")
        if not folder.is_dir():
            hint = did_you_mean(folder.name, (path.name for path in folder.parent.glob("*") if path.is_dir()))
            raise TraceError(f"{build.label}: there is no folder {folder}.{hint or ' Build the app first.'}")
        if source.command:
            from trace_ui.builds.command import run_server

            say(f"Starting {build.label}")
            with run_server(build, source.command, folder) as url:
                yield Started(build, join(url, source.path))
        else:
            failed_scripts: set[str] = set()
            with serve(folder, build.page, failed_scripts) as url:
                yield Started(build, join(url, source.path), folder.resolve(), failed_scripts)


def _built(build: Build, say: Callable[[str], None]) -> AbstractContextManager[Path]:
    """The manifest's folder, or its twin at the git ref, after the build command has run in it."""
    if build.source.git:
        from trace_ui.builds.git import built_checkout

        return built_checkout(build, build.source.git, say)
    if build.source.build:
        from trace_ui.builds.command import run_build_command

        say(f"Building {build.label}")
        run_build_command(build, build.folder)
    return nullcontext(build.folder)
