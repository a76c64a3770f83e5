"""The command line: a thin shell, with one small module for each command.

A command imports what it computes with inside its function, so that ``--help`` and a mistyped
option answer at once. Tables go to standard output, and everything else to standard error.
"""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit. What a user can put right is one line, never a traceback."""
    atexit.register(gc.freeze)  # a last sweep of the libraries' objects is a fifth of a short run
    if isinstance(sys.stdout, io.TextIOWrapper):  # whose encoding may lack a label's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwinding removes half-written files, which the default handler would leave behind.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        _run(arguments)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _run(arguments: Sequence[str] | None) -> None:
    from spherecover.cli.app import app
    from spherecover.cli.terminal import say
    from spherecover.errors import InputError

    try:
        app(arguments, prog_name="spherecover")
    except (InputError, ModuleNotFoundError) as error:
        say(f"Error: {error}")
    except OSError as error:
        ending = f": {error.filename}" if error.filename else "."
        say(f"Error: {error.strerror or error}{ending}")
        _discard_output()
    except MemoryError:
        say("Error: There is not enough memory for this table.")
    sys.exit(1)


def _discard_output() -> None:
    """Keep Python from failing once more, as it exits, on output that cannot be flushed."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
