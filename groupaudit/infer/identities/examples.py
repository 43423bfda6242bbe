"""Which columns hold the examples themselves, name their files or date them, judged by a sample of their cells."""

import os
from collections.abc import Collection, Sequence

from groupaudit.build.layout import KeyLayout
from groupaudit.build.sampling import holds_long_bytes
from groupaudit.build.values.content import folder_of_files
from groupaudit.columns.value_shapes import are_dates, are_file_names, are_sentences
from groupaudit.infer.files.samples import Sample

_MOST_FOUND = 4
_FILES_TRIED = 20


def find_examples(samples: Sequence[Sample], free: Collection[str]) -> list[KeyLayout]:
    """Give a key of content or of files for each of the `free` columns that could be one."""
    found = []
    for sample in samples:
        source = sample.inputs[0]
        for column in filter(free.__contains__, sample.columns):
            values = sample.values.get(column, [])
            record = column.rpartition(".")[0]
            is_varied = 2 * len(values) > len(sample.cells.get(column, []))
            if are_file_names(values):
                # The files are sought in the table's folder, and then in the working one.
                from_table = KeyLayout.of_column(column)._replace(kind="files")
                for key in (from_table, from_table._replace(folder=".", written=f"{column}:.")):
                    folder = folder_of_files(key, source)
                    if all(os.path.isfile(os.path.join(folder, name)) for name in values[:_FILES_TRIED]):
                        found.append(key)
                        break
            elif holds_long_bytes(source.table, column) or (is_varied and are_sentences(values)):
                is_turn = f"{record}.role" in sample.columns or f"{record}.from" in sample.columns
                found.append(KeyLayout.of_column(record if is_turn else column)._replace(kind="content"))
    return found[:_MOST_FOUND]


def find_times(samples: Sequence[Sample], free: Collection[str]) -> list[str]:
    """List the columns of dates, and those of numbers that are named for a time stamp."""
    values = {column: own for sample in samples for column, own in sample.values.items()}
    return [column for column in values if column in free and (are_dates(values[column]) or column == "timestamp")]
