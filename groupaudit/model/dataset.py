"""The coded data that rules judge, and what a baseline or `split --keep` says about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from groupaudit.arrays import Array, Bools, Ints
from groupaudit.arrays.counting import Cells
from groupaudit.arrays.edges import Edges
from groupaudit.model.column import Attribute, CodedColumn, Label
from groupaudit.model.findings import Deferred, Place
from groupaudit.model.interpretation import Interpretation
from groupaudit.model.names import Strings
from groupaudit.model.neighbours import Neighbours
from groupaudit.model.split import Split
from groupaudit.wording import counted, shortened

ROW_OVERLAP = "row-overlap"
OVERLAP_RULES = ("identity-overlap", "content-overlap", "lookalike-identity", ROW_OVERLAP)
"""The only errors that a baseline waives."""


class Scope(NamedTuple):
    """Where a known overlap is. It is waived nowhere else."""

    rule: str
    split: int
    """The split's position in the data."""
    column: str
    """The name of the key, or of the row id."""


class Listed(NamedTuple):
    """What a baseline lists in one scope."""

    cells: Cells
    """The listed rows for each code (`a`) and side (`b`)."""
    code: Ints
    """The code that each line of the file names, or -1 if the data has no such value."""
    entry: Ints
    """The entry that each of those lines belongs to."""


class Baseline(NamedTuple):
    """An entry is one identity in one scope, with all its lines."""

    name: str
    """What messages call the file."""
    listed: Mapping[Scope, Listed]
    first_rows: Ints
    """The first row of each entry, as a spreadsheet numbers it."""


class BaselineUse(NamedTuple):
    """What a baseline did in an audit."""

    name: str
    entries: int
    waived: int
    """How many overlaps it waived."""

    @property
    def sentence(self) -> str:
        return f"{counted(self.waived, 'known overlap')} waived by {self.name}"


KeyClaim = Literal["apart", "seen", "within"]
"""A key stays on one side, must be enrolled in train, or only scopes the time order."""
KeyKind = Literal["identity", "content", "files"]
"""A key's values are ids, or the examples themselves: the cells of a column, or the files that those name."""


@dataclass(frozen=True, eq=False, repr=False)
class Key(CodedColumn):
    """One kind of identity, such as speaker: each row's identities, and what is wrong with them."""

    missing: Ints
    """The rows that lack an identity."""
    ambiguous: Ints
    """The rows whose tables disagree about their identity."""
    damaged: Ints
    """The identities that were mangled on their way into the file."""
    pathless: Ints
    """For files, the rows that name none."""
    claim: KeyClaim = "apart"
    placeholder: int = -1
    """Under `--missing block`, the identity that the missing rows share."""
    lookalikes: Ints | None = None
    """For each identity, a code that it shares only with those that look like it. None if no two look alike."""
    last_part: CodedColumn | None = None
    """For a scoped key such as site/patient, the patient column on its own."""
    merged: int = 0
    """How many spellings the aliases folded into others."""
    kind: KeyKind = "identity"
    noun: str = ""
    """What prose calls one identity, as `user` for `user_id`. It is empty if the name gives no such word."""
    is_person: bool = False
    for_lock: Deferred[CodedColumn] | None = None
    """Gives the column as a lock covers it: with a digest of every file, or of the whole of every conversation."""


class Waiver(NamedTuple):
    """One known overlap that the user accepts, tied to the codes of this data."""

    number: int
    key: str
    identity: int
    """The identity's code, or -1 if the data has no such identity."""
    sides: dict[int, tuple[int, ...]]
    """For each split's position, the positions of the waiver's sides that the split has."""
    reason: str


_ROUNDING_STEPS = 4
"""A sum of floats is taken to be off by up to this many of its smallest steps."""


