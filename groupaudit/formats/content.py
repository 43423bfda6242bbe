"""A file's bytes, and its text as UTF-8."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from groupaudit.arrays.bridge import text_from, text_parts
from groupaudit.arrays.threads import CORES
from groupaudit.errors import AuditError

MAX_LINE = 64 << 20
_BLOCK = 1 << 18
_SEGMENT = 24 << 20
BLANK = b" \t\r\n,;|"


class FileContent:
    """An ordinary file is read from disk each time; a pipe, or a file that had to be unpacked, is held in memory."""

    def __init__(self, path: str, content: bytes | None = None) -> None:
        self.path = "stdin" if path == "-" else path
        self._held = sys.stdin.buffer.read() if path == "-" else content
        if self._held is None and not os.path.isfile(path):
            self._held = self.read()
        if self.head(2) == b"\x1f\x8b":
            import gzip

            self._held = gzip.decompress(self.read())
        if self.head(64).startswith(b"version https://git-lfs.github.com/spec/"):
            raise AuditError(f"{self.path} is a Git LFS pointer, not the data", "Run `git lfs pull`.")

    def open(self) -> BinaryIO:
        return open(self.path, "rb") if self._held is None else io.BytesIO(self._held)

    def open_for_arrow(self) -> pa.NativeFile:
        return pa.OSFile(os.fsencode(self.path)) if self._held is None else pa.BufferReader(self._held)

    def read(self) -> bytes:
        return self.head(-1)

    def head(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    def opening(self) -> bytes:
        """The first block or more of text, in whole lines, of which one at least holds something."""
        blocks, line, started = list[bytes](), 0, False
        for block in self.blocks():
            cut = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
            if cut and len(block) >= _BLOCK and (started or block[:cut].strip(BLANK)):
                return b"".join([*blocks, block[:cut]])
            blocks.append(block)
            line, started = len(block) - cut + (0 if cut else line), started or bool(block.strip(BLANK))
            if line > MAX_LINE:
                raise _too_long(self.path)
        return b"".join(blocks)

    def segments(self, start: int) -> list[slice]:
        """The bytes from `start` to the last that is not a line end, in runs of whole lines."""
        with self.open() as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(tail := max(start, size - _BLOCK))
            size = tail + len(file.read().rstrip(b"\r\n"))
            cuts, step = [start], min(max(size // (3 * CORES) + 1, 4 * _BLOCK), _SEGMENT)
            while cuts[-1] < size:
                file.seek(cuts[-1] + step)
                cuts.append(min(file.tell() + len(file.readline()), size))
        return [slice(*ends) for ends in pairwise(cuts)]

    def segment(self, part: slice) -> pa.Buffer:
        """Mapped, not copied. The pages are let go with the buffer."""
        with pa.memory_map(os.fsencode(self.path)) if self._held is None else self.open_for_arrow() as file:
            file.seek(part.start)
            return file.read_buffer(part.stop - part.start)

    def transcode(self, encoding: str) -> None:
        try:
            self._held = self.read().decode(encoding).encode()
        except LookupError:
            raise AuditError(f"--encoding {encoding} is not a known text encoding") from None
        except UnicodeError:
            raise AuditError(f"{self.path} is not {encoding} text", "Name its encoding with --encoding.") from None

    def blocks(self) -> Iterator[bytes]:
        """The whole file, checked to be text. No block ends inside a CRLF."""
        decoder, done = codecs.getincrementaldecoder("utf-8")(), 0
        with self.open() as file:
            while True:
                block = file.read(_BLOCK)
                if block.endswith(b"\r") and file.read(1) == b"\n":
                    block += b"\n"
                file.seek(done + len(block))
                try:
                    if not block.isascii() or decoder.getstate()[0]:
                        decoder.decode(block, final=not block)
                    bad = block.find(b"\0")
                except UnicodeDecodeError as error:
                    bad = error.start
                if bad >= 0:
                    line = len((self.head(done + bad) + b".").splitlines())
                    raise AuditError(
                        f"{self.path}:{line}: this is not UTF-8 text{', as it has a NUL byte' * (0 in block)}",
                        "Name its encoding, as in --encoding cp1252 or --encoding utf-16.",
                    )
                if not block:
                    return
                done += len(block)
                yield block

    def text(self) -> bytes:
        """The whole file, with every line ending in LF."""
        data = b"".join(self.blocks()).removeprefix(codecs.BOM_UTF8)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return data if data.endswith(b"\n") else data + b"\n"

    def lines(self) -> pa.Array:
        """Every line, with its LF."""
        data = self.text()
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
        lines = text_from(np.concatenate([[0], ends]), data)
        refuse_long_lines(self.path, lines)
        return lines


def refuse_long_lines(path: str, lines: pa.Array) -> None:
    if np.diff(text_parts(lines)[0]).max(initial=0) > MAX_LINE:
        raise _too_long(path)


def _too_long(path: str) -> AuditError:
    return AuditError(f"{path} has a line or cell longer than the limit of {MAX_LINE >> 20} MiB", "Save it as Parquet.")
