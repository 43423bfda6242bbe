"""Lay out text for a terminal or a log. Users' text must go through `visible` first."""

import re
from collections.abc import Iterable, Mapping, Sequence

from click import style, unstyle

_COLOURS = {"error": "red", "warning": "yellow", "waived": "cyan", "pass": "green"}
_COLUMN_GAP = "  "
_WORKFLOW_COMMAND = re.compile(r"^((?:\s|\x1b\[[0-9;]*m)*)::", re.MULTILINE)
"""GitHub's runner obeys a line that starts with `::`, even after spaces or colour codes."""


def visible(text: str) -> str:
    """Spell out control and invisible characters, and defuse what a CI runner would obey anywhere in a line."""
    if not text.isprintable():
        text = "".join(map(_spelt_out, text))
    return text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")


def _spelt_out(character: str) -> str:
    if character.isprintable():
        return character
    return character.encode("unicode_escape").decode()


def tint(text: str, kind: str) -> str:
    """Give text the colour of a severity, or of `pass`."""
    return style(text, fg=_COLOURS[kind], bold=True)


def dim(text: str) -> str:
    return style(text, dim=True)


def bold(text: str) -> str:
    return style(text, bold=True)


def width(text: str) -> int:
    """Return how many columns of a terminal the text takes."""
    text = unstyle(text)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def table(rows: Sequence[Sequence[str]], *, left: int = 1, header: bool = True, indent: str = "") -> list[str]:
    """Line cells up. The first `left` columns align left and the others right. An empty column takes no room."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = [indent + _aligned(row, widths, left=left) for row in rows]
    if header and lines:
        lines[0] = dim(lines[0])
    return lines


def _aligned(row: Sequence[str], widths: list[int], *, left: int) -> str:
    cells = []
    for position, (cell, column_width) in enumerate(zip(row, widths, strict=True)):
        padding = " " * (column_width - width(cell))
        if position < left:
            cells.append(cell + padding)
        else:
            cells.append(padding + cell)
    return _COLUMN_GAP.join(filter(None, cells)).rstrip()


def visible_cells(rows: Iterable[Iterable[str]]) -> list[list[str]]:
    return [[visible(cell) for cell in row] for row in rows]


def definitions(facts: Iterable[tuple[str, str]]) -> list[str]:
    """Line up names and what is said of them, from plain text."""
    rows = [[dim(visible(name)), visible(text)] for name, text in facts]
    return table(rows, left=2, header=False)


def section(title: str, header: list[str] | None, rows: Sequence[Sequence[str]], *, left: int = 1) -> list[str]:
    """Lay out a table of plain text under a title. With no rows, there are no lines at all."""
    if not rows:
        return []
    if header:
        rows = [header, *rows]
    return [bold(visible(title)), *table(visible_cells(rows), left=left, header=bool(header), indent="  ")]


def choices(commands: Mapping[str, str]) -> list[str]:
    """Number some commands, each below what it takes to be so."""
    lines = []
    for number, (command, meaning) in enumerate(commands.items(), start=1):
        lines += [f"  {number}  {visible(meaning)}".rstrip(), f"     {bold(visible(command))}"]
    return lines


def page(*paragraphs: Iterable[str]) -> str:
    """Join paragraphs of lines, leaving out the empty ones."""
    texts = ["\n".join(lines) for lines in paragraphs]
    text = "\n\n".join(filter(None, texts)) + "\n"
    return _WORKFLOW_COMMAND.sub(r"\1\\::", text)
