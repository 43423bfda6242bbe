"""Read the file that `--baseline` names, and tie its lines to the data."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints, TextArray
from groupaudit.arrays.bridge import take, texts, to_arrow, to_numpy
from groupaudit.arrays.counting import codes_up_to, crosstab, no_codes, order_by, scatter
from groupaudit.columns.coding import number_pairs
from groupaudit.errors import AuditError
from groupaudit.formats.offender_list import COULD_NOT_AUDIT, FIRST_ROW, OffenderList
from groupaudit.model.column import all_texts
from groupaudit.model.dataset import OVERLAP_RULES, ROW_OVERLAP, Baseline, Dataset, Listed, Scope
from groupaudit.spec.options import Settings

_SCOPE_COLUMNS = ("rule", "split", "key")


def with_baseline(data: Dataset, path: str, settings: Settings) -> Dataset:
    """Give the data with the overlaps that the file lists. A line whose split or column it lacks waives nothing."""
    file = OffenderList(path)
    is_own = _own_lines(file, settings)
    if (is_own & file.among("rule", [COULD_NOT_AUDIT])).any():
        raise AuditError(
            f"The baseline {path} comes from a run in which this audit could not run",
            "Write it again with --report csv=PATH.",
        )
    is_relevant = is_own
    if "audit" in file.cells:  # The lines of an audit that the config lacks are kept, to be reported as unused.
        is_relevant = is_own | ~file.among("audit", settings.audit_names)
    relevant = np.flatnonzero(is_relevant & file.among("rule", OVERLAP_RULES))
    file.verify(relevant)
    weight = file.numbers("count", relevant) if "count" in file.cells else np.ones_like(relevant)
    cells = {
        name: take(file.cells[name], relevant).dictionary_encode() for name in (*_SCOPE_COLUMNS, "identity", "side")
    }

    scope = is_own[relevant].astype(np.int32)
    for name in _SCOPE_COLUMNS:
        scope, first_lines = number_pairs(scope, to_numpy(cells[name].indices))
    entry, first_lines_of_entries = number_pairs(scope, to_numpy(cells["identity"].indices))
    lines_by_scope = np.split(order_by(scope), np.cumsum(np.bincount(scope)))  # and an empty one after the last

    positions = {split.name: position for position, split in enumerate(data.splits)}
    keys = {key.name.lower(): key for key in data.keys}
    row_ids = {column.name.lower(): column for column in data.instances}
    codes: dict[tuple[str, str], Ints] = {}
    listed = {}
    for first, lines in zip(first_lines.tolist(), lines_by_scope, strict=False):
        rule, split, key = (cells[name][first].as_py() for name in _SCOPE_COLUMNS)
        column = (row_ids if rule == ROW_OVERLAP else keys).get(key.lower())
        if column is None or split not in positions or not is_own[relevant[first]]:
            continue
        if (rule, key) not in codes:  # the same for every split
            codes[rule, key] = _positions_in(all_texts(column), cells["identity"])
        code = codes[rule, key][lines]
        sides = texts(data.splits[positions[split]].side_names)
        side = _positions_in(sides, take(cells["side"], lines))
        counts = crosstab(code, side, weight[lines])
        listed[Scope(rule, positions[split], column.name)] = Listed(counts, code, entry[lines])
    first_rows = relevant[first_lines_of_entries] + FIRST_ROW
    return replace(data, baseline=Baseline("the baseline" if settings.redact else path, listed, first_rows))


def _own_lines(file: OffenderList, settings: Settings) -> Bools:
    """Pick the lines of the audit in force. Patient 1 of one data set must not excuse patient 1 of another."""
    if "audit" not in file.cells:
        may_be_of_others = len(settings.audit_names) > 1 and "baseline" not in settings.set_by_audit
    elif settings.audit:
        return file.among("audit", [settings.audit])
    else:
        may_be_of_others = len(file.cells["audit"].unique()) > 1
    if may_be_of_others:
        raise AuditError(
            f"It is not clear which audit the lines of the baseline {file.path} belong to",
            "Write it with --report csv=PATH under the config that it is used with, or name it in one [[audit]] table.",
        )
    return np.ones(file.size, bool)


def _positions_in(values: TextArray, wanted: pa.DictionaryArray) -> Ints:
    """Find each wanted text among the values, or give -1. Only the wanted texts, which are fewer, are hashed."""
    nowhere = to_arrow(no_codes(1))[0]
    found = to_numpy(pc.coalesce(pc.index_in(values, wanted.dictionary), nowhere))
    return scatter(found, len(wanted.dictionary), codes_up_to(len(values))).take(to_numpy(wanted.indices))
