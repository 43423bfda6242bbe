"""Columns that are named like identities, and whose values say that they may be something else."""

import re
from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import crosstab, run_starts, tally
from groupaudit.infer.vocabulary import PEOPLE, PLACES, convention
from groupaudit.model.dataset import Key

_MOST_ARMS = 5
_MOST_COUNTED = 10_000
_SHARE_THAT_COUNTS = 0.9
_ARM_WORDS = frozenset(
    [
        *("control", "controls", "ctrl", "hc", "healthy", "normal", "placebo", "sham"),
        *("treatment", "treated", "intervention", "experimental", "case", "cases", "patient", "patients"),
        *("yes", "no", "true", "false"),
    ]
)
_NUMBERED = re.compile(r"(\D*)([0-9]{1,6})")


def doubt_about(key: Key, others: Sequence[Key]) -> str | None:
    """Say why the key may be no identity, in words that follow its name. The words quote none of its values."""
    if _names_arms(key, others):
        return "has only a few values, like the arms of a study"
    for other in others:
        if _could_count_within(key, other) and _counts_within(key, other):
            return f"only counts 1, 2, ... within each {other.name}"
    return None


def _values(key: Key) -> list[str]:
    return [str(key.identities.show(code)).lower() for code in range(key.identities.size)]


def _names_arms(key: Key, others: Sequence[Key]) -> bool:
    if key.identities.size > _MOST_ARMS:
        return False
    if not _ARM_WORDS.isdisjoint(_values(key)):
        return True
    has_people = any(convention(other.name, PEOPLE) and other.identities.size > key.identities.size for other in others)
    return has_people and convention(key.name, ["group", "case"]) is not None


def _could_count_within(key: Key, other: Key) -> bool:
    """People are numbered within a site, but never within a session: those who attend each one are the same."""
    if convention(key.name, PLACES):
        return False
    return convention(key.name, PEOPLE) is None or convention(other.name, PLACES) is not None


def _counts_within(key: Key, other: Key) -> bool:
    """Tell whether nearly every identity of `other` has the first few numbers of `key`, from the least."""
    numbers = _numbers(key)
    if numbers is None:
        return False
    edges = key.identities.edges.recoded(numbers)
    cells = crosstab(edges.carry(other.identities.edges.first()), other.identities.size, edges.target, _MOST_COUNTED)
    is_last = np.roll(run_starts(cells.a), -1)
    if np.count_nonzero(is_last) < 2 or cells.b.min() > 1:
        return False
    if cells.b.min() == cells.b.max() and not convention(key.name, ["session"]):
        return False  # everyone may have had one session, but one device for everyone is shared
    highest = cells.b[is_last]
    how_many = tally(cells.a, other.identities.size)[cells.a[is_last]]
    return bool(np.mean(highest - cells.b.min() + 1 == how_many) >= _SHARE_THAT_COUNTS)


def _numbers(key: Key) -> Ints | None:
    """Give the number in each value, if all are small numbers after one prefix, such as 1, 2 or ses-01, ses-02."""
    if key.identities.size > _MOST_COUNTED:
        return None
    numbers = np.full(key.identities.size, -1, np.int32)
    prefixes = set()
    for code, value in enumerate(_values(key)):
        match = _NUMBERED.fullmatch(value)
        if match and int(match[2]) < _MOST_COUNTED:
            prefixes.add(match[1])
            numbers[code] = int(match[2])
        elif value and code != key.placeholder:
            return None
    return numbers if len(prefixes) == 1 else None
