"""Read the file that `--baseline` names, and tie its lines to the data."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import take, texts, to_arrow, to_numpy
from groupaudit.arrays.counting import crosstab, order_by, pack_pairs, run_starts, scatter
from groupaudit.errors import AuditError
from groupaudit.formats.offender_list import COULD_NOT_AUDIT, FIRST_ROW, OffenderList
from groupaudit.model.baseline import OVERLAP_RULES, ROW_OVERLAP, Baseline, Listed, Scope
from groupaudit.model.column import CodedColumn
from groupaudit.model.column_texts import all_texts
from groupaudit.model.dataset import Dataset
from groupaudit.spec.options import Settings


class _Coded(NamedTuple):
    """One column of the file: a code for each line, and the text of each code."""

    codes: Ints
    texts: pa.Array

    def text_at(self, line: int) -> str:
        return str(self.texts[int(self.codes[line])].as_py())


class KnownOverlaps(NamedTuple):
    """The lines of a baseline that list an overlap for one audit, or for an audit that the config no longer has."""

    name: str
    rows: Ints
    """Each line's row, as a spreadsheet numbers it."""
    weight: Ints
    """How many rows of the data each line stands for."""
    is_own: Bools
    """False for the lines of an audit that the config no longer has."""
    rule: _Coded
    split: _Coded
    key: _Coded
    identity: _Coded
    side: _Coded

    def applied_to(self, data: Dataset) -> Dataset:
        scope_numbers = self.is_own.astype(np.int64)
        for part in (self.rule, self.split, self.key):
            _, scope_numbers = np.unique(pack_pairs(scope_numbers, part.codes), return_inverse=True)
        entries = pack_pairs(scope_numbers, self.identity.codes)
        _, first_lines, entry = np.unique(entries, return_index=True, return_inverse=True)

        split_positions = {split.name: position for position, split in enumerate(data.splits)}
        columns = _columns_by_name(data)
        codes_by_column: dict[_ColumnName, Ints] = {}
        listed = {}
        for lines in _groups(scope_numbers):
            first = int(lines[0])
            rule = self.rule.text_at(first)
            name = _ColumnName(self.key.text_at(first).lower(), is_row_id=rule == ROW_OVERLAP)
            position = split_positions.get(self.split.text_at(first))
            if position is None or name not in columns or not self.is_own[first]:
                continue
            column = columns[name]
            if name not in codes_by_column:
                codes_by_column[name] = _positions_in(all_texts(column), self.identity.texts)
            code = codes_by_column[name][self.identity.codes[lines]]
            side_names = texts([side.name for side in data.splits[position].sides])
            side = _positions_in(side_names, self.side.texts)[self.side.codes[lines]]
            cells = crosstab(code, column.size, side, len(side_names), self.weight[lines])
            listed[Scope(rule, position, column.name)] = Listed(cells, code, entry[lines])
        return replace(data, baseline=Baseline(self.name, listed, first_rows=self.rows[first_lines]))


def read_baseline(path: str, settings: Settings) -> KnownOverlaps:
    file = OffenderList(path)
    is_own = _own_lines(file, settings)
    if (is_own & file.among("rule", [COULD_NOT_AUDIT])).any():
        raise AuditError(
            f"The baseline {path} comes from a run in which this audit could not run",
            "Write it again with --report csv=PATH.",
        )
    is_relevant = is_own
    if "audit" in file.cells:
        is_relevant = is_own | ~file.among("audit", settings.audit_names)
    lines = np.flatnonzero(is_relevant & file.among("rule", OVERLAP_RULES))
    file.verify(lines)

    weight = np.ones(len(lines), np.int64)
    if "count" in file.cells:
        weight = file.numbers("count", lines)
    return KnownOverlaps(
        name="the baseline" if settings.redact else path,
        rows=lines + FIRST_ROW,
        weight=weight,
        is_own=is_own[lines],
        **{name: _coded(take(file.cells[name], lines)) for name in ("rule", "split", "key", "identity", "side")},
    )


def _own_lines(file: OffenderList, settings: Settings) -> Bools:
    """Pick the lines of the audit in force. Patient 1 of one data set must not excuse patient 1 of another."""
    if "audit" not in file.cells:
        if len(settings.audit_names) > 1 and "baseline" not in settings.set_by_audit:
            raise AuditError(
                f"The baseline {file.path} does not say which audit its lines belong to",
                "Name it in the [[audit]] table that it is for, or write it again with --report csv=PATH.",
            )
        return np.ones(file.size, bool)
    if settings.audit is not None:
        return file.among("audit", [settings.audit])
    if len(file.cells["audit"].unique()) > 1:
        raise AuditError(
            f"The baseline {file.path} lists several audits", "Use it with their config file, and --audit NAME."
        )
    return np.ones(file.size, bool)


class _ColumnName(NamedTuple):
    lower_case: str
    is_row_id: bool


def _columns_by_name(data: Dataset) -> dict[_ColumnName, CodedColumn]:
    columns = {_ColumnName(key.name.lower(), is_row_id=False): key.identities for key in data.keys}
    return columns | {_ColumnName(column.name.lower(), is_row_id=True): column for column in data.instances}


def _coded(cells: pa.Array) -> _Coded:
    encoded = cells.dictionary_encode()
    return _Coded(to_numpy(encoded.indices), encoded.dictionary)


def _groups(numbers: Ints) -> list[Ints]:
    """Give the positions of each distinct number."""
    order = order_by(numbers)
    starts = np.flatnonzero(run_starts(numbers[order]))
    return np.split(order, starts)[1:]


def _positions_in(values: pa.Array, wanted: pa.Array) -> Ints:
    """Find each wanted text among the values, or give -1. Only the wanted texts, which are fewer, are hashed."""
    nowhere = to_arrow(np.array([-1], np.int32))[0]
    found = to_numpy(pc.coalesce(pc.index_in(values, wanted), nowhere))
    return scatter(found, len(wanted), np.arange(len(values)))
