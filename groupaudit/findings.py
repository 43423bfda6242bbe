"""What an audit concludes, as plain values that every report format draws on."""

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


class Input(NamedTuple):
    path: str
    kind: Literal["manifest", "members"]
    shape: str
    rows: int
    side: str | None = None


class Reading(NamedTuple):
    """How the files and options were understood."""

    inputs: tuple[Input, ...]
    claim: tuple[str, ...]
    """What must hold, a phrase for each part."""
    recognised: tuple[str, ...]
    """The options that would make each guess explicit."""
    unchecked_columns: tuple[str, ...]
    unlisted_rows: int
    """Membership rows that no manifest lists."""
    config: str | None
    dropped_keys: tuple[str, ...]
    notes: tuple[str, ...]
    skipped_files: tuple[str, ...]
    """In a folder that was read, but of no kind that is."""
    allowances: tuple[str, ...]
    missing_policy: str
    arguments: str
    """The inputs as a shell would take them, for the commands that a report suggests."""
    layout_arguments: str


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
    if isinstance(value, list | tuple):
        names, items = getattr(value, "_fields", None), map(plain, value)
        return dict(zip(names, items, strict=True)) if names else list(items)
    return dict(value) if isinstance(value, dict) else value


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(part: float, whole: float = 1) -> str:
    """Never rounds some down to none, or nearly all up to all."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 0.1 or 99.9 < share < 100:
        return "<0.1%" if share < 1 else ">99.9%"
    return f"{share:.1f}%" if 0 < share < 9.95 or 99 < share < 100 else f"{share:.0f}%"
