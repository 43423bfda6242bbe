"""What the HTML report's bar charts and matrices show, as plain values for `templates/charts.html`.

Every figure is written out beside its mark, so none depends on colour or on a script.
"""

from itertools import combinations
from math import ceil
from typing import NamedTuple

from groupaudit.model.findings import MAX_PAIRS, Finding, SideCounts, SplitCounts
from groupaudit.output import counts
from groupaudit.output.summary import MOST_LABELS, MOST_SIDES
from groupaudit.wording import percent, shortened

_SHADES = 4
"""The style sheet has this many shades for the cells of a matrix."""
_SHORTEST_BAR = 1
"""A bar of more than nothing takes at least this percentage of its cell, so that it can be seen."""


class Bar(NamedTuple):
    length: float
    """The percentage of its cell that the bar takes."""
    text: str
    detail: str = ""


class BarRow(NamedTuple):
    heading: str
    bars: list[Bar]


class BarChart(NamedTuple):
    title: str
    header: list[str]
    rows: list[BarRow]
    caption: str


class MatrixCell(NamedTuple):
    text: str
    css_class: str = ""


class MatrixRow(NamedTuple):
    heading: str
    cells: list[MatrixCell]


class Matrix(NamedTuple):
    title: str
    header: list[str]
    rows: list[MatrixRow]
    caption: str


def bar_charts(split: SplitCounts) -> list[BarChart]:
    """Return the charts of a split's counts."""
    charts = [_rows_per_side(split)]
    if split.has_one_plain_label:
        charts.append(_labels_per_side(split))
    if split.keys:
        charts.append(_block_sizes(split))
    return charts


def _rows_per_side(split: SplitCounts) -> BarChart:
    sides = split.sides[:MOST_SIDES]
    keys = [key.name for key in split.keys]
    longest_rows = max(side.row_share for side in sides)
    longest_groups = {key: max(side.group_share[key] for side in sides) for key in keys}
    rows = []
    for side in sides:
        bars = [_count_bar(side.rows, side.row_share, longest=longest_rows)]
        bars += [_count_bar(side.groups[key], side.group_share[key], longest=longest_groups[key]) for key in keys]
        rows.append(BarRow(shortened(side.name), bars))
    header = ["", "rows", *map(shortened, keys)]
    return BarChart("Rows and identities on each side", header, rows, caption=counts.more_sides(split))


def _count_bar(count: int, share: float, *, longest: float) -> Bar:
    return Bar(_length(share, longest), text=counts.count_and_share(count, share))


def _labels_per_side(split: SplitCounts) -> BarChart:
    all_labels = counts.label_names(split)
    labels = all_labels[:MOST_LABELS]
    sides = split.sides[:MOST_SIDES]
    longest = max(_label_share(side, label) for side in sides for label in labels)
    rows = []
    for side in sides:
        bars = []
        for label in labels:
            share = _label_share(side, label)
            bars.append(Bar(_length(share, longest), percent(share), detail=counts.label_count(split, side, label)))
        rows.append(BarRow(shortened(side.name), bars))

    caption = "Share of the side's labelled rows, then rows"
    if split.keys:
        caption += " [and the blocks that they come from]"
    if len(all_labels) > len(labels):
        caption += f"; {counts.more_labels(len(all_labels) - len(labels))}"
    return BarChart("Labels on each side", ["", *map(shortened, labels)], rows, caption)


def _label_share(side: SideCounts, label: str) -> float:
    labelled_rows = sum(side.labels.values())
    if not labelled_rows:
        return 0
    return side.labels.get(label, 0) / labelled_rows


def _block_sizes(split: SplitCounts) -> BarChart:
    blocks = split.blocks
    longest = max(size["blocks"] for size in blocks.sizes)
    rows = []
    for size in blocks.sizes:
        bar = Bar(_length(size["blocks"], longest), text=f"{size['blocks']:,}")
        rows.append(BarRow(_size_range(size, largest_rows=blocks.largest_rows), [bar]))
    caption = f"The largest holds {percent(blocks.largest_rows, split.rows)} of all rows."
    return BarChart("Block sizes", ["rows", "blocks"], rows, caption)


def _size_range(size: dict[str, int], *, largest_rows: int) -> str:
    """Name one bar of the histogram of block sizes, with a single number where the size is known exactly."""
    low = size["min_rows"]
    high = min(size["max_rows"], largest_rows)
    is_the_largest_alone = high == largest_rows and size["blocks"] == 1
    if low == high or is_the_largest_alone:
        return f"{high:,}"
    return f"{low:,}–{high:,}"


def _length(value: float, longest: float) -> float:
    if not value:
        return 0
    return max(100 * (value / longest), _SHORTEST_BAR)


def overlap_matrix(finding: Finding, split: SplitCounts, *, where: str) -> Matrix:
    """Set sides against sides, to show how many of one key's identities each pair shares."""
    key = finding.key or ""
    overlap = _Overlap(finding)
    sides = _worst_sides(finding, split)
    rows = []
    for side in sides:
        cells = []
        for other in sides:
            if other.name == side.name:
                cells.append(MatrixCell(f"({side.groups[key]:,})", css_class="own"))
            else:
                cells.append(overlap.cell(side, other))
        rows.append(MatrixRow(shortened(side.name), cells))

    notes = ["In brackets, the side's own total."]
    if not all(overlap.shared_by(side, other) for side, other in combinations(sides, 2)):
        notes.append(overlap.blank_meaning)
    if len(sides) < len(split.sides):
        notes.append(f"The worst {len(sides)} of {len(split.sides):,} sides.")
    header = ["", *(row.heading for row in rows)]
    return Matrix(f"Shared {shortened(key)} values{where}", header, rows, caption=" ".join(notes))


def _worst_sides(finding: Finding, split: SplitCounts) -> list[SideCounts]:
    """Choose the sides that share the most, and return them in the split's order."""
    worst_first = [name for pair in finding.pairs for name in pair.sides]
    worst_first += [side.name for side in split.sides]
    chosen = list(dict.fromkeys(worst_first))[:MOST_SIDES]
    return [side for side in split.sides if side.name in chosen]


class _Overlap:
    """How many identities each pair of sides shares, as far as a finding says."""

    def __init__(self, finding: Finding) -> None:
        self._shared = {frozenset(pair.sides): pair.identities for pair in finding.pairs}
        self._most = max(self._shared.values())
        if len(finding.pairs) < MAX_PAIRS:
            self._blank = "–"
            self.blank_meaning = "A dash: none, apart from what is allowed or waived."
        else:  # a full list says nothing of the pairs that it lacks
            self._blank = "?"
            self.blank_meaning = f"A question mark: not among the {MAX_PAIRS} worst pairs."

    def shared_by(self, side: SideCounts, other: SideCounts) -> int:
        return self._shared.get(frozenset((side.name, other.name)), 0)

    def cell(self, side: SideCounts, other: SideCounts) -> MatrixCell:
        shared = self.shared_by(side, other)
        if not shared:
            return MatrixCell(self._blank)
        return MatrixCell(f"{shared:,}", css_class=f"shade-{ceil(_SHADES * shared / self._most)}")
