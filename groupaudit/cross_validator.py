"""`groupaudit split` as a scikit-learn cross-validator. It needs no scikit-learn itself."""

from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from groupaudit import api
from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import lists_from, to_arrow
from groupaudit.errors import AuditError
from groupaudit.spec.options import ACCEPTED, SplitOptions
from groupaudit.spec.request import parse_request
from groupaudit.spec.settle import check_flags


class BlockKFold:
    """K folds of whole blocks, with labels balanced.

    Parameters
    ----------
    n_splits
        The number of folds.
    seed
        The same seed gives the same folds.
    max_exclude
        The share of the rows that may be excluded to reach even folds. An excluded row is in no fold.
    **options
        The options of `groupaudit.split`, such as `key="protein=a,b"` or `missing="block"`.

    Examples
    --------
    >>> groups = ["ann", "ann", "bob", "bob"]
    >>> sorted(test.tolist() for train, test in BlockKFold(2).split(groups=groups))
    [[0, 1], [2, 3]]
    """

    def __init__(
        self, n_splits: int = 5, *, seed: int = 0, max_exclude: float | None = None, **options: Unpack[SplitOptions]
    ) -> None:
        parse_request(folds=n_splits, max_exclude=max_exclude, seed=seed)
        check_flags(options, ACCEPTED["split"])
        self.n_splits = n_splits
        self.seed = seed
        self.max_exclude = max_exclude
        self.options = options

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Yield the train and test positions of each fold.

        `groups` is one array of identities, or a DataFrame or 2-D array with a column for each key.

        `y` is balanced. It has a class, a measurement or a list of labels for each row; or a column for each of several
        labels; or it is a 0/1 indicator matrix, which may be sparse.
        """
        if groups is None:
            raise AuditError("BlockKFold needs groups=", "Pass the identities: an array, or a column for each key.")
        if X is not None and _row_count(X) != len(groups):
            raise AuditError(f"X has {_row_count(X):,} rows and groups has {len(groups):,}")
        columns = _key_columns(groups)
        options: SplitOptions = {"key": list(columns), **self.options}
        if y is not None:
            # No key has such a name. A label's own name stays in it, since `age` is a measurement.
            labels = {f"(label {number} {name})": cells for number, (name, cells) in enumerate(_labels(y))}
            columns |= labels
            options["label"] = list(labels)

        outcome = api.split(columns, folds=self.n_splits, max_exclude=self.max_exclude, seed=self.seed, **options)
        is_used = outcome.side >= 0
        for fold in range(self.n_splits):
            is_tested = outcome.side == fold
            yield np.flatnonzero(is_used & ~is_tested), np.flatnonzero(is_tested)

    def get_metadata_routing(self) -> Any:
        """Ask for `groups` when scikit-learn routes metadata. Only scikit-learn calls this."""
        from sklearn.model_selection import GroupKFold

        return GroupKFold().get_metadata_routing()

    def __repr__(self) -> str:
        return f"BlockKFold(n_splits={self.n_splits}, seed={self.seed})"


def _row_count(table: Any) -> int:
    """Count rows. A sparse matrix has a shape and no length, and a list has a length and no shape."""
    return int(table.shape[0]) if hasattr(table, "shape") else len(table)


def _key_columns(groups: Any) -> dict[str, object]:
    columns = _named_columns(groups)
    if columns is not None:
        return dict(columns)
    if np.ndim(groups) == 2:
        return {f"group{number}": column for number, column in enumerate(np.asarray(groups).T)}
    return {"group": groups}


def _named_columns(table: Any) -> list[tuple[str, Any]] | None:
    """Give the columns of an Arrow table or a DataFrame, or None for anything else."""
    for attribute in ("column_names", "columns"):
        if hasattr(table, attribute):
            return [(str(name), table[name]) for name in getattr(table, attribute)]
    return None


def _labels(y: Any) -> list[tuple[str, Any]]:
    """Give the name and the cells of each label. An indicator matrix is one label, with a list for each row."""
    if hasattr(y, "tocsr"):
        y = y.tocsr()
        if _is_indicator(y.data):
            return [("", _lists_of_flags(y))]
        y = y.toarray()
    if not _has_columns(y):
        return [(str(getattr(y, "name", "")), y)]
    matrix = np.asarray(y).reshape(len(y), -1)
    if matrix.shape[1] > 1 and _is_indicator(matrix):
        return [("", _lists_of_flags(matrix))]
    return _named_columns(y) or [("", column) for column in matrix.T]


def _has_columns(y: Any) -> bool:
    try:
        return np.ndim(y) > 1
    except ValueError:  # lists of different lengths
        return False


def _is_indicator(cells: Any) -> bool:
    return cells.dtype.kind in "biuf" and bool(((cells == 0) | (cells == 1)).all())


def _lists_of_flags(matrix: Any) -> pa.Array:
    """List, for each row of an indicator matrix, the columns that it has a 1 in."""
    rows, columns = matrix.nonzero()
    return lists_from(np.bincount(rows, minlength=matrix.shape[0]), to_arrow(columns))
