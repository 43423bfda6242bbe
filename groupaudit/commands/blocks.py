"""`blocks`: say whether a valid split can exist, before anyone makes one."""

from collections.abc import Iterable

import numpy as np

from groupaudit.arrays.bridge import nullable
from groupaudit.arrays.counting import codes_up_to, gather
from groupaudit.arrays.text import spelt_as
from groupaudit.commands.loading import as_shown, load
from groupaudit.commands.rewriting import require_writable, with_columns
from groupaudit.errors import AuditError
from groupaudit.explain import Structure, blocks_by_size, hidden_links, label_support, narrower_claims
from groupaudit.formats.writing.tables import write_table
from groupaudit.infer.columns.draft import draft_layout
from groupaudit.model.blocks import lists_groups
from groupaudit.model.dataset import Dataset
from groupaudit.output.results.blocks import BlockReport
from groupaudit.rules.counts import summarise_blocks
from groupaudit.spec.audit import AuditSpec

GIANT_SHARE = 0.3
"""The share of the rows from which a block is worth explaining: it no longer fits in one fold of three."""


def blocks(spec: AuditSpec, between: Iterable[object] | None) -> BlockReport:
    draft = draft_layout(spec, has_sides=False)
    if not any(key.claim == "apart" for key in draft.keys):
        raise AuditError("Blocks are made of keys that stay on one side, and this claim has none", "Add --key COLUMN.")
    require_writable(spec, draft.paths)
    layout, data = load(draft)
    shown = as_shown(data, spec)

    block, sizes = blocks_by_size(data, data.apart_keys)
    if not len(sizes):
        raise AuditError(f"No row of {layout.manifest.name} has an identity", "Check --key, and any --derive.")
    rows = data.count(codes_up_to(data.rows))
    has_giant = bool(sizes.max() > GIANT_SHARE * rows)
    structure = Structure(shown, block, sizes)
    chain = None if between is None else structure.chain(*(_row_with_id(data, str(row)) for row in between))
    if spec.output:
        if lists_groups(data):
            raise AuditError(
                f"A line of {layout.manifest.name} stands for several rows", "Run blocks on the membership table."
            )
        columns, _ = with_columns(layout, data, {"block": nullable(block)}, written=np.ones(data.rows, bool))
        tables = layout.manifest.tables
        write_table(spec.output, columns, tables[0].recorded, sources=tables)
    notes = shown.interpretation.notes
    if spec.seen or spec.near or spec.needs_no_key:
        notes += ("the claim also asks for known identities, a time order or distance, so fewer assignments may pass",)
    if spec.allowances or spec.waivers or spec.baseline:
        notes += ("the claim allows some overlap, so more assignments may pass",)
    return BlockReport(
        interpretation=shown.interpretation._replace(notes=notes),
        keys=[key.name for key in data.apart_keys],
        rows=rows,
        blocks=summarise_blocks(sizes),
        groups=block,
        labels=label_support(shown, block),
        giant=has_giant,
        bridges=list(structure.bridges()),
        hubs=list(structure.hubs()) if has_giant else [],
        narrowings=list(narrower_claims(data)) if has_giant else [],
        chain=chain,
        warnings=list(hidden_links(data)),
        output=spec.output,
    )


def _row_with_id(data: Dataset, row_id: str) -> int:
    for column in data.ids:
        rows = np.flatnonzero(gather(spelt_as(column.values, row_id), column.edges.target, False))
        if len(rows):
            return int(rows[0])
    raise AuditError(
        "--between names a row id that the table does not have", "With no id column, use --id @row.", quoted=row_id
    )
