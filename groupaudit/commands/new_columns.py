"""Name and fill the columns in which `split` and `repair` write sides and folds."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import nullable, texts
from groupaudit.model.names import EXCLUDED_SIDE, column_name
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import Settings


def side_column(spec: AuditSpec, *, usual: str, has_folds: bool = False) -> str:
    """Name the column for new sides: the one that the config tells `check` to read, or else the `usual` one."""
    configured = Settings(**spec.written.configured)  # type: ignore[arg-type]
    side_columns = list(configured.split[:1])
    fold_columns = [configured.fold] if configured.fold and not has_folds else []
    choices = fold_columns + side_columns if usual == "fold" else side_columns + fold_columns
    return next((column_name(column) for column in choices if not column.startswith("@")), usual)


def inner_fold_column(spec: AuditSpec) -> str:
    """Name the column for new folds within a hold-out."""
    configured = spec.sides.fold
    return "fold" if configured is None or configured.startswith("@") else configured


def side_cells(names: Sequence[str], side: Ints) -> pa.Array:
    """Spell each row's side. A row that has none is excluded."""
    return text_cells(names, side, is_excluded=side < 0)


def fold_cells(names: Sequence[str], fold: Ints, *, among: Bools) -> pa.Array:
    """Spell the fold of the rows `among`. Folds 0 to K - 1 are numbers, as long as no row is excluded."""
    is_excluded = among & (fold < 0)
    if not is_excluded.any() and list(names) == [str(number) for number in range(len(names))]:
        return nullable(fold.astype(np.int64))
    return text_cells(names, fold, is_excluded=is_excluded)


def text_cells(names: Sequence[str], side: Ints, *, is_excluded: Bools) -> pa.Array:
    """Give the name of each row's side or fold. The cell is empty if the row has none, and is not excluded."""
    return texts([*names, EXCLUDED_SIDE]).take(nullable(np.where(is_excluded, len(names), side)))
