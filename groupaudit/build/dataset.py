"""Follow a Layout to the coded data that rules judge."""

from collections.abc import Sequence
from functools import partial

from groupaudit.arrays import Ints
from groupaudit.arrays.threads import parallel
from groupaudit.build.attributes import read_attribute
from groupaudit.build.bare_lists import require_sound_lists
from groupaudit.build.claim import find_waived, require_roles, with_splits
from groupaudit.build.interpretation import interpret
from groupaudit.build.join import count_unlisted, join_tables
from groupaudit.build.keys import BuiltKey, build_key
from groupaudit.build.labels import read_label
from groupaudit.build.layout import KeyLayout, Layout
from groupaudit.build.positions import position_column, require_sound_positions, splits_at
from groupaudit.build.rows import Rows
from groupaudit.build.splits import read_splits
from groupaudit.build.tables import PATH, ROW
from groupaudit.build.unlike_sides import refuse_unlike_sides
from groupaudit.build.weights import as_weights
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split


def build_dataset(layout: Layout) -> Dataset:
    spec = layout.spec
    store = layout.store
    require_sound_positions(layout)
    require_sound_lists(layout)
    rows, ids, instances = join_tables(layout)
    unknown = rows.unknown()

    splits: tuple[Split, ...] = ()
    if layout.sides.columns:
        splits = read_splits(layout, rows)
    elif spec.sides.positions:
        splits = splits_at(spec.sides.positions, rows)
        instances.append(position_column(rows))
    require_roles(spec, splits)

    built_keys = parallel(partial(build_any_key, layout=layout, rows=rows, unknown=unknown, splits=splits), layout.keys)
    keys = tuple(built.key for built in built_keys)

    weight = None
    if spec.inputs.count_column:
        weight = as_weights(
            rows.cells(spec.inputs.count_column, store.everywhere(spec.inputs.count_column)), rows, unknown
        )
    labels = tuple(parallel(partial(read_label, rows=rows, weight=weight), layout.labels))
    extra = {name: read_attribute(name, store.everywhere(name), rows) for name in layout.extra}
    store.forget()

    timing = None
    if spec.claim.time and splits:
        from groupaudit.build.timing import read_timing

        timing = read_timing(spec.claim.time, rows, splits, within=layout.time_within)
    unlisted_rows = 0
    if layout.sides.rest is None:
        unlisted_rows = count_unlisted(layout, rows, rows.listed_rows()).rows

    data = Dataset(
        rows=rows.size,
        keys=keys,
        place=rows.place,
        lines=rows.lines,
        interpretation=interpret(layout, keys, labels, unlisted_rows=unlisted_rows),
        weight=weight,
        ids=tuple(ids),
        instances=tuple(instances),
        labels=labels,
        unknown=unknown,
        timing=timing,
        waivers=find_waived(spec.claim.waivers, built_keys),
        idle_aliases=tuple(path for built in built_keys for path in built.idle_aliases),
        path_columns=_path_columns(layout),
        sides_are_paths=PATH in (*layout.sides.sides, layout.sides.fold),
        positional_ids=_positional_ids(layout),
        extra=extra,
    )
    if not splits:
        return data
    data = with_splits(data, splits, spec)
    if layout.needs_claim and not spec.policy.exact:
        refuse_unlike_sides(data, built_keys)
    return data


def build_any_key(
    key_layout: KeyLayout, *, layout: Layout, rows: Rows, unknown: Ints, splits: Sequence[Split] = ()
) -> BuiltKey:
    """Build a key of ids, of pairs, of content or of files."""
    if key_layout.kind != "identity":
        from groupaudit.build.content import build_content_key

        return build_content_key(key_layout, rows, exact=layout.spec.policy.exact, unknown=unknown)
    built = build_key(key_layout, layout=layout, rows=rows, unknown=unknown, splits=splits)
    if not key_layout.is_unordered_pair:
        return built
    from groupaudit.build.pairs import as_unordered_pairs

    key = as_unordered_pairs(built.key)
    return built._replace(key=key, spellings=key.identities.values, identity_of_spelling=None)


def _path_columns(layout: Layout) -> frozenset[str]:
    """Name the ids and keys whose values are paths as the user typed them."""
    columns = layout.manifest.path_columns
    return frozenset(columns | {key.name for key in layout.keys if columns.issuperset(key.columns)})


def _positional_ids(layout: Layout) -> frozenset[str]:
    """Under `--id @row`, positions that a manifest lists are its data. Those that it does not list are counted off."""
    if layout.manifest.has(ROW):
        return frozenset()
    return frozenset(row_id.name for row_id in layout.ids if ROW in row_id.columns)
