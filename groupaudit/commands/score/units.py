"""Turn the predictions of rows into those of identities, for `--unit`, and ratings into classes, for `--threshold`."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints, TextArray
from groupaudit.arrays.bridge import take, to_arrow, to_numpy
from groupaudit.arrays.counting import (
    crosstab,
    distinct,
    has_repeats,
    heaviest,
    indexes_of,
    mark,
    owners,
    scatter,
    totals,
)
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import as_text
from groupaudit.columns.coding import number_pairs
from groupaudit.errors import AuditError
from groupaudit.metrics.answers import Answers, AnswerSheet
from groupaudit.metrics.sides import Selection
from groupaudit.model.column import Attribute, CodedColumn

_DIGITS_OF_A_MEAN = 13
"""Means that differ only past this many digits are a tie, which the order of the rows must not break."""


class Units:
    """The scored rows of one identity, on one side of one split, are a unit. The first of them stands for it."""

    def __init__(self, column: CodedColumn, sheet: AnswerSheet, selection: Selection) -> None:
        self._column = column
        portions = [rows for side in selection.sides for rows in side.portions.values()]
        self._rows = rows = np.concatenate(portions)
        if has_repeats(rows):
            raise AuditError("Under --unit, a row cannot be scored in several splits", "Choose one with --split.")
        sheet.refuse(rows, column.edges.degree()[rows] != 1, f"not exactly one {column.name}")
        self._unit, first = number_pairs(owners(list(map(len, portions))), column.edges.first()[rows])
        self._first_rows = rows[first]
        self._leader = scatter(rows, sheet.data.rows, self._first_rows[self._unit])
        """For each scored row, the row that stands for it."""
        self.warnings: list[str] = []

    def require_one_value(self, column: Attribute) -> None:
        differs = column.cell[self._rows] != column.cell[self._leader[self._rows]]
        if differs.any():
            raise AuditError(
                f"A {self._column.name} has more than one {column.name}, so it has no one score",
                "Choose a --unit within which that does not change, such as the visit.",
                quoted=self._column.show(self._column.edges.first()[self._rows[differs][0]]) or "",
            )

    def select(self, selection: Selection, leaked: Bools | None) -> Bools | None:
        """Leave a row for each unit on every side. Give the flags of the units that have a leaked row."""
        rows = selection.headline.rows
        for side in selection.sides:
            if has_repeats(crosstab(self._leader[side.rows], side.fold).a):
                side.merge_folds()
                self.warnings.append(
                    f"a {self._column.name} is in several folds, so different models' outputs are mixed"
                )
            side.keep(mark(self._first_rows, len(self._leader)))
        return None if leaked is None else np.isin(selection.headline.rows, self._leader[rows[leaked]])

    def predictions(self, sheet: AnswerSheet, *, are_numbers: bool) -> AnswerSheet:
        """Give each unit the mean of its numbers, or the commonest of its classes. It then counts once."""
        self.require_one_value(sheet.label)
        weight = np.ones(len(self._rows), int) if sheet.data.weight is None else sheet.data.weight[self._rows]
        prediction = sheet.prediction
        if are_numbers:
            numbers = Answers(sheet, self._rows, self._unit).numbers(prediction)
            fraction, exponent = np.frexp(totals(self._unit, numbers * weight) / totals(self._unit, weight))
            means = as_text(to_arrow(np.ldexp(fraction.round(_DIGITS_OF_A_MEAN), exponent)))
            prediction = _of_rows(prediction, self._first_rows, indexes_of(means), means)
        else:
            sheet.refuse_lists("one class", "Score them without --unit.")
            in_order = to_numpy(pc.sort_indices(prediction.values)).astype(int)
            votes = crosstab(self._unit, np.argsort(in_order)[prediction.cell[self._rows]], weight)
            winner = heaviest(votes, len(self._first_rows))
            prediction = _of_rows(prediction, self._first_rows, in_order[winner], prediction.values)
            most_votes = votes.weight[votes.b == winner[votes.a]]
            ties = len(distinct(votes.a[(votes.weight == most_votes[votes.a]) & (votes.b != winner[votes.a])]))
            if ties:
                self.warnings.append(
                    f"in {ties:,} of the units the commonest class is a tie, and the first by name won"
                )
        return AnswerSheet(replace(sheet.data, weight=None), sheet.label, prediction, sheet.positive)


def decided(sheet: AnswerSheet, rows: Ints, threshold: float, classes: Ints) -> AnswerSheet:
    """Predict for these rows the second of two `classes` if the rating reaches a threshold, and otherwise the first."""
    reaches = Answers(sheet, rows, rows).numbers(sheet.prediction) >= threshold
    prediction = _of_rows(sheet.prediction, rows, reaches.astype(int), take(sheet.label.values, classes))
    return AnswerSheet(sheet.data, sheet.label, prediction, sheet.positive)


def _of_rows(column: Attribute, rows: Ints, codes: Ints, values: TextArray) -> Attribute:
    """Give a column in which only these rows have a cell."""
    cell = scatter(rows, len(column.cell), codes)
    return column._replace(cell=cell, contents=Edges.to_themselves(len(values)), values=values, spellings=values)
