"""What the formats that people read have in common: the same facts, cut to the same length. All plain text."""

from collections import defaultdict

from groupaudit.model.findings import Finding, SplitCounts
from groupaudit.model.interpretation import Input, Interpretation
from groupaudit.output.report import Report
from groupaudit.wording import counted, listed, percent

MOST_SIDES, MOST_LABELS, MOST_SPLITS = 12, 6, 3
_MOST_PAIRS = 4


def verdict(report: Report) -> tuple[str, str]:
    tally = f"{counted(len(report.errors), 'error')}, {counted(len(report.warnings), 'warning')}"
    waived = sum(each.identities for each in report.findings if each.severity == "waived")
    tally += f", {waived:,} waived" * bool(waived) + " (--strict)" * (not report.passed and not report.errors)
    return "PASSED" if report.passed else "FAILED", tally


def headline(split: SplitCounts) -> str:
    blocks = f", {counted(split.blocks.count, 'block')} (largest {counted(split.blocks.largest_rows, 'row')})"
    return counted(split.rows, "row") + blocks * bool(split.keys)


def input_facts(interpretation: Interpretation) -> list[tuple[str, str]]:
    by_role = defaultdict[str, list[Input]](list)
    for each in interpretation.inputs:
        by_role[each.side or each.kind].append(each)
    files = []
    for role, inputs in by_role.items():
        shapes = list(dict.fromkeys(each.shape for each in inputs))
        files.append((role, f"{listed([each.path for each in inputs], 3)} ({listed(shapes, 2)})"))
    if len(files) > MOST_SIDES:
        files[MOST_SIDES - 1 : -1] = [("...", f"{len(files) - MOST_SIDES:,} more sides")]
    return files


def facts(report: Report) -> list[tuple[str, str]]:
    """What was audited and what was not."""
    reading = report.interpretation
    dropped = f" (flags dropped its keys: {listed(reading.dropped_keys)})" * bool(reading.dropped_keys)
    unlisted = f"{counted(reading.unlisted_rows, 'membership row')} that no manifest lists"
    unchecked = [
        f"column{'s' * (len(reading.unchecked_columns) > 1)} {listed(reading.unchecked_columns, 8)}"
        * bool(reading.unchecked_columns),
        unlisted * bool(reading.unlisted_rows),
        f"files {listed(reading.skipped_files, 3)}" * bool(reading.skipped_files),
    ]
    lines = [
        *input_facts(reading),
        ("config", (reading.config or "") + dropped),
        ("claim", "; ".join(reading.claim)),
        ("may overlap", "; ".join(reading.allowances)),
        ("recognised", " ".join(reading.recognised)),
        ("not checked", "; ".join(filter(None, unchecked))),
        ("ignored", ", ".join(report.ignored)),
        *(("note", note) for note in reading.notes),
    ]
    return [(name, text) for name, text in lines if text]


def label_names(split: SplitCounts) -> list[str]:
    """Commonest first if there are too many to show, else in order."""
    totals = defaultdict[str, int](int)
    for side in split.sides:
        for label, rows in side.labels.items():
            totals[label] += rows
    return sorted(totals, key=lambda label: (-totals[label] if len(totals) > MOST_LABELS else 0, label))


def counts_table(
    split: SplitCounts, most_sides: int = MOST_SIDES, most_labels: int = MOST_LABELS
) -> tuple[list[list[str]], str]:
    """A header and a row for each side, and a caption for what was left out."""
    labels, keys = label_names(split), [key.name for key in split.keys]
    rows = [["", "rows", *keys, *(f"label {label}" for label in labels[:most_labels])]]
    for side in split.sides[:most_sides]:
        groups = [f"{side.groups[key]:,} ({percent(side.group_share[key])})" for key in keys]
        counts = [
            f"{side.labels.get(label, 0):,}" + f" [{side.label_blocks.get(label, 0):,}]" * bool(keys)
            for label in labels[:most_labels]
        ]
        rows.append([side.name, f"{side.rows:,} ({percent(side.row_share)})", *groups, *counts])
    notes = ["labels are in rows [blocks]"] if labels[:most_labels] and keys else []
    if rest := [side.rows for side in split.sides[most_sides:]]:
        sizes = " to ".join(dict.fromkeys(f"{size:,}" for size in (min(rest), max(rest))))
        notes.append(f"and {counted(len(rest), 'more side')} of {sizes} rows")
    if len(labels) > most_labels:
        notes.append(f"{counted(len(labels) - most_labels, 'more label')} in --format json")
    return rows, "; ".join(notes)


