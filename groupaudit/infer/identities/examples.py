"""Which columns hold the examples themselves, name their files or date them, judged by a sample of their cells."""

from collections.abc import Collection, Sequence

from groupaudit.build.content import as_key_of_files
from groupaudit.build.layout import KeyLayout
from groupaudit.build.sampling import holds_long_bytes
from groupaudit.build.tables import TableStack
from groupaudit.columns.value_shapes import are_dates, are_file_names, are_sentences
from groupaudit.infer.files.samples import Sample

_MOST_FOUND = 4
_FILES_TRIED = 20


def find_examples(stacks: Sequence[TableStack], free: Collection[str]) -> list[KeyLayout]:
    """Give a key of content or of files for each of the `free` columns that could be one."""
    found = []
    for stack in stacks:
        sample = Sample(stack.inputs[:1])
        for column in filter(free.__contains__, sample.columns):
            values = sample.values.get(column, [])
            record = column.rpartition(".")[0]
            is_varied = 2 * len(values) > len(sample.cells.get(column, []))
            if are_file_names(values):
                found += as_key_of_files(stack.inputs[0], column, values[:_FILES_TRIED])
            elif holds_long_bytes(stack.tables[0], column) or (is_varied and are_sentences(values)):
                is_turn = f"{record}.role" in sample.columns or f"{record}.from" in sample.columns
                found.append(KeyLayout.of_column(record if is_turn else column)._replace(kind="content"))
    return found[:_MOST_FOUND]


def find_times(stacks: Sequence[TableStack], free: Collection[str]) -> list[str]:
    """List the columns of dates, and those of numbers that are named for a time stamp."""
    values = {column: own for stack in stacks for column, own in Sample(stack.inputs[:1]).values.items()}
    return [column for column in values if column in free and (are_dates(values[column]) or column == "timestamp")]
