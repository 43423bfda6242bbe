"""Draw what `split` was asked for, around what it is to keep: first the hold-out, and then the folds within train."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import gather, mark
from groupaudit.commands.new_split import audit_new_splits, refuse_failure, split_of_rows
from groupaudit.errors import AuditError, ViolationError
from groupaudit.infer.words import SIDE_WORDS, role_of
from groupaudit.model.dataset import Dataset
from groupaudit.model.kept import KEPT_OUT, Kept, KeptSplit, describe_row
from groupaudit.solve.draw import make_split
from groupaudit.solve.following import follow
from groupaudit.solve.problem import EPSILON, NO_SIDE, Balance
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.request import Request, folds_named
from groupaudit.wording import counted, listed, percent

_MOST_EXAMPLES = 3


class Drawn(NamedTuple):
    """A hold-out, or a set of folds."""

    names: list[str]
    side: Ints
    """For each row, a position in `names`, or NO_SIDE."""
    among: Bools
    """The rows that it covers. Those of them that have no side are excluded."""
    asked: Request
    """What was drawn. Its sides are the first of `names`."""
    balance: Balance | None
    listed_rows: int = 0
    """The rows that kept their side because `--keep` lists them."""
    following_rows: int = 0
    """The other rows that took the side of a kept identity."""
    lost_rows: int = 0
    """The rows that were excluded here, and not already by the kept manifest."""


class Drawing(NamedTuple):
    holdout: Drawn | None
    folds: Drawn | None

    @property
    def outer(self) -> Drawn:
        """The split that covers every row."""
        outer = self.holdout or self.folds
        assert outer is not None
        return outer

    @property
    def inner(self) -> Drawn | None:
        """The folds, if they lie within a hold-out."""
        return self.folds if self.holdout else None


def require_train_for_folds(request: Request) -> None:
    if request.inner and not _training_sides(request.names):
        raise AuditError("--folds lie within train, and --sizes has no such side", "For example: train=0.8,test=0.2.")


def has_outdated_folds(kept: Kept, request: Request) -> bool:
    """A table that keeps its own hold-out may ask for another number of folds within it."""
    if kept.holdout is None or kept.folds is None or not kept.is_the_table:
        return False
    asked = request.folds
    return asked is not None and len(asked.names) != len(kept.folds.names)


def draw(data: Dataset, request: Request, kept: Kept, spec: AuditSpec) -> Drawing:
    """A kept hold-out or kept folds stay, even if only the other was asked for."""
    sizes = request if request.column == "split" else None
    folds = _folds_to_draw(request, kept)
    every_row = np.ones(data.rows, bool)
    if sizes is None and kept.holdout is None:
        assert folds is not None
        return Drawing(holdout=None, folds=_draw_column(data, folds, kept.folds, every_row, spec))
    if kept.holdout is None and kept.folds is not None:
        raise AuditError("--keep: the manifest has folds, and no hold-out for --sizes", "Ask for --folds alone.")

    if sizes is None:
        assert kept.holdout is not None
        sizes = _all_to_train(kept.holdout, request)
    _refuse_synonyms(sizes, kept.holdout)
    holdout = _draw_column(data, sizes, kept.holdout, every_row, spec)
    if folds is None:
        return Drawing(holdout, folds=None)
    folds = folds._replace(max_exclude=max(folds.max_exclude - holdout.lost_rows / data.rows, 0))
    return Drawing(holdout, _draw_column(data, folds, kept.folds, _rows_to_fold(holdout, kept.folds), spec))


def _training_sides(names: Sequence[str]) -> list[str]:
    return [name for name in names if role_of(name) == "train"]


def _folds_to_draw(request: Request, kept: Kept) -> Request | None:
    """Kept folds keep their names, so 1 to 5 will do for five folds."""
    asked = request.folds
    if kept.folds is None:
        return asked
    names = kept.folds.names
    if asked is None or len(asked.names) == len(names):
        return folds_named(names, like=request)
    if not set(names) <= set(asked.names):
        raise AuditError(
            f"--keep: the manifest has {counted(len(names), 'fold')}, which are not among those asked for",
            f"Ask for --folds {len(names)}, or take the folds out of the manifest.",
        )
    return asked


def _all_to_train(kept: KeptSplit, request: Request) -> Request:
    """With no `--sizes`, whatever the kept hold-out does not place is for training."""
    name, *_ = _training_sides(kept.names) or ["train"]
    return request._replace(column="split", names=[name], shares=np.ones(1))


def _refuse_synonyms(sizes: Request, kept: KeptSplit | None) -> None:
    """A kept `validation` and a new `val` would be two sides, which nobody means."""
    if kept is None:
        return
    for old in sorted(SIDE_WORDS.keys() & set(kept.names) - set(sizes.names)):
        for new in sorted(SIDE_WORDS.keys() & set(sizes.names) - set(kept.names)):
            if SIDE_WORDS[old] == SIDE_WORDS[new]:
                raise AuditError(f"--keep has the side {old}, and --sizes has {new}", f"Write {old} in --sizes.")


def _rows_to_fold(holdout: Drawn, kept_folds: KeptSplit | None) -> Bools:
    """Folds cover train, and any other side in which a row has a kept fold."""
    is_folded = np.isin(holdout.names, _training_sides(holdout.names))
    if kept_folds is not None:
        is_folded |= mark(holdout.side[kept_folds.side >= 0], len(holdout.names))
    if not is_folded.any():
        raise AuditError("--folds lie within train, and there is no such side", "Name a side train.")
    return gather(is_folded, holdout.side, False)


def _draw_column(data: Dataset, request: Request, kept: KeptSplit | None, among: Bools, spec: AuditSpec) -> Drawn:
    if kept is None:
        names, side, balance = make_split(data, request, among)
        lost_rows = int(np.count_nonzero(among & (side == NO_SIDE)))
        return Drawn(names, side, among, asked=request, balance=balance, lost_rows=lost_rows)

    followed = follow(data, kept, among)
    is_listed = among & (kept.side >= 0)
    if followed.kept_rows_overlap:
        _refuse_leaking_manifest(data, kept, is_listed, spec)
    _refuse_bridges(data, followed.bridges, request, spec)
    request = request._replace(max_exclude=max(request.max_exclude - followed.bridges.mean(), 0))

    # The sides that were not asked for come last. They get no new block, and have no part in the shares.
    is_used = mark(followed.side, len(kept.names))
    others = [name for name, used in zip(kept.names, is_used, strict=True) if used and name not in request.names]
    names = [*request.names, *others]
    positions = {name: position for position, name in enumerate(names)}
    pinned = gather(np.array([positions.get(name, NO_SIDE) for name in kept.names], np.int64), followed.side)
    is_open = among & (kept.side != KEPT_OUT)
    is_drawn = is_open & ~followed.bridges & (pinned < len(request.names))

    _, side, balance = make_split(data, request, is_drawn, pinned)
    side = np.where(is_drawn, side, pinned)
    return Drawn(
        names=names,
        side=side,
        among=among,
        asked=request,
        balance=balance,
        listed_rows=int(np.count_nonzero(is_listed)),
        following_rows=int(np.count_nonzero((pinned >= 0) & ~is_listed)),
        lost_rows=int(np.count_nonzero(is_open & (side == NO_SIDE))),
    )


def _refuse_leaking_manifest(data: Dataset, kept: KeptSplit, is_listed: Bools, spec: AuditSpec) -> None:
    """The claim may allow or waive what the listed rows share, so they are audited."""
    used, side = np.unique(kept.side[is_listed], return_inverse=True)
    listed_side = np.full(data.rows, NO_SIDE)
    listed_side[is_listed] = side
    split = split_of_rows("kept", [kept.names[position] for position in used], listed_side)
    known = {side.name for side in split.sides}
    allowances = tuple(allowance for allowance in spec.claim.allowances if known.issuperset(allowance.sides))
    lenient = spec._replace(claim=spec.claim._replace(allowances=allowances), policy=spec.policy._replace(strict=False))
    refuse_failure(audit_new_splits(data, [split], lenient), subject="The rows that --keep lists")


def _refuse_bridges(data: Dataset, bridges: Bools, request: Request, spec: AuditSpec) -> None:
    share = float(bridges.mean())
    if share <= request.max_exclude + EPSILON:
        return
    rows = np.flatnonzero(bridges)
    examples = [describe_row(data, int(row), redact=spec.policy.redact) for row in rows[:_MOST_EXAMPLES]]
    if len(rows) > len(examples):
        examples.append("...")
    noun = "folds" if request.column == "fold" else "sides"
    raise ViolationError(
        f"{counted(len(rows), 'new row')} would join two kept {noun}: {listed(examples)}. "
        f"To exclude that {percent(share)} of the rows, allow for it with --max-exclude SHARE."
    )
