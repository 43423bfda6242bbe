"""The sides that were asked for."""

from collections.abc import Mapping
from numbers import Integral
from typing import NamedTuple

import numpy as np

from groupaudit.errors import AuditError
from groupaudit.model.names import EXCLUDED_SIDES, MAX_SIDES, side_name
from groupaudit.solve.problem import Floats


class Request(NamedTuple):
    column: str
    names: list[str]
    """Empty for leave-one-out, whose folds the data decides."""
    shares: Floats
    max_exclude: float
    seed: int


def read_request(
    folds: int | None,
    sizes: str | Mapping[str, float] | None,
    leave_one_out: bool,
    max_exclude: float | None,
    seed: int,
) -> Request:
    if (folds is not None) + (sizes is not None) + leave_one_out != 1:
        raise AuditError("Choose one of --folds K, --sizes train=0.8,test=0.2 and --leave-one-out")
    if max_exclude is not None and (leave_one_out or not 0 <= max_exclude < 1):
        raise AuditError("--max-exclude takes a share from 0 to below 1, and goes with --folds or --sizes")
    if not (isinstance(seed, Integral) and isinstance(folds or 0, Integral) and isinstance(sizes or "", str | Mapping)):
        raise AuditError(
            'folds and seed take whole numbers, and sizes takes a dict such as {"train": 0.8, "test": 0.2}'
        )
    if int(seed) < 0:
        raise AuditError("--seed takes a whole number from 0 up")
    if folds is not None and not 2 <= folds <= MAX_SIDES:
        raise AuditError(f"--folds takes a number from 2 to {MAX_SIDES:,}")
    if sizes is None:
        return Request(
            "fold", list(map(str, range(folds or 0))), np.ones(folds or 0) / (folds or 1), max_exclude or 0, seed
        )

    pairs = [part.partition("=")[::2] for part in sizes.split(",")] if isinstance(sizes, str) else list(sizes.items())
    wrong = AuditError(
        "--sizes takes two or more different sides whose shares add up to 1", "For example: train=0.8,test=0.2."
    )
    try:
        names, shares = [side_name(str(name)) for name, _ in pairs], np.array([float(share) for _, share in pairs])
    except ValueError:
        raise wrong from None
    adds_up = abs(shares.sum() - 1) < 0.011 or abs(shares.sum() - 100) < 1.1
    if not adds_up or shares.min() <= 0 or len(set(names) - {"", *EXCLUDED_SIDES}) < max(len(names), 2):
        raise wrong
    return Request("split", names, shares / shares.sum(), max_exclude or 0, seed)
