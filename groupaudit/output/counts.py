"""The tables of counts in the reports for people. They are plain text, with long values cut short."""

from collections import Counter
from typing import NamedTuple

from groupaudit.model.findings import SideCounts, SplitCounts
from groupaudit.output.report import Report
from groupaudit.output.summary import MOST_LABELS, MOST_SIDES
from groupaudit.wording import counted, percent, shortened

_MOST_SPLIT_ROWS = 12
_MOST_SIDE_COLUMNS = 6


class CountsTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    caption: str
    legend: str = ""
    """What a block is, if the table or its title counts blocks."""


def headline(split: SplitCounts) -> str:
    """Give a split's size in rows and blocks."""
    rows = counted(split.rows, "row")
    if not split.keys:
        return rows
    return f"{rows}, {counted(split.blocks.count, 'block')} (largest {counted(split.blocks.largest_rows, 'row')})"


def what_a_block_is(split: SplitCounts) -> str:
    if not split.keys:
        return ""
    linking = [key for key in split.keys if key.claim == "apart"] or split.keys
    return (
        f"a block is a group of rows linked by sharing the same {' or '.join(shortened(key.name) for key in linking)}"
    )


def split_title(split: SplitCounts) -> str:
    return f"{shortened(split.name)}: {headline(split)}"


def sides_table(split: SplitCounts, *, most_labels: int = MOST_LABELS) -> CountsTable:
    """Tabulate the rows, identities and labels on each side of one split."""
    labels = label_names(split)
    shown_labels = labels[:most_labels]
    header = ["", "rows"]
    header += [shortened(key.name) for key in split.keys]
    header += [f"label {shortened(label)}" for label in shown_labels]
    rows = [_side_row(split, side, shown_labels) for side in split.sides[:MOST_SIDES]]

    notes = [more_sides(split), more_labels(len(labels) - len(shown_labels))]
    if shown_labels and split.keys:
        notes.insert(0, "under a label: its rows [and how many blocks they come from]")
    return CountsTable(
        split_title(split), header, rows, caption="; ".join(filter(None, notes)), legend=what_a_block_is(split)
    )


def _side_row(split: SplitCounts, side: SideCounts, labels: list[str]) -> list[str]:
    return [
        shortened(side.name),
        count_and_share(side.rows, side.row_share),
        *(count_and_share(side.groups[key.name], side.group_share[key.name]) for key in split.keys),
        *(label_count(split, side, label) for label in labels),
    ]


def count_and_share(count: int, share: float) -> str:
    return f"{count:,} ({percent(share)})"


def label_count(split: SplitCounts, side: SideCounts, label: str) -> str:
    """Give a label's rows on one side, and in brackets the blocks that they come from."""
    text = f"{side.labels.get(label, 0):,}"
    if split.keys:
        text += f" [{side.label_blocks.get(label, 0):,}]"
    return text


def label_names(split: SplitCounts) -> list[str]:
    """Return the labels in order, or commonest first if there are too many to show.

    Any but one label of plain classes have a table of their own.
    """
    if not split.has_one_plain_label:
        return []
    rows_by_label: Counter[str] = Counter()
    for side in split.sides:
        rows_by_label.update(side.labels)
    labels = sorted(rows_by_label)
    if len(labels) > MOST_LABELS:
        labels.sort(key=rows_by_label.__getitem__, reverse=True)
    return labels


def more_sides(split: SplitCounts) -> str:
    """Describe the sides that a table has no room for, if there are any."""
    sizes = [side.rows for side in split.sides[MOST_SIDES:]]
    if not sizes:
        return ""
    span = f"{min(sizes):,}"
    if max(sizes) > min(sizes):
        span += f" to {max(sizes):,}"
    return f"and {counted(len(sizes), 'more side')} of {span} rows"


def more_labels(left_out: int) -> str:
    """Say where to find the labels that a table has no room for, if there are any."""
    if not left_out:
        return ""
    return f"{counted(left_out, 'more label')} in --format json"


def failing_first(report: Report) -> list[SplitCounts]:
    failing = _failing_names(report)
    return sorted(report.splits, key=lambda split: split.name not in failing)


def _failing_names(report: Report) -> set[str | None]:
    return {finding.split for finding in report.errors}


def splits_table(report: Report) -> CountsTable:
    """Tabulate many splits with a row for each. If not all of them fit, the failing ones come first."""
    shown = report.splits
    if len(shown) > _MOST_SPLIT_ROWS:
        shown = failing_first(report)[:_MOST_SPLIT_ROWS]
    side_names = list(dict.fromkeys(side.name for split in shown for side in split.sides))[:_MOST_SIDE_COLUMNS]
    first_key = next((key.name for key in shown[0].keys), None)
    failing = _failing_names(report)

    rows = []
    for split in shown:
        sizes = {side.name: _side_size(side, first_key) for side in split.sides}
        cells = [sizes.get(name, "-") for name in side_names]
        outcome = "FAIL" if split.name in failing else "pass"
        rows.append([shortened(split.name), *cells, f"{split.blocks.count:,}", outcome])

    return CountsTable(
        title=counted(len(report.splits), "split"),
        header=["", *map(shortened, side_names), "blocks", ""],
        rows=rows,
        caption=_splits_caption(first_key, left_out=len(report.splits) - len(shown)),
        legend=what_a_block_is(shown[0]),
    )


def _side_size(side: SideCounts, key: str | None) -> str:
    shares = percent(side.row_share)
    if key:
        shares += f", {percent(side.group_share[key])}"
    return f"{side.rows:,} ({shares})"


def _splits_caption(key: str | None, *, left_out: int) -> str:
    shares = "share of rows"
    if key:
        shares += f", share of {shortened(key)}"
    caption = f"rows ({shares})"
    if left_out:
        caption += f"; {left_out:,} more splits in --format json"
    return caption
