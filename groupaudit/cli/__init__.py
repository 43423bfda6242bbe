"""The command line. This is the one package that prints or exits."""

import gc
import os
import sys
from typing import NoReturn

from groupaudit.cli.exits import EXIT_CODES, listen


def main() -> NoReturn:
    """Run the installed command, and leave without tearing the interpreter down: that is slow, and Arrow can abort."""
    listen()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and nothing here needs them
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that NumPy can reuse what Arrow frees
    gc.disable()
    code = EXIT_CODES["error"]  # left to itself, Python exits 1 on a crash, which would look like a leak
    try:
        # A closed stdin is empty, and a closed stderr silent. A closed stdout is an error once there is a report.
        sys.stdin = sys.stdin or open(os.devnull, encoding="utf-8")  # noqa: SIM115
        sys.stderr = sys.stderr or open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
        from groupaudit.cli.running import run

        code = run(sys.argv[1:])
    except Exception as error:
        if os.environ.get("GROUPAUDIT_DEBUG"):
            import traceback

            traceback.print_exception(error)
        else:
            print(f"groupaudit could not start: {error!r}", file=sys.stderr, flush=True)
    finally:
        os._exit(code)  # even if the crash could not be printed
