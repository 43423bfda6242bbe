"""The phrases, and the kinds of fault, that several rules share."""

from collections.abc import Callable, Sequence

from groupaudit.arrays import Ints
from groupaudit.model.column import CodedColumn
from groupaudit.model.findings import Pair
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rows import examples_by_code, first_examples, offending_edges, offending_placements
from groupaudit.rules.rule import Fault
from groupaudit.rules.spread import Spread
from groupaudit.rules.view import RepeatedId, SplitView
from groupaudit.wording import are, counted, listed, percent, shortened

MOST_NAMED_SIDES = 4


def side_label(side: str) -> str:
    """Name a side in a message. A side that is a number is a fold."""
    if side.removeprefix("-").isdigit():
        return f"fold {shortened(side)}"
    return shortened(side)


def rows_on_sides(view: SplitView, placements: Ints) -> str:
    """Count some placements, as in "5 rows (2 in train, 3 in test)"."""
    counts = view.per_side(placements).tolist()
    sides = [
        f"{count:,} in {side_label(side.name)}" for side, count in zip(view.split.sides, counts, strict=True) if count
    ]
    return f"{counted(sum(counts), 'row')} ({listed(sides, MOST_NAMED_SIDES)})"


def values_of(spread: Spread, column: CodedColumn) -> Callable[[int], str | None]:
    """Make the function that gives the text of an edge of a column's spread."""
    return lambda edge: column.show(spread.edges.target[edge])


def placements_fault(view: SplitView, placements: Ints, *, message: str, advice: str) -> Fault:
    """Describe some placements that are each at fault on their own."""
    return Fault(
        message=message,
        advice=advice,
        rows=view.count(placements),
        examples=first_examples(view, placements),
        offenders=lambda: offending_placements(view, placements),
    )


def identities_fault(view: SplitView, overlap: Overlap, column: CodedColumn, *, advice: str = "") -> Fault:
    """Describe the identities of a column that are on two sides. If there is only one, the message names it."""
    subject = counted(overlap.codes, f"{column.name} value")
    first_value = column.show(overlap.cells.a[0])
    if overlap.codes == 1 and first_value:
        subject = f"{column.name} {shortened(first_value)}"
    identity_of = values_of(overlap.spread, column)
    return overlap_fault(view, overlap, column, subject=subject, advice=advice, identity_of=identity_of)


def row_ids_fault(view: SplitView, repeated: RepeatedId, *, advice: str) -> Fault:
    """Describe the values of a row id that are on two sides."""
    column, overlap = repeated

    def identity_of(edge: int) -> str | None:
        """Every example shows the first row id already, so only another needs naming."""
        if view.data.ids and column.name == view.data.ids[0].name:
            return None
        return column.show(overlap.spread.edges.target[edge])

    subject = counted(overlap.codes, "row")
    return overlap_fault(view, overlap, column, subject=subject, advice=advice, identity_of=identity_of)


def overlap_fault(
    view: SplitView,
    overlap: Overlap,
    column: CodedColumn,
    *,
    subject: str,
    advice: str,
    identity_of: Callable[[int], str | None],
) -> Fault:
    """Describe an overlap. The message starts with `subject`, and `identity_of` gives an edge's text in an example."""
    pairs = overlap.pairs()
    return Fault(
        message=f"{subject} {are(overlap.codes)} in {_worst_pair(view, pairs)}",
        advice=advice,
        identities=overlap.codes,
        rows=overlap.rows,
        pairs=pairs,
        examples=examples_by_code(view, overlap.spread, overlap.flagged, identity_of),
        offenders=lambda: offending_edges(view, overlap.spread.edges.where(overlap.flagged), column.name),
    )


def _worst_pair(view: SplitView, pairs: Sequence[Pair]) -> str:
    """Describe the first pair, as in "train and test: 1 of 4 test rows (25%)"."""
    first, second = pairs[0].sides
    _, leaking_rows = pairs[0].rows
    side_names = [side.name for side in view.split.sides]
    all_rows = int(view.side_rows[side_names.index(second)])
    share = f"{leaking_rows:,} of {all_rows:,} {side_label(second)} rows ({percent(leaking_rows, all_rows)})"
    worst = f"{side_label(first)} and {side_label(second)}: {share}"
    if len(pairs) == 1:
        return worst
    return f"two or more sides, most of all {worst}"
