"""A result as a page to hand on, which Markdown and HTML draw.

A terminal is read from the bottom, so there a report ends with its verdict. A page starts with it, and goes on to
the methods. As HTML it also has charts. Each is a table that the style sheet turns into a picture, with every
figure written out, so none depends on colour or on a script.
"""

import os
import time
from collections.abc import Iterator
from math import ceil

from groupaudit import __version__
from groupaudit.errors import AuditError
from groupaudit.model.findings import KEY_OVERLAPS, MAX_PAIRS, Finding, LeakingBlock, SplitCounts
from groupaudit.model.names import without_repeats
from groupaudit.output.document import Banner, Block, Grid, Section, Span, Text, paragraph, soft
from groupaudit.output.result import BADGES, Failure, Result
from groupaudit.output.results.counts import counts
from groupaudit.output.results.facts import MOST_SIDES, facts_table, joined
from groupaudit.output.results.methods import audit_methods
from groupaudit.output.results.report import Audited, Audits, Report, each_audit
from groupaudit.wording import counted, shortened

_SHADES = 4
"""The style sheet has this many shades for the cells of a matrix."""
_MOST_LANES = 10


Page = Iterator[Block | Banner]


def page(result: Result, format: str) -> Page:
    """Give the blocks of a result's page.

    The format `summary` is for CI. It has no methods, and of a passing audit among several only a line.
    """
    if isinstance(result, Audits):
        yield Banner("groupaudit", result.badge, paragraph(f"{result.tally}.", result.overview()))
        for audit in each_audit(result):
            if format != "summary" or not audit:
                yield from audit_page(audit, audit.name or "", format)
    elif isinstance(result, Report | Failure):
        yield from audit_page(result, "groupaudit", format)
    else:
        yield from filter(None, result.page(format))
    if isinstance(result, Audited):
        yield _origin(result)


def audit_page(audit: Report | Failure, name: str, format: str) -> Page:
    """Give an audit's banner, and then its parts. In HTML, each section within a part is a card."""
    if isinstance(audit, Failure):
        yield Banner(name, BADGES["error"], paragraph(audit.message))
        return
    opening = f"{audit.tally}."
    if audit.interpretation.claim:
        opening += f" The claim: {joined(audit.interpretation.claim)}."
    allowances = joined(audit.interpretation.allowances)
    notes = [allowances and f"May overlap: {allowances}.", audit.narrower_claim, audit.not_proved]
    yield Banner(name, audit.badge, paragraph(opening, *audit.status_section().blocks, *map(soft, notes)))

    parts = [
        Section("Where it leaks", *_leak_charts(audit)) if format == "html" else "",
        Section("Findings", *audit.finding_sections()),
        Section("Counts", *counts(audit.splits, audit.errors, format)),
        Section("What was read", paragraph(facts_table(audit.facts()))),
        Section("Methods", paragraph(" ".join(audit_methods(audit)))) if format != "summary" else "",
    ]
    yield from filter(None, parts)


def _origin(result: Audited) -> Text:
    """Say when and how a report was made. A reproducible build sets the time with SOURCE_DATE_EPOCH."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = time.gmtime(int(fixed) if fixed else result.made_at)
    except (ValueError, OverflowError, OSError):
        raise AuditError("SOURCE_DATE_EPOCH is not a whole number of seconds", "Mend it, or unset it.") from None
    sentence = f"Made on {time.strftime('%Y-%m-%d at %H:%M', moment)} UTC by groupaudit {__version__}"
    if not result.command:
        return f"{sentence}."
    return [f"{sentence}, with ", Span(result.command, "code")]


def _leak_charts(report: Report) -> Iterator[Section]:
    """Chart each key's overlap in the first split where it leaks, and then the block of the worst leak."""
    splits = {split.name: split for split in report.splits}
    for finding, _, _ in report.shown_findings():
        if finding.rule in KEY_OVERLAPS and finding.severity == "error":
            yield _overlap_matrix(finding, splits[finding.split or ""], report.in_split(finding.split))
        if any(example.is_picture for example in finding.examples):
            yield _pictures(finding, report.in_split(finding.split))
    block = report.find_leaking_block()
    if block:
        yield _leaking_block(block, splits[block.split], report.in_split(block.split))


def _pictures(finding: Finding, where: str) -> Section:
    """Show the two pictures of each pair side by side."""
    from groupaudit.near.pictures import as_data_url

    cells = [
        Span(f"{example.side}: {shortened(example.identity or '')}", "picture", detail=as_data_url(example.identity))
        for example in finding.examples
    ]
    return Section(f"Near-copies{where}", Grid([], list(zip(cells[::2], cells[1::2], strict=True))))


def _overlap_matrix(finding: Finding, split: SplitCounts, where: str) -> Section:
    """Set the sides that share the most against each other, to show how many identities each pair shares."""
    key = finding.key or ""
    shared = {frozenset(pair.sides): pair.identities for pair in finding.pairs}
    totals = {side.name: side.groups[key] for side in split.sides}
    worst_first = [side for pair in finding.pairs for side in pair.sides]
    worst = without_repeats([*worst_first, *totals])[:MOST_SIDES]
    sides = [side for side in totals if side in worst]
    blank = "–" if len(shared) < MAX_PAIRS else "?"  # a full list says nothing of the pairs that it lacks

    def cell(side: str, other: str) -> Span:
        if side == other:
            return Span(f"({totals[side]:,})", "own")
        count = shared.get(frozenset((side, other)), 0)
        shade = ceil(_SHADES * count / max(shared.values()))
        return Span(f"{count:,}" if count else blank, f"shade-{shade}")

    rows: list[list[Text]] = [[shortened(side), *(cell(side, other) for other in sides)] for side in sides]
    caption = "In brackets, the side's own total. Allowed or waived overlap is not counted."
    if len(sides) < len(totals):
        caption += f" The worst {len(sides)} of {len(totals):,} sides."
    matrix = Grid(["", *map(shortened, sides)], rows, kind="matrix")
    return Section(f"Shared {shortened(key)} values{where}", matrix, soft(caption))


def _leaking_block(block: LeakingBlock, split: SplitCounts, where: str) -> Section:
    """Give each identity a line and each side a lane, so that a leak is a bar from one lane to another."""
    reached = without_repeats(side for node in block.nodes for side in node.sides)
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
