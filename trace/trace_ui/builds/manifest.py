"""A manifest names the builds of one app and says how to get each."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from trace_ui.builds.urls import url_problem, without_credentials
from trace_ui.scenario.base import Model
from trace_ui.scenario.files.jsonfile import read_json

Line = Annotated[str, Field(min_length=1, max_length=8000, pattern=r"^[^\x00]*$")]


class Source(Model):
    """Where one build comes from: a folder, a URL or a command, optionally at a git ref."""

    dir: Line | None = None
    """The folder to serve, relative to the manifest. With a command, the folder to run it in."""
    url: Line | None = None
    """A server that is already running. With a command, where that command will answer."""
    command: Line | None = None
    """A shell command that starts a server. {port} stands for a free port."""
    git: Line | None = None
    """A branch, tag or commit of the manifest's repository, checked out apart from your work."""
    build: Line | None = None
    """A shell command that is run to its end first, in the manifest's folder."""
    reset: Line | None = None
    """A shell command that is run before each replay, in the manifest's folder. {port} stands for the build's port."""
    path: str = ""
    """Joined onto the build's URL, such as "app/" or "?flag=on"."""
    timeout_ms: Annotated[float, Field(gt=0, le=3_600_000)] | None = None
    """How long the command may take to answer (60 s), and build or reset to end (15 min)."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if not (self.dir or self.url or self.command or self.git):
            raise ValueError('give "dir", "url", "command" or "git"')
        if self.url and not self.command and (self.dir or self.git or self.build):
            raise ValueError('"url" names a running server, so it goes alone or with the "command" that starts it')
        if self.url and (problem := url_problem(self.url.replace("{port}", "1") if self.command else self.url)):
            raise ValueError(f'"url" {problem}')
        if self.git and self.dir and Path(self.dir).is_absolute():
            raise ValueError('with "git", "dir" must be relative: it is looked up in the checkout of that ref')
        return self

    def words(self) -> str:
        """Such as "git v1.0, dir dist"."""
        return without_credentials(", ".join(f"{field} {value}" for field, value in self.as_written().items()))


class Manifest(Model):
    """The builds of one app. Each is used as name@build."""

    schema_url: str | None = Field(default=None, alias="$schema")
    name: Annotated[str, Field(min_length=1, max_length=200)]
    description: str = ""
    builds: Annotated[dict[Annotated[str, Field(min_length=1, max_length=200)], Source], Field(min_length=1)]


def load_manifest(path: Path) -> Manifest:
    return read_json(path).parse(Manifest)
