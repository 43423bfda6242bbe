"""Tell a row id from a counter, such as the 0, 1, 2 that pandas writes at the start of every file."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import take, to_numpy
from groupaudit.arrays.counting import distinct
from groupaudit.build.layout import Columns
from groupaudit.build.store import ColumnStore
from groupaudit.build.tables import SPLIT
from groupaudit.columns.coding import Codes
from groupaudit.infer.draft import Draft
from groupaudit.infer.namespaces import id_namespaces

_PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]*")


def find_counters(draft: Draft, store: ColumnStore) -> list[Columns]:
    """Find the recognised ids that count from 0 or 1 again in several files of one split."""
    filled = [table for table in draft.manifest.tables if table.rows]
    if draft.spec.inputs.id or len(filled) < 2 or any(table.bare for table in filled):
        return []
    return [columns for columns in draft.ids if _starts_again(draft, store.id_codes(id_namespaces(draft, columns)))]


def _starts_again(draft: Draft, coded: Codes) -> bool:
    sources = [source for source in draft.manifest.inputs if source.table.rows]
    file_ends = np.cumsum([source.table.rows for source in sources])
    files_starting_at: Counter[tuple[str | None, int]] = Counter()
    for source, codes in zip(sources, np.split(coded.columns[0].target, file_ends[:-1]), strict=True):
        if codes.min() < 0:
            continue
        start = _start_of_run(coded, codes)
        if start is None:
            return False
        files_starting_at[source.constant(SPLIT), start] += 1
    return any(start <= 1 and files > 1 for (_, start), files in files_starting_at.items())


def _start_of_run(coded: Codes, codes: Ints) -> int | None:
    """Give the least of these values if they are whole numbers with no gap between them."""
    if not _PLAIN_NUMBER.fullmatch(str(coded.values[int(codes[0])].as_py())):
        return None
    try:
        numbers = distinct(to_numpy(take(coded.whole().values, codes).cast(pa.int64())))
    except pa.ArrowInvalid:
        return None
    if numbers[-1] - numbers[0] + 1 != len(numbers):
        return None
    return int(numbers[0])
