"""What every report for people says about an audit as a whole. It is all plain text, with long values cut short."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from groupaudit.model.findings import Status
from groupaudit.model.interpretation import Input, Interpretation
from groupaudit.output.abridging import abridged
from groupaudit.output.report import Report
from groupaudit.wording import counted, listed, percent, shortened

MOST_SIDES = 12
MOST_LABELS = 6
MOST_SPLITS = 3
"""With more splits than this, one table sums them all up."""
_MOST_FILES = 3
_MOST_SHAPES = 2
_MOST_COLUMNS = 8
_LEAST_LOOKUP_GAIN = 0.005
"""Memorising identities is worth a mention if it lowers the error by more than this."""


class Verdict(NamedTuple):
    word: str
    """PASSED or FAILED."""
    tally: str
    """How many errors, warnings and waivers there are."""


class Fact(NamedTuple):
    name: str
    text: str


class Illustration(NamedTuple):
    introduction: str
    lines: list[str]


def verdict(report: Report) -> Verdict:
    tally = f"{counted(len(report.errors), 'error')}, {counted(len(report.warnings), 'warning')}"
    waived = sum(finding.identities for finding in report.findings if finding.severity == "waived")
    if waived:
        tally += f", {waived:,} waived"
    if report.passed:
        return Verdict("PASSED", tally)
    if not report.errors:
        tally += " (--strict)"
    return Verdict("FAILED", tally)


def statuses(report: Report) -> list[Status]:
    """Return a line for each part of the claim."""
    lines = [status._replace(subject=shortened(status.subject)) for status in report.statuses]
    if report.baseline is not None:
        lines.append(Status(passed=True, subject="baseline", detail=abridged(report.baseline.sentence)))
    return lines


def joined(phrases: Iterable[str], separator: str = "; ") -> str:
    """Join phrases that may quote long values, such as the parts of the claim."""
    return separator.join(map(abridged, phrases))


def names(values: Iterable[str], most: int = MOST_SIDES) -> str:
    """List the first few values, each cut short."""
    return listed([shortened(value) for value in values], most)


def facts(report: Report) -> list[Fact]:
    """Say what was audited and what was not."""
    interpretation = report.interpretation
    possible = [
        Fact("audit", shortened(report.name or "")),
        *input_facts(interpretation),
        Fact("config", _config(interpretation)),
        Fact("claim", joined(interpretation.claim)),
        Fact("may overlap", joined(interpretation.allowances)),
        Fact("recognised", joined(interpretation.recognised, " ")),
        Fact("not checked", _not_checked(interpretation)),
        Fact("ignored", ", ".join(report.ignored)),
        *(Fact("note", abridged(note)) for note in interpretation.notes),
    ]
    return [fact for fact in possible if fact.text]


def assumptions(interpretation: Interpretation) -> list[Fact]:
    """Say what a command took for granted beyond its flags: the config that it read, and what it recognised."""
    possible = [
        Fact("config", _config(interpretation)),
        Fact("recognised", joined(interpretation.recognised, " ")),
        *(Fact("note", abridged(note)) for note in interpretation.notes),
    ]
    return [fact for fact in possible if fact.text]


def assumptions_as_json(interpretation: Interpretation) -> dict[str, object]:
    return {
        "config": interpretation.config,
        "dropped_keys": list(interpretation.dropped_keys),
        "recognised": list(interpretation.recognised),
        "notes": list(interpretation.notes),
    }


def input_facts(interpretation: Interpretation) -> list[Fact]:
    """Name the files of each side, and the manifests and membership tables."""
    by_role: dict[str, list[Input]] = defaultdict(list)
    for file in interpretation.inputs:
        by_role[file.side or file.kind].append(file)
    roles = [Fact(shortened(role), _files(files)) for role, files in by_role.items()]
    if len(roles) <= MOST_SIDES:
        return roles
    gap = Fact("...", f"{len(roles) - MOST_SIDES:,} more sides")
    return [*roles[: MOST_SIDES - 1], gap, roles[-1]]


def _files(files: list[Input]) -> str:
    paths = [abridged(file.path) for file in files]
    shapes = list(dict.fromkeys(abridged(file.shape) for file in files))
    return f"{listed(paths, _MOST_FILES)} ({listed(shapes, _MOST_SHAPES)})"


def _config(interpretation: Interpretation) -> str:
    text = interpretation.config or ""
    if interpretation.dropped_keys:
        text += f" (flags dropped its keys: {names(interpretation.dropped_keys)})"
    return text


def _not_checked(interpretation: Interpretation) -> str:
    parts = []
    columns = interpretation.unchecked_columns
    if columns:
        noun = "column" if len(columns) == 1 else "columns"
        parts.append(f"{noun} {names(columns, _MOST_COLUMNS)}")
    if interpretation.unlisted_rows:
        parts.append(unlisted_rows(interpretation))
    if interpretation.skipped_files:
        parts.append(f"files {listed(interpretation.skipped_files, _MOST_FILES)}")
    return "; ".join(parts)


def unlisted_rows(interpretation: Interpretation) -> str:
    return f"{counted(interpretation.unlisted_rows, 'membership row')} that no manifest lists"


def held_out(report: Report) -> list[str]:
    """Say how often each key's identities are held out, over several splits."""
    return [
        f"{shortened(counts.key)} held out never: {counts.never:,}, once: {counts.once:,}, "
        f"more often: {counts.more_often:,}"
        for counts in report.held_out
    ]


def memorising(report: Report) -> Illustration | None:
    """Say what memorising identities would earn, if it would beat guessing the commonest label."""
    split = report.splits[0]
    gainful = [lookup for lookup in split.lookup if lookup.error < lookup.majority_error - _LEAST_LOOKUP_GAIN]
    if not gainful:
        return None
    lines = [
        f"{shortened(lookup.key)} on {shortened(lookup.side)}: {percent(lookup.error)} error, "
        f"against {percent(lookup.majority_error)} for the commonest label"
        for lookup in gainful[:MOST_SIDES]
    ]
    where = in_split(report, split.name)
    introduction = f"An illustration, not your model's score: a rule that only memorises identities{where} gets"
    return Illustration(introduction, lines)


def in_split(report: Report, name: str | None) -> str:
    """Return ` in NAME` to end a phrase with, or nothing if there is only one split."""
    if name and len(report.splits) > 1:
        return f" in {shortened(name)}"
    return ""


def supported(report: Report) -> list[str]:
    """Name the narrower claim that holds, if there is one. Its options are to be typed, so they are never cut."""
    if not report.supported:
        return []
    options = " ".join(report.supported)
    return [f"The split does support a narrower claim. If that is the one you mean, add: {options}"]
