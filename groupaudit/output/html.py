"""The report as one file that needs no network and no script, or as a fragment for a notebook.

This module gathers plain values. All markup is in `templates/`, where every value is escaped.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from groupaudit.model.findings import KEY_OVERLAPS, NOT_PROVED, SplitCounts
from groupaudit.output import charts, counts, summary
from groupaudit.output.audits import VERDICT_WORDS, Audits
from groupaudit.output.drawing import Drawing, draw_block
from groupaudit.output.failure import COULD_NOT_AUDIT, Failure
from groupaudit.output.findings import COMMAND_NAME, grouped
from groupaudit.output.label_table import label_table
from groupaudit.output.methods import methods
from groupaudit.output.report import Report
from groupaudit.output.terminal import visible

if TYPE_CHECKING:
    from jinja2 import Environment

MARK = rb"\A<!doctype html>[\s\S]*?<title>groupaudit: "
_TONES = {"pass": "pass", "fail": "error", "error": "warning"}
"""The class that gives each verdict its colour."""


class _AuditPart(NamedTuple):
    name: str
    word: str
    tone: str
    body: str
    """The markup that a template made of the audit's report."""


class _ChartedSplit(NamedTuple):
    title: str
    legend: str
    charts: list[charts.BarChart]
    labels: counts.CountsTable | None


def render(report: Report) -> str:
    return _page("report.html", title=summary.verdict(report).word, origin=report.origin, **_contents(report))


def render_audits(audits: Audits) -> str:
    from markupsafe import Markup

    parts = []
    for name, result in audits.results.items():
        if isinstance(result, Failure):
            body = _fill("error.html", heading=name, title=COULD_NOT_AUDIT, message=result.message)
        else:
            body = _fill("report.html", heading=name, **_contents(result))
        verdict = audits.verdict_of(name)
        parts.append(_AuditPart(name, VERDICT_WORDS[verdict], _TONES[verdict], Markup(body)))
    word = VERDICT_WORDS[audits.verdict]
    tone = _TONES[audits.verdict]
    return _page("audits.html", title=word, tone=tone, tally=audits.tally, parts=parts, origin=audits.origin)


def render_embedded(report: Report) -> str:
    """Return the report as a fragment that leaves the page around it as it is."""
    return _fill("notebook.html", **_contents(report))


def render_error(failure: Failure) -> str:
    return _page("error.html", title=COULD_NOT_AUDIT, message=failure.message, origin=None)


def _contents(report: Report) -> dict[str, object]:
    """Return the values that `report.html` shows."""
    has_many_splits = len(report.splits) > summary.MOST_SPLITS
    charted_splits = counts.failing_first(report)[:1] if has_many_splits else report.splits
    return {
        "passed": report.passed,
        "verdict": summary.verdict(report),
        "claim": summary.joined(report.interpretation.claim),
        "statuses": summary.statuses(report),
        "notes": _notes(report),
        "matrices": _matrices(report),
        "drawing": _drawing(report),
        "findings": grouped(report),
        "memorising": summary.memorising(report),
        "overview": counts.splits_table(report) if has_many_splits else None,
        "splits": [
            _ChartedSplit(
                counts.split_title(split), counts.what_a_block_is(split), charts.bar_charts(split), label_table(split)
            )
            for split in charted_splits
        ],
        "facts": summary.facts(report),
        "methods": methods(report),
    }


def _notes(report: Report) -> list[str]:
    notes = []
    if report.interpretation.allowances:
        notes.append(f"May overlap: {summary.joined(report.interpretation.allowances)}.")
    notes += summary.held_out(report)
    notes += summary.supported(report)
    if report.passed:
        notes.append(NOT_PROVED)
    return notes


def _matrices(report: Report) -> list[charts.Matrix]:
    """Chart each key's overlap, in the first split where it leaks."""
    matrices = []
    for finding in (shown.finding for shown in grouped(report)):
        if finding.rule in KEY_OVERLAPS and finding.severity == "error":
            split = _split_named(report, finding.split)
            matrices.append(charts.overlap_matrix(finding, split, where=summary.in_split(report, split.name)))
    return matrices


def _drawing(report: Report) -> Drawing | None:
    block = report.leaking_block
    if block is None:
        return None
    return draw_block(block, _split_named(report, block.split), where=summary.in_split(report, block.split))


def _split_named(report: Report, name: str | None) -> SplitCounts:
    return next(split for split in report.splits if split.name == name)


def _page(body_template: str, **values: object) -> str:
    """Fill a whole document, whose security policy admits its own style sheet and nothing else."""
    from base64 import b64encode
    from hashlib import sha256

    style_digest = b64encode(sha256(_fill("page.css").encode()).digest()).decode()
    return _fill("page.html", body_template=body_template, style_digest=style_digest, **values)


def _fill(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("groupaudit.output"),
        autoescape=True,
        finalize=_made_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["heading"] = "groupaudit"
    environment.filters["split_at_command_names"] = re.compile(f"`{COMMAND_NAME}`").split
    environment.filters["sentence"] = _as_sentence
    return environment


def _as_sentence(phrase: str) -> str:
    return phrase and f"{phrase[0].upper()}{phrase[1:]}."


def _made_visible(value: object) -> object:
    """Spell out the control characters in every text that a template prints. Markup from a macro is left alone."""
    if isinstance(value, str) and not hasattr(value, "__html__"):
        return visible(value)
    return value
