"""Refuse a list of ids that its reader had to take on trust, once its use shows that the reading matters."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Ints
from groupaudit.arrays.bridge import TEXT, list_lengths, take, to_numpy
from groupaudit.arrays.counting import recurs
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import matching
from groupaudit.build.layout import Layout
from groupaudit.build.store import MANIFEST, ColumnRef, Namespace
from groupaudit.build.tables import Derived, TableStack
from groupaudit.columns.coding import slices_of
from groupaudit.errors import AuditError
from groupaudit.formats.table import LINE_COLUMN

_SEPARATOR = r"[\s,;|]+"
_WORD = r"[\pL\pM.'’-]+"
_CAPITALISED_WORD = rf"[\p{{Lu}}\p{{Lo}}](?:{_WORD})?"
_NAME = rf"^{_CAPITALISED_WORD}(?:,? +(?:{_WORD}|&))*,? +{_CAPITALISED_WORD}$"
"""A name such as `Ann Lee`, `Lee, Ann` or `Ann and Bob`."""
_MARK_OF_AN_ID = r"[0-9/_]"


def require_sound_lists(layout: Layout) -> None:
    """Refuse a list beside the sides that is no side, and lines of several fields that would count as one identity."""
    tables = layout.manifest.tables
    if any(table.may_be_no_side for table in tables):
        _refuse_lists_that_lead_nowhere(layout)
    if any(table.holds_whole_lines for table in tables):
        joined = {column for join in layout.joins for namespace in join.namespaces for column in namespace.columns}
        for namespace, column, lines in _key_columns(layout):
            if column not in joined and not column.name.startswith("@"):
                _refuse_several_fields(layout, namespace, column.name, lines)


def _key_columns(layout: Layout) -> Iterator[tuple[Namespace, ColumnRef, Edges]]:
    """Yield each column of the manifest that a key uses, after its namespace and before the codes of its lines."""
    for key in layout.keys:
        for namespace in key.namespaces(layout.store):
            for column, lines in zip(namespace.columns, layout.store.codes(namespace).columns, strict=True):
                if column.stack == MANIFEST:
                    yield namespace, column, lines


def _refuse_lists_that_lead_nowhere(layout: Layout) -> None:
    """A list with no side word is a side only if some of its ids join a table or give an identity."""
    joins = [join.namespaces for join in layout.joins if join.namespaces[0].stacks[0] == MANIFEST]
    relations = [layout.store.links(join)[0] for join in joins] or [lines for *_, lines in _key_columns(layout)]
    for table, lines in zip(layout.manifest.tables, lines_of_tables(layout.manifest), strict=True):
        if table.may_be_no_side and relations and all((relation.first()[lines] < 0).all() for relation in relations):
            raise AuditError(
                f"{table.path}: a list beside its sides has no side word, and nothing in it is known as a row",
                "If it is no side, move it under `metadata`. If it is one, give it a side word.",
                quoted=repr(table.side),
            )


def lines_of_tables(stack: TableStack) -> list[slice]:
    """Give the lines of a stack that each of its tables supplies."""
    return slices_of(table.rows for table in stack.tables)


def _refuse_several_fields(layout: Layout, namespace: Namespace, column: str, lines: Edges) -> None:
    """Look at the rows in which this column is a whole line of text."""
    manifest = layout.manifest
    is_whole_line = [
        source.table.holds_whole_lines and not isinstance(source.made.get(column), Derived)
        for source in manifest.inputs
    ]
    values = layout.store.codes(namespace).whole().values
    if values.type != TEXT or not any(is_whole_line):
        return
    is_doubted = np.isin(lines.first(), _with_several_fields(values))
    is_doubted &= np.take(is_whole_line, manifest.table_of_line())
    if is_doubted.any():
        raise AuditError(
            f"{manifest.place(int(is_doubted.argmax()))}: this line has several fields, "
            "and taken as one identity it could hide a leak",
            "Name the fields with --columns A,B, or save one id a line. "
            f"If the whole line is the id, say so with --derive 'NAME={LINE_COLUMN}:(.+)' --key NAME.",
        )


def _with_several_fields(lines: pa.Array) -> Ints:
    """List the positions of the lines that read as several fields, and not as a name or as one id with a space."""
    divided = np.flatnonzero(matching(lines, _SEPARATOR))
    suspects: Ints = divided[~matching(take(lines, divided), _NAME)]
    if not len(suspects):
        return suspects
    fields = pc.split_pattern_regex(lines, _SEPARATOR)
    codes = to_numpy(fields.flatten().dictionary_encode().indices)
    # Where only one field varies, as in `Patient 1` and `Patient 2`, comparing lines is comparing that field.
    if not np.ptp(list_lengths(fields)) and np.count_nonzero(np.ptp(codes.reshape(len(lines), -1), axis=0)) <= 1:
        return NO_ROWS
    # Plain words, as in `ann lee`, are doubted only where another line starts with the same one.
    first_fields = codes[to_numpy(fields.offsets)[:-1]]
    is_doubted = matching(lines, _MARK_OF_AN_ID) | recurs(first_fields, len(codes))
    return np.compress(is_doubted[suspects], suspects)
