"""Draw a page in Markdown, for a pull request, a step summary or a paper's appendix."""

import re
from collections.abc import Iterator

from groupaudit.output.document import Banner, Block, Chart, Grid, Section, Text, visible
from groupaudit.output.reports.page import page
from groupaudit.output.result import Result
from groupaudit.wording import counted

_MOST_BYTES = 1_000_000
"""GitHub drops a step summary of over 1 MiB."""
_BEFORE_MARKUP = re.compile(
    r"""(?= [\\`*\[\]<>|~&$#{}]
      | (?<![^\W_])_ | _(?![^\W_])               # inside a word, an underscore is plain
      | :(?![ \d]|$) | (?<![a-z]):$              # links, emoji and workflow commands
      | (?<=www)\. )                             # a link needs no more than this
    | ^\ *(?=[-+=]) | ^\ *\d+(?=[.)](?:\ |$))    # lists and underlines
    """,
    re.VERBOSE | re.IGNORECASE,
)
"""Each match ends where a backslash must go, as in `1\\.`."""
_INSIDE_MENTION = re.compile(r"(?<=[@#])(?=\w)")


def render(result: Result, format: str = "markdown") -> str:
    """Join the paragraphs. A command is never cut, so from too long a page the longest are left out."""
    paragraphs = [f"{text}\n" for block in page(result, format) for text in _paragraphs(block) if text]
    left_out = 0
    while len("\n".join(paragraphs).encode()) > _MOST_BYTES:
        paragraphs.remove(max(paragraphs, key=len))
        left_out += 1
    if left_out:
        paragraphs.append(f"Left out for length: {counted(left_out, 'part')}. See `--format json`.\n")
    return "\n".join(paragraphs)


def _paragraphs(block: Block | Banner, heading: str = "###") -> Iterator[str]:
    if isinstance(block, Banner):
        yield f"## {line(block.name)}: {block.verdict.text}"
        yield from _paragraphs(block.body)
    elif isinstance(block, Section):
        if block.title:
            yield f"{heading} {line(block.title)}"
        for part in block.blocks:
            yield from _paragraphs(part, f"{heading}#")
    elif isinstance(block, Grid):
        yield _table(block)
    elif not isinstance(block, Chart):
        yield line(block)


def _table(table: Grid) -> str:
    """Make a table, or a list if there is no header, since Markdown's tables need one."""
    rows = [list(map(line, row)) for row in table.rows]
    if not table.header:
        return "\n".join(f"- {' '.join(subject)}: {last}" for *subject, last in rows)
    header = list(map(line, table.header))
    alignments = ["---" if position < table.left else "---:" for position in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, alignments, *rows])


def line(text: Text) -> str:
    """Draw a line or a cell, in which the users' text stays text wherever it stands."""
    return _inline(text).strip()


def _inline(text: Text) -> str:
    if isinstance(text, str):
        escaped = _BEFORE_MARKUP.sub(r"\g<0>\\", visible(text))
        return _INSIDE_MENTION.sub("<!---->", escaped)  # no backslash stops a mention, but an empty comment does
    if isinstance(text, list):
        return "".join(map(_inline, text))
    if text.style == "code":
        longest_run = max(re.findall("`*", text.text))  # a fence needs more backticks than the text has in a row
        return f"`{longest_run} {visible(text.text)} {longest_run}`" if longest_run else f"`{visible(text.text)}`"
    if text.style in ("error", "unknown", "warning", "strong"):
        return f"**{line(text.text)}**"
    return _inline(text.text)
