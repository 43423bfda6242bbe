"""Spell files by their bytes, reading as few bytes as it takes to tell them apart."""

import hashlib
import os
import stat
from collections import Counter
from collections.abc import Callable, Sequence

from groupaudit.arrays.threads import parallel, strides
from groupaudit.content.cells import describe_bytes
from groupaudit.errors import AuditError
from groupaudit.progress import counting
from groupaudit.wording import counted

_SAMPLE_BYTES = 4096
_FILES_AT_A_TIME = 64
_READ_BYTES = 1 << 20
_READ_BINARY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def spell_files(paths: Sequence[str], *, digest_all: bool) -> list[str]:
    """Give each file a spelling that only its copies share. An empty file is spelt as no text.

    A file is opened only if another has its size, and read whole only if another has the same middle too. With
    `digest_all` every file is read whole, so that its spelling does not depend on the others.
    """
    sizes = _sizes(paths)
    spellings = [f"{size:,} bytes" if size else "" for size in sizes]

    def refine(spell: Callable[[str, int], str], files: list[int], doing: str) -> None:
        with counting(doing, total=len(files)) as advance:

            def refine_some(some: slice) -> None:
                for file in files[some]:
                    spellings[file] = _reading(spell, paths[file], sizes[file])
                advance(some.stop - some.start)

            parallel(refine_some, strides(len(files), _FILES_AT_A_TIME))

    if digest_all:
        refine(_by_all_bytes, [file for file, size in enumerate(sizes) if size], "reading files")
    else:
        refine(_by_middle, _recurring(spellings), "sampling files of equal size")
        refine(_by_all_bytes, _recurring(spellings), "reading files that may be copies")
    return spellings


def _recurring(spellings: Sequence[str]) -> list[int]:
    uses = Counter(spellings)
    return [file for file, spelling in enumerate(spellings) if spelling and uses[spelling] > 1]


def _sizes(paths: Sequence[str]) -> list[int]:
    sizes = list(map(_size, paths))
    unreadable = [path for path, size in zip(paths, sizes, strict=True) if size < 0]
    if unreadable:
        raise AuditError(
            f"--files: {counted(len(unreadable), 'file')} of {len(paths):,} could not be found or read",
            "A relative path starts at the table that lists it. To start elsewhere, write --files COLUMN:FOLDER.",
            quoted=f"the first is {unreadable[0]}",
        )
    return sizes


def _size(path: str) -> int:
    """Give the size of an ordinary file that may be read, or else -1."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return -1
    is_open_to_all = status.st_mode & stat.S_IROTH
    if stat.S_ISREG(status.st_mode) and (is_open_to_all or os.access(path, os.R_OK)):
        return status.st_size
    return -1


def _reading(spell: Callable[[str, int], str], path: str, size: int) -> str:
    try:
        return spell(path, size)
    except OSError as error:
        raise AuditError(f"--files: a file could not be read: {error.strerror}", quoted=path) from error


def _by_middle(path: str, size: int) -> str:
    """Files of one kind tend to share their first bytes, so the sample comes from the middle."""
    descriptor = os.open(path, _READ_BINARY)
    try:
        os.lseek(descriptor, max(size - _SAMPLE_BYTES, 0) // 2, os.SEEK_SET)
        sample = os.read(descriptor, _SAMPLE_BYTES)
    finally:
        os.close(descriptor)
    return f"{describe_bytes(size, hashlib.sha256(sample).digest())} in part"


def _by_all_bytes(path: str, size: int) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(min(size, _READ_BYTES)):
            digest.update(block)
    return describe_bytes(size, digest.digest())
