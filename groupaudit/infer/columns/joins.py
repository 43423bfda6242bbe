"""How membership tables may be joined, going by names alone. Where several ways stay open, the values decide later."""

from collections.abc import Collection, Sequence

from groupaudit.build.layout import Columns
from groupaudit.build.named_columns import MOST_COLUMNS_LISTED
from groupaudit.build.stated_joins import (
    GivenMembers,
    Membership,
    PossibleJoin,
    join_on_column,
    join_on_stated_id,
    stated_id,
)
from groupaudit.build.store import MANIFEST
from groupaudit.build.tables import TableStack
from groupaudit.errors import AuditError
from groupaudit.infer.words import KEYS, ROW_IDS, convention
from groupaudit.model.questions import Question
from groupaudit.wording import listed


def find_ids(written: str | None, manifest: TableStack, free: Sequence[str]) -> list[Columns]:
    """Give the row id that `--id` names, or else every free column that is named like one."""
    if written is None:
        return [(column,) for column in free if convention(column, ROW_IDS)]
    return [stated_id(written, manifest)]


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
        return [join_on_column(members.column, members.stack, earlier)]
    if written_id is not None:
        return [join_on_stated_id(written_id, members.stack, earlier, ids[0])]
    joins = _joins_on_row_ids(members.stack, earlier[MANIFEST], ids) or _joins_on_like_names(members.stack, earlier)
    if not joins:
        raise Question(
            f"It is not clear which column joins {earlier[MANIFEST].name} to {members.stack.name}",
            "Name it with --id COLUMN, or --id A=B if their names differ, or --id @row for saved positions. "
            "A file with no header needs --members-columns.",
            quoted=f"the second has: {listed(members.stack.columns, MOST_COLUMNS_LISTED)}",
        )
    return joins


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
