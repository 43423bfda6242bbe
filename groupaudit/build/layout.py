"""A Layout says exactly how to read the inputs: which column is what, and which table is which side.

It leaves nothing open. `groupaudit.infer` makes it, and `build_dataset` follows it to the letter.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from groupaudit.arrays import Ints
from groupaudit.build.store import MANIFEST, ColumnStore, IdNamespaces, Namespace
from groupaudit.build.tables import Stacks, TableStack
from groupaudit.formats.table import Table
from groupaudit.model.column import LabelKind
from groupaudit.model.dataset import KeyClaim, KeyKind
from groupaudit.model.interpretation import Answer
from groupaudit.model.names import Strings, without_repeats
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.parse import SideLayout

Columns = Strings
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
    noun: str = ""
    is_person: bool = False
    """`Key` explains these two."""

    @staticmethod
    def of_column(column: str) -> "KeyLayout":
        return KeyLayout(column, column, ((column,),))

    @property
    def columns(self) -> list[str]:
        return [column for scoped in self.pool for column in scoped]

    @property
    def parts(self) -> list[Columns]:
        """The pooled columns of each part of the key: for site/a,site/b these are (site, site) and (a, b)."""
        return list(zip(*self.pool, strict=True))

    def namespaces(self, store: ColumnStore) -> list[Namespace]:
        return [store.everywhere(*columns, lists=True) for columns in self.parts]


def columns_of(keys: Iterable[KeyLayout]) -> list[str]:
    return without_repeats(column for key in keys for column in key.columns)


class LabelLayout(NamedTuple):
    """A column that describes the rows. `Label` explains the fields."""

    name: str
    kind: LabelKind
    may_identify: bool


class RowId(NamedTuple):
    """The columns that name a row."""

    columns: Columns
    namespaces: IdNamespaces
    """An id that is joined on shares these with its counterpart in the membership table."""
    is_judged: bool = True
    """False if there is a better id, or a key that it only counts within. It is then just shown and locked."""
    scope: Ints | None = None
    """A code for each line of the manifest. Two lines with one id are one row only if they also agree in this."""
    note: str = ""
    """What a report says of the id, after its name."""
    is_local: bool = False
    """True if its values mean something only within their own files."""

    @property
    def name(self) -> str:
        return "/".join(self.columns)


class Join(NamedTuple):
    """One way to join a membership table: its columns `right` to the columns `left` of an earlier stack."""

    left: Columns
    right: Columns
    left_stack: int = MANIFEST
    by_name: bool = True
    """False if only the values could show that this join is meant."""
    on_row_id: bool = True
    """False if it is joined on a column of its own, as with `-m speakers.csv:speaker`."""
    stack: int = -1
    """The position of the membership table among the stacks, once the tables are in order."""
    namespaces: IdNamespaces = ()
    """These are filled in by `with_namespaces`."""
    lists_groups: bool = False
    """True if a line of the manifest is a group, such as a patient, whose rows are this table's lines."""
    own_row_ids: Columns = ()
    """The columns that tell those lines apart."""

    @property
    def written(self) -> str:
        """The join as `--id` would take it: `id`, or `image=image_id`."""
        return "=".join(dict.fromkeys(["/".join(self.left), "/".join(self.right)]))


class Layout(NamedTuple):
    """The inputs, and the part that each of their columns plays."""

    spec: AuditSpec
    store: ColumnStore
    """The manifest and the membership tables, with whatever has been coded so far."""
    joins: list[Join]
    """One for each membership table."""
    ids: list[RowId]
    keys: list[KeyLayout]
    time_within: str | None
    """The name of the key that scopes the time order."""
    aliases: Mapping[str, list[Table]]
    """The alias tables of each key."""
    labels: list[LabelLayout]
    sides: SideLayout
    extra: Columns
    """Further columns that a command asked for."""
    guesses: Answer
    counters: Columns
    """Columns that are named like row ids, but start again in each file or side."""
    unused_columns: Columns
    skipped_files: Strings
    needs_claim: bool
    """False if the keys are only being tried out, and no verdict rests on them."""

    @property
    def manifest(self) -> TableStack:
        return self.store.manifest

    @property
    def stacks(self) -> Stacks:
        return self.store.stacks
