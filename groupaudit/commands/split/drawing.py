"""Draw what `split` was asked for, around what it is to keep: first the hold-out, and then the folds within train."""

from functools import partial
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import gather, how_many, mark, scatter
from groupaudit.commands.split.new_split import split_of_rows
from groupaudit.errors import AuditError, ViolationError
from groupaudit.infer.words import SIDE_WORDS, role_of
from groupaudit.model.dataset import KEPT_OUT, Dataset, Kept, KeptSplit, Timing, describe_row
from groupaudit.model.names import ROLES, without_repeats
from groupaudit.rules.catalog.neighbours import close_placements
from groupaudit.solve.draw import make_split
from groupaudit.solve.following import follow
from groupaudit.solve.problem import EPSILON, NO_SIDE, Balance
from groupaudit.solve.repair import admit_in_turn
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.request import Request, folds_named
from groupaudit.wording import counted, percent


class Drawn(NamedTuple):
    """A hold-out, or a set of folds."""

    names: list[str]
    side: Ints
    """For each row, a position in `names`, or NO_SIDE."""
    balance: Balance | None
    among: Bools
    """The rows that it covers. Those of them that have no side are excluded."""
    asked: Request
    """What was drawn. Its sides are the first of `names`."""
    listed_rows: int = 0
    """The rows that kept their side because `--keep` lists them."""
    settled_rows: int = 0
    """Those, and the rows that took the side of a kept identity."""


def draw_all(data: Dataset, request: Request, kept: Kept, spec: AuditSpec) -> list[list[Drawn]]:
    """Give each repeat or step, or the only draw, as `draw` does."""
    if data.timing:
        return [[_without_neighbours(data, drawn)] for drawn in _follow_time(data, data.timing, request, spec)]
    requests = [request.reseeded(repeat) for repeat in range(request.repeats or 1)]
    return [draw(data, own, kept, spec) for own in requests]


def with_roles_in_order(request: Request, spec: AuditSpec, *, keeps: bool) -> Request:
    """Refuse what cannot be drawn under `--seen` or `--time`. Those need train first, then val, then test."""
    if spec.time and (keeps or request.inner or request.repeats or not request.names):
        raise AuditError(
            "Under --time the sides follow in time, so --keep, --repeats and --leave-one-out have no use",
            "Give --sizes alone for a hold-out, or --folds alone to walk forward.",
        )
    is_ordered = spec.time and not spec.purged
    walks_forward = is_ordered and request.column == "fold"
    if walks_forward or not (is_ordered or spec.seen):
        return request
    roles = list(map(role_of, request.names))
    if request.inner or None in roles or "train" not in roles or len(set(roles)) < 2:
        raise AuditError(
            "--seen and --time speak of train, val and test",
            "Ask for those alone, as in --sizes train=0.8,test=0.2. To drop a config's claim, add --no-config.",
        )
    order = np.argsort(list(map(ROLES.index, roles)), kind="stable")
    return request._replace(names=[request.names[side] for side in order], shares=request.shares[order])


def _follow_time(data: Dataset, timing: Timing, request: Request, spec: AuditSpec) -> list[Drawn]:
    """Cut the time once into sides or purged folds, or else give the steps of a walk forward."""
    from groupaudit.solve.timeline import Timeline

    if not timing.known.all():
        first = describe_row(data, int(timing.known.argmin()), redact=spec.redact)
        raise AuditError(f"Some rows have no time, first {first}", "Fill in their times, or remove them.")
    timeline = Timeline(data, timing, request)
    if request.column == "split" or spec.purged:
        return [Drawn(request.names, timeline.cut(request.shares), None, np.ones(data.rows, bool), request)]
    asked = request._replace(column="split")
    return [Drawn(["train", "test"], side, None, among, asked) for side, among in timeline.steps(len(request.names))]


def draw(data: Dataset, request: Request, kept: Kept, spec: AuditSpec) -> list[Drawn]:
    """Give the split of all the rows, and then any folds within it.

    A kept hold-out or kept folds stay, even if only the other was asked for.
    """
    folds = _folds_to_draw(request, kept.folds)
    every_row = np.ones(data.rows, bool)
    if request.column == "split":
        if kept.holdout:
            _refuse_synonyms(kept.holdout.names, request.names)
        elif kept.folds:
            raise AuditError("--keep: the manifest has folds, and no hold-out for --sizes", "Ask for --folds alone.")
    elif kept.holdout:  # With no `--sizes`, whatever the kept hold-out does not place is for training.
        train = next((name for name in kept.holdout.names if role_of(name) == "train"), "train")
        request = request._replace(column="split", names=[train], shares=np.ones(1))
    else:
        return [_draw_column(data, folds or request, kept.folds, every_row, spec)]
    holdout = _draw_column(data, request, kept.holdout, every_row, spec)
    if not folds:
        return [holdout]

    # Folds cover train, and any other side in which a row has a kept fold.
    is_folded = np.array([role_of(name) == "train" for name in holdout.names])
    if kept.folds:
        is_folded |= mark(holdout.side[kept.folds.side >= 0], len(is_folded))
    is_lost = holdout.side == NO_SIDE
    if kept.holdout:
        is_lost &= kept.holdout.side != KEPT_OUT
    if not is_folded.any():
        raise AuditError("--folds lie within train, and there is no such side", "Name one, as in train=0.8,test=0.2.")
    among = gather(is_folded, holdout.side, False)
    return [holdout, _draw_column(data, _after_losing(is_lost, folds), kept.folds, among, spec)]


