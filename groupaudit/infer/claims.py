"""Which of the possible keys say something, and which claim a split was likeliest meant to keep."""

from collections.abc import Mapping, Sequence

import numpy as np

from groupaudit.arrays.counting import Cells, run_starts
from groupaudit.infer.candidates import Candidate
from groupaudit.model.blocks import nests
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.ladder import Rung

_ROWS_TO_TELL_A_COPY = 20
"""With fewer rows than this, two columns may group them alike by chance."""
_ROWS_PER_SIDE_TO_TELL = 10


def informative_keys(
    data: Dataset, candidates: Mapping[str, Candidate], cells: Mapping[str, Cells], *, rows: int
) -> list[Key]:
    """Leave out the candidates that only restate the rows, the sides, the label or another candidate.

    `cells` has each key's rows by identity and side in the first split, which has `rows` rows.
    """
    kept: list[Key] = []
    for key in data.apart_keys:
        candidate = candidates[key.name]
        restatable = [data.label] if data.label else []
        if candidate.derive:
            restatable += [other.identities for other in kept]
        if candidate.claimed or _says_something(key, candidate, cells[key.name], restatable, data, rows):
            kept.append(key)
    return kept


def _says_something(
    key: Key, candidate: Candidate, cells: Cells, restatable: Sequence[CodedColumn], data: Dataset, rows: int
) -> bool:
    identities = np.count_nonzero(run_starts(cells.a))
    known_rows = cells.weight.sum()
    if identities == known_rows:
        return False
    if candidate.named:
        return True
    if known_rows < rows / 2:
        return False
    sides = len(data.splits[0].sides)
    restates_sides = identities == len(cells.a) and identities <= sides < known_rows / _ROWS_PER_SIDE_TO_TELL
    if restates_sides:
        return False
    is_copy = any(nests(key.identities, other) and nests(other, key.identities) for other in restatable)
    return not (is_copy and known_rows > _ROWS_TO_TELL_A_COPY)


def worth_claiming(ladder: Sequence[Rung], keys: Sequence[Key]) -> list[Rung]:
    """Give the keys that hold, less guesses that add nothing or would give false comfort.

    A column that holds while a likelier identity at least half as fine leaks tends to be a record of the split itself.
    """
    columns = {key.name: key.identities for key in keys}
    holding = [rung for rung in ladder if rung.verdict == "holds"]
    doubted = [rung.identities for rung in ladder if rung.verdict == "nearly" or (rung.named and rung.shared)]
    chosen = []
    for position, rung in enumerate(holding):
        is_false_comfort = 2 * max(doubted, default=0) >= rung.identities
        broader = holding[position + 1 :]
        if rung.named or not (is_false_comfort or any(nests(columns[rung.key], columns[wide.key]) for wide in broader)):
            chosen.append(rung)
    return chosen


def nearest_to_holding(ladder: Sequence[Rung]) -> list[Rung]:
    """When no key is worth claiming, give the one that the split was likeliest meant to keep apart, if any."""

    def unlikelihood(rung: Rung) -> tuple[bool, bool, bool, float, int]:
        return rung.verdict == "holds", rung.verdict == "leaks", not rung.named, rung.leaked_share, rung.identities

    return sorted(ladder, key=unlikelihood)[:1]
