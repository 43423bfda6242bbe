"""Rules about one row being listed more than once."""

from collections.abc import Callable, Iterator

import numpy as np

from groupaudit.arrays.counting import has_repeats, run_starts
from groupaudit.model.column import CodedColumn
from groupaudit.model.findings import Finding
from groupaudit.rules.leaks import overlap_finding
from groupaudit.rules.overlap import Overlap, Spread
from groupaudit.rules.view import SplitView
from groupaudit.rules.wording import are
from groupaudit.wording import counted


def repeated_ids(view: SplitView) -> Iterator[tuple[CodedColumn, Spread]]:
    """The row ids that occur more than once. Nearly always there are none, and counting them shows it."""
    for column in view.data.instances:
        if has_repeats(view.split.per_placement(column.edges.target), column.size):
            yield column, view.spread(column)


def repeated_rows(view: SplitView) -> Iterator[Finding]:
    """Of several candidate ids, the one that finds the most speaks for all."""
    overlaps, duplicates = [], []
    for column, spread in repeated_ids(view):
        overlaps.append((Overlap(spread, view.split.allowances(None)), column))
        lines = spread.cells if view.weight is None else Spread(view.split, spread.edges, spread.size, None).cells
        duplicates.append((lines.where(lines.weight > 1), spread, column))
    if overlaps and (worst := max(overlaps, key=lambda each: each[0].codes))[0].codes:
        overlap, column = worst
        fix = "keep each row on one side"
        if column.name in [each.name for each in view.data.ids]:
            fix += f". If {column.name} is not unique to a row, name the real id with --id"
        if len(view.data.splits) == 1 and 2 * overlap.codes > overlap.spread.codes:
            fix += "; if the file holds several splits, add --per COLUMN"
        yield overlap_finding(
            view, overlap, column, "row", "row-overlap", fix, identity=_id_of(view, overlap.spread, column)
        )
    if duplicates and len((most := max(duplicates, key=lambda each: len(each[0].a)))[0].a):
        cells, spread, column = most
        edges = np.flatnonzero((spread.edges.target == cells.a[0]) & (spread.side == cells.b[0]))
        count = int(np.count_nonzero(run_starts(cells.a)))
        yield Finding(
            "duplicate-row",
            "warning",
            f"{counted(count, f'{column.name} value')} {are(count)} listed more than once on one side",
            "remove the repeats, or add --ignore duplicate-row if they are meant (oversampling, boxes)",
            identities=count,
            rows=int(cells.weight.sum()),
            examples=view.examples(spread.edges.sources()[edges[:3]]),
        )


def _id_of(view: SplitView, spread: Spread, column: CodedColumn) -> Callable[[int], str | None]:
    """Examples show the first id as it is, so only another needs naming."""
    if view.data.ids[:1] and column.name == view.data.ids[0].name:
        return lambda _: None
    return lambda edge: column.show(spread.edges.target[edge])
