"""Write a file whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from groupaudit.errors import AuditError


def refuse_overwrite(path: str, inputs: Iterable[str], force: bool) -> None:
    if not os.path.exists(path):
        return
    if any(os.path.exists(each) and os.path.samefile(path, each) for each in inputs):
        raise AuditError(f"{path} is an input, and inputs are never overwritten", "Choose another output path.")
    if not force:
        raise AuditError(f"{path} already exists", "Add --force to replace it.")


@contextmanager
def atomically(path: str) -> Iterator[str]:
    """Yield a scratch path that becomes `path` once the block has finished."""
    folder, name = os.path.split(os.path.realpath(path))
    scratch = os.path.join(folder, f".{os.getpid()}.partial.{name}")
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise AuditError(f"{path} is not an ordinary file", "Choose another output path.")
        os.makedirs(folder, exist_ok=True)
        yield scratch
        os.replace(scratch, os.path.join(folder, name))
    except OSError as error:
        raise AuditError(f"{path} could not be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            os.remove(scratch)


def write_text(path: str, text: str) -> None:
    with atomically(path) as scratch, open(scratch, "w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(text)
