"""Splits given as row positions, as a cross-validator yields them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import mark
from groupaudit.build.rows import Rows
from groupaudit.errors import AuditError
from groupaudit.model.split import Side
from groupaudit.model.split import Split
from groupaudit.model.names import ROLES


def splits_at(given: Sequence[Any], rows: Rows) -> tuple[Split, ...]:
    """Rows that no split uses are disclosed as excluded."""
    lines, used, splits = rows.coder.rows(0), np.zeros(rows.size, bool), []
    rows_of_line = rows.lines(0).reversed(lines)
    for number, parts in enumerate(given):
        if not isinstance(parts, tuple | list) or len(parts) not in (2, 3):
            raise AuditError("Each element of splits= must be (train, test) or (train, val, test) positions")
        roles = ROLES if len(parts) == 3 else ROLES[::2]
        sides = [
            rows_of_line.pick(_positions(part, lines, f"{role} side of split {number}")).target
            for role, part in zip(roles, parts, strict=True)
        ]
        packed = np.concatenate([placed.astype(np.int64) << 2 | side for side, placed in enumerate(sides)])
        packed.sort()
        placed = (packed >> 2).astype(np.int32)
        used |= (here := mark(placed, rows.size))
        is_all = len(placed) == rows.size and here.all()
        named = tuple(Side(role, role) for role in roles)
        splits.append(Split(f"split {number}", named, None if is_all else placed, (packed & 3).astype(np.int8)))
    return tuple(split._replace(excluded=np.flatnonzero(~used)) for split in splits)


def _positions(part: Any, lines: int, what: str) -> Ints:
    positions = np.asarray(part)
    if positions.dtype == bool and positions.shape == (lines,):
        positions = np.flatnonzero(positions)
    if positions.ndim != 1 or not len(positions) or positions.dtype.kind not in "iu":
        raise AuditError(f"splits=: the {what} is not a list of one or more positions")
    if positions.min() < 0 or positions.max() >= lines:
        raise AuditError(f"splits=: the {what} has a position outside the data's {lines:,} rows")
    return positions.astype(np.int32)
