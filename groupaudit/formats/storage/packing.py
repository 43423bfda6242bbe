"""Compressed files, and zip archives of one file."""

import re
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from typing import IO

import pyarrow as pa

from groupaudit.errors import AuditError
from groupaudit.formats.extensions import extension
from groupaudit.formats.storage.limits import read_within

MAGIC_BYTES = 10
"""How many of a file's first bytes show how it was packed."""
ZIP_MAGIC = b"PK"
_MAGICS = {
    "gzip": rb"\x1f\x8b",
    "zstd": rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18",
    "xz": rb"\xfd7zXZ\0",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
}
_BLOCK_BYTES = 1 << 18


def packing_of(path: str, opening: bytes) -> str | None:
    """Tell how a file was packed. A zip archive must also be named as one, since spreadsheets are zip archives too."""
    for packing, magic in _MAGICS.items():
        if re.match(magic, opening):
            return packing
    if opening.startswith(ZIP_MAGIC) and extension(path) == "zip":
        return "zip"
    return None


def unpack(path: str, packed: IO[bytes], packing: str, limit: int) -> tuple[str, bytes]:
    """Give the name and the bytes of what is inside. Damage, however a library reports it, is raised as an OSError."""
    import gzip
    import lzma
    import zipfile

    name = path
    try:
        if packing == "zip":
            archive = zipfile.ZipFile(packed)
            name = _only_file(path, archive.namelist())
            blocks = blocks_of(archive.open(name))
        elif packing == "gzip":
            blocks = blocks_of(gzip.GzipFile(fileobj=packed))
        elif packing == "zstd":
            blocks = blocks_of(pa.CompressedInputStream(packed, packing))
        else:
            blocks = _every_stream(packed, packing)
        return name, read_within(path, blocks, limit, "Unpack it, and pass the unpacked file.")
    except (lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException, ValueError) as error:
        raise OSError(str(error)) from error
    except RuntimeError as error:
        raise OSError("it needs a password, or was packed by a method that is not supported") from error


def blocks_of(stream: IO[bytes] | BufferedIOBase) -> Iterator[bytes]:
    """Read a stream to its end, a block at a time."""
    return iter(partial(stream.read, _BLOCK_BYTES), b"")


def _every_stream(packed: IO[bytes], packing: str) -> Iterator[bytes]:
    """Unpack streams that follow each other. `bz2.open` and `lzma.open` would pass over a damaged later one."""
    from bz2 import BZ2Decompressor
    from lzma import LZMADecompressor

    start_stream = LZMADecompressor if packing == "xz" else BZ2Decompressor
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


def _only_file(path: str, names: list[str]) -> str:
    """Pick the one file of an archive, past its folders and what macOS adds."""
    files = [name for name in names if not name.startswith("__MACOSX/") and not name.endswith(("/", ".DS_Store"))]
    if len(files) != 1:
        raise AuditError(f"{path} is an archive of {len(files):,} files, not of one", "Unpack it, and pass the folder.")
    return files[0]
