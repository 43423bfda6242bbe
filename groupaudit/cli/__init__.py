"""The command line. This is the one package that prints or exits."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

from groupaudit.cli import signals

DATA_SAYS_NO = 1
COULD_NOT_AUDIT = 2


def main() -> NoReturn:
    """Run the installed command, and leave without tearing the interpreter down: that is slow, and Arrow can abort."""
    signals.listen()
    _tune_process()
    code = COULD_NOT_AUDIT  # left to itself, Python exits 1 on a crash, which would look like a leak
    try:
        _stand_in_for_closed_streams()
        from groupaudit.cli.running import run

        code = run(sys.argv[1:])
    except Exception as error:
        with suppress(OSError):
            _explain_crash(error)
    finally:
        os._exit(code)


def _tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and nothing here needs them
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that NumPy can reuse what Arrow frees
    gc.disable()


def _stand_in_for_closed_streams() -> None:
    """Make a closed stdin empty, and a closed stderr silent. A closed stdout is an error once there is a report."""
    if sys.stdin is None:
        sys.stdin = open(os.devnull, encoding="utf-8")  # noqa: SIM115
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115


def _explain_crash(error: Exception) -> None:
    if os.environ.get("GROUPAUDIT_DEBUG"):
        import traceback

        traceback.print_exception(error)
    else:
        print(f"groupaudit could not start: {error!r}", file=sys.stderr, flush=True)
