"""Read a command line without checking it: even a faulty one says where the report of its fault belongs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.spec.config import Outline, outline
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
    config_is_unreadable: bool


def sketch(arguments: Sequence[str]) -> Sketch:
    words = [word for argument in arguments for word in _FLAG_WITH_ITS_VALUE.split(argument) if word]
    config = _config(words)
    formats = _values_of(words, "-f", "--format")
    reports: Sequence[str] = _values_of(words, "--report")
    is_check = words[:1] == ["check"]
    if is_check:  # no other command takes its format and reports from the config
        formats += config.formats
        reports = reports or config.reports_of(_value_of(words, "--audit"))

    other_words = [word for before, word in pairwise(words) if before not in ("-f", "--format", "--report")]
    return Sketch(
        format=next((name for name in formats if name in FORMATS), "text"),
        reports=_well_formed(reports),
        possible_inputs=[*other_words, *config.possible_inputs],
        has_config=is_check and bool(config.possible_inputs or config.reports),
        config_is_unreadable=config.is_unreadable,
    )


def _values_of(words: list[str], *flags: str) -> list[str]:
    return [word for before, word in pairwise(words) if before in flags]


def _value_of(words: list[str], flag: str) -> str | None:
    return next(iter(_values_of(words, flag)), None)


def _config(words: list[str]) -> Outline:
    if "--no-config" in words:
        return Outline()
    return outline(_value_of(words, "--config"))


def _well_formed(report_options: Sequence[str]) -> list[tuple[str, str]]:
    reports: list[tuple[str, str]] = []
    for option in report_options:
        with suppress(AuditError, OSError, ValueError):
            reports += parse_reports([option])
    return reports
