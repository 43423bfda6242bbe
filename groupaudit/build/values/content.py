"""Make keys of the examples themselves: the cells of `--content`, and the files that `--files` names."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa

from groupaudit.arrays import NO_ROWS, TextArray
from groupaudit.arrays.bridge import TEXT, chunks_of, is_dictionary, is_list, one_array, take, texts
from groupaudit.arrays.counting import codes_up_to, gather, mark
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import as_text, is_filled, replace_at
from groupaudit.arrays.threads import CORES, parallel
from groupaudit.build.layout import KeyLayout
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


class Examples:
    """Reads a key of content or of files, from the lines of all stacks that have its columns, laid end to end."""

    def __init__(self, layout: KeyLayout, rows: Rows, *, exact: bool) -> None:
        self._layout = layout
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

    def key_of_cells(self) -> BuiltKey:
        """Build the key of `--content`. A conversation is compared by its prompt, but a lock covers all of it."""
        columns = self._spell_columns(self._spell_prompts)
        for_lock = None
        if self._found_prompts:
            for_lock = Deferred(lambda: self._copies(self._spell_columns(partial(spell, exact=self._exact))))
        named = zip(self._layout.columns, columns, strict=True)
        parts = [[CodedColumn(name, self._lines, len(cells), cells)] for name, cells in named]
        return BuiltKey(self._key(self._copies(columns), for_lock), parts)

    def key_of_files(self) -> BuiltKey:
        """Build the key of `--files`. A line that no row leads to needs no file."""
        listed = [path for source in self._sources for path in file_paths(self._layout, source)]
        is_needed = mark(self._lines.target, len(listed)) & np.fromiter(map(bool, listed), bool)
        paths = [path if needed else "" for path, needed in zip(listed, is_needed.tolist(), strict=True)]

        def by_bytes(*, digest_all: bool) -> CodedColumn:
            files = without_repeats(filter(None, paths))
            spelling_of = dict(zip(files, spell_files(files, digest_all=digest_all), strict=True))
            return self._copies([texts([spelling_of.get(path, "") for path in paths])])

        key = self._key(by_bytes(digest_all=False), Deferred(partial(by_bytes, digest_all=True)))
        has_path = self._lines.touching(gather(is_needed, self._lines.target, False))
        return BuiltKey(replace(key, pathless=np.flatnonzero(~has_path)))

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

    def _copies(self, columns: Sequence[pa.ChunkedArray]) -> CodedColumn:
        """Lead each row to the content on all of its lines. The cells of a line are spelt together."""
        chunks = chunks_of(columns[0])
        if len(columns) > 1:
            runs = slices_of(map(len, chunks))
            chunks = parallel(lambda run: join_parts([one_array(column[run]) for column in columns]), runs)
        codes, names = number_copies(chunks)
        return CodedColumn(self._layout.name, Edges.union([self._lines.recoded(codes)]), len(names), names)

    def _spell_prompts(self, cells: pa.Array) -> TextArray:
        """Spell a conversation by its prompt, and any other cell whole."""
        prompts = prompts_in(cells, exact=self._exact)
        if prompts is None:
            return spell(cells, exact=self._exact)
        self._found_prompts = True
        others = np.flatnonzero(~is_filled(prompts))
        return replace_at(prompts, others, spell(take(cells, others), exact=self._exact))

    def _spell_columns(self, speller: Callable[[pa.Array], TextArray]) -> list[pa.ChunkedArray]:
        """Spell a batch on each core at a time, so that large cells are never all in memory."""
        columns = []
        for column in self._layout.columns:
            spelt = []
            for source in self._sources:
                if column in source.made or not source.has(column):
                    spelt += [speller(one_array(fetch())) for fetch in source.pieces(column)]
                    continue
                batches = source.table.batches(column)
                while waiting := list(islice(batches, CORES)):
                    spelt += parallel(speller, waiting)
                    waiting.clear()
            columns.append(pa.chunked_array(spelt, TEXT))
        return columns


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
