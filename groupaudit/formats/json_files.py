"""The shapes that a JSON file takes: lines, records, ids, sides, folds and COCO. YAML and `.npz` take them too."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import PurePath

from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.json_cells import cell_text
from groupaudit.formats.json_parsing import (
    Json,
    MalformedJSON,
    Record,
    SeveralDocuments,
    json_text,
    parse_document,
    parse_lines,
    too_deep,
)
from groupaudit.formats.json_records import inner_rows, keyed_records, paired_records, split_frame_records
from groupaudit.formats.json_sides import sort_sides
from groupaudit.formats.json_tables import table_of_columns, table_of_rows
from groupaudit.formats.other_entries import (
    could_hold_rows,
    has_sides,
    hides_sides,
    is_keyed_records,
    is_single,
    set_aside,
)
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.model.names import column_name
from groupaudit.wording import listed

LEAST_BYTES_FOR_ARROW = 1 << 18
_MOST_FOLDS = 10_000
_COCO_PARTS = ("images", "annotations", "categories", "licenses", "attributes", "videos", "tracks")
"""In a COCO file, these describe the images or what is in them."""


def read_json(source: FileContent, options: ReadOptions) -> list[Table]:
    """Read one document, or else records one a line."""
    return _regular_lines(source, options) or _document_in_python(source, options)


def read_json_lines(source: FileContent, options: ReadOptions) -> list[Table]:
    return _regular_lines(source, options) or _lines_in_python(source, options)


def _regular_lines(source: FileContent, options: ReadOptions) -> list[Table]:
    """Let Arrow parse a large file with a record on each line. Give no table for any other file."""
    if source.size() < LEAST_BYTES_FOR_ARROW:
        return []
    from groupaudit.formats.json_lines import RecordsTable
    from groupaudit.formats.json_segments import Irregular

    are_rows = partial(_are_rows, options=options)
    try:
        return [RecordsTable(source, are_rows=are_rows, parse_in_python=partial(_lines_in_python, source, options))]
    except Irregular:
        return []


def _document_in_python(source: FileContent, options: ReadOptions) -> list[Table]:
    text = json_text(source)
    shapes = _Shapes(source.path, options)
    try:
        try:
            return shapes.in_document(parse_document(source.path, text))
        except SeveralDocuments:
            return shapes.in_lines(text)
    except RecursionError:
        raise too_deep(source.path) from None


def _lines_in_python(source: FileContent, options: ReadOptions) -> list[Table]:
    try:
        return _Shapes(source.path, options).in_lines(json_text(source))
    except RecursionError:
        raise too_deep(source.path) from None


def _are_rows(records: list[Record], options: ReadOptions) -> bool:
    """Tell whether each record is one row, and not a fold or a holder of rows."""
    return not has_sides(records[0], options.known) and inner_rows(records, options) is None


def tables_in(path: str, document: Json, options: ReadOptions, *, notation: str) -> list[Table]:
    """Find the tables in a document that was saved in another notation, such as YAML."""
    return _Shapes(path, options, notation).in_document(document)


class _Shapes:
    """Finds the tables in one file's document."""

    def __init__(self, path: str, options: ReadOptions, notation: str = "JSON") -> None:
        self._path = path
        self._options = options
        self._known = options.known
        self._notation = notation
        self._stem = str(PurePath(path).with_suffix(""))

    def in_lines(self, text: str) -> list[Table]:
        values, line_numbers = parse_lines(self._path, text)
        if self._are_splits(values):
            return self.in_document(values)
        table = table_of_rows(self._path, "JSON lines", values, self._options, lines=line_numbers)
        table.note_skipped_lines(line_numbers)
        return [table]

    def in_document(self, document: Json) -> list[Table]:
        if type(document) is list:
            if self._are_splits(document):
                return self._folds({str(number): sides for number, sides in enumerate(document)})
            return [self._table("array", document)]
        if type(document) is not dict:
            raise MalformedJSON(f"{self._path} holds one {self._notation} value, not a list of rows")
        if has_sides(document, self._known):
            return self._sides(document, shape="sides", split=self._stem)
        return self._in_object(document)

    def _in_object(self, document: Record) -> list[Table]:
        """Read an object that has no sides of its own."""
        images = document.get("images")
        if type(images) is list and images and type(images[0]) is dict:
            table = table_of_rows(self._path, "COCO images", images, self._options)
            return self._beside([table], document, read=_COCO_PARTS)
        with_sides = {key: value for key, value in document.items() if hides_sides(value, self._known)}
        is_wrapper = len(with_sides) == 1 < len(document)
        if with_sides and not is_wrapper and self._all_have_sides(with_sides.values()):
            return self._beside(self._folds(with_sides), document, read=with_sides)
        if len(with_sides) == 1:
            return self._beside(self.in_document(*with_sides.values()), document, read=with_sides)
        if not with_sides:
            table_of_whole = self._as_one_table(document)
            if table_of_whole is not None:
                return [table_of_whole]
            holder = self._holder_of_rows(document)
            if holder is not None:
                tables = self._with_people(self.in_document(document[holder]), document)
                return self._beside(tables, document, read=[holder])
        raise AuditError(
            f"{self._path} is {self._notation} in a shape that cannot be read as rows",
            'Save it as an array of records, or as {"train": [..], "test": [..]}.',
        )

    def _as_one_table(self, document: Record) -> Table | None:
        """Read an object in which every entry is a cell, a row or a column."""
        lists = [value for value in document.values() if type(value) is list]
        if self._is_one_record(document, has_lists=bool(lists)):
            return self._table("lines", [document])
        if any(map(self._known.is_side_word, document)):
            return None
        for find_records in (split_frame_records, keyed_records, paired_records):
            records = find_records(document, self._options)
            if records is not None:
                return self._table("object", records)
        if len(lists) == len(document) > 1 and len(set(map(len, lists))) == 1:
            return table_of_columns(self._path, f"{self._notation} columns", document)
        return None

    def _holder_of_rows(self, document: Record) -> str | None:
        """Name the one entry that holds the rows, as `data` does beside a version and a list of classes."""
        holders = [key for key, value in document.items() if could_hold_rows(key, value)]
        holders = holders or [key for key, value in document.items() if type(value) is list]
        if len(holders) != 1:
            return None
        (holder,) = holders
        if type(document[holder]) is list:
            return holder
        return holder if is_keyed_records(document[holder]) and not self._known.mentions_side(holder) else None

    def _folds(self, folds: Record) -> list[Table]:
        tables: list[Table] = []
        for name, sides in folds.items():
            tables += self._sides(sides, shape="folds", split=f"{self._stem} {name}")
        return tables

    def _sides(self, document: Record, *, shape: str, split: str) -> list[Table]:
        found = sort_sides(self._path, document, self._known)
        tables = []
        for name, rows in found.sides.items():
            table = self._table(shape, rows)
            table.side = name
            table.split = split
            table.may_be_no_side = not self._known.mentions_side(name)
            tables.append(table)
        return _noting(tables, found.set_aside)

    def _with_people(self, tables: list[Table], document: Record) -> list[Table]:
        """Give every row the person who is named beside the rows, as in {"patient": "P1", "scans": [..]}."""
        for name, value in document.items():
            if is_single(value) and self._known.is_person(name):
                for table in tables:
                    if not table.has(column_name(name)):
                        table.constants[name] = cell_text(value)
        return tables

    def _beside(self, tables: list[Table], document: Record, *, read: Collection[str]) -> list[Table]:
        """Account for the entries of a document other than those that were read."""
        others = {key: value for key, value in document.items() if key not in read}
        return _noting(tables, set_aside(self._path, others, self._known))

    def _table(self, shape: str, rows: list[Json]) -> Table:
        return table_of_rows(self._path, f"{self._notation} {shape}", rows, self._options)

    def _are_splits(self, values: list[Json]) -> bool:
        """Tell whether each value is a whole split. Records with a known column are rows, whatever else they list."""
        if not 0 < len(values) <= _MOST_FOLDS or not self._all_have_sides(values):
            return False
        known_columns = list(filter(self._options.knows, values[0]))
        return not known_columns or any(map(self._known.is_side_word, _lists_in(values[0])))

    def _all_have_sides(self, values: Collection[Json]) -> bool:
        return all(has_sides(value, self._known) for value in values)

    def _is_one_record(self, document: Record, *, has_lists: bool) -> bool:
        """Tell whether this is a file of JSON lines that has only one. Beside a list, the options must say so."""
        is_column = self._options.mentions if has_lists else self._options.knows
        return any(is_column(key) for key, value in document.items() if is_single(value))


def _lists_in(record: Record) -> list[str]:
    return [key for key, value in record.items() if type(value) is list]


def _noting(tables: list[Table], not_rows: Sequence[str]) -> list[Table]:
    """Let the report say which lists were set aside."""
    if not_rows:
        for table in tables:
            table.shape += f", not rows: {listed(list(dict.fromkeys(not_rows)))}"
    return tables
