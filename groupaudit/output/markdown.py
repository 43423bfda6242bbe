"""The report for a pull request, a step summary or a paper's appendix."""

import re
from collections.abc import Iterator, Sequence

from groupaudit.model.findings import NOT_PROVED, Finding
from groupaudit.output import summary
from groupaudit.output.methods import methods
from groupaudit.output.report import Report
from groupaudit.output.terminal import visible
from groupaudit.wording import counted

_MOST_BYTES = 1_000_000
"""GitHub drops a step summary of over 1 MiB."""
_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~&$#{}]
    | (?<![^\W_])_ | _(?![^\W_])       # inside a word, an underscore is plain
    | :(?![ \d]) | (?<=www)\.          # links, emoji and workflow commands
    | ^[-+=] | ^\d+[.)](?=\ |$)        # lists and underlines
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FIGURE = re.compile(r"[-+<>]?\d.*|-|")


def render(report: Report) -> str:
    word, tally = summary.verdict(report)
    statuses = [
        f"- {'pass' if each.passed else '**FAIL**'} {_code(each.subject)}: {escape(each.detail)}"
        for each in report.statuses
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


def _finding(finding: Finding, where: str) -> Iterator[str]:
    yield f"### {finding.severity}: {finding.rule}" + f" ({escape(finding.key or '')})" * bool(finding.key)
    yield escape(finding.message + f" ({where})" * bool(where))
    yield escape(summary.worst_pairs(finding))
    if finding.examples:
        yield table(summary.examples_table(finding))
    if finding.remedy:
        command = finding.remedy.command_line
        advice = finding.fix.removesuffix(command)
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
