"""What an audit concludes, as plain values that every report format draws on."""

import shlex
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "waived"]
SCHEMA_VERSION = 1
MAX_PAIRS = 100
NOT_PROVED = "A pass does not prove that ids are people, or that nothing unrecorded is shared."


class Place(NamedTuple):
    file: str
    line: int | None
    row: int
    """From 1, among the rows of its file or list."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else f"{self.file} row {self.row}"


class Example(NamedTuple):
    file: str
    line: int | None
    row: int
    id: str | None
    side: str | None
    identity: str | None = None
    note: str | None = None

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.row)


class Pair(NamedTuple):
    sides: tuple[str, str]
    identities: int
    rows: tuple[int, int]
    """For each of the two sides, its rows whose identity is also on the other."""


class Fix(NamedTuple):
    """What to do about a finding: advice, and a command if one can do it."""

    advice: str
    command: tuple[str, ...] = ()
    """The words of the command, from `groupaudit` on. It is empty if there is only advice."""

    @property
    def command_line(self) -> str:
        """The command, quoted for a shell."""
        return shlex.join(self.command)

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.advice, self.command_line]))


class Finding(NamedTuple):
    rule: str
    severity: Severity
    message: str
    fix: str = ""
    split: str | None = None
    key: str | None = None
    identities: int = 0
    rows: int = 0
    pairs: tuple[Pair, ...] = ()
    examples: tuple[Example, ...] = ()
    remedy: Fix | None = None
    """The parts that `fix` is the text of."""


class Status(NamedTuple):
    """One line of a report's summary: a part of the claim, and whether it holds."""

    passed: bool
    subject: str
    detail: str


class SideCounts(NamedTuple):
    name: str
    role: str | None
    rows: int
    row_share: float
    groups: dict[str, int]
    group_share: dict[str, float]
    missing_rows: dict[str, int]
    labels: dict[str, int]
    label_blocks: dict[str, int]


class Blocks(NamedTuple):
    count: int  # type: ignore[assignment]  # the report's name for it hides tuple.count
    largest_rows: int
    sizes: list[dict[str, int]]
    """How many blocks have 1, 2 to 3, 4 to 7, ... rows."""


class Lookup(NamedTuple):
    key: str
    side: str
    error: float
    majority_error: float


class KeyCounts(NamedTuple):
    name: str
    claim: str
    identities: int


class SplitCounts(NamedTuple):
    name: str
    parent: str | None
    rows: int
    excluded_rows: int
    unassigned_rows: int
    keys: list[KeyCounts]
    sides: list[SideCounts]
    blocks: Blocks
    lookup: list[Lookup]


class HeldOut(NamedTuple):
    """How many of a key's identities are in val or test in no split, one, and several."""

    key: str
    never: int
    once: int
    more_often: int


class Check(NamedTuple):
    """One thing that was looked for, whether or not it was found."""

    rule: str
    split: str | None
    key: str | None


class Node(NamedTuple):
    key: str
    identity: str | None
    """None once redacted."""
    sides: dict[str, int]
    """Its rows on each side that it is on."""
    leaks: bool


class LeakingBlock(NamedTuple):
    split: str
    rows: int
    nodes: list[Node]
    """The identities nearest to the worst leak, which comes first."""
    links: list[tuple[int, int]]
    """Nodes that share a row."""


def plain(value: Any) -> Any:
    """Named tuples as dicts and tuples as lists, down to the dicts, which hold only numbers."""
    if isinstance(value, Finding):
        return {name: plain(field) for name, field in value._asdict().items() if name != "remedy"}
    if isinstance(value, list | tuple):
        names, items = getattr(value, "_fields", None), map(plain, value)
        return dict(zip(names, items, strict=True)) if names else list(items)
    return dict(value) if isinstance(value, dict) else value
