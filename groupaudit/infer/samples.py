"""The first cells of some columns, from a few of a draft's files."""

import math
from collections.abc import Sequence

import pyarrow as pa

from groupaudit.arrays.bridge import one_array
from groupaudit.arrays.lists import is_list
from groupaudit.arrays.text import as_text
from groupaudit.build.tables import InputTable
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.infer.columns import all_columns
from groupaudit.infer.draft import Draft
from groupaudit.infer.measurements import is_measurement
from groupaudit.model.names import column_name

_SAMPLED_CELLS = 4000
_SAMPLED_FILES = 12

Sample = list[list[str]]
"""The first cells of a column, in each of a few files."""


def single_id_columns(draft: Draft) -> list[str]:
    """List the columns that may be a row id on their own."""
    return [columns[0] for columns in draft.ids if len(columns) == 1]


def record_columns(draft: Draft) -> set[str]:
    """Name the columns that are sampled through their fields, as `audio` is through `audio.path`."""
    return {column.rpartition(".")[0] for column in all_columns(draft.stacks) if "." in column}


def sample_columns(draft: Draft, columns: Sequence[str]) -> dict[str, Sample]:
    """Sample each column in the first stack that has it. Columns of measurements and of times are left out."""
    samples: dict[str, Sample] = {}
    unreadable: set[str] = set()
    for stack in draft.stacks:
        own = [column for column in columns if stack.has(column) and column not in samples]
        if not own:
            continue
        for source in stack.inputs[:: math.ceil(len(stack.inputs) / _SAMPLED_FILES)]:
            origins = {column: source.origin(column) for column in own if source.has(column)}
            loaded = load_what_fits(source.table, list(origins.values()))
            unreadable.update(column for column, origin in origins.items() if origin not in loaded)
            for column in [column for column in origins if column not in unreadable]:
                cells = _first_cells(source, column)
                if cells:
                    samples.setdefault(column, []).append(cells)
    return {column: sample for column, sample in samples.items() if column not in unreadable}


def load_what_fits(table: Table, columns: Sequence[str]) -> set[str]:
    """Load the columns, or else all but the table's last, which may run on over further tabs."""
    columns = [column for column in columns if table.is_understood(column)]
    try:
        table.load(columns)
    except AuditError:
        columns = [column for column in columns if column != column_name(table.names[-1])]
        table.load(columns)
    return set(columns)


def _first_cells(source: InputTable, column: str) -> list[str]:
    if not source.table.rows:
        return []
    fetch = source.pieces(column)[0]
    cells = one_array(fetch()[:_SAMPLED_CELLS])
    while is_list(cells.type):
        cells = cells.flatten()[:_SAMPLED_CELLS]
    if pa.types.is_temporal(cells.type):
        return []
    text = as_text(cells)
    return [] if is_measurement(text, least=1) else list(text.to_pylist())


def distinct_values(sample: Sample) -> list[str]:
    return list(dict.fromkeys(cell for cells in sample for cell in cells if cell))
