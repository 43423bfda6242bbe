"""A paragraph for a paper: what was audited, under which rules, with what exceptions."""

from collections import Counter
from collections.abc import Iterator

from groupaudit import __version__
from groupaudit.output import summary
from groupaudit.output.report import Report
from groupaudit.wording import counted, listed

_MISSING = {
    "fail": "A missing identity counted as an error",
    "exclude": "A row with a missing identity was left out of that key's check",
    "block": "All missing values of a key counted as one identity",
}


def methods(report: Report) -> str:
    reading, first, many = report.interpretation, report.splits[0], len(report.splits) > 1
    sides = [f"{side.name} {side.rows:,}" for side in first.sides]
    if len(sides) > 6:
        sizes = [side.rows for side in first.sides]
        sides = [f"{len(sides):,} sides of {min(sizes):,} to {max(sizes):,}"]
    keys = listed([counted(key.identities, f"distinct {key.name} value") for key in first.keys])
    blocks = counted(first.blocks.count, "block")
    rules = listed(list(dict.fromkeys(each.rule for each in report.errors or report.warnings)))
    outcome = "passed" if report.passed else "failed"
    sentences = [
        f"We audited {counted(len(report.splits), 'split') if many else 'the split'} with groupaudit {__version__} "
        f"against the claim that {', and that '.join(reading.claim) or 'no row is on two sides'}.",
        f"{f'The first ({first.name})' if many else 'It'} has {counted(first.rows, 'row')} ({', '.join(sides)})"
        + f" and {keys}, in {blocks} of rows that shared identities connect" * bool(keys)
        + ".",
        f"{_MISSING[reading.missing_policy]} ({_lacking(report)})." * bool(keys),
        *_exceptions(report),
        f"The audit {outcome} with {summary.verdict(report)[1]}{f' ({rules})' * bool(rules)}.",
        f"The fingerprint of the audited data is {report.fingerprint}.",
    ]
    return " ".join(filter(None, sentences))


def _lacking(report: Report) -> str:
    most = Counter[str]()
    for split in report.splits:
        most |= Counter({key.name: sum(side.missing_rows[key.name] for side in split.sides) for key in split.keys})
    up_to = "up to " * (len(report.splits) > 1)
    return listed([f"{key} in {up_to}{counted(rows, 'row')}" for key, rows in most.items()]) or "none was missing"


def _exceptions(report: Report) -> Iterator[str]:
    """Everything that the claim was not asked to cover."""
    reading, up_to = report.interpretation, "up to " * (len(report.splits) > 1)
    excluded = max(split.excluded_rows for split in report.splits)
    left_out = [
        f"{up_to}{counted(excluded, 'row')} marked as excluded" * bool(excluded),
        f"{counted(reading.unlisted_rows, 'membership row')} that no manifest lists" * bool(reading.unlisted_rows),
    ]
    yield (
        f"The audit left out {' and '.join(filter(None, left_out))}."
        if any(left_out)
        else "No row was marked as excluded."
    )
    if reading.allowances:
        yield f"Overlap was allowed for {'; '.join(reading.allowances)}."
    if waivers := list(dict.fromkeys(each.message for each in report.findings if each.severity == "waived")):
        yield f"Known overlaps were waived ({listed(waivers, 3)})."
    if not waivers and not reading.allowances:
        yield "No overlap was allowed or waived."
    if report.ignored:
        yield f"These warnings were ignored: {', '.join(report.ignored)}."
