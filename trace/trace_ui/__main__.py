"""`python -m trace_ui` is the `trace` command."""

import sys

from trace_ui.cli import main

if __name__ == "__main__":
    sys.exit(main())