def _folds_to_draw(request: Request, kept: KeptSplit | None) -> Request | None:
    """Give the folds that are asked for or kept. Kept folds keep their names, so 1 to 5 will do for five folds."""
    asked = request.folds
    if not kept:
        return asked
    if not asked or len(asked.names) == len(kept.names):
        return folds_named(kept.names, like=request)
    if not set(kept.names) <= set(asked.names):
        raise AuditError(
            f"--keep: the manifest has {counted(len(kept.names), 'fold')}, which are not among those asked for",
            f"Ask for --folds {len(kept.names)}, or take the folds out of the manifest.",
        )
    return asked


def _refuse_synonyms(kept: list[str], asked: list[str]) -> None:
    """Refuse a kept `validation` beside a new `val`. They would be two sides, which nobody means."""
    for old, new in product(kept, asked):
        if old not in asked and new not in kept and old in SIDE_WORDS and SIDE_WORDS[old] == SIDE_WORDS.get(new):
            raise AuditError(f"--keep has the side {old}, and --sizes has {new}", f"Write {old} in --sizes.")


def _after_losing(rows: Bools, request: Request) -> Request:
    """Take the rows that are already excluded off what `--max-exclude` allows."""
    return request._replace(max_exclude=max(request.max_exclude - rows.mean(), 0))


def _draw_column(data: Dataset, request: Request, kept: KeptSplit | None, among: Bools, spec: AuditSpec) -> Drawn:
    """Give a side to the rows `among`. Those that are kept, or tied to kept ones, have theirs already."""
    if not kept:
        return _without_neighbours(data, Drawn(*make_split(data, request, among), among, request))

    kept_side, bridges = follow(data, kept, among)
    is_listed = among & (kept.side >= 0)
    is_used = mark(kept_side, len(kept.names))
    if bridges.mean() > request.max_exclude + EPSILON:
        first = describe_row(data, int(bridges.argmax()), redact=spec.redact)
        raise ViolationError(
            f"{counted(int(bridges.sum()), 'new row')} would join two kept sides or folds, first {first}. "
            f"To exclude that {percent(bridges.mean())} of the rows, allow for it with --max-exclude SHARE."
        )

    # The sides that were not asked for come last. They get no new block, and have no part in the shares.
    names = without_repeats([*request.names, *compress(kept.names, is_used)])
    positions = {name: position for position, name in enumerate(names)}
    pinned = gather(np.array([positions.get(name, NO_SIDE) for name in kept.names], int), kept_side)
    is_drawn = among & (kept.side != KEPT_OUT) & ~bridges & (pinned < len(request.names))
    _, side, balance = make_split(data, _after_losing(bridges, request), is_drawn, pinned)
    side = np.where(is_drawn, side, pinned)
    drawn = Drawn(names, side, balance, among, request, how_many(is_listed), how_many(pinned >= 0))
    return _without_neighbours(data, drawn)


def _without_neighbours(data: Dataset, drawn: Drawn) -> Drawn:
    """Exclude the rows that are close to another side's, as `repair --strategy drop-train` would."""
    if not data.neighbours:
        return drawn
    split = split_of_rows("", drawn.names, drawn.side, drawn.among)
    order = sorted(range(split.side_count), key=lambda side: ROLES.index(split.sides[side].role or "val"))[::-1]
    new_side = admit_in_turn(data, split, order, partial(close_placements, data.neighbours))
    lost = (how_many(new_side < 0) + (0 if data.timing else len(split.excluded))) / data.rows
    if lost > drawn.asked.max_exclude + EPSILON:
        raise ViolationError(
            f"To keep the sides from being close, {percent(lost)} of the rows must go. Allow that with --max-exclude "
            "SHARE, or keep close rows together with a --key, such as their region."
        )
    return drawn._replace(side=scatter(split.placed_rows, data.rows, new_side), balance=None)
