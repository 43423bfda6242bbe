"""How to read the manifest of `split --keep`: which columns hold its sides, and which say what it lists."""

from dataclasses import replace
from itertools import chain

from groupaudit.build.kept import KeptLayout, MatchPlan, plan_match, refuse_dropped_keys
from groupaudit.build.layout import Layout, columns_of
from groupaudit.build.stated import (
    exists,
    prefer_exact_names,
    with_derived,
)
from groupaudit.build.store import ColumnStore, Namespace
from groupaudit.build.tables import TableStack, tables_of
from groupaudit.errors import AuditError
from groupaudit.formats.table import lend_class_names
from groupaudit.infer.assumptions import OpenedInputs
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.columns.sides import FoundSides, find_sides, settle_sides
from groupaudit.spec.objects import as_manifests
from groupaudit.spec.options import objects_in
from groupaudit.spec.parse import are_the_same_manifests


def open_kept(keep: object, draft: Draft) -> TableStack:
    """Open what `--keep` names. If that is the table that is being split, give the draft's own stack."""
    spec = draft.spec
    kept = replace(spec, manifest=objects_in(as_manifests(keep)))
    if not kept.manifests or any(isinstance(data, str) and not data.strip() for data, _ in kept.manifests):
        raise AuditError("--keep is empty", "Name a manifest.")
    if are_the_same_manifests(kept.manifests, spec.manifests):
        return draft.manifest

    # A plain list has no header, and is taken to list row ids or else identities.
    unnamed = [*chain(*draft.ids), *(key.name for key in draft.keys)]
    kept = replace(kept, members=(), columns=None, id=unnamed[0])
    stacks = OpenedInputs(kept, has_sides=True, may_assume=False).stacks
    prefer_exact_names(stacks, spec)
    lend_class_names(tables_of([*draft.stacks, *stacks]))
    for derivation in spec.derivations:
        if exists(derivation.column, stacks):
            stacks = with_derived([derivation], stacks)
    if not spec.names_keys:
        refuse_dropped_keys(stacks[0], draft.keys)
    return stacks[0]


def settle_kept(manifest: TableStack, layout: Layout, *, is_the_table: bool) -> KeptLayout:
    found = find_kept_sides(manifest, layout)
    side_columns = [*found.layout.columns, *found.echoes]
    plan = MatchPlan() if is_the_table else plan_match(found.manifest, side_columns, layout)
    store = ColumnStore([found.manifest])
    store.load(map(Namespace.of, chain(side_columns, plan.values, *plan.ids, columns_of(plan.keys))))
    return KeptLayout(store, settle_sides(store, found.layout, found.echoes), plan)


def find_kept_sides(manifest: TableStack, layout: Layout) -> FoundSides:
    """Find the sides as `check` would. The config's columns count only if the manifest has them."""
    configured = layout.spec.sides
    stated = configured._replace(
        sides=tuple(filter(manifest.has, configured.sides)),
        fold=configured.fold if configured.fold and manifest.has(configured.fold) else None,
        per=tuple(filter(manifest.has, configured.per)),
        inner=None,
        rest=None,
    )
    claimed = columns_of(layout.keys) + [label.name for label in layout.labels]
    try:
        found = find_sides(stated, manifest, [column for column in manifest.columns if column not in claimed])
    except AuditError as error:
        remedy = "It needs one column named split or fold, or a side of its own, as in --keep test=PATH."
        raise AuditError(f"--keep: {error.cause}", remedy, quoted=error.quoted) from None
    if found.layout.per or len(found.layout.sides) > 1:
        raise AuditError(f"--keep: {manifest.name} holds several splits", "Pass one of them.")
    return found
