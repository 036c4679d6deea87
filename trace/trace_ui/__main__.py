"""The entry point of `trace` and of `python -m trace_ui`."""

import sys


def main() -> int:
    try:
        from trace_ui import cli
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
