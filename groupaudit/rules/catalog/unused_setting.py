"""A waiver or an entry of the baseline matches no overlap, or an alias table merges nothing."""

from collections.abc import Iterator

import numpy as np

from groupaudit.arrays import NO_ROWS
from groupaudit.arrays.counting import mark
from groupaudit.model.baseline import Baseline
from groupaudit.rules.rule import AuditRule, Fault, Results
from groupaudit.wording import counted, listed

_MOST_NAMED = 3


def find(results: Results) -> Iterator[Fault]:
    unused = [
        f"waiver {waiver.number} ({waiver.key}) matches no overlap"
        for waiver in results.data.waivers
        if waiver.number not in results.used_waivers
    ]
    if len(unused) > _MOST_NAMED:
        numbers = [waiver.number for waiver in results.data.waivers if waiver.number not in results.used_waivers]
        unused = [f"{len(numbers):,} waivers match no overlap: numbers {listed(numbers)}"]
    unused += [f"the alias table {path} merges nothing" for path in results.data.idle_aliases]
    if unused:
        yield Fault(message="; ".join(unused), advice="check its spelling, or remove it")
    if results.data.baseline is not None:
        yield from _unused_entries(results.data.baseline, results)


def _unused_entries(baseline: Baseline, results: Results) -> Iterator[Fault]:
    is_used = mark(np.concatenate(results.used_entries or [NO_ROWS]), len(baseline.first_rows))
    rows = baseline.first_rows[~is_used]
    if len(rows):
        yield Fault(
            message=f"{baseline.name} lists {counted(len(rows), 'overlap')} that this audit did not find, "
            f"the first in row {rows.min()}",
            advice="write the list again with --report csv=PATH, and put it in the baseline's place",
        )


RULE = AuditRule(name="unused-setting", severities=("warning",), find=find)
