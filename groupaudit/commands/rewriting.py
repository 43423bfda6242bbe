"""Make the input table again, with new columns and every old cell as it was."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import one_array, take
from groupaudit.arrays.counting import indexes_of, run_starts, scatter
from groupaudit.build.layout import Layout
from groupaudit.build.store import MANIFEST
from groupaudit.errors import AuditError
from groupaudit.formats.extensions import extension
from groupaudit.formats.table import NamedColumns, share_encodings
from groupaudit.formats.writing.cells import concatenate, stack, without_categories
from groupaudit.formats.writing.files import refuse_overwrite
from groupaudit.formats.writing.tables import can_write, has_column
from groupaudit.model.blocks import lists_groups, output_lines
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import column_name, without_repeats
from groupaudit.spec.audit import AuditSpec


def require_writable(spec: AuditSpec, inputs: Iterable[str]) -> None:
    """Refuse an output to which no table can be written, before any work is done."""
    if spec.output:
        refuse_overwrite(spec.output, inputs, spec.force)
        if not can_write(spec.output):
            cause = f"{spec.output} is not a kind of file that can be written"
            raise AuditError(cause, "End it in .parquet, .csv, .tsv or .jsonl.")


def claimed_columns(layout: Layout) -> list[str]:
    """List the columns of the keys, the labels and the times, without which the table cannot be audited."""
    columns = [column for key in layout.keys if key.kind != "files" for column in key.columns]
    columns += [label.name for label in layout.labels]
    return without_repeats([*columns, *layout.spec.time_columns, *layout.spec.place_columns])


def with_columns(
    layout: Layout,
    data: Dataset,
    new: dict[str, pa.Array],
    *,
    written: Bools,
    retired: Iterable[str] = (),
    copies: Ints | None = None,
) -> tuple[NamedColumns, list[str]]:
    """Give the manifest plus the `new` columns, which have a value for each row; and the names of renamed columns.

    Claimed columns that were derived or joined are added, so that the result stands alone. A column that a new one
    would replace, or that is `retired`, is kept as `original_...`, which `check` does not recognise. `written` picks
    the rows that `--rest` adds. If `copies` lists rows, those are written, and `new` has a value for each of them.
    """
    claimed = claimed_columns(layout)
    for name in new:
        if name in claimed:
            raise AuditError(f"The new column is named {name}, and so is a key or a label", "Rename that column.")
    columns, rows = _manifest_with_rest(layout, data, written)
    derived = [column for column in claimed for source in layout.manifest.inputs if column in source.made]
    unwanted = {*new, *retired, *derived}
    taken = {column_name(heading) for heading, _ in columns}
    renamed = []
    for position, (heading, cells) in enumerate(columns):
        if column_name(heading) in unwanted:
            while column_name(heading) in taken:
                heading = f"original_{heading.strip()}"
            renamed.append(heading)
            columns[position] = heading, cells

    for name in claimed:
        origin = layout.store.everywhere(name).columns[0]
        is_in_json = _writes_json(layout) and origin.stack == MANIFEST and name not in derived
        if not (is_in_json or has_column(columns, name)) and (origin.stack == MANIFEST or not lists_groups(data)):
            cells = concatenate([without_categories(fetch()) for fetch in layout.store.pieces(origin)])
            columns.append((name, take(cells, data.lines(origin.stack).first()[rows])))
    if copies is not None:
        line_of_copy = scatter(rows, data.rows, indexes_of(rows))[copies]
        rows = np.flatnonzero(line_of_copy >= 0)
        columns = [(heading, take(one_array(cells), line_of_copy[rows])) for heading, cells in columns]
    return columns + [(name, take(cells, rows)) for name, cells in new.items()], renamed


def _writes_json(layout: Layout) -> bool:
    return extension(layout.spec.output or "") == "jsonl"


def _manifest_with_rest(layout: Layout, data: Dataset, written: Bools) -> tuple[NamedColumns, Ints]:
    """Give the manifest's lines, and a line for each id that `--rest` added; and one row that each line stands for."""
    tables = [table for table in layout.manifest.tables if table.rows]
    are_stored_alike = share_encodings(tables)
    if _writes_json(layout):
        parts = [(table.rows, table.whole_as_json()) for table in tables]
    else:
        parts = [(table.rows, table.whole() if are_stored_alike else table.whole_as_shown()) for table in tables]
    lines = data.lines(MANIFEST).target
    rest = np.flatnonzero((lines < 0) & written)
    if len(rest):
        if [len(row_id.columns) for row_id in layout.ids] != [1]:
            raise AuditError("The rows that --rest adds need one id column to be written in", "Name it with --id.")
        _, first_of_line = np.unique(output_lines(data)[rest], return_index=True)
        rest = np.sort(rest[first_of_line])
        (ids,) = data.ids
        parts.append((len(rest), [(ids.name, take(one_array(ids.values), ids.edges.target[rest]))]))
    return stack(parts), np.append(np.flatnonzero((lines >= 0) & run_starts(lines)), rest)
