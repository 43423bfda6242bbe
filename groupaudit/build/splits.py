"""Put rows on sides. Every row is placed, excluded or reported as unassigned in some split."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import NO_ROWS, Ints
from groupaudit.arrays.counting import gather, mark
from groupaudit.build.join import count_unlisted
from groupaudit.build.layout import Layout
from groupaudit.build.repeats import Repeat, find_repeats
from groupaudit.build.rows import FIRST_MEMBERS, Rows
from groupaudit.build.sides import BLANK, EXCLUDED, NamedCodes, read_sides, read_values
from groupaudit.build.tables import SIDE, SPLIT
from groupaudit.errors import AuditError
from groupaudit.model.names import side_name
from groupaudit.model.split import Side, Split
from groupaudit.wording import listed


def read_splits(layout: Layout, rows: Rows) -> tuple[Split, ...]:
    """Make every split that the manifest holds: for each repeat and side column, with its inner splits and folds."""
    columns = layout.sides
    side_columns = columns.sides
    folds = None
    if columns.fold and not side_columns:
        side_columns = (columns.fold,)
    elif columns.fold:
        folds = read_sides(rows, columns.fold, columns._replace(renames={}))  # --side is about the sides alone
    sides = {column: read_sides(rows, column, columns) for column in side_columns}

    collector = _SplitCollector(layout, rows)
    for repeat in find_repeats(rows, columns.per):
        for column, codes in sides.items():
            name = _title(column, repeat.title)
            if repeat.title and len(columns.sides) == 1:
                name = repeat.title
            if not columns.fold or not folds:
                collector.add_with_inner_splits(name, repeat, codes)
                continue
            name_of_folds = _title(columns.fold, name if len(sides) > 1 else repeat.title)
            if not collector.add_folds_alone(name_of_folds, repeat, codes, folds):
                holdout = collector.add_with_inner_splits(name, repeat, codes)
                collector.add_folds(name_of_folds, holdout, folds)
    _refuse_unplaced(collector.splits, rows)
    return _with_unique_names(collector.splits)


class _SplitCollector:
    """Makes splits one at a time, and refuses any that has nothing to compare."""

    def __init__(self, layout: Layout, rows: Rows) -> None:
        self._layout = layout
        self._rows = rows
        self._inner = read_values(rows, layout.sides.inner) if layout.sides.inner else None
        self.splits: list[Split] = []

    def add_with_inner_splits(self, name: str, repeat: Repeat, sides: NamedCodes) -> int:
        """Add a split, and then an inner one for each inner fold. Returns the position of the first."""
        position = len(self.splits)
        empty_sides = self._empty_sides(repeat)
        if self._inner is None:
            self._add(name, self._with_rest(repeat.rows), sides, empty_sides=empty_sides)
            return position

        rows = np.arange(self._rows.size) if repeat.rows is None else repeat.rows
        inner_folds = self._inner.at(rows)
        self._add(name, self._with_rest(rows[inner_folds == BLANK]), sides, empty_sides=empty_sides)
        for fold in np.flatnonzero(mark(inner_folds, len(self._inner.names))):
            inner_name = f"{name} {self._layout.sides.inner}={self._inner.names[fold]}"
            self._add(inner_name, rows[inner_folds == fold], sides, parent=position)
        return position

    def add_folds(self, name: str, holdout_position: int, folds: NamedCodes) -> None:
        """Add the folds of a hold-out split. They cover, pooled, the sides in which any row has a fold."""
        holdout = self.splits[holdout_position]
        fold = holdout.per_placement(folds.codes)
        has_fold = fold != BLANK
        if not has_fold.any():
            return
        if self._layout.sides.skips_lone_fold and np.ptp(fold[has_fold]) == 0:
            return
        is_folded_side = mark(holdout.side[has_fold], len(holdout.sides))
        rows = holdout.rows_of(np.flatnonzero(is_folded_side[holdout.side]))
        self._add(name, rows, folds, folds_of=holdout_position)

    def add_folds_alone(self, name: str, repeat: Repeat, sides: NamedCodes, folds: NamedCodes) -> bool:
        """If only one side has rows, as in a MONAI list with no test cases, its folds are the split.

        Returns whether that was so. A recognised column will not do where a file of another side may be missing.
        """
        layout = self._layout
        holds_own_sides = all(table.side is not None for table in layout.manifest.tables)
        if self._inner is not None or layout.sides.rest or not (holds_own_sides or layout.spec.sides.fold):
            return False
        holdout = self._place(name, repeat.rows, sides)
        if len(holdout.sides) != 1 or np.count_nonzero(mark(folds.at(holdout.rows), len(folds.names))) < 2:
            return False
        codes = np.where(sides.codes < 0, sides.codes, folds.codes)
        self._add(name, repeat.rows, folds._replace(codes=codes), empty_sides=self._empty_sides(repeat))
        return True

    def _with_rest(self, listed_rows: Ints | None) -> Ints | None:
        """Under `--rest`, add the membership rows that these rows do not list."""
        if listed_rows is None or not self._layout.sides.rest:
            return listed_rows
        rest_lines = self._rows.lines(FIRST_MEMBERS).first()[self._rows.listed :]
        unlisted = np.flatnonzero(~self._rows.reached(FIRST_MEMBERS, listed_rows)[rest_lines])
        return np.concatenate([listed_rows, unlisted + self._rows.listed])

    def _empty_sides(self, repeat: Repeat) -> list[str]:
        split = repeat.values.get(SPLIT, "")
        tables = self._layout.manifest.tables
        return [side_name(table.side) for table in tables if table.side and not table.rows and table.split == split]

    def _add(
        self,
        name: str,
        rows: Ints | None,
        sides: NamedCodes,
        *,
        empty_sides: Sequence[str] = (),
        parent: int | None = None,
        folds_of: int | None = None,
    ) -> None:
        split = self._place(name, rows, sides)
        if parent is None and all(side.held_out for side in split.sides):
            self._refuse_unlisted(rows)
        is_scorable = self._layout.sides.takes_lone_held_out_side and any(side.held_out for side in split.sides)
        if len(split.sides) < 2 and not is_scorable:
            self._refuse_lone_side(split)
        filled = {side.name for side in split.sides}
        still_empty = tuple(side for side in empty_sides if side not in filled)
        self.splits.append(split._replace(empty_sides=still_empty, parent=parent, folds_of=folds_of))

    def _place(self, name: str, rows: Ints | None, sides: NamedCodes) -> Split:
        codes = sides.at(rows)
        excluded = NO_ROWS
        unassigned = NO_ROWS
        if codes.min(initial=0) < 0:
            if rows is None:
                rows = np.arange(len(codes), dtype=np.int32)
            excluded = rows[codes == EXCLUDED]
            unassigned = rows[codes == BLANK]
            rows = rows[codes >= 0]
            codes = codes[codes >= 0]

        is_present = mark(codes, len(sides.names))
        if not is_present.all():
            codes = gather((np.cumsum(is_present) - 1).astype(codes.dtype), codes)
        names = [sides.names[code] for code in np.flatnonzero(is_present)]
        return Split(
            name=name,
            sides=tuple(Side(side, self._layout.sides.roles.get(side)) for side in names),
            rows=rows,
            side=codes,
            excluded=excluded,
            unassigned=unassigned,
        )

    def _refuse_unlisted(self, rows: Ints | None) -> None:
        unlisted = count_unlisted(self._layout, self._rows, rows)
        if unlisted.rows:
            raise AuditError(
                f"{self._subject()} has no train side, and leaves {unlisted.rows:,} rows of {unlisted.table} unlisted",
                "If those are the training rows, add --rest train. If they are not used, add --rest unused.",
            )

    def _refuse_lone_side(self, split: Split) -> None:
        how_many = "one side" if split.sides else "no side"
        raise AuditError(
            f"There is nothing to compare: {self._subject()} has {how_many} with rows",
            "Pass every side's file, or name the right column with --split or --fold.",
            quoted=f"{split.name}: {listed([side.name for side in split.sides]) or 'all blank or excluded'}",
        )

    def _subject(self) -> str:
        """Name the split that is being added, for an error."""
        if self._layout.sides.per or self.splits:
            return "a split"
        return self._layout.manifest.name


def _refuse_unplaced(splits: Sequence[Split], rows: Rows) -> None:
    if any(split.rows is None for split in splits):
        return
    is_placed = np.zeros(rows.size, bool)
    for split in splits:
        is_placed[split.rows] = True
        is_placed[split.excluded] = True
        is_placed[split.unassigned] = True
    if not is_placed[: rows.listed].all():
        raise AuditError(f"{rows.place(int(is_placed.argmin()))}: this row is in no split")


def _with_unique_names(splits: Sequence[Split]) -> tuple[Split, ...]:
    uses = Counter(split.name for split in splits)
    return tuple(
        split._replace(name=f"{split.name} #{number}") if uses[split.name] > 1 else split
        for number, split in enumerate(splits, start=1)
    )


def _title(column: str, repeat: str) -> str:
    word = "split" if column == SIDE else column.removeprefix("@")
    return f"{word} {repeat}".strip()
