"""Write the input table back with one more column, and every cell as it was."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import TEXT, chunks_of, literal, one_array, text_parts, texts
from groupaudit.arrays.text import as_text
from groupaudit.arrays.threads import CORES, STRIDE, parallel, strides
from groupaudit.errors import AuditError
from groupaudit.formats.columnar import CLAIM_METADATA
from groupaudit.model.names import column_name
from groupaudit.output.files import atomically

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".csv.gz": ",", ".tsv.gz": "\t"}
Columns = list[tuple[str, Column]]


def can_write(path: str) -> bool:
    return is_parquet(path) or path.lower().endswith(tuple(_DELIMITERS))


def is_parquet(path: str) -> bool:
    return path.lower().endswith(".parquet")


def stack(parts: Sequence[tuple[int, Columns]]) -> Columns:
    """Tables end to end. Columns are matched by name, and a table that lacks one has nulls there."""
    found: dict[tuple[str, int], tuple[str, dict[int, Column]]] = {}
    for number, (_, columns) in enumerate(parts):
        for header, cells in columns:
            repeat = 0
            while number in found.setdefault((column_name(header), repeat), (header, {}))[1]:
                repeat += 1
            found[column_name(header), repeat][1][number] = cells
    return [
        (header, concatenate([cells.get(number, pa.nulls(rows)) for number, (rows, _) in enumerate(parts)]))
        for header, cells in found.values()
    ]


def concatenate(columns: Sequence[Column], *, plain: bool = False) -> Column:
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
