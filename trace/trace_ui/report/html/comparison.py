"""The report of `trace compare`: the same viewer, on images, videos or the recordings of two runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from trace_ui.diff.model import Diff
from trace_ui.recording.model import Recording
from trace_ui.recording.pixels import Pixels
from trace_ui.report.html.cases import add_recorded_pictures, recorded_side, similarity_picture, track
from trace_ui.report.html.model import Case, Side
from trace_ui.report.html.page import write_page
from trace_ui.report.html.patch_store import PatchStore
from trace_ui.report.html.patches import add_decoded


@dataclass(frozen=True)
class Footage:
    times_ms: Sequence[float]
    pictures: Iterable[Pixels]
    """One BGR picture for each time. They are read once, in order."""
    lossy: bool = False
    """The source is a video or a JPEG. Keeping its noise exactly would make the report huge."""


@dataclass(frozen=True)
class Comparison:
    name: str
    baseline: Footage | Recording | None
    candidate: Footage | Recording | None
    diff: Diff
    differs: bool


def write_comparison(
    comparisons: Iterable[Comparison], out_folder: Path, *, before: str, after: str, command: str
) -> None:
    write_page((_case(comparison, out_folder, before, after, command) for comparison in comparisons), out_folder)


def _case(comparison: Comparison, out_folder: Path, before: str, after: str, command: str) -> Case:
    patch_store = PatchStore()
    sources = (comparison.baseline, comparison.candidate)
    numbers = add_recorded_pictures(patch_store, [source for source in sources if isinstance(source, Recording)])

    def side(name: str, source: Footage | Recording | None) -> Side:
        if source is None:
            return Side(name=name)
        if isinstance(source, Recording):
            return recorded_side(name, source, numbers)
        pictures = add_decoded(patch_store, source.pictures, source.lossy)
        times_ms = [round(float(ms), 2) for ms in source.times_ms]
        return Side(name=name, frame_count=len(pictures), times_ms=times_ms, pictures=track(enumerate(pictures)))

    baseline, candidate = map(side, (before, after), sources)
    return Case(
        name=comparison.name,
        verdict="different" if comparison.differs else "same",
        summary=_headline(comparison.diff),
        command=command,
        baseline=baseline,
        candidate=candidate,
        diff=comparison.diff,
        patches=patch_store,
        pictures=list(patch_store.pictures),
        similarity=similarity_picture(comparison.diff, out_folder),
    )


def _headline(diff: Diff) -> str:
    """The diff's own summary is written to follow its findings, as in "Nothing else changed."."""
    if not diff.findings:
        return diff.summary
    count = len(diff.findings)
    return f"{count} difference{'s. The first' * (count > 1)}: {diff.findings[0].sentence}"
