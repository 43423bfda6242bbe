"""Make keys of the examples themselves: the cells of `--content`, and the files that `--files` names."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from groupaudit.arrays import NO_ROWS, Ints, TextArray
from groupaudit.arrays.bridge import TEXT, chunks_of, is_dictionary, is_list, one_array, take, texts
from groupaudit.arrays.counting import codes_up_to, gather, indexes_of, mark, scatter
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import as_text, is_filled, nulls_as_empty, replace_at
from groupaudit.arrays.threads import CORES, parallel
from groupaudit.build.layout import Columns, KeyLayout
from groupaudit.build.rows import Rows
from groupaudit.build.tables import InputTable
from groupaudit.build.values.keys import BuiltKey
from groupaudit.columns.coding import slices_of
from groupaudit.content.cells import join_parts, number_copies, spell
from groupaudit.content.conversations import prompts_in
from groupaudit.content.files import spell_files
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Deferred
from groupaudit.model.names import without_repeats
from groupaudit.model.neighbours import Neighbours
from groupaudit.near import require


class Examples:
    """Reads a key of content or of files, from the lines of all stacks that have its columns, laid end to end."""

    def __init__(self, layout: KeyLayout, rows: Rows, *, exact: bool, near: bool) -> None:
        self._layout = layout
        self._near = near
        self._unknown = rows.unknown
        self._exact = exact
        self._found_prompts = False
        self._sources = []
        line_count = 0
        relations = []
        for position, stack in enumerate(rows.store.stacks):
            if stack.has_all(layout.columns):
                lines = codes_up_to(stack.rows) + line_count
                relations.append(rows.through(position, Edges.one_each(lines)))
                self._sources += [source for source in stack.inputs if source.rows]
                line_count += stack.rows
        self._lines = Edges.union(relations)
        """The relation from rows to their lines."""
        cells = [self._lines.recoded(codes_up_to(line_count) + line_count * turn) for turn in range(len(layout.pool))]
        self._cells = Edges.union(cells)
        """The same for pooled columns, whose lines are laid end to end in turn."""

    def key_of_cells(self) -> BuiltKey:
        """Build the key of `--content`. A conversation is compared by its prompt, but a lock covers all of it."""
        columns = self._spell_columns(self._spell_prompts)
        for_lock = None
        if self._found_prompts:
            whole = partial(self._spell_columns, partial(spell, exact=self._exact))
            for_lock = Deferred(lambda: self._copies(self._together(whole()))[0])
        parts = [
            [CodedColumn(name, self._lines, len(columns[name]), columns[name]) for name in pooled]
            for pooled in self._layout.parts
        ]
        chunks = self._together(columns)
        copies, codes = self._copies(chunks)
        neighbours = None
        if self._near:
            from groupaudit.near.texts import Texts

            source = Texts(chunks, codes, copies.values, exact=self._exact)
            neighbours = Neighbours(copies.name, copies.edges, source, copies.show, "bytes, which are no text")
        return BuiltKey(self._key(copies, for_lock), parts, neighbours=neighbours)

    def key_of_files(self) -> BuiltKey:
        """Build the key of `--files`. A line that no row leads to needs no file."""
        listed = [path for source in self._sources for path in file_paths(self._layout, source)]
        is_needed = mark(self._lines.target, len(listed)) & np.fromiter(map(bool, listed), bool)
        paths = [path if needed else "" for path, needed in zip(listed, is_needed.tolist(), strict=True)]

        def by_bytes(*, digest_all: bool) -> tuple[CodedColumn, Ints]:
            files = without_repeats(filter(None, paths))
            spelling_of = dict(zip(files, spell_files(files, digest_all=digest_all), strict=True))
            return self._copies([texts([spelling_of.get(path, "") for path in paths])])

        copies, codes = by_bytes(digest_all=False)
        key = self._key(copies, Deferred(lambda: by_bytes(digest_all=True)[0]))
        neighbours = None
        if self._near:
            require("PIL", "--near on pictures")
            require("scipy", "--near on pictures")
            from groupaudit.near.pictures import Pictures

            files = [paths[line] if line >= 0 else "" for line in scatter(codes, key.size, indexes_of(codes)).tolist()]
            neighbours = Neighbours(
                key.name,
                key.edges,
                Pictures(files),
                files.__getitem__,
                "a file that cannot be decoded as a picture",
                are_pictures=True,
            )
        has_path = self._lines.touching(gather(is_needed, self._lines.target, False))
        return BuiltKey(replace(key, pathless=np.flatnonzero(~has_path)), neighbours=neighbours)

    def _key(self, copies: CodedColumn, for_lock: Deferred[CodedColumn] | None) -> Key:
        """Make the key. A row with empty cells has no value, and is missing unless it is reported as unknown."""
        is_missing = copies.edges.first() < 0
        is_missing[self._unknown] = False
        return Key(
            **vars(copies),
            missing=np.flatnonzero(is_missing),
            ambiguous=NO_ROWS,
            damaged=NO_ROWS,
            pathless=NO_ROWS,
            kind=self._layout.kind,
            for_lock=for_lock,
        )

    def _copies(self, chunks: Sequence[TextArray]) -> tuple[CodedColumn, Ints]:
        """Lead each row to the content on all of its lines. Also give the code of each line."""
        codes, names = number_copies(chunks)
        return CodedColumn(self._layout.name, Edges.union([self._cells.recoded(codes)]), len(names), names), codes

    def _together(self, columns: Mapping[str, pa.ChunkedArray]) -> list[TextArray]:
        """Spell the cells of each line together, for each of the pooled choices in turn."""

        def join(names: Columns, lines: slice) -> TextArray:
            return join_parts([one_array(columns[name][lines]) for name in names])

        chunks = []
        for names in self._layout.pool:
            own = chunks_of(columns[names[0]])
            chunks += parallel(partial(join, names), list(slices_of(map(len, own)))) if names[1:] else own
        return chunks

    def _spell_prompts(self, cells: pa.Array) -> TextArray:
        """Spell a conversation by its prompt, and any other cell whole."""
        if is_dictionary(cells):
            return nulls_as_empty(self._spell_prompts(cells.dictionary).take(cells.indices))
        prompts = prompts_in(cells, exact=self._exact)
        if prompts is None:
            return spell(cells, exact=self._exact)
        self._found_prompts = True
        others = np.flatnonzero(~is_filled(prompts))
        return replace_at(prompts, others, spell(take(cells, others), exact=self._exact))

    def _spell_columns(self, speller: Callable[[pa.Array], TextArray]) -> dict[str, pa.ChunkedArray]:
        """Spell a batch on each core at a time, so that large cells are never all in memory."""

        def spell_column(column: str) -> pa.ChunkedArray:
            batches = chain.from_iterable(_batches(source, column) for source in self._sources)
            spelt = []
            while waiting := list(islice(batches, CORES)):
                spelt += parallel(speller, waiting)
                waiting.clear()
            return pa.chunked_array(spelt, TEXT)

        names = without_repeats(self._layout.columns)
        return dict(zip(names, parallel(spell_column, names), strict=True))


def _batches(source: InputTable, column: str) -> Iterator[pa.Array]:
    if column in source.made or not source.has(column):
        return (one_array(fetch()) for fetch in source.pieces(column))
    return source.table.batches(column)


def folder_of_files(layout: KeyLayout, source: InputTable) -> str:
    """Give the folder at which the relative paths in a table start."""
    if layout.folder is not None:
        return layout.folder
    # For a folder of media, whose ids start at the working folder, and for a table in memory, the path is of no file.
    return os.path.dirname(source.path) if os.path.isfile(source.path) else ""


def file_paths(layout: KeyLayout, source: InputTable) -> list[str]:
    """Give the path of the file on each line of a table, or no text for an empty cell.

    A file's name is not cleaned as an id is, since a file system may tell two Unicode forms apart.
    """
    folder = os.path.join(folder_of_files(layout, source), "")
    (column,) = layout.columns
    names = []
    for fetch in source.pieces(column):
        cells = fetch()
        if is_list(cells.type):
            raise AuditError(
                f"--files {column}: its cells are lists, and each must name one file",
                "Give each file a line of its own, with the side of its row.",
            )
        is_text = cells.type in (pa.string(), TEXT) or is_dictionary(cells)
        names += (cells.cast(TEXT) if is_text else as_text(cells)).to_pylist()
    return [folder + name if name and not os.path.isabs(name) else name or "" for name in names]
