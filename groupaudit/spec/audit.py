"""What the user asked for, parsed without the data. Names are as `column_name` and `side_name` give them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.model.gap import Gap
from groupaudit.model.names import column_name, side_name
from groupaudit.spec.options import Settings, items_of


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


_OPTIONS_THAT_NAME_COLUMNS = (
    *("key", "seen", "content", "files", "id", "label", "count"),
    *("split", "per", "fold", "inner", "time", "time_end", "time_within"),
)


def mentioned_spellings(settings: Settings, further: Iterable[str]) -> set[str]:
    """Collect whatever the options, or some further texts like them, could be naming as a column, as it is spelt."""
    mentions = list(further)
    for option in _OPTIONS_THAT_NAME_COLUMNS:
        mentions += map(str, items_of(getattr(settings, option) or ()))
    mentions += [derivation.partition(":")[0] for derivation in settings.derive]
    return _names_in(mentions)


def mentioned_columns(keys: Iterable[str]) -> set[str]:
    """Collect whatever some keys could be naming as a column."""
    return set(map(column_name, _names_in(keys)))


def _names_in(mentions: Iterable[str]) -> set[str]:
    return {name.strip() for mention in mentions for name in [mention, *re.split("[=,/:+]", mention)]}


def mentioned_sides(spec: AuditSpec) -> set[str]:
    names = {*spec.sides.renames, *spec.sides.renames.values()}
    names.update(side_name(argument.side) for argument in spec.inputs.manifests if argument.side)
    names.update(side for allowance in spec.claim.allowances for side in allowance.sides)
    names.update(side for waiver in spec.claim.waivers for side in waiver.sides)
    return names


def refuse_idle_encodings(spec: AuditSpec, paths: Sequence[str]) -> None:
    """Refuse an `--encoding FILE=NAME` that names none of the files which were found."""
    for file, name in spec.inputs.file_encodings.items():
        if os.path.realpath(file) not in map(os.path.realpath, paths):
            raise AuditError(
                f"--encoding {file}={name}: {file} is not among the inputs", "Write the path of a file that is read."
            )
