"""Put rows on sides, by columns or by positions. Each is placed, excluded or reported as unassigned in some split."""

from collections import Counter
from itertools import compress
from typing import Any

import numpy as np

from groupaudit.arrays import NO_ROWS, Ints
from groupaudit.arrays.counting import codes_up_to, gather, has_repeats, mark, occurring, order_by, ranks_among
from groupaudit.build.bare_lists import refuse_skipped_lines
from groupaudit.build.layout import Layout
from groupaudit.build.rows import FIRST_MEMBERS, Rows, count_unlisted
from groupaudit.build.sides import BLANK, EXCLUDED, NamedCodes, find_repeats, in_usual_order, read_sides, read_values
from groupaudit.build.store import MANIFEST
from groupaudit.build.tables import SIDE, SPLIT, TableStack
from groupaudit.errors import AuditError
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import HELD_OUT, side_name
from groupaudit.model.split import Side, Split, placed_anywhere


def read_splits(layout: Layout, rows: Rows) -> list[Split]:
    """Make every split that the manifest holds: for each repeat and side column, with its inner splits and folds."""
    columns = layout.sides
    folds = None
    if columns.fold and columns.sides:
        folds = read_sides(rows, columns.fold, columns._replace(renames={}))  # --side is about the sides alone
    sides = {column: read_sides(rows, column, columns) for column in columns.sides or columns.placing}
    collector = _SplitCollector(layout, rows)
    splits = collector.splits
    for members, values in find_repeats(rows, columns.per):
        title = " ".join(text if name.startswith("@") else f"{name}={text}" for name, text in values.items())
        tables = [table for table in layout.manifest.tables if table.split == values.get(SPLIT, "")]
        empty_sides = [side_name(table.side) for table in tables if table.side and not table.rows]
        for column, codes in sides.items():
            name = title if title and len(columns.sides) == 1 else _title(column, title)
            name_of_folds = _title(columns.fold or "", name if len(sides) > 1 else title)
            position = len(splits)
            if folds and collector.has_only_folds(members, codes, folds):
                fold_codes = np.where(codes.codes < 0, codes.codes, folds.codes)
                collector.add(name_of_folds, members, NamedCodes(fold_codes, folds.names))
            else:
                collector.add_with_inner_splits(name, members, codes)
                if folds:
                    collector.add_folds(name_of_folds, position, folds)
            split = splits[position]
            splits[position] = split._replace(
                empty_sides=tuple(side for side in empty_sides if side not in split.side_names)
            )

    is_covered = placed_anywhere(splits, rows.size)
    for split in splits:
        is_covered[split.excluded] = is_covered[split.unassigned] = True
    if not is_covered[: rows.listed].all():
        raise AuditError(f"{rows.place(int(is_covered.argmin()))}: this row is in no split")
    uses = Counter(split.name for split in splits)
    return [
        split._replace(name=f"{split.name} #{number}") if uses[split.name] > 1 else split
        for number, split in enumerate(splits, start=1)
    ]


def _title(column: str, repeat: str) -> str:
    word = "split" if column == SIDE else column.removeprefix("@")
    return f"{word} {repeat}".strip()


