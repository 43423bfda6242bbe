"""The report as one file that needs no network and no script, or as a fragment for a notebook."""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files

from groupaudit.model.findings import NOT_PROVED, Finding
from groupaudit.output import charts, summary
from groupaudit.output.charts import escape
from groupaudit.output.methods import methods
from groupaudit.output.report import Report
from groupaudit.output.summary import examples_table
from groupaudit.wording import counted

_PAGE_STYLE = ":root { color-scheme: light dark } body { margin: 0; background: light-dark(#f6f7f9, #111418) }\n"


def render(report: Report) -> str:
    return _document(summary.verdict(report)[0], _body(report))


def render_embedded(report: Report) -> str:
    """The last two classes keep a notebook from reading `$` in the data as mathematics."""
    return f'<style>{_style()}</style>\n<div class="groupaudit tex2jax_ignore mathjax_ignore">\n{_body(report)}\n</div>'


def render_error(message: str) -> str:
    word = "COULD NOT AUDIT"
    return _document(word, f'<header class="warning">{_title(word)}<p>{escape(message)}</p></header>')


def _style() -> str:
    return files(__package__).joinpath("html.css").read_text(encoding="utf-8")


def _document(word: str, body: str) -> str:
    style = _PAGE_STYLE + _style()
    digest = b64encode(sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>groupaudit: {word}</title>
<style>{style}</style>
</head>
<body>
<main class="groupaudit">
{body}
</main>
</body>
</html>
"""


def _body(report: Report) -> str:
    facts = "".join(f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in summary.facts(report))
    parts = [
        _header(report),
        _section("Where it leaks", _figures(*_leaks(report))),
        _section("Findings", *(_finding(each, where) for each, where in summary.grouped(report)), _lookups(report)),
        *_counts(report),
        _section("What was read", f'<dl class="card">{facts}</dl>'),
        _section("Methods", f'<p class="card">{escape(methods(report))}</p>'),
    ]
    return "\n".join(filter(None, parts))


def _title(word: str) -> str:
    return f"<h1>groupaudit: <strong>{word}</strong></h1>"


def _header(report: Report) -> str:
    word, tally = summary.verdict(report)
    statuses = "".join(
        f"<li>{_badge('pass', 'pass') if each.passed else _badge('FAIL', 'error')}"
        f"<span><b>{escape(each.subject)}</b> {escape(each.detail)}</span></li>"
        for each in report.statuses
    )
    claim, allowed = "; ".join(report.interpretation.claim), "; ".join(report.interpretation.allowances)
    notes = [f"May overlap: {allowed}." * bool(allowed), *summary.held_out(report), *summary.supported(report)]
    notes.append(NOT_PROVED * report.passed)
    return (
        f'<header class="{"pass" if report.passed else "error"}">{_title(word)}\n'
        f"<p>{escape(tally + '.' + f' The claim: {claim}.' * bool(claim))}</p>\n"
        f"<ul>{statuses}</ul>\n{''.join(map(_note, notes))}</header>"
    )


def _leaks(report: Report) -> Iterator[str]:
    """Each key's overlap, in the first split where it leaks."""
    splits, many = {split.name: split for split in report.splits}, len(report.splits) > 1
    leaks = [each for each, _ in summary.grouped(report) if (each.rule, each.severity) == ("identity-overlap", "error")]
    yield _figures(
        *(charts.overlap_matrix(each, splits[each.split or ""], f" in {each.split}" * many) for each in leaks)
    )
    if block := report.leaking_block:
        yield charts.leaking_block(block, splits[block.split], f" in {block.split}" * many)


def _finding(finding: Finding, where: str) -> str:
    parts = [
        f"<h3>{_badge(finding.severity, finding.severity)} {finding.rule}</h3>",
        f"<p>{escape(finding.message)}</p>",
        _note(where),
        _table(examples_table(finding), "examples") if finding.examples else "",
    ]
    if finding.remedy:
        command = escape(finding.remedy.command_line)
        advice = escape(finding.fix.removesuffix(finding.remedy.command_line))
        advice = re.sub(r"`(groupaudit \w+)`", r"<code>\1</code>", advice)
        parts.append(f"<p><b>Fix:</b> {advice}{command and f'<code>{command}</code>'}</p>")
    return f'<article class="card">{"".join(parts)}</article>'


def _lookups(report: Report) -> str:
    if not (lines := summary.lookups(report)):
        return ""
    items = "".join(f"<li>{escape(line)}</li>" for line in lines[1:])
    return f'<div class="card"><p>{escape(lines[0])}</p><ul>{items}</ul></div>'


def _counts(report: Report) -> Iterator[str]:
    """Of many splits, a table of all and the charts of one: the first that fails."""
    splits = report.splits
    if len(splits) > summary.MOST_SPLITS:
        rows, caption = summary.splits_table(report)
        yield _section(
            counted(len(splits), "split"), f'<div class="card">{_table(rows, "splits")}{_note(caption)}</div>'
        )
        failing = {each.split for each in report.errors}
        splits = [next((split for split in splits if split.name in failing), splits[0])]
    for split in splits:
        figures = _figures(charts.rows_per_side(split), charts.labels_per_side(split), charts.block_sizes(split))
        yield _section(f"{split.name}: {summary.headline(split)}", figures)


def _section(title: str, *parts: str) -> str:
    content = "\n".join(filter(None, parts))
    return content and f"<section><h2>{escape(title)}</h2>\n{content}</section>"


def _figures(*figures: str) -> str:
    content = "\n".join(filter(None, figures))
    return content and f'<div class="figures">{content}</div>'


def _table(rows: list[list[str]], kind: str) -> str:
    header, *body = ([escape(cell) for cell in row] for row in rows)
    return charts.table(header, body, kind)


def _badge(word: str, kind: str) -> str:
    return f'<span class="badge {kind}">{word}</span>'


def _note(text: str) -> str:
    return text and f'<p class="note">{escape(text)}</p>'
