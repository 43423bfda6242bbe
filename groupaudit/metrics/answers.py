"""The labels and predictions of the rows that are scored. A row that lacks either stops the scoring."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import take, to_numpy
from groupaudit.arrays.counting import gather, mark
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import matching
from groupaudit.columns import spelling
from groupaudit.columns.coding import encode_arrays
from groupaudit.errors import AuditError
from groupaudit.model.attribute import Attribute
from groupaudit.model.dataset import Dataset

_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_NEVER_A_CLASS = r"(?i)^(nan|<na>)$"
_WRONG_ANSWER = r"(?i)^(-1|unknown)$"
_FILL_THEM_IN = "Leaving them out would change the score, so fill them in, or put them on the side `excluded`."


class Mentions(NamedTuple):
    """The classes that each row's label names, or that its prediction does."""

    edges: Edges
    """From rows to classes."""
    matched: Bools
    """For each edge, whether the row's label and its prediction both name the class."""


class AnswerSheet:
    """The column of labels and a column of predictions, over all the rows of the data."""

    def __init__(self, data: Dataset, *, label: str, prediction: str) -> None:
        self.data = data
        self.label = data.extra[label]
        self.prediction = data.extra[prediction]
        self._no_label = _lacking(self.label, self._says_no_label())
        self._no_prediction = _lacking(self.prediction, self._says_no_prediction())

    def absent_column(self, rows: Ints) -> str | None:
        """Name a column, of the two, that has nothing at all for these rows."""
        if self._no_prediction[rows].all():
            return self.prediction.name
        if self._no_label[rows].all():
            return self.label.name
        return None

    def answers(self, rows: Ints) -> "Answers":
        """Give the answers of these rows, each of which must have one label and one prediction."""
        for column in (self.label, self.prediction):
            self.refuse(
                rows,
                mark(column.disputed, self.data.rows)[rows],
                f"the lines disagree on {column.name}",
                "Make the tables agree, or rename the column that is not meant. Give several labels as one list.",
            )
        self.refuse(rows, self._no_label[rows], f"no {self.label.name}", _FILL_THEM_IN)
        self.refuse(rows, self._no_prediction[rows], f"no {self.prediction.name}", _FILL_THEM_IN)
        return Answers(self, rows)

    def refuse(self, rows: Ints, at_fault: Bools, problem: str, remedy: str) -> None:
        """Stop if any of these rows is at fault, and point to the first."""
        if at_fault.any():
            place = self.data.place(int(rows[at_fault.argmax()]))
            count = np.count_nonzero(at_fault)
            raise AuditError(f"{place}: {problem} for {count:,} of {len(rows):,} held-out rows", remedy)

    @cached_property
    def numbers(self) -> dict[str, NDArray[np.float64]]:
        """For each of the two columns, its values as numbers."""
        return {column.name: _parse_numbers(column.values) for column in (self.label, self.prediction)}

    def _says_no_label(self) -> Bools:
        values = self.label.values
        suspects = spelling.missing(values, ())
        return mark(suspects[matching(take(values, suspects), _NEVER_A_CLASS)], len(values))

    def _says_no_prediction(self) -> Bools:
        """Tell which predicted values stand for no answer.

        "None" or "NA" is a class if some label is spelt so. A model that says "unknown" or -1 has answered.
        """
        values = self.prediction.values
        suspects = spelling.missing(values, ())
        if len(suspects):
            text = take(values, suspects)
            is_class = to_numpy(pc.is_in(text, self.label.values)) & ~matching(text, _NEVER_A_CLASS)
            suspects = suspects[~is_class & ~matching(text, _WRONG_ANSWER)]
        return mark(suspects, len(values))


class Answers:
    """The labels and predictions of some rows, which are numbered from 0. A metric reads them in the form it needs."""

    def __init__(self, sheet: AnswerSheet, rows: Ints) -> None:
        self._sheet = sheet
        self._rows = rows

    @cached_property
    def classes(self) -> tuple[Mentions, Mentions]:
        """The classes that the labels name, and those that the predictions name."""
        label = self._sheet.label
        prediction = self._sheet.prediction
        label_classes, predicted_classes = encode_arrays(label.values, prediction.values).columns
        labels = label.values_of(self._rows).recoded(label_classes.target)
        predictions = prediction.values_of(self._rows).recoded(predicted_classes.target)
        return _mentions(labels, matched_in=predictions), _mentions(predictions, matched_in=labels)

    @cached_property
    def numbers(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The label of each row and its prediction, as numbers."""
        return self._as_numbers(self._sheet.label), self._as_numbers(self._sheet.prediction)

    def _as_numbers(self, column: Attribute) -> NDArray[np.float64]:
        if column.holds_lists:
            raise AuditError(f"{column.name} holds lists, not one number for each row", "Score one number at a time.")
        numbers: NDArray[np.float64] = gather(self._sheet.numbers[column.name], column.cell[self._rows])
        self._sheet.refuse(self._rows, ~np.isfinite(numbers), f"no number in {column.name}", _FILL_THEM_IN)
        return numbers


def _lacking(column: Attribute, says_nothing: Bools) -> Bools:
    """Tell which rows have no cell, or one with a value that says nothing. A disputed row is not one of them."""
    cell_says_nothing = column.contents.touching(gather(says_nothing, column.contents.target))
    lacking: Bools = gather(cell_says_nothing, column.cell, True)
    lacking[column.disputed] = False
    return lacking


def _mentions(edges: Edges, *, matched_in: Edges) -> Mentions:
    counterparts = matched_in.pick(edges.source)
    is_same_class = counterparts.target == counterparts.carry(edges.target)
    return Mentions(edges, matched=counterparts.touching(is_same_class))


def _parse_numbers(text: pa.Array) -> NDArray[np.float64]:
    """Read text as numbers, with NaN for what is not one."""
    try:
        return to_numpy(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        numbers = np.full(len(text), np.nan)
        numeric = np.flatnonzero(matching(text, _NUMBER))
        numbers[numeric] = to_numpy(take(text, numeric).cast(pa.float64()))
        return numbers
