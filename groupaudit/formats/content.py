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
from groupaudit.formats import limits
from groupaudit.formats.packing import MAGIC_BYTES, blocks_of, packing_of, unpacking
from groupaudit.model.shell import quoted

BLOCK_SIZE = 1 << 18
_BLOCKS_IN_LEAST_SEGMENT = 4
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
            self._held = self._read_pipe()
        elif content is None and os.path.getsize(path) <= _LARGEST_HELD_FILE:
            self._held = self.read()
        packing = packing_of(self.path, self.head(MAGIC_BYTES))
        if packing is not None:
            self._unpack(packing)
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
        with self.open() as file:
            return file.seek(0, os.SEEK_END)

    def read(self) -> bytes:
        with self.open() as file:
            return file.read()

    def head(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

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
        blocks: list[bytes] = []
        has_content = False
        for block in self._text_blocks():
            whole_lines = block[: limits.after_last_line_end(block)]
            is_full = len(block) >= BLOCK_SIZE
            if whole_lines and is_full and (has_content or limits.NOT_BLANK.search(whole_lines)):
                blocks.append(whole_lines)
                break
            blocks.append(block)
            has_content = has_content or bool(limits.NOT_BLANK.search(block))
        return b"".join(blocks)

    def text(self, *, keep_line_ends: bool = False) -> bytes:
        """Return the whole file, checked to be text. Every line ends in LF, or with `keep_line_ends` as it did."""
        for _ in self._text_blocks():
            pass
        data = self.read().removeprefix(codecs.BOM_UTF8)
        if not keep_line_ends and b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return data if data.endswith((b"\n", b"\r")) else data + b"\n"

    def lines(self, *, keep_line_ends: bool = False) -> pa.Array:
        """Return every line of `text`, with its line end."""
        data = self.text(keep_line_ends=keep_line_ends)
        body = np.frombuffer(data, np.uint8)
        ends_line = body == ord("\n")
        if keep_line_ends:
            feed_follows = np.append(ends_line[1:], False)
            ends_line |= (body == ord("\r")) & ~feed_follows
        lines = text_from(np.concatenate([[0], np.flatnonzero(ends_line) + 1]), data)
        refuse_long_lines(self.path, lines)
        return lines

    def segments(self, start: int) -> list[slice]:
        """Cut the bytes from `start` to the last that is not a line end into runs of whole lines."""
        with self.open() as file:
            last_block = max(start, file.seek(0, os.SEEK_END) - BLOCK_SIZE)
            file.seek(last_block)
            end = last_block + len(file.read().rstrip(b"\r\n"))
            even_share = end // (_SEGMENTS_PER_CORE * CORES) + 1
            step = min(max(even_share, _BLOCKS_IN_LEAST_SEGMENT * BLOCK_SIZE), _LARGEST_SEGMENT)
            cuts = [start]
            while cuts[-1] < end:
                cuts.append(min(_next_line_start(file, cuts[-1] + step), end))
        return [slice(first, stop) for first, stop in pairwise(cuts)]

    def segment(self, part: slice) -> pa.Buffer:
        """Return some of the bytes, mapped and not copied. Their pages are let go with the buffer."""
        with self.map_for_arrow() as file:
            file.seek(part.start)
            return file.read_buffer(part.stop - part.start)

    def _read_pipe(self) -> bytes:
        remedy = "Save it to a file, and pass that."
        if self.is_stdin:
            return _hold(self.path, blocks_of(sys.stdin.buffer), limits.MAX_UNPACKED, remedy)
        with self.open() as pipe:
            return _hold(self.path, blocks_of(pipe), limits.MAX_UNPACKED, remedy)

    def _unpack(self, packing: str) -> None:
        limit = limits.unpacked_limit(self.size(), allowance=limits.GZIP_ALLOWANCE)
        with self.open() as packed, unpacking(self.path, packed, packing) as inside:
            self._held = _hold(self.path, inside.blocks, limit, "Unpack it, and pass the unpacked file.")
        self.name = inside.name

    def _text_blocks(self) -> Iterator[bytes]:
        """Yield the whole file, checked to be UTF-8 text within the limits."""
        decoder = codecs.getincrementaldecoder("utf-8")()
        watch = limits.LineWatch(self.path)
        with self.open() as file:
            while True:
                offset = file.tell()
                block = _read_block(file)
                bad_byte = _first_bad_byte(block, decoder)
                if bad_byte >= 0:
                    raise self._not_text(offset + bad_byte, has_nul=b"\0" in block)
                if not block:
                    return
                watch.see(block)
                yield block

    def _not_text(self, offset: int, *, has_nul: bool) -> AuditError:
        line = count_line_ends(self.head(offset)) + 1
        cause = f"{self.path}:{line}: this is not UTF-8 text"
        if has_nul:
            cause += ", as it has a NUL byte"
        return AuditError(cause, self._encoding_advice("utf-16" if has_nul else "cp1252"))

    def _encoding_advice(self, example: str) -> str:
        """Name the file in the advice, since an encoding for all files would garble those that are UTF-8."""
        argument = example if self.is_stdin else quoted(f"{self.path}={example}")
        return f"Name its encoding, as in --encoding {argument}."


def count_line_ends(text: bytes) -> int:
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


def refuse_long_lines(path: str, lines: pa.Array) -> None:
    offsets, _ = text_parts(lines)
    if np.diff(offsets).max(initial=0) > limits.MAX_LINE:
        raise limits.line_too_long(path)


def _hold(path: str, blocks: Iterator[bytes], limit: int, remedy: str) -> bytes:
    """Read a stream of unknown length into memory, and refuse it as soon as it passes a limit."""
    watch = limits.LineWatch(path)
    with io.BytesIO() as held:
        try:
            for block in blocks:
                watch.see(block)
                held.write(block)
                if held.tell() > limit:
                    raise limits.too_large(path, limit, remedy)
            return held.getvalue()
        except MemoryError:
            raise AuditError(f"{path} comes to more than fits in memory", remedy) from None


def _read_block(file: BinaryIO) -> bytes:
    """Read the next block, which never ends inside a CRLF."""
    block = file.read(BLOCK_SIZE)
    if block.endswith(b"\r"):
        following = file.read(1)
        if following == b"\n":
            return block + following
        file.seek(-len(following), os.SEEK_CUR)
    return block


def _first_bad_byte(block: bytes, decoder: codecs.IncrementalDecoder) -> int:
    """Return the offset of a NUL or of a byte that is not UTF-8, or else -1. An empty block is the file's end."""
    unfinished_character, _ = decoder.getstate()
    if unfinished_character or not block.isascii():
        try:
            decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            return error.start
    return block.find(b"\0")


def _next_line_start(file: BinaryIO, offset: int) -> int:
    """Return the offset after the next LF, or one at or past the file's end. A long line is never held."""
    file.seek(offset)
    while True:
        part = file.readline(BLOCK_SIZE)
        if not part or part.endswith(b"\n"):
            return file.tell()
