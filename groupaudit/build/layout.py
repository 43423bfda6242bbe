"""A Layout says exactly how to read the inputs: which column is what, and which table is which side.

It leaves nothing open. `groupaudit.infer` makes it, and `build_dataset` follows it to the letter.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from groupaudit.arrays import Ints
from groupaudit.build.store import ColumnStore, IdNamespaces, Namespace
from groupaudit.build.tables import TableStack
from groupaudit.formats.table import Table
from groupaudit.model.dataset import KeyClaim, KeyKind
from groupaudit.model.interpretation import Guess
from groupaudit.model.label import LabelKind
from groupaudit.model.names import Role
from groupaudit.spec.audit import AuditSpec

Columns = tuple[str, ...]
"""Columns whose values count together, as in site/patient."""


class KeyLayout(NamedTuple):
    """The columns that hold one kind of identity."""

    name: str
    written: str
    """The key as its option would take it."""
    pool: tuple[Columns, ...]
    """The columns that share the key's namespace, each with the columns that scope it in front."""
    claim: KeyClaim = "apart"
    kind: KeyKind = "identity"
    is_unordered_pair: bool = False
    """If true, a row's two pooled values make one identity together."""
    folder: str | None = None
    """For files, the folder at which relative paths start, if that is not the folder of their table."""
    is_plural: bool = False
    """True if its name says that a cell may hold several identities, as `speakers` and `drug_ids` do."""

    @staticmethod
    def of_column(column: str) -> "KeyLayout":
        return KeyLayout(name=column, written=column, pool=((column,),))

    @staticmethod
    def pooled(name: str, columns: Sequence[str]) -> "KeyLayout":
        return KeyLayout(name=name, written=f"{name}={','.join(columns)}", pool=tuple((column,) for column in columns))

    @property
    def columns(self) -> list[str]:
        return [column for scoped in self.pool for column in scoped]

    @property
    def parts(self) -> list[Columns]:
        """The pooled columns of each part of the key: for site/a,site/b these are (site, site) and (a, b)."""
        return list(zip(*self.pool, strict=True))

    def namespaces(self, store: ColumnStore) -> list[Namespace]:
        return [store.everywhere(*columns, lists=True) for columns in self.parts]


class LabelLayout(NamedTuple):
    name: str
    kind: LabelKind
    may_identify: bool


class IdScope(NamedTuple):
    """What else two lines with one id must have in common to be one row."""

    codes: Ints
    """A code for each line of the manifest."""
    note: str
    """What a report says of the id, after its name."""


class RowId(NamedTuple):
    columns: Columns
    namespaces: IdNamespaces
    """An id that is joined on shares these with its counterpart in the membership table."""
    outranked_by: str | None = None
    """The name of a better id, or of the key that it counts within. It is then shown and locked, but not judged."""
    scope: IdScope | None = None
    is_local: bool = False
    """True if its values mean something only within their own files."""

    @property
    def name(self) -> str:
        return "/".join(self.columns)


class Join(NamedTuple):
    """How one membership table is joined."""

    namespaces: IdNamespaces
    on_row_id: bool
    """False if it is joined on a column of its own, as with `-m speakers.csv:speaker`."""
    lists_groups: bool = False
    """True if a line of the manifest is a group, such as a patient, whose rows are this table's lines."""
    own_row_ids: Columns = ()
    """The columns that tell those lines apart."""

    @property
    def has_manifest_rows(self) -> bool:
        """Whether the table's lines are the same things as the manifest's rows."""
        return self.on_row_id and self.namespaces[0].stacks[0] == 0


class SideLayout(NamedTuple):
    """The columns of the manifest that put rows on sides, in folds and in splits."""

    sides: Columns = ()
    fold: str | None = None
    per: Columns = ()
    inner: str | None = None
    renames: Mapping[str, str] = MappingProxyType({})
    rest: str | None = None
    roles: Mapping[str, Role] = MappingProxyType({})
    """The role of each side that has one."""
    skips_lone_fold: bool = False
    """If true, a hold-out whose rows all have one fold gets no split of folds."""
    takes_lone_held_out_side: bool = False
    """If true, a split may be just one val or test side. That can be scored, though it cannot be audited."""

    @property
    def columns(self) -> list[str]:
        columns = [*self.sides, self.fold, self.inner, *self.per]
        return [column for column in columns if column is not None]


class Layout(NamedTuple):
    spec: AuditSpec
    store: ColumnStore
    """The manifest and the membership tables, with whatever has been coded so far."""
    joins: tuple[Join, ...]
    """One for each membership table."""
    ids: tuple[RowId, ...]
    keys: tuple[KeyLayout, ...]
    time_within: str | None
    """The name of the key that scopes the time order."""
    aliases: Mapping[str, list[Table]]
    """The alias tables of each key."""
    labels: tuple[LabelLayout, ...]
    sides: SideLayout
    extra: Columns
    """Further columns that a command asked for."""
    guesses: tuple[Guess, ...]
    counters: Columns
    """Columns that are named like row ids, but start again in each file or side."""
    unused_columns: Columns
    skipped_files: tuple[str, ...]
    needs_claim: bool
    """False if the keys are only being tried out, and no verdict rests on them."""

    @property
    def manifest(self) -> TableStack:
        return self.store.stacks[0]
