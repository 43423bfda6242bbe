"""Which columns hold the examples themselves, or name their files, judged by a sample of their cells."""

import os
from collections.abc import Sequence

import pyarrow as pa

from groupaudit.arrays.lists import is_list
from groupaudit.arrays.text import as_text
from groupaudit.build.content import folder_of_files
from groupaudit.build.layout import KeyLayout
from groupaudit.build.tables import InputTable
from groupaudit.content.cells import holds_bytes
from groupaudit.formats.streaming import cells_in_batches
from groupaudit.infer.draft import Draft
from groupaudit.infer.samples import load_what_fits, record_columns, single_id_columns
from groupaudit.infer.value_shapes import are_file_names, are_prose

_SAMPLED_CELLS = 200
_MOST_COLUMNS_SAMPLED = 40
_MOST_FOUND = 4
_LEAST_BYTES = 64
"""Shorter bytes are an id or a digest."""
_LEAST_UNSPACED_CHARACTERS = 12
"""Chinese, Japanese and Thai sentences have no spaces to count."""


def find_examples(draft: Draft) -> list[KeyLayout]:
    """Give the keys that the user stated for content or files, and then those that the cells suggest."""
    found = {key.name: key for key in draft.keys if key.kind != "identity"}
    records = record_columns(draft)
    columns = [column for column in [*single_id_columns(draft), *draft.unused_columns] if column not in records]
    for stack in draft.stacks:
        source = next((source for source in stack.inputs if source.table.rows), stack.inputs[0])
        own = [column for column in columns if source.table.has(column) and column not in found]
        own = own[:_MOST_COLUMNS_SAMPLED]
        readable = load_what_fits(source.table, own) if own else set()
        for column in filter(readable.__contains__, own):
            key = _as_key(source, column)
            if key is not None and len(found) < _MOST_FOUND:
                found[column] = key
    return list(found.values())


def _as_key(source: InputTable, column: str) -> KeyLayout | None:
    cells = next(cells_in_batches(source.table, column), pa.nulls(0))[:_SAMPLED_CELLS]
    content = KeyLayout.of_column(column)._replace(kind="content")
    if holds_bytes(cells.type):
        return content if _mean_length(cells) >= _LEAST_BYTES else None
    while is_list(cells.type):
        cells = cells.flatten()[:_SAMPLED_CELLS]
    if pa.types.is_nested(cells.type) or holds_bytes(cells.type):
        return None
    values = list(filter(None, as_text(cells).to_pylist()))
    if are_file_names(values):
        return _as_files(source, column, values)
    is_varied = 2 * len(set(values)) > len(values)
    return content if is_varied and (are_prose(values) or _are_unspaced_prose(values)) else None


def _mean_length(cells: pa.Array) -> float:
    return sum(map(len, filter(None, cells.to_pylist()))) / max(len(cells), 1)


def _are_unspaced_prose(values: Sequence[str]) -> bool:
    wide_characters = sum(len(value.encode()) - len(value) for value in values) // 2
    return wide_characters > _LEAST_UNSPACED_CHARACTERS * len(values)


def _as_files(source: InputTable, column: str, names: Sequence[str]) -> KeyLayout | None:
    """The files may be reached from the table's folder, or from the working folder."""
    from_table = KeyLayout.of_column(column)._replace(kind="files")
    for key in (from_table, from_table._replace(folder=".", written=f"{column}:.")):
        folder = folder_of_files(key, source)
        if all(os.path.isfile(os.path.join(folder, name)) for name in names):
            return key
    return None
