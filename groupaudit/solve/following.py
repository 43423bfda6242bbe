"""Let new rows follow the kept rows that they share an identity with."""

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import crosstab, gather, heaviest, scatter, tally
from groupaudit.arrays.edges import Edges
from groupaudit.model.blocks import all_edges, claim_ties, find_blocks, output_lines, whole_lines
from groupaudit.model.dataset import UNLISTED, Dataset, KeptSplit
from groupaudit.solve.problem import NO_SIDE

VOTING_ROUNDS = 20
"""An identity that is further than this from every kept row goes where most of its block does."""


def follow(data: Dataset, kept: KeptSplit, among: Bools) -> tuple[Ints, Bools]:
    """Give each new row the side of the kept rows that it is connected with. Only the rows `among` count.

    It gives the side on which each row must stay, or NO_SIDE; and the new rows that would join two sides, and so have
    none. Listed rows stay where they are even if they leak, which the audit of the result then finds.
    """
    side_count = len(kept.names)
    listed_side = np.where(among & (kept.side >= 0), kept.side, NO_SIDE)
    is_new = among & (kept.side == UNLISTED)
    # Each side is one more identity, which a row has if one of its own was on that side.
    edges, identity_count = all_edges([*claim_ties(data), (kept.former_sides, side_count)])
    kept_rows = crosstab(edges.target, edges.carry(listed_side))
    home = heaviest(kept_rows, identity_count)
    home[identity_count - side_count :] = np.arange(side_count)

    new_edges = edges.where(edges.carry(is_new))
    side, is_torn = _sides_of_rows(new_edges, _settle(new_edges, home))
    bridges = whole_lines(output_lines(data), is_torn)
    return np.where(is_new & ~bridges, side, listed_side), bridges


def _sides_of_rows(edges: Edges, home: Ints) -> tuple[Ints, Bools]:
    """Give each row the home of its identities, or NO_SIDE; and mark the rows whose identities have several."""
    homes = edges.recoded(home).known()
    side = homes.first()
    is_torn = homes.touching(homes.target != homes.carry(side))
    return np.where(is_torn, NO_SIDE, side), is_torn


def _settle(edges: Edges, home: Ints) -> Ints:
    """Give a home to every identity that new rows connect with one that has a home."""
    homeless = edges.where(home[edges.target] == NO_SIDE)
    block_of_row, block_count = find_blocks([(homeless, len(home))], edges.size)
    block_of_identity = scatter(homeless.target, len(home), homeless.carry(block_of_row))
    contacts = crosstab(edges.carry(block_of_row), home[edges.target])

    is_disputed = tally(contacts.a, block_count) > 1
    home = _vote(edges.where(gather(is_disputed, edges.carry(block_of_row), False)), home)
    return np.where(home == NO_SIDE, gather(heaviest(contacts, block_count), block_of_identity), home)


def _vote(edges: Edges, home: Ints) -> Ints:
    """Working outwards from the kept rows, send each identity where most of its rows lean, so that few are lost."""
    for _ in range(VOTING_ROUNDS):
        leaning, _ = _sides_of_rows(edges, home)
        homeless = edges.where(home[edges.target] == NO_SIDE)
        votes = crosstab(homeless.target, homeless.carry(leaning))
        if not len(votes.a):
            break
        home = np.where(home == NO_SIDE, heaviest(votes, len(home)), home)
    return home
