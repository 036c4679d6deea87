"""What rejudge.py imports."""

from trace_ui.report.run_folder import Replayed, write_run
from trace_ui.report.run_folder import add_scenario as assess

__all__ = ["Replayed", "assess", "write_run"]
