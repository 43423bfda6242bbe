"""A file's bytes, unpacked if need be, and its text as UTF-8. Every reader opens its file through here."""

import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from io import BufferedIOBase
from itertools import chain, pairwise, starmap
from typing import IO, TYPE_CHECKING, BinaryIO

import pyarrow as pa

from groupaudit.arrays.threads import CORES
from groupaudit.errors import AuditError
from groupaudit.filesystem import RemoteFile, is_remote, size_of
from groupaudit.formats.extensions import extension
from groupaudit.formats.storage import limits
from groupaudit.model.shell import quoted

if TYPE_CHECKING:
    from zipfile import ZipFile

_MAGIC_BYTES = 40
"""How many of a file's first bytes show what it is, and how it was packed."""
PARQUET_MAGIC = b"PAR1\x15"
ZIP_MAGIC = b"PK"
_MAGICS = {
    "gzip": rb"\x1f\x8b",
    "zstd": rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18",
    "xz": rb"\xfd7zXZ\0",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
}
_BLOCK_BYTES = 1 << 18
_SMALLEST_SEGMENT = limits.MIB
_LARGEST_SEGMENT = 24 * limits.MIB
_SEGMENTS_PER_CORE = 3
_LARGEST_HELD_FILE = 1 << 14
_BLANK = b" \t\r\n,;|"
"""A line of only these bytes holds nothing."""
_EXPORT = "Export the table or a query as CSV or Parquet, and pass that."
_NO_ROWS = {
    rb"version https://git-lfs.github.com/spec/": ("a Git LFS pointer, not the data", "Run `git lfs pull`."),
    rb"SQLite format 3\0": ("a SQLite database, not a file of rows", _EXPORT),
    rb"(?s).{8}DUCK.\0\0": ("a DuckDB database, not a file of rows", _EXPORT),
}
"""For each way in which a file can start that holds no rows, what it is and what to do."""


