"""Phrases that several findings share."""

from collections.abc import Sequence

from groupaudit.arrays import Ints
from groupaudit.model.findings import Pair
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted, listed, percent


def rows_on_sides(view: SplitView, placements: Ints) -> str:
    """As in: 5 rows (2 in train, 3 in test)."""
    counts = view.per_side(placements).tolist()
    sides = [
        f"{count:,} in {side_label(side.name)}" for side, count in zip(view.split.sides, counts, strict=True) if count
    ]
    return f"{counted(sum(counts), 'row')} ({listed(sides, 4)})"


def worst_pair(view: SplitView, pairs: Sequence[Pair]) -> str:
    """As in: train and test: 1 of 4 test rows (25%)."""
    (first, second), _, (_, rows) = pairs[0]
    total = int(view.side_rows[[side.name for side in view.split.sides].index(second)])
    first, second = side_label(first), side_label(second)
    text = f"{first} and {second}: {rows:,} of {total:,} {second} rows ({percent(rows, total)})"
    return text if len(pairs) == 1 else f"two or more sides, most of all {text}"


def side_label(side: str) -> str:
    return f"fold {side}" if side.removeprefix("-").isdigit() else side


def are(count: int) -> str:
    return "is" if count == 1 else "are"


def have(count: int) -> str:
    return "has" if count == 1 else "have"
