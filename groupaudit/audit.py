"""Run the rules over the coded data, and give the verdict."""

import shlex
from collections.abc import Iterator
from functools import partial

from groupaudit.arrays.threads import both
from groupaudit.assembly import as_shown
from groupaudit.errors import AuditError, did_you_mean
from groupaudit.findings import Check, Finding, LeakingBlock, SplitCounts
from groupaudit.model import Dataset, Split
from groupaudit.options import Options
from groupaudit.planning.plan import Plan
from groupaudit.report.verdict import Report
from groupaudit.rules import RULES, WARNINGS
from groupaudit.rules.across import HeldOutCounter, unused_setting
from groupaudit.rules.counts import count_split
from groupaudit.rules.view import View

_SEVERITIES = ("error", "warning", "waived")


def check_ignorable(rules: tuple[str, ...]) -> None:
    for rule in rules:
        if rule not in WARNINGS:
            raise AuditError(
                f"--ignore {rule}: that is not a warning, and errors cannot be ignored",
                f"{did_you_mean(rule, WARNINGS)}The warnings are: {', '.join(WARNINGS)}.",
            )


def audit(data: Dataset, plan: Plan | None = None) -> Report:
    """Without the `plan` that the data came from, no option applies."""
    options = plan.options if plan else Options()
    shown = as_shown(data, options)
    findings, counts = list[Finding](), list[SplitCounts]()
    held_out, used_waivers, twin = HeldOutCounter(shown), set[int](), None
    for position, split in enumerate(shown.splits):
        view = View(shown, position, twin=twin if split.rows is None else None)
        view.prepare()
        found, counted = both(partial(_judge, view), partial(count_split, view))
        findings += found
        counts.append(counted)
        held_out.add(view)
        used_waivers |= view.used_waivers
        twin = view if split.rows is None else twin
    times_held_out, repeated = held_out.counts()
    findings += [*repeated, *unused_setting(shown, used_waivers)]
    if plan and options.lock:
        from groupaudit import lockfile

        findings += lockfile.verify(options.lock, plan, data, shown)

    ignored = [each for each in findings if each.severity == "warning" and each.rule in options.ignore]
    findings = sorted(
        (each for each in findings if each not in ignored), key=lambda each: _SEVERITIES.index(each.severity)
    )
    return Report(
        reading=shown.reading,
        splits=counts,
        findings=findings,
        checks=[
            *(check for split in shown.splits for check in _checks(shown, split)),
            *[Check("lock-mismatch", None, None)] * bool(options.lock),
        ],
        held_out=times_held_out,
        ignored=sorted({each.rule for each in ignored}),
        supported=_supported(shown, findings, options),
        strict=options.strict,
        fingerprint=lambda: _fingerprint(data),
        leaking_block=lambda: _leaking_block(shown, findings),
    )


def _judge(view: View) -> list[Finding]:
    """One finding for each rule, key and severity: an inner split may break one within and against the outer."""
    found: dict[object, Finding] = {}
    for finding in (finding for rule in RULES for finding in rule(view)):
        found.setdefault((finding.rule, finding.key, finding.severity), finding._replace(split=view.split.name))
    return list(found.values())


def _fingerprint(data: Dataset) -> str:
    from groupaudit.fingerprints import fingerprint, make_lock

    return fingerprint(make_lock(data))


def _leaking_block(data: Dataset, findings: list[Finding]) -> LeakingBlock | None:
    from groupaudit.rules.evidence import leaking_block

    for each in findings:
        if (each.rule, each.severity) == ("identity-overlap", "error") and each.key:
            return leaking_block(View(data, [split.name for split in data.splits].index(each.split or "")), each.key)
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
    joined = any(each.kind == "members" for each in data.reading.inputs)
    keyless = {
        "row-overlap": bool(data.instances),
        "unknown-row": joined,
        "unassigned-row": True,
        "time-order": data.timing is not None,
    }
    yield from (Check(rule, split.name, None) for rule, applies in keyless.items() if applies)


def _supported(data: Dataset, findings: list[Finding], options: Options) -> list[str]:
    """When only some recognised keys hold, the options for the narrower claim that does."""
    errors = [each for each in findings if each.severity == "error"]
    broken = {each.key for each in errors}
    if options.key or not errors or None in broken:
        return []
    return [f"--key {shlex.quote(key.name)}" for key in data.apart if key.name not in broken]
