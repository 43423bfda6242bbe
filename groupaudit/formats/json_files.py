"""The shapes that a JSON file takes: lines, records, ids, sides, folds and COCO."""

from collections.abc import Iterator
from pathlib import PurePath

from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.json_cells import cell_text
from groupaudit.formats.json_parsing import (
    Json,
    MalformedJSON,
    Number,
    Record,
    SeveralDocuments,
    json_text,
    parse_document,
    parse_lines,
    too_deep,
)
from groupaudit.formats.json_tables import table_of_columns, table_of_rows
from groupaudit.formats.table import ReadOptions, Table

_MOST_FOLDS = 10_000


def read_json(source: FileContent, options: ReadOptions) -> list[Table]:
    """Read one document, or else records one a line."""
    text = json_text(source)
    shapes = _Shapes(source.path, options)
    try:
        try:
            return shapes.in_document(parse_document(source.path, text))
        except SeveralDocuments:
            return shapes.in_lines(text)
    except RecursionError:
        raise too_deep(source.path) from None


def read_json_lines(source: FileContent, options: ReadOptions) -> list[Table]:
    try:
        return _Shapes(source.path, options).in_lines(json_text(source))
    except RecursionError:
        raise too_deep(source.path) from None


class _Shapes:
    """Finds the tables in one file's JSON."""

    def __init__(self, path: str, options: ReadOptions) -> None:
        self._path = path
        self._options = options

    def in_lines(self, text: str) -> list[Table]:
        values, line_numbers = parse_lines(self._path, text)
        if values and all(map(self._has_sides, values)) and not any(map(self._options.knows, values[0])):
            return self.in_document(values)
        table = self._table("JSON lines", values)
        table.lines = line_numbers
        return [table]

    def in_document(self, document: Json) -> list[Table]:
        if type(document) not in (dict, list):
            raise MalformedJSON(f"{self._path} holds one JSON value, not a list of rows")
        stem = str(PurePath(self._path).with_suffix(""))
        if self._has_sides(document):
            return list(self._sides(document, shape="JSON sides", split=stem))
        if self._is_folds(document):
            folds = document.items() if type(document) is dict else enumerate(document)
            tables: list[Table] = []
            for name, sides in folds:
                tables += self._sides(sides, shape="JSON folds", split=f"{stem} {name}")
            return tables
        if type(document) is list:
            return [self._table("JSON array", document)]
        return self._in_object(document)

    def _in_object(self, document: Record) -> list[Table]:
        """Read an object that has no sides of its own."""
        lists = {key: value for key, value in document.items() if type(value) is list}
        if _starts_with_record(lists.get("images", [])):
            return [self._table("COCO images", lists["images"])]
        only_key = next(iter(lists)) if len(lists) == 1 else None
        if only_key is not None and self._hides_sides(lists[only_key]):
            return self.in_document(lists[only_key])
        if self._is_one_record(document, has_lists=bool(lists)):
            return [self._table("JSON lines", [document])]
        if only_key is not None and not self._hides_sides(document):
            rows = lists[only_key]
            if not _has_more_rows(document, only_key, rows):
                return [self._table("JSON array", rows)]
        lengths = set(map(len, lists.values()))
        if len(lists) == len(document) and len(lengths) == 1:
            return [table_of_columns(self._path, "JSON columns", lists)]
        raise AuditError(
            f"{self._path} is JSON in a shape that cannot be read as rows",
            'Save it as an array of records, or as {"train": [..], "test": [..]}.',
        )

    def _sides(self, sides: Record, *, shape: str, split: str) -> Iterator[Table]:
        for name, value in sides.items():
            self._refuse_unread_rows(name, value)
            if type(value) is list:
                table = self._table(shape, value)
                table.side = name
                table.split = split
                yield table

    def _refuse_unread_rows(self, name: str, value: Json) -> None:
        """Refuse an entry beside the sides that could hold rows, and is not a flat list of them."""
        known = self._options.known
        if self._hides_sides(value) or (type(value) is dict and value and known.mentions_side(name)):
            raise AuditError(
                f"{self._path}: an entry beside its sides holds more rows, nested in a way that cannot be read",
                "Make each side one flat list.",
                quoted=repr(name),
            )
        if _could_be_id(value) and cell_text(value) and known.is_side_word(name):
            raise AuditError(f"{self._path}: its side {name!r} is one value, not a list", "Put that value in a list.")

    def _table(self, shape: str, rows: list[Json]) -> Table:
        return table_of_rows(self._path, shape, rows, self._options)

    def _has_sides(self, value: Json) -> bool:
        """Tell whether this is an object with a list under a side word."""
        if type(value) is not dict:
            return False
        return any(type(inner) is list and self._options.known.mentions_side(key) for key, inner in value.items())

    def _hides_sides(self, value: Json) -> bool:
        """Tell whether there is a list under a side word anywhere inside."""
        if type(value) is list:
            return bool(value) and self._hides_sides(value[0])
        if type(value) is dict:
            return self._has_sides(value) or any(map(self._hides_sides, value.values()))
        return False

    def _is_folds(self, document: Record | list[Json]) -> bool:
        if isinstance(document, dict):
            return bool(document) and all(map(self._has_sides, document.values()))
        return 0 < len(document) <= _MOST_FOLDS and all(map(self._has_sides, document))

    def _is_one_record(self, document: Record, *, has_lists: bool) -> bool:
        """Tell whether this is a file of JSON lines that has only one. Beside a list, the options must say so."""
        is_column = self._options.mentions if has_lists else self._options.knows
        return any(is_column(key) for key, value in document.items() if _could_be_id(value))


def _could_be_id(value: Json) -> bool:
    return type(value) in (str, Number)


def _starts_with_record(values: list[Json]) -> bool:
    return bool(values) and type(values[0]) is dict


def _has_more_rows(document: Record, name: str, rows: list[Json]) -> bool:
    """Tell whether there is another list like `rows` inside: of the same name, or of records with a common field."""
    fields = set(rows[0]) if _starts_with_record(rows) else set()
    for key, value in document.items():
        if type(value) is dict and _has_more_rows(value, name, rows):
            return True
        if type(value) is list and value and value is not rows:
            shares_field = _starts_with_record(value) and not fields.isdisjoint(value[0])
            if key == name or shares_field:
                return True
    return False
