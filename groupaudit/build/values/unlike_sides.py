"""Refuse sides that write a key so differently that their values could never match, and a leak would go unseen."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, combinations, product
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from groupaudit.arrays import Ints, TextArray
from groupaudit.arrays.bridge import chunks_of, filtered, take_ascending, texts
from groupaudit.arrays.counting import distinct
from groupaudit.arrays.text import is_filled, whole_text
from groupaudit.build.values.keys import BuiltKey
from groupaudit.columns.affixes import EXTENSION, FOLDER, LETTERS, Reach, Writer, hiding_affix, may_hide_affix
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.neighbours import Neighbours
from groupaudit.wording import shortened

_MOST_SIDES = 20
_SAMPLED_ROWS = 16
_TEXT = frozenset(["text"])
_REACHES = {
    "identity": Reach([FOLDER, EXTENSION, LETTERS], further_fields=True, shortest_stem=1),
    "content": Reach([], shortest_stem=12),
    "row id": Reach([FOLDER, EXTENSION], any_affix=False),  # Rows are often numbered anew: ann_1, bob_1.
}


class _SideRows(NamedTuple):
    """The rows of one side of a split, and the keys that they have."""

    name: str
    rows: Ints
    is_fold: bool
    keys: Sequence[Key]


class _Subject(NamedTuple):
    """A key or a row id whose values are compared between the sides."""

    name: str
    kind: str
    """One of `_REACHES`."""
    parts: Sequence[Sequence[CodedColumn]]
    neighbours: Neighbours | None = None

    def values_on(self, side: _SideRows) -> "list[list[_Values]]":
        """For each part, give what those of its columns hold that are not blank throughout the side."""
        parts = []
        for columns in self.parts:
            found = [_Values(self, column, side) for column in columns]
            parts.append([values for values in found if len(values.sample)])
        return parts


class _Values:
    """What one column holds on one side. A sample is read at once, and the rest only if that looks unlike another."""

    def __init__(self, subject: _Subject, column: CodedColumn, side: _SideRows) -> None:
        self.subject = subject
        self.column = column
        self.side = side
        self._reach = _REACHES[subject.kind]
        if side.is_fold:  # Each fold may well have a prefix of its own, such as its person's.
            self._reach = self._reach._replace(shortest_stem=None)
        sample = self._of_rows(side.rows[:: len(side.rows) // _SAMPLED_ROWS + 1])
        self.sample = sample if len(sample) else self._of_all_rows()[:_SAMPLED_ROWS]
        self._sampled = Writer(pc.utf8_lower(self.sample))
        self._sampled_kinds = self._kinds_of(self.sample)

    def may_differ(self, other: "_Values") -> bool:
        """Tell from the samples whether `unlikeness` could find anything."""
        differ_in_kind = self._sampled_kinds.isdisjoint(other._sampled_kinds)
        return differ_in_kind or may_hide_affix(self._sampled, other._sampled, self._reach)

    def meets(self, other: "_Values") -> bool:
        """Tell whether a rule would see that the sides share a value. Only identities are judged by their looks."""
        if self.subject.kind == "identity":
            return self._writer.meets(other._writer)
        return bool(pc.is_in(self._writer.values, other._writer.values).true_count)

    def unlikeness(self, other: "_Values") -> AuditError | None:
        """Give the refusal, if the sides hold different kinds of thing, or an affix keeps them from meeting."""
        if self._kinds.isdisjoint(other._kinds):
            return AuditError(
                f"{self.column.name} holds {min(self._kinds)} on one side and {min(other._kinds)} on another, "
                "so no copy could be found",
                "Save it in one way on every side (lists, records and bytes need Parquet or JSON), or leave it out. "
                "If the sides really hold different things, add --exact.",
            )
        if self._kinds | other._kinds != _TEXT or (self._writer.is_lone and other._writer.is_lone):
            return None
        affix = hiding_affix(self._writer, other._writer, self._reach)
        if affix is None or self.meets(other) or self._has_a_near_copy(other):
            return None
        # This is no Question. Its one answer would be --exact, and a command that is offered must not pass the leak.
        return AuditError(
            f"Every {self.subject.name} of one side has {affix} that those of another lack, "
            "and otherwise some are the same",
            "Write them in one style, or draw out what they have in common with --derive. "
            "If they really are different, add --exact.",
            quoted="; ".join(
                f"{values.side.name} has {shortened(values.sample[0].as_py())}" for values in (self, other)
            ),
        )

    def _has_a_near_copy(self, other: "_Values") -> bool:
        """Tell whether `--near` sees through the affix, and so will fail the audit."""
        near = self.subject.neighbours
        if near is None:
            return False
        items = [distinct(near.edges.pick(values.side.rows).known().target) for values in (self, other)]
        fewer, more = sorted(items, key=len)
        return len(near.source.find(fewer, more, fewer, both_ways=False).ours) > 0

    @cached_property
    def _writer(self) -> Writer:
        """All the values. The side's name is no affix, nor is an identity that all its rows have, such as a site."""
        side = self.side
        words = [side.name, *re.findall(r"[a-z]{3,}", side.name)]
        for key in side.keys:
            codes = key.edges.pick(side.rows).target
            is_other_key = key.kind == "identity" and key.name != self.subject.name
            if is_other_key and len(codes) and codes.min() == codes.max() >= 0:
                words.append(str(key.show(codes[0])).lower())
        return Writer(pc.utf8_lower(self._of_all_rows()), words, by_looks=self.subject.kind != "content")

    @cached_property
    def _kinds(self) -> frozenset[str]:
        return self._kinds_of(self._writer.values)

    def _kinds_of(self, values: TextArray) -> frozenset[str]:
        if self.subject.kind != "content":
            return _TEXT
        from groupaudit.content.cells import kinds_of

        return kinds_of(values)

    def _of_all_rows(self) -> TextArray:
        """Give every value. Where several cells are compared together, one that is blank throughout takes part too."""
        is_a_part = self.subject.kind == "content" and len(self.subject.parts) > 1
        values = self._of_rows(self.side.rows)
        return texts([""]) if is_a_part and not len(values) else values

    def _of_rows(self, rows: Ints) -> TextArray:
        codes = distinct(self.column.edges.pick(rows).known().target)
        if not len(codes):
            return texts([])
        values = whole_text(take_ascending(chunks_of(self.column.values), codes))
        return filtered(values, is_filled(values))


