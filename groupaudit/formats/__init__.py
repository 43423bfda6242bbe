"""Files and objects to tables. Each shape has one reader, and nothing above this package knows about shapes."""

import os
import re
import zlib

import pyarrow as pa

from groupaudit.errors import AuditError
from groupaudit.formats.columnar import ParquetTable
from groupaudit.formats.content import FileContent
from groupaudit.formats.table import ReadOptions, Table

_DELIMITED = {"csv", "tsv", "tab", "psv"}
_JSON_LINES = {"jsonl", "ndjson"}
_PARQUET = {"parquet", "pq", "parq"}
_SPREADSHEETS = {"xlsx", "xlsm", "xls", "ods"}
TABLE_EXTENSIONS = {*_DELIMITED, *_JSON_LINES, *_PARQUET, *_SPREADSHEETS, "json", "npy"}
PACKED_EXTENSIONS = {"zip", "bz2", "xz", "zst", "tar", "tgz"}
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
_PRINTED_LIST = re.compile(rb"""\[\s*(["'\[{]|\d+[\s,]|np\.)|\{\s*(["']|\d+[,:])""")


MEDIA_EXTENSIONS = {
    *("jpg", "jpeg", "png", "gif", "bmp", "tif", "tiff", "webp", "heic", "avif", "jp2", "ppm", "pgm", "jfif"),
    *("dcm", "nii", "mha", "mhd", "nrrd", "svs", "ndpi", "edf"),
    *("wav", "flac", "mp3", "ogg", "opus", "m4a", "aac", "aif", "aiff", "sph", "wma"),
    *("mp4", "avi", "mov", "mkv", "webm", "mpg"),
}


def extension(path: str) -> str:
    _, dot, ending = path.lower().removesuffix(".gz").rpartition(".")
    return ending if dot and os.sep not in ending and "/" not in ending else ""


def read_file(path: str, hints: ReadOptions) -> list[Table]:
    try:
        return _read_source(FileContent(path), "csv" if path == "-" and not hints.columns else extension(path), hints)
    except (OSError, EOFError, zlib.error) as error:
        raise unreadable(path, error) from error


def unreadable(path: str, error: Exception) -> AuditError:
    if isinstance(error, FileNotFoundError):
        return AuditError(f"{error.filename} does not exist", "Check the path.")
    cause = getattr(error, "strerror", None) or error
    return AuditError(f"{getattr(error, 'filename', None) or path} could not be read: {cause}")


def _read_source(source: FileContent, kind: str, hints: ReadOptions) -> list[Table]:
    magic = source.head(6)
    if kind in _PARQUET or magic.startswith(b"PAR1\x15"):
        try:
            return [ParquetTable(source)]
        except (pa.ArrowException, OSError, ValueError) as error:
            raise AuditError(f"{source.path} is not a whole Parquet file", "Copy or write it again.") from error
    if kind == "npy" or kind in _SPREADSHEETS:
        from groupaudit.formats.binary import read_npy, read_spreadsheet

        return [read_npy(source, hints) if kind == "npy" else read_spreadsheet(source, hints)]
    if kind in _UNREADABLE | PACKED_EXTENSIONS | MEDIA_EXTENSIONS:
        raise AuditError(f"{source.path}: .{kind} files are not read", "Save the split as CSV, Parquet, JSON or .npy.")
    if hints.encoding:
        source.transcode(hints.encoding)
    return _read_text(source, kind, hints)


def _read_text(source: FileContent, kind: str, hints: ReadOptions) -> list[Table]:
    from groupaudit.formats.delimited import DelimitedTable
    from groupaudit.formats.header import has_header
    from groupaudit.formats.plain import read_plain

    declared = kind == "json" or kind in _JSON_LINES
    opening = source.head(4096).lstrip(b"\xef\xbb\xbf \t\r\n")
    if declared or (opening[:1] in (b"[", b"{") and (kind not in _DELIMITED or source.path == "stdin")):
        from groupaudit.formats.json_files import MalformedJSON, read_json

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