class FileContent:
    """An ordinary file is read from disk each time. A small one, a pipe, or one that was packed is held in memory."""

    def __init__(self, path: str, content: bytes | None = None) -> None:
        self.is_stdin = path == "-"
        self.path = "stdin" if self.is_stdin else path
        self.name = self.path
        """The name whose extension gives the format. For a zip archive, it is that of the file inside."""
        self._held = content
        self._is_remote = is_remote(path)
        if content is None and self._is_remote:
            # Each read is a request, so only Parquet, whose columns lie apart, is read in parts.
            if self.size() > limits.MAX_UNPACKED and extension(path) != "parquet":
                raise limits.too_large(path, limits.MAX_UNPACKED, "Save it as Parquet, or download it.")
            if self.size() <= _LARGEST_HELD_FILE or not self.starts_with(PARQUET_MAGIC):
                self._held = self.read()
        elif content is None and (self.is_stdin or not os.path.isfile(path)):
            with nullcontext(sys.stdin.buffer) if self.is_stdin else self.open() as pipe:
                self._hold(_blocks_of(pipe), limits.MAX_UNPACKED)
        elif self.size() <= _LARGEST_HELD_FILE:
            self._held = self.read()
        opening = self.read(_MAGIC_BYTES)
        for packing, magic in _MAGICS.items():
            if re.match(magic, opening):
                self._unpack(packing)
        if opening.startswith(ZIP_MAGIC) and extension(path) == "zip":  # Spreadsheets are zip archives too.
            self._unpack("zip")
        opening = self.read(_MAGIC_BYTES)
        for magic, (what, remedy) in _NO_ROWS.items():
            if re.match(magic, opening):
                raise AuditError(f"{self.path} is {what}", remedy)

    def open(self) -> BinaryIO:
        if self._held is None:
            return RemoteFile(self.path) if self._is_remote else open(self.path, "rb")
        return io.BytesIO(self._held)

    def open_for_arrow(self, open_path: Callable[[bytes], pa.NativeFile] = pa.memory_map) -> pa.NativeFile:
        """Open the bytes, by default so that what is read from them is mapped and not copied."""
        if self._held is None:
            return pa.PythonFile(self.open(), "r") if self._is_remote else open_path(os.fsencode(self.path))
        return pa.BufferReader(self._held)

    def archive(self) -> "ZipFile":
        """Open a format that is a zip archive, unless its members would unpack to too much."""
        from zipfile import ZipFile

        archive = ZipFile(self.path if self._held is None else self.open())
        limit = max(self.size(), limits.unpacked_limit(self.size()))
        if sum(member.file_size for member in archive.filelist) > limit:
            raise limits.too_large(self.path, limit, "Save only the columns in use, or save it as CSV.")
        return archive

    def size(self) -> int:
        return size_of(self.path) if self._held is None else len(self._held)

    def read(self, size: int = -1, start: int = 0) -> bytes:
        """Return some of the bytes, or by default all of them."""
        with self.open() as file:
            file.seek(start)
            return file.read(size)

    def starts_with(self, prefix: bytes) -> bool:
        return self.read(len(prefix)) == prefix

    def transcode(self, encoding: str) -> None:
        """Turn the content from this encoding into UTF-8."""
        try:
            self._held = self.read().decode(encoding).encode()
        except LookupError:
            raise AuditError(f"--encoding {encoding} is not a known text encoding") from None
        except UnicodeError:
            raise AuditError(f"{self.path} is not {encoding} text", self._encoding_advice("cp1252")) from None

    def opening(self) -> bytes:
        """Return the first block or more of text, in whole lines, of which one at least holds something."""
        opening = bytearray()
        for block in self._text_blocks():
            last_line_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            whole_lines = block[: last_line_end + 1]
            if len(opening) + len(block) < self.size() and whole_lines.strip(_BLANK):
                return bytes(opening) + whole_lines
            opening += block
            limits.refuse_long_line(self.path, len(opening))
        return bytes(opening)

    def text(self, *, keep_line_ends: bool = False) -> bytes:
        """Return the whole file, checked to be text. Every line ends in LF, or with `keep_line_ends` as it did."""
        for _ in self._text_blocks():
            pass
        data = self.read().removeprefix(codecs.BOM_UTF8)
        if not keep_line_ends and b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return data if data.endswith((b"\n", b"\r")) else data + b"\n"

    def segments(self, start: int) -> list[slice]:
        """Cut the bytes from `start` to the last that is not a line end into runs of whole lines."""
        last_part = max(start, self.size() - _SMALLEST_SEGMENT)
        end = last_part + len(self.read(start=last_part).rstrip(b"\r\n"))
        even_share = end // (_SEGMENTS_PER_CORE * CORES) + 1
        step = min(max(even_share, _SMALLEST_SEGMENT), _LARGEST_SEGMENT)
        cuts = [start]
        with self.open() as file:
            while cuts[-1] < end:
                file.seek(cuts[-1] + step)
                # The rest of the line is passed over in parts, so that a long one is never held.
                for part in iter(partial(file.readline, limits.MIB), b""):
                    if part.endswith(b"\n"):
                        break
                cuts.append(min(file.tell(), end))
        return list(starmap(slice, pairwise(cuts)))

    def segment(self, part: slice) -> pa.Buffer:
        """Return some of the bytes, mapped and not copied. Their pages are let go with the buffer."""
        with self.open_for_arrow() as file:
            file.seek(part.start)
            return file.read_buffer(part.stop - part.start)

    def _hold(self, blocks: Iterable[bytes], limit: int) -> None:
        """Read a stream of unknown length into memory, and refuse it as soon as it passes a limit."""
        held = io.BytesIO()
        for block in blocks:
            held.write(block)
            if held.tell() > limit:
                raise limits.too_large(self.path, limit, "Save it to a file, unpacked, and pass that.")
        self._held = held.getvalue()

    def _unpack(self, packing: str) -> None:
        """Hold what is inside. Damage, however a library reports it, is raised as an OSError."""
        import gzip
        import lzma
        import zipfile

        try:
            with self.open() as packed:
                if packing == "zip":
                    archive = zipfile.ZipFile(packed)
                    self.name = _only_file(self.path, archive.namelist())
                    blocks = _blocks_of(archive.open(self.name))
                elif packing == "gzip":
                    blocks = _blocks_of(gzip.GzipFile(fileobj=packed))
                elif packing == "zstd":
                    blocks = _blocks_of(pa.CompressedInputStream(packed, packing))
                else:
                    blocks = _every_stream(packed, packing)
                self._hold(blocks, limits.unpacked_limit(self.size()))
        except (lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException, ValueError) as error:
            raise OSError(str(error)) from error
        except RuntimeError as error:
            raise OSError("it needs a password, or was packed by a method that is not supported") from error

    def _text_blocks(self) -> Iterator[bytes]:
        """Yield the whole file, checked to be UTF-8 text. An empty block marks its end."""
        decoder = codecs.getincrementaldecoder("utf-8")()
        with self.open() as file:
            for block in chain(_blocks_of(file), [b""]):
                bad_byte = block.find(b"\0")
                try:
                    decoder.decode(block, final=not block)
                except UnicodeDecodeError as error:
                    bad_byte = error.start
                if bad_byte >= 0:
                    offset = file.tell() - len(block) + bad_byte
                    line = len(self.read(offset + 1).splitlines())
                    cause = f"{self.path}:{line}: this is not UTF-8 text"
                    if b"\0" in block:
                        raise AuditError(f"{cause}, as it has a NUL byte", self._encoding_advice("utf-16"))
                    raise AuditError(cause, self._encoding_advice("cp1252"))
                yield block

    def _encoding_advice(self, example: str) -> str:
        """Name the file in the advice, since an encoding for all files would garble those that are UTF-8."""
        argument = example if self.is_stdin else quoted(f"{self.path}={example}")
        return f"Name its encoding, as in --encoding {argument}."


def _blocks_of(stream: IO[bytes] | BufferedIOBase) -> Iterator[bytes]:
    """Read a stream to its end, a block at a time."""
    return iter(partial(stream.read, _BLOCK_BYTES), b"")


def _every_stream(packed: IO[bytes], packing: str) -> Iterator[bytes]:
    """Unpack streams that follow each other. `bz2.open` and `lzma.open` would pass over a damaged later one."""
    from bz2 import BZ2Decompressor
    from lzma import LZMADecompressor

    start_stream = LZMADecompressor if packing == "xz" else BZ2Decompressor
    stream = start_stream()
    for data in _blocks_of(packed):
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
