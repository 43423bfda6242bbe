"""Apply the rules of the catalog to a data set."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from groupaudit.arrays import Ints
from groupaudit.arrays.threads import both
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.deferred import Deferred
from groupaudit.model.findings import SEVERITIES, Check, Finding, Fix, Offenders
from groupaudit.model.interpretation import LockChange
from groupaudit.rules.catalog import RULES
from groupaudit.rules.counts import count_split
from groupaudit.rules.held_out import HeldOutCounter
from groupaudit.rules.known import matched_entries
from groupaudit.rules.rule import AuditRule, Fault, Found, KeyRule, PerSplitRule, Results, Rule, SplitRule
from groupaudit.rules.view import SplitView


def run_rules(data: Dataset, lock_changes: Sequence[LockChange] | None) -> Results:
    """Judge and count each split, then judge them together. The findings come with the errors first."""
    results = Results(data, lock_changes, first_view=SplitView(data, 0))
    held_out = HeldOutCounter(data)
    for view in _views(results.first_view):
        view.prepare()
        tasks = list(_tasks(view))
        judged, counts = both(partial(_judge_split, view, tasks), partial(count_split, view))
        results.findings += judged.findings
        results.used_entries += judged.used_entries
        results.splits.append(counts)
        results.checks += [Check(task.rule.name, view.split.name, task.key) for task in tasks if _can_fail(task.rule)]
        results.used_waivers |= view.used_waivers
        held_out.add(view)
    results.held_out = held_out.counts()
    _judge_together(results)
    _choose_fixes(results)
    results.findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return results


def obstacle_to_scoring(view: SplitView) -> Finding | None:
    """Give the first error that keeps a split's rows from being scored, or None. Such an error has an example."""
    tasks = [task for task in _tasks(view) if task.rule.stops_scoring]
    for finding in _judge_split(view, tasks).findings:
        if finding.severity == "error":
            return finding
    return None


def _views(first: SplitView) -> Iterator[SplitView]:
    """Give a view of each split in turn. Splits of all the rows have the same blocks, which are found once."""
    view = first
    over_all_rows = None
    yield view
    for position in range(1, len(first.data.splits)):
        if view.split.rows is None:
            over_all_rows = view
        view = SplitView(first.data, position)
        if over_all_rows is not None and view.split.rows is None:
            view.take_blocks_from(over_all_rows)
        yield view


class _Task(NamedTuple):
    """One rule, ready to be run on a split for one key or for none."""

    rule: PerSplitRule
    key: str | None
    find: Callable[[SplitView], Found]

    def run(self, view: SplitView) -> list[Fault]:
        faults = _as_list(self.find(view))
        if self.rule.also_against_outer and view.is_inner:
            faults += _as_list(self.find(view.against_outer))
        return faults


def _as_list(found: Found) -> list[Fault]:
    if isinstance(found, Fault):
        return [found]
    return found or []


def _tasks(view: SplitView) -> Iterator[_Task]:
    for rule in RULES:
        if isinstance(rule, SplitRule) and rule.applies(view):
            yield _Task(rule, key=None, find=rule.find)
        elif isinstance(rule, KeyRule) and rule.applies(view):
            for key in view.data.keys:
                if rule.judges(key):
                    yield _Task(rule, key=key.name, find=partial(_find_for_key, rule, key))


def _find_for_key(rule: KeyRule, key: Key, view: SplitView) -> Found:
    return rule.find(view, key)


def _can_fail(rule: Rule) -> bool:
    return "error" in rule.severities


class _Judged(NamedTuple):
    findings: list[Finding]
    used_entries: list[Ints]


def _judge_split(view: SplitView, tasks: list[_Task]) -> _Judged:
    judged = _Judged(findings=[], used_entries=[])
    for task in tasks:
        for number, fault in enumerate(task.run(view)):
            judged.used_entries.append(matched_entries(view, task.rule.name, fault))
            if fault.offenders is not None:
                again = partial(_find_offenders_again, task, view.data, view.position, number)
                fault = fault._replace(offenders=again)
            judged.findings.append(_as_finding(task.rule, fault, split=view.split.name, key=task.key))
    return judged


def _find_offenders_again(task: _Task, data: Dataset, position: int, number: int) -> Offenders:
    """Run a rule anew for its rows. A fault's own way to list them would keep its whole view in memory."""
    fault = task.run(SplitView(data, position))[number]
    assert fault.offenders is not None
    return fault.offenders()


def _judge_together(results: Results) -> None:
    for rule in RULES:
        if isinstance(rule, AuditRule) and rule.applies(results):
            results.findings += [_as_finding(rule, fault, split=fault.split, key=None) for fault in rule.find(results)]
            if _can_fail(rule):
                results.checks.append(Check(rule.name, split=None, key=None))


def _choose_fixes(results: Results) -> None:
    for rule in RULES:
        if rule.choose_fix is None:
            continue
        positions = [
            position
            for position, finding in enumerate(results.findings)
            if finding.rule == rule.name and finding.severity in rule.severities
        ]
        if positions:
            fix = rule.choose_fix(results)
            for position in positions:
                results.findings[position] = results.findings[position]._replace(fix=str(fix), remedy=fix)


def _as_finding(rule: Rule, fault: Fault, *, split: str | None, key: str | None) -> Finding:
    severity = fault.severity or rule.severities[0]
    assert severity in rule.severities, f"{rule.name} does not declare the severity {severity}"
    if fault.in_baseline:
        severity = "waived"
    return Finding(
        rule=rule.name,
        severity=severity,
        message=fault.message,
        fix=fault.advice,
        split=split,
        key=key,
        identities=fault.identities,
        rows=fault.rows,
        pairs=fault.pairs,
        examples=fault.examples,
        remedy=Fix(fault.advice) if fault.advice else None,
        offenders=Deferred(fault.offenders) if fault.offenders else None,
        in_baseline=fault.in_baseline,
    )
