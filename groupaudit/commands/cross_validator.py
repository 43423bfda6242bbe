"""`groupaudit split` as a scikit-learn cross-validator. It needs no scikit-learn itself."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.commands.split import split
from groupaudit.errors import AuditError
from groupaudit.spec.config import settle
from groupaudit.spec.options import SPLIT
from groupaudit.spec.request import read_request

_LABEL = "(label)"


class BlockKFold:
    """K folds of whole blocks, with labels balanced.

    `groups` is one array of identities, or a DataFrame or 2-D array with a column for each key. `options` are those of
    `groupaudit.split`, such as `key="protein=a,b"` or `missing="block"`. Excluded rows are in no fold.
    """

    def __init__(self, n_splits: int = 5, *, seed: int = 0, max_exclude: float | None = None, **options: Any) -> None:
        self.n_splits, self.seed, self.max_exclude, self.options = n_splits, seed, max_exclude, options

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        if groups is None:
            raise AuditError("BlockKFold needs groups=", "Pass the identities: an array, or a column for each key.")
        if hasattr(groups, "column_names") or hasattr(groups, "columns"):
            columns = {str(name): groups[name] for name in getattr(groups, "column_names", None) or groups.columns}
        elif np.ndim(groups) == 2:
            columns = {f"group{number}": column for number, column in enumerate(np.asarray(groups).T)}
        else:
            columns = {"group": groups}
        given = {"key": list(columns), "config": False, **self.options}
        if y is not None and np.ndim(y) == 1:
            columns[_LABEL], given["label"] = y, _LABEL
        if X is not None and (rows := X.shape[0] if hasattr(X, "shape") else len(X)) != len(groups):
            raise AuditError(f"X has {rows:,} rows and groups has {len(groups):,}")
        request = read_request(self.n_splits, None, False, self.max_exclude, self.seed)
        side = split(settle({**given, "manifest": [columns]}, SPLIT), request, None, False).side
        for fold in range(self.n_splits):
            yield np.flatnonzero((side != fold) & (side >= 0)), np.flatnonzero(side == fold)

    def get_metadata_routing(self) -> Any:
        """Ask for `groups` when scikit-learn routes metadata. Only scikit-learn calls this."""
        from sklearn.model_selection import GroupKFold

        return GroupKFold().get_metadata_routing()

    def __repr__(self) -> str:
        return f"BlockKFold(n_splits={self.n_splits}, seed={self.seed})"
