"""Write the input table back with one more column, and every cell as it was."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools
from groupaudit.arrays.bridge import TEXT, chunks_of, literal, nullable, one_array, take, text_parts, texts
from groupaudit.arrays.counting import has_repeats
from groupaudit.arrays.threads import CORES, STRIDE, parallel, strides
from groupaudit.assembly.coder import Coder
from groupaudit.errors import AuditError
from groupaudit.files import atomically, refuse_overwrite
from groupaudit.identity.ties import output_lines
from groupaudit.model import Dataset
from groupaudit.planning.plan import Plan
from groupaudit.reading.columnar import CLAIM_METADATA
from groupaudit.reading.table import Column
from groupaudit.reading.text import as_text
from groupaudit.vocabulary import column_name

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".csv.gz": ",", ".tsv.gz": "\t"}
Columns = list[tuple[str, Column]]


def is_parquet(path: str) -> bool:
    return path.lower().endswith(".parquet")


def check_output(path: str, plan: Plan, force: bool) -> None:
    refuse_overwrite(path, plan.paths, force)
    if not (is_parquet(path) or path.lower().endswith(tuple(_DELIMITERS))):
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
    columns = _stack(parts)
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
            cells = _concatenate([piece() for piece in coder.pieces(frame, column)], plain=True)
            columns.append((column, cells.take(nullable(data.lines(frame).first()[rows]))))
    return [*columns, (name, take(values, rows))], renamed


def _is_field_of(column: str, columns: Columns) -> bool:
    return any(column.startswith(f"{column_name(name)}.") and pa.types.is_struct(cells.type) for name, cells in columns)


def _stack(parts: Sequence[tuple[int, Columns]]) -> Columns:
    """Tables end to end. Columns are matched by name, and a table that lacks one has nulls there."""
    found: dict[tuple[str, int], tuple[str, dict[int, Column]]] = {}
    for number, (_, columns) in enumerate(parts):
        for header, cells in columns:
            repeat = 0
            while number in found.setdefault((column_name(header), repeat), (header, {}))[1]:
                repeat += 1
            found[column_name(header), repeat][1][number] = cells
    return [
        (header, _concatenate([cells.get(number, pa.nulls(rows)) for number, (rows, _) in enumerate(parts)]))
        for header, cells in found.values()
    ]


def _concatenate(columns: Sequence[Column], *, plain: bool = False) -> Column:
    """Columns of different types meet as text: a common number type could round an id."""
    if len(columns) == 1 and not plain:
        return columns[0]
    columns = [each.cast(each.type.value_type) if pa.types.is_dictionary(each.type) else each for each in columns]
    kinds = {each.type for each in columns} - {pa.null()}
    if len(kinds) > 1 and any(map(pa.types.is_nested, kinds)):
        raise AuditError("A column holds lists or records in some files and something else in others")
    kind = kinds.pop() if len(kinds) == 1 else TEXT
    columns = [
        each if each.type == kind else pa.nulls(len(each), kind) if each.type == pa.null() else _spell(each)
        for each in columns
    ]
    return pa.chunked_array([chunk for each in columns for chunk in chunks_of(each)], kind)


def _spell(cells: Column) -> pa.Array:
    return one_array(cells).cast(TEXT) if cells.type in (pa.string(), TEXT) else as_text(cells)


def write_table(path: str, columns: Columns, claim: bytes | None = None) -> None:
    with atomically(path) as scratch:
        if is_parquet(path):
            from pyarrow.parquet import write_table as write_parquet

            names, arrays = zip(*columns, strict=True)
            write_parquet(
                pa.Table.from_arrays(list(arrays), list(names), metadata=claim and {CLAIM_METADATA: claim}), scratch
            )
            return
        if nested := [name for name, cells in columns if pa.types.is_nested(cells.type)]:
            raise AuditError(f"{path} cannot hold the lists or records in {nested[0]}", "Write a .parquet file.")
        delimiter = next(each for ending, each in _DELIMITERS.items() if path.lower().endswith(ending))
        parts = strides(len(columns[0][1]), 2 * STRIDE)
        with pa.output_stream(scratch, compression="gzip" if path.lower().endswith(".gz") else None) as file:
            file.write(_lines([texts([name]) for name, _ in columns], delimiter))
            for batch in strides(len(parts), CORES):
                for text in parallel(
                    lambda part: _lines([cells[part] for _, cells in columns], delimiter), parts[batch]
                ):
                    file.write(text)


def _lines(columns: Sequence[Column], delimiter: str) -> pa.Buffer:
    """Arrow's own writer quotes either every text cell or none. This quotes those that need it."""
    cells = []
    for column in columns:
        text = pc.coalesce(_spell(column), literal(""))
        content = text_parts(text)[1].tobytes()
        if any(special.encode() in content for special in f'"\r\n{delimiter}'):
            quoted = pc.binary_join_element_wise(
                literal('"'), pc.replace_substring(text, '"', '""'), literal('"'), literal("")
            )
            text = pc.if_else(pc.match_substring_regex(text, f'["\r\n{delimiter}]'), quoted, text)
        cells.append(text)
    cells[-1] = pc.binary_join_element_wise(cells[-1], literal("\n"), literal(""))
    return pa.py_buffer(text_parts(pc.binary_join_element_wise(*cells, literal(delimiter)))[1])
