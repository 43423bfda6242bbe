"""Write a file whole or not at all, and never over an input."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from groupaudit.errors import AuditError

_NEW_FILE_MODE = 0o666  # which the umask then narrows
_NAME_ENDING = 32
"""A scratch file ends in this many characters of its target's name, so that it has the same extension."""


def refuse_overwrite(path: str, inputs: Iterable[str], force: bool) -> None:
    """Raise if `path` is one of the inputs, or if it exists and `force` is not given."""
    if not os.path.exists(path):
        return
    if any(is_same_file(path, input_path) for input_path in inputs):
        raise AuditError(f"{path} is an input, and inputs are never overwritten", "Choose another output path.")
    if not force:
        raise AuditError(f"{path} already exists", "Add --force to replace it.")


def is_same_file(first: str, second: str) -> bool:
    """Say whether two paths lead to one existing file."""
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


def write_text(path: str, text: str) -> None:
    with atomically(path) as scratch:
        Path(scratch).write_text(text, encoding="utf-8", errors="backslashreplace")


@contextmanager
def atomically(path: str) -> Iterator[str]:
    """Yield the path of an empty scratch file, which takes the place of `path` once the block has finished.

    A file that is replaced keeps its permissions. If `path` is a link, the file that it leads to is replaced.
    """
    if "://" in path:
        raise AuditError("An output is a URL, and only local files are written", "Give a path, and upload the file.")
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    scratch = os.path.join(folder, f".{os.urandom(8).hex()}.partial.{name[-_NAME_ENDING:]}")
    try:
        replaced = None
        with suppress(FileNotFoundError):
            replaced = os.stat(path)
        if replaced and not stat.S_ISREG(replaced.st_mode):
            raise AuditError(f"{path} is not an ordinary file", "Choose another output path.")
        os.makedirs(folder, exist_ok=True)
        # If it is to replace a file, no one but its owner may read it while it is written.
        mode = stat.S_IWUSR | (replaced.st_mode & stat.S_IRUSR) if replaced else _NEW_FILE_MODE
        Path(scratch).touch(mode, exist_ok=False)
        yield scratch
        if replaced:
            _copy_permissions(target, scratch)
        os.replace(scratch, target)
    except OSError as error:
        raise AuditError(f"{path} could not be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            os.remove(scratch)


def _copy_permissions(target: str, scratch: str) -> None:
    """Give the scratch file the group, mode, access list and owner of the target, as far as the system allows."""
    from shutil import copystat

    wanted = os.stat(target)
    with suppress(OSError, AttributeError):  # Windows has no `chown`
        os.chown(scratch, -1, wanted.st_gid)
    with suppress(OSError):  # some file systems have no permissions to set
        if os.stat(scratch).st_gid == wanted.st_gid:
            copystat(target, scratch)
            os.utime(scratch)
        else:  # what the old group was allowed must not pass to another
            os.chmod(scratch, stat.S_IMODE(wanted.st_mode) & ~stat.S_IRWXG)
    with suppress(OSError, AttributeError):
        os.chown(scratch, wanted.st_uid, -1)