class _SplitCollector:
    """Makes splits one at a time, and refuses any that has nothing to compare. Rows that are None are every row."""

    def __init__(self, layout: Layout, rows: Rows) -> None:
        self._layout = layout
        self._columns = layout.sides
        self._rows = rows
        self._inner = read_values(rows, layout.sides.inner) if layout.sides.inner else None
        self.splits: list[Split] = []

    def add_with_inner_splits(self, name: str, rows: Ints | None, sides: NamedCodes) -> None:
        """Add a split, and then an inner one for each inner fold."""
        if self._inner is None:
            self.add(name, self._with_rest(rows), sides)
            return
        parent = len(self.splits)
        rows = np.arange(self._rows.size) if rows is None else rows
        folds = self._inner.at(rows)
        self.add(name, self._with_rest(rows[folds == BLANK]), sides)
        for fold in occurring(folds, len(self._inner.names)):
            self.add(f"{name} {self._columns.inner}={self._inner.names[fold]}", rows[folds == fold], sides, parent)

    def add_folds(self, name: str, holdout_position: int, folds: NamedCodes) -> None:
        """Add the folds of a hold-out split. They cover, pooled, the sides in which any row has a fold."""
        holdout = self.splits[holdout_position]
        fold = folds.at(holdout.rows)
        has_fold = fold != BLANK
        if has_fold.any() and not (self._columns.skips_lone_fold and np.ptp(fold[has_fold]) == 0):
            is_folded_side = mark(holdout.side[has_fold], holdout.side_count)
            self.add(name, holdout.placed_rows[is_folded_side[holdout.side]], folds, folds_of=holdout_position)

    def has_only_folds(self, rows: Ints | None, sides: NamedCodes, folds: NamedCodes) -> bool:
        """Tell whether the folds of the only side with rows are the split, as in a MONAI list with no test cases.

        The folds must be stated, or the files hold their own sides. Otherwise a file of another side may be missing.
        """
        layout = self._layout
        holds_own_sides = all(table.side is not None for table in layout.manifest.tables)
        if self._inner or self._columns.rest or not (holds_own_sides or layout.spec.sides.fold):
            return False
        holdout = self._place(rows, sides)
        return holdout.side_count == 1 and self._place(holdout.rows, folds).side_count > 1

    def add(
        self, name: str, rows: Ints | None, sides: NamedCodes, parent: int | None = None, folds_of: int | None = None
    ) -> None:
        """Add one split, unless it has nothing to compare or leaves out rows that may be for training."""
        split = self._place(rows, sides)
        subject = "a split" if self._columns.per or self.splits else self._layout.manifest.name
        held_out = split.with_role(*HELD_OUT)
        if parent is None and all(held_out):
            unlisted, table = count_unlisted(self._layout, self._rows, rows)
            if unlisted:
                raise AuditError(
                    f"{subject} has no train side, and leaves {unlisted:,} rows of {table} unlisted",
                    "If those are the training rows, add --rest train. If they are not used, add --rest unused.",
                )
        if split.side_count < 2 and not (self._columns.takes_lone_held_out_side and any(held_out)):
            raise AuditError(
                f"There is nothing to compare: {subject} has {'one side' if split.sides else 'no side'} with rows",
                "Pass every side's file, or name the right column with --split or --fold.",
                quoted=f"{name}: {split.sides[0].name if split.sides else 'all blank or excluded'}",
            )
        self.splits.append(split._replace(name=name, parent=parent, folds_of=folds_of))

    def _with_rest(self, listed_rows: Ints | None) -> Ints | None:
        """Under `--rest`, add the membership rows that these rows do not list."""
        if listed_rows is None or not self._columns.rest:
            return listed_rows
        rows = self._rows
        rest_lines = rows.lines(FIRST_MEMBERS).first()[rows.listed :]
        unlisted = np.flatnonzero(~rows.reached(FIRST_MEMBERS, listed_rows)[rest_lines])
        return np.concatenate([listed_rows, unlisted + rows.listed])

    def _place(self, rows: Ints | None, sides: NamedCodes) -> Split:
        """Make a split of some rows, with no name yet. It has only the sides that they are on."""
        codes = sides.at(rows)
        excluded = unassigned = NO_ROWS
        if codes.min(initial=0) < 0:
            rows = codes_up_to(len(codes)) if rows is None else rows
            excluded = rows[codes == EXCLUDED]
            unassigned = rows[codes == BLANK]
            rows = rows[codes >= 0]
            codes = codes[codes >= 0]
        is_present = mark(codes, len(sides.names))
        if not is_present.all():
            codes = gather(ranks_among(is_present).astype(codes.dtype), codes)
        names = compress(sides.names, is_present)
        present = tuple(Side(side, self._columns.roles.get(side)) for side in names)
        return Split("", present, rows, codes, excluded, unassigned)


