"""The `margent` command. The commands are listed in commands.py."""

import gc
import io
import os
import sys


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For terminals that cannot show every name.
    if sys.argv[1:2] in (["run"], ["evaluate"], ["experiment"]):  # These share out the cores themselves.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if not (sys.argv[1:2] == ["run"] and _run_plainly(sys.argv[2:])):
            from .commands import cli

            cli(prog_name="margent")
    except KeyboardInterrupt as interrupt:
        print(f"\nStopped{_notes(interrupt)}", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:
        os._exit(1)  # Whoever read our output, such as `head`, has had enough.
    except Exception as error:
        if os.environ.get("MARGENT_DEBUG"):
            raise
        from ...pipeline import MargentError
        from .terminal import printable

        message = f"{error}{_notes(error)}"
        if not isinstance(error, MargentError | OSError):
            message = f"{type(error).__name__}: {message} (MARGENT_DEBUG=1 shows the traceback)"
        sys.exit(f"error: {printable(message)}")


def _run_plainly(words: list[str]) -> bool:
    """Most of a short run is starting and ending, so the usual `margent run` does as little of both as it can."""
    gc.disable()  # Until the pipeline is loaded.
    from .running import run
    from .shortcut import plain_arguments

    if (arguments := plain_arguments(run, words)) is None:
        return False
    run(**arguments)
    gc.freeze()  # Or the interpreter would search every library for garbage as it ends.
    return True


def _notes(error: BaseException) -> str:
    return "".join(f"; {note}" for note in getattr(error, "__notes__", ()))
