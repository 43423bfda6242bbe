"""The table that describes each side by its labels: a line for each class, and a column for each side."""

from collections import Counter

from groupaudit.model.findings import LabelCounts, SplitCounts
from groupaudit.output.counts import CountsTable, count_and_share
from groupaudit.wording import counted, shortened

_MOST_SIDES = 6
_MOST_CLASSES = 10


def label_table(split: SplitCounts) -> CountsTable | None:
    """Give the table. There is none for one label of plain classes, which fits beside the other counts."""
    if not split.labels or split.has_one_plain_label:
        return None
    sides = [side.name for side in split.sides[:_MOST_SIDES]]
    rows = []
    left_out = []
    if len(split.sides) > len(sides):
        left_out.append(counted(len(split.sides) - len(sides), "more side"))
    for label in split.labels:
        classes = _shown_classes(label)
        rows += [_line(label, name, sides) for name in classes]
        if len(label.classes) > len(classes):
            left_out.append(f"{len(label.classes) - len(classes):,} more of {shortened(label.name)}")
        unlabelled = [side.rows - label.labelled_rows[side.name] for side in split.sides[:_MOST_SIDES]]
        if any(unlabelled):
            rows.append([f"{shortened(label.name)}: none", *(f"{count:,}" for count in unlabelled)])

    caption = "rows, and their share of the side's rows that have that label"
    if left_out:
        caption += f"; {', '.join(left_out)} in --format json"
    return CountsTable("labels", header=["", *map(shortened, sides)], rows=rows, caption=caption)


def _shown_classes(label: LabelCounts) -> list[str]:
    """Give the classes in their own order, or the commonest if there are too many."""
    if len(label.classes) <= _MOST_CLASSES:
        return label.classes
    totals: Counter[str] = Counter()
    for rows in label.rows.values():
        totals.update(rows)
    return [name for name, _ in totals.most_common(_MOST_CLASSES)]


def _line(label: LabelCounts, name: str, sides: list[str]) -> list[str]:
    cells = [f"{shortened(label.name)}: {shortened(name)}"]
    for side in sides:
        rows = label.rows[side].get(name, 0)
        cells.append(count_and_share(rows, rows / max(label.labelled_rows[side], 1)))
    return cells
