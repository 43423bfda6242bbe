"""The rows that `score` is about to score: whether each can be counted once, and what the claim says of them."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import how_many, mark, recurs
from groupaudit.build.layout import Columns, Layout
from groupaudit.build.rows import MEMBERSHIP_LINE
from groupaudit.build.store import MANIFEST, Namespace
from groupaudit.columns.coding import number_pairs
from groupaudit.commands.leaks import find_leaks
from groupaudit.errors import AuditError
from groupaudit.infer.words import FOLDS, SIDES, convention, role_of
from groupaudit.metrics.answers import AnswerSheet
from groupaudit.metrics.sides import ScoredSide, Splits
from groupaudit.model.dataset import Dataset
from groupaudit.rules.catalog import time_order, unenrolled_identity
from groupaudit.rules.running import obstacle_to_scoring
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted

_MOST_MISLABELLED_SHARE = 0.1


def refuse_named_splits(layout: Layout) -> None:
    """Refuse to score as one fold a table that was given a name, and that holds a whole split of its own."""
    manifest = layout.manifest
    if any(source.stated_side is None or role_of(source.stated_side) for source in manifest.inputs):
        return
    for column in manifest.columns:
        if convention(column, SIDES + FOLDS):
            (codes,) = layout.store.codes(Namespace.of(column)).columns
            if any(np.ptp(codes.target[lines]) for _, lines in manifest.lines_of_inputs()):
                raise AuditError(
                    f"{manifest.name} would be scored as the folds of one split, though {column} divides them further",
                    "To score each on its own, as a ladder, give them without names: in Python, as a list.",
                )


def splits_to_score(data: Dataset, *, prefer_folds: bool) -> Splits:
    """Give the outer splits. Where there are both hold-outs and folds, only one kind is scored.

    A lone side that folds divide holds the predictions of a model for each fold, so its folds are scored.
    """
    prefer_folds |= all(split.side_count == 1 for split in data.splits if not split.is_folds)
    outer = {position: split for position, split in enumerate(data.splits) if split.parent is None}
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
            first = "" if layout.spec.redact else f" (the first is {table.place(int(strays[0]))})"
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
