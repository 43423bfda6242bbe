"""Give the rows sides that follow each other in time. Labels are never seen."""

import numpy as np

from groupaudit.arrays import Array, Bools, Floats, Ints
from groupaudit.arrays.counting import code_count, gather, mark, order_by, ranks_among, run_starts, tally
from groupaudit.arrays.hashing import mix
from groupaudit.errors import ViolationError
from groupaudit.model.blocks import claim_ties
from groupaudit.model.dataset import Dataset, Timing
from groupaudit.solve.draw import block_of_rows
from groupaudit.solve.newcomers import choose_newcomers
from groupaudit.solve.problem import EPSILON, NO_SIDE
from groupaudit.spec.request import Request
from groupaudit.wording import percent

_ROUNDS = 4
"""How often the cuts are moved to make up for the rows that the gaps take."""


class Timeline:
    """The rows in the order of time, within each group. A group is an identity of `--time-within`, or else all."""

    def __init__(self, data: Dataset, timing: Timing, request: Request) -> None:
        self._data = data
        self._timing = timing
        self._request = request
        self._within = within = data.key_named(timing.within)
        self._group = within.edges.first().astype(np.int32) + 1 if within else np.zeros(data.rows, np.int32)
        self._block = block_of_rows(data, np.ones(data.rows, bool)) if claim_ties(data) else None
        moment = timing.start
        if self._block is not None:  # A block is placed whole, at the time when it starts.
            moment = self._earliest(self._block, slice(None))[self._block]
        # Each identity rounds its cuts by a lot of its own, so that small ones add up to the shares too.
        lot = mix(within.hashes() + np.uint64(request.seed % 2**64)) / 2**64 if within else np.full(data.rows, 0.5)
        self._place = _places(self._group, moment, lot)

    def cut(self, shares: Floats) -> Ints:
        """Give each row its side, or NO_SIDE. The sides get these shares of the rows that are kept."""
        widths = shares
        block = None if self._within else self._block
        for _ in range(_ROUNDS):
            proposed = self._parts(widths)
            side, is_lost = self._cleared(proposed)
            if block is not None and (is_lost.any() or not mark(side, len(shares)).all()):
                proposed = choose_newcomers(block, self._timing, shares, self._request.seed)
                side, is_lost = self._cleared(proposed)
                return self._approved(side, is_lost | (proposed < 0), len(shares))
            if side.min() >= 0:
                break
            left_out = tally(proposed[side < 0], len(shares)) / len(side)
            widths = shares * (1 - left_out.sum()) + left_out
        return self._approved(side, is_lost, len(shares))

    def steps(self, count: int) -> list[tuple[Ints, Bools]]:
        """Walk forward: give for each step the side of each row, train or test, and the rows that the step covers."""
        part = self._parts(np.full(count + 1, 1 / (count + 1)))
        steps = []
        for tested in range(1, count + 1):
            side, is_lost = self._cleared(np.where(part > tested, NO_SIDE, part == tested))
            steps.append((self._approved(side, is_lost, 2), part <= tested))
        return steps

    def _parts(self, widths: Floats) -> Ints:
        return np.searchsorted(np.cumsum(widths[:-1]), self._place, side="right")

    def _earliest(self, codes: Ints, rows: Ints | slice) -> Array:
        """For each code, give the first start among some rows, or else the last start of all."""
        start = self._timing.start
        earliest = np.full(code_count(codes), start.max())
        np.minimum.at(earliest, codes[rows], start[rows])
        return earliest

    def _cleared(self, proposed: Ints) -> tuple[Ints, Bools]:
        """Exclude what would break the claim. Also flag the rows that were lost other than to the gap before a side."""
        timing = self._timing
        group = self._group
        side = proposed.copy()
        is_lost = np.zeros(len(side), bool)
        for earlier in reversed(range(proposed.max())):
            later = np.flatnonzero(side > earlier)
            own = np.flatnonzero((side == earlier) & mark(group[later], code_count(group))[group])
            next_start = self._earliest(group, later)[group[own]]
            side[own[timing.is_too_soon(next_start, timing.end[own])]] = NO_SIDE
            is_lost[own] = timing.start[own] >= next_start
        if self._within:  # An identity that would have nothing to be trained on is only trained on.
            is_trained_on = mark(group[side == 0], code_count(group))[group]
            side[~is_trained_on & (proposed >= 0)] = 0
            is_lost &= is_trained_on
        for key in self._data.keys:
            if key.claim == "seen":
                is_enrolled = mark(key.edges.target[key.edges.carry(side) == 0], key.size)
                is_stranger = key.edges.touching(~gather(is_enrolled, key.edges.target, True)) & (side > 0)
                side[is_stranger] = NO_SIDE
                is_lost |= is_stranger
        return side, is_lost

    def _approved(self, side: Ints, is_lost: Bools, side_count: int) -> Ints:
        allowed = self._request.max_exclude
        if not mark(side, side_count).all():
            raise ViolationError(
                "No cut in time gives every side some rows. Ask for fewer sides or a shorter --embargo, "
                "or narrow the claim."
            )
        if is_lost.mean() > allowed + EPSILON:
            raise ViolationError(
                f"To keep the identities as claimed, the best cut in time excludes {percent(is_lost.mean())} of the "
                f"rows. Allow that with --max-exclude {min(np.ceil(100 * is_lost.mean()) / 100, 0.999)}. To test on "
                "the future of known identities instead, use --seen KEY --time-within KEY in place of --key."
            )
        return side


def _places(group: Ints, moment: Array, lot: Floats) -> Floats:
    """Say how far through its group's rows each row lies, from 0 to 1. Rows of one moment have one place.

    The `lot`, from 0 to 1, picks that place from the stretch that those rows fill.
    """
    order = np.argsort(moment)
    if group.any():
        order = order[order_by(group[order])]
    starts_group = run_starts(group[order])
    starts_run = starts_group | run_starts(moment[order])
    run = ranks_among(starts_run)
    firsts = np.flatnonzero(starts_run)
    rows_of_group = np.bincount(group)
    group_of_run = group[order[firsts]]
    rows_before = firsts - (np.cumsum(rows_of_group) - rows_of_group)[group_of_run]
    place_of_run = (rows_before + lot[order[firsts]] * np.diff(firsts, append=len(order))) / rows_of_group[group_of_run]
    if not group.any():
        place_of_run[-1] = 1
    place_of_run[rows_before == 0] = 0
    places = np.empty(len(order))
    places[order] = place_of_run[run]
    return places
