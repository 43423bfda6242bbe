"""Columns of sides, folds and repeats, as small codes with names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather
from groupaudit.build.rows import Rows
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.errors import AuditError
from groupaudit.model.names import EXCLUDED_SIDES, MAX_SIDES, ROLES, USUAL_SIDES, natural_order
from groupaudit.spec.parse import SideLayout
from groupaudit.wording import shortened

BLANK = -1
EXCLUDED = -2
_ROLE_ORDER = [*ROLES, None]
_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(['\"].*\)|c\(.*\)", re.DOTALL)
"""A list as JSON, Python, PostgreSQL or R writes it."""
_SEPARATOR = re.compile(r"\s*[,;|]\s*")


class NamedCodes(NamedTuple):
    """For each row, a position in `names`, or BLANK, or EXCLUDED."""

    codes: Ints
    names: list[str]

    def at(self, rows: Ints | None) -> Ints:
        return self.codes if rows is None else self.codes[rows]

    def with_excluded_last(self) -> Ints:
        """Give the codes with the excluded rows on one more side, after those that have names."""
        return np.where(self.codes == EXCLUDED, len(self.names), self.codes.astype(np.int32))


def side_names(store: ColumnStore, column: str, renames: Mapping[str, str]) -> list[str]:
    """Give the side that each code of a column stands for, and last the side that a blank stands for."""
    return [renames.get(text, text) for text in map(str.lower, _texts(store, column))]


def in_usual_order(texts: Iterable[str], layout: SideLayout) -> list[str]:
    """List the sides that some texts name: train, val, test and then by name. A blank or an exclusion is none."""
    names = sorted(set(texts) - {"", *EXCLUDED_SIDES}, key=natural_order)
    return sorted(names, key=lambda name: _ROLE_ORDER.index(layout.roles.get(name)))


def read_sides(rows: Rows, column: str, layout: SideLayout) -> NamedCodes:
    """Read a column of sides."""
    texts = side_names(rows.store, column, layout.renames)
    rest = layout.rest or ""
    names = in_usual_order([*texts, rest], layout)
    known = USUAL_SIDES.union(names)
    for name in names:  # As a side of its own, a cell that lists sides would hide that its row is on several.
        parts = _SEPARATOR.split(name)
        if _BRACKETED.fullmatch(name) or (len(parts) > 1 and known.issuperset(parts)):
            raise AuditError(
                f"A cell of {column} holds a list, where one side belongs",
                "Give each row one side, with a line for each side that it is on.",
                quoted=shortened(name),
            )
    return _named_codes(rows, column, texts, names, rest)


def read_values(rows: Rows, column: str) -> NamedCodes:
    """Read a column of repeats or inner folds, whose values keep their spelling."""
    texts = _texts(rows.store, column)
    return _named_codes(rows, column, texts, sorted(set(texts) - {""}, key=natural_order), rest="")


def _texts(store: ColumnStore, column: str) -> list[str]:
    """Give the text of each code in a column of the manifest, and last that of a blank."""
    values = store.codes(Namespace.of(column)).values
    if len(values) > MAX_SIDES:
        raise AuditError(f"{column} has more than the limit of {MAX_SIDES:,} values", "Is it the right column?")
    return [*map(str, values.to_pylist()), ""]


def _named_codes(rows: Rows, column: str, texts: list[str], names: list[str], rest: str) -> NamedCodes:
    """Code the rows by the `texts` of their cells, and those that `--rest` added as `rest`.

    A text that is neither blank nor one of `names` excludes its rows.
    """
    code_of = {name: position for position, name in enumerate(names)} | {"": BLANK}
    table = np.array([code_of.get(text, EXCLUDED) for text in texts], np.min_scalar_type(EXCLUDED - len(texts) - 1))
    cells = rows.cells(column, stack=MANIFEST)
    codes = gather(table, cells.edges.first(), table[-1])
    codes[rows.listed :] = code_of.get(rest, EXCLUDED)
    return NamedCodes(codes, names)


def find_repeats(rows: Rows, per: Sequence[str]) -> Sequence[tuple[Ints | None, dict[str, str]]]:
    """Give the rows of each split of `--per`, or None for every row, and what each `--per` column says of it.

    A row with a blank is in every split that it could be in.
    """
    if not per:
        return [(None if rows.listed == rows.size else np.arange(rows.listed), {})]
    columns = {name: read_values(rows, name) for name in per}
    table = np.stack([codes[: rows.listed] for codes, _ in columns.values()])
    order = np.lexsort(table[::-1]).astype(np.int32)  # The first column decides first.
    run_ends = np.flatnonzero(np.diff(table.take(order, axis=1)).any(axis=0)) + 1
    groups = []
    for run in np.split(order, run_ends):
        values = {name: names[codes[run[0]]] for name, (codes, names) in columns.items() if codes[run[0]] != BLANK}
        groups.append((run, values))
    with_blanks = [(run, values) for run, values in groups if len(values) < len(columns)]

    repeats = []
    for run, values in groups:
        if len(values) < len(columns) and any(values.items() < other.items() for _, other in groups):
            continue  # Its rows are in the splits that fill in its blanks.
        members = [run]
        for other_run, other in with_blanks:
            if other.items() < values.items():
                members.append(other_run)
            elif other != values and all(values.get(name, text) == text for name, text in other.items()):
                raise AuditError(
                    f"{rows.place(int(other_run[0]))}: blanks under --per leave this row's split unclear",
                    "Fill in every --per column, or leave all of them blank for a row that is in every split.",
                )
        repeats.append((np.sort(np.concatenate(members)), values))
    return repeats
