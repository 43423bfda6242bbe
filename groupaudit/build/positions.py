"""Splits given as row positions, as a cross-validator yields them, and what could shift or misread those."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import TEXT, take
from groupaudit.arrays.counting import distinct, mark
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import matching
from groupaudit.build.bare_lists import lines_of_tables
from groupaudit.build.layout import Layout
from groupaudit.build.rows import Rows
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import ROW, TableStack
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn
from groupaudit.model.names import Role
from groupaudit.model.split import Side, Split

_ROLES_BY_COUNT: dict[int, tuple[Role, ...]] = {2: ("train", "test"), 3: ("train", "val", "test")}
_SIDE_BITS = 2
_COLUMNS_OF_R_VECTOR = ["", "x"]
_FLAG = "(?i)^(?:0|1|true|false)$"


def require_sound_positions(layout: Layout) -> None:
    """Refuse whatever could make a position stand for another row than its writer meant."""
    if layout.spec.sides.positions:
        _refuse_skipped_lines(layout.manifest)
        _refuse_labels(layout.spec.sides.positions, layout.manifest)
    for join in layout.joins:
        for namespace in join.namespaces:
            _check_join_on_positions(layout.store, namespace)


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
        raise AuditError(
            "Each element of splits= must be (train, test) or (train, val, test) positions",
            "Pass splits=[(train, test)], or for a cross-validator splits=cv.split(X, y, groups).",
        )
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


def _refuse_labels(given: Sequence[object], data: TableStack) -> None:
    """Labels are positions only where the data's index is the row numbers."""
    if not any(table.has_row_labels for table in data.tables):
        return
    parts = [part for split in given if isinstance(split, tuple | list) for part in split]
    if any(hasattr(part, "get_indexer") for part in parts):
        raise AuditError(
            "splits= has a pandas index, whose labels are not the positions of the data's rows",
            "Pass data.index.get_indexer(labels) for each side.",
        )


def _check_join_on_positions(store: ColumnStore, namespace: Namespace) -> None:
    """In such a join, the rows of one stack are counted off, and the others list positions among them."""
    stacks = [store.stacks[column.stack] for column in namespace.columns]
    for column, counted in zip(namespace.columns, stacks, strict=True):
        if column.name != ROW or counted.has(ROW):
            continue
        _refuse_skipped_lines(counted)
        codes = store.codes(namespace).whole()
        counted_codes = codes.columns[stacks.index(counted)].first()
        for listing, lines in zip(stacks, codes.columns, strict=True):
            if listing is not counted:
                _refuse_foreign_masks(listing, counted)
                _refuse_flags(listing, lines.first(), codes.values)
                if listing is store.stacks[MANIFEST]:
                    is_listed = mark(lines.target, len(codes.values))[counted_codes]
                    _refuse_counting_from_one(listing, counted, is_listed)


def _refuse_skipped_lines(stack: TableStack) -> None:
    for table in stack.tables:
        if table.skipped_line is not None:
            raise AuditError(
                f"{table.path}:{table.skipped_line}: this line is no row, but the positions may count it",
                "Delete it if they do not, and fill it in if they do.",
            )


def _refuse_foreign_masks(listing: TableStack, counted: TableStack) -> None:
    for table in listing.tables:
        if table.mask_length not in (None, counted.rows):
            raise AuditError(
                f"{table.path} has a mask of {table.mask_length:,} rows, but {counted.name} has {counted.rows:,}",
                "Pass the table that the mask was made for.",
            )


def _refuse_counting_from_one(listing: TableStack, counted: TableStack, is_listed: Bools) -> None:
    """Positions that count from 1 never reach the first row. Ask if they then leave no gap, or R wrote them."""
    if not is_listed.any() or is_listed[0]:
        return
    has_no_gap = is_listed[1 : np.count_nonzero(is_listed) + 1].all()
    if has_no_gap or all(table.names == _COLUMNS_OF_R_VECTOR for table in listing.tables):
        raise AuditError(
            f"No position in {listing.name} is 0, so they may count the rows of {counted.name} from 1, as R does",
            "If they do, subtract 1 from each. If they count from 0, list 0 in a file and add it as unused=PATH.",
        )


def _refuse_flags(listing: TableStack, codes: Ints, values: pa.Array) -> None:
    """A list of only 0 and 1, with repeats, is far more likely a mask than the first two rows over and over."""
    for table, lines in zip(listing.tables, lines_of_tables(listing), strict=True):
        used = distinct(codes[lines][codes[lines] >= 0])
        has_repeats = table.bare and 0 < len(used) < table.rows
        if has_repeats and len(used) <= 2 and matching(take(values, used).cast(TEXT), _FLAG).all():
            raise AuditError(
                f"{table.path} has a list of only 0 and 1, with repeats, so it may be a mask and not positions",
                "Save np.flatnonzero(mask), or mask.astype(bool) as .npy.",
            )
