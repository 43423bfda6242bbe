"""Splits given as row positions, as a cross-validator yields them."""

from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import mark
from groupaudit.arrays.edges import Edges
from groupaudit.build.rows import Rows
from groupaudit.build.store import MANIFEST
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn
from groupaudit.model.names import Role
from groupaudit.model.split import Side, Split

_ROLES_BY_COUNT: dict[int, tuple[Role, ...]] = {2: ("train", "test"), 3: ("train", "val", "test")}
_SIDE_BITS = 2


def splits_at(given: Sequence[object], rows: Rows) -> tuple[Split, ...]:
    """Make a split of each element. Rows that no split uses are disclosed as excluded."""
    rows_of_line = rows.lines(MANIFEST).reversed(rows.store.stacks[MANIFEST].rows)
    is_used = np.zeros(rows.size, bool)
    splits = []
    for number, parts in enumerate(given):
        split = _split(f"split {number}", parts, rows_of_line)
        assert split.rows is not None
        is_placed = mark(split.rows, rows.size)
        is_used |= is_placed
        if len(split.rows) == rows.size and is_placed.all():
            split = split._replace(rows=None)
        splits.append(split)
    unused = np.flatnonzero(~is_used)
    return tuple(split._replace(excluded=unused) for split in splits)


def position_column(rows: Rows) -> CodedColumn:
    """Give each row its position as an id, so that one on two sides is found."""
    return CodedColumn("position", Edges.one_each(np.arange(rows.size, dtype=np.int32)), rows.size, values=None)


def _split(name: str, parts: object, rows_of_line: Edges) -> Split:
    if not isinstance(parts, tuple | list) or len(parts) not in _ROLES_BY_COUNT:
        raise AuditError("Each element of splits= must be (train, test) or (train, val, test) positions")
    roles = _ROLES_BY_COUNT[len(parts)]
    # A row and its side are packed into one number, so that a plain sort puts the placements in order.
    packed_sides = []
    for side, (role, part) in enumerate(zip(roles, parts, strict=True)):
        lines = _positions(part, rows_of_line.size, what=f"{role} side of {name}")
        packed_sides.append(rows_of_line.pick(lines).target.astype(np.int64) << _SIDE_BITS | side)
    packed = np.concatenate(packed_sides)
    packed.sort()
    return Split(
        name=name,
        sides=tuple(Side(role, role) for role in roles),
        rows=(packed >> _SIDE_BITS).astype(np.int32),
        side=(packed & (2**_SIDE_BITS - 1)).astype(np.int8),
    )


def _positions(part: object, lines: int, *, what: str) -> Ints:
    positions = np.asarray(part)
    if positions.dtype == bool and positions.shape == (lines,):
        positions = np.flatnonzero(positions)
    if positions.ndim != 1 or not len(positions) or positions.dtype.kind not in "iu":
        raise AuditError(f"splits=: the {what} is not a list of one or more positions")
    if positions.min() < 0 or positions.max() >= lines:
        raise AuditError(f"splits=: the {what} has a position outside the data's {lines:,} rows")
    return positions.astype(np.int32)
