"""The rows that `score` is about to score: whether each can be counted once, and what the claim says of them."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import how_many, mark, recurs
from groupaudit.build.layout import Columns, Layout
from groupaudit.build.rows import MEMBERSHIP_LINE
from groupaudit.build.store import MANIFEST
from groupaudit.build.values.labels import in_text_order
from groupaudit.columns.coding import number_pairs
from groupaudit.commands.leaks import find_leaks
from groupaudit.commands.loading import as_shown
from groupaudit.errors import AuditError
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.sides import ScoredSide, Splits
from groupaudit.model.column import Label
from groupaudit.model.dataset import Dataset
from groupaudit.model.findings import SplitCounts
from groupaudit.model.names import Strings
from groupaudit.rules.catalog import time_order, unenrolled_identity
from groupaudit.rules.counts import count_split
from groupaudit.rules.running import obstacle_to_scoring
from groupaudit.rules.view import SplitView
from groupaudit.spec.audit import AuditSpec
from groupaudit.wording import counted

_MOST_MISLABELLED_SHARE = 0.1


def splits_to_score(data: Dataset, *, prefer_folds: bool) -> Splits:
    """Give the outer splits. Where there are both hold-outs and folds, only one kind is scored.

    A lone side that folds divide holds the predictions of a model for each fold, so its folds are scored.
    """
    prefer_folds |= all(split.side_count == 1 for split in data.splits if not split.is_folds)
    outer = {position: split for position, split in enumerate(data.splits) if split.parent is None}
    for position, split in list(outer.items()):
        if split.folds_of is not None and data.splits[split.folds_of].is_folds:  # Both would score the same rows.
            del outer[position]
    return {position: split for position, split in outer.items() if split.is_folds == prefer_folds} or outer


def judge_split(view: SplitView) -> list[str]:
    """Stop if a row has no side or no usable identity. Say where the split breaks a claim of `--seen` or `--time`."""
    finding = obstacle_to_scoring(view)
    if finding:
        raise AuditError(f"{finding.examples[0].place}: {finding.message}", f"Fix: {finding.fix}.")
    faults = [fault for key in view.data.keys if key.claim == "seen" for fault in unenrolled_identity.find(view, key)]
    if view.data.timing:
        faults += time_order.find(view)
    return [f"{view.split.name} breaks the claim: {fault.message}" for fault in faults]


def refuse_repeated_rows(layout: Layout, sheet: AnswerSheet, side: ScoredSide) -> None:
    """Refuse to score a row twice in one split, since it would weigh double."""
    data = sheet.data
    for column, rows in product(data.instances, side.portions.values()):
        ids = column.edges.first()
        repeats = rows[recurs(ids[rows])]
        if not len(repeats):
            continue
        if column.name == MEMBERSHIP_LINE and column.values is None:
            raise AuditError(
                f"{layout.manifest.name} and the table that is joined to it both have several lines for one group, "
                "so it is not clear which lines belong together",
                "Give both an id for each row, and name it with --id, or save the predictions in the manifest.",
            )
        # The lines of one id may be different examples, as the questions about one picture are.
        _, distinct_pairs = number_pairs(ids[repeats], sheet.label.cell[repeats])
        labels_of_id = np.bincount(ids[repeats[distinct_pairs]])
        are_examples = how_many(labels_of_id > 1) > _MOST_MISLABELLED_SHARE * how_many(labels_of_id > 0)
        is_key = any(key.name == column.name for key in data.keys)
        if layout.spec.id or not (is_key or are_examples):
            raise AuditError(
                f"{data.place(int(repeats[0]))}: another scored row has the same {column.name or 'index'}, "
                "so one row would be scored twice",
                "Remove the repeats, or add --per COLUMN if the table holds several splits or models. "
                "If each line is an example of its own, name its id with --id COLUMN, or add --id @row.",
            )


def stray_predictions(layout: Layout, data: Dataset, predictions: Columns) -> Iterator[str]:
    """Warn of the lines in the tables of `predictions` that belong to no row."""
    for position in sorted(set(layout.store.everywhere(*predictions).stacks) - {MANIFEST}):
        table = layout.stacks[position]
        strays = np.flatnonzero(~mark(data.lines(position).target, table.rows))
        if len(strays):
            lines = counted(len(strays), "line")
            place = table.place(int(strays[0]))
            first = "" if layout.spec.redact else f" (the first is {place._replace(file=os.path.basename(place.file))})"
            yield f"{lines} in the table of predictions matched no row of the manifest, and went unscored{first}"


def leaked_rows(data: Dataset, side: ScoredSide) -> Bools | None:
    """Flag the rows that share with training rows what the claim keeps apart. None if those were not given."""
    flags = []
    for position, rows in side.portions.items():
        split = data.splits[position]
        untrained = np.flatnonzero(~split.with_role("train")).tolist()
        if len(untrained) == split.side_count and not split.is_folds:
            return None
        # It is no leak if a scored side shares something with a side that it was not trained on.
        harmless = [] if split.is_folds else [(None, *pair) for pair in combinations(untrained, 2)]
        leaks = find_leaks(data, position, split._replace(allowed=(*split.allowed, *harmless)))
        flags.append(leaks[split.placements_of(rows, data.rows)])
    return np.concatenate(flags)


def count_sides(data: Dataset, position: int, label: str, spec: AuditSpec, metrics: Strings) -> SplitCounts:
    """Count a split as `check` does. The labels are counted too, unless they are only taken for numbers."""
    cells = data.extra[label].as_column()
    labels = () if metrics == ("mae",) else (Label("classes", cells, in_text_order(cells), may_identify=spec.redact),)
    return count_split(SplitView(as_shown(replace(data, labels=labels), spec), position))
