"""JSON that holds a table in some other way than as a list of records, turned into such a list."""

from collections.abc import Collection
from itertools import chain, islice
from typing import NamedTuple

from groupaudit.formats.json_cells import cell_text
from groupaudit.formats.json_parsing import Json, Record
from groupaudit.formats.other_entries import is_keyed_records, is_single
from groupaudit.formats.pandas_index import UNNAMED_INDEX
from groupaudit.formats.table import ReadOptions
from groupaudit.model.names import column_name

SAMPLED_RECORDS = 1000
"""How many keys or records are looked at to tell how a table is laid out."""


class InnerRows(NamedTuple):
    records: list[Record]
    counts: list[int]
    """How many rows each outer record gave."""


def keyed_records(document: Record, options: ReadOptions) -> list[Record] | None:
    """Read `{id: {column: cell}}`, or pandas' default, which is `{column: {id: cell}}`."""
    if not is_keyed_records(document):
        return None
    inner_keys = dict.fromkeys(islice(chain.from_iterable(document.values()), SAMPLED_RECORDS))
    if any(map(options.known.is_side_word, inner_keys)):
        return None
    if _likeness_to_columns(document, options) <= _likeness_to_columns(inner_keys, options):
        return _with_ids(document, options)
    by_id: dict[str, Record] = {}
    for column, cells in document.items():
        for key, cell in cells.items():
            by_id.setdefault(key, {})[column] = cell
    return _with_ids(by_id, options)


def paired_records(document: Record, options: ReadOptions) -> list[Record] | None:
    """Read `{id: side}`, or with two `--columns` any object of single values."""
    if not document or not all(map(is_single, document.values())):
        return None
    names = options.columns
    if not names and all(map(options.known.is_side, set(map(cell_text, document.values())))):
        names = (options.id_column, "split")
    if len(names) != 2:
        return None
    return [dict(zip(names, pair, strict=True)) for pair in document.items()]


def split_frame_records(document: Record, options: ReadOptions) -> list[Record] | None:
    """Read what pandas saves with `orient="split"`."""
    if document.keys() - {"index"} != {"columns", "data"} or any(type(part) is not list for part in document.values()):
        return None
    names = list(map(cell_text, document["columns"]))
    rows = document["data"]
    if len(set(names)) < len(names) or any(type(row) is not list or len(row) != len(names) for row in rows):
        return None
    records = [dict(zip(names, row, strict=True)) for row in rows]
    if len(document.get("index", ())) != len(records):
        return records
    return [{UNNAMED_INDEX: label, **record} for label, record in zip(document["index"], records, strict=True)]


def inner_rows(records: list[Record], options: ReadOptions) -> InnerRows | None:
    """Make a row of each record in an inner list, if it is those records that have the side or the fold."""
    outer = _list_that_places_rows(records[:SAMPLED_RECORDS], options)
    if outer is None:
        return None
    rows = []
    counts = []
    for record in records:
        shared = {key: value for key, value in record.items() if key != outer}
        inner = record.get(outer)
        elements = inner if type(inner) is list else [inner]
        rows += [shared | _under(outer, element) for element in elements]
        counts.append(len(elements))
    return InnerRows(rows, counts)


def _under(outer: str, element: Json) -> Record:
    if type(element) is dict:
        return {f"{outer}.{key}": value for key, value in element.items()}
    return {} if element is None else {outer: element}


def _list_that_places_rows(records: list[Record], options: ReadOptions) -> str | None:
    """A side or a fold in the outer records comes first, unless the options name the inner one."""
    cells = list(chain.from_iterable(map(dict.items, records)))
    inner_cells = [
        (outer, field, cell)
        for outer, elements in cells
        if type(elements) is list
        for element in elements
        if type(element) is dict
        for field, cell in element.items()
    ]
    placing = [(outer, field) for outer, field, cell in inner_cells if _places_row(field, cell, options, outer=outer)]
    for outer, field in placing:
        if options.mentions(f"{outer}.{field}"):
            return outer
    if not placing or any(_places_row(field, cell, options) for field, cell in cells):
        return None
    outer, _ = placing[0]
    return outer


def _places_row(field: str, cell: Json, options: ReadOptions, *, outer: str = "") -> bool:
    """Tell whether a cell gives a side or a fold."""
    name = f"{outer}.{field}" if outer else field
    if options.side_columns:
        return column_name(name) in options.side_columns
    if not is_single(cell) or not (options.known.is_column(field) or options.mentions(name)):
        return False
    return "fold" in column_name(field) or options.known.is_side_word(cell_text(cell))


def _likeness_to_columns(keys: Collection[str], options: ReadOptions) -> tuple[float, bool]:
    """Names of columns are known names more often than ids are, and are seldom numbers."""
    sample = list(islice(keys, SAMPLED_RECORDS))
    known_share = sum(map(options.knows, sample)) / max(len(sample), 1)
    return known_share, not all(map(str.isdecimal, sample))


def _with_ids(by_id: dict[str, Record], options: ReadOptions) -> list[Record]:
    """Put each record's key in it: under the name that `--id` gives, or else `id`, or else `key`."""
    fields = set(map(column_name, set(chain.from_iterable(by_id.values()))))
    names = ["id", "key", UNNAMED_INDEX]
    if options.id_column.isidentifier():
        names.insert(0, options.id_column)
    name = next((name for name in names if column_name(name) not in fields), "@key")
    return [{name: key, **record} for key, record in by_id.items()]
