"""The joins that `--id` and `-m PATH:COLUMN` state, and the namespaces in which any join is coded."""

from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.build.layout import Columns, RowId
from groupaudit.build.named_columns import no_such_column, require_throughout
from groupaudit.build.rows import FIRST_MEMBERS
from groupaudit.build.store import MANIFEST, ColumnRef, IdNamespaces, Namespace
from groupaudit.build.tables import ROW, TableStack
from groupaudit.errors import AuditError
from groupaudit.model.names import column_name


class PossibleJoin(NamedTuple):
    left_stack: int
    """The earlier stack that holds `left`."""
    left: Columns
    right: Columns
    by_name: bool = True
    """False if only the values could show that this join is meant."""

    @property
    def written(self) -> str:
        """The join as `--id` would take it."""
        left = "/".join(self.left)
        right = "/".join(self.right)
        return left if left == right else f"{left}={right}"


class GivenMembers(NamedTuple):
    stack: TableStack
    column: str | None
    """The column to join it on, if that is not the row id."""


class Membership(NamedTuple):
    """A membership table, and the ways in which it might be joined."""

    stack: TableStack
    joins: list[PossibleJoin]
    on_row_id: bool


def stated_id(written: str, manifest: TableStack) -> Columns:
    """Give the manifest's columns that `--id` names."""
    manifest_half, _ = _halves(written, manifest)
    columns = _id_columns(manifest_half, manifest)
    for column in columns:
        is_own_position = column == ROW and not manifest.has(ROW) and len(manifest.inputs) == 1
        if not is_own_position:
            require_throughout(column, "--id", manifest)
    return columns


def _halves(written: str, manifest: TableStack) -> tuple[str, str]:
    """Divide `A=B` into the manifest's name for the id and the membership table's."""
    if manifest.has(column_name(written)):
        return written, written
    left, _, right = written.partition("=")
    return left, right or left


def _id_columns(text: str, stack: TableStack) -> Columns:
    if stack.has(column_name(text)):
        return (column_name(text),)
    return tuple(map(column_name, text.split("/")))


def join_on_stated_id(written: str, stack: TableStack, earlier: Sequence[TableStack], left: Columns) -> PossibleJoin:
    """Join a table to the manifest's columns `left`, as `--id` says."""
    manifest_half, members_half = _halves(written, earlier[MANIFEST])
    right = _id_columns(members_half, stack)
    if len(earlier) > 1 and not all(map(stack.has, right)):  # a further table may use the manifest's name
        right = _id_columns(manifest_half, stack)
    for column in right:
        if column != ROW:
            require_throughout(column, "--id", stack, "If the two tables name it differently, write --id A=B.")
    return PossibleJoin(MANIFEST, left, right)


def join_on_column(column: str, stack: TableStack, earlier: Sequence[TableStack]) -> PossibleJoin:
    """Join a table to the first earlier one that has the column, or else to bare lists."""
    columns = _id_columns(column, stack)
    for name in columns:
        require_throughout(name, "--members", stack)
    for position, other in enumerate(earlier):
        if all(map(other.has, columns)):
            return PossibleJoin(position, columns, columns)
    lists = earlier[MANIFEST].tables
    if len(earlier) == 1 and len(columns) == 1 and all(table.bare for table in lists):
        return PossibleJoin(MANIFEST, (column_name(lists[0].names[0]),), columns)
    raise no_such_column(column, f"--members {stack.name}:{column}", earlier, "Make it with --derive, or use --id A=B.")


class Memberships(NamedTuple):
    """The membership tables, in the order in which they are joined."""

    tables: list[Membership]
    has_rest: bool
    """True if `--rest` adds rows from the first."""

    @property
    def named_joins(self) -> list[tuple[int, PossibleJoin]]:
        """The joins that names support, each with the position of its table among the stacks."""
        numbered = enumerate(self.tables, start=FIRST_MEMBERS)
        return [(stack, join) for stack, membership in numbered for join in membership.joins if join.by_name]

    def join_namespaces(self, stack: int, join: PossibleJoin) -> IdNamespaces:
        """Give the namespaces in which the membership table at `stack` is joined."""
        ids = [(join.left_stack, join.left), (stack, join.right)]
        if self.has_rest and stack > FIRST_MEMBERS and join.left_stack == MANIFEST:
            # The rows that --rest adds have no line in the manifest, so they join by their id in the first table.
            ids.insert(1, (FIRST_MEMBERS, self._id_in_first_table(join)))
        if len({len(columns) for _, columns in ids}) > 1:
            raise AuditError(f"--id {join.written} has more columns on one side of the = than on the other")
        return tuple(
            Namespace(tuple(ColumnRef(position, columns[part]) for position, columns in ids))
            for part in range(len(join.left))
        )

    def row_ids(self, ids: Sequence[Columns]) -> tuple[RowId, ...]:
        return tuple(RowId(columns, self._id_namespaces(columns)) for columns in ids)

    def _id_namespaces(self, columns: Columns) -> IdNamespaces:
        """Give the namespaces of a row id. One that is joined on is coded once, with its counterpart."""
        for stack, join in self.named_joins:
            if join.left_stack == MANIFEST and join.left == columns:
                return self.join_namespaces(stack, join)
        return tuple(Namespace.of(MANIFEST, column) for column in columns)

    def _id_in_first_table(self, join: PossibleJoin) -> Columns:
        first = self.tables[0]
        for columns in (join.right, join.left):
            if all(map(first.stack.has, columns)):
                return columns
        return first.joins[0].right
