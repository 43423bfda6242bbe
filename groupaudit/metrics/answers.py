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
from groupaudit.metrics.classes import as_classes, parse_numbers, positive_class, refuse_lists
from groupaudit.model.attribute import Attribute
from groupaudit.model.dataset import Dataset

_NEVER_A_CLASS = r"(?i)^(nan|<na>)$"
_WRONG_ANSWER = r"(?i)^(-1|unknown)$"
_FILL_THEM_IN = "Leaving them out would change the score, so fill them in, or put them on the side `excluded`."


class Mentions(NamedTuple):
    """The classes that each row's label names, or that its prediction does."""

    edges: Edges
    """From rows to classes."""
    matched: Bools
    """For each edge, whether the row's label and its prediction both name the class."""

    def shares(self, weight: NDArray[np.float64] | None) -> NDArray[np.float64]:
        """For each class that is named, give the share of the rows that name it."""
        if weight is None:
            naming = np.bincount(self.edges.target) / self.edges.size
        else:
            naming = np.bincount(self.edges.target, self.edges.carry(weight)) / weight.sum()
        return naming[naming > 0]


class AnswerSheet:
    """The column of labels and a column of predictions, over all the rows of the data."""

    def __init__(self, data: Dataset, *, label: Attribute, prediction: Attribute) -> None:
        self.data = data
        self.label = label
        self.prediction = prediction
        self.positive: int | None = None
        """The code of the positive class, once `choose_positive` has found it."""
        self._no_label = _lacking(self.label, self._says_no_label())
        self._no_prediction = _lacking(self.prediction, self._says_no_prediction())

    def absent_column(self, rows: Ints) -> str | None:
        """Name a column, of the two, that has nothing at all for these rows."""
        if self._no_prediction[rows].all():
            return self.prediction.name
        if self._no_label[rows].all():
            return self.label.name
        return None

    def require_answers(self, rows: Ints) -> None:
        """Stop unless each of these rows has one label and one prediction."""
        self.refuse_disputes(rows, self.label)
        self.refuse_disputes(rows, self.prediction)
        self.refuse(rows, self._no_label[rows], f"no {self.label.name}", _FILL_THEM_IN)
        self.refuse(rows, self._no_prediction[rows], f"no {self.prediction.name}", _FILL_THEM_IN)

    def choose_positive(self, rows: Ints, stated: str | None) -> None:
        """Settle which class is positive, for all the rows that are scored."""
        self.positive = positive_class(self.label, rows, stated)

    def refuse_disputes(self, rows: Ints, column: Attribute) -> None:
        """Stop if the lines of any of these rows disagree on a column."""
        self.refuse(
            rows,
            mark(column.disputed, self.data.rows)[rows],
            f"the lines disagree on {column.name}",
            "Make the tables agree, or rename the column that is not meant. Give several labels as one list.",
        )

    def refuse(self, rows: Ints, at_fault: Bools, problem: str, remedy: str) -> None:
        """Stop if any of these rows is at fault, and point to the first."""
        if at_fault.any():
            place = self.data.place(int(rows[at_fault.argmax()]))
            count = np.count_nonzero(at_fault)
            raise AuditError(f"{place}: {problem} for {count:,} of {len(rows):,} held-out rows", remedy)

    @cached_property
    def numbers(self) -> dict[str, NDArray[np.float64]]:
        """For each of the two columns, its values as numbers."""
        return {column.name: parse_numbers(column.values) for column in (self.label, self.prediction)}

    @cached_property
    def class_names(self) -> tuple[pa.Array, pa.Array]:
        """For the labels and then the predictions, each value spelt as its class."""
        return as_classes(self.label.values, self.prediction.values)

    @cached_property
    def class_codes(self) -> list[Ints]:
        """For the labels and then the predictions, the class of each value. The two columns share their classes."""
        return [column.target for column in encode_arrays(*self.class_names).columns]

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

    def __init__(self, sheet: AnswerSheet, rows: Ints, models: Ints) -> None:
        self._sheet = sheet
        self._rows = rows
        self.models = models
        """A number for each row. The ratings of rows with one number can be compared with each other."""

    def of_rows(self, positions: Ints) -> "Answers":
        return Answers(self._sheet, self._rows[positions], self.models[positions])

    @property
    def holds_lists(self) -> bool:
        return self._sheet.label.holds_lists

    @property
    def whole_labels(self) -> Ints:
        """A code for each row's label, in which a list is one value."""
        return self._sheet.label.cell[self._rows]

    @cached_property
    def classes(self) -> tuple[Mentions, Mentions]:
        """The classes that the labels name, and those that the predictions name."""
        label_classes, predicted_classes = self._sheet.class_codes
        labels = self._sheet.label.values_of(self._rows).recoded(label_classes)
        predictions = self._sheet.prediction.values_of(self._rows).recoded(predicted_classes)
        return _mentions(labels, matched_in=predictions), _mentions(predictions, matched_in=labels)

    @property
    def is_positive(self) -> Bools:
        is_positive: Bools = self.whole_labels == self._sheet.positive
        return is_positive

    @cached_property
    def label_numbers(self) -> NDArray[np.float64]:
        return self._as_numbers(self._sheet.label)

    @cached_property
    def predicted_numbers(self) -> NDArray[np.float64]:
        return self._as_numbers(self._sheet.prediction)

    def refuse_lists(self, wanted: str, remedy: str) -> None:
        """Stop if the labels or the predictions are lists."""
        refuse_lists(self._sheet.label, wanted, remedy)
        refuse_lists(self._sheet.prediction, wanted, remedy)

    def refuse_disputes(self, column: Attribute) -> None:
        """Stop if the lines of any of the rows disagree on some further column."""
        self._sheet.refuse_disputes(self._rows, column)

    def _as_numbers(self, column: Attribute) -> NDArray[np.float64]:
        refuse_lists(column, "one number", "Score one number at a time, such as the probability of one class.")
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
