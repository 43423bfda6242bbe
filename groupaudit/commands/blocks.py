"""`blocks`: whether a valid split can exist, before anyone makes one."""

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import nullable
from groupaudit.arrays.counting import crosstab, gather, mark, tally
from groupaudit.arrays.text import spelt_as
from groupaudit.build import as_shown, assemble
from groupaudit.commands import rewriting
from groupaudit.errors import AuditError
from groupaudit.explain.structure import Structure
from groupaudit.infer.plan import make_plan
from groupaudit.model.blocks import find_blocks
from groupaudit.model.dataset import Dataset, Key
from groupaudit.output import tables
from groupaudit.output.blocks import BlockReport, Narrowing, Support
from groupaudit.rules.counts import summarise_blocks
from groupaudit.spec.options import Options
from groupaudit.wording import counted

GIANT = 0.3
"""The share of the rows from which a block is worth explaining: it no longer fits in one fold of three."""


def explain_blocks(options: Options, between: tuple[str, str] | None, output: str | None, force: bool) -> BlockReport:
    plan = make_plan(options, sides=False)
    if output:
        rewriting.check_output(output, plan, force)
    data = assemble(plan)
    shown = as_shown(data, options)
    block, sizes = _find(data, data.apart_keys)
    if not len(sizes):
        raise AuditError(f"No row of {plan.manifest.name} has an identity", "Check --key, and any --derive.")
    rows = data.rows if data.weight is None else int(data.weight.sum())
    structure, giant = Structure(shown, block, sizes), sizes.max() > GIANT * rows
    narrowings = []
    for key in data.apart_keys if giant and len(data.apart_keys) > 1 else []:
        without = _find(data, [other for other in data.apart_keys if other is not key])[1]
        narrowings.append(Narrowing(key.name, len(without), int(without.max(initial=0))))
    report = BlockReport(
        keys=[key.name for key in data.apart_keys],
        rows=rows,
        blocks=summarise_blocks(sizes),
        groups=block,
        labels=_support(shown, block, len(sizes)),
        giant=bool(giant),
        bridges=structure.bridges(),
        hubs=structure.hubs() if giant else [],
        narrowings=narrowings,
        chain=between and structure.chain(*(_row(data, name) for name in between)),
        warnings=_warnings(data),
        output=output,
    )
    if output:
        if rewriting.lists_groups(data):
            raise AuditError(
                f"A line of {plan.manifest.name} stands for several rows", "Run blocks on the membership table."
            )
        columns, _ = rewriting.with_column(plan, data, "block", nullable(block), np.ones(data.rows, bool))
        tables.write_table(output, columns, plan.manifest.tables[0].recorded)
    return report


def _find(data: Dataset, keys: list[Key]) -> tuple[Ints, Ints]:
    """The block of each row, numbered from the largest, and their sizes."""
    block, count = find_blocks([(key.identities.edges, key.identities.size) for key in keys], data.rows)
    sizes = tally(block, count, data.weight)
    order = np.argsort(-sizes, kind="stable")
    return gather(np.argsort(order).astype(np.int32), block), sizes[order]


def _support(data: Dataset, block: Ints, blocks: int) -> list[Support]:
    """Scarcest first."""
    if (label := data.label) is None or label.values is None:
        return []
    codes = label.edges.target
    rows, support = (
        tally(codes, label.size, data.weight),
        tally(crosstab(codes, label.size, block, blocks).a, label.size),
    )
    return sorted(map(Support, label.values.to_pylist(), rows.tolist(), support.tolist()), key=lambda each: each.blocks)


def _row(data: Dataset, name: str) -> int:
    for column in data.ids:
        assert column.values is not None
        matches = spelt_as(column.values, name)
        if len(rows := np.flatnonzero(gather(matches, column.edges.target, False))):
            return int(rows[0])
    raise AuditError(
        "--between names a row id that the table does not have", "With no id column, use --id @row.", quoted=name
    )


def _warnings(data: Dataset) -> list[str]:
    """What `check` would object to, and what may therefore hide a link."""
    found = [f"{counted(data.count(data.unknown), 'row')} not in the membership table"] * bool(len(data.unknown))
    for key in data.apart_keys:
        used = mark(key.identities.edges.target, key.identities.size)
        alike = 0 if key.lookalikes is None else int(np.count_nonzero(used & (key.lookalikes >= 0)))
        found += [f"{counted(data.count(key.missing), 'row')} with no {key.name}"] * bool(len(key.missing))
        found += [f"{counted(alike, f'look-alike {key.name} value')}, counted as different"] * (alike > 1)
        found += [counted(len(key.damaged), f"damaged {key.name} value")] * bool(len(key.damaged))
    return found
