"""The charts of where a split leaks. Each is a table, which the style sheet turns into a picture.

Every figure is written out, so none depends on colour or on a script.
"""

from collections.abc import Iterator
from math import ceil

from groupaudit.model.findings import KEY_OVERLAPS, MAX_PAIRS, Finding, LeakingBlock, SplitCounts
from groupaudit.output.document import Grid, Section, Span, Text, soft
from groupaudit.output.results.facts import MOST_SIDES
from groupaudit.output.results.report import Report
from groupaudit.wording import counted, shortened

_SHADES = 4
"""The style sheet has this many shades for the cells of a matrix."""
_MOST_LANES = 10


def leak_charts(report: Report) -> Iterator[Section]:
    """Chart each key's overlap in the first split where it leaks, and then the block of the worst leak."""
    splits = {split.name: split for split in report.splits}
    for finding, _, _ in report.shown_findings():
        if finding.rule in KEY_OVERLAPS and finding.severity == "error":
            yield _overlap_matrix(finding, splits[finding.split or ""], report.in_split(finding.split))
    block = report.leaking_block
    if block:
        yield _leaking_block(block, splits[block.split], report.in_split(block.split))


def _overlap_matrix(finding: Finding, split: SplitCounts, where: str) -> Section:
    """Set the sides that share the most against each other, to show how many identities each pair shares."""
    key = finding.key or ""
    shared = {frozenset(pair.sides): pair.identities for pair in finding.pairs}
    totals = {side.name: side.groups[key] for side in split.sides}
    worst_first = [side for pair in finding.pairs for side in pair.sides]
    worst = list(dict.fromkeys([*worst_first, *totals]))[:MOST_SIDES]
    sides = [side for side in totals if side in worst]
    blank = "–" if len(shared) < MAX_PAIRS else "?"  # a full list says nothing of the pairs that it lacks

    def cell(side: str, other: str) -> Span:
        if side == other:
            return Span(f"({totals[side]:,})", "own")
        count = shared.get(frozenset((side, other)), 0)
        shade = ceil(_SHADES * count / max(shared.values()))
        return Span(f"{count:,}" if count else blank, f"shade-{shade}")

    rows: list[list[Text]] = [[shortened(side), *(cell(side, other) for other in sides)] for side in sides]
    caption = "In brackets, the side's own total. What is allowed or waived is not counted."
    if len(sides) < len(totals):
        caption += f" The worst {len(sides)} of {len(totals):,} sides."
    matrix = Grid(["", *map(shortened, sides)], rows, kind="matrix")
    return Section(f"Shared {shortened(key)} values{where}", matrix, soft(caption))


def _leaking_block(block: LeakingBlock, split: SplitCounts, where: str) -> Section:
    """Give each identity a line and each side a lane, so that a leak is a bar from one lane to another."""
    reached = list(dict.fromkeys(side for node in block.nodes for side in node.sides))
    sides = [side.name for side in split.sides if side.name in reached[:_MOST_LANES]]
    rows = []
    for number, node in enumerate(block.nodes, start=1):
        identity = shortened(node.identity or f"#{number}")
        lanes = [Span(f"{node.sides[side]:,}", "pill") if side in node.sides else "" for side in sides]
        rows.append([f"{shortened(node.key)} {identity}", *lanes, Span("leak", "leak") if node.leaks else ""])

    caption = (
        "The identities nearest the worst leak, and their rows on each side. An arc joins any two that share a row. "
        "A block is a group of rows linked by shared identities."
    )
    if len(sides) < len(reached):
        caption += f" {counted(len(reached) - len(sides), 'more side')} not drawn."
    drawing = Grid(["", *map(shortened, sides), ""], rows, kind="block", links=block.links)
    return Section(f"A leaking block of {counted(block.rows, 'row')}{where}", drawing, soft(caption))
