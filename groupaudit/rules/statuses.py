"""The status lines of a report."""

from groupaudit.model.findings import Check, Finding, SplitCounts, Status
from groupaudit.wording import counted

_PROBLEMS = {
    "identity-overlap": "{identities:,} of {total:,} shared",
    "unenrolled-identity": "{identities:,} of {total:,} not in train",
    "lookalike-identity": "look-alikes on two sides",
    "nested-leak": "held out, yet in an inner split",
    "missing-identity": "missing in {rows}",
    "damaged-identity": "damaged in {rows}",
    "ambiguous-row": "ambiguous in {rows}",
}
_CLEAN = {"apart": "none of {total:,} shared", "seen": "all {total:,} are in train", "within": "known for every row"}


def statuses(splits: list[SplitCounts], findings: list[Finding], checks: list[Check], allowances: bool) -> list[Status]:
    """A line for each key, and for each other part of the claim, passing ones too."""
    all_errors = [finding for finding in findings if finding.severity == "error"]
    found, many = [], len(splits) > 1
    for number, key in enumerate(splits[0].keys):
        errors = [each for each in all_errors if each.key == key.name]
        if many:
            failing = len({each.split for each in errors})
            detail = (
                f"fails in {failing:,} of {len(splits):,} splits" if errors else f"holds in all {len(splits):,} splits"
            )
        else:
            total = splits[0].keys[number].identities
            problems = [
                _PROBLEMS[each.rule].format(identities=each.identities, total=total, rows=counted(each.rows, "row"))
                for each in errors
            ]
            detail = "; ".join(problems) or _CLEAN[key.claim].format(total=total)
            excused = allowances or any(each.severity == "waived" and each.key == key.name for each in findings)
            detail += ", apart from what is allowed or waived" * bool(excused and not errors and key.claim == "apart")
        if errors or key.claim != "within":
            found.append(Status(not errors, key.name, detail))
    looked_for, fired = {check.rule for check in checks}, {each.rule for each in all_errors}
    for rule, subject, good, bad in [
        ("row-overlap", "row ids", "none shared", "on two sides"),
        ("time-order", "time", "in order", "out of order"),
        ("lock-mismatch", "lock", "matches", "does not match"),
    ]:
        if rule in looked_for:
            found.append(Status(rule not in fired, subject, bad if rule in fired else good))
    return found
