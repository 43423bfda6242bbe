"""The tables that count the rows, identities, labels and blocks of splits, with long values cut short."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from groupaudit.model.findings import Blocks, Finding, LabelCounts, SideCounts, SplitCounts
from groupaudit.model.names import without_repeats
from groupaudit.output.document import Grid, Section, Span, Text, more_in_json, soft
from groupaudit.output.reports.text import fits
from groupaudit.output.results.facts import MOST_SIDES
from groupaudit.wording import counted, percent, plural_of, shortened

MOST_LABELS = 6
_MOST_SPLITS = 3
"""With more splits than this, one table sums them all up."""
_MOST_SPLIT_ROWS = 12
_MOST_SIDE_COLUMNS = 6
_MOST_CLASSES = 10


def counts(splits: list[SplitCounts], errors: list[Finding], format: str = "text") -> Iterator[Section]:
    """Count each split, or sum them up if there are many. HTML then goes on to chart the first that fails."""
    if len(splits) > _MOST_SPLITS:
        failing = {finding.split for finding in errors}
        failing_first = sorted(splits, key=lambda split: split.name not in failing)
        yield _splits(splits if len(splits) <= _MOST_SPLIT_ROWS else failing_first, failing)
        splits = failing_first[:1] if format == "html" else []
    for split in splits:
        yield _sides(split, format)
        if split.labels and not split.has_one_plain_label:
            yield _labels(split)
        if format == "html" and split.keys:
            largest = f"The largest holds {percent(split.blocks.largest_rows, split.rows)} of all rows."
            yield Section("Block sizes", block_sizes(split.blocks), soft(largest))


def block_sizes(blocks: Blocks) -> Grid:
    """Tabulate how many blocks have 1, 2 to 3, 4 to 7, ... rows."""
    rows = []
    for size in blocks.sizes:
        span = f"{size['min_rows']:,} to {size['max_rows']:,}".removeprefix("1 to ")
        rows.append((span, Span(f"{size['blocks']:,}", "bar", size["blocks"])))
    return Grid(["rows", "blocks"], rows)


def _sides(split: SplitCounts, format: str) -> Section:
    """Count each side. A terminal gets as many labels as it has room for, since a wrapped table cannot be read."""
    all_labels = []
    if split.has_one_plain_label:  # any others have a table of their own
        totals = _totals(side.labels for side in split.sides)
        all_labels = sorted(totals)
        if len(all_labels) > MOST_LABELS:
            all_labels.sort(key=totals.__getitem__, reverse=True)
    labels = all_labels[:MOST_LABELS]
    while labels and format == "text" and not fits(_sides_table(split, labels)):
        labels.pop()

    title = f"{shortened(split.name)}: {counted(split.rows, 'row')}"
    notes = []
    if split.keys:
        title += f", {counted(split.blocks.count, 'block')} (largest {counted(split.blocks.largest_rows, 'row')})"
        if labels and split.people_key:
            notes.append(f"under a label: its rows{_about_people(split)}")
    sizes = [side.rows for side in split.sides[MOST_SIDES:]]
    if sizes:
        notes.append(f"and {counted(len(sizes), 'more side')} of {between(sizes, 'row')}")
    more = more_in_json("labels", all_labels, len(labels))
    return Section(title, _sides_table(split, labels), _what_a_block_is(split), soft("; ".join(notes)), more)


def _sides_table(split: SplitCounts, labels: list[str]) -> Grid:
    keys = [key.name for key in split.keys]
    rows = []
    for side in split.sides[:MOST_SIDES]:
        row = [side_title(side.name, side.identity), _bar(side.rows, side.row_share)]
        row += [_bar(side.groups[key], side.group_share[key]) for key in keys]
        for label in labels:
            count = side.labels.get(label, 0)
            share = count / max(sum(side.labels.values()), 1)
            row.append(
                Span(
                    f"{count:,}{_people(split.labels[0], side, label)}",
                    "bar",
                    share,
                    detail=f"{percent(share)} of side",
                )
            )
        rows.append(row)
    return Grid(["", "rows", *map(shortened, keys), *(f"label {shortened(label)}" for label in labels)], rows)


def _labels(split: SplitCounts) -> Section:
    """Give a line to each class and a column to each side. Of many classes, those with the most rows are shown."""
    sides = split.sides[:_MOST_SIDE_COLUMNS]
    rows: list[list[Text]] = []
    notes = [soft(f"rows (and their share of the side's rows that have that label){_about_people(split)}")]
    for label in split.labels:
        if label.quartiles:
            noun = split.noun(split.people_key) if label.quartiles_are_of_people else "row"
            title = f"{shortened(label.name)}: median (quartiles) of {plural_of(noun)}"
            rows.append([title, *(_median(label.quartiles.get(side.name)) for side in sides)])
        classes = label.classes
        notes.append(more_in_json(shortened(label.name), classes, _MOST_CLASSES))
        if len(classes) > _MOST_CLASSES:
            classes = [name for name, _ in _totals(label.rows.values()).most_common(_MOST_CLASSES)]
        for name in classes:
            row: list[Text] = [f"{shortened(label.name)}: {shortened(name)}"]
            for side in sides:
                count = label.rows[side.name].get(name, 0)
                row.append(_bar(count, count / max(label.labelled_rows[side.name], 1), _people(label, side, name)))
            rows.append(row)
        unlabelled = [side.rows - label.labelled_rows[side.name] for side in sides]
        if any(unlabelled):
            rows.append([f"{shortened(label.name)}: none", *(f"{count:,}" for count in unlabelled)])
    table = Grid(["", *(side_title(side.name, side.identity) for side in sides)], rows)
    return Section("labels", table, *notes, more_in_json("sides", split.sides, _MOST_SIDE_COLUMNS))


def _splits(splits: list[SplitCounts], failing: set[str | None]) -> Section:
    """Give a line to each of the first few splits, with the shares of its rows and of its first key on each side."""
    shown = splits[:_MOST_SPLIT_ROWS]
    sides = without_repeats(side.name for split in shown for side in split.sides)[:_MOST_SIDE_COLUMNS]
    key = shown[0].keys[0].name if shown[0].keys else None

    def size(side: SideCounts) -> str:
        key_share = f", {percent(side.group_share[key])}" if key else ""
        return f"{side.rows:,} ({percent(side.row_share)}{key_share})"

    rows = []
    for split in shown:
        sizes = {side.name: size(side) for side in split.sides}
        outcome = "FAIL" if split.name in failing else "pass"
        rows.append(
            [shortened(split.name), *(sizes.get(side, "-") for side in sides), f"{split.blocks.count:,}", outcome]
        )

    caption = f"rows (share of rows, share of {shortened(key)})" if key else "rows (share of rows)"
    more = more_in_json("splits", splits, _MOST_SPLIT_ROWS)
    table = Grid(["", *map(shortened, sides), "blocks", ""], rows)
    return Section(counted(len(splits), "split"), table, _what_a_block_is(shown[0]), soft(caption), more)


def _what_a_block_is(split: SplitCounts) -> Text:
    linking = [key for key in split.keys if key.claim == "apart"] or split.keys
    keys = " or ".join(shortened(key.name) for key in linking)
    return keys and soft(f"a block is a group of rows linked by sharing the same {keys}")


def side_title(name: str, identity: str | None) -> str:
    """Name a side. A fold that leaves one identity out goes by that identity."""
    if identity is None or identity.lower() == name:
        return shortened(identity or name)
    return f"{shortened(identity)} (fold {shortened(name)})"


def _people(label: LabelCounts, side: SideCounts, name: str) -> str:
    return f" [{label.people[side.name].get(name, 0):,}]" if label.people else ""


def _about_people(split: SplitCounts) -> str:
    return f" [and how many {plural_of(split.noun(split.people_key))} they come from]" if split.people_key else ""


def _median(quartiles: list[float] | None) -> str:
    if not quartiles:
        return "none"
    lower, median, upper = (np.format_float_positional(own, 4, fractional=False, trim="-") for own in quartiles)
    return f"{median} ({lower} to {upper})"


def _bar(count: int, share: float, further: str = "") -> Text:
    return Span(f"{count:,} ({percent(share)}){further}", "bar", share)


def _totals(sides: Iterable[Mapping[str, int]]) -> Counter[str]:
    """Add up the rows of each class over the sides."""
    totals: Counter[str] = Counter()
    for rows in sides:
        totals.update(rows)
    return totals


def between(counts: list[int], noun: str) -> str:
    """Give the range of some counts, as in "3 to 5 rows"."""
    most = counted(max(counts), noun)
    return most if min(counts) == max(counts) else f"{min(counts):,} to {most}"
