"""The input table with one more column."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Bools
from groupaudit.arrays.bridge import nullable, one_array, take
from groupaudit.arrays.counting import has_repeats
from groupaudit.build.coder import Coder
from groupaudit.errors import AuditError
from groupaudit.infer.plan import Plan
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import column_name
from groupaudit.model.ties import output_lines
from groupaudit.output.files import refuse_overwrite
from groupaudit.output.tables import Columns, can_write, concatenate, stack


def check_output(path: str, plan: Plan, force: bool) -> None:
    refuse_overwrite(path, plan.paths, force)
    if not can_write(path):
        raise AuditError(f"{path} is not a kind of file that can be written", "End it in .parquet, .csv or .tsv.")


def lists_groups(data: Dataset) -> bool:
    lines = output_lines(data)
    return has_repeats(lines, int(lines.max()) + 1)


def with_column(
    plan: Plan, data: Dataset, name: str, values: pa.Array, written: Bools, retire: Collection[str] = ()
) -> tuple[Columns, list[str]]:
    """The manifest plus `values`, and the new names of renamed columns. `written` picks the rows that `--rest` adds.

    Keys and labels that were derived or joined become columns, so that the result stands alone. A column that is
    already called `name`, or is in `retire`, is kept as `original_...`, which `check` does not recognise.
    """
    lines, tables = data.lines(0).target, plan.manifest.tables
    rest = np.flatnonzero((lines < 0) & written)
    rest = np.sort(rest[np.unique(output_lines(data)[rest], return_index=True)[1]])
    parts = [(table.rows, table.whole()) for table in tables if table.rows]
    if len(rest):
        if len(plan.ids) != 1 or len(plan.ids[0]) != 1 or data.ids[0].values is None:
            raise AuditError("The rows that --rest adds need one id column to be written in", "Name it with --id.")
        ids = take(one_array(data.ids[0].values), data.ids[0].edges.target[rest])
        parts.append((len(rest), [(data.ids[0].name, ids)]))
    columns = stack(parts)
    rows = np.concatenate([np.flatnonzero((lines >= 0) & np.r_[True, lines[1:] != lines[:-1]]), rest])

    wanted = dict.fromkeys([*(column for key in plan.keys for column in key.columns), *filter(None, [plan.label])])
    if name in wanted:
        raise AuditError(f"The new column is named {name}, and so is a key or the label", "Rename that column.")
    replaced = {column for column in wanted for source in plan.manifest.sources if column in source.made}
    taken, renamed = {column_name(header) for header, _ in columns}, []
    for position, (header, cells) in enumerate(columns):
        if column_name(header) in {name, *retire, *replaced}:
            while column_name(header) in taken:
                header = f"original_{header.strip()}"
            columns[position] = header, cells
            renamed.append(header)

    present, coder = {column_name(header) for header, _ in columns}, Coder(plan.frames)
    for column in [column for column in wanted if column not in present and not _is_field_of(column, columns)]:
        frame = coder.everywhere(column).columns[0][0]
        if frame == 0 or not lists_groups(data):
            cells = concatenate([piece() for piece in coder.pieces(frame, column)], plain=True)
            columns.append((column, cells.take(nullable(data.lines(frame).first()[rows]))))
    return [*columns, (name, take(values, rows))], renamed


def _is_field_of(column: str, columns: Columns) -> bool:
    return any(column.startswith(f"{column_name(name)}.") and pa.types.is_struct(cells.type) for name, cells in columns)
