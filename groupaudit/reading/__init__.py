"""Files and objects to tables. Each shape has one reader, and nothing above this package knows about shapes."""

import os
import re
import zlib
from typing import Any

import pyarrow as pa

from groupaudit.errors import AuditError
from groupaudit.reading.columnar import ParquetTable
from groupaudit.reading.folders import MEDIA, add_partitions, extension, media_tables, walk
from groupaudit.reading.source import Source
from groupaudit.reading.table import Hints, Table

_DELIMITED = {"csv", "tsv", "tab", "psv"}
_JSON_LINES = {"jsonl", "ndjson"}
_PARQUET = {"parquet", "pq", "parq"}
_SPREADSHEETS = {"xlsx", "xlsm", "xls", "ods"}
_TABLES = {*_DELIMITED, *_JSON_LINES, *_PARQUET, *_SPREADSHEETS, "json", "npy"}
_LISTS = {"txt", "list"}
_PACKED = {"zip", "bz2", "xz", "zst", "tar", "tgz"}
_UNREADABLE = {
    "pkl",
    "pickle",
    "pt",
    "pth",
    "npz",
    "h5",
    "hdf5",
    "mat",
    "arrow",
    "feather",
    "orc",
    "avro",
    "yaml",
    "yml",
}
_HUB_CARDS = {"dataset_info.json", "dataset_infos.json"}
_PRINTED_LIST = re.compile(rb"""\[\s*(["'\[{]|\d+[\s,]|np\.)|\{\s*(["']|\d+[,:])""")


def read(given: Any, hints: Hints, name: str) -> list[Table]:
    """The tables in a file, a folder or an object. `name` stands for an object in reports."""
    if not isinstance(given, str):
        from groupaudit.reading.objects import read_object

        return read_object(given, hints, name)
    try:
        return _read_folder(given, hints) if os.path.isdir(given) else _read_file(given, hints)
    except FileNotFoundError as error:
        raise AuditError(f"{error.filename} does not exist", "Check the path.") from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise AuditError(f"{getattr(error, 'filename', None) or given} could not be read: {cause}") from error


def _read_folder(folder: str, hints: Hints) -> list[Table]:
    everything = {file: extension(file) for file in walk(folder)}
    start = len(os.path.join(folder, "").removeprefix("./"))
    files = {file: kind for file, kind in everything.items() if f"{os.sep}_" not in os.sep + file[start:]}
    kinds = set(files.values())
    if _TABLES.isdisjoint(kinds) and not MEDIA.isdisjoint(kinds):  # cameras and video sites begin names with `_`
        chosen = [file for file, kind in everything.items() if kind in MEDIA]
        tables = media_tables(folder, chosen, hints)
    else:
        wanted = _TABLES | _LISTS if MEDIA.isdisjoint(kinds) else _TABLES
        chosen = [
            file
            for file, kind in files.items()
            if (extension(file.rpartition(".")[0]) if kind in _PACKED else kind) in wanted
            and os.path.basename(file) not in _HUB_CARDS
        ]
        tables = [table for file in _without_empty_parts(chosen) for table in _read_file(file, hints)]
    if not tables:
        raise AuditError(f"{folder} holds no table, id list or media file", "Name the files themselves.")
    tables[0].skipped = sorted({file for file, kind in files.items() if kind not in MEDIA}.difference(chosen))
    return tables


def _without_empty_parts(files: list[str]) -> list[str]:
    """Spark writes a file of no bytes for a task with no rows."""
    sizes = {file: os.path.getsize(file) for file in files if os.path.basename(file).startswith("part-")}
    filled = {os.path.dirname(file) for file, size in sizes.items() if size}
    return [file for file in files if sizes.get(file, 1) or os.path.dirname(file) not in filled]


def _read_file(path: str, hints: Hints) -> list[Table]:
    tables = _read_source(Source(path), "csv" if path == "-" and not hints.columns else extension(path), hints)
    for table in tables:
        add_partitions(table)
    return tables


def _read_source(source: Source, kind: str, hints: Hints) -> list[Table]:
    magic = source.head(6)
    if kind in _PARQUET or magic.startswith(b"PAR1\x15"):
        try:
            return [ParquetTable(source)]
        except (pa.ArrowException, OSError, ValueError) as error:
            raise AuditError(f"{source.path} is not a whole Parquet file", "Copy or write it again.") from error
    if kind == "npy" or kind in _SPREADSHEETS:
        from groupaudit.reading.binary import read_npy, read_spreadsheet

        return [read_npy(source, hints) if kind == "npy" else read_spreadsheet(source, hints)]
    if kind in _UNREADABLE | _PACKED | MEDIA:
        raise AuditError(f"{source.path}: .{kind} files are not read", "Save the split as CSV, Parquet, JSON or .npy.")
    if hints.encoding:
        source.transcode(hints.encoding)
    return _read_text(source, kind, hints)


def _read_text(source: Source, kind: str, hints: Hints) -> list[Table]:
    from groupaudit.reading.delimited import DelimitedTable
    from groupaudit.reading.header import has_header
    from groupaudit.reading.plain import read_plain

    declared = kind == "json" or kind in _JSON_LINES
    opening = source.head(4096).lstrip(b"\xef\xbb\xbf \t\r\n")
    if declared or (opening[:1] in (b"[", b"{") and (kind not in _DELIMITED or source.path == "stdin")):
        from groupaudit.reading.json_files import MalformedJSON, read_json

        try:
            return read_json(source, hints, one_a_line=kind in _JSON_LINES)
        except MalformedJSON as error:
            if declared:
                raise
            if _PRINTED_LIST.match(opening):  # taken as one id, it would overlap nothing
                raise AuditError(
                    f"{error.cause}, nor is it a list of ids", "Save it as JSON, or one id a line."
                ) from None
    if kind in _DELIMITED or hints.always_header or (not hints.columns and has_header(source, hints)):
        return [DelimitedTable(source, hints)]
    return [read_plain(source, hints)]
