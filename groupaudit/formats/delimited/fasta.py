"""FASTA, in which biologists keep sequences: a line that starts with `>` names each record."""

import numpy as np
import pyarrow.compute as pc

from groupaudit.arrays.bridge import filtered, lists_from, literal, take, to_numpy
from groupaudit.arrays.text import is_filled
from groupaudit.formats.delimited.plain import read_unknown_text
from groupaudit.formats.delimited.records import split_lines
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.table import MemoryTable, ReadOptions, Table


def read_fasta(source: FileContent, options: ReadOptions) -> Table:
    """Give a row for each record, with its `name` and its `sequence`, which may be wrapped over several lines."""
    lines = pc.utf8_trim(split_lines(source.path, source.text()), " \t\n\ufeff")
    is_name = to_numpy(pc.starts_with(lines, ">"))
    starts = np.flatnonzero(is_name)
    if not is_name[is_filled(lines)][:1].any():
        return read_unknown_text(source, options)  # Persian text is saved as .fa too.

    names = pc.utf8_slice_codeunits(take(lines, starts), 1)
    lengths = np.diff(starts, append=len(lines)) - 1
    records = lists_from(lengths, filtered(lines, ~is_name)[starts[0] :])
    sequences = pc.utf8_upper(pc.binary_join(records, literal("")))
    table = MemoryTable(source.path, "FASTA", len(starts), [("name", names), ("sequence", sequences)])
    table.lines = starts + 1
    return table
