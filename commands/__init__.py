"""The command line: the only code that prints or exits."""

import signal
import sys


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        # Imported here, so that Ctrl-C during start-up is no traceback either.
        from .app import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)
