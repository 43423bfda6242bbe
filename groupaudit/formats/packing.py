"""Compressed files, and zip archives of one file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol

import pyarrow as pa

from groupaudit.errors import AuditError
from groupaudit.formats.extensions import extension

if TYPE_CHECKING:
    from zipfile import ZipInfo

MAGIC_BYTES = 10
"""How many of a file's first bytes show how it was packed."""
ZIP_MAGIC = b"PK"

_BZIP2_BLOCK = b"1AY&SY"
_BZIP2_END = b"\x17rE8P\x90"
_MAGICS = {
    "gzip": (b"\x1f\x8b",),
    "zstd": (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"),
    "xz": (b"\xfd7zXZ\0",),
    "bzip2": tuple(b"BZh%d%s" % (level, start) for level in range(1, 10) for start in (_BZIP2_BLOCK, _BZIP2_END)),
}


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Unpacked(NamedTuple):
    stream: Stream
    name: str
    """The name whose extension gives the format of what is inside."""


def packing_of(path: str, opening: bytes) -> str | None:
    """Tell how a file was packed. A zip archive must also be named as one, since spreadsheets are zip archives too."""
    for packing, magics in _MAGICS.items():
        if opening.startswith(magics):
            return packing
    if opening.startswith(ZIP_MAGIC) and extension(path) == "zip":
        return "zip"
    return None


@contextmanager
def unpacking(path: str, packed: BinaryIO, packing: str) -> Iterator[Unpacked]:
    """Open a packed file as a stream. Damage, however a library reports it, is raised as an OSError."""
    import bz2
    import gzip
    import lzma
    import zipfile

    openers: dict[str, Callable[[BinaryIO], BufferedIOBase]] = {
        "gzip": gzip.open,
        "bzip2": bz2.open,
        "xz": lzma.open,
        "zstd": partial(pa.CompressedInputStream, compression="zstd"),
    }
    try:
        if packing == "zip":
            with zipfile.ZipFile(packed) as archive:
                member = _only_member(path, archive.infolist())
                yield Unpacked(archive.open(member), member.filename)
        else:
            with openers[packing](packed) as stream:
                yield Unpacked(stream, path)
    except (lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException, ValueError) as error:
        raise OSError(str(error)) from error
    except RuntimeError as error:
        raise OSError("it needs a password, or was packed by a method that is not supported") from error


def _only_member(path: str, members: list["ZipInfo"]) -> "ZipInfo":
    files = [member for member in members if not member.is_dir() and not _was_added_by_macos(member.filename)]
    if len(files) != 1:
        raise AuditError(f"{path} is an archive of {len(files):,} files, not of one", "Unpack it, and pass the folder.")
    return files[0]


def _was_added_by_macos(name: str) -> bool:
    return name.startswith("__MACOSX/") or name.endswith(".DS_Store")
