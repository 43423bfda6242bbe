"""Which columns hold the examples themselves, name their files or date them, judged by a sample of their cells."""

import os
from collections.abc import Collection, Sequence

import pyarrow as pa

from groupaudit.build.content import folder_of_files
from groupaudit.build.layout import KeyLayout
from groupaudit.build.tables import InputTable, TableStack
from groupaudit.columns.value_shapes import are_dates, are_file_names, are_prose
from groupaudit.content.cells import holds_bytes
from groupaudit.formats.streaming import cells_in_batches
from groupaudit.formats.table import Table
from groupaudit.infer.files.samples import Sample
from groupaudit.model.names import column_name

_MOST_FOUND = 4
_LEAST_BYTES = 64
"""Shorter bytes are an id or a digest."""
_LEAST_UNSPACED_CHARACTERS = 12
"""Chinese, Japanese and Thai sentences have no spaces to count."""
_FILES_TRIED = 20


def find_examples(stacks: Sequence[TableStack], free: Collection[str]) -> list[KeyLayout]:
    """Give a key of content or of files for each of the `free` columns that could be one."""
    found = []
    for stack in stacks:
        sample = Sample(stack.inputs[:1])
        for column in filter(free.__contains__, sample.columns):
            values = sample.values.get(column, [])
            record = column.rpartition(".")[0]
            is_varied = 2 * len(values) > len(sample.cells.get(column, []))
            if are_file_names(values):
                found += _as_files(stack.inputs[0], column, values[:_FILES_TRIED])
            elif holds_long_bytes(stack.tables[0], column) or (is_varied and _are_sentences(values)):
                is_turn = f"{record}.role" in sample.columns or f"{record}.from" in sample.columns
                found.append(KeyLayout.of_column(record if is_turn else column)._replace(kind="content"))
    return found[:_MOST_FOUND]


def find_times(stacks: Sequence[TableStack], free: Collection[str]) -> list[str]:
    """List the columns of dates, and those of numbers that are named for a time stamp."""
    values = {column: own for stack in stacks for column, own in Sample(stack.inputs[:1]).values.items()}
    return [column for column in values if column in free and (are_dates(values[column]) or column == "timestamp")]


def holds_long_bytes(table: Table, column: str) -> bool:
    """Only a table that came with an Arrow schema can hold bytes, and its first cells are enough to tell."""
    types = [field.type for field in table.saved_schema() or () if column_name(field.name) == column.partition(".")[0]]
    if not any("binary" in str(kind) for kind in types):
        return False
    cells = next(cells_in_batches(table, column), pa.nulls(0))
    return holds_bytes(cells.type) and cells.nbytes > _LEAST_BYTES * len(cells)


def _are_sentences(values: Sequence[str]) -> bool:
    wide_characters = sum(len(value.encode()) - len(value) for value in values) // 2
    return are_prose(values) or wide_characters > _LEAST_UNSPACED_CHARACTERS * len(values)


def _as_files(source: InputTable, column: str, names: Sequence[str]) -> list[KeyLayout]:
    """The files may be reached from the table's folder, or from the working folder."""
    from_table = KeyLayout.of_column(column)._replace(kind="files")
    for key in (from_table, from_table._replace(folder=".", written=f"{column}:.")):
        if all(os.path.isfile(os.path.join(folder_of_files(key, source), name)) for name in names):
            return [key]
    return []
