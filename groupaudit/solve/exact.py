"""Exhaustive searches for small inputs. Each gives up, returning None, before it outgrows a fixed amount of memory."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

MAX_CELLS = 1_500_000
EPSILON = 1e-12


def spread(errors: Floats) -> Floats:
    """Root mean square over the sides, for errors shaped (..., sides, columns)."""
    squares = np.einsum("...sc,...sc->...c", errors, errors)
    return np.asarray(np.sqrt(squares / errors.shape[-2]))


def best_balance(parts: Floats, shares: Floats, size_limit: float, known: float) -> Ints | None:
    """The sides with the least imbalance, then the least size error, given that an imbalance of `known` is possible.

    `parts` holds each block's share of every label and, last, of all rows. Heavy blocks first prune soonest.
    """
    k = len(shares)
    twin = np.array([max((t for t in range(s) if shares[t] == shares[s]), default=-1) for s in range(k)])
    errors = np.zeros((1, k, parts.shape[1])) - shares[:, None]
    used = np.zeros((1, k), dtype=bool)
    paths = np.zeros((1, 0), dtype=np.int16)
    for block, part in enumerate(parts):
        # Sides of one share are interchangeable, and so are equal blocks: try one order of each.
        allowed = used[:, twin] | (twin < 0)
        if block and np.array_equal(part, parts[block - 1]):
            allowed &= np.arange(k) >= paths[:, -1:]
        parent, side = np.nonzero(allowed)
        if len(parent) * errors[0].size > MAX_CELLS:
            return None
        errors, used, paths = errors[parent], used[parent], np.column_stack([paths[parent], side.astype(np.int16)])
        errors[np.arange(len(side)), side] += part
        used[np.arange(len(side)), side] = True
        # A surplus can only grow, and at best the other sides share the matching shortfall evenly.
        surplus = np.maximum(errors, 0)
        others = np.maximum((errors <= 0).sum(axis=1), 1)
        least = np.sqrt(spread(surplus) ** 2 + surplus.sum(axis=1) ** 2 / others / k)
        alive = (least[:, :-1].mean(axis=1) <= known + EPSILON) & (least[:, -1] <= size_limit + EPSILON)
        alive &= (~used).sum(axis=1) < len(parts) - block
        errors, used, paths = errors[alive], used[alive], paths[alive]
        if not len(paths):
            return None
    spreads = spread(errors)
    imbalance, size = spreads[:, :-1].mean(axis=1), spreads[:, -1]
    imbalance[size > size_limit + EPSILON] = np.inf
    best: Ints = paths[np.where(imbalance <= imbalance.min() + EPSILON, size, np.inf).argmin()].astype(np.int64)
    return best


def all_cuts(rows: Ints, identities: Ints, count: int, k: int) -> NDArray[np.int8] | None:
    """Every way to give `count` rows a side or -1 that keeps each identity on one side."""
    if count > 16 or k > count:
        return None
    held = [set(identities[rows == row].tolist()) for row in range(count)]
    cuts = np.zeros((1, 0), dtype=np.int8)
    for row in range(count):
        linked = cuts[:, [other for other in range(row) if held[other] & held[row]]]
        allowed = [np.ones(len(cuts), dtype=bool)] + [((linked < 0) | (linked == s)).all(axis=1) for s in range(k)]
        parent, choice = np.nonzero(np.column_stack(allowed))
        if len(parent) * k > MAX_CELLS:
            return None
        cuts = np.column_stack([cuts[parent], (choice - 1).astype(np.int8)])
    return cuts
