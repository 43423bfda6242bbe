"""What every reader is told, and what it returns: named columns of rows that know where they came from."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Sized
from copy import copy
from functools import partial
from itertools import chain, count, product
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Column, Ints, Piece
from groupaudit.arrays.bridge import chunks_of, is_dictionary, is_list, one_array, repeated, to_arrow, to_numpy
from groupaudit.arrays.counting import no_codes
from groupaudit.arrays.threads import strides
from groupaudit.errors import AuditError
from groupaudit.formats.encodings import (
    HUGGING_FACE_METADATA,
    Encoding,
    Encodings,
    bare_class_label,
    decoded_field,
    descend,
)
from groupaudit.formats.storage.limits import refuse_many_columns
from groupaudit.model.names import Strings, column_name, records_among, without_repeats

PIECE_ROWS = 1 << 20
BATCH_BYTES = 4 << 20
FIRST_ROWS = 60
LINE_COLUMN = "@line"

NamedColumns = list[tuple[str, Column]]
"""A table's columns in order, each after its heading. A heading may repeat."""
_Cells = TypeVar("_Cells", bound=Sized)
_Conversion = Callable[[_Cells], Column]


class ReadOptions(NamedTuple):
    """What the options say about a file."""

    columns: Strings = ()
    """Names for the leading columns of a file with no header."""
    columns_option: str = "--columns"
    """The option that gives those names, for use in errors."""
    id_column: str = "id"
    """The name for a bare list of ids. `@row` says that they are positions in another table."""
    encoding: str | None = None
    expected: frozenset[str] = frozenset()
    """Column names that the options mention."""
    is_column: Callable[[str], bool] = lambda name: False
    """True for a conventional column name, such as `patient_id`. The caller says which, since that is a guess."""
    is_side_word: Callable[[str], bool] = lambda name: False
    """True for a name that is nothing but a side word, such as `Train`."""
    always_header: bool = False
    """True if text is a table whatever its extension."""
    side_columns: frozenset[str] = frozenset()
    """The columns that the options name for the side or the fold."""

    def mentions(self, name: str) -> bool:
        """Tell whether the options name this column."""
        return column_name(name) in self.expected

    def knows(self, name: str) -> bool:
        """Tell whether this reads as a column's name."""
        return self.mentions(name) or self.is_column(name)


