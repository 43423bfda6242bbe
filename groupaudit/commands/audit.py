"""Run the rules over the coded data, and give the verdict."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import partial

from groupaudit.arrays.threads import both
from groupaudit.errors import AuditError
from groupaudit.model.dataset import Dataset
from groupaudit.model.findings import Check, Finding, Fix, LeakingBlock, SplitCounts
from groupaudit.model.interpretation import LockChange
from groupaudit.model.split import Split
from groupaudit.output.report import Report
from groupaudit.rules import RULES, WARNINGS
from groupaudit.rules.across import HeldOutCounter, unused_setting
from groupaudit.rules.counts import count_split
from groupaudit.rules.statuses import statuses
from groupaudit.rules.view import SplitView
from groupaudit.wording import did_you_mean

_SEVERITIES = ("error", "warning", "waived")


def check_ignorable(rules: tuple[str, ...]) -> None:
    for rule in rules:
        if rule not in WARNINGS:
            raise AuditError(
                f"--ignore {rule}: that is not a warning, and errors cannot be ignored",
                f"{did_you_mean(rule, WARNINGS)}The warnings are: {', '.join(WARNINGS)}.",
            )


def audit(
    data: Dataset,
    *,
    shown: Dataset,
    strict: bool = False,
    ignore: Sequence[str] = (),
    lock_changes: Sequence[LockChange] | None = None,
) -> Report:
    """`shown` is `data`, or its redacted copy. `lock_changes` is None if no lock was given."""
    findings, counts = list[Finding](), list[SplitCounts]()
    held_out, used_waivers, twin = HeldOutCounter(shown), set[int](), None
    for position, split in enumerate(shown.splits):
        view = SplitView(shown, position, twin=twin if split.rows is None else None)
        view.prepare()
        found, counted = both(partial(_judge, view), partial(count_split, view))
        findings += found
        counts.append(counted)
        held_out.add(view)
        used_waivers |= view.used_waivers
        twin = view if split.rows is None else twin
    times_held_out, repeated = held_out.counts()
    findings += [*repeated, *unused_setting(shown, used_waivers)]
    fix = "restore the locked inputs, or if the change is meant, write the lock again with `groupaudit lock --force`"
    findings += [
        Finding("lock-mismatch", "error", change.description, fix, change.split) for change in lock_changes or ()
    ]

    ignored = [each for each in findings if each.severity == "warning" and each.rule in ignore]
    findings = sorted(
        (each for each in findings if each not in ignored), key=lambda each: _SEVERITIES.index(each.severity)
    )
    findings = [_with_remedy(finding) for finding in findings]
    checks = [check for split in shown.splits for check in _checks(shown, split)]
    if lock_changes is not None:
        checks.append(Check("lock-mismatch", split=None, key=None))
    return Report(
        interpretation=shown.interpretation,
        splits=counts,
        findings=findings,
        checks=checks,
        statuses=statuses(counts, findings, checks, bool(shown.interpretation.allowances)),
        held_out=times_held_out,
        ignored=sorted({each.rule for each in ignored}),
        supported=_supported(shown, findings),
        strict=strict,
        fingerprint=lambda: _fingerprint(data),
        leaking_block=lambda: _leaking_block(shown, findings),
    )


def _with_remedy(finding: Finding) -> Finding:
    if not finding.fix:
        return finding
    start = re.search(r"(?:^|: )(groupaudit )", finding.fix)
    if start is None:
        return finding._replace(remedy=Fix(finding.fix))
    command = tuple(shlex.split(finding.fix[start.start(1) :]))
    remedy = Fix(finding.fix[: start.start()], command)
    return finding._replace(fix=str(remedy), remedy=remedy)


def _judge(view: SplitView) -> list[Finding]:
    """One finding for each rule, key and severity: an inner split may break one within and against the outer."""
    found: dict[object, Finding] = {}
    for finding in (finding for rule in RULES for finding in rule(view)):
        found.setdefault((finding.rule, finding.key, finding.severity), finding._replace(split=view.split.name))
    return list(found.values())


def _fingerprint(data: Dataset) -> str:
    from groupaudit.locking.fingerprints import fingerprint, make_lock

    return fingerprint(make_lock(data))


def _leaking_block(data: Dataset, findings: list[Finding]) -> LeakingBlock | None:
    from groupaudit.rules.evidence import leaking_block

    for each in findings:
        if (each.rule, each.severity) == ("identity-overlap", "error") and each.key:
            return leaking_block(
                SplitView(data, [split.name for split in data.splits].index(each.split or "")), each.key
            )
    return None


def _checks(data: Dataset, split: Split) -> Iterator[Check]:
    """The errors that were looked for."""
    nested = ["nested-leak"] * (split.parent is not None)
    by_claim = {
        "apart": ["identity-overlap", *nested],
        "seen": ["unenrolled-identity"],
        "within": [],
    }
    for key in data.keys:
        for rule in [
            *by_claim[key.claim],
            "lookalike-identity",
            "missing-identity",
            "damaged-identity",
            "ambiguous-row",
        ]:
            yield Check(rule, split.name, key.name)
    joined = any(each.kind == "members" for each in data.interpretation.inputs)
    keyless = {
        "row-overlap": bool(data.instances),
        "unknown-row": joined,
        "unassigned-row": True,
        "time-order": data.timing is not None,
    }
    yield from (Check(rule, split.name, None) for rule, applies in keyless.items() if applies)


def _supported(data: Dataset, findings: list[Finding]) -> list[str]:
    """When only some recognised keys hold, the options for the narrower claim that does."""
    errors = [each for each in findings if each.severity == "error"]
    broken = {each.key for each in errors}
    if not data.interpretation.recognised_keys or not errors or None in broken:
        return []
    return [f"--key {shlex.quote(key.name)}" for key in data.apart_keys if key.name not in broken]
