"""Read `--count`: how many examples each row stands for."""

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, take, to_numpy
from groupaudit.arrays.counting import gather
from groupaudit.arrays.text import matching
from groupaudit.build.rows import Rows
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn

MAX_TOTAL = 2**53
_WHOLE_NUMBER = r"^0*[1-9][0-9]{0,15}$"
_REMEDY = "--count needs the number of rows that each line stands for."


def as_weights(cells: CodedColumn, rows: Rows, unknown: Ints) -> Ints:
    """The `unknown` rows may lack a count, since they are reported anyway."""
    counts = _numbers(cells)
    first_cell = cells.edges.first()
    weights: Ints = gather(counts, first_cell, 0)

    given = cells.edges.known()
    disagreeing = given.touching(gather(counts, given.target) != given.carry(weights))
    if disagreeing.any():
        place = rows.place(int(disagreeing.argmax()))
        raise AuditError(f"{place}: the lines of this row disagree on {cells.name}", _REMEDY)

    weights[unknown[first_cell[unknown] < 0]] = 1
    if not weights.all():
        row = int(weights.argmin())
        raise AuditError(
            f"{rows.place(row)}: {cells.name} is not a whole number from 1 up",
            _REMEDY,
            quoted=repr(cells.show(first_cell[row]) or ""),
        )
    if weights.sum(dtype=np.float64) >= MAX_TOTAL:
        raise AuditError(f"{cells.name} adds up to more than the limit of 2^53 rows")
    return weights


def _numbers(cells: CodedColumn) -> Ints:
    """Give the number that each value spells, or 0 if it is not a whole number from 1 up."""
    assert cells.values is not None
    text = cells.values.cast(TEXT)
    valid = np.flatnonzero(matching(text, _WHOLE_NUMBER))
    numbers = np.zeros(cells.size, np.int64)
    numbers[valid] = to_numpy(take(text, valid).cast(pa.int64()))
    return numbers
