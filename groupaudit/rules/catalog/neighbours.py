"""A held-out row is close to a row of another side: a near-copy of it, or within the buffer around its place."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import gather, indexes_of, mark, no_codes, occurring, scatter
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Example
from groupaudit.model.neighbours import Neighbours
from groupaudit.model.split import Split
from groupaudit.rules.faults import FEW, example, offending_placements, rows_fault, rows_on_sides
from groupaudit.rules.rule import Fault, Faults, KeyRule, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import have

_ADVICE = "exclude one row of each pair. `groupaudit repair --strategy drop-train` keeps the test side"


@KeyRule(
    "near-copy",
    applies=lambda view: any(claim.key for claim in view.data.neighbours),
    kinds=("content", "files"),
    also_against_outer=True,
    broken="a near-copy, or none to compare, in {rows}",
)
def find_near_copies(view: SplitView, key: Key) -> Faults:
    advice = "mend or exclude those rows. --near compares the text of --content, and the pictures of --files"
    return _find(view, key.name, f"a near-copy on another side, by {key.name}", advice)


@SplitRule(
    "place-buffer",
    applies=lambda view: any(claim.key is None for claim in view.data.neighbours),
    also_against_outer=True,
    subject="place",
    holds="none within the buffer of another side",
    broken="too close, or not known",
)
def find_near_places(view: SplitView) -> Faults:
    advice = "fill in their coordinates as numbers, or put them on the side `excluded`"
    return _find(view, None, "a row of another side within the buffer", advice)


def _find(view: SplitView, key: str | None, problem: str, advice: str) -> Faults:
    for claim in view.data.neighbours:
        if claim.key != key:
            continue
        close = _Close(view.split, claim, both_ways=False)
        placements = np.flatnonzero(close.placements)
        if len(placements):
            rows = view.count(placements)
            yield Fault(
                f"{rows_on_sides(view, placements)} {have(rows)} {problem}",
                _ADVICE,
                rows=rows,
                examples=tuple(close.examples(view)),
                offenders=partial(offending_placements, view, placements),
            )
        is_unread = claim.edges.touching(gather(claim.source.unread, claim.edges.target, False))
        yield from rows_fault(view, np.flatnonzero(is_unread), have, claim.lack, advice)


def close_placements(neighbours: tuple[Neighbours, ...], split: Split) -> Bools:
    """Flag both rows of every close pair."""
    flags = [_Close(split, claim, both_ways=True).placements for claim in neighbours]
    return np.asarray(np.any([np.zeros(len(split.side), bool), *flags], axis=0))


class _Close:
    """The placements of a split that have a neighbour: the held-out ones, or `both_ways` all."""

    def __init__(self, split: Split, claim: Neighbours, *, both_ways: bool) -> None:
        self._claim = claim
        size = len(claim.source.unread)
        edges = claim.edges.pick(split.rows)
        self._edges = edges = edges.where(~gather(claim.source.unread, edges.target, True))
        item = edges.target
        side = edges.carry(split.side)
        self._partner = no_codes(len(item))
        self._closeness = np.zeros(len(item))
        """For each held-out edge, an edge that is close to it, and how close."""
        is_close = np.zeros(len(item), bool)
        is_tested = ~split.with_role("train") | split.with_role("train").all()
        tested = occurring(item[is_tested[side]], size)
        for our_sides, their_sides in _contests(split, is_tested, claim.key):
            ours = np.flatnonzero(our_sides[side])
            theirs = np.flatnonzero(their_sides[side])
            pairs = claim.source.find(
                occurring(item[ours], size), occurring(item[theirs], size), tested, both_ways=both_ways
            )
            pair = scatter(pairs.ours, size, indexes_of(pairs.ours))[item[ours]]
            ours, pair = ours[pair >= 0], pair[pair >= 0]
            self._partner[ours] = scatter(item[theirs], size, theirs)[pairs.theirs[pair]]
            self._closeness[ours] = pairs.closeness[pair]
            is_close[ours] = True
            if both_ways:
                is_close[theirs] |= mark(pairs.theirs, size)[item[theirs]]
        self.placements = edges.touching(is_close)

    def examples(self, view: SplitView) -> Iterator[Example]:
        """Show both rows of the first few pairs, unless that is redacted."""
        claim = self._claim
        if claim.show is None:
            return
        for edge in np.flatnonzero(self._partner >= 0)[:FEW]:
            how_close = claim.source.describe(self._closeness[edge])
            for own, note in (self._partner[edge], None), (edge, how_close):
                text = claim.show(int(self._edges.target[own]))
                yield example(view, self._edges.sources()[own], text, note)._replace(is_picture=claim.are_pictures)


def _contests(split: Split, is_tested: Bools, key: str | None) -> list[tuple[Bools, Bools]]:
    """Set some tested sides against others, so that each meets every side from which it must be apart.

    Any two sides differ in a bit of their numbers, so many folds need only two contests for each bit.
    """
    sides = indexes_of(is_tested)
    allowed = split.allowances(key)
    bits = range((split.side_count - 1).bit_length())
    if is_tested.sum() > 2 * len(bits) and not allowed:
        halves = [(sides >> bit) % 2 == value for bit, value in product(bits, (0, 1))]
        return [(half & is_tested, ~half) for half in halves]
    spared = [{side}.union(*(pair for pair in allowed if side in pair)) for side in sides]
    return [(sides == side, ~np.isin(sides, list(spared[side]))) for side in sides[is_tested]]
