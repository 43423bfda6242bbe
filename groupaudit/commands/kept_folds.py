"""What becomes of the folds within a hold-out when `repair` mends the hold-out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather, mark
from groupaudit.build.layout import Layout
from groupaudit.commands.audit import audit
from groupaudit.commands.new_columns import text_cells
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split
from groupaudit.solve.repair import carry_folds


class KeptFolds(NamedTuple):
    split: Split
    column: str
    new_cells: pa.Array | None
    """Each row's fold, or None if the manifest's own column is still right."""


def keep_folds(layout: Layout, data: Dataset, new_side: Ints) -> KeptFolds | None:
    """Give the folds of the mended hold-out, or None if it had none or they do not hold."""
    if len(data.splits) < 2 or layout.sides.fold is None:
        return None
    holdout, old_folds = data.splits
    before = holdout.per_placement(old_folds.side_of_rows(data.rows))
    after = carry_folds(data, holdout, new_side, before)

    is_folded_side = mark(holdout.side[before >= 0], len(holdout.sides))
    placements = np.flatnonzero(gather(is_folded_side, new_side, False))
    folds = _split_of_folds(old_folds, holdout.rows_of(placements), after[placements], data.rows)
    if folds is None or not _holds(data, folds):
        return None

    column = layout.sides.fold
    is_in_manifest = all(column not in source.made for source in layout.manifest.inputs) and column[0] != "@"
    if is_in_manifest and np.array_equal(before, after):
        return KeptFolds(folds, column, new_cells=None)
    return KeptFolds(folds, column.removeprefix("@"), _cells(folds, data.rows))


def _split_of_folds(old: Split, rows: Ints, fold: Ints, row_count: int) -> Split | None:
    """Place the rows in their folds. There is no such split if a fold is left empty."""
    if not mark(fold, len(old.sides)).all():
        return None
    is_excluded = mark(old.excluded, row_count)[rows]
    return old._replace(
        rows=rows[fold >= 0],
        side=fold[fold >= 0],
        excluded=rows[(fold < 0) & is_excluded],
        unassigned=rows[(fold < 0) & ~is_excluded],
    )


def _holds(data: Dataset, folds: Split) -> bool:
    waivers = tuple(waiver._replace(sides={0: waiver.sides[1]}) for waiver in data.waivers)
    alone = replace(data, splits=(folds._replace(folds_of=None),), waivers=waivers, labels=())
    return not audit(alone, shown=alone).errors


def _cells(folds: Split, row_count: int) -> pa.Array:
    names = [side.name for side in folds.sides]
    return text_cells(names, folds.side_of_rows(row_count), is_excluded=mark(folds.excluded, row_count))
