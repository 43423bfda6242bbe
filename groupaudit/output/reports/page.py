"""A result as a page to hand on, which Markdown and HTML draw.

A terminal is read from the bottom, so there a report ends with its verdict. A page starts with it, and goes on to
the methods. As HTML it also has charts.
"""

import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from groupaudit import __version__
from groupaudit.errors import AuditError
from groupaudit.output.document import Block, Section, Span, Text, soft
from groupaudit.output.reports.charts import leak_charts
from groupaudit.output.result import BADGES, Failure, Result
from groupaudit.output.results.counts import counts
from groupaudit.output.results.facts import facts_table, joined
from groupaudit.output.results.methods import audit_methods
from groupaudit.output.results.report import Audited, Audits, Report


class Banner(NamedTuple):
    """The top of a page, or of one audit's part of it."""

    name: str
    verdict: Span
    body: Section


class Heading(NamedTuple):
    """The name of the blocks that follow."""

    heading: str


Page = Iterator[Block | Banner | Heading]


def page(result: Result, format: str) -> list[Block | Banner | Heading]:
    """List the blocks of a result's page. Any result but that of `check` reads as it does in a terminal."""
    return list(filter(None, _blocks(result, format)))


def _blocks(result: Result, format: str) -> Page:
    if isinstance(result, Audits):
        yield Banner("groupaudit", result.badge, Section("", f"{result.tally}.", result.overview()))
        for name, audit in result.results.items():
            yield from audit_page(audit, name, format)
    elif isinstance(result, Report | Failure):
        yield from audit_page(result, "groupaudit", format)
    else:
        yield from result.document()
    if isinstance(result, Audited):
        yield _origin(result)


def audit_page(audit: Report | Failure, name: str, format: str) -> Page:
    if isinstance(audit, Failure):
        yield Banner(name, BADGES["error"], Section("", audit.message))
        return
    opening = f"{audit.tally}."
    if audit.interpretation.claim:
        opening += f" The claim: {joined(audit.interpretation.claim)}."
    allowances = joined(audit.interpretation.allowances)
    notes = [allowances and f"May overlap: {allowances}.", audit.narrower_claim, audit.not_proved]
    yield Banner(name, audit.badge, Section("", opening, *audit.status_section().blocks, *map(soft, notes)))

    if format == "html":
        yield from _under("Where it leaks", *leak_charts(audit))
    yield from _under("Findings", *audit.finding_sections())
    yield from _under("Counts", *counts(audit.splits, audit.errors, format))
    yield from _under("What was read", Section("", facts_table(audit.facts())))
    yield from _under("Methods", Section("", audit_methods(audit)))


def _under(heading: str, *sections: Section) -> Page:
    """Put a heading over some sections, unless all are empty."""
    if any(sections):
        yield Heading(heading)
        yield from sections


def _origin(result: Audited) -> Text:
    """Say when and how a report was made. A reproducible build sets the time with SOURCE_DATE_EPOCH."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = time.gmtime(int(fixed) if fixed else result.made_at)
    except (ValueError, OverflowError, OSError):
        raise AuditError("SOURCE_DATE_EPOCH is not a whole number of seconds", "Mend it, or unset it.") from None
    sentence = f"Made on {time.strftime('%Y-%m-%d at %H:%M', moment)} UTC by groupaudit {__version__}"
    if not result.command:
        return f"{sentence}."
    return [f"{sentence}, with ", Span(result.command, "code")]
