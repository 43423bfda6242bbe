"""Spell paths alike, however they were typed and wherever the data set now lies."""

import os
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from groupaudit.arrays.bridge import TEXT, literal, one_array, take, texts
from groupaudit.arrays.counting import mark
from groupaudit.arrays.text import replace_at
from groupaudit.model.column import CodedColumn


def below_shared_folder(absolute_paths: Sequence[str]) -> list[str]:
    """Take off the leading folders that all the paths share. Every separator becomes a slash."""
    paths = [path.replace(os.sep, "/") for path in absolute_paths]
    shared_text = os.path.commonprefix(paths)  # noqa: RUF071  # it is cut back to a whole folder below
    start = shared_text.rfind("/") + 1
    return [path[start:] for path in paths]


def portable_paths(column: CodedColumn) -> CodedColumn:
    """Respell a column of paths, so that `d/train/a.png` and `/data/d/test/b.png` start at `train` and `test`."""
    used = np.flatnonzero(mark(column.edges.target, column.size))
    values = one_array(column.values).cast(TEXT)
    paths = pc.replace_substring(take(values, used), os.sep, "/")
    # A leading slash makes even a bare file name split in two. It is taken off the folders again below.
    prefixed = pc.utf8_replace_slice(paths, start=0, stop=0, replacement="/")
    halves = pc.split_pattern(prefixed, "/", max_splits=1, reverse=True).flatten()
    folders = take(halves, np.arange(0, len(halves), 2)).dictionary_encode()
    names = take(halves, np.arange(1, len(halves), 2))

    typed_folders = [f"{folder}/".removeprefix("/") for folder in folders.dictionary.to_pylist()]
    absolute_folders = [os.path.join(os.path.abspath(folder), "") for folder in typed_folders]
    portable_folders = texts(below_shared_folder(absolute_folders)).take(folders.indices)
    respelt = pc.binary_join_element_wise(portable_folders, names, literal(""))
    return column._replace(values=replace_at(values, used, respelt))
