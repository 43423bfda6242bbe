"""Columns that are named like identities, and whose values say that they may be something else."""

import re
from collections.abc import Sequence

import numpy as np

from groupaudit.arrays.counting import crosstab, run_starts, tally
from groupaudit.infer.files.samples import NEARLY_ALL
from groupaudit.infer.identities.likelihood import MOST_CLASSES, is_a_class
from groupaudit.infer.words import PEOPLE, PLACES, convention, is_key
from groupaudit.model.column import CodedColumn
from groupaudit.model.column_texts import all_texts
from groupaudit.model.dataset import Key
from groupaudit.rules.spread import Spreading
from groupaudit.rules.view import SplitView

_MOST_COUNTED = 10_000
_NUMBERED = re.compile(r"\D*([0-9]{1,4})")


def doubt_about(key: Key, others: Sequence[Key], views: Sequence[SplitView]) -> str | None:
    """Say why the key may be no identity, in words that follow its name. The words quote none of its values."""
    for other in others:
        if _counts_within(key.identities, other.identities):
            return f"only counts 1, 2, ... within each {other.name}"
    size = key.identities.size
    has_finer_person = any(convention(other.name, PEOPLE) and other.identities.size > size for other in others)
    if convention(key.name, PEOPLE) and not has_finer_person:
        return None
    if not views:  # With no sides yet, only these names are as often those of classes.
        is_class = has_finer_person and size <= MOST_CLASSES and is_key(key.name, ["group", "case"])
    else:
        spreading = Spreading.of(views[0].spreads[key.name].cells)
        is_class = is_a_class(spreading) and (has_finer_person or spreading.rows >= 10 * spreading.identities)
    return "has only a few large values, as a class has" if is_class else None


def _counts_within(key: CodedColumn, other: CodedColumn) -> bool:
    """Tell whether nearly every identity of `other` has the first few numbers of `key`, such as ses-01, ses-02."""
    if convention(key.name, PLACES) or key.size > _MOST_COUNTED:
        return False
    if convention(key.name, PEOPLE) and not convention(other.name, PLACES):
        return False  # People are numbered within a site, but never within a session: the same ones attend each.
    matches = map(_NUMBERED.fullmatch, all_texts(key).to_pylist())
    numbers = np.array([int(match[1]) if match else -1 for match in matches], np.int32)
    if len(set(numbers)) < len(numbers):  # One value may have no number, and no two may have the same.
        return False
    edges = key.edges.recoded(numbers)
    cells = crosstab(edges.carry(other.edges.first()), other.size, edges.target, _MOST_COUNTED)
    is_last = np.roll(run_starts(cells.a), -1)
    if np.count_nonzero(is_last) < 2 or cells.b.min() > 1:
        return False
    if np.ptp(cells.b) == 0 and not convention(key.name, ["session"]):
        return False  # Everyone may have had one session, but one device for everyone is shared.
    how_many = tally(cells.a, other.size)[cells.a[is_last]]
    return bool(np.mean(cells.b[is_last] - cells.b.min() + 1 == how_many) >= NEARLY_ALL)
