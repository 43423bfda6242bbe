"""Columns of sides, folds and repeats, as small codes with names."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather
from groupaudit.build.layout import SideLayout
from groupaudit.build.rows import Rows
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.errors import AuditError
from groupaudit.model.names import EXCLUDED_SIDES, MAX_SIDES, ROLES, Role, natural_order
from groupaudit.model.usual_sides import USUAL_SIDES
from groupaudit.wording import shortened

BLANK = -1
EXCLUDED = -2
_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(['\"].*\)|c\(.*\)", re.DOTALL)
"""A list as JSON, Python, PostgreSQL or R writes it."""
_SEPARATOR = re.compile(r"\s*[,;|]\s*")


class NamedCodes(NamedTuple):
    """For each row, a position in `names`, or BLANK, or EXCLUDED."""

    codes: Ints
    names: list[str]

    def at(self, rows: Ints | None) -> Ints:
        if rows is None:
            return self.codes
        return self.codes[rows]


def distinct_texts(store: ColumnStore, column: str) -> list[str]:
    """Give the text of each code in a column of the manifest."""
    values = store.codes(Namespace.of(MANIFEST, column)).values
    if len(values) > MAX_SIDES:
        raise AuditError(f"{column} has more than the limit of {MAX_SIDES:,} values", "Is it the right column?")
    return [str(value) for value in values.to_pylist()]


def side_names(store: ColumnStore, column: str, renames: Mapping[str, str]) -> list[str]:
    """Give the side that each code of a column stands for, and last the side that a blank stands for."""
    lowered = [text.lower() for text in [*distinct_texts(store, column), ""]]
    return [renames.get(text, text) for text in lowered]


def read_sides(rows: Rows, column: str, layout: SideLayout) -> NamedCodes:
    """Read a column of sides, which come in the order train, val, test and then by name."""
    texts = side_names(rows.store, column, layout.renames)
    rest = layout.rest or ""
    special = {"": BLANK} | dict.fromkeys(EXCLUDED_SIDES, EXCLUDED)
    names = sorted({*texts, rest} - special.keys(), key=lambda name: _side_order(name, layout.roles))
    _refuse_lists(names, column)
    code_of = {name: position for position, name in enumerate(names)} | special
    codes = _row_codes(rows, column, [code_of[text] for text in texts])
    codes[rows.listed :] = code_of[rest]
    return NamedCodes(codes, names)


def read_values(rows: Rows, column: str) -> NamedCodes:
    """Read a column of repeats or inner folds, whose values keep their spelling."""
    texts = [*distinct_texts(rows.store, column), ""]
    names = sorted(set(texts) - {""}, key=natural_order)
    code_of = {name: position for position, name in enumerate(names)} | {"": BLANK}
    return NamedCodes(_row_codes(rows, column, [code_of[text] for text in texts]), names)


def _refuse_lists(names: list[str], column: str) -> None:
    """Refuse a cell that lists sides. As a side of its own, it would hide that its row is on several."""
    known = USUAL_SIDES.union(names)
    for name in names:
        parts = _SEPARATOR.split(name)
        if _BRACKETED.fullmatch(name) or (len(parts) > 1 and known.issuperset(parts)):
            raise AuditError(
                f"A cell of {column} holds a list, where one side belongs",
                "Give each row one side, with a line for each side that it is on.",
                quoted=shortened(name),
            )


def _row_codes(rows: Rows, column: str, new_codes: list[int]) -> Ints:
    """Recode a column of the manifest. The last of `new_codes` is for a blank cell."""
    table = np.array(new_codes, np.min_scalar_type(EXCLUDED - len(new_codes) - 1))
    (lines,) = rows.store.codes(Namespace.of(MANIFEST, column)).columns
    return gather(table, rows.through(MANIFEST, lines).first(), table[-1])


def _side_order(name: str, roles: Mapping[str, Role]) -> tuple[int, list[tuple[int, str]]]:
    rank = ROLES.index(roles[name]) if name in roles else len(ROLES)
    return rank, natural_order(name)
