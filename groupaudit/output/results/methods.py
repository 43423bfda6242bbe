"""Paragraphs for a paper's methods: how a split was audited, and how one was drawn."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from groupaudit import __version__
from groupaudit.model.findings import SideCounts, SplitCounts
from groupaudit.model.names import without_repeats
from groupaudit.output.results.counts import between
from groupaudit.output.results.facts import joined, names
from groupaudit.output.results.report import Report
from groupaudit.spec.audit import AuditSpec
from groupaudit.wording import counted, in_words, listed, shortened

if TYPE_CHECKING:
    from groupaudit.output.results.outcome import Outcome

_MOST_NAMED_SIDES = 6
_BALANCED_BY = {"classes": "", "lists": " (each of its elements)", "measurement": " (by deciles)"}
_MISSING_POLICIES = {
    "fail": "A missing identity counted as an error.",
    "exclude": "A row with a missing identity was left out of that key's check.",
    "block": "All missing values of a key counted as one identity.",
}


def audit_methods(report: Report) -> Iterator[str]:
    """Yield the sentences that say what was audited, under which rules, with what exceptions, and how it ended."""
    read = report.interpretation
    first, *others = report.splits
    splits = counted(len(report.splits), "split") if others else "the split"
    claim = claim_in_prose(read.claim, first) or "no row is on two sides"
    yield f"We audited {splits} with groupaudit {__version__} against the claim that {claim}."

    subject = f"The first ({shortened(first.name)})" if others else "It"
    yield f"{subject} has {counted(first.rows, 'row')}, and its sides are {sides_in_prose(first)}."
    if first.keys:
        identities = in_words([counted(key.identities, key.noun) for key in first.keys])
        blocks = counted(first.blocks.count, "block")
        yield f"In all it has {identities}, in {blocks} of rows that shared identities connect."
        yield _MISSING_POLICIES[read.missing_policy]

    up_to = "up to " if others else ""
    excluded = max(split.excluded_rows for split in report.splits)
    yield (
        f"The audit left out {up_to}{counted(excluded, 'row')} marked as excluded."
        if excluded
        else "No row was marked as excluded."
    )
    if read.unlisted_rows:
        yield f"It left out {counted(read.unlisted_rows, 'membership row')} that no manifest lists."
    yield " ".join(_excuses(report)) or "No overlap was allowed or waived."
    yield from _unknown_identities(report.splits)
    if report.ignored:
        yield f"These warnings were ignored: {', '.join(report.ignored)}."

    rules = listed(without_repeats(finding.rule for finding in report.errors or report.warnings))
    outcome = f"The audit {report.badge.text.lower()} with {report.tally}"
    yield f"{outcome} ({rules})." if rules else f"{outcome}."
    yield f"The fingerprint of the audited data is {report.fingerprint}."


def split_methods(
    outcome: "Outcome", spec: AuditSpec, *, seed: int | None, has_holdout: bool, kept_rows: int
) -> Iterator[str]:
    """Yield the sentences that say how a split was drawn, and who and what is on each side.

    Leave-one-out is no draw, and has no `seed`. The `kept_rows` took their side from an earlier manifest.
    """
    report = outcome.report
    draws = int(outcome.repeats.number[-1]) + 1 if outcome.repeats else 1
    first, *inner = report.splits[-len(report.splits) // draws :]
    claim = claim_in_prose(report.interpretation.claim, first)
    yield f"We split {counted(first.rows + first.excluded_rows, 'row')} with groupaudit {__version__}, so that {claim}."
    if kept_rows:
        yield f"An earlier assignment settled {kept_rows:,} of them."
    block = "block of rows that shared identities connect"
    has_blocks = any(key.claim == "apart" for key in first.keys)
    if spec.time and outcome.repeats:
        yield f"We cut the rows by time into {draws + 1} equal parts."
        yield f"Each of {draws} steps tests on one part, and trains on all those before it."
    elif spec.time:
        yield "The cuts in time were placed to give the sizes asked, without regard to labels."
        if has_blocks:
            yield f"Each {block} went to one side, so as to exclude few rows."
    elif seed is None:
        yield f"Each {block} is left out in turn."
    else:
        which = ("other " if kept_rows else "") + (block if has_blocks else "row")
        balanced = in_words(["size", *(shortened(label.name) + _BALANCED_BY[label.kind] for label in first.labels)])
        yield f"Each {which} was assigned at random (seed {seed}), balancing {balanced}."
        if outcome.repeats:
            yield f"We made {counted(draws, 'such draw')}."
    if draws > 1:
        yield "The counts that follow are those of the last."
    yield f"The sides are {sides_in_prose(first)}." if has_holdout else f"There are {folds_in_prose(first)}."
    if first.excluded_rows:
        yield f"We excluded {counted(first.excluded_rows, 'row')}."
    for folds in inner:
        yield f"For cross-validation, {counted(folds.rows, 'row')} of these form {folds_in_prose(folds)}."
        if folds.excluded_rows:
            yield f"We left {counted(folds.excluded_rows, 'training row')} out of the folds."
    yield from _excuses(report)
    yield from _unknown_identities([first])


def _excuses(report: Report) -> Iterator[str]:
    """Yield a sentence for each way in which the user excused an overlap."""
    if report.interpretation.allowances:
        yield f"Overlap was allowed for {joined(report.interpretation.allowances)}."
    waivers = [finding for finding in report.findings if finding.severity == "waived"]
    if waivers:
        overlaps = counted(sum(finding.identities for finding in waivers), "known overlap")
        subjects = names(without_repeats(finding.key or "row ids" for finding in waivers))
        over_splits = ", summed over the splits" if len(report.splits) > 1 else ""
        yield f"We waived {overlaps} (in {subjects}{over_splits})."


def _unknown_identities(splits: list[SplitCounts]) -> Iterator[str]:
    """Yield a sentence for each key that some rows lack."""
    up_to = "up to " if len(splits) > 1 else ""
    for key in splits[0].keys:
        rows = max(sum(side.missing_rows[key.name] for side in split.sides) for split in splits)
        if rows:
            yield f"The {shortened(key.name)} of {up_to}{counted(rows, 'row')} is not known."


def sides_in_prose(split: SplitCounts) -> str:
    if len(split.sides) > _MOST_NAMED_SIDES:
        return f"{len(split.sides):,} in number, each with {_sizes(split, split.sides)}"
    return in_words([f"{shortened(side.name)} ({_sizes(split, [side])})" for side in split.sides])


def folds_in_prose(split: SplitCounts) -> str:
    return f"{counted(len(split.sides), 'fold')} (each with {_sizes(split, split.sides)})"


def _sizes(split: SplitCounts, sides: Sequence[SideCounts]) -> str:
    """Give the identities of each key, and the rows."""
    sizes = [between([side.groups[key.name] for side in sides], key.noun) for key in split.keys]
    return ", ".join([*sizes, between([side.rows for side in sides], "row")])


def claim_in_prose(claim: Sequence[str], split: SplitCounts) -> str:
    """Join the parts of the claim, with a plain word for each key that has one."""
    prose = joined(claim, ", and that ")
    for key in split.keys:
        if " " not in key.noun:
            prose = re.sub(rf"(?<!\S){re.escape(key.name)}(?![^\s,])", key.noun, prose)
    return prose
