"""Find the tables in a document: records, ids, sides, folds or COCO's images. Any other entry must be harmless."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, product
from pathlib import PurePath

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import indexes_of
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_files import Document, parse_in_python
from groupaudit.formats.documents.json_tables import SAMPLED_RECORDS, ParsedRecords, table_of_cells, typed_column
from groupaudit.formats.documents.json_values import Json, Record, cell_text, column_of
from groupaudit.formats.table import ReadOptions, Table, table_of_columns
from groupaudit.formats.typed.arrow_tables import UNNAMED_INDEX
from groupaudit.infer.parts.entries import (
    could_hold_rows,
    describes_data,
    describes_side,
    has_sides,
    hides_sides,
    is_keyed_records,
    is_lone_id,
    is_nested_side,
    is_single,
    lists_in,
    mentions_side,
)
from groupaudit.infer.words import PEOPLE, convention, is_conventional, is_side_word, role_of
from groupaudit.model.names import column_name, without_repeats
from groupaudit.wording import listed

_MOST_FOLDS = 10_000
_COCO_PARTS = ("images", "annotations", "categories", "licenses", "attributes", "videos", "tracks")
"""In a COCO file, these describe the images or what is in them."""


def tables_in_document(document: Document, options: ReadOptions) -> list[Table]:
    """Give the tables, each with its side and its split if the document has those."""
    if document.large_file:
        from groupaudit.formats.documents.json_lines import Irregular, RecordsTable

        first_records = document.content
        if not has_sides(first_records[0], options) and _list_of_inner_rows(first_records, options) is None:
            with suppress(Irregular):
                return [RecordsTable(document.large_file)]
        document = parse_in_python(document.large_file)

    search = _Search(document.path, document.shape, options)
    tables = search.tables_in(document.content, document.line_numbers)
    if search.not_rows:
        for table in tables:
            table.shape += f", not rows: {listed(without_repeats(search.not_rows))}"
    return tables


@dataclass
class _Search:
    """A walk down one document."""

    path: str
    notation: str
    options: ReadOptions
    not_rows: list[str] = field(default_factory=list)
    """What the lists are that were set aside, in the report's words."""

    def tables_in(self, value: Json, lines: Ints | None = None) -> list[Table]:
        """`lines` gives the line of each element, if they were saved one to a line."""
        if type(value) is dict:
            return self._sides(value) if has_sides(value, self.options) else self._in_object(value)
        if type(value) is not list:
            raise AuditError(f"{self.path} holds one {self.notation} value, not a list of rows")
        if self._are_splits(value):
            return [table for number, sides in enumerate(value) for table in self._sides(sides, fold=str(number))]
        if lines is None:
            return [self._table(f"{self.notation} array", value)]
        table = self._table("JSON lines", value, lines)
        table.note_skipped_lines(lines, possible=indexes_of(lines) + 1)
        return [table]

    def _are_splits(self, values: list[Json]) -> bool:
        """Tell whether each value is a whole split. Records with a known column are rows, whatever else they list."""
        if not 0 < len(values) <= _MOST_FOLDS or not all(has_sides(value, self.options) for value in values):
            return False
        return not any(map(self.options.knows, values[0])) or any(map(is_side_word, lists_in(values[0])))

    def _in_object(self, entries: Record) -> list[Table]:
        """Read an object that has no sides of its own."""
        match entries:
            case {"images": [dict(), *_] as images}:
                self._set_aside(entries, but_for=_COCO_PARTS)
                return [self._table("COCO images", images)]

        splits = {name: value for name, value in entries.items() if hides_sides(value, self.options)}
        are_folds = len(splits) > 1 or len(splits) == len(entries) == 1
        if are_folds and all(has_sides(value, self.options) for value in splits.values()):
            self._set_aside(entries, but_for=splits)
            return [table for name, sides in splits.items() for table in self._sides(sides, fold=name)]
        if len(splits) == 1:
            self._set_aside(entries, but_for=splits)
            return self.tables_in(*splits.values())

        tables = [] if splits else self._as_one_table(entries) or self._in_one_entry(entries)
        if not tables:
            raise AuditError(
                f"{self.path} is {self.notation} in a shape that cannot be read as rows",
                'Save it as an array of records, or as {"train": [..], "test": [..]}.',
            )
        return tables

    def _as_one_table(self, entries: Record) -> list[Table]:
        """Read an object in which every entry is a cell, a row or a column. Give nothing for any other."""
        lengths = list(map(len, lists_in(entries).values()))
        # It may be JSON lines that have only one. Beside a list, the options must say so.
        is_column = self.options.mentions if lengths else self.options.knows
        if any(is_column(name) for name, value in entries.items() if is_single(value)):
            return [self._table(f"{self.notation} lines", [entries])]
        if any(map(is_side_word, entries)):
            return []
        records = _records_in_object(entries, self.options)
        if records is not None:
            return [self._table(f"{self.notation} object", records)]
        if len(lengths) == len(entries) > 1 and len(set(lengths)) == 1:
            shape = f"{self.notation} columns"
            return [table_of_columns(self.path, shape, entries, audited=column_of, saved=typed_column)]
        return []

    def _in_one_entry(self, entries: Record) -> list[Table]:
        """Read the one entry that holds the rows, as `data` does beside a version and a list of classes, if any does.

        A person who is named beside it, as in {"patient": "P1", "scans": [..]}, becomes a column.
        """
        holders = [name for name, value in entries.items() if could_hold_rows(name, value)] or list(lists_in(entries))
        if len(holders) != 1:
            return []
        rows = entries[holders[0]]
        if type(rows) is dict and (not is_keyed_records(rows) or mentions_side(holders[0], self.options)):
            return []
        self._set_aside(entries, but_for=holders)
        tables = self.tables_in(rows)
        for (name, value), table in product(entries.items(), tables):
            is_person = convention(name, PEOPLE) not in (None, "author")  # A file's author is not its subject.
            if is_person and is_single(value) and not table.has(column_name(name)):
                table.constants[name] = cell_text(value)
        return tables

    def _sides(self, entries: Record, *, fold: str | None = None) -> list[Table]:
        """A list is a side if it has a side word, or if nothing shows that it holds no rows of its own."""
        lists = {
            name: rows
            for name, rows in lists_in(entries).items()
            if (mentions_side(name, self.options) or could_hold_rows(name, rows))
            and not hides_sides(rows, self.options)
        }
        self._set_aside(entries, but_for=lists)
        sides = {}
        for name, rows in lists.items():
            if describes_side(name, lists):
                self.not_rows.append("the labels of a side")
            elif not role_of(name) and self._is_union(name, lists):
                self.not_rows.append("a union of sides")
            else:
                sides[name] = rows

        stem = str(PurePath(self.path).with_suffix(""))
        tables = []
        for name, rows in _with_bare_paths_named(sides).items():
            table = self._table(f"{self.notation} {'sides' if fold is None else 'folds'}", rows)
            table.side = name
            table.split = stem if fold is None else f"{stem} {fold}"
            table.may_be_no_side = not mentions_side(name, self.options)
            tables.append(table)
        return tables

    def _is_union(self, name: str, lists: Record) -> bool:
        """Tell whether a list such as `all` only repeats several sides. One that also has further rows is refused."""
        own = set(map(cell_text, lists[name]))
        sides = {frozenset(map(cell_text, rows)) for other, rows in lists.items() if rows and role_of(other)}
        inside = list(filter(own.issuperset, sides))
        if len(inside) > 1 and own.difference(*inside):
            raise AuditError(
                f"{self.path}: a list holds several whole sides and more, so it is not clear whether it is a side",
                "Move it under `metadata`, or give it a side word.",
                quoted=repr(name),
            )
        return len(inside) > 1

    def _set_aside(self, entries: Record, *, but_for: Collection[str]) -> None:
        """Refuse any entry that is not read and could hold rows. Note what the lists among the rest are instead."""
        for name, value in entries.items():
            if name in but_for:
                continue
            is_side = mentions_side(name, self.options)
            if is_side and is_lone_id(name, value):
                raise AuditError(
                    f"{self.path}: one of its sides is one value, not a list",
                    "Put that value in a list. If it is a count, start its name with n_.",
                    quoted=repr(name),
                )
            is_nested = (is_side and is_nested_side(name, value)) or hides_sides(value, self.options)
            if is_nested or could_hold_rows(name, value):
                raise AuditError(
                    f"{self.path}: an entry beside its rows may hold more rows, in a way that cannot be read",
                    "Make each side one flat list. If the entry holds no rows, move it under `metadata`.",
                    quoted=repr(name),
                )
            if type(value) is list and value:
                self.not_rows.append(name if describes_data(name) else "a list with no ids")

    def _table(self, shape: str, rows: list[Json], lines: Ints | None = None) -> Table:
        """Make a table of records, of bare ids, or of arrays of cells."""
        kinds = set(map(type, rows))
        if dict in kinds:
            if kinds != {dict}:
                rows = [row if type(row) is dict else {self.options.id_column: row} for row in rows]
            outer = _list_of_inner_rows(rows, self.options)
            if outer is not None:
                of_each_record = [_inner_rows(record, outer) for record in rows]
                rows = list(chain.from_iterable(of_each_record))
                shape += ", a row for each inner record"
                lines = None if lines is None else lines.repeat(list(map(len, of_each_record)))
            table: Table = ParsedRecords(self.path, shape, rows)
        else:
            table = table_of_cells(self.path, shape, rows, self.options)
        table.lines = lines
        return table