class Table:
    """The rows of one file, or of one side in a file.

    An audit fetches a few columns through `pieces`, in a form that suits ids. A command that writes the table again
    takes it from `whole`. A subclass supplies `_pieces` and `_whole`.
    """

    reads_on_demand = False
    """True if `load` holds nothing, because each column is read from the file when it is fetched."""
    keeps_columns = False
    """Set by a command that goes over the same columns several times, so that each is parsed only once."""
    lines: int | Ints | None = None
    """The line of each row, or of the first when the others follow it."""
    skipped_line: int | None = None
    """The first line among the rows that is not one, and that another program may count. Known after `load`."""
    side: str | None = None
    """The side that the file's own structure gives these rows."""
    split = ""
    """The split that the file's own structure gives these rows."""
    may_be_no_side = False
    """True for a list that is taken for a side only because it stands beside some."""
    bare = False
    """True if the file holds ids and gives them no name."""
    holds_whole_lines = False
    """True if each id is a whole line of text, which could be several fields."""
    mask_length: int | None = None
    """If the rows are the positions that a mask marks, the length of that mask."""
    has_row_labels = False
    """True if the table came with a pandas index that is not just the row numbers."""
    recorded: bytes | None = None
    """What `split` or `repair` wrote into the file about its claim."""
    quotes_are_text = False
    """True if the file's writer left quotes as they stood in its cells. This is known after `whole`."""

    def __init__(self, path: str, shape: str, names: Sequence[str] = (), rows: int = 0) -> None:
        refuse_many_columns(path, len(names))
        self.path = path
        self.shape = shape
        """How the file was read, in the report's words."""
        self.names = list(names)
        """What can be fetched: the columns, and the fields of records as `column.field`."""
        self._offered = names
        """Those of the names that are of any use."""
        self.rows = rows
        """The number of rows, which is known at the latest after `load`."""
        self.constants: dict[str, str] = {}
        """Further columns with one value for all rows, such as Hive partitions."""
        self.encodings: Encodings = {}
        """How the columns are stored whose cells are not their values."""
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            self._positions.setdefault(column_name(name), []).append(position)

    @property
    def headers(self) -> list[str]:
        return [name for name in [*self._offered, *self.constants] if name != LINE_COLUMN]

    def has(self, column: str) -> bool:
        return column in self._positions or self._constant(column) is not None

    def position(self, column: str) -> int:
        """Return where a column is in `names`. A name that two columns share is refused."""
        positions = self._positions[column]
        if len(positions) > 1:
            raise AuditError(f"{self.path}: {len(positions)} columns are named {column!r}", "Rename all but one.")
        return positions[0]

    def prefer(self, spellings: Collection[str]) -> None:
        """Of columns whose names differ only in case, use the one that is spelt exactly like one of these."""
        for column, positions in self._positions.items():
            exact = [position for position in positions if self.names[position].strip() in spellings]
            named = without_repeats(self.names[position] for position in exact)
            if len(named) > 1:
                raise AuditError(
                    f"{self.path}: {' and '.join(named)} are both in use, and differ only in case", "Rename one."
                )
            self._positions[column] = exact or positions

    def heading(self, column: str) -> str:
        """Return a column's name as the table spells it."""
        return self.names[self.position(column)]

    def encoding_of(self, column: str) -> Encoding | None:
        """Tell how a column is stored, if its cells are not its values."""
        return self.encodings.get(self.heading(column)) if self.encodings and column in self._positions else None

    def shown(self, column: str, cells: Column) -> Column:
        """Turn stored cells of a column into the values that they stand for."""
        encoding = self.encoding_of(column)
        if encoding and encoding.decode is None:
            raise AuditError(
                f"{self.path}: {column} is stored as {encoding.name}, which is not understood",
                "Save it as plain text or numbers.",
            )
        return decoded_field(cells, self.heading(column), self.encodings)

    def as_stored(self) -> "Table":
        """Return a view of the table that decodes no column."""
        view = copy(self)
        view.encodings = {}
        return view

    def line(self, row: int) -> int | None:
        """Return the line on which a row starts, if the format has lines."""
        if isinstance(self.lines, int):
            return self.lines + row
        return None if self.lines is None else int(self.lines[row])

    def every_line(self) -> Ints:
        """Return the line of every row, or -1 for each if the format has no lines."""
        if isinstance(self.lines, int):
            return np.arange(self.rows) + self.lines
        return no_codes(self.rows) if self.lines is None else self.lines[: self.rows]

    def note_skipped_lines(self, lines: Ints, *, possible: Ints) -> None:
        """Look for a gap among the rows, which start on these lines out of all on which a row could."""
        expected = possible[: len(lines)]
        self.skipped_line = next(map(int, expected[lines != expected]), None)

    def load(self, columns: Sequence[str]) -> None:
        """Announce the columns that will be fetched, each as often as it will be."""

    def pieces(self, column: str) -> list[Piece]:
        """Return functions that each fetch a run of a column's rows, once."""
        if column not in self._positions:
            return [partial(repeated, self._constant(column) or "", self.rows)]

        def fetch_shown(fetch: Piece) -> Column:
            return self.shown(column, fetch())

        return [partial(fetch_shown, fetch) for fetch in self._pieces(self.position(column))]

    def first_rows(self, columns: Sequence[str]) -> list[Column]:
        """Give the stored cells of the first few rows of some columns, without reading the others if that can be."""
        return [fetch()[:FIRST_ROWS] for column in columns for fetch in self._pieces(self.position(column))[:1]]

    def batches(self, column: str) -> Iterator[pa.Array]:
        """Yield a column's cells a few at a time, for cells that may each be a document or an image.

        An audit reads nested JSON as flat lists of text, so a nested column is taken from the table as saved.
        """
        pieces = [fetch() for fetch in self.pieces(column)]
        has_fields = column in records_among(self._positions)
        if has_fields or any(is_list(piece.type) for piece in pieces):
            heading = self.heading(column)
            pieces = [self.shown(column, cells) for name, cells in self.whole() if name == heading] or pieces
        for piece in pieces:
            for chunk in chunks_of(piece):
                for rows in strides(len(chunk), max(1, len(chunk) * BATCH_BYTES // max(chunk.nbytes, 1))):
                    yield chunk[rows]

    def whole(self) -> NamedColumns:
        """Return every column with its cells as they were saved, for writing."""
        try:
            columns = self._whole()
        except (UnicodeError, TypeError):
            raise AuditError(
                f"{self.path} has a cell that cannot be written as it is: "
                "half of a surrogate pair, such as \\ud83d, or an object in a column of mixed types",
                "Mend that cell, or give its column one type.",
            ) from None
        return [(name, _writable(cells)) for name, cells in columns] + self._constant_columns()

    def whole_as_shown(self) -> NamedColumns:
        """Do as `whole` does, but decode the columns that are encoded."""
        return with_values_shown(self.whole(), self.encodings)

    def whole_as_json(self) -> NamedColumns:
        """Return every column for writing as JSON. A table of JSON records keeps each value as it was spelt."""
        spelt = self._spelt_columns()
        return spelt + self._constant_columns() if spelt else self.whole_as_shown()

    def as_read(self) -> NamedColumns:
        """Return every column with its cells as an audit reads them, for comparing with other tables' ids."""
        return [(name, descend(cells)) for name, cells in self.whole_as_shown()]

    def saved_schema(self) -> pa.Schema | None:
        """Return the Arrow schema that came with the table, if one did, for the sake of its metadata."""
        return None

    def _spelt_columns(self) -> NamedColumns:
        return []

    def _constant(self, column: str) -> str | None:
        if column == "@path":
            return self.path
        for name, text in self.constants.items():
            if column_name(name) == column:
                return text
        return None

    def _constant_columns(self) -> NamedColumns:
        return [(name, repeated(text, self.rows).cast(pa.string())) for name, text in self.constants.items()]

    def _pieces(self, position: int) -> list[Piece]:
        raise NotImplementedError

    def _whole(self) -> NamedColumns:
        raise NotImplementedError


class MemoryTable(Table):
    """A table whose columns are at hand, or are made on request."""

    def __init__(
        self,
        path: str,
        shape: str,
        rows: int,
        columns: Sequence[tuple[str, Column | Piece]],
        *,
        saved: Callable[[], NamedColumns] | None = None,
    ) -> None:
        """`saved` makes the columns as they were saved. Without it, these must be at hand, and are written as given."""
        super().__init__(path, shape, [name for name, _ in columns], rows)
        self._columns = columns
        self._saved = saved

    def _pieces(self, position: int) -> list[Piece]:
        _, column = self._columns[position]
        return in_pieces(column() if callable(column) else column)

    def _whole(self) -> NamedColumns:
        return self._saved() if self._saved else list(self._columns)


def with_values_shown(columns: NamedColumns, encodings: Encodings) -> NamedColumns:
    """Decode whichever of some whole columns are encoded."""
    return [(name, decoded_field(cells, name, encodings)) for name, cells in columns]


def _writable(cells: Column) -> Column:
    """Polars keeps categories as string views, which Parquet's writer does not take."""
    kind = cells.type
    if is_dictionary(cells) and pa.types.is_string_view(kind.value_type):
        return cells.cast(pa.dictionary(kind.index_type, pa.large_string(), kind.ordered))
    return cells


def fetch_once(cells: Column) -> Piece:
    """Return a piece that lets go of its cells when it is fetched."""
    return [cells].pop


def in_pieces(column: Column) -> list[Piece]:
    """Cut a column that is at hand into runs that are each worth a thread."""
    return [fetch_once(column[part]) for part in strides(len(column), PIECE_ROWS)]


def id_list(path: str, shape: str, ids: Column, options: ReadOptions) -> Table:
    """Make a table of one column that has no name of its own."""
    return headerless(path, shape, [ids], options, saved=lambda: [ids])


def table_of_columns(
    path: str, shape: str, columns: dict[str, _Cells], *, audited: _Conversion[_Cells], saved: _Conversion[_Cells]
) -> Table:
    """Make a table of named columns of one length, which are converted for an audit or for writing when asked for."""
    (rows,) = set(map(len, columns.values()))
    named = [(name, partial(audited, cells)) for name, cells in columns.items()]
    return MemoryTable(path, shape, rows, named, saved=lambda: [(name, saved(columns[name])) for name in columns])


def headerless(
    path: str, shape: str, columns: Sequence[Column], options: ReadOptions, *, saved: Callable[[], Iterable[Column]]
) -> Table:
    """Make a table of columns that have no names of their own. `saved` makes them as they were saved.

    A lone column is a list of ids, or else a mask, which stands for the positions that it marks.
    """
    names = options.columns
    if len(columns) == 1:
        if options.id_column == "@row" and columns[0].type == pa.bool_():
            mask = to_numpy(one_array(columns[0]))
            table = id_list(path, shape, to_arrow(np.flatnonzero(mask)), options)
            table.mask_length = len(mask)
            return table
        names = names[:1] or (options.id_column,)
    if not 0 < len(names) <= len(columns):
        raise AuditError(
            f"{path} has {len(columns)} columns and no header",
            f"Name the leading ones with {options.columns_option} A,B.",
        )
    named = list(zip(names, columns, strict=False))
    table = MemoryTable(path, shape, len(columns[0]), named, saved=lambda: with_headings(names, saved()))
    table.bare = not options.columns
    return table


def with_headings(names: Sequence[str], columns: Iterable[Column]) -> NamedColumns:
    """Give the leading columns these names, and call the others `column_3` and so on, by their place."""
    further = (f"column_{place}" for place in count(len(names) + 1))
    return list(zip(chain(names, further), columns, strict=False))


def lend_class_names(tables: Sequence[Table]) -> None:
    """Let a table that has a ClassLabel's column, but not its description, be read by the others' names."""
    name_lists: dict[str, set[Strings]] = defaultdict(set)
    for table in tables:
        for heading, encoding in table.encodings.items():
            if encoding.class_names:
                name_lists[column_name(heading)].add(encoding.class_names)
    for (column, names), table in product(name_lists.items(), tables):
        if column in map(column_name, table.names) and table.encoding_of(column) is None:
            table.encodings = {**table.encodings, table.heading(column): bare_class_label(table.path, column, names)}


def share_encodings(tables: Sequence[Table]) -> bool:
    """Tell whether a stored cell means the same in all of these tables, so that it can be written as it is."""
    if not any(table.encodings for table in tables):
        return True
    descriptions = set()
    for table in tables:
        schema = table.saved_schema()
        features = (schema.metadata or {}).get(HUGGING_FACE_METADATA) if schema else None
        descriptions.add(
            (features, *((name, encoding.parameters) for name, encoding in sorted(table.encodings.items())))
        )
    return len(descriptions) == 1
