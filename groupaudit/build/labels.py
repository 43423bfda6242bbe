"""Give each row its class."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays.bridge import TEXT, literal, offsets_of, take, to_arrow, to_numpy
from groupaudit.arrays.counting import mark
from groupaudit.arrays.edges import Edges
from groupaudit.columns.coding import encode_arrays
from groupaudit.model.column import CodedColumn

MAX_CLASSES = 50_000


def as_classes(cells: CodedColumn) -> CodedColumn | None:
    """Code the labels in use in text order. There are no classes if no row has a label, or if they are too many.

    A row whose lines disagree gets the set of their labels, such as `cat|dog`, as a list in one cell would.
    """
    classes = _in_text_order(cells)
    if classes is None or classes.edges.source is None:
        return classes
    distinct_labels = Edges.union([classes.edges])
    if not distinct_labels.fans_out():
        return classes._replace(edges=distinct_labels)
    offsets = to_arrow(offsets_of(distinct_labels.degree()))
    sets = pa.LargeListArray.from_arrays(offsets, take(classes.values, distinct_labels.target))
    coded = encode_arrays(pc.binary_join(sets, literal("|")))
    return _in_text_order(CodedColumn(cells.name, coded.columns[0], len(coded.values), coded.values))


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
