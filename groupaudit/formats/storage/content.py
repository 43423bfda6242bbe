"""A file's bytes, and its text as UTF-8. Every reader opens its file through here."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain, pairwise
from typing import BinaryIO

import pyarrow as pa

from groupaudit.arrays.threads import CORES
from groupaudit.errors import AuditError
from groupaudit.formats.storage import limits
from groupaudit.formats.storage.packing import MAGIC_BYTES, blocks_of, packing_of, unpack
from groupaudit.model.shell import quoted

_SMALLEST_SEGMENT = limits.MIB
_LARGEST_SEGMENT = 24 * limits.MIB
_SEGMENTS_PER_CORE = 3
_LARGEST_HELD_FILE = 1 << 14
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class FileContent:
    """An ordinary file is read from disk each time. A small one, a pipe, or one that was packed is held in memory."""

    def __init__(self, path: str, content: bytes | None = None) -> None:
        self.is_stdin = path == "-"
        self.path = "stdin" if self.is_stdin else path
        self.name = self.path
        """The name whose extension gives the format. For a zip archive, it is that of the file inside."""
        self._held = content
        if content is None and (self.is_stdin or not os.path.isfile(path)):
            with nullcontext(sys.stdin.buffer) if self.is_stdin else self.open() as pipe:
                remedy = "Save it to a file, and pass that."
                self._held = limits.read_within(self.path, blocks_of(pipe), limits.MAX_UNPACKED, remedy)
        elif self.size() <= _LARGEST_HELD_FILE:
            self._held = self.read()
        packing = packing_of(self.path, self.head(MAGIC_BYTES))
        if packing:
            limit = limits.unpacked_limit(self.size(), allowance=limits.GZIP_ALLOWANCE)
            with self.open() as packed:
                self.name, self._held = unpack(self.path, packed, packing, limit)
        if self.starts_with(_LFS_POINTER):
            raise AuditError(f"{self.path} is a Git LFS pointer, not the data", "Run `git lfs pull`.")

    def open(self) -> BinaryIO:
        if self._held is None:
            return open(self.path, "rb")
        return io.BytesIO(self._held)

    def open_for_arrow(self) -> pa.NativeFile:
        if self._held is None:
            return pa.OSFile(os.fsencode(self.path))
        return pa.BufferReader(self._held)

    def map_for_arrow(self) -> pa.NativeFile:
        """Open the bytes so that what is read from them is mapped and not copied."""
        if self._held is None:
            return pa.memory_map(os.fsencode(self.path))
        return pa.BufferReader(self._held)

    def size(self) -> int:
        return os.path.getsize(self.path) if self._held is None else len(self._held)

    def read(self, start: int = 0, size: int = -1) -> bytes:
        """Return some of the bytes, or by default all of them."""
        with self.open() as file:
            file.seek(start)
            return file.read(size)

    def head(self, size: int) -> bytes:
        return self.read(size=size)

    def starts_with(self, prefix: bytes) -> bool:
        return self.head(len(prefix)) == prefix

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
            whole_lines = block[: limits.after_last_line_end(block)]
            if len(opening) + len(block) < self.size() and limits.NOT_BLANK.search(whole_lines):
                return bytes(opening) + whole_lines
            opening += block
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
        end = last_part + len(self.read(last_part).rstrip(b"\r\n"))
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
        return [slice(first, stop) for first, stop in pairwise(cuts)]

    def segment(self, part: slice) -> pa.Buffer:
        """Return some of the bytes, mapped and not copied. Their pages are let go with the buffer."""
        with self.map_for_arrow() as file:
            file.seek(part.start)
            return file.read_buffer(part.stop - part.start)

    def _text_blocks(self) -> Iterator[bytes]:
        """Yield the whole file, checked to be UTF-8 text within the limits. An empty block marks its end."""
        decoder = codecs.getincrementaldecoder("utf-8")()
        with self.open() as file:
            for block in chain(limits.watched(self.path, blocks_of(file)), [b""]):
                bad_byte = block.find(b"\0")
                try:
                    decoder.decode(block, final=not block)
                except UnicodeDecodeError as error:
                    bad_byte = error.start
                if bad_byte >= 0:
                    raise self._not_text(file.tell() - len(block) + bad_byte, has_nul=b"\0" in block)
                yield block

    def _not_text(self, offset: int, *, has_nul: bool) -> AuditError:
        above = self.head(offset)
        line = above.count(b"\n") + above.count(b"\r") - above.count(b"\r\n") + 1
        cause = f"{self.path}:{line}: this is not UTF-8 text"
        if has_nul:
            return AuditError(f"{cause}, as it has a NUL byte", self._encoding_advice("utf-16"))
        return AuditError(cause, self._encoding_advice("cp1252"))

    def _encoding_advice(self, example: str) -> str:
        """Name the file in the advice, since an encoding for all files would garble those that are UTF-8."""
        argument = example if self.is_stdin else quoted(f"{self.path}={example}")
        return f"Name its encoding, as in --encoding {argument}."
