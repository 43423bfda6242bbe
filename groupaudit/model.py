"""The coded data that rules judge. Everything here is integer codes; text is looked up only to be shown."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groupaudit.arrays import NO_ROWS, Bools, Hashes, Ints
from groupaudit.arrays.bridge import TEXT, chunks_of
from groupaudit.arrays.counting import gather, mark, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import hash_values
from groupaudit.findings import Place, Reading
from groupaudit.vocabulary import Role

Claim = Literal["apart", "seen", "within"]
"""A key stays on one side, must be enrolled in train, or only scopes the time order."""


class Coded(NamedTuple):
    """A column: each row leads to the codes of its values."""

    name: str
    edges: Edges
    size: int
    values: pa.Array | None
    """The text or integer of each code. None once redacted."""

    def show(self, code: int) -> str | None:
        return None if self.values is None or code < 0 else str(self.values[int(code)].as_py())

    def hashes(self, blank: int = -1) -> Hashes:
        """For each row, a hash of its values' text, in any order. The code `blank` adds nothing."""
        chunks = chunks_of(self.values)
        of_values = hash_values(*(chunk.cast(TEXT) if chunk.type == pa.int64() else chunk for chunk in chunks))
        of_values[blank : blank + 1] = 0
        hashes: Hashes = gather(of_values, self.edges.target, 0)
        if self.edges.source is None:
            return hashes
        return tally(self.edges.source, self.edges.size, hashes.view(np.int64)).view(np.uint64)

    def booleans_as_digits(self) -> "Coded":
        """One file says True where another says true, or 1."""
        values = pc.replace_substring_regex(pc.cast(self.values, TEXT), "(?i)^true$", "1")
        return self._replace(values=pc.replace_substring_regex(values, "(?i)^false$", "0"))


class Key(NamedTuple):
    identities: Coded
    claim: Claim = "apart"
    missing: Ints = NO_ROWS
    """Rows that lack an identity."""
    ambiguous: Ints = NO_ROWS
    """Rows whose tables disagree."""
    placeholder: int = -1
    """Under `--missing block`, the identity that the missing rows share."""
    damaged: Ints = NO_ROWS
    """Identities that were mangled on their way into the file."""
    lookalikes: Ints | None = None
    """For each identity, a code that it shares with those that look like it, or -1. None if none do."""
    last_part: Coded | None = None
    """Of a scoped key."""
    merged: int = 0
    """How many spellings the aliases folded into others."""

    @property
    def name(self) -> str:
        return self.identities.name


class Side(NamedTuple):
    name: str
    role: Role | None

    @property
    def held_out(self) -> bool:
        return self.role in ("val", "test")


class Split(NamedTuple):
    """Placement i puts row `rows[i]` on `sides[side[i]]`. `rows` ascends, and is None when it would list all."""

    name: str
    sides: tuple[Side, ...]
    rows: Ints | None
    side: Ints
    excluded: Ints = NO_ROWS
    unassigned: Ints = NO_ROWS
    empty_sides: tuple[str, ...] = ()
    parent: int | None = None
    """Of an inner split, the position of its outer one."""
    allowed: tuple[tuple[str | None, int, int], ...] = ()
    """A key (None for every key, and for rows) and two sides that may share it."""

    def allowances(self, key: str | None) -> set[tuple[int, int]]:
        """The pairs of sides, lower first, that need not be apart. Every other pair must be."""
        return {(min(a, b), max(a, b)) for name, a, b in self.allowed if name in (None, key)}

    def of(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each placement, the value of its row."""
        return values if self.rows is None else gather(values, self.rows)

    def row(self, placements: Ints) -> Ints:
        return placements if self.rows is None else self.rows[placements]

    def among(self, rows: Ints, size: int) -> Ints:
        """The placements of these rows, out of `size`."""
        return rows if self.rows is None or not len(rows) else np.flatnonzero(mark(rows, size)[self.rows])

    def on(self, wanted: Callable[[Side], bool]) -> Bools:
        return gather(np.array([wanted(side) for side in self.sides]), self.side)


class Waiver(NamedTuple):
    number: int
    key: str
    identity: int
    """-1 if the data has no such identity."""
    sides: dict[int, tuple[int, ...]]
    """For each split, those of the named sides that it has."""
    reason: str


class Timing(NamedTuple):
    start: NDArray[Any]
    end: NDArray[Any]
    known: Bools
    embargo: int | float
    purged: bool
    within: str | None
    """A key."""
    show: Callable[[int | float], str]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    rows: int
    keys: tuple[Key, ...]
    place: Callable[[int], Place]
    lines: Callable[[int], Edges]
    """From rows to their lines in the manifest (0) or a membership table (1 and up)."""
    reading: Reading
    splits: tuple[Split, ...] = ()
    weight: Ints | None = None
    """How many examples each row stands for. None means one."""
    ids: tuple[Coded, ...] = ()
    instances: tuple[Coded, ...] = ()
    """What no two rows may have in common. The ids, unless those are of groups."""
    label: Coded | None = None
    """Coded in text order."""
    unknown: Ints = field(default_factory=lambda: NO_ROWS)
    """Rows that a membership table lacks."""
    timing: Timing | None = None
    waivers: tuple[Waiver, ...] = ()
    idle_aliases: tuple[str, ...] = ()
    extra: dict[str, Coded] = field(default_factory=dict)
    """Further columns that a command asked for."""

    @property
    def apart(self) -> list[Key]:
        return [key for key in self.keys if key.claim == "apart"]

    @property
    def linking(self) -> list[Key]:
        """The keys that blocks are made of."""
        return self.apart or list(self.keys)

    def count(self, rows: Ints) -> int:
        return len(rows) if self.weight is None else int(self.weight[rows].sum())

    def row_id(self, row: int) -> str | None:
        return next(filter(None, (each.show(each.edges.target[row]) for each in self.ids)), None)
