"""How to read the manifest of `split --keep`: which columns hold its sides, and which say what it lists."""

from groupaudit.build.kept_layout import KeptLayout, MatchPlan
from groupaudit.build.layout import Layout
from groupaudit.build.named_columns import MOST_COLUMNS_LISTED, exists, require_throughout, with_derived
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import TableStack, tables_of
from groupaudit.errors import AuditError
from groupaudit.formats.recorded_claim import read_recorded_claim
from groupaudit.formats.shared_encodings import lend_class_names
from groupaudit.infer.assumptions import OpenedInputs
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.columns.side_values import find_roles, refuse_contradicting_sides
from groupaudit.infer.columns.sides import FoundSides, find_sides
from groupaudit.infer.files.opening import prefer_exact_names
from groupaudit.model.names import is_unnamed
from groupaudit.spec.arguments import as_manifests, parse_manifest
from groupaudit.spec.audit import ManifestArgument
from groupaudit.spec.coercion import coerce
from groupaudit.wording import listed


def open_kept(keep: object, draft: Draft) -> TableStack:
    """Open what `--keep` names. If that is the table that is being split, give the draft's own stack."""
    spec = draft.spec
    given = coerce("manifest", as_manifests(keep), "--keep")
    assert isinstance(given, tuple)
    arguments = tuple(map(parse_manifest, given))
    if not arguments or any(isinstance(data, str) and not data.strip() for data, _ in arguments):
        raise AuditError("--keep is empty", "Name a manifest.")
    if _are_the_same(arguments, spec.inputs.manifests):
        return draft.manifest

    # A plain list has no header, and is taken to list row ids or else identities.
    unnamed = [*(column for columns in draft.ids for column in columns), *(key.name for key in draft.keys)]
    inputs = spec.inputs._replace(manifests=arguments, members=(), manifest_columns=(), id=unnamed[0])
    stacks = OpenedInputs(spec._replace(inputs=inputs), has_sides=True, may_assume=False).stacks
    prefer_exact_names(stacks, spec)
    lend_class_names(tables_of([*draft.stacks, *stacks]))
    for derivation in inputs.derivations:
        if exists(derivation.column, stacks):
            stacks = with_derived([derivation], stacks)
    _refuse_dropped_keys(stacks[0], draft)
    return stacks[0]


def _are_the_same(first: tuple[ManifestArgument, ...], second: tuple[ManifestArgument, ...]) -> bool:
    def identify(argument: ManifestArgument) -> tuple[object, str | None]:
        return argument.data if isinstance(argument.data, str) else id(argument.data), argument.side

    return list(map(identify, first)) == list(map(identify, second))


def _refuse_dropped_keys(manifest: TableStack, draft: Draft) -> None:
    """A new version must not keep less apart than the old one did, only because an option was forgotten."""
    if draft.spec.claim.names_keys:
        return
    in_force = {key.written for key in draft.keys}
    dropped = [key for key in read_recorded_claim(manifest.tables).keys if key not in in_force]
    if dropped:
        raise AuditError(
            f"--keep: {manifest.name} was split by {listed(dropped)}, which is no key now", "Name the keys with --key."
        )


def settle_kept(manifest: TableStack, layout: Layout, *, is_the_table: bool) -> KeptLayout:
    found = find_kept_sides(manifest, layout)
    plan = MatchPlan() if is_the_table else _plan_match(found, layout)
    store = ColumnStore([found.manifest])
    needed = [*found.layout.columns, *found.echoes, *plan.values]
    needed += [column for columns in plan.ids for column in columns]
    needed += [column for key in plan.keys for column in key.columns]
    store.prepare([], uncoded=[Namespace.of(MANIFEST, column) for column in needed])
    for column in found.echoes:
        refuse_contradicting_sides(store, column, found.layout)
    return KeptLayout(store, found.layout._replace(roles=find_roles(store, found.layout)), plan)


def find_kept_sides(manifest: TableStack, layout: Layout) -> FoundSides:
    """Find the sides as `check` would. The config's columns count only if the manifest has them."""
    spec = layout.spec
    stated = spec.sides._replace(
        columns=tuple(filter(manifest.has, spec.sides.columns)),
        fold=spec.sides.fold if spec.sides.fold and manifest.has(spec.sides.fold) else None,
        per=tuple(filter(manifest.has, spec.sides.per)),
        inner=None,
        rest=None,
    )
    claimed = {*(column for key in layout.keys for column in key.columns), *(label.name for label in layout.labels)}
    try:
        found = find_sides(stated, manifest, [column for column in manifest.columns if column not in claimed])
    except AuditError as error:
        remedy = "It needs one column named split or fold, or a side of its own, as in --keep test=PATH."
        raise AuditError(f"--keep: {error.cause}", remedy, quoted=error.quoted) from None
    if found.layout.per or len(found.layout.sides) > 1:
        raise AuditError(f"--keep: {manifest.name} holds several splits", "Pass one of them.")
    return found


def _plan_match(found: FoundSides, layout: Layout) -> MatchPlan:
    """A manifest lists row ids if it has any; or else identities; or else the values of the columns that it shares."""
    manifest = found.manifest
    keys = tuple(key for key in layout.keys if key.kind == "identity" and all(map(manifest.has, key.columns)))
    lasting_ids = [row_id.columns for row_id in layout.ids if row_id.outranked_by is None and not row_id.is_local]
    ids = tuple(columns for columns in lasting_ids if all(map(manifest.has, columns)))
    if ids:
        plan = MatchPlan(ids=ids, keys=keys)
    elif len(keys) == 1:
        plan = MatchPlan(keys=keys)
    elif keys:
        plan = MatchPlan(values=tuple(dict.fromkeys(column for key in keys for column in key.columns)), keys=keys)
    else:
        plan = MatchPlan(values=_shared_columns(found, layout))
    for column in [*plan.values, *(column for columns in plan.ids for column in columns)]:
        require_throughout(column, "--keep", manifest)
    contents = [key for key in layout.keys if key.kind == "content" and all(map(manifest.has, key.columns))]
    own_columns = [column for column in manifest.columns if column not in (*found.layout.columns, *found.echoes)]
    renamed = [column for column in own_columns if not exists(column, layout.store.stacks)]
    return plan._replace(contents=tuple(contents), other_columns=tuple(renamed))


def _shared_columns(found: FoundSides, layout: Layout) -> tuple[str, ...]:
    manifest = found.manifest
    own = [column for column in manifest.columns if column not in (*found.layout.columns, *found.echoes)]
    shared = tuple(column for column in own if not is_unnamed(column) and exists(column, layout.store.stacks))
    if not shared:
        raise AuditError(
            f"--keep: {manifest.name} has no column in common with {layout.manifest.name}",
            "Name its ids or values as the table does.",
            quoted=f"columns: {listed(manifest.columns, MOST_COLUMNS_LISTED)}",
        )
    return shared