def splits_table(report: Report, most: int = MOST_SIDES) -> tuple[list[list[str]], str]:
    """Many splits at a glance: a row each, the failing ones first if not all fit."""
    failing = {each.split for each in report.errors}
    splits = report.splits if len(report.splits) <= most else sorted(report.splits, key=lambda s: s.name not in failing)
    names = list(dict.fromkeys(side.name for split in splits[:most] for side in split.sides))[:MOST_LABELS]
    key = splits[0].keys[0].name if splits[0].keys else None
    rows = [["", *names, "blocks", ""]]
    for split in splits[:most]:
        cells = {}
        for side in split.sides:
            shares = [side.row_share, side.group_share[key]] if key else [side.row_share]
            cells[side.name] = f"{side.rows:,} ({', '.join(map(percent, shares))})"
        rows.append(
            [
                split.name,
                *(cells.get(name, "-") for name in names),
                f"{split.blocks.count:,}",
                "FAIL" if split.name in failing else "pass",
            ]
        )
    caption = f"rows (share of rows{f', share of {key}' if key else ''})"
    return rows, caption + f"; {len(splits) - most:,} more splits in --format json" * (len(splits) > most)


def held_out(report: Report) -> list[str]:
    return [
        f"{each.key} held out never: {each.never:,}, once: {each.once:,}, more often: {each.more_often:,}"
        for each in report.held_out
    ]


def lookups(report: Report) -> list[str]:
    """What memorising would earn, where it would beat the majority rule."""
    shown = [each for each in report.splits[0].lookup if each.error < each.majority_error - 0.005]
    lines = [
        f"{each.key} on {each.side}: {percent(each.error)} error, "
        f"against {percent(each.majority_error)} for the commonest label"
        for each in shown[:MOST_SIDES]
    ]
    where = f" in {report.splits[0].name}" * (len(report.splits) > 1)
    return (
        [f"An illustration, not your model's score: a rule that only memorises identities{where} gets", *lines]
        if lines
        else []
    )


def supported(report: Report) -> list[str]:
    keys = " ".join(report.supported)
    return [f"The split does support a narrower claim. If that is the one you mean, add: {keys}"] if keys else []


def grouped(report: Report) -> list[tuple[Finding, str]]:
    """Each kind of finding once, with a note of the splits that it is in."""
    kinds = defaultdict[tuple[str, str | None, str, str], list[Finding]](list)
    for each in report.findings:
        kinds[each.rule, each.key, each.severity, each.message if each.severity == "waived" else ""].append(each)
    found = []
    for first, *others in kinds.values():
        where = f"in {first.split}" if first.split and len(report.splits) > 1 else ""
        found.append((first, where + f", and likewise in {listed([each.split for each in others], 3)}" * bool(others)))
    return found


def examples_table(finding: Finding) -> list[list[str]]:
    """A header and a row for each example, in plain text, less the columns that none of them fills."""
    rows = [
        [cell or "" for cell in (str(each.place), each.id, each.side, each.identity, each.note)]
        for each in finding.examples
    ]
    header = ["where", "row id", "side", finding.key or "value", "note"]
    filled = [number for number in range(len(header)) if any(row[number] for row in rows)]
    return [[row[number] for number in filled] for row in [header, *rows]] if rows else []


def worst_pairs(finding: Finding) -> str:
    """In plain text. A lone pair is left to the finding's message."""
    pairs = [f"{' and '.join(pair.sides)} share {pair.identities:,}" for pair in finding.pairs[:_MOST_PAIRS]]
    return "; ".join(pairs) + "; ..." * (len(finding.pairs) > _MOST_PAIRS) if len(pairs) > 1 else ""
