"""Make keys of the examples themselves: the cells of `--content`, and the files that `--files` names."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Column, Ints
from groupaudit.arrays.bridge import TEXT, chunks_of, one_array, starts_of, take, texts
from groupaudit.arrays.counting import mark
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.lists import is_list
from groupaudit.arrays.text import as_text, is_filled, replace_at
from groupaudit.arrays.threads import CORES, parallel
from groupaudit.build.keys import BuiltKey
from groupaudit.build.layout import KeyLayout
from groupaudit.build.rows import Rows
from groupaudit.build.tables import InputTable
from groupaudit.content.cells import join_parts, spell
from groupaudit.content.coding import number_copies
from groupaudit.content.conversations import prompts_in
from groupaudit.content.files import spell_files
from groupaudit.errors import AuditError
from groupaudit.formats.streaming import cells_in_batches
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Key
from groupaudit.model.deferred import Deferred

Speller: TypeAlias = Callable[[pa.Array], pa.Array]


class _PromptSpeller:
    """Spells a conversation by its prompt, and any other cell whole."""

    def __init__(self, *, exact: bool) -> None:
        self._exact = exact
        self.found_prompts = False

    def __call__(self, cells: pa.Array) -> pa.Array:
        prompts = prompts_in(cells, exact=self._exact)
        if prompts is None:
            return spell(cells, exact=self._exact)
        self.found_prompts = True
        others = np.flatnonzero(~is_filled(prompts))
        return replace_at(prompts, others, spell(take(cells, others), exact=self._exact))


def build_content_key(layout: KeyLayout, rows: Rows, *, exact: bool, unknown: Ints) -> BuiltKey:
    """A row whose cells are empty has no value, and matches nothing. The `unknown` rows are reported as that."""
    stacks = [position for position, stack in enumerate(rows.store.stacks) if all(map(stack.has, layout.columns))]
    build = partial(_key_of_cells, exact=exact) if layout.kind == "content" else _key_of_files
    built = build(layout, rows, stacks)
    is_missing = (built.key.identities.edges.first() < 0) & ~mark(unknown, rows.size)
    return built._replace(key=built.key._replace(missing=np.flatnonzero(is_missing)))


def _key_of_cells(layout: KeyLayout, rows: Rows, stacks: Sequence[int], *, exact: bool) -> BuiltKey:
    def spell_columns(speller: Speller) -> list[pa.ChunkedArray]:
        sources = _sources(rows, stacks)
        return [
            pa.chunked_array([chunk for source in sources for chunk in _spell_column(source, column, speller)], TEXT)
            for column in layout.columns
        ]

    def whole_cells() -> CodedColumn:
        return _column(layout.name, rows, stacks, _joined(spell_columns(partial(spell, exact=exact))))

    speller = _PromptSpeller(exact=exact)
    columns = spell_columns(speller)
    key = Key(
        identities=_column(layout.name, rows, stacks, _joined(columns)),
        kind="content",
        for_lock=Deferred(whole_cells) if speller.found_prompts else None,
    )
    line_count = len(columns[0])
    lines = _from_rows(rows, stacks, np.arange(line_count, dtype=np.int32))
    parts = [[CodedColumn(name, lines, line_count, cells)] for name, cells in zip(layout.columns, columns, strict=True)]
    return BuiltKey(key, spellings=texts([]), parts=parts)


def _key_of_files(layout: KeyLayout, rows: Rows, stacks: Sequence[int]) -> BuiltKey:
    paths = [path for stack in stacks for path in _paths(layout, rows, stack)]
    by_bytes = partial(_column_of_files, layout.name, rows, stacks, paths)
    named_lines = np.where(np.fromiter(map(bool, paths), bool), 0, -1)
    key = Key(
        identities=by_bytes(digest_all=False),
        kind="files",
        pathless=np.flatnonzero(_from_rows(rows, stacks, named_lines).first() < 0),
        for_lock=Deferred(partial(by_bytes, digest_all=True)),
    )
    return BuiltKey(key, spellings=texts([]))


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


def _sources(rows: Rows, stacks: Sequence[int]) -> list[InputTable]:
    return [source for stack in stacks for source in rows.store.stacks[stack].inputs if source.table.rows]


def _column(name: str, rows: Rows, stacks: Sequence[int], chunks: Sequence[pa.Array]) -> CodedColumn:
    """Lead each row to the content on all of its lines. `chunks` spell the lines of the stacks, end to end."""
    codes, names = number_copies(chunks)
    return CodedColumn(name, _from_rows(rows, stacks, codes), len(names), names)


def _from_rows(rows: Rows, stacks: Sequence[int], codes: Ints) -> Edges:
    """Given a code for each line of some stacks, end to end, lead each row to the codes of its lines."""
    stack_ends = np.cumsum([rows.store.stacks[stack].rows for stack in stacks])
    relations = [
        rows.through(stack, Edges.one_each(own))
        for stack, own in zip(stacks, np.split(codes, stack_ends[:-1]), strict=True)
    ]
    return Edges.merged(relations)


def _joined(columns: Sequence[pa.ChunkedArray]) -> list[pa.Array]:
    """Spell the cells of each line together, in the chunks of the first column."""
    chunks = chunks_of(columns[0])
    if len(columns) == 1:
        return chunks
    starts = starts_of(chunks)

    def join_chunk(position: int) -> pa.Array:
        return join_parts([one_array(column[starts[position] : starts[position + 1]]) for column in columns])

    return parallel(join_chunk, range(len(chunks)))


def _spell_column(source: InputTable, column: str, speller: Speller) -> list[pa.Array]:
    """Spell a batch on each core at a time, so that large cells are never all in memory."""
    if column in source.made or not source.has(column):
        return [speller(one_array(fetch())) for fetch in source.pieces(column)]
    spelt: list[pa.Array] = []
    waiting: list[pa.Array] = []
    for batch in cells_in_batches(source.table, column):
        waiting.append(batch)
        if len(waiting) == CORES:
            spelt += parallel(speller, waiting)
            waiting = []
    return spelt + parallel(speller, waiting)


def _paths(layout: KeyLayout, rows: Rows, stack: int) -> list[str]:
    """Give the path on each line of a stack. A line that no row leads to needs no file."""
    is_reached: Bools = rows.reached(stack, None)
    paths = [path for source in _sources(rows, [stack]) for path in file_paths(layout, source)]
    return [path if reached else "" for path, reached in zip(paths, is_reached.tolist(), strict=True)]


def _column_of_files(
    name: str, rows: Rows, stacks: Sequence[int], paths: Sequence[str], *, digest_all: bool
) -> CodedColumn:
    files = list(dict.fromkeys(filter(None, paths)))
    spelling_of = dict(zip(files, spell_files(files, digest_all=digest_all), strict=True))
    return _column(name, rows, stacks, [texts([spelling_of.get(path, "") for path in paths])])


def as_key_of_files(source: InputTable, column: str, names: Sequence[str]) -> list[KeyLayout]:
    """Give the key that finds these files, from the table's folder or else from the working one, if either does."""
    from_table = KeyLayout.of_column(column)._replace(kind="files")
    for key in (from_table, from_table._replace(folder=".", written=f"{column}:.")):
        if all(os.path.isfile(os.path.join(folder_of_files(key, source), name)) for name in names):
            return [key]
    return []
