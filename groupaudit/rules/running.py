"""Apply the rules of the catalog to a data set."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import call

import numpy as np

from groupaudit.arrays.threads import parallel
from groupaudit.model.dataset import OVERLAP_RULES, Dataset, Key, Scope
from groupaudit.model.findings import SEVERITIES, Check, Deferred, Finding, Fix, Offenders
from groupaudit.model.interpretation import LockChange
from groupaudit.rules.catalog import RULES
from groupaudit.rules.counts import count_held_out, count_split
from groupaudit.rules.remedy import add_fixes
from groupaudit.rules.rule import AuditRule, Fault, KeyRule, Results, Rule, SplitRule
from groupaudit.rules.view import SplitView


def run_rules(data: Dataset, lock_changes: Sequence[LockChange] | None) -> Results:
    """Judge and count each split, then judge them together. The findings come with the errors first."""
    results = Results(SplitView(data, 0), lock_changes)
    blocks_of_all_rows = None
    for position, split in enumerate(data.splits):
        view = SplitView(data, position) if position else results.first_view
        if split.rows is None and blocks_of_all_rows:
            view.blocks = blocks_of_all_rows
        _judge_and_count(results, view)
        if split.rows is None:
            blocks_of_all_rows = view.blocks
    results.held_out = count_held_out(data)
    for rule in RULES:
        if isinstance(rule, AuditRule) and rule.applies(results):
            _record(results, rule, rule.find(results))
    add_fixes(results)
    results.findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return results


def obstacle_to_scoring(view: SplitView) -> Finding | None:
    """Give the first error that keeps a split's rows from being scored, or None. Such an error has an example."""
    results = Results(view, lock_changes=None)
    _judge(results, view, [rule for rule in RULES if rule.stops_scoring])
    return next(iter(results.errors), None)


def _judge_and_count(results: Results, view: SplitView) -> None:
    """Run the rules beside the counts, once what both need has been worked out, on as many cores as there are."""
    parallel(call, [lambda: view.label_blocks, lambda: view.spreads])
    parallel(call, [lambda: _judge(results, view, RULES), lambda: results.splits.append(count_split(view))])


def _judge(results: Results, view: SplitView, rules: Iterable[Rule]) -> None:
    for rule, key in checks_of(view, rules):
        _apply(results, view, rule, key)


def checks_of(view: SplitView, rules: Iterable[Rule]) -> Iterator[tuple[Rule, Key | None]]:
    """Give those of the rules that apply to a split. A rule of keys comes once with each key that it judges."""
    for rule in rules:
        if isinstance(rule, SplitRule) and rule.applies(view):
            yield rule, None
        elif isinstance(rule, KeyRule) and rule.applies(view):
            yield from ((rule, key) for key in view.data.keys if rule.judges(key))


def _apply(results: Results, view: SplitView, rule: Rule, key: Key | None) -> None:
    """Run one rule on a split, and record what it finds."""
    faults = find_faults(rule, key, view)
    for number, fault in enumerate(faults):
        results.used_waivers.update(fault.waivers)
        if fault.offenders is None:
            continue
        if view.baseline and rule.name in OVERLAP_RULES:
            # An entry of the baseline is in use while its identity overlaps, whether or not that has grown.
            offenders = fault.offenders()
            listed = view.baseline.listed.get(Scope(rule.name, view.position, offenders.column or ""))
            if listed:
                results.used_entries.append(listed.entry[np.isin(listed.code, offenders.identity)])
        again = partial(_find_offenders_again, rule, key, view.data, view.position, number)
        faults[number] = fault._replace(offenders=again)
    _record(results, rule, faults, view.split.name, key.name if key else None)


def find_faults(rule: Rule, key: Key | None, view: SplitView) -> list[Fault]:
    """Run a rule on a split, and if it says so also against the outer one."""
    find = partial(rule.find, key=key) if key else rule.find
    faults = list(find(view))
    if rule.also_against_outer and view.is_inner:
        faults += find(view.against_outer)
    return faults


def _find_offenders_again(rule: Rule, key: Key | None, data: Dataset, position: int, number: int) -> Offenders:
    """Run a rule anew for its rows. A fault's own way to list them would keep its whole view in memory."""
    fault = find_faults(rule, key, SplitView(data, position))[number]
    assert fault.offenders is not None
    return fault.offenders()


def _record(
    results: Results, rule: Rule, faults: Iterable[Fault], split: str | None = None, key: str | None = None
) -> None:
    """Note that a rule was run, if it could have failed the audit, and turn its faults into findings."""
    if rule.severity == "error":
        results.checks.append(Check(rule.name, split, key))
    results.findings += [
        Finding(
            rule=rule.name,
            severity=fault.severity or rule.severity,
            message=fault.message,
            fix=str(Fix(fault.advice, fault.command)),
            split=fault.split or split,
            key=key,
            identities=fault.identities,
            rows=fault.rows,
            pairs=fault.pairs,
            examples=fault.examples,
            remedy=Fix(fault.advice, fault.command) if fault.advice else None,
            offenders=Deferred(fault.offenders) if fault.offenders else None,
            in_baseline=fault.severity == "waived",
        )
        for fault in faults
    ]
