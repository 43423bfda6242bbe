"""What the audit is held against: waivers that are used, settings that are not, and a lock that differs."""

from collections import Counter

import numpy as np

from groupaudit.arrays import NO_ROWS
from groupaudit.model.dataset import Key
from groupaudit.rules.faults import (
    FEW,
    cells_fault,
)
from groupaudit.rules.overlap import count_codes
from groupaudit.rules.rule import AuditRule, Fault, Faults, KeyRule, Results
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted, listed, shortened


@KeyRule("identity-overlap", severity="waived", claim="apart", also_against_outer=True)
def find_waived(view: SplitView, key: Key) -> Faults:
    """Find the overlaps that waivers accept. A few are given in full, and more by their commonest reasons."""
    spread = view.spreads[key]
    used = []
    phrases = []
    is_waived = np.zeros(len(spread.cells.a), bool)
    for waiver in view.waivers(key):
        own = np.flatnonzero(spread.cells.a == waiver.identity)
        own = own[np.isin(spread.cells.b[own], waiver.sides[view.position])]
        if len(own) > 1:
            used.append(waiver)
            is_waived[own] = True
            identity = key.show(waiver.identity) or f"(waiver {waiver.number})"
            sides = " and ".join(shortened(view.side_names[side]) for side in spread.cells.b[own])
            phrases.append(f"{key.name} {shortened(identity)} in {sides}: {waiver.reason}")
    if not used:
        return

    cells = spread.cells.where(is_waived)
    message = "; ".join(phrases)
    if len(used) > FEW:
        reasons = Counter(waiver.reason for waiver in used).most_common()
        phrases = [f"{shortened(reason)} ({counted(count, 'waiver')})" for reason, count in reasons]
        message = f"{counted(count_codes(cells), f'{key.name} value')} on two sides: {listed(phrases, FEW)}"
    yield cells_fault(view, spread, cells, message)._replace(waivers=[waiver.number for waiver in used])


@AuditRule("unused-setting", severity="warning")
def find_unused(results: Results) -> Faults:
    """Find the waivers and the entries of the baseline that match no overlap, and the aliases that merge nothing."""
    data = results.data
    waivers = [waiver for waiver in data.waivers if waiver.number not in results.used_waivers]
    unused = [f"waiver {waiver.number} ({waiver.key}) matches no overlap" for waiver in waivers]
    if len(waivers) > FEW:
        numbers = [waiver.number for waiver in waivers]
        unused = [f"{len(numbers):,} waivers match no overlap: numbers {listed(numbers)}"]
    unused += [f"the alias table {path} merges nothing" for path in data.idle_aliases]
    if unused:
        yield Fault("; ".join(unused), "check its spelling, or remove it")

    if data.baseline:
        rows = np.delete(data.baseline.first_rows, np.concatenate([NO_ROWS, *results.used_entries]))
        if len(rows):
            yield Fault(
                f"{data.baseline.name} lists {counted(len(rows), 'overlap')} that this audit did not find, "
                f"the first in row {rows.min()}",
                "write the list again with --report csv=PATH, and put it in the baseline's place",
            )


@AuditRule(
    "lock-mismatch",
    applies=lambda results: results.lock_changes is not None,
    subject="lock",
    holds="matches",
    broken="does not match",
)
def find_lock_changes(results: Results) -> Faults:
    advice = "restore the locked inputs, or if the change is meant, write the lock again"
    for change in results.lock_changes or ():
        yield Fault(change.description, advice, split=change.split, command=change.command)