def _with_bare_paths_named(sides: Record) -> Record:
    """Read a bare path as `{"image": path}` beside records that have that field, as in Decathlon's datalists."""
    records = [row for row in chain.from_iterable(sides.values()) if type(row) is dict]
    if not records or not all("image" in record and "id" not in record for record in records):
        return sides
    return {name: [{"image": row} if is_single(row) else row for row in rows] for name, rows in sides.items()}


def _records_in_object(document: Record, options: ReadOptions) -> list[Record] | None:
    """Read an object in which every entry is a row, or which pandas wrote."""
    if is_keyed_records(document):
        return _keyed_records(document, options)
    if document and all(map(is_single, document.values())):
        return _paired_records(document, options)
    if document.keys() - {"index"} == {"columns", "data"} and lists_in(document).keys() == document.keys():
        return _split_frame_records(document)
    return None


def _keyed_records(document: Record, options: ReadOptions) -> list[Record] | None:
    """Read `{id: {column: cell}}`, or pandas' default, which is `{column: {id: cell}}`.

    A record gets its id under the name that `--id` gives, or else `id`, or else `key`.
    """
    inner_keys = set(islice(chain.from_iterable(document.values()), SAMPLED_RECORDS))
    if any(map(is_side_word, inner_keys)):
        return None
    by_id = document
    if _likeness_to_columns(document, options) > _likeness_to_columns(inner_keys, options):
        by_id = defaultdict(dict)
        for column, cells in document.items():
            for key, cell in cells.items():
                by_id[key][column] = cell
    fields = set(map(column_name, set(chain.from_iterable(by_id.values()))))
    names = filter(str.isidentifier, [options.id_column, "id", "key", UNNAMED_INDEX])
    name = next((name for name in names if column_name(name) not in fields), "@key")
    return [{name: key, **record} for key, record in by_id.items()]


