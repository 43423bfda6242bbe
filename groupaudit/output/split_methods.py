"""A paragraph for a paper: how a split was drawn, and who and what is on each side."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from groupaudit import __version__
from groupaudit.model.findings import LabelCounts, SideCounts, SplitCounts
from groupaudit.output import summary
from groupaudit.output.report import Report
from groupaudit.wording import counted, shortened

_MOST_NAMED_SIDES = 6
_BALANCED_BY = {"classes": "", "lists": " (each of its elements)", "measurement": " (by deciles)"}


class Procedure(NamedTuple):
    """What the audit of a new split cannot tell about how it was made."""

    seed: int | None
    """None for leave-one-out, which is no draw."""
    has_holdout: bool
    kept_rows: int
    """The rows whose side came from an earlier manifest."""


def split_methods(report: Report, procedure: Procedure) -> str:
    first, *inner = report.splits
    claim = summary.joined(report.interpretation.claim, ", and that ")
    rows = counted(first.rows + first.excluded_rows, "row")
    sentences = [f"We split {rows} with groupaudit {__version__}, so that {claim}."]
    if procedure.kept_rows:
        sentences.append(f"An earlier assignment settled {procedure.kept_rows:,} of them.")
    sentences.append(_draw(first, procedure))
    if procedure.has_holdout:
        sentences.append(f"The sides are {_sides(first)}.")
    else:
        sentences.append(f"There are {_folds(first)}.")
    if first.excluded_rows:
        sentences.append(f"We excluded {counted(first.excluded_rows, 'row')}.")
    for folds in inner:
        sentences.append(f"For cross-validation, {counted(folds.rows, 'row')} of these form {_folds(folds)}.")
        if folds.excluded_rows:
            sentences.append(f"We left {counted(folds.excluded_rows, 'training row')} out of the folds.")
    return " ".join([*sentences, *_exceptions(report)])


def _exceptions(report: Report) -> Iterator[str]:
    """Yield a sentence for each way in which the claim holds less than wholly."""
    if report.interpretation.allowances:
        yield f"Overlap was allowed for {summary.joined(report.interpretation.allowances)}."
    if any(finding.severity == "waived" for finding in report.findings):
        yield "Known overlaps were waived."
    split = report.splits[0]
    for key in split.keys:
        missing = sum(side.missing_rows[key.name] for side in split.sides)
        if missing:
            yield f"The {shortened(key.name)} of {counted(missing, 'row')} is not known."


def _draw(split: SplitCounts, procedure: Procedure) -> str:
    blocks = "block of rows that shared identities connect"
    if procedure.seed is None:
        return f"Each {blocks} is left out in turn."
    which = "other " if procedure.kept_rows else ""
    balanced = _in_words(["size", *map(_label, split.labels)])
    return f"Each {which}{blocks} was assigned at random (seed {procedure.seed}), balancing {balanced}."


def _label(label: LabelCounts) -> str:
    return shortened(label.name) + _BALANCED_BY[label.kind]


def _sides(split: SplitCounts) -> str:
    if len(split.sides) > _MOST_NAMED_SIDES:
        return f"{len(split.sides):,} in number, each with {_sizes(split.sides)}"
    return _in_words([f"{shortened(side.name)} ({_sizes([side])})" for side in split.sides])


def _folds(split: SplitCounts) -> str:
    return f"{counted(len(split.sides), 'fold')} (each with {_sizes(split.sides)})"


def _sizes(sides: Sequence[SideCounts]) -> str:
    """Give the identities of each key, and the rows."""
    sizes = [
        _range([side.groups[key] for side in sides], f"distinct {shortened(key)} value") for key in sides[0].groups
    ]
    return ", ".join([*sizes, _range([side.rows for side in sides], "row")])


def _range(counts: Sequence[int], noun: str) -> str:
    if min(counts) == max(counts):
        return counted(max(counts), noun)
    return f"{min(counts):,} to {counted(max(counts), noun)}"


def _in_words(items: Sequence[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
