"""Read a command line without checking it: even a faulty one says where the report of its fault belongs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.spec.config import outline
from groupaudit.spec.options import FORMATS, parse_reports

_FLAG_WITH_ITS_VALUE = re.compile(r"^(--[\w-]+)=|^(-f|-m)(?=.)")


class Sketch(NamedTuple):
    """What a command line and its config file seem to ask for."""

    format: str
    reports: list[tuple[str, str]]
    """The format and path of each report."""
    possible_inputs: list[str]
    """Every other word and setting, since any of them may name an input."""
    has_config: bool
    """Whether a config file was found and could be read."""


def sketch(arguments: Sequence[str]) -> Sketch:
    words = [word for argument in arguments for word in _FLAG_WITH_ITS_VALUE.split(argument) if word]
    settings = _settings(words)
    formats = _values_of(words, "-f", "--format") or settings.get("format", [])
    reports = _values_of(words, "--report") or settings.get("report", [])

    possible_inputs = [word for before, word in pairwise(words) if before not in ("-f", "--format", "--report")]
    for name, values in settings.items():
        if name not in ("format", "report"):
            possible_inputs += values

    return Sketch(
        format=next((name for name in formats if name in FORMATS), "text"),
        reports=_well_formed(reports),
        possible_inputs=possible_inputs,
        has_config=bool(settings),
    )


def _values_of(words: list[str], *flags: str) -> list[str]:
    return [word for before, word in pairwise(words) if before in flags]


def _settings(words: list[str]) -> dict[str, list[str]]:
    """Return the texts in the config file. Only `check` takes its format and reports from there."""
    if words[:1] != ["check"] or "--no-config" in words:
        return {}
    named_config = next(iter(_values_of(words, "--config")), None)
    try:
        return outline(named_config)
    except (AuditError, OSError):
        return {}


def _well_formed(report_options: list[str]) -> list[tuple[str, str]]:
    reports: list[tuple[str, str]] = []
    for option in report_options:
        with suppress(AuditError, OSError, ValueError):
            reports += parse_reports([option])
    return reports