class Timing(NamedTuple):
    """When each row starts and ends, and the order that is claimed."""

    start: Array
    end: Array
    known: Bools
    embargo: int | float
    purged: bool
    within: str | None
    """The name of the key whose identities are each judged on their own."""
    show: Callable[[int | float], str]

    def is_too_soon(self, start: Array, last_end: Array) -> Bools:
        """Tell for each start whether it fails to come after an end and the embargo."""
        limit = self.after_embargo(last_end)
        if self.embargo and limit.dtype.kind == "f":  # 0.7 + 0.1 falls just short of 0.8
            limit = limit + _ROUNDING_STEPS * np.spacing(np.maximum(np.abs(start), self.embargo))
        return np.asarray(start <= limit)

    def after_embargo(self, end: Array) -> Array:
        if end.dtype.kind != "f":  # an open end stays the latest time there is, and does not wrap round
            end = np.minimum(end, np.iinfo(end.dtype).max - self.embargo)
        return end + self.embargo


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """The rows under audit, with everything that a rule may ask about them."""

    rows: int
    keys: tuple[Key, ...]
    place: Callable[[int], Place]
    """Gives the file and line of a row."""
    lines: Callable[[int], Edges]
    """Gives the relation from rows to their lines in the manifest (0) or a membership table (1 and up)."""
    interpretation: Interpretation
    weight: Ints | None
    """How many examples each row stands for. None means one each."""
    ids: tuple[CodedColumn, ...]
    instances: tuple[CodedColumn, ...]
    """The columns in which no two rows may have the same value. These are the ids, unless those are of groups."""
    labels: tuple[Label, ...]
    unknown: Ints
    """The rows that a membership table lacks."""
    timing: Timing | None
    waivers: tuple[Waiver, ...]
    idle_aliases: Strings
    """The paths of the alias tables that merged nothing."""
    path_columns: frozenset[str]
    """The names of the ids and keys whose values are paths as the user typed them, as for a folder of media."""
    sides_are_paths: bool
    """True if each side is named by the path of its file, as under `--fold @path`."""
    positional_ids: frozenset[str]
    """The names of the ids that no file holds, and that only say where a row stands, as `@row` may."""
    extra: dict[str, Attribute]
    """Further columns that a command asked for."""
    neighbours: tuple[Neighbours, ...] = ()
    splits: tuple[Split, ...] = ()
    baseline: Baseline | None = None
    """The known overlaps. Only `check` reads them."""

    @property
    def apart_keys(self) -> list[Key]:
        """The keys that must stay on one side."""
        return [key for key in self.keys if key.claim == "apart"]

    @property
    def people(self) -> Key | None:
        """The key whose identities are counted beside rows: the first that names a person, or else the first."""
        identities = [key for key in self.keys if key.kind == "identity"]
        return max(identities, key=lambda key: key.is_person, default=None)

    def key_named(self, name: str | None) -> Key | None:
        return next((key for key in self.keys if key.name == name), None)

    @property
    def label(self) -> CodedColumn | None:
        """The class of each row under the first label, if that label gives a row one class and is no measurement."""
        if not self.labels or self.labels[0].kind != "classes":
            return None
        classes = self.labels[0].classes
        return classes if classes and classes.edges.source is None else None

    @property
    def counted_labels(self) -> list[Label]:
        """The labels that have classes to count."""
        return [label for label in self.labels if label.classes]

    @property
    def label_classes(self) -> list[CodedColumn]:
        """The classes of each of those labels."""
        return [label.classes for label in self.labels if label.classes]

    def count(self, rows: Ints) -> int:
        """Count the examples that these rows stand for."""
        if self.weight is None:
            return len(rows)
        return int(self.weight[rows].sum())

    def row_id(self, row: int) -> str | None:
        """Give the first id that the row has, or None if it has none or the ids are redacted."""
        for column in self.ids:
            text = column.show(column.edges.target[row])
            if text:
                return text
        return None


UNLISTED = -1
KEPT_OUT = -2


class KeptSplit(NamedTuple):
    """The kept hold-out, or the kept folds."""

    names: list[str]
    side: Ints
    """For each row, a position in `names`; or UNLISTED; or KEPT_OUT if it is listed as excluded."""
    former_sides: Edges
    """From each row to the sides that its identities had, where none of their listed rows is left in the table."""


class Kept(NamedTuple):
    holdout: KeptSplit | None = None
    folds: KeptSplit | None = None
    matched_on: Strings = ()
    """The columns by which its lines were found in the table. There are none if it is the table itself."""
    absent_lines: int = 0
    """How many of its lines name nothing in the table."""
    first_absent: str | None = None
    """The place of the first of those, unless that is redacted."""


def describe_row(data: Dataset, row: int, *, redact: bool) -> str:
    """Name a row for an error, as in `r7 (table.csv:8)`."""
    if redact:
        return f"row {row + 1:,}"
    row_id = data.row_id(row)
    if row_id is None:
        return str(data.place(row))
    return f"{shortened(row_id)} ({data.place(row)})"
