"""The second step of inference: load the columns, and settle what only their values can."""

from collections.abc import Sequence
from itertools import chain

from groupaudit.build.layout import Layout, RowId
from groupaudit.build.stated_joins import PossibleJoin
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import FOLD
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.columns.further_ids import POOLED_ID, with_pooled_id
from groupaudit.infer.columns.join_values import JoinChooser
from groupaudit.infer.columns.labels import describe_label
from groupaudit.infer.columns.row_ids import rank_ids
from groupaudit.infer.columns.side_values import (
    find_roles,
    holds_sides,
    refuse_contradicting_folds,
    refuse_contradicting_sides,
)
from groupaudit.infer.words import names_a_person
from groupaudit.model.questions import Answer, answer


def settle_layout(draft: Draft) -> Layout:
    if draft.needs_claim and not draft.spec.inputs.id:
        names = [*chain(*draft.ids), *draft.further_ids]
        draft = draft._replace(manifest=with_pooled_id(draft.manifest, names))
    store = _load_columns(draft)
    ids, counters = rank_ids(draft, store)
    chooser = JoinChooser(draft, store, counters)
    with draft.opened.asking_how_to_join():
        joins = chooser.choose_all()

    if draft.spec.sides.fold is None and draft.sides.fold not in (None, FOLD):
        refuse_contradicting_folds(store, draft.sides.fold)
    draft = draft._replace(echoes=tuple(column for column in draft.echoes if holds_sides(store, column)))
    for column in draft.echoes:
        refuse_contradicting_sides(store, column, draft.sides)

    id_names = {row_id.name for row_id in ids}
    return Layout(
        spec=draft.spec,
        store=store,
        joins=joins,
        ids=ids,
        keys=tuple(draft.keys),
        time_within=draft.time_within,
        aliases=draft.aliases,
        labels=tuple(describe_label(store, column) for column in draft.labels),
        sides=draft.sides._replace(roles=find_roles(store, draft.sides)),
        extra=draft.extra,
        guesses=(*draft.guesses, *_id_guess(draft, chooser.chosen, ids)),
        counters=tuple(map("/".join, counters)),
        unused_columns=tuple(column for column in draft.unused_columns if column not in id_names),
        skipped_files=tuple(file.path for file in draft.opened.set_aside),
        needs_claim=draft.needs_claim,
    )


def _id_guess(draft: Draft, joins: Sequence[PossibleJoin], ids: Sequence[RowId]) -> Answer:
    """Record the row id that was taken, unless `--id` named it."""
    if draft.spec.inputs.id:
        return ()
    for join, membership in zip(joins, draft.members, strict=True):
        if membership.on_row_id:
            return answer("--id", [join.written], "its values are in both the manifest and the membership table")
    names = [row_id.name for row_id in ids if row_id.outranked_by is None and row_id.name != POOLED_ID]
    return answer("--id", names[:1], "it is named like a row id")


def _load_columns(draft: Draft) -> ColumnStore:
    """Read the files, and code every namespace that is sure to be needed."""
    store = ColumnStore(draft.stacks)
    namespaces: list[Namespace] = []
    for stack, join in draft.memberships.named_joins:
        namespaces += draft.memberships.join_namespaces(stack, join)
    for row_id in draft.memberships.row_ids(draft.ids):
        namespaces += row_id.namespaces
    if not any(draft.manifest.has_throughout(*columns) for columns in draft.ids):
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