def refuse_unlike_sides(data: Dataset, keys: Sequence[BuiltKey]) -> None:
    """Refuse two sides that differ throughout in the kind of their values, or in an affix that hides a match.

    A key of `--seen` is left out, since it fails by itself if its values cannot match.
    """
    subjects = [
        _Subject(built.key.name, built.key.kind, built.parts, built.neighbours)
        for built in keys
        if built.key.claim != "seen"
    ]
    for column in data.instances:
        if column.values is not None and column.name not in data.path_columns:
            subjects.append(_Subject(column.name, "row id", [[column]]))
    for split in data.splits:
        if not 1 < split.side_count <= _MOST_SIDES:
            continue
        sides = [
            _SideRows(name, split.rows_of(np.flatnonzero(split.side == position)), split.is_folds, data.keys)
            for position, name in enumerate(split.side_names)
        ]
        for subject in subjects:
            allowed = split.allowances(None if subject.kind == "row id" else subject.name)
            values = [subject.values_on(side) for side in sides]
            for one, other in combinations(range(len(sides)), 2):
                if (one, other) not in allowed:
                    _compare_parts(values[one], values[other])


def _compare_parts(our_parts: list[list[_Values]], their_parts: list[list[_Values]]) -> None:
    """Compare two sides, in each pair of the columns that are pooled in each part of a key."""
    pairs_of_parts = [list(product(*part)) for part in zip(our_parts, their_parts, strict=True)]
    errors_of_parts = [
        list(filter(None, [ours.unlikeness(theirs) for ours, theirs in pairs if ours.may_differ(theirs)]))
        for pairs in pairs_of_parts
    ]
    # A key of several parts, such as site/patient, would match only if each of its parts does or would.
    of_parts = zip(errors_of_parts, pairs_of_parts, strict=True)
    would_match = (errors or any(ours.meets(theirs) for ours, theirs in pairs) for errors, pairs in of_parts)
    if any(errors_of_parts) and all(would_match):
        raise next(chain(*errors_of_parts))
