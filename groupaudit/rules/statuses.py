"""Which parts of the claim hold, in the words that the rules declare."""

from groupaudit.model.dataset import Key
from groupaudit.model.findings import Finding, Status
from groupaudit.model.shell import quoted
from groupaudit.rules.catalog import RULES
from groupaudit.rules.rule import KeyRule, Results
from groupaudit.wording import counted


def status_lines(results: Results) -> list[Status]:
    """Give a line for each key, and for each rule that has one of its own and was run, passing ones too."""
    lines = []
    for key, counts in zip(results.data.keys, results.splits[0].keys, strict=True):
        errors = [error for error in results.errors if error.key == key.name]
        total = counts.identities
        details = _what_is_broken(results, key, total, errors) if errors else _what_holds(results, key, total)
        if details:
            lines.append(Status(not errors, key.name, "; ".join(details)))

    looked_for = {check.rule for check in results.checks}
    broken = {error.rule for error in results.errors}
    waived = {finding.rule for finding in results.findings if finding.in_baseline}
    for rule in RULES:
        if rule.subject and rule.name in looked_for:
            passed = rule.name not in broken
            holding = f"{rule.holds}, apart from what is waived" if rule.name in waived else rule.holds
            lines.append(Status(passed, rule.subject, holding if passed else rule.broken))
    return lines


def narrower_claim(results: Results) -> list[str]:
    """When only some of the recognised keys hold, give the options for the claim that does."""
    broken = {error.key for error in results.errors}
    recognised = results.data.interpretation.recognised_keys
    if not broken or not broken.issubset(recognised):
        return []
    return [f"--key {quoted(name)}" for name in recognised if name not in broken]


def _what_is_broken(results: Results, key: Key, total: int, errors: list[Finding]) -> list[str]:
    """Say how a key fails, which has `total` identities and these `errors`."""
    if len(results.splits) > 1:
        failing = {error.split for error in errors}
        return [f"fails in {len(failing):,} of {len(results.splits):,} splits"]
    phrases = {rule.name: rule.broken for rule in RULES if rule.broken}
    problems = [
        phrases.get(error.rule, error.rule).format(
            identities=error.identities, total=total, rows=counted(error.rows, "row")
        )
        for error in errors
    ]
    known = sum(finding.identities for finding in results.findings if finding.in_baseline and finding.key == key.name)
    if known:
        problems.append(f"{known:,} more in the baseline")
    return problems


def _what_holds(results: Results, key: Key, total: int) -> list[str]:
    """Say what holds of a key with no error. Nothing is said of one that only scopes the time order."""
    claims = [rule for rule in RULES if isinstance(rule, KeyRule) and rule.judges(key) and rule.holds]
    splits = len(results.splits)
    if claims and splits > 1:
        return ["holds in both splits" if splits == 2 else f"holds in all {splits:,} splits"]
    is_waived = any(finding.severity == "waived" and finding.key == key.name for finding in results.findings)
    is_excused = key.claim == "apart" and (is_waived or results.data.interpretation.allowances)
    excuse = ", apart from what is allowed or waived" if is_excused else ""
    return [rule.holds.format(total=total) + excuse for rule in claims]
