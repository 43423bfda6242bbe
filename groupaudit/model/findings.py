"""What an audit concludes, as plain values that every report format draws on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar, get_args

from groupaudit.model.names import Strings
from groupaudit.model.shell import shell_line

if TYPE_CHECKING:
    from groupaudit.arrays import Ints


Value = TypeVar("Value")


@dataclass(frozen=True)
class Deferred(Generic[Value]):
    """Call it for its value, which is worked out once. A pickle holds the value, and not what it was made from.

    Any two are equal, so that comparing the things that hold them does none of the work.
    """

    _work: Callable[[], Value] = field(compare=False, repr=False)

    def __call__(self) -> Value:
        return self._value

    @cached_property
    def _value(self) -> Value:
        return self._work()

    def __getstate__(self) -> dict[str, Value]:
        return {"_value": self._value}


Severity = Literal["error", "warning", "waived"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The severities, in the order in which a report lists them."""

KEY_OVERLAPS = ("identity-overlap", "content-overlap")
"""The rules that find a key's values on two sides."""

SCHEMA_VERSION = 1
MAX_PAIRS = 100
"""How many pairs of sides one finding lists."""
NOT_PROVED = (
    "A pass does not prove that ids are people, or that nothing unrecorded is shared. "
    "Copies are sought only with --content or --files, and near-copies only with --near."
)


class Place(NamedTuple):
    """Where a row is in the inputs."""

    file: str
    line: int | None
    """The row's line, or None if its format has no lines."""
    row: int
    """The row's number, from 1, among the rows of its file or list."""

    def __str__(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}"
        return f"{self.file} row {self.row}"


class Example(NamedTuple):
    """One row that a finding shows."""

    file: str
    line: int | None
    row: int
    id: str | None
    side: str | None
    identity: str | None = None
    note: str | None = None
    is_picture: bool = False
    """True if `identity` is the path of a picture."""

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.row)


class Pair(NamedTuple):
    """Two sides that share identities."""

    sides: tuple[str, str]
    identities: int
    rows: tuple[int, int]
    """For each of the two sides, its rows whose identity is also on the other."""


class Offenders(NamedTuple):
    """Every row at fault in a finding, in file order. A row has one entry for each identity that is at fault."""

    row: "Ints"
    """Each entry's row among the audited rows, from 0."""
    side: "Ints"
    """Each entry's position in `side_names`, or -1 if its row is on no side."""
    identity: "Ints"
    """Each entry's code in `column`, or -1 if the fault lies in no identity."""
    side_names: Strings
    column: str | None
    """The name of the key, the part of a key or the row id that `identity` has the codes of."""


class Fix(NamedTuple):
    """What to do about a finding: advice, and a command if one can do it."""

    advice: str
    command: Strings = ()
    """The words of the command, from `groupaudit` on. It is empty if there is only advice."""

    @property
    def command_line(self) -> str:
        """The command, quoted for the user's shell."""
        return shell_line(self.command)

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.advice, self.command_line]))


class Finding(NamedTuple):
    """What one rule found in one split, for one key."""

    rule: str
    severity: Severity
    message: str
    fix: str
    split: str | None
    key: str | None
    identities: int
    rows: int
    pairs: tuple[Pair, ...]
    examples: tuple[Example, ...]
    remedy: Fix | None
    """The parts that `fix` is the text of."""
    offenders: Deferred[Offenders] | None
    """Call it for all the rows that `rows` counts. It is None if the finding is not about rows."""
    in_baseline: bool
    """True if it is waived because the baseline lists it."""

    def fails_audit(self, *, strict: bool) -> bool:
        """Tell whether it fails the audit: an error always does, and a warning does under `--strict`."""
        return self.severity == "error" or (strict and self.severity == "warning")


def rows_left_out(finding: Finding) -> int:
    """Count the rows of a finding that its examples do not show."""
    shown = {(example.place, example.id, example.side) for example in finding.examples}
    return max(finding.rows - len(shown), 0)


class Status(NamedTuple):
    """One line of a report's summary: a part of the claim, and whether it holds."""

    passed: bool
    subject: str
    detail: str


class SideCounts(NamedTuple):
    """The size of one side. `groups`, `group_share` and `missing_rows` go by key, and the others by the first
    label's classes.
    """

    name: str
    role: str | None
    rows: int
    row_share: float
    groups: dict[str, int]
    group_share: dict[str, float]
    missing_rows: dict[str, int]
    labels: dict[str, int]
    label_blocks: dict[str, int]
    identity: str | None = None
    """For a fold that leaves one identity out, that identity."""


class Blocks(NamedTuple):
    """How the rows of a split fall into blocks."""

    count: int  # type: ignore[assignment]  # the report's name for it hides tuple.count
    largest_rows: int
    sizes: list[dict[str, int]]
    """How many blocks have 1, 2 to 3, 4 to 7, ... rows."""


class Lookup(NamedTuple):
    """One side's error under a rule that memorises identities, beside that of always guessing the commonest label."""

    key: str
    side: str
    error: float
    majority_error: float


class KeyCounts(NamedTuple):
    """How many identities a key has in a split."""

    name: str
    claim: str
    identities: int
    noun: str
    """What prose calls one identity."""


class LabelCounts(NamedTuple):
    """How the classes of one label column lie over the sides. Each dict goes by side, and then by class."""

    name: str
    kind: str
    """One of classes, lists and measurement. A measurement's classes are its deciles."""
    classes: list[str]
    labelled_rows: dict[str, int]
    rows: dict[str, dict[str, int]]
    blocks: dict[str, dict[str, int]]
    people: dict[str, dict[str, int]]
    """The identities of the split's `people_key` that have each class. One with several counts under each."""
    quartiles: dict[str, list[float]]
    """For a measurement, the lower quartile, the median and the upper quartile on each side."""
    quartiles_are_of_people: bool
    """True if each person has one value, and so counts once. Otherwise each row does."""


class SplitCounts(NamedTuple):
    """What a report says of a split, whether or not anything is wrong with it."""

    name: str
    parent: str | None
    rows: int
    excluded_rows: int
    unassigned_rows: int
    keys: list[KeyCounts]
    sides: list[SideCounts]
    blocks: Blocks
    lookup: list[Lookup]
    labels: list[LabelCounts]
    people_key: str | None

    def noun(self, key: str | None) -> str:
        return next((counts.noun for counts in self.keys if counts.name == key), "")

    @property
    def has_one_plain_label(self) -> bool:
        return [label.kind for label in self.labels] == ["classes"]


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
    """One identity in the drawing of a leaking block."""

    key: str
    identity: str | None
    """The identity's text, or None if it is redacted."""
    sides: dict[str, int]
    """Its rows on each side that it is on."""
    leaks: bool


class LeakingBlock(NamedTuple):
    """The surroundings of a leak, cut down to what a drawing can hold."""

    split: str
    rows: int
    nodes: list[Node]
    """The identities nearest to the worst leak, which comes first."""
    links: list[tuple[int, int]]
    """The positions of each two nodes that share a row."""


def plain(value: Any) -> Any:
    """Turn named tuples into dicts and other tuples into lists, for JSON. A dict is copied as it is."""
    if isinstance(value, dict):
        return dict(value)
    if hasattr(value, "_asdict"):
        left_out = ("remedy", "offenders") if isinstance(value, Finding) else ()
        return {name: plain(item) for name, item in value._asdict().items() if name not in left_out}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return value
