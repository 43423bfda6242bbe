"""Which parts of the claim hold, in the words that the rules declare."""

from groupaudit.model.findings import Finding, KeyCounts, Status
from groupaudit.model.shell import quoted
from groupaudit.rules.catalog import RULES
from groupaudit.rules.rule import KeyRule, Phrases, Results
from groupaudit.wording import counted


def status_lines(results: Results) -> list[Status]:
    """Give a line for each key and for each other part of the claim, passing ones too."""
    key_lines = [_key_line(results, key) for key in results.splits[0].keys]
    return [line for line in key_lines if line is not None] + _own_lines(results)


def narrower_claim(results: Results) -> list[str]:
    """When only some of the recognised keys hold, give the options for the claim that does."""
    broken = {error.key for error in results.errors}
    recognised = results.data.interpretation.recognised_keys
    if not broken or not broken.issubset(recognised):
        return []
    return [f"--key {quoted(name)}" for name in recognised if name not in broken]


def _key_line(results: Results, key: KeyCounts) -> Status | None:
    """Say how a key fares. A key that claims nothing itself, and only scopes the time order, has a line if it fails."""
    judged = next(other for other in results.data.keys if other.name == key.name)
    phrases = {
        rule.name: rule.phrases
        for rule in RULES
        if isinstance(rule, KeyRule) and rule.judges(judged) and "error" in rule.severities
    }
    errors = [error for error in results.errors if error.key == key.name]
    splits = len(results.splits)
    if errors and splits > 1:
        failing = len({error.split for error in errors})
        return Status(passed=False, subject=key.name, detail=f"fails in {failing:,} of {splits:,} splits")
    if errors:
        problems = [_problem(phrases[error.rule], error, key) for error in errors]
        known = sum(
            finding.identities for finding in results.findings if finding.in_baseline and finding.key == key.name
        )
        if known:
            problems.append(f"{known:,} more in the baseline")
        return Status(passed=False, subject=key.name, detail="; ".join(problems))

    claims = [rule_phrases for rule_phrases in phrases.values() if rule_phrases.holds]
    if not claims:
        return None
    if splits > 1:
        how_many = "both" if splits == 2 else f"all {splits:,}"
        return Status(passed=True, subject=key.name, detail=f"holds in {how_many} splits")
    details = [_holding(claim, results, key) for claim in claims]
    return Status(passed=True, subject=key.name, detail="; ".join(details))


def _problem(phrases: Phrases, error: Finding, key: KeyCounts) -> str:
    if not phrases.broken:
        return error.rule
    return phrases.broken.format(identities=error.identities, total=key.identities, rows=counted(error.rows, "row"))


def _holding(phrases: Phrases, results: Results, key: KeyCounts) -> str:
    is_waived = any(finding.severity == "waived" and finding.key == key.name for finding in results.findings)
    if phrases.excused and (is_waived or results.data.interpretation.allowances):
        return phrases.excused.format(total=key.identities)
    return phrases.holds.format(total=key.identities)


def _own_lines(results: Results) -> list[Status]:
    """Give the line of each rule that has one of its own and was run."""
    looked_for = {check.rule for check in results.checks}
    broken = {error.rule for error in results.errors}
    waived = {finding.rule for finding in results.findings if finding.in_baseline}
    lines = []
    for rule in RULES:
        if rule.phrases.subject and rule.name in looked_for:
            passed = rule.name not in broken
            detail = rule.phrases.holds if passed else rule.phrases.broken
            if passed and rule.name in waived:
                detail = rule.phrases.excused
            lines.append(Status(passed=passed, subject=rule.phrases.subject, detail=detail))
    return lines
