"""Refuse sides that write a key so differently that their values could never match, and a leak would go unseen."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, combinations, product
from typing import Literal, NamedTuple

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
from groupaudit.model.dataset import Dataset, KeyKind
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
    kind: KeyKind | Literal["row id"]
    parts: Sequence[Sequence[CodedColumn]]


class _Side:
    """The rows of one side of a split."""

    def __init__(self, split: Split, position: int, data: Dataset) -> None:
        self.name = split.sides[position].name
        self.rows = split.rows_of(np.flatnonzero(split.side == position))
        self.is_fold = split.is_folds
        self._keys = [key.identities for key in data.keys if key.kind == "identity"]

    def own_words(self, subject: _Subject) -> list[str]:
        """List the side's name, and each identity of another key that all its rows have, as a held-out site's do."""
        words = [self.name, *re.findall(r"[a-z]{3,}", self.name)]
        for key in self._keys:
            identities = key.edges.pick(self.rows).target
            if key.name != subject.name and len(identities) and identities.min() == identities.max() >= 0:
                words.append(str(key.show(identities[0])).lower())
        return words


class _Values:
    """What one column holds on one side. A sample is read at once, and the rest only if that looks unlike another."""

    def __init__(self, subject: _Subject, column: CodedColumn, side: _Side) -> None:
        self.side = side
        self._subject = subject
        self.column = column
        sample = self._of_rows(side.rows[:: len(side.rows) // _SAMPLED_ROWS + 1])
        self.sample = sample if len(sample) else self._of_all_rows()[:_SAMPLED_ROWS]
        self.reach = _REACHES[subject.kind]
        if side.is_fold:  # Each fold may well have a prefix of its own, such as its person's.
            self.reach = self.reach._replace(shortest_stem=None)

    def may_differ(self, other: "_Values") -> bool:
        return self._sampled_kinds.isdisjoint(other._sampled_kinds) or self._style.may_differ(other._style)

    def meets(self, other: "_Values") -> bool:
        """Tell whether a rule would see that the sides share a value. Only identities are judged by their looks."""
        if self._subject.kind == "identity":
            return self.writer.meets(other.writer)
        return bool(to_numpy(pc.is_in(self.writer.values, other.writer.values)).any())

    @cached_property
    def writer(self) -> Writer:
        values = pc.utf8_lower(self._of_all_rows())
        return Writer(values, self.side.own_words(self._subject), by_looks=self._subject.kind != "content")

    @cached_property
    def kinds(self) -> frozenset[str]:
        return self._kinds_of(self.writer.values)

    @cached_property
    def _sampled_kinds(self) -> frozenset[str]:
        return self._kinds_of(self.sample)

    @cached_property
    def _style(self) -> Style:
        return Style([value.lower() for value in self.sample.to_pylist()], self.reach)

    def _kinds_of(self, values: pa.Array) -> frozenset[str]:
        if self._subject.kind != "content":
            return _TEXT
        from groupaudit.content.cells import kinds_of

        return kinds_of(values)

    def _of_all_rows(self) -> pa.Array:
        """Where several cells are compared together, one that is blank throughout a side still takes part."""
        values = self._of_rows(self.side.rows)
        is_a_part = self._subject.kind == "content" and len(self._subject.parts) > 1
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
    subjects = [_Subject(built.key.name, built.key.kind, built.parts) for built in keys if built.key.claim != "seen"]
    for column in data.instances:
        if column.values is not None and column.name not in data.path_columns:
            subjects.append(_Subject(column.name, "row id", [[column]]))
    for split in data.splits:
        if 1 < len(split.sides) <= _MOST_SIDES:
            sides = [_Side(split, position, data) for position in range(len(split.sides))]
            for subject in subjects:
                _compare_sides(subject, sides, split.allowances(None if subject.kind == "row id" else subject.name))


def _compare_sides(subject: _Subject, sides: Sequence[_Side], allowed: set[tuple[int, int]]) -> None:
    parts_of_sides = [[_filled(subject, columns, side) for columns in subject.parts] for side in sides]
    for one, other in combinations(range(len(sides)), 2):
        parts = zip(parts_of_sides[one], parts_of_sides[other], strict=True)
        pairs_of_parts = [list(product(ours, theirs)) for ours, theirs in parts]
        is_suspect = any(ours.may_differ(theirs) for pairs in pairs_of_parts for ours, theirs in pairs)
        if is_suspect and (one, other) not in allowed:
            _compare_parts(subject, pairs_of_parts)


def _filled(subject: _Subject, columns: Sequence[CodedColumn], side: _Side) -> list[_Values]:
    found = [_Values(subject, column, side) for column in columns]
    return [values for values in found if len(values.sample)]


def _compare_parts(subject: _Subject, pairs_of_parts: Sequence[Sequence[tuple[_Values, _Values]]]) -> None:
    """A key of several parts, such as site/patient, would match only if each of its parts does or would."""
    errors_of_parts = [
        [error for ours, theirs in pairs if (error := _unlikeness(subject, ours, theirs)) and not ours.meets(theirs)]
        for pairs in pairs_of_parts
    ]
    could_match = (
        errors or any(ours.meets(theirs) for ours, theirs in pairs)
        for errors, pairs in zip(errors_of_parts, pairs_of_parts, strict=True)
    )
    if any(errors_of_parts) and all(could_match):
        raise next(chain(*errors_of_parts))


def _unlikeness(subject: _Subject, one: _Values, other: _Values) -> AuditError | None:
    if one.kinds.isdisjoint(other.kinds):
        return AuditError(
            f"{one.column.name} holds {min(one.kinds)} on one side and {min(other.kinds)} on another, "
            "so no copy could be found",
            "Save it in one way on every side (lists, records and bytes need Parquet or JSON), or leave it out. "
            "If the sides really hold different things, add --exact.",
        )
    if one.kinds | other.kinds != _TEXT or (one.writer.is_lone and other.writer.is_lone):
        return None
    affix = hiding_affix(one.writer, other.writer, one.reach)
    if affix is None:
        return None
    return Question(
        f"Every {subject.name} of one side has {affix} that those of another lack, and otherwise some are the same",
        "Write them in one style, or draw out what they have in common with --derive. "
        "If they really are different, add --exact.",
        quoted="; ".join(f"{values.side.name} has {shortened(values.sample[0].as_py())}" for values in (one, other)),
        answers=[answer("--exact", [""], "they really are different")],
    )
