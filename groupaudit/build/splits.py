"""Put rows on sides. Every row is placed, excluded or reported as unassigned in some split."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from groupaudit.arrays import NO_ROWS
from groupaudit.arrays import Ints
from groupaudit.arrays.counting import crosstab
from groupaudit.arrays.counting import gather
from groupaudit.arrays.counting import mark
from groupaudit.arrays.counting import order_by
from groupaudit.arrays.counting import run_starts
from groupaudit.arrays.counting import tally
from groupaudit.build.coder import Namespace
from groupaudit.build.rows import Rows
from groupaudit.build.sides import BLANK
from groupaudit.build.sides import EXCLUDED
from groupaudit.build.sides import Named
from groupaudit.build.sides import read_named
from groupaudit.build.sides import refuse_contradictions
from groupaudit.errors import AuditError
from groupaudit.wording import listed
from groupaudit.columns.coding import number_pairs
from groupaudit.model.column import CodedColumn
from groupaudit.model.split import Side
from groupaudit.model.split import Split
from groupaudit.infer.layout import Layout
from groupaudit.model.names import side_name
from groupaudit.infer.paths import FOLD
from groupaudit.infer.paths import SIDE
from groupaudit.infer.paths import SPLIT
from groupaudit.infer.plan import Plan
from groupaudit.infer.vocabulary import role_of


def layout_namespaces(layout: Layout) -> list[Namespace]:
    return [Namespace(((0, column),)) for column in layout.columns]


def unlisted(plan: Plan, rows: Rows, listed_rows: Ints | None) -> tuple[int, str]:
    """The most membership rows that these rows leave over in any table of rows, and its name."""
    counts = [
        (int(np.count_nonzero(~rows.reached(number, listed_rows))), members.frame.name)
        for number, members in enumerate(plan.members, 1)
        if number == 1 or (members.on_row_id and members.joins[0].frame == 0)
    ]
    return max(counts, default=(0, ""))


class Splitter:
    def __init__(self, plan: Plan, rows: Rows, ids: Sequence[CodedColumn]) -> None:
        self._plan, self._layout, self._rows, self._ids = plan, plan.layout, rows, ids
        self._splits: list[Split] = []

    def splits(self) -> tuple[Split, ...]:
        layout = self._layout
        refuse_contradictions(self._plan, self._rows)
        sides = [(column, read_named(self._plan, self._rows, column, layout.renames)) for column in layout.sides]
        fold = layout.fold and read_named(self._plan, self._rows, layout.fold, {} if sides else layout.renames)
        inner = layout.inner and read_named(self._plan, self._rows, layout.inner)
        for title, rows, empty in self._groups():
            if not sides and fold:
                self._add_nested(_title(layout.fold, title), rows, fold, inner or None, empty)
            for column, named in sides:
                name = title if title and len(sides) == 1 else _title(column, title)
                outer = self._add_nested(name, rows, named, inner or None, empty)
                if fold:
                    self._add_folds(_title(layout.fold, name if len(sides) > 1 else title), outer, fold)
        self._assert_all_placed()
        repeats = Counter(split.name for split in self._splits)
        return tuple(
            split._replace(name=f"{split.name} #{number}") if repeats[split.name] > 1 else split
            for number, split in enumerate(self._splits, 1)
        )

    def _groups(self) -> Iterator[tuple[str, Ints | None, tuple[str, ...]]]:
        """Under `--per`, the title, rows and empty sides of each split. A blank matches every value."""
        listed_rows, per = (
            self._rows.listed,
            [(column, read_named(self._plan, self._rows, column)) for column in self._layout.per],
        )
        if not per:
            yield "", self._rows.listed_rows(), self._empty_sides("")
            return
        shifted = [named.codes[:listed_rows].astype(np.int32) + 1 for _, named in per]
        combination = reduce(lambda a, b: number_pairs(a, b)[0], shifted)
        order = order_by(combination)
        runs = np.split(order, np.flatnonzero(run_starts(combination[order]))[1:])
        groups = {tuple(int(named.codes[run[0]]) for _, named in per): run for run in runs}
        partial = [values for values in groups if BLANK in values]

        def covers(wide: tuple[int, ...], narrow: tuple[int, ...]) -> bool:
            return wide != narrow and all(a in (BLANK, b) for a, b in zip(wide, narrow, strict=True))

        for values in sorted(groups):
            if BLANK in values and any(covers(values, other) for other in groups):
                continue
            for other in (other for other in partial if other != values and not covers(other, values)):
                if all(BLANK in (a, b) or a == b for a, b in zip(other, values, strict=True)):
                    raise AuditError(
                        f"{self._rows.place(int(groups[other][0]))}: blanks under --per leave this row's split unclear",
                        "Fill in every --per column, or leave all of them blank for a row that is in every split.",
                    )
            shared = [groups[wide] for wide in partial if covers(wide, values)]
            rows = np.sort(np.concatenate([groups[values], *shared])) if shared else groups[values]
            said = {
                column: named.names[value] for (column, named), value in zip(per, values, strict=True) if value >= 0
            }
            title = " ".join(text if column.startswith("@") else f"{column}={text}" for column, text in said.items())
            yield title, rows, self._empty_sides(said.get(SPLIT, ""))

    def _empty_sides(self, split: str) -> tuple[str, ...]:
        tables = self._plan.manifest.tables
        return tuple(
            side_name(table.side) for table in tables if table.side and not table.rows and table.split == split
        )

    def _add_nested(
        self, name: str, rows: Ints | None, sides: Named, inner: Named | None, empty: tuple[str, ...]
    ) -> Split:
        everything = np.arange(self._rows.size) if rows is None and inner else rows
        outer_rows = rows if inner is None or everything is None else everything[inner.at(everything) < 0]
        if outer_rows is not None and self._layout.rest:
            rest = self._rows.lines(1).first()[self._rows.listed :]
            unused = np.flatnonzero(~self._rows.reached(1, outer_rows)[rest])
            outer_rows = np.concatenate([outer_rows, unused + self._rows.listed])
        parent, outer = len(self._splits), self._add(name, outer_rows, sides, empty_sides=empty)
        if inner is not None and everything is not None:
            folds = inner.at(everything)
            for fold in np.flatnonzero(mark(folds, len(inner.names))):
                self._add(
                    f"{name} {self._layout.inner}={inner.names[fold]}", everything[folds == fold], sides, parent=parent
                )
        return outer

    def _add_folds(self, name: str, holdout: Split, fold: Named) -> None:
        """The folds of a hold-out split: over the sides that have any, pooled."""
        folds = holdout.per_placement(fold.codes)
        folded = mark(holdout.side[folds != BLANK], len(holdout.sides))
        # A column that only repeats the number of a file's own split has nothing to add.
        if not folded.any() or (self._layout.per and self._layout.fold_guessed and np.ptp(folds[folds != BLANK]) == 0):
            return
        for column in self._ids if self._layout.fold_guessed else []:
            cells = crosstab(holdout.per_placement(column.edges.target), column.size, np.maximum(folds, BLANK), len(fold.names))
            spread = tally(cells.a, column.size)
            if 2 * np.count_nonzero(spread > 1) > np.count_nonzero(spread):
                per = "@path" if self._layout.fold == FOLD else self._layout.fold
                raise AuditError(
                    f"Most values of {column.name} recur across the folds of {self._plan.manifest.name}",
                    f"If each fold is a split of its own, add --per {per}.",
                )
        self._add(name, holdout.rows_of(np.flatnonzero(folded[holdout.side])), fold)

    def _add(
        self, name: str, rows: Ints | None, named: Named, empty_sides: tuple[str, ...] = (), parent: int | None = None
    ) -> Split:
        codes, listed_rows = named.at(rows), rows
        excluded = unassigned = NO_ROWS
        if codes.min(initial=0) < 0:
            every = np.arange(len(codes), dtype=np.int32) if rows is None else rows
            excluded, unassigned = every[codes == EXCLUDED], every[codes == BLANK]
            rows, codes = every[codes >= 0], codes[codes >= 0]
        present = mark(codes, len(named.names))
        sides = tuple(Side(named.names[code], role_of(named.names[code])) for code in np.flatnonzero(present))
        where = self._plan.manifest.name if len(self._layout.per) + len(self._splits) == 0 else "a split"
        only_held_out = parent is None and all(side.held_out for side in sides)
        left, table = unlisted(self._plan, self._rows, listed_rows) if only_held_out else (0, "")
        if left:
            raise AuditError(
                f"{where} has no train side, and leaves {left:,} rows of {table} unlisted",
                "If those are the training rows, add --rest train. If they are not used, add --rest unused.",
            )
        if len(sides) < 2:
            raise AuditError(
                f"There is nothing to compare: {where} has {'one side' if sides else 'no side'} with rows",
                "Pass every side's file, or name the right column with --split or --fold.",
                quoted=f"{name}: {listed([side.name for side in sides]) or 'all blank or excluded'}",
            )
        if not present.all():
            codes = gather((np.cumsum(present) - 1).astype(codes.dtype), codes)
        empty_sides = tuple(side for side in empty_sides if side not in [each.name for each in sides])
        self._splits.append(Split(name, sides, rows, codes, excluded, unassigned, empty_sides, parent))
        return self._splits[-1]

    def _assert_all_placed(self) -> None:
        if all(split.rows is not None for split in self._splits):
            placed = np.zeros(self._rows.size, bool)
            for split in self._splits:
                for rows in (split.rows, split.excluded, split.unassigned):
                    placed[rows] = True
            if not placed[: self._rows.listed].all():
                raise AuditError(f"{self._rows.place(int(placed.argmin()))}: this row is in no split")


def _title(column: str | None, group: str) -> str:
    return f"{'split' if column == SIDE else (column or '').removeprefix('@')} {group}".strip()
