"""Say where the files of `--files` are, for a written table that may lie in another folder than its inputs did."""

import os
from typing import NamedTuple

import pyarrow as pa

from groupaudit.arrays.bridge import nullable, texts
from groupaudit.build.layout import KeyLayout, Layout
from groupaudit.build.store import MANIFEST
from groupaudit.model.dataset import Dataset


class FilePlace(NamedTuple):
    column: str
    folder: str
    """Where the column's relative paths start, as seen from the working folder."""
    new_cells: pa.Array | None = None
    """Each row's path, if the table needs a new column for them."""

    def seen_from(self, folder: str) -> str:
        """Give the value of `--files` for someone in that folder."""
        return f"{self.column}:{os.path.relpath(self.folder or os.curdir, folder or os.curdir)}"


def place_files(key: KeyLayout, layout: Layout, data: Dataset) -> FilePlace:
    """Use the manifest's own column if its paths all start at one folder. Otherwise add a column of whole paths."""
    from groupaudit.build.content import file_paths, folder_of_files

    (column,) = key.columns
    stack = layout.store.everywhere(column).stacks[0]
    sources = [source for source in layout.store.stacks[stack].inputs if source.table.rows]
    folders = {folder_of_files(key, source) for source in sources}
    is_written = stack == MANIFEST and all(column not in source.made for source in sources)
    if is_written and len(folders) == 1:
        return FilePlace(column, folders.pop())
    paths = texts([path for source in sources for path in file_paths(key, source)])
    return FilePlace(f"path_of_{column}", folder="", new_cells=paths.take(nullable(data.lines(stack).first())))
