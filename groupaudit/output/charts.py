"""The HTML report's charts. Every figure is written out beside its mark, so none depends on colour or on a script."""

from collections.abc import Iterable, Sequence
from html import escape as escape_markup
from itertools import combinations
from math import ceil

from groupaudit.model.findings import MAX_PAIRS, Finding, LeakingBlock, Node, SplitCounts
from groupaudit.output import summary
from groupaudit.output.terminal import visible
from groupaudit.wording import counted, percent

_SHADES = 4
"""A finding lists only this many pairs, so a full list says nothing of the pairs that it lacks."""
_DRAWN_SIDES, _ROW, _NAME_CHARS, _CHAR = 10, 34, 26, 7.5


def escape(text: str) -> str:
    return escape_markup(visible(text))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], kind: str) -> str:
    """From cells that are already markup. The first of each row is its heading."""
    head = "".join(f'<th scope="col">{cell}</th>' if cell else "<td></td>" for cell in header)
    body = "\n".join(
        f'<tr><th scope="row">{first}</th>{"".join(f"<td>{cell}</td>" for cell in rest)}</tr>' for first, *rest in rows
    )
    return _scrolling(f'<table class="{kind}"><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>')


def figure(title: str, content: str, caption: str = "") -> str:
    note = f'<p class="note">{escape(caption)}</p>' * bool(caption)
    return f"<figure><figcaption>{escape(title)}</figcaption>\n{content}{note}</figure>"


def rows_per_side(split: SplitCounts) -> str:
    (header, *rows), caption = summary.counts_table(split, most_labels=0)
    shares = [
        [side.row_share, *(side.group_share[key.name] for key in split.keys)] for side in split.sides[: len(rows)]
    ]
    longest = [max(column) or 1 for column in zip(*shares, strict=True)]
    body = [
        [escape(name), *(_bar(share / most, text) for share, most, text in zip(own, longest, cells, strict=True))]
        for (name, *cells), own in zip(rows, shares, strict=True)
    ]
    rest = "; ".join(note for note in caption.split("; ") if "label" not in note)
    return figure("Rows and identities on each side", table(list(map(escape, header)), body, "bars"), rest)


def labels_per_side(split: SplitCounts) -> str:
    if not (names := summary.label_names(split)):
        return ""
    shown, sides = names[: summary.MOST_LABELS], split.sides[: summary.MOST_SIDES]
    shares = [[side.labels.get(name, 0) / (sum(side.labels.values()) or 1) for name in shown] for side in sides]
    longest = max(map(max, shares)) or 1
    body = []
    for side, own in zip(sides, shares, strict=True):
        counts = [
            f"{side.labels.get(name, 0):,}" + f" [{side.label_blocks.get(name, 0):,}]" * bool(split.keys)
            for name in shown
        ]
        bars = [_bar(share / longest, percent(share), count) for share, count in zip(own, counts, strict=True)]
        body.append([escape(side.name), *bars])
    caption = "Share of the side's labelled rows, then rows" + " [and the blocks that they come from]" * bool(
        split.keys
    )
    caption += f"; {counted(len(names) - len(shown), 'more label')} in --format json" * (len(names) > len(shown))
    return figure("Labels on each side", table(["", *map(escape, shown)], body, "bars labels"), caption)


def block_sizes(split: SplitCounts) -> str:
    if not split.keys:
        return ""
    most, body = max(each["blocks"] for each in split.blocks.sizes), []
    for each in split.blocks.sizes:
        low, high = each["min_rows"], min(each["max_rows"], split.blocks.largest_rows)
        exact = low == high or (high == split.blocks.largest_rows and each["blocks"] == 1)
        span = f"{high:,}" if exact else f"{low:,}–{high:,}"
        body.append([span, _bar(each["blocks"] / most, f"{each['blocks']:,}")])
    caption = (
        "A block is the rows that shared identities connect. "
        f"The largest holds {percent(split.blocks.largest_rows, split.rows)} of all rows."
    )
    return figure("Block sizes", table(["rows", "blocks"], body, "bars"), caption)


def overlap_matrix(finding: Finding, split: SplitCounts, where: str) -> str:
    """Sides against sides: how many of one key's identities each pair shares."""
    key, shared = finding.key or "", {frozenset(pair.sides): pair.identities for pair in finding.pairs}
    worst_first = [*(name for pair in finding.pairs for name in pair.sides), *(side.name for side in split.sides)]
    chosen = list(dict.fromkeys(worst_first))[: summary.MOST_SIDES]
    sides, most = [side for side in split.sides if side.name in chosen], max(shared.values())
    complete = len(finding.pairs) < MAX_PAIRS

    def cell(a: str, b: str, own: int) -> str:
        if a == b:
            return f'<span class="own">({own:,})</span>'
        if count := shared.get(frozenset((a, b))):
            return f'<span class="shade-{ceil(_SHADES * count / most)}">{count:,}</span>'
        return "<span>–</span>" if complete else "<span>?</span>"

    body = [[escape(a.name), *(cell(a.name, b.name, a.groups[key]) for b in sides)] for a in sides]
    notes = ["In brackets, the side's own total."]
    if any(frozenset((a.name, b.name)) not in shared for a, b in combinations(sides, 2)):
        unknown = f"A question mark: not among the {MAX_PAIRS} worst pairs."
        notes.append("A dash: none, apart from what is allowed or waived." if complete else unknown)
    if len(sides) < len(split.sides):
        notes.append(f"The worst {len(sides)} of {len(split.sides):,} sides.")
    header = ["", *(escape(side.name) for side in sides)]
    return figure(f"Shared {key} values{where}", table(header, body, "matrix"), " ".join(notes))


