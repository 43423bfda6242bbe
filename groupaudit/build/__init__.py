"""A plan and its files become the coded data that rules judge."""

from collections.abc import Sequence

import numpy as np

from groupaudit.arrays.edges import Edges
from groupaudit.arrays.threads import parallel
from groupaudit.build.account import account
from groupaudit.build.attributes import read_attribute
from groupaudit.build.claim import allow_overlaps
from groupaudit.build.claim import read_waivers
from groupaudit.build.claim import require_roles
from groupaudit.build.coder import Coder
from groupaudit.build.join import Joiner
from groupaudit.build.keys import build_key
from groupaudit.build.keys import key_namespaces
from groupaudit.build.measures import as_classes
from groupaudit.build.measures import as_weights
from groupaudit.build.measures import read_timing
from groupaudit.build.positions import splits_at
from groupaudit.build.splits import Splitter
from groupaudit.build.splits import layout_namespaces
from groupaudit.build.splits import unlisted
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.spec.options import Options
from groupaudit.infer.inputs import ROW, Derivation
from groupaudit.infer.plan import Plan
from groupaudit.infer.vocabulary import KEYS, ROW_IDS, convention
from groupaudit.model.names import column_name


def assemble(plan: Plan, extra: Sequence[str] = ()) -> Dataset:
    """`extra` names further columns to code, for commands other than `check`."""
    options, coder = plan.options, Coder(plan.frames)
    joiner, count = Joiner(plan, coder), options.count and column_name(options.count)
    singles = {name: coder.everywhere(name) for name in [plan.label, count, *extra] if name}
    coder.prepare(
        [
            *joiner.namespaces(),
            *(namespace for spec in plan.keys for namespace in key_namespaces(spec, coder)),
            *singles.values(),
            *layout_namespaces(plan.layout),
        ],
        uncoded=[coder.everywhere(column_name(name)) for name in {options.time, options.time_end} if name],
    )
    rows = joiner.join()
    unknown, ids = rows.unknown(), joiner.row_ids(rows)
    instances = joiner.instances(rows) or [*ids]
    splits = Splitter(plan, rows, instances).splits() if plan.layout.columns else ()
    if options.splits:
        splits = splits_at(options.splits, rows)
        instances.append(CodedColumn("position", Edges.one_each(np.arange(rows.size, dtype=np.int32)), rows.size, None))
    require_roles(options, splits)
    built = parallel(lambda spec: build_key(spec, plan, rows, unknown), plan.keys)
    keys = tuple(each.key for each in built)
    columns = {name: rows.column(name, singles[name]) for name in (plan.label, count) if name}
    attributes = {name: read_attribute(name, singles[name], rows) for name in extra}
    label = as_classes(columns[plan.label]) if plan.label else None
    within = next((key.name for key, spec in zip(keys, plan.keys, strict=True) if spec.pool == plan.within), None)

    guesses = [f"--id {join.written}" for join, each in zip(joiner.chosen, plan.members, strict=True) if each.guessed]
    guesses = guesses[:1] or [f"--id {each.name}" for each in ids[:1] if not options.id]
    notes = (
        [f"{plan.label} holds measurements or nothing, so it is not counted per side"]
        if plan.label and not label
        else []
    )
    notes += [
        f"{name} starts again in each file, so it is not a row id"
        for name in map("/".join, plan.ids)
        if name not in [each.name for each in ids]
    ]
    coder.forget()
    return Dataset(
        rows=rows.size,
        keys=keys,
        place=rows.place,
        lines=rows.lines,
        interpretation=account(
            plan, keys, guesses, unlisted(plan, rows, rows.listed_rows())[0] * (plan.layout.rest is None), notes
        ),
        splits=allow_overlaps(options.allow_overlap, keys, splits),
        weight=as_weights(columns[count], rows, unknown) if count else None,
        ids=tuple(ids),
        instances=tuple(instances),
        label=label,
        label_cells=rows.cells(plan.label, singles[plan.label]) if plan.label else None,
        path_columns=_path_columns(plan),
        sides_are_paths="@path" in (*plan.layout.sides, plan.layout.fold),
        positional_ids=_positional_ids(plan),
        label_may_identify=_label_may_identify(plan),
        unknown=unknown,
        timing=read_timing(options, rows, within, splits) if options.time else None,
        waivers=read_waivers(options.waive, keys, {each.key.name: each.find for each in built}, splits),
        idle_aliases=tuple(path for each in built for path in each.idle_aliases),
        extra=attributes,
    )


def _path_columns(plan: Plan) -> frozenset[str]:
    columns = {"@path", *(column_name(table.names[0]) for table in plan.manifest.tables if table.shape == "media files")}
    return frozenset(columns | {key.name for key in plan.keys if columns.issuperset(key.columns)})


def _positional_ids(plan: Plan) -> frozenset[str]:
    """Under `--id @row`, positions that a manifest lists are its data. Those that it does not list are counted off."""
    if plan.manifest.has(ROW):
        return frozenset()
    return frozenset("/".join(columns) for columns in plan.ids if ROW in columns)


def _label_may_identify(plan: Plan) -> bool:
    if plan.label is None:
        return False
    origins = {plan.label}
    for source in (source for frame in plan.frames for source in frame.sources):
        for name, made in reversed(source.made.items()):
            if name in origins and isinstance(made, Derivation):
                origins.add(made.column)
    return convention(plan.label, KEYS + ROW_IDS) is not None or not origins.isdisjoint(_path_columns(plan))


def as_shown(data: Dataset, options: Options) -> Dataset:
    """The data that reports may quote."""
    if not options.redact:
        return data
    from groupaudit.redaction import redact

    return redact(data)
