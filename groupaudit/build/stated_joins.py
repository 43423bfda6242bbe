"""The joins that `--id` and `-m PATH:COLUMN` state, and the namespaces in which any join is coded."""

from collections.abc import Iterator, Sequence

from groupaudit.build.layout import Columns, Join
from groupaudit.build.named_columns import divided, no_such_column, require_throughout
from groupaudit.build.rows import FIRST_MEMBERS
from groupaudit.build.store import MANIFEST, ColumnRef, Namespace
from groupaudit.build.tables import ROW, TableStack
from groupaudit.errors import AuditError
from groupaudit.model.names import column_name


def stated_id(written: str, manifest: TableStack) -> Columns:
    """Give the manifest's columns that `--id` names."""
    columns = _id_columns(divided(written, "=", [manifest])[0], manifest)
    for column in columns:
        is_own_position = column == ROW and not manifest.has(ROW) and len(manifest.inputs) == 1
        if not is_own_position:
            require_throughout(column, "--id", manifest)
    return columns


def _id_columns(text: str, stack: TableStack) -> Columns:
    return tuple(map(column_name, divided(text, "/", [stack])))


def join_on_stated_id(written: str, stack: TableStack, earlier: Sequence[TableStack]) -> Join:
    """Join a table to the manifest as `--id` says. In `A=B`, the first is the manifest's name for the id."""
    manifest = earlier[MANIFEST]
    manifest_half, *rest = divided(written, "=", [manifest])
    right = _id_columns("=".join(rest) or manifest_half, stack)
    if len(earlier) > 1 and not stack.has_all(right):  # A further table may use the manifest's name.
        right = _id_columns(manifest_half, stack)
    for column in right:
        if column != ROW:
            require_throughout(column, "--id", stack, "If the two tables name it differently, write --id A=B.")
    return Join(stated_id(written, manifest), right)


def join_on_column(column: str, stack: TableStack, earlier: Sequence[TableStack]) -> Join:
    """Join a table to the first earlier one that has the column, or else to bare lists."""
    columns = _id_columns(column, stack)
    for name in columns:
        require_throughout(name, "--members", stack)
    for position, other in enumerate(earlier):
        if other.has_all(columns):
            return Join(columns, columns, position, on_row_id=False)
    lists = earlier[MANIFEST].tables
    if len(earlier) == 1 and len(columns) == 1 and all(table.bare for table in lists):
        return Join((column_name(lists[0].names[0]),), columns, on_row_id=False)
    raise no_such_column(column, f"--members {stack.name}:{column}", earlier, "Make it with --derive, or use --id A=B.")


def with_namespaces(joins: Sequence[Join], stacks: Sequence[TableStack], *, has_rest: bool) -> Iterator[Join]:
    """Give each join its namespaces, once the membership tables are in order. The first table's joins come first."""
    for join in joins:
        ids = {join.left_stack: join.left}
        if has_rest and join.left_stack == MANIFEST:
            # The rows that --rest adds have no line in the manifest, so they join by their id in the first table.
            ids[FIRST_MEMBERS] = next(filter(stacks[FIRST_MEMBERS].has_all, [join.right, join.left]), joins[0].right)
        ids[join.stack] = join.right
        if len(set(map(len, ids.values()))) > 1:
            raise AuditError(f"--id {join.written} has more columns on one side of the = than on the other")
        parts = zip(*ids.values(), strict=True)
        yield join._replace(namespaces=tuple(Namespace(tuple(map(ColumnRef, ids, names))) for names in parts))
