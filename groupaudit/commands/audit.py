"""Run the rules over the coded data, and give the verdict."""

from collections.abc import Sequence
from functools import partial

from groupaudit.commands.loading import as_shown
from groupaudit.errors import AuditError
from groupaudit.model.dataset import BaselineUse, Dataset
from groupaudit.model.findings import Deferred, Finding
from groupaudit.model.interpretation import LockChange
from groupaudit.model.names import Strings
from groupaudit.output.results.report import Report
from groupaudit.rules.catalog import IGNORABLE
from groupaudit.rules.evidence import first_leaking_block
from groupaudit.rules.running import run_rules
from groupaudit.rules.statuses import narrower_claim, status_lines
from groupaudit.spec.options import DEFAULTS, Settings
from groupaudit.wording import did_you_mean


def check_ignorable(rules: Strings) -> None:
    """Refuse to ignore anything but a warning."""
    for rule in rules:
        if rule not in IGNORABLE:
            raise AuditError(
                f"--ignore {rule}: that is not a warning, and errors cannot be ignored",
                f"{did_you_mean(rule, IGNORABLE)}The warnings are: {', '.join(IGNORABLE)}.",
            )


def audit(data: Dataset, settings: Settings = DEFAULTS, lock_changes: Sequence[LockChange] | None = None) -> Report:
    """Judge every split. `lock_changes` is None if no lock was given."""
    shown = as_shown(data, settings)
    results = run_rules(shown, lock_changes)
    baseline = None
    if shown.baseline:
        waived = sum(finding.identities for finding in results.findings if finding.in_baseline)
        baseline = BaselineUse(shown.baseline.name, entries=len(shown.baseline.first_rows), waived=waived)

    def is_ignored(finding: Finding) -> bool:
        return finding.severity == "warning" and finding.rule in settings.ignore

    def find_fingerprint() -> str:
        from groupaudit.locking.fingerprints import fingerprint, make_lock

        return fingerprint(make_lock(data))

    return Report(
        interpretation=shown.interpretation,
        splits=results.splits,
        findings=[finding for finding in results.findings if not is_ignored(finding)],
        checks=results.checks,
        statuses=status_lines(results),
        held_out=results.held_out,
        ignored=sorted({finding.rule for finding in results.findings if is_ignored(finding)}),
        supported=narrower_claim(results),
        strict=settings.strict,
        baseline=baseline,
        find_fingerprint=Deferred(find_fingerprint),
        find_leaking_block=Deferred(partial(first_leaking_block, shown, results.errors)),
    )