def _likeness_to_columns(keys: Iterable[str], options: ReadOptions) -> tuple[float, bool]:
    """Names of columns are known names more often than ids are, and are seldom numbers."""
    sample = list(islice(keys, SAMPLED_RECORDS))
    known_share = sum(map(options.knows, sample)) / max(len(sample), 1)
    return known_share, not all(map(str.isdecimal, sample))


def _paired_records(document: Record, options: ReadOptions) -> list[Record] | None:
    """Read `{id: side}`, or with two `--columns` any object of single values."""
    names = options.columns
    if not names and all(map(role_of, set(map(cell_text, document.values())))):
        names = (options.id_column, "split")
    return [dict(zip(names, pair, strict=True)) for pair in document.items()] if len(names) == 2 else None


def _split_frame_records(document: Record) -> list[Record] | None:
    """Read what pandas saves with `orient="split"`."""
    names = list(map(cell_text, document["columns"]))
    rows = document["data"]
    if len(set(names)) < len(names) or any(type(row) is not list or len(row) != len(names) for row in rows):
        return None
    records = [dict(zip(names, row, strict=True)) for row in rows]
    if len(document.get("index", ())) != len(rows):
        return records
    return [{UNNAMED_INDEX: label, **record} for label, record in zip(document["index"], records, strict=False)]


def _list_of_inner_rows(records: list[Record], options: ReadOptions) -> str | None:
    """Name the list in some records whose own records are the rows, since they have the side or the fold.

    A side or a fold in the outer records comes first, unless the options name the inner one.
    """

    def places_row(name: str, key: str, cell: Json) -> bool:
        if options.side_columns:
            return column_name(name) in options.side_columns
        is_known = is_single(cell) and (is_conventional(key) or options.mentions(name))
        return is_known and ("fold" in column_name(key) or is_side_word(cell_text(cell)))

    cells = list(chain.from_iterable(map(dict.items, records[:SAMPLED_RECORDS])))
    holders = []
    for outer, elements in cells:
        inner_records = [element for element in elements if type(element) is dict] if type(elements) is list else []
        for key, cell in chain.from_iterable(map(dict.items, inner_records)):
            if places_row(f"{outer}.{key}", key, cell):
                if options.mentions(f"{outer}.{key}"):
                    return outer
                holders.append(outer)
    if holders and not any(places_row(key, key, cell) for key, cell in cells):
        return holders[0]
    return None


def _inner_rows(record: Record, outer: str) -> list[Record]:
    """Make a row of each element of a record's list, with the record's other fields."""
    shared = dict(record)
    inner = shared.pop(outer, None)
    rows = []
    for element in inner if type(inner) is list else [inner]:
        if type(element) is dict:
            rows.append(shared | {f"{outer}.{key}": value for key, value in element.items()})
        else:
            rows.append(shared if element is None else shared | {outer: element})
    return rows
