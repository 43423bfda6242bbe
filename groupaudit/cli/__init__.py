"""The command line. This is the one package that prints or exits."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

INTERRUPTED = 130


def main() -> NoReturn:
    """The installed command. It leaves without tearing the interpreter down, which is slow, and in Arrow can abort."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and nothing here needs them
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that NumPy can reuse what Arrow frees
    gc.disable()
    try:
        from groupaudit.cli.running import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    except Exception as error:  # a broken installation must not look like a leak
        print(f"groupaudit could not start: {error!r}", file=sys.stderr)
        code = 2
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(code)
