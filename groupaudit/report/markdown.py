"""The report for a pull request, a step summary or a paper's appendix."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from groupaudit import __version__
from groupaudit.errors import listed
from groupaudit.findings import NOT_PROVED, Finding, counted
from groupaudit.report import summary
from groupaudit.report.terminal import visible
from groupaudit.report.verdict import Report

_MOST_BYTES = 1_000_000
"""GitHub drops a step summary of over 1 MiB."""
_MOST_PAIRS = 4
_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~&$#{}]
    | (?<![^\W_])_ | _(?![^\W_])       # inside a word, an underscore is plain
    | :(?![ \d]) | (?<=www)\.          # links, emoji and workflow commands
    | ^[-+=] | ^\d+[.)](?=\ |$)        # lists and underlines
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FIGURE = re.compile(r"[-+<>]?\d.*|-|")
_MISSING = {
    "fail": "A missing identity counted as an error",
    "exclude": "A row with a missing identity was left out of that key's check",
    "block": "All missing values of a key counted as one identity",
}


def render(report: Report) -> str:
    word, tally = summary.verdict(report)
    statuses = [
        f"- {'pass' if each.passed else '**FAIL**'} {_code(each.subject)}: {escape(each.detail)}"
        for each in summary.statuses(report)
    ]
    lookups = summary.lookups(report)
    return _page(
        f"## groupaudit: {word}",
        f"{tally}. {NOT_PROVED * report.passed}".strip(),
        "\n".join(statuses),
        *map(escape, summary.supported(report)),
        *(block for each, where in summary.grouped(report) for block in _finding(each, where)),
        "### Counts",
        *_counts(report),
        *map(escape, [*summary.held_out(report), *lookups[:1]]),
        "\n".join(f"- {escape(line)}" for line in lookups[1:]),
        "### What was read",
        "\n".join(f"- {escape(name)}: {escape(text)}" for name, text in summary.facts(report)),
        "### Methods",
        escape(methods(report)),
    )


def render_error(message: str) -> str:
    return _page("## groupaudit: COULD NOT AUDIT", escape(message))


def escape(text: str) -> str:
    """Text that stays text anywhere in a document. No backslash stops a mention, so an empty comment does."""
    escaped = _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", visible(text).strip())
    return re.sub(r"(?<=[@#])(?=\w)", "<!---->", escaped)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Plain cells, the header first; they are escaped here. Columns of figures align right, except the first."""
    figures = [all(map(_FIGURE.fullmatch, column[1:])) for column in zip(*rows, strict=True)]
    rule = ["---:" if right and number else "---" for number, right in enumerate(figures)]
    header, *body = ([escape(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])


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


def split_fix(fix: str) -> tuple[str, str]:
    """The advice, and the command that ends it. Either may be empty."""
    found = re.search(r"(?:^|(?<=: ))groupaudit ", fix)
    return (fix[: found.start()], fix[found.start() :]) if found else (fix, "")


def methods(report: Report) -> str:
    """A paragraph for a paper, in plain text."""
    reading, first, many = report.reading, report.splits[0], len(report.splits) > 1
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
    reading, up_to = report.reading, "up to " * (len(report.splits) > 1)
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


def _finding(finding: Finding, where: str) -> Iterator[str]:
    yield f"### {finding.severity}: {finding.rule}" + f" ({escape(finding.key or '')})" * bool(finding.key)
    yield escape(finding.message + f" ({where})" * bool(where))
    yield escape(worst_pairs(finding))
    if finding.examples:
        yield table(examples_table(finding))
    if finding.fix:
        advice, command = split_fix(finding.fix)
        advice = re.sub(r"\\`(groupaudit \w+)\\`", r"`\1`", escape(advice))
        yield " ".join(filter(None, ["**Fix:**", advice, command and _code(command)]))


def _counts(report: Report) -> Iterator[str]:
    if len(report.splits) > summary.MOST_SPLITS:
        tables = [(counted(len(report.splits), "split"), *summary.splits_table(report))]
    else:
        tables = [(f"{each.name}: {summary.headline(each)}", *summary.counts_table(each)) for each in report.splits]
    for title, rows, caption in tables:
        yield from (escape(title), table(rows), escape(caption))


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{visible(text)}{padding}{fence}"


def _page(*blocks: str) -> str:
    """Users' text is never cut, so on a page that is too long the longest blocks give way whole."""
    sizes = {number: len(block.encode()) + 2 for number, block in enumerate(blocks) if block}
    kept, room = set[int](), _MOST_BYTES
    for number in sorted(sizes, key=sizes.__getitem__):
        if (room := room - sizes[number]) >= 0:
            kept.add(number)
    note = f"Left out for length: {counted(len(sizes) - len(kept), 'part')}. See `--format json`."
    return "\n\n".join([*(blocks[number] for number in sorted(kept)), *[note] * (room < 0)]) + "\n"
