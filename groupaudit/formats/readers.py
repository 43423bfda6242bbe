"""The list of readers, and the choice of one for a file."""

import os
import zlib
from collections.abc import Callable
from copy import copy
from importlib import import_module
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.filesystem import BucketError, entries_of, size_of
from groupaudit.formats.extensions import NEVER_TEXT_EXTENSIONS, extension
from groupaudit.formats.storage.content import PARQUET_MAGIC, FileContent
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.model.names import Strings


class Reader(NamedTuple):
    """How the files of one format are recognised and read."""

    function: str
    """A function or class in this package, as `module.name`, that makes a Table of a FileContent and ReadOptions."""
    extensions: Strings = ()
    magic: bytes = b""
    """A file that starts with these bytes has this format, whatever its extension."""
    is_text: bool = False
    """True if `--encoding` applies."""
    is_seldom_a_split: bool = False
    """True if a file of this format is more often a config or one example, so that its name proves no table."""
    fault: str = ""
    """For a format that a library opens, what to say of a file on which that library fails."""
    remedy: str = "Copy or write it again."


_NUMPY_FAULT = "is damaged, does not fit in memory, or holds pickled objects, which are never loaded"
_NUMPY_REMEDY = "Save only the ids, as with np.save(path, array.astype(str))."


READERS = [
    Reader(
        "typed.parquet_files.ParquetTable",
        extensions=("parquet", "pq", "parq"),
        magic=PARQUET_MAGIC,
        fault="is not a whole Parquet file",
    ),
    Reader(
        "typed.arrow_tables.read_arrow",
        extensions=("arrow", "arrows", "feather", "ftr", "ipc"),
        magic=b"ARROW1\0\0",
        fault="is not a whole Arrow or Feather 2 file",
    ),
    Reader("delimited.table.DelimitedTable", extensions=("csv", "tsv", "tab", "psv"), is_text=True),
    Reader("documents.json_files.read_json", extensions=("json", "jsonl", "ndjson"), is_text=True),
    Reader("typed.numpy_arrays.read_npy", extensions=("npy",), fault=_NUMPY_FAULT, remedy=_NUMPY_REMEDY),
    Reader(
        "typed.numpy_arrays.read_npz",
        extensions=("npz",),
        is_seldom_a_split=True,
        fault=_NUMPY_FAULT,
        remedy=_NUMPY_REMEDY,
    ),
    Reader("documents.yaml_files.read_yaml", extensions=("yaml", "yml"), is_text=True, is_seldom_a_split=True),
    Reader("delimited.fasta.read_fasta", extensions=("fasta", "fa", "fas", "faa", "fna"), is_text=True),
    Reader(
        "spreadsheets.read_spreadsheet",
        extensions=("xlsx", "xlsm", "xls", "ods"),
        fault="is not a readable spreadsheet: it is damaged, has a password, or does not fit in memory",
    ),
]
_ANY_OTHER_FILE = Reader("delimited.plain.read_unknown_text", is_text=True)

TABLE_EXTENSIONS = {ending for reader in READERS if not reader.is_seldom_a_split for ending in reader.extensions}
READABLE_EXTENSIONS = {"zip", *(ending for reader in READERS for ending in reader.extensions)}


def read_file(path: str, options: ReadOptions, open_file: Callable[[str], FileContent] = FileContent) -> list[Table]:
    """Return the table in a file, a Document that stands for several, or nothing. The path `-` is standard input."""
    try:
        source = copy(open_file(path))
        if _is_idle_part(source):
            return []
        reader = _reader_for(source)
        if reader.is_text and options.encoding:
            source.transcode(options.encoding)
        # The format's module is imported only now, so that no audit pays for a format that it lacks.
        module, _, function = reader.function.rpartition(".")
        read = getattr(import_module(f"groupaudit.formats.{module}"), function)
        try:
            return [read(source, options)]
        except Exception as error:  # A library fails on a damaged file in more ways than it documents.
            if isinstance(error, AuditError | BucketError) or not reader.fault:
                raise
            raise AuditError(f"{source.path} {reader.fault}", reader.remedy) from error
    except (OSError, EOFError, zlib.error) as error:
        raise unreadable(path, error) from error


def unreadable(path: str, error: Exception) -> AuditError:
    """Put a failure to open or unpack a file into the user's words."""
    if isinstance(error, FileNotFoundError):
        return AuditError(f"{error.filename} does not exist", "Check the path.")
    if isinstance(error, IsADirectoryError):
        return AuditError(f"{path} is a folder with no rows in it")
    culprit = getattr(error, "filename", None) or path
    cause = getattr(error, "strerror", None) or error
    return AuditError(f"{culprit} could not be read: {cause}")


def _is_idle_part(source: FileContent) -> bool:
    """Tell whether this is what Spark writes for a task with no rows: a part that unpacks to nothing, beside others."""
    folder, name = os.path.split(source.path)
    if not name.startswith("part-") or source.size():
        return False
    packed_size = size_of(source.path)
    parts = [os.path.join(folder, other) for other in entries_of(folder) if other.startswith("part-")]
    return any(size_of(part) > packed_size for part in parts)


def _reader_for(source: FileContent) -> Reader:
    for reader in READERS:
        if reader.magic and source.starts_with(reader.magic):
            return reader
    ending = extension(source.name)
    for reader in READERS:
        if ending in reader.extensions:
            return reader
    if ending in NEVER_TEXT_EXTENSIONS:
        raise AuditError(
            f"{source.path}: .{ending} files are not read", "Save the split as CSV, Parquet, JSON or .npy."
        )
    return _ANY_OTHER_FILE


def stem_of(name: str) -> str:
    """Give a file's name without the extensions that only say its format. `u1.test` keeps its own."""
    stem, dot, ending = name.rpartition(".")
    if dot and ending.lower() in {"txt", "list", "gz", *READABLE_EXTENSIONS, *NEVER_TEXT_EXTENSIONS}:
        return stem_of(stem)
    return name
