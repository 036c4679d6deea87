import json
from enum import StrEnum
from typing import Annotated

import typer

EXAMPLE = """\
trace schema > scenario.schema.json
trace schema manifest > manifest.schema.json"""


class Kind(StrEnum):
    SCENARIO = "scenario"
    MANIFEST = "manifest"


def command(kind: Annotated[Kind, typer.Argument(help="Which kind of file.")] = Kind.SCENARIO) -> None:
    """Print the JSON Schema of scenarios or manifests, for completion in an editor."""
    from trace_ui.builds.manifest import Manifest
    from trace_ui.scenario.files.schema import json_schema
    from trace_ui.scenario.model import Scenario

    typer.echo(json.dumps(json_schema(Scenario if kind is Kind.SCENARIO else Manifest), indent=2))
