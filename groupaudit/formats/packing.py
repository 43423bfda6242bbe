"""Compressed files, and zip archives of one file."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol

import pyarrow as pa

from groupaudit.errors import AuditError
from groupaudit.formats.extensions import extension

if TYPE_CHECKING:
    from bz2 import BZ2Decompressor
    from lzma import LZMADecompressor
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


_BLOCK_BYTES = 1 << 18


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Unpacked(NamedTuple):
    blocks: Iterator[bytes]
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

    decompressors: dict[str, type[BZ2Decompressor | LZMADecompressor]] = {
        "bzip2": bz2.BZ2Decompressor,
        "xz": lzma.LZMADecompressor,
    }
    try:
        if packing == "zip":
            with zipfile.ZipFile(packed) as archive:
                member = _only_member(path, archive.infolist())
                yield Unpacked(blocks_of(archive.open(member)), member.filename)
        elif packing in decompressors:
            yield Unpacked(_every_stream(packed, decompressors[packing]), path)
        else:
            with gzip.open(packed) if packing == "gzip" else pa.CompressedInputStream(packed, packing) as stream:
                yield Unpacked(blocks_of(stream), path)
    except (lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException, ValueError) as error:
        raise OSError(str(error)) from error
    except RuntimeError as error:
        raise OSError("it needs a password, or was packed by a method that is not supported") from error


def blocks_of(stream: Stream) -> Iterator[bytes]:
    return iter(partial(stream.read, _BLOCK_BYTES), b"")


def _every_stream(packed: BinaryIO, start_stream: "type[BZ2Decompressor | LZMADecompressor]") -> Iterator[bytes]:
    """Unpack streams that follow each other. `bz2.open` and `lzma.open` would pass over a damaged later one."""
    stream = start_stream()
    for data in blocks_of(packed):
        while data or not (stream.eof or stream.needs_input):
            if stream.eof:
                data = data.lstrip(b"\0")  # Zeros may pad a stream.
                if not data:
                    break
                stream = start_stream()
            yield stream.decompress(data, _BLOCK_BYTES)
            data = stream.unused_data
    if not stream.eof:
        raise EOFError("it ends in the middle of a compressed stream")


def _only_member(path: str, members: list["ZipInfo"]) -> "ZipInfo":
    files = [member for member in members if not member.is_dir() and not _was_added_by_macos(member.filename)]
    if len(files) != 1:
        raise AuditError(f"{path} is an archive of {len(files):,} files, not of one", "Unpack it, and pass the folder.")
    return files[0]


def _was_added_by_macos(name: str) -> bool:
    return name.startswith("__MACOSX/") or name.endswith(".DS_Store")
