"""Refuse a list of ids that its reader had to take on trust, once its use shows that the reading matters."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, take, to_arrow, to_numpy
from groupaudit.arrays.counting import distinct
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.lists import list_lengths
from groupaudit.arrays.text import matching
from groupaudit.build.layout import Layout
from groupaudit.build.store import MANIFEST, ColumnRef, Namespace
from groupaudit.build.tables import Derived, TableStack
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
        for namespace in _key_namespaces(layout):
            for column, lines in zip(namespace.columns, layout.store.codes(namespace).columns, strict=True):
                if column.stack == MANIFEST and column not in joined:
                    _refuse_several_fields(layout, column, lines, namespace)


def _key_namespaces(layout: Layout) -> list[Namespace]:
    return [namespace for key in layout.keys for namespace in key.namespaces(layout.store)]


def _refuse_lists_that_lead_nowhere(layout: Layout) -> None:
    """A list with no side word is a side only if some of its ids join a table or give an identity."""
    relations: list[Edges] = []
    for join in layout.joins:
        if join.namespaces[0].stacks[0] == MANIFEST:
            relations.append(layout.store.links(join.namespaces)[0])
    if not relations:
        for namespace in _key_namespaces(layout):
            columns = layout.store.codes(namespace).columns
            relations += [lines for stack, lines in zip(namespace.stacks, columns, strict=True) if stack == MANIFEST]
    if not relations:
        return
    leads_somewhere = np.logical_or.reduce([relation.first() >= 0 for relation in relations])
    for table, lines in zip(layout.manifest.tables, lines_of_tables(layout.manifest), strict=True):
        if table.may_be_no_side and not leads_somewhere[lines].any():
            raise AuditError(
                f"{table.path}: a list beside its sides has no side word, and nothing in it is known as a row",
                "If it is no side, move it under `metadata`. If it is one, give it a side word.",
                quoted=repr(table.side),
            )


def lines_of_tables(stack: TableStack) -> list[slice]:
    """Give the lines of a stack that each of its tables supplies."""
    ends = np.cumsum([table.rows for table in stack.tables]).tolist()
    return [slice(end - table.rows, end) for table, end in zip(stack.tables, ends, strict=True)]


def _refuse_several_fields(layout: Layout, column: ColumnRef, lines: Edges, namespace: Namespace) -> None:
    values = layout.store.codes(namespace).whole().values
    codes = _codes_of_whole_lines(layout.manifest, column.name, lines.first())
    if values.type != TEXT or not (codes >= 0).any():
        return
    used = distinct(codes[codes >= 0])
    suspects = used[_with_several_fields(take(values, used), every_value=values)]
    if len(suspects):
        place = layout.manifest.place(int(np.isin(codes, suspects).argmax()))
        raise AuditError(
            f"{place}: this line has several fields, and taken as one identity it could hide a leak",
            "Name the fields with --columns A,B, or save one id a line. "
            f"If the whole line is the id, say so with --derive 'NAME={LINE_COLUMN}:(.+)' --key NAME.",
        )


def _codes_of_whole_lines(manifest: TableStack, column: str, codes: Ints) -> Ints:
    """Keep the codes of the rows in which this column is a whole line of text, and make the others -1."""
    kept = np.full(len(codes), -1)
    for source, lines in zip(manifest.inputs, lines_of_tables(manifest), strict=True):
        is_derived = isinstance(source.made.get(column), Derived)
        if source.table.holds_whole_lines and not is_derived and not column.startswith("@"):
            kept[lines] = codes[lines]
    return kept


def _with_several_fields(lines: pa.Array, *, every_value: pa.Array) -> Ints:
    """List the positions of the lines that read as several fields, and not as a name or as one id with a space."""
    divided = np.flatnonzero(matching(lines, _SEPARATOR))
    suspects = divided[~matching(take(lines, divided), _NAME)]
    if not len(suspects):
        return suspects
    fields = pc.split_pattern_regex(every_value, _SEPARATOR)
    if _vary_in_one_field(fields):
        return suspects[:0]
    # Plain words, as in `ann lee`, are doubted only where another line starts with the same one.
    first_fields = pc.value_counts(_first_fields(every_value))
    recurring = first_fields.field("values").take(to_arrow(np.flatnonzero(to_numpy(first_fields.field("counts")) > 1)))
    own_first_fields = _first_fields(take(lines, suspects))
    is_doubted = matching(take(lines, suspects), _MARK_OF_AN_ID) | to_numpy(pc.is_in(own_first_fields, recurring))
    doubted: Ints = suspects[is_doubted]
    return doubted


def _vary_in_one_field(fields: pa.Array) -> bool:
    """Where only one field varies, as in `Patient 1` and `Patient 2`, comparing lines is comparing that field."""
    lengths = list_lengths(fields)
    if lengths.min() != lengths.max():
        return False
    codes = to_numpy(fields.flatten().dictionary_encode().indices).reshape(len(fields), -1)
    return bool(np.count_nonzero((codes != codes[0]).any(axis=0)) <= 1)


def _first_fields(lines: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(lines, f"(?s){_SEPARATOR}.*", "")
