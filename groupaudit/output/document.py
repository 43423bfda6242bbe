"""What a result says to people, as a few kinds of blocks. Text, Markdown and HTML each draw them in their own way.

A document holds plain text, exactly as it is in the data. Each format escapes all that it draws, so a result cannot
forget to. Cutting long values short is up to the result, which alone knows a value from a command.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import NamedTuple

from groupaudit.wording import shortened

_LONG_WORD = re.compile(r"\S{200,}")
"""This is longer than a value may be, so that the path of a file is nearly always left whole."""
_LONGEST_SENTENCE = 800
ALL_COLUMNS = sys.maxsize
"""As the `left` of a Grid, this aligns every column left."""


class Span(NamedTuple):
    """Some text with a style."""

    text: str
    style: str
    """For a badge, `pass`, `unknown` or a severity. Or `strong`, `soft`, `code`, `link`, `bar`, or a chart's own."""
    share: float = 0
    """The length of the bar that HTML draws below a table's cell."""
    detail: str = ""
    """What HTML writes beside that bar, if the text does not give its figure. For a `picture`, the picture itself."""


Text = str | Span | list[str | Span]
"""A line, or a cell of a table. The parts of a list are written one straight after another."""


class Grid(NamedTuple):
    """A table. With no header it is a list of facts or the like, and every column aligns left."""

    header: Sequence[str]
    rows: Sequence[Sequence[Text]]
    left: int = 1
    """How many of the first columns hold words. The others hold figures, and align right."""
    kind: str = ""
    """Its class in the style sheet. A terminal shows `examples` without their header."""
    links: Sequence[tuple[int, int]] = ()
    """The positions of each two rows that HTML joins with an arc."""

    def __bool__(self) -> bool:
        return bool(self.rows)


class Section:
    """Blocks that belong together, below a title if there is one. An empty block or section is left out.

    With `runs_in`, a terminal prints the first line of the blocks beside the title, as it does a finding's message.
    """

    def __init__(self, title: Text, *blocks: "Block", runs_in: bool = False) -> None:
        self.title = title
        self.runs_in = runs_in
        self.blocks = list(filter(None, blocks))

    def __bool__(self) -> bool:
        return bool(self.blocks)


class Banner(NamedTuple):
    """The top of a page, or of one audit's part of it."""

    name: str
    verdict: Span
    body: Section


class Chart(NamedTuple):
    """Scores along one axis. Only HTML has these."""

    title: str
    ticks: Sequence[float]
    points: Sequence[tuple[str, float, tuple[float, float] | None, float]]
    """The words, the score, the interval and the guess of each."""


Block = Text | Grid | Section | Chart
Document = Iterable[Block]


def paragraph(*blocks: Block) -> Section:
    """Keep some blocks together, with no title."""
    return Section("", *blocks)


def soft(text: str) -> Text:
    """Make a remark that stays in the background."""
    return text and Span(text, "soft")


def more_in_json(subject: str, items: Sized, shown: int) -> Text:
    """Say how many items a table leaves out, if it has room for fewer than all."""
    return soft(f"{subject}: {len(items) - shown:,} more in --format json") if len(items) > shown else ""


def warning(word: str, text: str) -> Text:
    """Make a line that starts with a word in the colour of a warning."""
    return [Span(word, "warning"), f"  {text}"]


def command(line: str, indent: int = 2) -> Text:
    """Put a command on a line of its own, where it is easy to copy."""
    return [" " * indent, Span(line, "code")]


def choices(commands: Mapping[str, str]) -> Iterator[Text]:
    """Number some commands, each below what it takes to be so."""
    for number, (line, meaning) in enumerate(commands.items(), start=1):
        yield f"  {number}  {meaning}".rstrip()
        yield command(line, indent=5)


def abridged(sentence: str) -> str:
    """Shorten each very long word, and the whole too, since a value may have spaces. A command is never cut.

    This is for sentences that were put together elsewhere. A value on its own goes through `shortened`.
    """
    prose, program, rest_of_command = sentence.partition("groupaudit ")
    prose = _LONG_WORD.sub(lambda word: shortened(word.group()), prose)
    return shortened(prose, most=_LONGEST_SENTENCE) + program + rest_of_command


def visible(text: str) -> str:
    """Spell out control and invisible characters, and defuse what a CI runner would obey anywhere in a line."""
    if not text.isprintable():
        text = "".join(part if part.isprintable() else part.encode("unicode_escape").decode() for part in text)
    return text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
