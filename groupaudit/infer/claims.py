"""Which of the possible keys say something, and which is likeliest to be the identity that matters."""

from collections.abc import Mapping, Sequence
from enum import IntEnum, auto

import numpy as np

from groupaudit.arrays.counting import Cells, run_starts
from groupaudit.infer.candidates import Candidate
from groupaudit.infer.identity_names import describes_a_row, is_named_like_a_position, names_a_person_vaguely
from groupaudit.model.blocks import nests
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.ladder import Rung

_ROWS_TO_TELL_A_COPY = 20
"""With fewer rows than this, two columns may group them alike by chance."""
_ROWS_PER_SIDE_TO_TELL = 10
_FEWEST_IDENTITIES = 8
"""A column with fewer values than this is more likely a class, unless its name says otherwise."""
_FEWEST_CODES = 10
"""Fewer codes than this tend to be cameras or channels."""
_HARDLY_SHARED = 0.9
"""With more identities than this share of the rows, hardly any rows share one."""


class Likelihood(IntEnum):
    """Why a key could be the identity that matters, from the best reason to the worst."""

    PERSON = auto()
    PAIR = auto()
    NAMED = auto()
    GROUP = auto()
    RECURRING = auto()
    CLASS = auto()
    HARDLY_SHARED = auto()
    LISTED = auto()
    NO_IDENTITY = auto()


REASONS = {
    Likelihood.PERSON: "it is named like a person",
    Likelihood.PAIR: "both columns hold things of one kind",
    Likelihood.NAMED: "it is named like an identity",
    Likelihood.GROUP: "it is the broadest group that looks like an identity",
    Likelihood.RECURRING: "its values recur, and nothing is named like an identity",
    Likelihood.CLASS: "its values recur, though it may be only a class",
    Likelihood.HARDLY_SHARED: "a few rows share a value, and nothing else recurs",
    Likelihood.LISTED: "the listed ids may be the identities themselves",
}


def informative_keys(
    data: Dataset, candidates: Mapping[str, Candidate], cells: Mapping[str, Cells], *, rows: int
) -> list[Key]:
    """Leave out the candidates that only restate the rows, the sides, the label or another candidate.

    `cells` has each key's rows by identity and side in the first split, which has `rows` rows.
    """
    kept: list[Key] = []
    for key in data.apart_keys:
        candidate = candidates[key.name]
        restatable = [data.label] if data.label and data.label.name != key.name else []
        if candidate.derivations and not candidate.is_person:
            restatable += [other.identities for other in kept]
        if candidate.claimed or _says_something(key, candidate, cells[key.name], restatable, data, rows):
            kept.append(key)
    return kept


def _says_something(
    key: Key, candidate: Candidate, cells: Cells, restatable: Sequence[CodedColumn], data: Dataset, rows: int
) -> bool:
    identities = np.count_nonzero(run_starts(cells.a))
    known_rows = cells.weight.sum()
    if candidate.origin in ("pool", "listed") or candidate.is_person:
        return True
    if identities == known_rows:
        return False
    if candidate.named:
        return True
    if known_rows < rows / 2 or identities == 1:
        return False
    sides = len(data.splits[0].sides)
    restates_sides = identities == len(cells.a) and identities <= sides < known_rows / _ROWS_PER_SIDE_TO_TELL
    if restates_sides:
        return False
    is_copy = any(nests(key.identities, other) and nests(other, key.identities) for other in restatable)
    return not (is_copy and known_rows > _ROWS_TO_TELL_A_COPY)


def likelihood(rung: Rung, candidate: Candidate, *, rows: int, sides: int) -> Likelihood:
    """Rate a key. That it holds can show that it was meant, but a likely identity is no less likely for leaking."""
    is_few = rung.identities < _FEWEST_IDENTITIES
    copies_split = not rung.shared and rung.identities <= sides
    if rung.identities < 2 and not candidate.is_person:
        return Likelihood.NO_IDENTITY
    if candidate.is_person and not _is_mostly_missing(rung, rows):
        return Likelihood.PERSON
    if copies_split and rows > _ROWS_PER_SIDE_TO_TELL * sides:
        return Likelihood.NO_IDENTITY
    if candidate.origin == "listed":
        return Likelihood.LISTED
    is_pair = len(candidate.key.pool) > 1
    if is_pair and not (is_few and rung.shared):
        return Likelihood.PAIR
    if rung.identities > _HARDLY_SHARED * rows:
        return Likelihood.HARDLY_SHARED
    if _seems_a_class(rung, candidate, rows=rows):
        return Likelihood.CLASS
    if candidate.named:
        return Likelihood.NAMED
    looks_like_a_group = candidate.is_code and candidate.origin != "inner" and rung.identities >= _FEWEST_CODES
    if rung.verdict != "leaks" or looks_like_a_group:
        return Likelihood.GROUP
    if rung.shared == rung.identities and not candidate.is_code:
        return Likelihood.CLASS
    return Likelihood.RECURRING


def _seems_a_class(rung: Rung, candidate: Candidate, *, rows: int) -> bool:
    """Tell whether the key has too few values to be an identity, or leaks and is named like something else."""
    leaks = rung.verdict == "leaks"
    has_few_values = rung.identities < _FEWEST_IDENTITIES and rows > _ROWS_TO_TELL_A_COPY
    if has_few_values and (leaks or not candidate.named):
        return True
    if _is_mostly_missing(rung, rows):
        return True
    is_description = candidate.origin == "column" and describes_a_row(rung.key)
    is_position = is_named_like_a_position(rung.key) and not candidate.is_code
    return leaks and (is_description or is_position)


def _is_mostly_missing(rung: Rung, rows: int) -> bool:
    return 2 * rung.missing_rows > rows


def likeliest(ladder: Sequence[Rung], ratings: Mapping[str, Likelihood]) -> Rung | None:
    """Of equally likely keys take the broadest group, or else the one with the most values."""

    def unlikelihood(rung: Rung) -> tuple[Likelihood, bool, bool, int]:
        rating = ratings[rung.key]
        prefers_broad = rating in (Likelihood.GROUP, Likelihood.PAIR, Likelihood.HARDLY_SHARED)
        breadth = rung.identities if prefers_broad else -rung.identities
        is_person = rating == Likelihood.PERSON
        is_vague = is_person and names_a_person_vaguely(rung.key)
        return rating, is_vague, is_person and not rung.shared, breadth

    possible = [rung for rung in ladder if ratings[rung.key] != Likelihood.NO_IDENTITY]
    return min(possible, key=unlikelihood, default=None)


def narrower_claim(ladder: Sequence[Rung], chosen: Rung, ratings: Mapping[str, Likelihood]) -> Rung | None:
    """Give the likeliest key that holds and has more identities than the chosen one."""
    holding = [rung for rung in ladder if rung.verdict == "holds" and rung.identities > chosen.identities]
    return likeliest(holding, ratings)
