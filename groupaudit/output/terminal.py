"""Lay out text for a terminal or a log. Users' text goes through `visible` first, and is never cut."""

import re
from collections.abc import Iterable, Sequence

from click import style, unstyle

COLOURS = {"error": "red", "warning": "yellow", "waived": "cyan", "pass": "green"}


def visible(text: str) -> str:
    """Spell out control and invisible characters, and defuse what a CI runner would obey."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
    return text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")


def tint(text: str, kind: str) -> str:
    return style(text, fg=COLOURS[kind], bold=True)


def dim(text: str) -> str:
    return style(text, dim=True)


def bold(text: str) -> str:
    return style(text, bold=True)


def width(text: str) -> int:
    text = unstyle(text)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def table(rows: Sequence[Sequence[str]], *, left: int = 1, header: bool = True, indent: str = "") -> list[str]:
    """The first `left` columns align left, and the others right. An empty column takes no room."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        padding = [" " * (wanted - width(cell)) for cell, wanted in zip(row, widths, strict=True)]
        cells = [cell + pad if n < left else pad + cell for n, (cell, pad) in enumerate(zip(row, padding, strict=True))]
        lines.append(indent + "  ".join(filter(None, cells)).rstrip())
    return [dim(lines[0]), *lines[1:]] if header and lines else lines


def section(title: str, header: list[str] | None, rows: Sequence[Sequence[str]], *, left: int = 1) -> list[str]:
    """A titled table of plain text. Nothing, if it has no rows."""
    cells = [list(map(visible, row)) for row in [*[header or []] * bool(header), *rows]]
    return [bold(visible(title)), *table(cells, left=left, header=bool(header), indent="  ")] if rows else []


def page(*paragraphs: Iterable[str]) -> str:
    text = "\n\n".join(filter(None, map("\n".join, paragraphs))) + "\n"
    return re.sub(r"(?m)^((?:\s|\x1b\[[0-9;]*m)*)::", r"\1\\::", text) if "::" in text else text
