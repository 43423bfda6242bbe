"""Make keys of the examples themselves: the cells of `--content`, and the files that `--files` names."""

import os
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Column
from groupaudit.arrays.bridge import TEXT, one_array, starts_of, texts
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.lists import is_list
from groupaudit.arrays.text import as_text
from groupaudit.arrays.threads import CORES, parallel
from groupaudit.build.layout import KeyLayout
from groupaudit.build.rows import Rows
from groupaudit.build.tables import InputTable
from groupaudit.content.cells import join_parts, spell
from groupaudit.content.coding import number_copies
from groupaudit.content.files import spell_files
from groupaudit.errors import AuditError
from groupaudit.formats.streaming import cells_in_batches
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Key
from groupaudit.model.deferred import Deferred


def build_content_key(layout: KeyLayout, rows: Rows, *, exact: bool) -> Key:
    """A row whose cells are empty has no value, and matches nothing."""
    stacks = [position for position, stack in enumerate(rows.store.stacks) if all(map(stack.has, layout.columns))]
    if layout.kind == "content":
        chunks = [
            chunk
            for stack in stacks
            for source in rows.store.stacks[stack].inputs
            if source.table.rows
            for chunk in _spell_table(source, layout.columns, exact=exact)
        ]
        return _key(layout, _column(layout.name, rows, stacks, chunks))

    paths = [path for stack in stacks for path in _paths(layout, rows, stack)]
    by_bytes = partial(_column_of_files, layout.name, rows, stacks, paths)
    return _key(layout, by_bytes(digest_all=False))._replace(for_lock=Deferred(partial(by_bytes, digest_all=True)))


def folder_of_files(layout: KeyLayout, source: InputTable) -> str:
    """Give the folder at which the relative paths in a table start."""
    if layout.folder is not None:
        return layout.folder
    # For a folder of media, whose ids start at the working folder, and for a table in memory, the path is of no file.
    if not os.path.isfile(source.table.path):
        return ""
    return os.path.dirname(source.table.path)


def file_paths(layout: KeyLayout, source: InputTable) -> list[str]:
    """Give the path of the file on each line of a table, or no text for an empty cell."""
    folder = os.path.join(folder_of_files(layout, source), "")
    (column,) = layout.columns
    names = [name for fetch in source.pieces(column) for name in _as_written(fetch(), column).to_pylist()]
    return [folder + name if name and not os.path.isabs(name) else name or "" for name in names]


def _as_written(cells: Column, column: str) -> pa.Array:
    """A file's name is not cleaned as an id is, since a file system may tell two Unicode forms apart."""
    if is_list(cells.type):
        raise AuditError(
            f"--files {column}: its cells are lists, and each must name one file",
            "Give each file a line of its own, with the side of its row.",
        )
    if cells.type in (pa.string(), TEXT) or pa.types.is_dictionary(cells.type):
        return one_array(cells.cast(TEXT))
    return as_text(cells)


def _key(layout: KeyLayout, column: CodedColumn) -> Key:
    return Key(identities=column, kind=layout.kind, missing=np.flatnonzero(column.edges.first() < 0))


def _column(name: str, rows: Rows, stacks: Sequence[int], chunks: Sequence[pa.Array]) -> CodedColumn:
    """Lead each row to the content on all of its lines. `chunks` spell the lines of the stacks, end to end."""
    codes, names = number_copies(chunks)
    stack_ends = np.cumsum([rows.store.stacks[stack].rows for stack in stacks])
    relations = [
        rows.through(stack, Edges.one_each(own))
        for stack, own in zip(stacks, np.split(codes, stack_ends[:-1]), strict=True)
    ]
    edges = relations[0]
    if len(relations) > 1 or edges.source is not None:
        edges = Edges.union(relations)
    return CodedColumn(name, edges, len(names), names)


def _spell_table(source: InputTable, columns: Sequence[str], *, exact: bool) -> list[pa.Array]:
    parts = [_spell_column(source, column, exact=exact) for column in columns]
    if len(parts) == 1:
        return parts[0]
    starts = starts_of(parts[0])
    whole_parts = [pa.chunked_array(part, TEXT) for part in parts]

    def join_chunk(position: int) -> pa.Array:
        return join_parts([one_array(part[starts[position] : starts[position + 1]]) for part in whole_parts])

    return parallel(join_chunk, range(len(parts[0])))


def _spell_column(source: InputTable, column: str, *, exact: bool) -> list[pa.Array]:
    """Spell a batch on each core at a time, so that large cells are never all in memory."""
    if column in source.made or not source.has(column):
        return [spell(one_array(fetch()), exact=exact) for fetch in source.pieces(column)]
    spelt: list[pa.Array] = []
    waiting: list[pa.Array] = []
    for batch in cells_in_batches(source.table, column):
        waiting.append(batch)
        if len(waiting) == CORES:
            spelt += parallel(partial(spell, exact=exact), waiting)
            waiting = []
    return spelt + parallel(partial(spell, exact=exact), waiting)


def _paths(layout: KeyLayout, rows: Rows, stack: int) -> list[str]:
    """Give the path on each line of a stack. A line that no row leads to needs no file."""
    is_reached: Bools = rows.reached(stack, None)
    sources = [source for source in rows.store.stacks[stack].inputs if source.table.rows]
    paths = [path for source in sources for path in file_paths(layout, source)]
    return [path if reached else "" for path, reached in zip(paths, is_reached.tolist(), strict=True)]


def _column_of_files(
    name: str, rows: Rows, stacks: Sequence[int], paths: Sequence[str], *, digest_all: bool
) -> CodedColumn:
    files = list(dict.fromkeys(filter(None, paths)))
    spelling_of = dict(zip(files, spell_files(files, digest_all=digest_all), strict=True))
    return _column(name, rows, stacks, [texts([spelling_of.get(path, "") for path in paths])])
