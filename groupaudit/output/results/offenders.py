"""Every offending row of every finding, as Arrow batches with the columns of the CSV report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, literal, nullable, repeated, texts, to_arrow
from groupaudit.arrays.counting import pack_pairs
from groupaudit.arrays.text import nulls_as_empty
from groupaudit.arrays.threads import parallel, strides
from groupaudit.build.rows import Places
from groupaudit.formats import offender_list
from groupaudit.formats.offender_list import COLUMNS, NUMBER_COLUMNS
from groupaudit.model.column import CodedColumn, texts_of
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.findings import Finding, Offenders

if TYPE_CHECKING:
    import pandas as pd

_BATCH_ROWS = 1 << 16

OffenderLines = dict[str, pa.Array]
"""Some lines of the list, by column."""
LINES_OF_FAILED_AUDIT = [{"rule": texts([offender_list.COULD_NOT_AUDIT]), "severity": texts(["error"])}]


class OffenderTable(NamedTuple):
    columns: list[str]
    batches: list[pa.RecordBatch]

    def to_pandas(self) -> "pd.DataFrame":
        """Give the table with plain text, nullable integers, and a missing value for each empty cell."""
        import pandas as pd

        schema = pa.schema({name: pa.int64() if name in NUMBER_COLUMNS else TEXT for name in self.columns})
        table = pa.Table.from_batches([batch.cast(schema) for batch in self.batches], schema)
        return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get).replace("", None)


def offender_table(audits: Mapping[str, Sequence[OffenderLines]]) -> OffenderTable:
    """Put the lines of some audits into one table. An audit that the config does not name has an empty name."""
    parts = [{**cells, "audit": repeated(name, len(cells["rule"]))} for name in audits for cells in audits[name]]
    is_needed = {"audit": any(audits), "count": any("count" in cells for cells in parts)}
    columns = [name for name in COLUMNS if is_needed.get(name, True)]
    return OffenderTable(columns, parallel(partial(_batch, columns), parts))


def _batch(columns: list[str], given: OffenderLines) -> pa.RecordBatch:
    """Fill in the columns that the lines lack."""
    size = len(given["rule"])
    cells = dict.fromkeys(columns, repeated("", size))
    cells["line"] = cells["row"] = pa.nulls(size, pa.int64())
    cells["count"] = to_arrow(np.ones(size, np.int8))
    cells["version"] = repeated(str(offender_list.VERSION), size)
    cells |= given
    cells["checksum"] = to_arrow(offender_list.checksums(cells))
    return pa.RecordBatch.from_arrays([cells[name] for name in columns], columns)


def list_offenders(data: Dataset, findings: Sequence[Finding], places: Places, *, strict: bool) -> list[OffenderLines]:
    """List the rows of each finding, in batches.

    A finding that fails the audit and lies in no row gets one line, so that a failure's list is never empty.
    """
    parts = []
    earlier: dict[object, list[Offenders]] = defaultdict(list)
    for finding in findings:
        batches = []
        if finding.offenders:
            offenders = finding.offenders()
            alike = earlier[finding.rule, finding.split, finding.key, offenders.column, offenders.side_names]
            for other in alike:  # a waiver may cover a row of another finding. Twice listed, it would count as two
                offenders = _without(offenders, other)
            alike.append(offenders)
            describe = partial(_row_cells, data, places, finding, offenders)
            batches = parallel(describe, strides(len(offenders.row), _BATCH_ROWS))
        if not batches and finding.fails_audit(strict=strict):
            batches = [_finding_cells(finding, key=finding.key, size=1)]
        parts += batches
    return parts


def _without(offenders: Offenders, other: Offenders) -> Offenders:
    is_new = ~np.isin(pack_pairs(offenders.identity, offenders.row), pack_pairs(other.identity, other.row))
    return offenders._replace(
        row=offenders.row[is_new], side=offenders.side[is_new], identity=offenders.identity[is_new]
    )


def _finding_cells(finding: Finding, *, key: str | None, size: int) -> OffenderLines:
    constants = {"rule": finding.rule, "severity": finding.severity, "split": finding.split, "key": key}
    return {name: repeated(text or "", size) for name, text in constants.items()}


def _row_cells(data: Dataset, places: Places, finding: Finding, offenders: Offenders, part: slice) -> OffenderLines:
    rows = offenders.row[part]
    cells = _finding_cells(finding, key=finding.key or offenders.column, size=len(rows))
    cells["side"] = _named(["", *offenders.side_names], offenders.side[part].astype(np.int32) + 1)
    cells["file"] = _named(places.paths, places.file[rows])
    cells["line"] = nullable(places.line[rows])
    cells["row"] = to_arrow(places.row[rows])
    if offenders.column is not None:
        column = _column_named(data, offenders.column, key=data.key_named(finding.key))
        cells["identity"] = nulls_as_empty(texts_of(column, offenders.identity[part]))
    if data.ids:
        cells["id"] = pc.coalesce(*(texts_of(ids, ids.edges.target[rows]) for ids in data.ids), literal(""))
    if data.weight is not None:
        cells["count"] = to_arrow(data.weight[rows])
    return cells


def _column_named(data: Dataset, name: str, *, key: Key | None) -> CodedColumn:
    """Find a key, a part of a key or a row id. The finding's own key comes first, since a name may be two of these."""
    columns = [key, key and key.last_part, *data.instances, *data.keys]
    return next(column for column in columns if column and column.name == name)


def _named(names: Sequence[str], codes: Ints) -> pa.Array:
    return pa.DictionaryArray.from_arrays(to_arrow(codes), texts(names), safe=False)
