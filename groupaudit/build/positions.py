"""Splits given as row positions, as a cross-validator yields them, and what could shift or misread those."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, take
from groupaudit.arrays.counting import distinct, mark, order_by
from groupaudit.arrays.text import matching
from groupaudit.build.bare_lists import lines_of_tables
from groupaudit.build.rows import Rows
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import ROW, TableStack
from groupaudit.errors import AuditError
from groupaudit.model.names import Role
from groupaudit.model.split import Side, Split

_ROLES_BY_COUNT: dict[int, tuple[Role, ...]] = {2: ("train", "test"), 3: ("train", "val", "test")}
_COLUMNS_OF_R_VECTOR = ["", "x"]
_FLAG = "(?i)^(?:0|1|true|false)$"


def splits_at(given: Sequence[object], rows: Rows) -> list[Split]:
    """Make a split of each element of `splits=`. Rows that no split uses are disclosed as excluded."""
    data = rows.store.stacks[MANIFEST]
    _refuse_skipped_lines(data)
    rows_of_line = rows.lines(MANIFEST).reversed(data.rows)
    is_used = np.zeros(rows.size, bool)
    splits = []
    for number, parts in enumerate(given):
        if not isinstance(parts, tuple | list) or len(parts) not in _ROLES_BY_COUNT:
            raise AuditError(
                "Each element of splits= must be (train, test) or (train, val, test) positions",
                "Pass splits=[(train, test)], or for a cross-validator splits=cv.split(X, y, groups).",
            )
        roles = _ROLES_BY_COUNT[len(parts)]
        of_sides = [
            rows_of_line.pick(_positions(part, data, what=f"{role} side of split {number}")).target
            for role, part in zip(roles, parts, strict=True)
        ]
        placed = np.concatenate(of_sides, dtype=np.int32)
        order = order_by(placed)
        side = np.repeat(np.arange(len(roles), dtype=np.int8), list(map(len, of_sides)))[order]
        placed = placed[order]
        is_used[placed] = True
        is_every_row = np.array_equal(placed, np.arange(rows.size))
        splits.append(Split(f"split {number}", tuple(map(Side, roles, roles)), None if is_every_row else placed, side))
    unused = np.flatnonzero(~is_used)
    return [split._replace(excluded=unused) for split in splits]


def _positions(part: object, data: TableStack, *, what: str) -> Ints:
    """Read one side's positions or mask. Labels are positions only where the data's index is the row numbers."""
    if hasattr(part, "get_indexer") and any(table.has_row_labels for table in data.tables):
        raise AuditError(
            "splits= has a pandas index, whose labels are not the positions of the data's rows",
            "Pass data.index.get_indexer(labels) for each side.",
        )
    lines = data.rows
    positions = np.asarray(part)
    if positions.dtype == bool and positions.ndim == 1:
        if len(positions) != lines:
            raise AuditError(f"splits=: the {what} is a mask of {len(positions):,} rows, but the data has {lines:,}")
        positions = np.flatnonzero(positions)
    if positions.ndim != 1 or not len(positions) or positions.dtype.kind not in "iu":
        raise AuditError(f"splits=: the {what} is not a list of one or more positions")
    if positions.min() < 0 or positions.max() >= lines:
        raise AuditError(f"splits=: the {what} has a position outside the data's {lines:,} rows")
    if positions.max() <= 1 and len(distinct(positions)) < len(positions):
        raise AuditError(
            f"splits=: the {what} has only 0 and 1, with repeats, so it may be a mask", "Pass mask.astype(bool)."
        )
    return positions.astype(np.int32)


def require_sound_positions(store: ColumnStore, namespace: Namespace) -> None:
    """In a join on `@row`, refuse whatever could make a position stand for another row than its writer meant.

    The rows of one stack are counted off, and the others list positions among them.
    """
    for position, column in enumerate(namespace.columns):
        counted = store.stacks[column.stack]
        if column.name != ROW or counted.has(ROW):
            continue
        _refuse_skipped_lines(counted)
        coded = store.codes(namespace).whole()
        for stack, edges in zip(namespace.stacks, coded.columns, strict=True):
            if stack != column.stack:
                _refuse_masks(store.stacks[stack], counted, edges.first(), coded.values)

        # Positions that count from 1 never reach the first row. Ask if they then leave no gap, or R wrote them.
        listing = store.stacks[MANIFEST]
        is_listed = mark(coded.columns[0].target, coded.size)[coded.columns[position].first()]
        if namespace.stacks[0] != MANIFEST or is_listed[0] or not is_listed.any():
            continue
        has_no_gap = is_listed[1 : np.count_nonzero(is_listed) + 1].all()
        if has_no_gap or all(table.names == _COLUMNS_OF_R_VECTOR for table in listing.tables):
            raise AuditError(
                f"No position in {listing.name} is 0, so they may count the rows of {counted.name} from 1, as R does",
                "If they do, subtract 1 from each. If they count from 0, list 0 in a file and add it as unused=PATH.",
            )


def _refuse_skipped_lines(stack: TableStack) -> None:
    for table in stack.tables:
        if table.skipped_line is not None:
            raise AuditError(
                f"{table.path}:{table.skipped_line}: this line is no row, but the positions may count it",
                "Delete it if they do not, and fill it in if they do.",
            )


def _refuse_masks(listing: TableStack, counted: TableStack, codes: Ints, values: pa.Array) -> None:
    """Refuse a mask of another table, and a list of only 0 and 1 with repeats, which is far more likely a mask."""
    for table, lines in zip(listing.tables, lines_of_tables(listing), strict=True):
        if table.mask_length not in (None, counted.rows):
            raise AuditError(
                f"{table.path} has a mask of {table.mask_length:,} rows, but {counted.name} has {counted.rows:,}",
                "Pass the table that the mask was made for.",
            )
        used = distinct(codes[lines][codes[lines] >= 0])
        has_few_values = table.bare and 0 < len(used) < table.rows and len(used) <= 2
        if has_few_values and matching(take(values, used).cast(TEXT), _FLAG).all():
            raise AuditError(
                f"{table.path} has a list of only 0 and 1, with repeats, so it may be a mask and not positions",
                "Save np.flatnonzero(mask), or mask.astype(bool) as .npy.",
            )
