"""What a lock holds. A facet is one thing that is known of every row: its id, its identities of a key, its label."""

import hashlib
from typing import NamedTuple

from groupaudit.model.usual_sides import USUAL_SIDES

LOCK_VERSION = 3
FIRST_VERSION_THAT_DECODES = 3
"""Earlier versions cover the numbers that a ClassLabel or a period is stored as."""
FIRST_VERSION = 1
DIGEST_LENGTH = 16

ROWS = "rows"
COMBINATIONS = "combinations of identities"
LABELS = "labels"
TIMES = "times"

EXCLUDED = "excluded"
UNASSIGNED = "unassigned"
PLAIN_SIDES = USUAL_SIDES | {EXCLUDED, UNASSIGNED}
"""The sides whose names a lock stores as they are."""


class LockedRows(NamedTuple):
    """How many rows there are in a side or a split, and a digest for each of their facets."""

    rows: int
    digests: dict[str, str]


class LockedSplit(NamedTuple):
    whole: LockedRows
    sides: dict[str, LockedRows]
    """The sides that have rows, by their stored names."""


class LockedColumns(NamedTuple):
    """The columns that the digests are of. `check` may be given another claim, and still compares these."""

    ids: tuple[tuple[str, ...], ...] = ()
    keys: tuple[str, ...] = ()
    """Each key as `--key` would take it."""
    aliases: bool = False
    """True if alias tables were applied to the keys."""
    labels: tuple[str, ...] = ()
    time: str | None = None
    time_end: str | None = None
    content: tuple[str, ...] = ()
    exact: bool = False
    """True if the content was compared as it is written."""
    files: tuple[str, ...] = ()
    """The columns that name files. Where the files are is no part of a lock."""


class Lock(NamedTuple):
    version: int
    splits: tuple[LockedSplit, ...]
    columns: LockedColumns = LockedColumns()

    @property
    def facets(self) -> list[str]:
        """The names of what the lock covers."""
        return list(self.splits[0].whole.digests)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]
