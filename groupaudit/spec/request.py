"""The sides that `split` is asked to draw."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.errors import AuditError
from groupaudit.model.names import EXCLUDED_SIDES, MAX_SIDES, side_name

_ROUNDING = 0.011
"""Shares may miss their total by this much, so that 0.33, 0.33 and 0.33 will do."""


_MOST_REPEATS = 1000


class Request(NamedTuple):
    column: str
    """`split` for named sides, `fold` for folds."""
    names: list[str]
    """The sides. There are none for leave-one-out, whose folds the data decides."""
    shares: NDArray[np.float64]
    max_exclude: float
    seed: int
    inner: "Request | None" = None
    """The folds to draw within train."""
    repeats: int = 0
    """How many draws to make, if each is to be numbered."""

    @property
    def folds(self) -> "Request | None":
        """The folds that are asked for, alone or within train."""
        return self if self.column == "fold" else self.inner

    def reseeded(self, repeat: int) -> "Request":
        """Give the request of one repeat. The first is the plain draw, and no small seed gives another's repeats."""
        return self._replace(seed=self.seed + (repeat << 32), inner=self.inner and self.inner.reseeded(repeat))


def parse_request(
    *,
    folds: int | None = None,
    sizes: str | Mapping[str, float] | None = None,
    leave_one_out: bool = False,
    max_exclude: float | None = None,
    seed: int | None = None,
    repeats: int | None = None,
) -> Request:
    if (folds is not None or sizes is not None) == bool(leave_one_out):
        raise AuditError(
            "Choose one of --folds K, --sizes train=0.8,test=0.2 and --leave-one-out",
            "--sizes with --folds makes folds within train.",
        )
    if max_exclude is not None and (leave_one_out or not isinstance(max_exclude, Real) or not 0 <= max_exclude < 1):
        raise AuditError("--max-exclude takes a share from 0 to below 1, and goes with --folds or --sizes")
    if seed is not None and (not isinstance(seed, Integral) or int(seed) < 0):
        raise AuditError("--seed takes a whole number from 0 up")
    if repeats is not None and (
        leave_one_out or not isinstance(repeats, Integral) or not 1 <= repeats <= _MOST_REPEATS
    ):
        raise AuditError(
            f"--repeats takes a whole number from 1 to {_MOST_REPEATS:,}, and goes with --folds or --sizes"
        )
    request = Request("fold", [], np.empty(0), max_exclude or 0, seed=int(seed or 0), repeats=int(repeats or 0))
    if folds is not None:
        if not isinstance(folds, Integral) or not 2 <= folds <= MAX_SIDES:
            raise AuditError(f"--folds takes a whole number from 2 to {MAX_SIDES:,}")
        request = folds_named(list(map(str, range(folds))), like=request)
    if sizes is None:
        return request
    names, shares = _parse_sizes(sizes)
    return request._replace(column="split", names=names, shares=shares, inner=request if folds else None)


def folds_named(names: Sequence[str], *, like: Request) -> Request:
    """Ask for equal folds, with the seed and the allowance of another request."""
    return like._replace(column="fold", names=list(names), shares=np.ones(len(names)) / len(names), inner=None)


def request_words(request: Request) -> list[str]:
    """Give the flags that make this request."""
    words = []
    if request.column == "split":
        sizes = [f"{name}={share:.6g}" for name, share in zip(request.names, request.shares, strict=True)]
        words += ["--sizes", ",".join(sizes)]
    if request.folds:
        words += ["--folds", str(len(request.folds.names))] if request.names else ["--leave-one-out"]
    if request.max_exclude:
        words += ["--max-exclude", str(request.max_exclude)]
    if request.repeats:
        words += ["--repeats", str(request.repeats)]
    if request.seed:
        words += ["--seed", str(request.seed)]
    return words


def _parse_sizes(sizes: str | Mapping[str, float]) -> tuple[list[str], NDArray[np.float64]]:
    """Read shares that add up to 1, or percentages that add up to 100."""
    with suppress(AttributeError, TypeError, ValueError):
        pairs = [part.split("=") for part in sizes.split(",")] if isinstance(sizes, str) else sizes.items()
        names = [side_name(str(name)) for name, _ in pairs]
        shares = np.array([float(share) for _, share in pairs])
        usable_names = set(names) - {"", *EXCLUDED_SIDES}
        adds_up = any(abs(shares.sum() / whole - 1) < _ROUNDING for whole in (1, 100))
        if len(usable_names) == len(names) > 1 and adds_up and shares.min() > 0:
            return names, shares / shares.sum()
    raise AuditError(
        "--sizes takes two or more different sides whose shares add up to 1",
        "For example: train=0.8,test=0.2.",
    )
