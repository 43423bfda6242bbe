"""The report as GitHub Actions annotations."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.model.findings import NOT_PROVED, Example
from groupaudit.output import summary
from groupaudit.output.report import Report
from groupaudit.output.terminal import page, visible
from groupaudit.output.text import describe

_MOST = 10
"""GitHub shows this many annotations of each level from one step."""


class _Note(NamedTuple):
    title: str
    lines: Sequence[str]
    example: Example | None = None


def render(report: Report) -> str:
    notes: dict[str, list[_Note]] = {"error": [], "warning": [], "notice": []}
    if allowances := report.interpretation.allowances:
        notes["notice"].append(_Note("allowed", [visible(f"may overlap: {'; '.join(allowances)}")]))
    levels = {"error": "error", "warning": "error" if report.strict else "warning", "waived": "notice"}
    for each, where in summary.grouped(report):
        title = each.rule + " (waived)" * (each.severity == "waived")
        notes[levels[each.severity]].append(_Note(title, describe(each, where), next(iter(each.examples), None)))
    word, tally = summary.verdict(report)
    facts = [f"{name}: {text}" for name, text in summary.facts(report)]
    statuses = [f"{'pass' if ok else 'FAIL'}  {name}: {text}" for ok, name, text in report.statuses]
    lines = [
        page(map(visible, facts), map(visible, statuses), map(visible, summary.supported(report))),
        *(_command(level, note) for level, all_notes in notes.items() for note in _shown(all_notes)),
        *[NOT_PROVED] * report.passed,
        f"groupaudit: {word}  {tally}",
    ]
    return "\n".join(lines) + "\n"


def render_error(message: str) -> str:
    return f"{_command('error', _Note('could not audit', [visible(message)]))}\ngroupaudit: COULD NOT AUDIT\n"


def _shown(notes: list[_Note]) -> list[_Note]:
    """The last annotation that fits carries the messages of those that do not."""
    if len(notes) <= _MOST:
        return notes
    rest = notes[_MOST - 1 :]
    return [*notes[: _MOST - 1], _Note(f"{len(rest):,} more", [f"{each.title}: {each.lines[0]}" for each in rest])]


def _command(level: str, note: _Note) -> str:
    properties = {**(_location(note.example) if note.example else {}), "title": f"groupaudit {note.title}"}
    listed = ",".join(
        f"{name}={_escape(visible(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {listed}::{'%0A'.join(map(_escape, note.lines))}"


def _location(example: Example) -> dict[str, str]:
    """GitHub wants a path from the top of the checkout, wherever the step runs."""
    if not os.path.isfile(example.file):
        return {}
    top = os.path.join(os.path.realpath(os.environ.get("GITHUB_WORKSPACE", "")), "")
    path = os.path.realpath(example.file).removeprefix(top).replace(os.sep, "/")
    return {"file": path, "line": str(example.line)} if example.line else {"file": path}


def _escape(text: str) -> str:
    """`visible` has already spelt out line breaks."""
    return text.replace("%", "%25")
