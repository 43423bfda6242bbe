"""The second step of inference: load the columns, and settle what only their values can."""

from itertools import chain

import pyarrow.compute as pc

from groupaudit.arrays.text import matching, whole_text
from groupaudit.build.layout import LabelLayout, Layout
from groupaudit.build.store import ColumnStore, Namespace
from groupaudit.build.tables import FOLD, Derived, TableStack
from groupaudit.build.values.labels import NUMBER
from groupaudit.columns.value_shapes import is_measurement
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import POOLED_ID, Draft
from groupaudit.infer.columns.joins import choose_joins, with_groups
from groupaudit.infer.columns.row_ids import rank_ids
from groupaudit.infer.columns.sides import (
    holds_sides,
    refuse_contradicting_folds,
    settle_sides,
    with_query_and_gallery_as_test,
)
from groupaudit.infer.words import KEYS, QUANTITIES, ROW_IDS, convention, names_a_person, words_in
from groupaudit.model.interpretation import answer
from groupaudit.model.names import is_unnamed

_MOST_WHOLE_NUMBER_CLASSES = 20
_SAMPLED_VALUES = 10_000
_SHARE_OF_NUMBERS = 0.9
"""A measurement may have a few values such as NA. Codes such as 250.01 and V58.6 have more that are no numbers."""


def settle_layout(draft: Draft) -> Layout:
    """Load the columns, and choose the row ids, the joins, the roles of the sides and the kinds of the labels."""
    spec = draft.spec
    sides = draft.sides
    if draft.needs_claim and not spec.id:
        draft = _with_pooled_id(draft)
    if not all(key.pool for key in draft.keys):
        from groupaudit.infer.identities.examples import whole_row

        row = whole_row(draft)
        if not row.columns:
            raise AuditError(f"--content {row.name}: the table has no columns but its ids, sides, labels and keys")
        draft = draft._replace(keys=[key if key.pool else row for key in draft.keys])
    store = _load_columns(draft)
    ids, counters = rank_ids(draft, store)
    with draft.opened.asking_how_to_join():
        joins = choose_joins(draft.joins, store, counters)
    true_ids = [columns for columns in draft.ids if columns not in counters]

    if spec.sides.fold is None and sides.fold not in (None, FOLD) and draft.manifest.has(FOLD):
        refuse_contradicting_folds(store, sides.fold)
    draft = draft._replace(echoes=tuple(column for column in draft.echoes if holds_sides(store, column)))
    sides = settle_sides(store, sides, draft.echoes, stated=chain(*spec.positions))

    joined = [join.written for join in joins if join.on_row_id]
    named = [row_id.name for row_id in ids if row_id.is_judged and row_id.name != POOLED_ID]
    id_guess = answer("--id", joined[:1], "its values are in both the manifest and the membership table")
    id_guess = id_guess or answer("--id", named[:1], "it is named like a row id")
    id_names = {row_id.name for row_id in ids}
    return Layout(
        spec=spec,
        store=store,
        joins=[with_groups(join, store, true_ids, draft.keys) for join in joins],
        ids=ids,
        keys=draft.keys,
        time_within=draft.time_within,
        aliases=draft.aliases,
        labels=[_describe_label(store, column) for column in draft.labels],
        sides=with_query_and_gallery_as_test(sides, store, spec),
        extra=draft.extra,
        guesses=draft.guesses if spec.id else draft.guesses + id_guess,
        counters=tuple(map("/".join, counters)),
        unused_columns=tuple(column for column in draft.unused_columns if column not in id_names),
        skipped_files=tuple(file.path for file in draft.opened.set_aside),
        needs_claim=draft.needs_claim,
    )


def _with_pooled_id(draft: Draft) -> Draft:
    """Copy into one column the ids that only some tables have, as with `image` in train and `filename` in test."""
    manifest, *members = draft.stacks
    names = [name for name in chain(*draft.ids, draft.further_ids) if not is_unnamed(name)]
    partial = [name for name in names if not manifest.has_throughout(name)]
    partial.sort(key=lambda name: name == "id")  # A file's name is likelier to be in every table.
    own_names = [next(filter(source.has, partial), None) for source in manifest.inputs]
    if len(set(filter(None, own_names))) < 2:
        return draft
    inputs = [
        source.with_column(POOLED_ID, Derived(name)) if name else source
        for source, name in zip(manifest.inputs, own_names, strict=True)
    ]
    return draft._replace(stacks=[TableStack(tuple(inputs)), *members])


def _load_columns(draft: Draft) -> ColumnStore:
    """Read the files, and code every namespace that is sure to be needed."""
    spec = draft.spec
    store = ColumnStore(draft.stacks)
    namespaces = [namespace for join in draft.joins if join.by_name for namespace in join.namespaces]
    for columns in draft.ids:
        namespaces += draft.row_id(columns).namespaces
    if not any(draft.manifest.has_throughout(*columns) for columns in draft.ids):
        namespaces += map(Namespace.of, draft.further_ids)
    uncoded = [*draft.extra, *spec.time_columns, *spec.place_columns]
    for key in draft.keys:
        if key.kind == "identity":
            namespaces += key.namespaces(store)
        else:
            uncoded += key.columns
    namespaces += map(store.everywhere, filter(None, [*draft.labels, spec.count_column]))
    namespaces += map(Namespace.of, [*draft.sides.columns, *draft.echoes])
    if draft.needs_claim and not spec.names_keys:
        uncoded += filter(names_a_person, draft.unused_columns)
    store.load([*namespaces, store.everywhere(*uncoded)])
    store.code_all(namespaces)
    return store


def _describe_label(store: ColumnStore, column: str) -> LabelLayout:
    """Tell whether a label holds classes, lists of them or a measurement, and whether it may identify anyone."""
    origins = {source.origin(column) for stack in store.stacks for source in stack.inputs}
    may_identify = bool(origins & store.manifest.path_columns or convention(column, KEYS + ROW_IDS))
    values = whole_text(store.codes(store.everywhere(column)).values)
    if pc.match_substring(values, "|").true_count:  # This is how the elements of a list are joined.
        return LabelLayout(column, "lists", may_identify)
    is_measured = (
        len(values) > _MOST_WHOLE_NUMBER_CLASSES
        # Only its name tells an age in years from the number of a class.
        and (is_measurement(values) or QUANTITIES.intersection(words_in(column)))
        and matching(values[:_SAMPLED_VALUES], NUMBER).mean() >= _SHARE_OF_NUMBERS
    )
    return LabelLayout(column, "measurement" if is_measured else "classes", may_identify)
