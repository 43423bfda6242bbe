"""The report for a pull request, a step summary or a paper's appendix."""

import re
from collections.abc import Iterable, Iterator, Sequence

from groupaudit.model.findings import NOT_PROVED, Fix, Status
from groupaudit.output import counts, summary
from groupaudit.output.audits import VERDICT_WORDS, Audits
from groupaudit.output.failure import COULD_NOT_AUDIT, Failure
from groupaudit.output.findings import COMMAND_NAME, ShownFinding, grouped
from groupaudit.output.label_table import label_table
from groupaudit.output.methods import methods
from groupaudit.output.origin import Origin
from groupaudit.output.report import Report
from groupaudit.output.terminal import visible
from groupaudit.wording import counted

MARK = rb"\A## groupaudit: "
_MOST_BYTES = 1_000_000
"""GitHub drops a step summary of over 1 MiB."""
_BLOCK_GAP = "\n\n"
_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~&$#{}]
    | (?<![^\W_])_ | _(?![^\W_])       # inside a word, an underscore is plain
    | :(?![ \d]) | (?<=www)\.          # links, emoji and workflow commands
    | ^[-+=] | ^\d+[.)](?=\ |$)        # lists and underlines
    """,
    re.VERBOSE | re.IGNORECASE,
)
_INSIDE_MENTION = re.compile(r"(?<=[@#])(?=\w)")
_FIGURE_OR_BLANK = re.compile(r"[-+<>]?\d.*|-|")


def render(report: Report) -> str:
    return _page(f"## groupaudit: {summary.verdict(report).word}", *_body(report), _origin(report.origin))


def render_audits(audits: Audits) -> str:
    words = {name: VERDICT_WORDS[audits.verdict_of(name)] for name in audits.results}
    blocks = [f"## groupaudit: {VERDICT_WORDS[audits.verdict]}", f"{audits.tally}."]
    blocks.append(table([["audit", "verdict"], *words.items()]))
    for name, result in audits.results.items():
        blocks.append(f"## Audit {escape(name)}: {words[name]}")
        blocks += [escape(result.message)] if isinstance(result, Failure) else _body(result)
    return _page(*blocks, _origin(audits.origin))


def _origin(origin: Origin) -> str:
    if not origin.command:
        return f"{origin.sentence}."
    return f"{origin.sentence}, with {_code(origin.command)}"


def _body(report: Report) -> list[str]:
    opening = f"{summary.verdict(report).tally}."
    if report.passed:
        opening += f" {NOT_PROVED}"
    return [
        opening,
        _bullets(map(_status, summary.statuses(report))),
        *map(escape, summary.supported(report)),
        *(block for shown in grouped(report) for block in _finding(shown)),
        "### Counts",
        *_counts(report),
        *map(escape, summary.held_out(report)),
        *_memorising(report),
        "### What was read",
        _bullets(f"{escape(fact.name)}: {escape(fact.text)}" for fact in summary.facts(report)),
        "### Methods",
        escape(methods(report)),
    ]


def render_error(failure: Failure) -> str:
    return _page(f"## groupaudit: {COULD_NOT_AUDIT}", escape(failure.message))


def escape(text: str) -> str:
    """Make text stay text anywhere in a document."""
    escaped = _MARKUP.sub(_with_backslash, visible(text).strip())
    return _INSIDE_MENTION.sub("<!---->", escaped)  # no backslash stops a mention, but an empty comment does


def _with_backslash(markup: re.Match[str]) -> str:
    """Escape the last character of the match, as in `1\\.`."""
    text = markup.group()
    return f"{text[:-1]}\\{text[-1]}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Make a table of plain text, whose first row is the header. After the first column, figures align right."""
    _, *later_columns = zip(*rows, strict=True)
    alignments = ["---", *(_alignment(cells) for _, *cells in later_columns)]
    header, *body = ([escape(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, alignments, *body])


def _alignment(cells: list[str]) -> str:
    return "---:" if all(map(_FIGURE_OR_BLANK.fullmatch, cells)) else "---"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _code(text: str) -> str:
    """Put text between more backticks than it has in a row."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    if not longest_run:
        return f"`{visible(text)}`"
    fence = "`" * (longest_run + 1)
    return f"{fence} {visible(text)} {fence}"


def _status(status: Status) -> str:
    badge = "pass" if status.passed else "**FAIL**"
    return f"{badge} {_code(status.subject)}: {escape(status.detail)}"


def _finding(shown: ShownFinding) -> Iterator[str]:
    heading = f"### {shown.finding.severity}: {shown.finding.rule}"
    if shown.key:
        heading += f" ({escape(shown.key)})"
    yield heading
    message = shown.message
    if shown.where:
        message += f" ({shown.where})"
    yield escape(message)
    yield escape(shown.worst_pairs)
    if shown.examples:
        yield table(shown.examples)
    yield escape(shown.left_out)
    if shown.fix:
        yield _fix(shown.fix)


def _fix(fix: Fix) -> str:
    parts = []
    if fix.advice:
        parts.append(re.sub(rf"\\`{COMMAND_NAME}\\`", r"`\1`", escape(fix.advice)))
    if fix.command:
        parts.append(_code(fix.command_line))
    return f"**Fix:** {': '.join(parts)}"


def _counts(report: Report) -> Iterator[str]:
    if len(report.splits) > summary.MOST_SPLITS:
        tables = [counts.splits_table(report)]
    else:
        tables = []
        for split in report.splits:
            tables += filter(None, [counts.sides_table(split), label_table(split)])
    for shown in tables:
        yield escape(shown.title)
        yield table([shown.header, *shown.rows])
        yield escape("; ".join(filter(None, [shown.legend, shown.caption])))


def _memorising(report: Report) -> list[str]:
    illustration = summary.memorising(report)
    if illustration is None:
        return []
    return [escape(illustration.introduction), _bullets(map(escape, illustration.lines))]


def _page(*blocks: str) -> str:
    """Join the blocks that are not empty. A command is never cut, so from too long a page the longest are left out."""
    kept = [block for block in blocks if block]
    size = sum(map(_size, kept))
    left_out = 0
    while size > _MOST_BYTES:
        longest = max(kept, key=_size)
        kept.remove(longest)
        size -= _size(longest)
        left_out += 1
    if left_out:
        kept.append(f"Left out for length: {counted(left_out, 'part')}. See `--format json`.")
    return _BLOCK_GAP.join(kept) + "\n"


def _size(block: str) -> int:
    return len(block.encode()) + len(_BLOCK_GAP)
