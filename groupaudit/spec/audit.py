"""What the user asked for, parsed and checked as far as it can be without the data.

Column names are in the form that `column_name` gives, and side names in the form that `side_name` gives.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from groupaudit.model.gap import Gap
from groupaudit.spec.options import Settings


class ManifestArgument(NamedTuple):
    data: object
    """A path, a pattern, or a table in memory."""
    side: str | None = None
    """The side that `SIDE=PATH` gave it."""


class MembersArgument(NamedTuple):
    data: object
    column: str | None = None
    """The column to join it on, if that is not the row id."""


class AliasArgument(NamedTuple):
    data: object
    key: str | None = None


class Derivation(NamedTuple):
    """A new column, drawn out of another with a regular expression."""

    name: str
    column: str
    pattern: re.Pattern[str]


class Inputs(NamedTuple):
    """Which files to read, and how."""

    manifests: tuple[ManifestArgument, ...]
    members: tuple[MembersArgument, ...]
    aliases: tuple[AliasArgument, ...]
    id: str | None
    """As written, since a real column name wins over the syntax `A=B` and `A/B`."""
    labels: tuple[str, ...]
    count_column: str | None
    derivations: tuple[Derivation, ...]
    manifest_columns: tuple[str, ...]
    members_columns: tuple[str, ...]
    encoding: str | None
    """The encoding of every text file that has none of its own."""
    file_encodings: Mapping[str, str]
    """The encodings of single files, by the path as it was written."""
    set_aside: tuple[str, ...]
    """Patterns for the files that are not to be read."""
    typed_paths: tuple[str, ...]
    """The files, folders and patterns as the user wrote them."""


class StatedSides(NamedTuple):
    """What the options say about which rows are on which sides."""

    columns: tuple[str, ...]
    fold: str | None
    per: tuple[str, ...]
    inner: str | None
    renames: Mapping[str, str]
    """From a value in a side column to the side that it stands for."""
    rest: str | None
    positions: tuple[object, ...]
    """In Python, the row positions of each split's sides."""


class TimeOrder(NamedTuple):
    start: str
    end: str | None = None
    embargo: Gap | None = None
    within: str | None = None
    """The key whose identities are each judged on their own, as written."""
    purged: bool = False

    @property
    def columns(self) -> list[str]:
        """The column of start times, then the column of end times if that is another."""
        if self.end in (None, self.start):
            return [self.start]
        return [self.start, self.end]


class Allowance(NamedTuple):
    key: str | None
    """None allows every key, and rows too."""
    sides: tuple[str, str]


class StatedWaiver(NamedTuple):
    key: str
    identity: str
    sides: frozenset[str]
    reason: str


class Claim(NamedTuple):
    """What must hold. Keys stay as written, since a real column name wins over their syntax."""

    apart: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    time: TimeOrder | None = None
    allowances: tuple[Allowance, ...] = ()
    waivers: tuple[StatedWaiver, ...] = ()
    content: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    baseline: str | None = None
    """The path of the list of known overlaps."""

    @property
    def names_keys(self) -> bool:
        return bool(self.apart or self.seen)


class Policy(NamedTuple):
    """How values are compared, what fails, and what may be shown. Each field is the option of that name."""

    missing: str
    na: tuple[str, ...]
    exact: bool
    strict: bool
    ignore: tuple[str, ...]
    redact: bool
    lock: str | None


class AuditSpec(NamedTuple):
    """Every command takes this whole, and honours it or refuses."""

    inputs: Inputs
    sides: StatedSides
    claim: Claim
    policy: Policy
    reports: list[tuple[str, str]]
    """The format and path of each report that `check` writes."""
    written: Settings
    """The same options as they were written, for the commands and config files that reports suggest."""
