"""How membership tables are joined: the ways that their names leave open, and the one that their values choose."""

from collections.abc import Collection, Sequence
from itertools import product

from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import as_text
from groupaudit.build.layout import Columns, Join, KeyLayout
from groupaudit.build.rows import FIRST_MEMBERS
from groupaudit.build.stated import MOST_COLUMNS_LISTED, join_on_column, join_on_stated_id
from groupaudit.build.store import MANIFEST, ColumnRef, ColumnStore, Namespace
from groupaudit.build.tables import Stacks, TableStack
from groupaudit.errors import AuditError
from groupaudit.infer.words import KEYS, ROW_IDS, convention, named_as
from groupaudit.model.interpretation import Question
from groupaudit.spec.audit import AuditSpec
from groupaudit.wording import listed

_MIN_DISTINCT_SHARE = 0.5
"""An id with fewer distinct values than this share of the rows only counts within each group."""
_IDS_QUOTED = 3


def order_members(
    spec: AuditSpec, manifest: TableStack, tables: list[TableStack], ids: list[Columns], wanted: list[str]
) -> tuple[list[TableStack], list[Join]]:
    """Order the membership tables so that each joins to an earlier one, those on the row id first.

    Give all the stacks, and every way to join each. Tables that join alike and give the same `wanted` columns are
    shards of one.
    """
    stacks = [manifest]
    joins = []
    position_of_kind: dict[object, int] = {}
    waiting = list(zip(tables, spec.member_tables, strict=True))
    waiting.sort(key=lambda given: given[1].name is not None)
    failures = []
    while waiting:
        stack, argument = waiting.pop(0)
        try:
            if argument.name is not None:
                ways = [join_on_column(argument.name, stack, stacks)]
            elif spec.id is not None:
                ways = [join_on_stated_id(spec.id, stack, stacks)]
            else:
                ways = _joins_on_row_ids(stack, manifest, ids) or _joins_on_like_names(stack, stacks)
        except AuditError as error:  # It may join to a table that is still waiting.
            waiting.append((stack, argument))
            failures.append(error)
            if len(failures) == len(waiting):
                raise failures[0] from None
            continue
        failures.clear()

        likeliest = frozenset(way._replace(on_row_id=True) for way in ways if way.by_name or not ways[0].by_name)
        position = position_of_kind.setdefault((likeliest, frozenset(filter(stack.has, wanted))), len(stacks))
        if position < len(stacks):
            stacks[position] = TableStack(stacks[position].inputs + stack.inputs)
        else:
            stacks.append(stack)
            joins += [way._replace(stack=position) for way in ways]
    return stacks, joins


def _joins_on_row_ids(stack: TableStack, manifest: TableStack, ids: list[Columns]) -> list[Join]:
    """Pair the manifest's row ids with the table's: those of one name if there are any, or else all."""
    own_ids = named_as(ROW_IDS, stack.columns)
    pairs = [Join(left, (right,)) for left, right in product(ids, own_ids)]
    alike = [join for join in pairs if _has_one_convention(join, ROW_IDS)]
    if not any(table.bare for table in manifest.tables):
        return alike or [join._replace(by_name=False) for join in pairs]

    # A bare list has no name for its ids. They are the table's row id if it has just one, or they may be groups.
    others = [join._replace(by_name=len(own_ids) == 1) for join in pairs if join not in alike]
    groups = named_as(KEYS, stack.columns)
    return alike + others + [Join(left, (right,), by_name=False) for left, right in product(ids, groups)]


def _joins_on_like_names(stack: TableStack, earlier: Stacks) -> list[Join]:
    """Pair the columns that are named for one kind of id, in this table and in any earlier one."""
    own_ids = named_as(KEYS + ROW_IDS, stack.columns)
    pairs = [
        Join((left,), (right,), position)
        for position, other in enumerate(earlier)
        for left, right in product(other.columns, own_ids)
    ]
    joins = [join for join in pairs if _has_one_convention(join, KEYS + ROW_IDS)]
    if not joins:
        raise Question(
            f"It is not clear which column joins {earlier[MANIFEST].name} to {stack.name}",
            "Name it with --id COLUMN, or --id A=B if their names differ, or --id @row for saved positions. "
            "A file with no header needs --members-columns.",
            quoted=f"the second has: {listed(stack.columns, MOST_COLUMNS_LISTED)}",
        )
    return joins


