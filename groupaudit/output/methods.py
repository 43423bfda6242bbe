"""A paragraph for a paper: what was audited, under which rules, with what exceptions."""

from collections import Counter
from collections.abc import Iterator

from groupaudit import __version__
from groupaudit.model.findings import SplitCounts
from groupaudit.output import summary
from groupaudit.output.report import Report
from groupaudit.wording import counted, listed, shortened

_MISSING_POLICIES = {
    "fail": "A missing identity counted as an error",
    "exclude": "A row with a missing identity was left out of that key's check",
    "block": "All missing values of a key counted as one identity",
}
_MOST_NAMED_SIDES = 6


def methods(report: Report) -> str:
    sentences = [_claim(report), _size(report)]
    if report.splits[0].keys:
        sentences.append(_missing_identities(report))
    sentences.append(_left_out(report))
    sentences += _exceptions(report)
    sentences.append(_outcome(report))
    sentences.append(f"The fingerprint of the audited data is {report.fingerprint}.")
    return " ".join(sentences)


def _claim(report: Report) -> str:
    splits = "the split" if len(report.splits) == 1 else counted(len(report.splits), "split")
    claim = summary.joined(report.interpretation.claim, ", and that ") or "no row is on two sides"
    return f"We audited {splits} with groupaudit {__version__} against the claim that {claim}."


def _size(report: Report) -> str:
    split = report.splits[0]
    subject = "It" if len(report.splits) == 1 else f"The first ({shortened(split.name)})"
    sentence = f"{subject} has {counted(split.rows, 'row')} ({_sides(split)})"
    if split.keys:
        identities = listed([counted(key.identities, f"distinct {shortened(key.name)} value") for key in split.keys])
        blocks = counted(split.blocks.count, "block")
        sentence += f" and {identities}, in {blocks} of rows that shared identities connect"
    return f"{sentence}."


def _sides(split: SplitCounts) -> str:
    if len(split.sides) <= _MOST_NAMED_SIDES:
        return ", ".join(f"{shortened(side.name)} {side.rows:,}" for side in split.sides)
    sizes = [side.rows for side in split.sides]
    return f"{len(sizes):,} sides of {min(sizes):,} to {max(sizes):,}"


def _missing_identities(report: Report) -> str:
    most_missing: Counter[str] = Counter()
    for split in report.splits:
        missing = Counter({key.name: sum(side.missing_rows[key.name] for side in split.sides) for key in split.keys})
        most_missing |= missing  # keeps the larger count of each key, and drops the zeros
    phrases = [f"{shortened(key)} in {_most_rows(report, rows)}" for key, rows in most_missing.items()]
    policy = _MISSING_POLICIES[report.interpretation.missing_policy]
    return f"{policy} ({listed(phrases) or 'none was missing'})."


def _most_rows(report: Report, rows: int) -> str:
    """Give a number of rows that is the largest in any split."""
    if len(report.splits) > 1:
        return f"up to {counted(rows, 'row')}"
    return counted(rows, "row")


def _left_out(report: Report) -> str:
    parts = []
    excluded = max(split.excluded_rows for split in report.splits)
    if excluded:
        parts.append(f"{_most_rows(report, excluded)} marked as excluded")
    if report.interpretation.unlisted_rows:
        parts.append(summary.unlisted_rows(report.interpretation))
    if not parts:
        return "No row was marked as excluded."
    return f"The audit left out {' and '.join(parts)}."


def _exceptions(report: Report) -> Iterator[str]:
    """Yield a sentence for each way in which the user excused the split."""
    allowances = report.interpretation.allowances
    waivers = [finding for finding in report.findings if finding.severity == "waived"]
    if allowances:
        yield f"Overlap was allowed for {summary.joined(allowances)}."
    if waivers:
        overlaps = counted(sum(finding.identities for finding in waivers), "known overlap")
        subjects = summary.names(dict.fromkeys(finding.key or "row ids" for finding in waivers))
        over_splits = ", summed over the splits" if len(report.splits) > 1 else ""
        yield f"We waived {overlaps} (in {subjects}{over_splits})."
    if not waivers and not allowances:
        yield "No overlap was allowed or waived."
    if report.ignored:
        yield f"These warnings were ignored: {', '.join(report.ignored)}."


def _outcome(report: Report) -> str:
    verdict = summary.verdict(report)
    sentence = f"The audit {verdict.word.lower()} with {verdict.tally}"
    rules = list(dict.fromkeys(finding.rule for finding in report.errors or report.warnings))
    if rules:
        sentence += f" ({listed(rules)})"
    return f"{sentence}."