def refuse_sides_that_never_meet_train(data: Dataset) -> None:
    """Refuse a split that holds rows out and has no train side, while training rows lie outside it."""
    outer = outer_splits(data)
    with_train = [split for split in outer if split.with_role("train").any()]
    if len(with_train) in (0, len(outer)):
        return
    is_training = np.zeros(data.rows, bool)
    for split in with_train:
        is_training[split.placed_rows[split.is_on("train")]] = True
    for split in outer:
        held_out = split.with_role(*HELD_OUT)
        if all(held_out) or (any(held_out) and not split.per_placement(is_training).any()):
            raise AuditError(
                f"A split in {file_of(split, data)} has no train side, "
                f"so it would never be compared with the training rows in {file_of(with_train[0], data)}",
                "Put all the sides of a split in one file, or each in a file of its own. "
                "If one of its sides is for training, say so with --side train=NAME.",
            )


def file_of(split: Split, data: Dataset) -> str:
    """Name a file that holds rows of a split."""
    return data.place(int(split.placed_rows[split.side.argmin()])).file


def outer_splits(data: Dataset) -> list[Split]:
    """List the splits that lie within no other, as inner splits and the folds of one side do."""
    return [split for split in data.splits if split.parent is None and split.folds_of is None]


def splits_at(layout: Layout, rows: Rows) -> list[Split]:
    """Make a split of each element of `splits=`. Rows that no split uses are disclosed as excluded."""
    data = rows.store.manifest
    refuse_skipped_lines(data)
    rows_of_line = rows.lines(MANIFEST).reversed(data.rows)
    splits = []
    for number, parts in enumerate(layout.spec.positions):
        names = in_usual_order(parts, layout.sides)
        of_sides = [
            rows_of_line.pick(_positions(parts[name], data, what=f"{name} side of split {number}")).target
            for name in names
        ]
        placed = np.concatenate(of_sides, dtype=np.int32)
        order = order_by(placed)
        side = np.repeat(codes_up_to(len(names)), list(map(len, of_sides)))[order]
        placed = placed[order]
        is_every_row = np.array_equal(placed, np.arange(rows.size))
        sides = tuple(Side(name, layout.sides.roles.get(name)) for name in names)
        splits.append(Split(f"split {number}", sides, None if is_every_row else placed, side))
    unused = np.flatnonzero(~placed_anywhere(splits, rows.size))
    return [split._replace(excluded=unused) for split in splits]


def _positions(part: Any, data: TableStack, *, what: str) -> Ints:
    """Read one side's positions or mask. Labels are positions only where the data's index is the row numbers."""
    if hasattr(part, "get_indexer") and any(table.has_row_labels for table in data.tables):
        raise AuditError(
            "splits= has a pandas index, whose labels are not the positions of the data's rows",
            "Pass data.index.get_indexer(labels) for each side.",
        )
    if hasattr(part, "indices"):
        return _positions(_indices_in_whole(part, data.rows), data, what=what)
    try:
        positions = np.asarray(part)
    except ValueError:  # It holds lists of different lengths.
        positions = NO_ROWS
    if positions.dtype == bool and positions.shape == (data.rows,):
        positions = np.flatnonzero(positions)
    are_integers = positions.ndim == 1 and len(positions) and positions.dtype.kind in "iu"
    if not are_integers or positions.min() < 0 or positions.max() >= data.rows:
        raise AuditError(
            f"splits=: the {what} is empty, has no positions, or does not fit the data's {data.rows:,} rows",
            "Give a list of positions from 0, with none outside those rows, or a mask with a flag for each row.",
        )
    if positions.max() <= 1 and has_repeats(positions):
        raise AuditError(
            f"splits=: the {what} has only 0 and 1, with repeats, so it may be a mask", "Pass mask.astype(bool)."
        )
    return positions.astype(np.int32)


def _indices_in_whole(subset: Any, rows: int) -> Ints:
    """Follow a subset, such as PyTorch's, through any subsets that it was taken from, to a data set of so many rows."""
    whole = getattr(subset, "dataset", range(rows))
    indices = np.asarray(subset.indices)
    if hasattr(whole, "indices") and hasattr(whole, "dataset"):
        return _indices_in_whole(whole, rows).take(indices)
    if len(whole) != rows:
        raise AuditError(f"splits= has a subset of {len(whole):,} examples, and the data has {rows:,} rows")
    return indices
