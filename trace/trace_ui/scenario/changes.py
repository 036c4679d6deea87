"""What the diff leaves out, and the changes that the author intends."""

from trace_ui.scenario.base import Distance, Model, Offset


class Region(Model):
    x: Offset
    y: Offset
    width: Distance
    height: Distance


class DiffSettings(Model):
    def targets(self) -> tuple[str, ...]:
        """The names that the replay must sample for the diff."""
        return ()