def _has_one_convention(join: Join, names: Collection[str]) -> bool:
    """Tell whether the left column has the same of these names as the right one, which must have one."""
    return convention(join.left[0], names) == convention(join.right[0], names)


def choose_joins(possible: Sequence[Join], store: ColumnStore, counters: Sequence[Columns]) -> list[Join]:
    """For each table, take the join that matches any row, one that the names support first. Several must agree."""
    chosen: list[Join] = []
    for stack, table in enumerate(store.stacks[FIRST_MEMBERS:], start=FIRST_MEMBERS):
        ways = [join for join in possible if join.stack == stack]
        joins = [join for join in ways if join.left_stack != MANIFEST or join.left not in counters]
        if not joins:
            raise AuditError(
                f"{ways[0].written} starts again in each file or side, so it cannot join them to {table.name}",
                "Name the row id with --id COLUMN.",
            )
        links = {join: _link(join, chosen, store) for join in joins if join.by_name}
        if not any(map(_leads_anywhere, links.values())):
            # Small numbers match by chance, so they prove nothing about columns whose names differ.
            unnamed = [join for join in joins if not join.by_name]
            provable = [join for join in unnamed if not _first_ids(store, MANIFEST, join.left)[0].isdigit()]
            links = {join: _link(join, chosen, store) for join in provable}
            links = {join: link for join, link in links.items() if _leads_anywhere(link)}
        if not links:
            raise _mismatch(joins[0], store)
        first, *others = links
        for other in others:
            if not links[first].equals(links[other]):
                raise AuditError(
                    f"{first.written} and {other.written} join {table.name} differently",
                    f"Choose the row id, as in --id {other.written}.",
                )
        chosen.append(first)
    return chosen


def _link(join: Join, chosen: Sequence[Join], store: ColumnStore) -> Edges:
    """Relate the lines of the manifest to those of a membership table, through the joins that were chosen before."""
    link = store.links(join.namespaces)[0]
    if join.left_stack == MANIFEST:
        return link
    return _link(chosen[join.left_stack - FIRST_MEMBERS], chosen, store).then(link)


def _leads_anywhere(link: Edges) -> bool:
    return bool(link.target.max(initial=-1) >= 0)


def _first_ids(store: ColumnStore, stack: int, columns: Columns) -> list[str]:
    parts = [as_text(store.pieces(ColumnRef(stack, column))[0]()[:_IDS_QUOTED]).to_pylist() for column in columns]
    return list(map("/".join, zip(*parts, strict=True)))


def _mismatch(join: Join, store: ColumnStore) -> Question:
    stacks = store.stacks
    ours = _first_ids(store, join.left_stack, join.left)
    theirs = _first_ids(store, join.stack, join.right)
    return Question(
        f"No id in {stacks[join.left_stack].name} surely matches {'/'.join(join.right)} in {stacks[join.stack].name}",
        "Name the columns with --id A=B, use --id @row for saved positions, or align the spellings with --derive. "
        "A table with no header needs --members-columns.",
        quoted=f"the first has {', '.join(ours)}; the second has {', '.join(theirs)}",
    )


def with_groups(join: Join, store: ColumnStore, ids: Sequence[Columns], keys: Sequence[KeyLayout]) -> Join:
    """Note if the manifest lists groups, such as patients: it has no other row id, and is joined on a key."""
    claimed = [columns for key in keys if key.kind == "identity" for columns in key.pool]
    is_on_a_key = any(
        columns in claimed or all(convention(column, KEYS) for column in columns) for columns in (join.left, join.right)
    )
    if join.left_stack != MANIFEST or not is_on_a_key or any(columns != join.left for columns in ids):
        return join
    members = store.stacks[join.stack]
    named = named_as(ROW_IDS, members.columns) if len(members.inputs) == 1 else []
    least = _MIN_DISTINCT_SHARE * members.rows
    row_ids = tuple(
        column
        for column in named
        if column not in join.right and store.codes(Namespace.of(column, join.stack)).size > least
    )
    return join._replace(lists_groups=True, own_row_ids=row_ids)
