"""The labels and predictions of the rows that are scored. A row that lacks either stops the scoring."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Floats, Ints, TextArray
from groupaudit.arrays.bridge import is_among, take
from groupaudit.arrays.counting import gather, tally, totals
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import as_text, matching, parse_numbers, replace_at, respell_as_floats
from groupaudit.columns import spelling
from groupaudit.columns.coding import encode_arrays
from groupaudit.errors import AuditError
from groupaudit.model.column import Attribute
from groupaudit.model.dataset import Dataset

_NEVER_A_CLASS = r"(?i)^(nan|<na>)$"
_WRONG_ANSWER = r"(?i)^(-1|unknown)$"
_EXACT_BELOW = 2**53
_MINUS_ZERO = "^-0$"
"""Rounding a regression gives -0.0 for anything just below 0."""
_FILL_THEM_IN = "Leaving them out would change the score, so fill them in, or put them on the side `excluded`."


class AnswerSheet:
    """The column of labels and a column of predictions, over all the rows of the data."""

    def __init__(self, data: Dataset, label: Attribute, prediction: Attribute, positive: int | None = None) -> None:
        self.data = data
        self.label = label
        self.prediction = prediction
        self.columns = label, prediction
        self.positive = positive
        """The code of the positive class, under a metric that has one."""

    @cached_property
    def lacks(self) -> dict[str, Bools]:
        """For each of the two columns, the rows that have nothing in it."""
        return {column.name: self._lacking(column) for column in (self.prediction, self.label)}

    def require_answers(self, rows: Ints) -> None:
        """Stop unless each of these rows has one label and one prediction."""
        for column in self.columns:
            self.refuse_disputes(rows, column)
            self.refuse(rows, self.lacks[column.name][rows], f"no {column.name}")

    def refuse_disputes(self, rows: Ints, column: Attribute) -> None:
        """Stop if the lines of any of these rows disagree on a column."""
        self.refuse(
            rows,
            np.isin(rows, column.disputed),
            f"the lines disagree on {column.name}",
            "Make the tables agree, or rename the column that is not meant. Give several labels as one list.",
        )

    def refuse(self, rows: Ints, at_fault: Bools, problem: str, remedy: str = _FILL_THEM_IN) -> None:
        """Stop if any of these rows is at fault, and point to the first."""
        if at_fault.any():
            place = self.data.place(int(rows[at_fault][0]))
            raise AuditError(f"{place}: {problem} for {at_fault.sum():,} of {len(rows):,} held-out rows", remedy)

    def refuse_lists(self, wanted: str, remedy: str) -> None:
        """Stop if the labels or the predictions are lists, where `wanted` belongs."""
        for column in self.columns:
            if column.holds_lists:
                raise AuditError(f"{column.name} holds lists, not {wanted} for each row", remedy)

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """For each of the two columns, its values as numbers."""
        return {column.name: parse_numbers(column.values) for column in self.columns}

    @cached_property
    def class_names(self) -> tuple[TextArray, TextArray]:
        """For the labels and then the predictions, each value spelt as its class."""
        return as_classes(self.label.values, self.prediction.values)

    @cached_property
    def class_codes(self) -> list[Edges]:
        """For the labels and then the predictions, the class of each value. The two columns share their classes."""
        return encode_arrays(*self.class_names).columns

    def _lacking(self, column: Attribute) -> Bools:
        """Tell which rows have no cell, or one with a value that stands for no answer. A disputed row has an answer.

        "None" or "NA" is a class if some label is spelt so. A model that says "unknown" or -1 has answered.
        """
        blanks = spelling.missing(column.values, ())
        if len(blanks):
            text = take(column.values, blanks)
            is_class = is_among(text, self.label.values) & ~matching(text, _NEVER_A_CLASS)
            blanks = blanks[~is_class & ~matching(text, _WRONG_ANSWER)]
        lacking = gather(column.contents.touching(np.isin(column.contents.target, blanks)), column.cell, True)
        lacking[column.disputed] = False
        return lacking


class Mentions(NamedTuple):
    """The classes that each row's label names, or that its prediction does."""

    edges: Edges
    """From rows to classes."""
    matched: Bools
    """For each edge, whether the row's label and its prediction both name the class."""


@dataclass
class Answers:
    """The labels and predictions of some rows, which are numbered from 0. A metric reads them in the form it needs."""

    sheet: AnswerSheet
    rows: Ints
    models: Ints
    """A number for each row. The ratings of rows with one number can be compared with each other."""

    @property
    def whole_labels(self) -> Ints:
        """A code for each row's label, in which a list is one value."""
        return self.sheet.label.cell[self.rows]

    @property
    def is_positive(self) -> Bools:
        return np.asarray(self.whole_labels == self.sheet.positive)

    @cached_property
    def classes(self) -> tuple[Mentions, Mentions]:
        """The classes that the labels name, and those that the predictions name."""
        labels, predictions = (
            column.values_of(self.rows).then(classes)
            for column, classes in zip(self.sheet.columns, self.sheet.class_codes, strict=True)
        )
        return _mentions(labels, predictions), _mentions(predictions, labels)

    def class_shares(self, weight: Floats) -> Floats:
        """For each class that a label names, give the share of the rows that have it."""
        labels = self.classes[0].edges
        shares: Floats = totals(labels.target, labels.carry(weight)) / weight.sum()
        return shares[shares > 0]

    def numbers(self, column: Attribute) -> Floats:
        """Give each row's label or prediction as a number."""
        self.sheet.refuse_lists("one number", "Score one number at a time, such as the probability of one class.")
        numbers: Floats = self.sheet.numbers[column.name][column.cell[self.rows]]
        self.sheet.refuse(self.rows, ~np.isfinite(numbers), f"no number in {column.name}")
        return numbers


def _mentions(named: Edges, others: Edges) -> Mentions:
    counterparts = others.pick(named.source)
    return Mentions(named, counterparts.touching(counterparts.target == counterparts.carry(named.target)))


def as_classes(labels: TextArray, predicted: TextArray) -> tuple[TextArray, TextArray]:
    """Spell the distinct labels and predictions so that those of one class are equal.

    Numbers of one value are one class, unless two labels have that value.

    >>> _, predicted = as_classes(pa.array(["01", "1.1", "1.10"]), pa.array(["1", "1.10", "cat"]))
    >>> predicted.to_pylist()
    ['01', '1.10', 'cat']
    """
    spellings = respell_as_floats(pa.concat_arrays([as_text(labels), as_text(predicted)]), _MINUS_ZERO)
    numbers = parse_numbers(spellings)
    numeric = np.flatnonzero(abs(numbers) < _EXACT_BELOW)
    _, first, value = np.unique(numbers[numeric], return_index=True, return_inverse=True)
    is_clear = tally(value[numeric < len(labels)], len(first))[value] < 2
    spellings = replace_at(spellings, numeric[is_clear], take(spellings, numeric[first[value[is_clear]]]))
    return spellings[: len(labels)], spellings[len(labels) :]
