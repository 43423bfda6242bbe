"""Which columns are coded together, so that a join or a row id compares like with like."""

from groupaudit.build.layout import Columns
from groupaudit.build.rows import FIRST_MEMBERS
from groupaudit.build.store import MANIFEST, ColumnRef, ColumnStore, IdNamespaces, Namespace
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.columns.further_ids import is_throughout
from groupaudit.infer.columns.joins import PossibleJoin
from groupaudit.infer.words import names_a_person


def load_columns(draft: Draft) -> ColumnStore:
    """Read the files, and code every namespace that is sure to be needed."""
    store = ColumnStore(draft.stacks)
    namespaces: list[Namespace] = []
    for stack, membership in enumerate(draft.members, start=FIRST_MEMBERS):
        for join in membership.joins:
            if join.by_name:
                namespaces += join_namespaces(draft, stack, join)
    for columns in draft.ids:
        namespaces += id_namespaces(draft, columns)
    if not any(is_throughout(columns, draft.manifest) for columns in draft.ids):
        namespaces += [Namespace.of(MANIFEST, column) for column in draft.further_ids]
    for key in draft.keys:
        if key.kind == "identity":
            namespaces += key.namespaces(store)
    for column in filter(None, [*draft.labels, draft.spec.inputs.count_column]):
        namespaces.append(store.everywhere(column))
    for column in [*draft.sides.columns, *draft.echoes]:
        namespaces.append(Namespace.of(MANIFEST, column))

    uncoded = list(draft.extra)
    uncoded += [column for key in draft.keys if key.kind != "identity" for column in key.columns]
    if draft.needs_claim and not draft.spec.claim.names_keys:
        uncoded += filter(names_a_person, draft.unused_columns)
    if draft.spec.claim.time:
        uncoded += draft.spec.claim.time.columns
    store.prepare(namespaces, uncoded=map(store.everywhere, uncoded))
    return store


def join_namespaces(draft: Draft, stack: int, join: PossibleJoin) -> IdNamespaces:
    """Give the namespaces in which the membership table at `stack` is joined."""
    ids = [(join.left_stack, join.left), (stack, join.right)]
    if draft.sides.rest is not None and stack > FIRST_MEMBERS and join.left_stack == MANIFEST:
        # The rows that --rest adds have no line in the manifest, so they join by their id in the first table.
        ids.insert(1, (FIRST_MEMBERS, _id_in_first_members(draft, join)))
    if len({len(columns) for _, columns in ids}) > 1:
        raise AuditError(f"--id {join.written} has more columns on one side of the = than on the other")
    return tuple(
        Namespace(tuple(ColumnRef(position, columns[part]) for position, columns in ids))
        for part in range(len(join.left))
    )


def id_namespaces(draft: Draft, columns: Columns) -> IdNamespaces:
    """Give the namespaces of a row id. One that is joined on is coded once, with its counterpart."""
    for stack, membership in enumerate(draft.members, start=FIRST_MEMBERS):
        for join in membership.joins:
            if join.by_name and join.left_stack == MANIFEST and join.left == columns:
                return join_namespaces(draft, stack, join)
    return tuple(Namespace.of(MANIFEST, column) for column in columns)


def _id_in_first_members(draft: Draft, join: PossibleJoin) -> Columns:
    first = draft.members[0]
    for columns in (join.right, join.left):
        if all(map(first.stack.has, columns)):
            return columns
    return first.joins[0].right