def leaking_block(block: LeakingBlock, split: SplitCounts, where: str) -> str:
    """A line for each identity and a column for each side, so that a leak is a bar from one column to another."""
    present = list(dict.fromkeys(side for node in block.nodes for side in node.sides))
    sides = [side.name for side in split.sides if side.name in present[:_DRAWN_SIDES]]
    names = [visible(f"{node.key} {node.identity or f'#{number}'}") for number, node in enumerate(block.nodes, 1)]
    left, step = 64 if block.links else 0, 76 if len(sides) <= 4 else 56
    start = left + 20 + round(_CHAR * min(max(map(len, names)), _NAME_CHARS)) + step // 2
    columns = {side: start + number * step for number, side in enumerate(sides)}
    end = start + step * len(sides) - step // 2
    width, height = end + 44, _ROW * (len(names) + 1)

    def y(node: int) -> int:
        return _ROW * (node + 1) + _ROW // 2

    parts = []
    for side, x in columns.items():
        parts.append(f'<rect class="lane" x="{x - step // 2 + 3}" width="{step - 6}" height="{height}" rx="8"/>')
        parts.append(_text(x, _ROW // 2, visible(side), "side", step // 7))
    for a, b in block.links:
        reach = left - 12 - 62 * (b - a) // len(names)
        parts.append(f'<path class="link" d="M{left} {y(a)}C{reach} {y(a)} {reach} {y(b)} {left} {y(b)}"/>')
    for number, (node, name) in enumerate(zip(block.nodes, names, strict=True)):
        parts.append(f'<g class="{"leaks" if node.leaks else "holds"}">')
        parts += [f'<circle cx="{left}" cy="{y(number)}" r="3"/>'] * bool(block.links)
        parts.append(_text(left + 10 * bool(left), y(number), name, "name", _NAME_CHARS))
        parts += [_node(node, columns, y(number)), _text(end + 6, y(number), "leak" * node.leaks, "name", 4), "</g>"]
    described = "; ".join(
        f"{name}: {', '.join(counted(rows, f'{side} row') for side, rows in node.sides.items() if side in columns)}"
        for name, node in zip(names, block.nodes, strict=True)
    )
    drawing = (
        f'<svg class="block{" wide" * (len(sides) > 4)}" role="img" aria-label="{escape(described)}" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}">{"".join(parts)}</svg>'
    )
    caption = "The worst leak's identity and its rows on each side."
    if block.links:
        caption = (
            "The identities nearest the worst leak, and their rows on each side. An arc joins two that share a row."
        )
    caption += f" {counted(len(present) - len(sides), 'more side')} not drawn." * (len(present) > len(sides))
    return figure(f"A leaking block of {counted(block.rows, 'row')}{where}", _scrolling(drawing), caption)


def _node(node: Node, columns: dict[str, int], y: int) -> str:
    counts = {columns[side]: f"{rows:,}" for side, rows in node.sides.items() if side in columns}
    marks = [f'<path d="M{min(counts)} {y}H{max(counts)}"/>'] if len(counts) > 1 else []
    for x, count in counts.items():
        half = max(12, 4 * len(count) + 5)
        marks.append(f'<rect x="{x - half}" y="{y - 12}" width="{2 * half}" height="24" rx="12"/>')
        marks.append(_text(x, y, count, "count", len(count)))
    return "".join(marks)


def _text(x: int, y: int, text: str, kind: str, most: int) -> str:
    """SVG does not wrap, so long text loses its middle, and keeps the whole as a tooltip."""
    content = escape(text)
    if len(text) > most:
        content = f"<title>{content}</title>{escape(text[: most // 2])}…{escape(text[-((most - 1) // 2) :])}"
    return f'<text class="{kind}" x="{x}" y="{y}">{content}</text>' * bool(text)


def _bar(share: float, text: str, detail: str = "") -> str:
    length = max(100 * share, 1) if share else 0
    return (
        f"{escape(text)}{f' <small>{escape(detail)}</small>' * bool(detail)}"
        f'<svg class="bar" aria-hidden="true"><rect width="{length:.1f}%" height="100%" rx="2"/></svg>'
    )


def _scrolling(content: str) -> str:
    return f'<div class="scroll">{content}</div>'
