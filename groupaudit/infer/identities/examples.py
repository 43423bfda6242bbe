"""Which columns hold the examples themselves, name their files or date them, judged by a sample of their cells."""

import os
import re
from collections.abc import Collection, Sequence

from groupaudit.build.layout import KeyLayout
from groupaudit.build.sampling import holds_long_bytes
from groupaudit.build.tables import WHOLE_ROW
from groupaudit.build.values.content import folder_of_files
from groupaudit.columns.value_shapes import are_dates, are_file_names, are_sentences, is_counter
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.files.samples import Sample
from groupaudit.infer.words import FOLDS, ROW_IDS, SIDES, convention, words_in
from groupaudit.model.names import is_unnamed

_MOST_FOUND = 4
_FILES_TRIED = 20
_LONGITUDE = re.compile("longitude|long|lon|lng")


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


def whole_row(draft: Draft) -> KeyLayout:
    """Give the key `@all` its columns: those that every file has, less any that names, places or labels a row."""
    manifest = draft.manifest
    sample = Sample(manifest.inputs)
    others = {*draft.labels, draft.spec.count_column, *draft.sides.columns, *draft.echoes, *draft.extra}
    others.update(*draft.ids, draft._replace(needs_claim=True).further_ids)
    others.update(*(key.columns for key in draft.keys if key.kind != "content"))

    def describes_the_example(column: str) -> bool:
        cells = sample.cells.get(column, [])
        is_an_id = cells and sample.is_unique(column) and words_in(column)[-1:] == ["id"]
        is_usual = convention(column.removeprefix("original_"), SIDES + FOLDS + ROW_IDS)
        return not (column in others or is_unnamed(column) or is_usual or is_an_id or is_counter(cells))

    columns = tuple(filter(describes_the_example, filter(manifest.has_throughout, sample.columns)))
    return KeyLayout(WHOLE_ROW, WHOLE_ROW, (columns,), kind="content")


def find_places(free: Collection[str]) -> list[str]:
    """Give `LAT,LON` for each two columns whose names differ in only those words."""
    latitudes = {column.lower().replace("latitude", "lat"): column for column in free}
    partners = {column: _LONGITUDE.sub("lat", column.lower()) for column in free if _LONGITUDE.search(column.lower())}
    return [f"{latitudes[partner]},{column}" for column, partner in partners.items() if partner in latitudes]


def find_times(samples: Sequence[Sample], free: Collection[str]) -> list[str]:
    """List the columns of dates, and those of numbers that are named for a time stamp."""
    values = {column: own for sample in samples for column, own in sample.values.items()}
    return [column for column in values if column in free and (are_dates(values[column]) or column == "timestamp")]
