"""How membership tables may be joined, going by names alone. Where several ways stay open, the values decide later."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from groupaudit.build.layout import Columns
from groupaudit.build.named_columns import MOST_COLUMNS_LISTED, no_such_column, require_throughout
from groupaudit.build.store import MANIFEST
from groupaudit.build.tables import ROW, TableStack
from groupaudit.errors import AuditError
from groupaudit.infer.words import KEYS, ROW_IDS, convention
from groupaudit.model.names import column_name
from groupaudit.model.questions import Question
from groupaudit.wording import listed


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


def find_ids(written: str | None, manifest: TableStack, free: Sequence[str]) -> list[Columns]:
    """Give the row id that `--id` names, or else every free column that is named like one."""
    if written is None:
        return [(column,) for column in free if convention(column, ROW_IDS)]
    manifest_half, _ = _halves(written, manifest)
    columns = _id_columns(manifest_half, manifest)
    for column in columns:
        is_own_position = column == ROW and not manifest.has(ROW) and len(manifest.inputs) == 1
        if not is_own_position:
            require_throughout(column, "--id", manifest)
    return [columns]


def find_memberships(
    given: Sequence[GivenMembers], manifest: TableStack, *, written_id: str | None, ids: list[Columns], wanted: set[str]
) -> list[Membership]:
    """Order the membership tables so that each joins to an earlier one, those on the row id first.

    Tables that join alike and give the same `wanted` columns are shards of one.
    """
    memberships: dict[object, Membership] = {}
    waiting = sorted(given, key=lambda members: members.column is not None)
    failures: list[AuditError] = []
    while waiting:
        members = waiting.pop(0)
        earlier = [manifest, *(membership.stack for membership in memberships.values())]
        try:
            joins = _possible_joins(members, earlier, written_id, ids)
        except AuditError as error:  # it may join to a table that is still waiting
            waiting.append(members)
            failures.append(error)
            if len(failures) == len(waiting):
                raise failures[0] from None
            continue
        failures.clear()

        likeliest_joins = frozenset(join for join in joins if join.by_name or not joins[0].by_name)
        kind = (likeliest_joins, frozenset(filter(members.stack.has, wanted)))
        shards = memberships.get(kind, Membership(TableStack(()), joins, on_row_id=members.column is None))
        memberships[kind] = shards._replace(stack=TableStack(shards.stack.inputs + members.stack.inputs))
    return list(memberships.values())


def _possible_joins(
    members: GivenMembers, earlier: Sequence[TableStack], written_id: str | None, ids: list[Columns]
) -> list[PossibleJoin]:
    if members.column is not None:
        return [_join_on_column(members.column, members.stack, earlier)]
    if written_id is not None:
        return [_join_on_stated_id(written_id, members.stack, earlier, ids[0])]
    joins = _joins_on_row_ids(members.stack, earlier[MANIFEST], ids) or _joins_on_like_names(members.stack, earlier)
    if not joins:
        raise _no_join(members.stack, earlier[MANIFEST])
    return joins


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


def _join_on_stated_id(written: str, stack: TableStack, earlier: Sequence[TableStack], left: Columns) -> PossibleJoin:
    manifest_half, members_half = _halves(written, earlier[MANIFEST])
    right = _id_columns(members_half, stack)
    if len(earlier) > 1 and not all(map(stack.has, right)):  # a further table may use the manifest's name
        right = _id_columns(manifest_half, stack)
    for column in right:
        if column != ROW:
            require_throughout(column, "--id", stack, "If the two tables name it differently, write --id A=B.")
    return PossibleJoin(MANIFEST, left, right)


def _join_on_column(column: str, stack: TableStack, earlier: Sequence[TableStack]) -> PossibleJoin:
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


def _joins_on_row_ids(stack: TableStack, manifest: TableStack, ids: list[Columns]) -> list[PossibleJoin]:
    """Pair the manifest's row ids with the table's: those of one name if there are any, or else all."""
    own_ids = [(column,) for column in stack.columns if convention(column, ROW_IDS)]
    pairs = [(left, right) for left in ids for right in own_ids]
    alike = [(left, right) for left, right in pairs if _have_one_convention(left[0], right[0], ROW_IDS)]
    joins = [PossibleJoin(MANIFEST, left, right) for left, right in alike]
    others = [PossibleJoin(MANIFEST, left, right, by_name=False) for left, right in pairs if (left, right) not in alike]
    if not any(table.bare for table in manifest.tables):
        return joins or others

    # A bare list has no name for its ids. They are the table's row id if it has just one, or they may be groups.
    joins += [join._replace(by_name=len(own_ids) == 1) for join in others]
    groups = [(column,) for column in stack.columns if convention(column, KEYS)]
    return joins + [PossibleJoin(MANIFEST, left, right, by_name=False) for left in ids for right in groups]


def _joins_on_like_names(stack: TableStack, earlier: Sequence[TableStack]) -> list[PossibleJoin]:
    own_columns = stack.columns
    return [
        PossibleJoin(position, (left,), (right,))
        for position, other in enumerate(earlier)
        for left in other.columns
        for right in own_columns
        if _have_one_convention(left, right, KEYS + ROW_IDS)
    ]


def _have_one_convention(left: str, right: str, names: Collection[str]) -> bool:
    name = convention(left, names)
    return name is not None and name == convention(right, names)


def _no_join(stack: TableStack, manifest: TableStack) -> Question:
    shared = [column for column in stack.columns if column and manifest.has(column)]
    quoted = f"the second has: {listed(stack.columns, MOST_COLUMNS_LISTED)}"
    if shared:
        quoted = f"both have: {listed(shared)}"
    return Question(
        f"It is not clear which column joins {manifest.name} to {stack.name}",
        "Name it with --id COLUMN, or --id A=B if their names differ, or --id @row for saved positions. "
        "A file with no header needs --members-columns.",
        quoted=quoted,
    )
