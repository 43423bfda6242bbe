"""Refuse a list of ids or positions that was taken on trust, once its use shows that the reading matters."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Ints, TextArray
from groupaudit.arrays.bridge import TEXT, list_lengths, take, to_numpy
from groupaudit.arrays.counting import how_many, mark, occurring, recurs
from groupaudit.arrays.text import matching, whole_text
from groupaudit.build.layout import Layout
from groupaudit.build.store import MANIFEST, ColumnRef, ColumnStore, Namespace
from groupaudit.build.tables import ROW, Derived, TableStack
from groupaudit.errors import AuditError
from groupaudit.formats.table import LINE_COLUMN
from groupaudit.model.column import CodedColumn

_SEPARATOR = r"[\s,;|]+"
_WORD = r"[\pL\pM.'’-]+"
_CAPITALISED_WORD = rf"[\p{{Lu}}\p{{Lo}}](?:{_WORD})?"
_NAME = rf"^{_CAPITALISED_WORD}(?:,? +(?:{_WORD}|&))*,? +{_CAPITALISED_WORD}$"
"""A name such as `Ann Lee`, `Lee, Ann` or `Ann and Bob`."""
_MARK_OF_AN_ID = r"[0-9/_]"
_COLUMNS_OF_R_VECTOR = ["", "x"]
_FLAG = "(?i)^(?:0|1|true|false)$"


def require_sound_lists(layout: Layout) -> None:
    """Refuse positions in doubt, a list that is no side, and lines of several fields that count as one identity."""
    joined: list[ColumnRef] = []
    for join in layout.joins:
        for namespace in join.namespaces:
            _require_sound_positions(layout.store, namespace)
            joined += namespace.columns
    tables = layout.manifest.tables
    if any(table.may_be_no_side for table in tables):
        _refuse_lists_that_lead_nowhere(layout)
    if any(table.holds_whole_lines for table in tables):
        for column in _key_columns(layout):
            if ColumnRef(MANIFEST, column.name) not in joined and not column.name.startswith("@"):
                _refuse_several_fields(layout.manifest, column)


def _key_columns(layout: Layout) -> Iterator[CodedColumn]:
    """Yield each column of the manifest that a key uses, with a row for each line."""
    for key in layout.keys:
        for namespace in key.namespaces(layout.store):
            coded = layout.store.codes(namespace)
            for column, lines in zip(namespace.columns, coded.columns, strict=True):
                if column.stack == MANIFEST:
                    yield coded.named(column.name, lines)


def _refuse_lists_that_lead_nowhere(layout: Layout) -> None:
    """A list with no side word is a side only if some of its ids join a table or give an identity."""
    joins = [join.namespaces for join in layout.joins if join.left_stack == MANIFEST]
    relations = [layout.store.links(join)[0] for join in joins] or [column.edges for column in _key_columns(layout)]
    for (table, _, _), lines in layout.manifest.lines_of_inputs():
        if table.may_be_no_side and relations and all((relation.first()[lines] < 0).all() for relation in relations):
            raise AuditError(
                f"{table.path}: a list beside its sides has no side word, and nothing in it is known as a row",
                "If it is no side, move it under `metadata`. If it is one, give it a side word.",
                quoted=repr(table.side),
            )


def _refuse_several_fields(manifest: TableStack, column: CodedColumn) -> None:
    """Look at the rows in which this column is a whole line of text."""
    is_whole_line = [
        source.table.holds_whole_lines and not isinstance(source.made.get(column.name), Derived)
        for source in manifest.inputs
    ]
    if not any(is_whole_line):
        return
    is_doubted = np.isin(column.edges.first(), _with_several_fields(whole_text(column.values)))
    is_doubted &= np.take(is_whole_line, manifest.table_of_line())
    if is_doubted.any():
        raise AuditError(
            f"{manifest.place(int(is_doubted.argmax()))}: this line has several fields, "
            "and taken as one identity it could hide a leak",
            "Name the fields with --columns A,B, or save one id a line. "
            f"If the whole line is the id, say so with --derive 'NAME={LINE_COLUMN}:(.+)' --key NAME.",
        )


def _with_several_fields(lines: TextArray) -> Ints:
    """List the positions of the lines that read as several fields, and not as a name or as one id with a space."""
    divided = np.flatnonzero(matching(lines, _SEPARATOR))
    suspects = divided[~matching(take(lines, divided), _NAME)]
    if not len(suspects):
        return suspects
    fields = pc.split_pattern_regex(lines, _SEPARATOR)
    codes = to_numpy(fields.flatten().dictionary_encode().indices)
    # Where only one field varies, as in `Patient 1` and `Patient 2`, comparing lines is comparing that field.
    if not np.ptp(list_lengths(fields)) and how_many(np.ptp(codes.reshape(len(lines), -1), axis=0)) <= 1:
        return NO_ROWS
    # Plain words, as in `ann lee`, are doubted only where another line starts with the same one.
    first_fields = codes[to_numpy(fields.offsets)[:-1]]
    is_doubted = matching(lines, _MARK_OF_AN_ID) | recurs(first_fields)
    return suspects[is_doubted[suspects]]


def _require_sound_positions(store: ColumnStore, namespace: Namespace) -> None:
    """In a join on `@row`, refuse whatever could make a position stand for another row than its writer meant.

    The rows of one stack are counted off, and the others list positions among them.
    """
    for position, column in enumerate(namespace.columns):
        counted = store.stacks[column.stack]
        if column.name != ROW or counted.has(ROW):
            continue
        refuse_skipped_lines(counted)
        coded = store.codes(namespace).whole()
        for stack, edges in zip(namespace.stacks, coded.columns, strict=True):
            if stack != column.stack:
                _refuse_masks(store.stacks[stack], counted, edges.first(), coded.values)

        # Positions that count from 1 never reach the first row. Ask if they then leave no gap, or R wrote them.
        listing = store.manifest
        is_listed = mark(coded.columns[0].target, coded.size)[coded.columns[position].first()]
        if namespace.stacks[0] != MANIFEST or is_listed[0] or not is_listed.any():
            continue
        has_no_gap = is_listed[1 : how_many(is_listed) + 1].all()
        if has_no_gap or all(table.names == _COLUMNS_OF_R_VECTOR for table in listing.tables):
            raise AuditError(
                f"No position in {listing.name} is 0, so they may count the rows of {counted.name} from 1, as R does",
                "If they do, subtract 1 from each. If they count from 0, list 0 in a file and add it as unused=PATH.",
            )


def refuse_skipped_lines(stack: TableStack) -> None:
    for table in stack.tables:
        if table.skipped_line is not None:
            raise AuditError(
                f"{table.path}:{table.skipped_line}: this line is no row, but the positions may count it",
                "Delete it if they do not, and fill it in if they do.",
            )


def _refuse_masks(listing: TableStack, counted: TableStack, codes: Ints, values: pa.Array) -> None:
    """Refuse a mask of another table, and a list of only 0 and 1 with repeats, which is far more likely a mask."""
    for (table, _, _), lines in listing.lines_of_inputs():
        if table.mask_length not in (None, counted.rows):
            raise AuditError(
                f"{table.path} has a mask of {table.mask_length:,} rows, but {counted.name} has {counted.rows:,}",
                "Pass the table that the mask was made for.",
            )
        used = occurring(codes[lines], len(values))
        has_few_values = table.bare and 0 < len(used) < table.rows and len(used) <= 2
        if has_few_values and matching(take(values, used).cast(TEXT), _FLAG).all():
            raise AuditError(
                f"{table.path} has a list of only 0 and 1, with repeats, so it may be a mask and not positions",
                "Save np.flatnonzero(mask), or mask.astype(bool) as .npy.",
            )
