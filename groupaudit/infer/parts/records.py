"""JSON that holds a table in some other way than as a list of records, turned into such a list."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice

from groupaudit.formats.documents.json_tables import SAMPLED_RECORDS
from groupaudit.formats.documents.json_values import Json, Record, cell_text
from groupaudit.formats.table import ReadOptions
from groupaudit.formats.typed.arrow_tables import UNNAMED_INDEX
from groupaudit.infer.parts.entries import is_keyed_records, is_single, lists_in
from groupaudit.infer.words import is_conventional, is_side_word, role_of
from groupaudit.model.names import column_name


def records_in_object(document: Record, options: ReadOptions) -> list[Record] | None:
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


def list_of_inner_rows(records: list[Record], options: ReadOptions) -> str | None:
    """Name the list in some records whose own records are the rows, since they have the side or the fold.

    A side or a fold in the outer records comes first, unless the options name the inner one.
    """

    def places_row(name: str, field: str, cell: Json) -> bool:
        if options.side_columns:
            return column_name(name) in options.side_columns
        is_known = is_single(cell) and (is_conventional(field) or options.mentions(name))
        return is_known and ("fold" in column_name(field) or is_side_word(cell_text(cell)))

    cells = list(chain.from_iterable(map(dict.items, records[:SAMPLED_RECORDS])))
    holders = []
    for outer, elements in cells:
        inner_records = [element for element in elements if type(element) is dict] if type(elements) is list else []
        for field, cell in chain.from_iterable(map(dict.items, inner_records)):
            if places_row(f"{outer}.{field}", field, cell):
                if options.mentions(f"{outer}.{field}"):
                    return outer
                holders.append(outer)
    if holders and not any(places_row(field, field, cell) for field, cell in cells):
        return holders[0]
    return None


def inner_rows(record: Record, outer: str) -> list[Record]:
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
