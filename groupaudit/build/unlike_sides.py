"""Refuse sides that write a key so differently that their values could never match, and a leak would go unseen."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, combinations, product, starmap
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, chunks_of, one_array, starts_of, take_ascending, texts, to_arrow, to_numpy
from groupaudit.arrays.counting import distinct
from groupaudit.arrays.text import is_filled
from groupaudit.build.keys import BuiltKey
from groupaudit.columns.affixes import EXTENSION, FOLDER, LETTERS, Reach, Style, Writer, hiding_affix
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.questions import Question, answer
from groupaudit.model.split import Split
from groupaudit.wording import shortened

_MOST_SIDES = 20
_SAMPLED_ROWS = 16
_TEXT = frozenset(["text"])
_REACHES = {
    "identity": Reach([FOLDER, EXTENSION, LETTERS], further_fields=True, shortest_stem=1),
    "content": Reach([], shortest_stem=12),
    "row id": Reach([FOLDER, EXTENSION], any_affix=False),  # Rows are often numbered anew: ann_1, bob_1.
}


class _Subject(NamedTuple):
    """A key or a row id whose values are compared between the sides."""

    name: str
    kind: str
    """One of `_REACHES`."""
    parts: Sequence[Sequence[CodedColumn]]
    other_keys: Sequence[CodedColumn]


class _Values:
    """What one column holds on one side. A sample is read at once, and the rest only if that looks unlike another."""

    def __init__(self, subject: _Subject, column: CodedColumn, side: str, rows: Ints) -> None:
        self.subject = subject
        self.column = column
        self.side = side
        self.rows = rows
        sample = self._of_rows(rows[:: len(rows) // _SAMPLED_ROWS + 1])
        self.sample = sample if len(sample) else self._of_all_rows()[:_SAMPLED_ROWS]
        self._sampled_kinds = self._kinds_of(self.sample)

    def may_differ(self, other: "_Values") -> bool:
        """Tell from the samples whether `unlikeness` could find anything."""
        return self._sampled_kinds.isdisjoint(other._sampled_kinds) or self._style.may_differ(other._style)

    def meets(self, other: "_Values") -> bool:
        """Tell whether a rule would see that the sides share a value. Only identities are judged by their looks."""
        if self.subject.kind == "identity":
            return self._writer.meets(other._writer)
        return bool(to_numpy(pc.is_in(self._writer.values, other._writer.values)).any())

    def unlikeness(self, other: "_Values", reach: Reach) -> AuditError | None:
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
        affix = hiding_affix(self._writer, other._writer, reach)
        if affix is None or self.meets(other):
            return None
        return Question(
            f"Every {self.subject.name} of one side has {affix} that those of another lack, "
            "and otherwise some are the same",
            "Write them in one style, or draw out what they have in common with --derive. "
            "If they really are different, add --exact.",
            quoted="; ".join(f"{values.side} has {shortened(values.sample[0].as_py())}" for values in (self, other)),
            answers=[answer("--exact", [""], "they really are different")],
        )

    @cached_property
    def _writer(self) -> Writer:
        """All the values. The side's name is no affix, nor is an identity that all its rows have, such as a site."""
        words = [self.side, *re.findall(r"[a-z]{3,}", self.side)]
        for key in self.subject.other_keys:
            identities = key.edges.pick(self.rows).target
            if key.name != self.subject.name and len(identities) and identities.min() == identities.max() >= 0:
                words.append(str(key.show(identities[0])).lower())
        return Writer(pc.utf8_lower(self._of_all_rows()), words, by_looks=self.subject.kind != "content")

    @cached_property
    def _style(self) -> Style:
        return Style([value.lower() for value in self.sample.to_pylist()], _REACHES[self.subject.kind])

    @cached_property
    def _kinds(self) -> frozenset[str]:
        return self._kinds_of(self._writer.values)

    def _kinds_of(self, values: pa.Array) -> frozenset[str]:
        if self.subject.kind != "content":
            return _TEXT
        from groupaudit.content.cells import kinds_of

        return kinds_of(values)

    def _of_all_rows(self) -> pa.Array:
        """Give every value. Where several cells are compared together, one that is blank throughout takes part too."""
        is_a_part = self.subject.kind == "content" and len(self.subject.parts) > 1
        values = self._of_rows(self.rows)
        return texts([""]) if is_a_part and not len(values) else values

    def _of_rows(self, rows: Ints) -> pa.Array:
        codes = distinct(self.column.edges.pick(rows).known().target)
        if not len(codes):
            return texts([])
        chunks = chunks_of(self.column.values)
        values = one_array(take_ascending(chunks, starts_of(chunks), codes)).cast(TEXT)
        return values.filter(to_arrow(is_filled(values)))


def refuse_unlike_sides(data: Dataset, keys: Sequence[BuiltKey]) -> None:
    """Refuse two sides that differ throughout in the kind of their values, or in an affix that hides a match.

    A key of `--seen` is left out, since it fails by itself if its values cannot match.
    """
    identities = [key.identities for key in data.keys if key.kind == "identity"]
    subjects = [
        _Subject(key.name, key.kind, parts, identities) for key, parts, *_ in keys if parts and key.claim != "seen"
    ]
    for column in data.instances:
        if column.values is not None and column.name not in data.path_columns:
            subjects.append(_Subject(column.name, "row id", [[column]], identities))
    for split in data.splits:
        if 1 < len(split.sides) <= _MOST_SIDES:
            sides = {
                side.name: split.rows_of(np.flatnonzero(split.side == code)) for code, side in enumerate(split.sides)
            }
            for subject in subjects:
                _compare_sides(subject, split, sides)


def _compare_sides(subject: _Subject, split: Split, sides: dict[str, Ints]) -> None:
    """Compare each two sides, given the rows of each, in every pair of the columns that are pooled."""
    reach = _REACHES[subject.kind]
    if split.is_folds:  # Each fold may well have a prefix of its own, such as its person's.
        reach = reach._replace(shortest_stem=None)
    allowed = split.allowances(None if subject.kind == "row id" else subject.name)
    parts_of_sides = []
    for side, rows in sides.items():
        parts = [[_Values(subject, column, side, rows) for column in columns] for columns in subject.parts]
        parts_of_sides.append([[values for values in part if len(values.sample)] for part in parts])

    for one, other in combinations(range(len(sides)), 2):
        pairs_of_parts = [list(product(*both)) for both in zip(parts_of_sides[one], parts_of_sides[other], strict=True)]
        if (one, other) in allowed or not any(starmap(_Values.may_differ, chain(*pairs_of_parts))):
            continue
        errors = [
            list(filter(None, (ours.unlikeness(theirs, reach) for ours, theirs in pairs))) for pairs in pairs_of_parts
        ]
        # A key of several parts, such as site/patient, would match only if each of its parts does or would.
        could_match = (
            own or any(starmap(_Values.meets, pairs)) for own, pairs in zip(errors, pairs_of_parts, strict=True)
        )
        if any(errors) and all(could_match):
            raise next(chain(*errors))
