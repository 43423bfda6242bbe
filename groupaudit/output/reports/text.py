"""Draw a document for a terminal or a log."""

import re
from shutil import get_terminal_size

from click import style, unstyle

from groupaudit.output.document import Block, Chart, Document, Grid, Section, Text, visible
from groupaudit.output.result import Result

_COLOURS = {"error": "red", "unknown": "red", "warning": "yellow", "waived": "cyan", "pass": "green"}
_USUAL_TERMINAL = (120, 0)
"""The columns and lines to assume when the output is not a terminal."""
_WORKFLOW_COMMAND = re.compile(r"^((?:\s|\x1b\[[0-9;]*m)*)::", re.MULTILINE)
"""GitHub's runner obeys a line that starts with `::`, even after spaces or colour codes."""


def render(result: Result) -> str:
    return draw(result.document())


def draw(document: Document) -> str:
    """Make a paragraph of each block that is not empty, with colour codes."""
    paragraphs = ["\n".join(lines_of(block)) for block in document if block]
    return _WORKFLOW_COMMAND.sub(r"\1\\::", "\n\n".join(paragraphs) + "\n")


def fits(table: Grid) -> bool:
    """Say whether the terminal is wide enough for a table that stands below a title."""
    header = lines_of(table)[0]
    return _width(f"  {header}") <= get_terminal_size(_USUAL_TERMINAL).columns


def lines_of(block: Block) -> list[str]:
    if isinstance(block, Grid):
        return _table(block)
    if not isinstance(block, Section):
        return [] if isinstance(block, Chart) else [_inline(block)]
    body = [line for part in block.blocks for line in lines_of(part)]
    if not block.title:
        return body
    title = style(_inline(block.title), bold=True)
    if block.runs_in:
        title += f"  {body.pop(0)}"
    return [title, *(f"  {line}" for line in body)]


def _inline(text: Text) -> str:
    if isinstance(text, str):
        return visible(text)
    if isinstance(text, list):
        return "".join(map(_inline, text))
    shown = visible(text.text)
    if text.style == "bar":
        return shown
    if text.style == "soft":
        return style(shown, dim=True)
    return style(shown, fg=_COLOURS.get(text.style), bold=True)


def _table(table: Grid) -> list[str]:
    """Line the cells up. An empty column takes no room."""
    has_header = table.header and table.kind != "examples"
    rows = [table.header, *table.rows] if has_header else table.rows
    columns = []
    for position, column in enumerate(zip(*rows, strict=True)):
        cells = list(map(_inline, column))
        room = max(map(_width, cells))
        pad = str.rjust if has_header and position >= table.left else str.ljust
        if room:
            columns.append([pad(cell, len(cell) + room - _width(cell)) for cell in cells])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if has_header:
        lines[0] = style(lines[0], dim=True)
    return lines


def _width(text: str) -> int:
    """Return how many columns of a terminal the text takes."""
    text = unstyle(text)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
