"""Give each row the classes that it counts under."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, take, texts, to_numpy
from groupaudit.arrays.counting import mark, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import matching
from groupaudit.build.layout import LabelLayout
from groupaudit.build.rows import Rows
from groupaudit.model.column import CodedColumn
from groupaudit.model.label import Label

MAX_CLASSES = 50_000
NUMBER = r"^[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?$"
_DECILES = np.arange(1, 10) / 10
_FEWEST_DIGITS = 4
_MOST_DIGITS = 17


def read_label(layout: LabelLayout, rows: Rows, weight: Ints | None) -> Label:
    """A row whose lines disagree counts under each of their labels, as it would with a list of them."""
    cells = rows.cells(layout.name, rows.store.everywhere(layout.name))
    if layout.kind == "measurement":
        classes = _deciles(cells, weight)
    elif layout.kind == "lists":
        classes = _in_text_order(rows.cells(layout.name, rows.store.everywhere(layout.name, lists=True)))
    else:
        classes = _in_text_order(cells)
    if classes is not None and classes.edges.source is not None:
        classes = classes._replace(edges=Edges.union([classes.edges]))
    return Label(kind=layout.kind, cells=cells, classes=classes, may_identify=layout.may_identify)


def _in_text_order(column: CodedColumn) -> CodedColumn | None:
    used = np.flatnonzero(mark(column.edges.target, column.size))
    if not 0 < len(used) <= MAX_CLASSES:
        return None
    text = take(column.values, used).cast(TEXT)
    order = to_numpy(pc.sort_indices(text)).astype(np.int64)
    narrowest_type = np.min_scalar_type(-len(used) - 1)
    new_codes = np.full(column.size, -1, narrowest_type)
    new_codes[used[order]] = np.arange(len(used))
    return CodedColumn(column.name, column.edges.recoded(new_codes), len(used), take(text, order))


def _deciles(cells: CodedColumn, weight: Ints | None) -> CodedColumn | None:
    """Cut the rows into ten even ranges, or fewer where many have one value. Each is named for its least and most."""
    numbers = _numbers(cells.values)
    rows_of_value = tally(cells.edges.target, cells.size, None if weight is None else cells.edges.carry(weight))
    used = np.flatnonzero((rows_of_value > 0) & np.isfinite(numbers))
    if not len(used):
        return None
    used = used[np.argsort(numbers[used])]
    ascending = numbers[used]
    rows_so_far = np.cumsum(rows_of_value[used])
    highs = np.unique([*ascending[np.searchsorted(rows_so_far, _DECILES * rows_so_far[-1])], ascending[-1]])
    decile = np.searchsorted(highs, ascending)
    lows = ascending[np.searchsorted(decile, np.arange(len(highs)))]

    new_codes = np.full(cells.size, -1, np.int8)
    new_codes[used] = decile
    return CodedColumn(cells.name, cells.edges.recoded(new_codes), len(highs), texts(_range_names(lows, highs)))


def _numbers(values: pa.Array) -> NDArray[np.float64]:
    """Give the number that each value spells, or NaN."""
    try:
        return to_numpy(values.cast(pa.float64(), safe=False))
    except pa.ArrowInvalid:
        numbers = np.full(len(values), np.nan)
        numeric = np.flatnonzero(matching(values, NUMBER))
        numbers[numeric] = to_numpy(pc.replace_substring(take(values, numeric), ",", ".").cast(pa.float64()))
        return numbers


def _range_names(lows: NDArray[np.float64], highs: NDArray[np.float64]) -> list[str]:
    """Name the ranges with as few digits as tell them apart."""
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS + 1):
        names = [_range_name(low, high, digits) for low, high in zip(lows, highs, strict=True)]
        if len(set(names)) == len(names):
            break
    return names


def _range_name(low: float, high: float, digits: int) -> str:
    ends = [np.format_float_positional(end, precision=digits, fractional=False, trim="-") for end in (low, high)]
    return " to ".join(dict.fromkeys(ends))
