"""Spell files by their bytes, reading as few bytes as it takes to tell them apart."""

import hashlib
import os
import stat
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from groupaudit.arrays.threads import parallel, strides
from groupaudit.content.cells import describe_bytes
from groupaudit.errors import AuditError
from groupaudit.progress import counting
from groupaudit.wording import counted

_SAMPLE_BYTES = 4096
_FILES_AT_A_TIME = 64
_READ_BINARY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def spell_files(paths: Sequence[str], *, digest_all: bool) -> list[str]:
    """Give each file a spelling that only its copies share. An empty file is spelt as no text.

    A file is opened only if another has its size, and read whole only if another has the same middle too. With
    `digest_all` every file is read whole, so that its spelling does not depend on the others.
    """
    sizes = list(map(_size, paths))
    if -1 in sizes:
        raise AuditError(
            f"--files: {counted(sizes.count(-1), 'file')} of {len(paths):,} could not be found or read",
            "A relative path starts at the table that lists it. To start elsewhere, write --files COLUMN:FOLDER.",
            quoted=f"the first is {paths[sizes.index(-1)]}",
        )
    spellings = [f"{size:,} bytes" if size else "" for size in sizes]

    def refine(files: list[int], doing: str, *, whole: bool) -> None:
        with counting(doing, total=len(files)) as advance:

            def refine_some(some: slice) -> None:
                for file in files[some]:
                    spellings[file] = _by_bytes(paths[file], sizes[file], whole=whole)
                advance(len(files[some]))

            parallel(refine_some, strides(len(files), _FILES_AT_A_TIME))

    if digest_all:
        refine([file for file, size in enumerate(sizes) if size], "reading files", whole=True)
    else:
        refine(_recurring(spellings), "sampling files of equal size", whole=False)
        refine(_recurring(spellings), "reading files that may be copies", whole=True)
    return spellings


def _recurring(spellings: Sequence[str]) -> list[int]:
    uses = Counter(spellings)
    return [file for file, spelling in enumerate(spellings) if spelling and uses[spelling] > 1]


def _size(path: str) -> int:
    """Give the size of an ordinary file that may be read, or else -1."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        is_open_to_all = status.st_mode & stat.S_IROTH
        if stat.S_ISREG(status.st_mode) and (is_open_to_all or os.access(path, os.R_OK)):
            return status.st_size
    return -1


def _by_bytes(path: str, size: int, *, whole: bool) -> str:
    """Spell a file by all its bytes, or by a sample. That is its middle, since files of one kind often start alike."""
    try:
        if whole:
            with open(path, "rb", buffering=0) as file:
                return describe_bytes(size, hashlib.file_digest(file, "sha256").digest())
        descriptor = os.open(path, _READ_BINARY)  # A file object would take longer than so short a read.
        try:
            os.lseek(descriptor, max(size - _SAMPLE_BYTES, 0) // 2, os.SEEK_SET)
            sample = os.read(descriptor, _SAMPLE_BYTES)
        finally:
            os.close(descriptor)
        return f"{describe_bytes(size, hashlib.sha256(sample).digest())} in part"
    except OSError as error:
        raise AuditError(f"--files: a file could not be read: {error.strerror}", quoted=path) from error
