"""Follow a Layout to the coded data that rules judge."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from groupaudit.arrays.edges import Edges
from groupaudit.arrays.threads import parallel
from groupaudit.build.bare_lists import require_sound_lists
from groupaudit.build.claim import claim_phrases, find_waived, require_roles, with_splits
from groupaudit.build.layout import KeyLayout, Layout
from groupaudit.build.rows import Rows, count_unlisted, join_tables
from groupaudit.build.splits import read_splits, splits_at
from groupaudit.build.tables import PATH, ROW, SIDE, WHOLE_ROW
from groupaudit.build.values.keys import BuiltKey, build_key
from groupaudit.build.values.labels import read_attribute, read_label, read_weights
from groupaudit.build.values.unlike_sides import refuse_unlike_sides
from groupaudit.model.column import CodedColumn, Label
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.interpretation import Input, Interpretation
from groupaudit.model.split import Split
from groupaudit.spec.options import CLAIM, CONFIG, IDENTITY, INPUT, SIDES, VERDICT
from groupaudit.spec.settle import dropped_keys
from groupaudit.spec.words import can_be_typed, flag_words, manifest_words
from groupaudit.wording import counted, listed


def build_dataset(layout: Layout, optional_tables: Sequence[int]) -> Dataset:
    """Join the tables, put the rows on their sides, and code the keys, the labels and the times.

    The membership tables at the positions `optional_tables` need not list every row.
    """
    spec = layout.spec
    require_sound_lists(layout)
    rows, ids, instances = join_tables(layout)
    is_unknown = np.zeros(rows.size, bool)
    for join in layout.joins:
        if join.stack not in optional_tables:
            is_unknown |= rows.lines(join.stack).first() < 0
    rows.unknown = np.flatnonzero(is_unknown)

    splits = []
    if layout.sides.columns:
        splits = read_splits(layout, rows)
    elif spec.positions:
        splits = splits_at(layout, rows)
        positions = Edges.to_themselves(rows.size)
        instances.append(CodedColumn("position", positions, rows.size, values=None))  # One on two sides is then found.
    require_roles(spec, splits)

    built_keys = parallel(lambda key: build_any_key(key, layout, rows, splits), layout.keys)
    keys = tuple(
        replace(built.key, noun=named.noun, is_person=named.is_person)
        for built, named in zip(built_keys, layout.keys, strict=True)
    )
    weight = read_weights(spec.count_column, rows) if spec.count_column else None
    labels = parallel(lambda label: read_label(label, rows, weight), layout.labels)
    extra = {name: read_attribute(name, rows) for name in layout.extra}
    neighbours = [built.neighbours for built in built_keys if built.neighbours]
    if spec.place:
        from groupaudit.build.values.places import read_places

        neighbours.append(read_places(spec, rows, keys))
    layout.store.forget()

    timing = None
    if spec.time and (splits or layout.needs_claim):
        from groupaudit.build.values.timing import read_timing

        timing = read_timing(spec, rows, splits, layout.time_within)

    paths = layout.manifest.path_columns
    # Under `--id @row`, positions that a manifest lists are its data. Those that it does not list are counted off.
    counted_off = [row_id.name for row_id in layout.ids if ROW in row_id.columns and not layout.manifest.has(ROW)]
    data = Dataset(
        rows=rows.size,
        keys=keys,
        place=rows.place,
        lines=rows.lines,
        interpretation=_interpret(layout, rows, keys, labels),
        weight=weight,
        ids=tuple(ids),
        instances=tuple(instances),
        labels=tuple(labels),
        unknown=rows.unknown,
        timing=timing,
        waivers=tuple(find_waived(spec.waivers, built_keys)),
        idle_aliases=tuple(path for built in built_keys for path in built.idle_aliases),
        path_columns=frozenset(paths.union(key.name for key in layout.keys if paths.issuperset(key.columns))),
        sides_are_paths=PATH in layout.sides.placing,
        positional_ids=frozenset(counted_off),
        extra=extra,
        neighbours=tuple(neighbours),
    )
    if splits:
        data = with_splits(data, splits, spec)
    if layout.needs_claim and not spec.exact:
        refuse_unlike_sides(data, built_keys)
    return data


def build_any_key(key_layout: KeyLayout, layout: Layout, rows: Rows, splits: Sequence[Split] = ()) -> BuiltKey:
    """Build a key of ids, of content or of files."""
    if key_layout.kind == "identity":
        return build_key(key_layout, layout, rows, splits)
    from groupaudit.build.values.content import Examples

    examples = Examples(key_layout, rows, exact=layout.spec.exact, near=layout.spec.near)
    return examples.key_of_cells() if key_layout.kind == "content" else examples.key_of_files()


def _interpret(layout: Layout, rows: Rows, keys: Sequence[Key], labels: Sequence[Label]) -> Interpretation:
    """Say how the files and options were understood."""
    spec = layout.spec
    inputs: dict[tuple[int, str, str | None], Input] = {}
    for position, stack in enumerate(layout.stacks):
        for source in stack.inputs:
            table = source.table
            side = source.constant(SIDE) if table.side is None else None
            file = (position, table.path, side)
            count = table.rows
            if table.side is not None and file in inputs:  # A file of several sides is listed once.
                count += inputs[file].rows
            inputs[file] = Input(table.path, "members" if position else "manifest", table.shape, count, side)

    notes = [
        f"{label.name} has no values or too many, so it is not counted per side"
        for label in labels
        if label.classes is None
    ]
    notes += [f"{name} starts again in each file or side, so it is not a row id" for name in layout.counters]
    notes += [f"{row_id.name} {row_id.note}" for row_id in layout.ids if row_id.note]
    for key in layout.keys:
        if key.name == WHOLE_ROW:
            notes.append(f"{WHOLE_ROW} is {counted(len(key.columns), 'column')}: {listed(key.columns)}")
    apart = tuple(key.name for key in keys if key.claim == "apart" and key.kind == "identity")
    arguments = None
    if can_be_typed(spec) and not spec.positions:
        arguments = (*manifest_words(spec), *flag_words(spec, (*INPUT, *CLAIM, *IDENTITY, *VERDICT, *CONFIG)))
    return Interpretation(
        inputs=tuple(inputs.values()),
        claim=tuple(claim_phrases(spec, keys)),
        recognised=tuple(guess.flag for guess in layout.guesses if guess.option),
        unchecked_columns=layout.unused_columns,
        unlisted_rows=count_unlisted(layout, rows, None)[0] if layout.sides.rest is None else 0,
        config=spec.config_in_force,
        dropped_keys=dropped_keys(spec),
        notes=tuple(notes),
        skipped_files=layout.skipped_files,
        allowances=spec.allow_overlap,
        missing_policy=spec.missing,
        recognised_keys=() if spec.names_keys else apart,
        typed_paths=spec.typed_paths,
        arguments=arguments,
        side_arguments=tuple(flag_words(spec, SIDES)),
    )
