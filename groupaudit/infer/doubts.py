"""The last step of inference: refuse a guess that the finished data speaks against."""

from collections.abc import Sequence

import numpy as np

from groupaudit.arrays.counting import crosstab, tally
from groupaudit.build.layout import Layout
from groupaudit.build.tables import FOLD, PATH
from groupaudit.errors import AuditError
from groupaudit.infer.recorded import RECORDED
from groupaudit.infer.vocabulary import PEOPLE, convention
from groupaudit.model.blocks import find_blocks
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.split import Split
from groupaudit.wording import counted

_MOST_COARSENING = 10
"""A recognised key may not cut the number of blocks by this factor when a split is drawn."""


def refuse_doubtful_guesses(layout: Layout, data: Dataset) -> None:
    if layout.spec.sides.fold is None:
        for split in data.splits:
            if split.folds_of is not None:
                _refuse_repeats_taken_for_folds(layout, split, data.instances)


def refuse_coarse_keys(layout: Layout, data: Dataset) -> None:
    """Before a split is drawn, refuse a recognised key that names no person and ties the rows into a few blocks.

    With three hospitals, 80/20 would otherwise become one hospital against two, which nobody asked for.
    """
    recognised = {guess.value for guess in layout.guesses if guess.option == "--key" and guess.evidence != RECORDED}
    keys = [key for key in data.apart_keys if key.name in recognised]
    if len(keys) < 2:
        return
    likeliest = [key for key in keys if convention(key.name, PEOPLE)]
    likeliest = likeliest or [max(keys, key=lambda key: key.identities.size)]
    others = [key for key in keys if not any(key is likely for likely in likeliest)]
    fine = _count_blocks(data, likeliest)
    coarse = _count_blocks(data, keys) if others else fine
    if fine < _MOST_COARSENING * coarse or not coarse:
        return
    culprit = min(others, key=lambda key: _count_blocks(data, [*likeliest, key]))
    fine_flags = " ".join(f"--key {key.name}" for key in likeliest)
    raise AuditError(
        f"It is not clear what the sides should keep apart: {' and '.join(key.name for key in likeliest)} gives "
        f"{counted(fine, 'block')}, and keeping {culprit.name} apart too leaves {coarse:,}",
        f"Say which you mean: {fine_flags}, or {fine_flags} --key {culprit.name}.",
    )


def _count_blocks(data: Dataset, keys: Sequence[Key]) -> int:
    _, count = find_blocks([(key.identities.edges, key.identities.size) for key in keys], data.rows)
    return count


def _refuse_repeats_taken_for_folds(layout: Layout, folds: Split, row_ids: Sequence[CodedColumn]) -> None:
    """If most rows are in several folds, each fold is more likely a whole split of its own."""
    for column in row_ids:
        cells = crosstab(folds.per_placement(column.edges.target), column.size, folds.side, len(folds.sides))
        folds_of_row = tally(cells.a, column.size)
        if 2 * np.count_nonzero(folds_of_row > 1) > np.count_nonzero(folds_of_row):
            per = PATH if layout.sides.fold == FOLD else layout.sides.fold
            raise AuditError(
                f"Most values of {column.name} recur across the folds of {layout.manifest.name}",
                f"If each fold is a split of its own, add --per {per}.",
            )
