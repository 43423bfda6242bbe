"""A table of predictions is joined like a membership table, but it need list only the scored rows."""

from collections.abc import Collection
from dataclasses import replace
from itertools import product

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import has_repeats, mark, recurs, tally
from groupaudit.build.dataset import build_any_key
from groupaudit.build.join import MEMBERSHIP_LINE, join_tables
from groupaudit.build.layout import Layout
from groupaudit.build.rows import FIRST_MEMBERS
from groupaudit.columns.coding import number_pairs
from groupaudit.errors import AuditError
from groupaudit.metrics.sides import Selection
from groupaudit.model.attribute import Attribute
from groupaudit.model.dataset import Dataset
from groupaudit.wording import counted

_MOST_MISLABELLED_SHARE = 0.1


def allow_partial_predictions(layout: Layout, data: Dataset, predictions: Collection[str]) -> Dataset:
    """Let a row be absent from the tables of predictions, as long as the other tables give its identities."""
    if not len(data.unknown):
        return data
    partial = _tables_of_predictions(layout, predictions)
    if not _others_have_every_key(layout, partial):
        return data
    is_unknown = np.zeros(data.rows, bool)
    for stack in range(FIRST_MEMBERS, len(layout.store.stacks)):
        if stack not in partial:
            is_unknown |= data.lines(stack).first() < 0
    unknown = np.flatnonzero(is_unknown)
    if len(unknown) == len(data.unknown):
        return data

    # An unknown row is not also reported for a missing identity, so the keys are read again for the rows let in.
    rows = join_tables(layout).rows
    keys = {
        key.name: build_any_key(key, layout=layout, rows=rows, unknown=unknown, splits=data.splits).key
        for key in layout.keys
    }
    layout.store.forget()
    return replace(data, unknown=unknown, keys=tuple(keys.get(key.name, key) for key in data.keys))


def refuse_repeated_rows(layout: Layout, data: Dataset, selection: Selection, label: Attribute) -> None:
    """Refuse to score a row twice in one split, since it would weigh double."""
    portions = [portion for side in selection.scored for portion in side.portions]
    for column, portion in product(data.instances, portions):
        rows = portion.split.rows_of(portion.placements)
        ids = column.edges.first()[rows]
        if not has_repeats(ids, column.size):
            continue
        if column.name == MEMBERSHIP_LINE and column.values is None:
            raise AuditError(
                f"{layout.manifest.name} and the table that is joined to it both have several lines for one group, "
                "so it is not clear which lines belong together",
                "Give both an id for each row, and name it with --id, or save the predictions in the manifest.",
            )
        is_repeated = recurs(ids, column.size)
        was_only_recognised = not layout.spec.inputs.id
        if was_only_recognised and any(key.name == column.name for key in data.keys):
            continue
        if was_only_recognised and _have_several_labels(ids[is_repeated], label.cell[rows[is_repeated]]):
            continue
        raise AuditError(
            f"{data.place(int(rows[is_repeated.argmax()]))}: another scored row has the same {column.name or 'index'}, "
            "so one row would be scored twice",
            "Remove the repeats, or add --per COLUMN if the table holds several splits or models. "
            "If each line is an example of its own, name its id with --id COLUMN, or add --id @row.",
        )


def _have_several_labels(ids: Ints, labels: Ints) -> bool:
    """Tell whether the lines of one id are often different examples, as the questions about one picture are."""
    _, distinct_pairs = number_pairs(ids, labels)
    labels_of_id = tally(ids[distinct_pairs], int(ids.max()) + 1)
    return bool(np.count_nonzero(labels_of_id > 1) > _MOST_MISLABELLED_SHARE * np.count_nonzero(labels_of_id))


def stray_predictions(layout: Layout, data: Dataset, predictions: Collection[str]) -> list[str]:
    """Warn of the lines in a table of predictions that belong to no row."""
    warnings = []
    for stack in _tables_of_predictions(layout, predictions):
        table = layout.store.stacks[stack]
        is_stray = ~mark(data.lines(stack).target, table.rows)
        if not is_stray.any():
            continue
        strays = counted(int(is_stray.sum()), "line")
        warning = f"{strays} in the table of predictions matched no row of the manifest, and went unscored"
        if not layout.spec.policy.redact:
            warning += f" (the first is {table.place(int(is_stray.argmax()))})"
        warnings.append(warning)
    return warnings


def _tables_of_predictions(layout: Layout, predictions: Collection[str]) -> list[int]:
    stacks = layout.store.stacks
    return [stack for stack in range(FIRST_MEMBERS, len(stacks)) if any(map(stacks[stack].has, predictions))]


def _others_have_every_key(layout: Layout, partial: Collection[int]) -> bool:
    others = [table for stack, table in enumerate(layout.store.stacks) if stack not in partial]
    return all(any(table.has(column) for table in others) for key in layout.keys for column in key.columns)
