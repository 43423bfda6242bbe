"""`split`: draw a split, audit it, and only then write it."""

import numpy as np

from groupaudit.commands.audit import check_ignorable
from groupaudit.commands.loading import load
from groupaudit.commands.new_split import audit_new_splits, refuse_counts, refuse_failure, split_of_rows
from groupaudit.commands.rewriting import require_writable
from groupaudit.commands.saving import save_split, side_cells, side_column
from groupaudit.errors import AuditError
from groupaudit.infer.doubts import refuse_coarse_keys
from groupaudit.infer.draft import draft_layout
from groupaudit.output.outcome import Outcome, Reached
from groupaudit.solve.draw import make_split
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.request import Request


def split(spec: AuditSpec, request: Request, *, keep: object, output: str | None, force: bool) -> Outcome:
    _refuse_other_claims(spec)
    refuse_counts(spec, command="split")
    check_ignorable(spec.policy.ignore)
    draft = draft_layout(spec, has_sides=False)
    if output:
        require_writable(output, draft.paths, force)
    layout, data = load(draft)
    refuse_coarse_keys(layout, data)

    names, side, balance = make_split(data, request)
    column = side_column(spec, usual=request.column)
    report = audit_new_splits(data, [split_of_rows(column, names, side)], spec)
    refuse_failure(report)

    outcome = Outcome(column, names, side, report)
    if balance is not None:
        shown_names = [side.name for side in report.splits[0].sides]
        outcome.reached = Reached(
            asked=dict(zip(shown_names, request.shares.tolist(), strict=True)),
            imbalance=balance.imbalance,
            lower_bound=balance.bound,
            floor=balance.floor,
            optimal=balance.optimal,
        )
    if output:
        cells = side_cells(names, side, as_numbers=request.column == "fold")
        save_split(output, outcome, layout, data, columns={column: cells}, written=np.ones(data.rows, bool))
    return outcome


def _refuse_other_claims(spec: AuditSpec) -> None:
    """A draw of whole blocks keeps identities apart, which is not what `--seen` or `--time` asks."""
    if spec.claim.seen:
        option = "--seen"
        remedy = "Hold out some rows of each identity yourself, and audit that with `groupaudit check`."
    elif spec.claim.time:
        option = "--time"
        remedy = "Cut the table at a point in time yourself, and audit that with `groupaudit check`."
    else:
        return
    if spec.written.config_in_force:
        remedy += f" To draw a split under another claim than that of {spec.written.config_in_force}, add --no-config."
    raise AuditError(f"`split` draws whole blocks at random, so it cannot keep the claim of {option}", remedy)
