"""Find the tables in a folder that are another format's copy of one that is read."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from groupaudit.columns.coding import encode
from groupaudit.errors import AuditError
from groupaudit.formats import TABLE_EXTENSIONS, read_file
from groupaudit.formats.table import ReadOptions, Table
from groupaudit.infer.choosing import OptionsFor
from groupaudit.infer.listing import FoundFile
from groupaudit.infer.path_words import LIST_EXTENSIONS
from groupaudit.model.names import column_name


def place_of(file: FoundFile) -> tuple[str, ...]:
    """Give what a file and its copies have in common: csv/train.csv and parquet/train.parquet have `train`."""
    return (*(folder for folder in file.folder.parts if folder.lower() not in TABLE_EXTENSIONS), file.stem)


def find_copies(files: Sequence[FoundFile], options_for: OptionsFor) -> set[str]:
    """The names propose and the values decide, so files that differ are all read."""
    by_place: dict[tuple[str, ...], list[FoundFile]] = defaultdict(list)
    for file in files:
        by_place[place_of(file)].append(file)
    copies = set()
    for twins in by_place.values():
        kept, *others = sorted(twins, key=lambda file: (file.format in LIST_EXTENSIONS, file.format == "npy"))
        for other in others:
            if _is_copy(other, kept, options_for):
                copies.add(other.path)
            elif _is_copy(kept, other, options_for):
                copies.add(kept.path)
                break
    return copies


def _is_copy(file: FoundFile, original: FoundFile, options_for: OptionsFor) -> bool:
    options = options_for(file.path)
    try:
        ours = read_file(file.path, options)
        theirs = read_file(original.path, options_for(original.path))
        return len(ours) == len(theirs) and all(_repeats(*pair, options) for pair in zip(ours, theirs, strict=True))
    except AuditError:  # the reader will say what is wrong
        return False


def _repeats(table: Table, original: Table, options: ReadOptions) -> bool:
    """Tell whether the original has each of the table's columns, with the same cells in those that an audit uses."""
    columns = list(map(column_name, table.headers))
    if table.side != original.side or not all(map(original.has, columns)):
        return False
    compared = list(filter(options.knows, columns)) or columns
    table.load(compared)
    original.load(compared)
    if table.rows != original.rows:
        return False
    for column in compared if table.rows else ():
        ours, theirs = encode([table.pieces(column), original.pieces(column)], lists=False).columns
        if not np.array_equal(ours.target, theirs.target):
            return False
    return True
