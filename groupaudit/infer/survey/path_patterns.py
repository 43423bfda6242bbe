"""Patterns for paths: a wildcard that stands for many files, and an expression that tells splits apart."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from glob import glob

from groupaudit.infer.survey.families import Family, tokens_in

_MOST_PATHS_SPELT_OUT = 2
_USUAL_PATTERNS = (
    r"(\d+)\D*$",
    r"([^/]+)/[^/]+$",
    r"(\d+)[^/]*$",
    r"(\d+)\D+(\d+)\D*$",
    r"([^/]+)/[^/]+/[^/]+$",
    r"([^/]+)/([^/]+)/[^/]+$",
)
_WHOLE_FILE = r"([^/]+)$"


def abbreviated(paths: Sequence[str]) -> list[str]:
    """Give one pattern with `*` if it matches just these files, or else the paths."""
    divided = [path.split(os.sep) for path in paths]
    if len(paths) <= _MOST_PATHS_SPELT_OUT or len(set(map(len, divided))) > 1:
        return list(paths)
    for wildcard in ("*", "*[0-9]"):
        pattern = os.sep.join(_with_wildcard(names, wildcard) for names in zip(*divided, strict=True))
        if "*" in pattern and sorted(glob(pattern)) == sorted(paths):
            return [pattern]
    return list(paths)


def _with_wildcard(names: Sequence[str], wildcard: str) -> str:
    if len(set(names)) == 1:
        return names[0]
    start = os.path.commonprefix(list(names))  # noqa: RUF071  # single names, not paths
    end = os.path.commonprefix([name[len(start) :][::-1] for name in names])[::-1]  # noqa: RUF071
    return start + wildcard + end


def pattern_of_splits(families: Sequence[Family], rivals: Collection[tuple[Family, Family]]) -> str | None:
    """Find an expression that gives all the files of a family one value, and rival families different ones.

    A file that several families share must get none, which puts it in every split.
    """
    owners: dict[str, list[Family]] = {}
    for family in families:
        for part in family.parts:
            for path in part.sheet.paths:
                owners.setdefault(path, []).append(family)
    for pattern in _patterns(families):
        values = _values_of_families(re.compile(pattern), owners)
        if len(values) == len(families) and all(values[one] != values[other] for one, other in rivals):
            return pattern
    return None


def _patterns(families: Sequence[Family]) -> Iterator[str]:
    yield from _USUAL_PATTERNS
    tokens = [tokens_in(family.template) for family in families]
    common = set(tokens[0]).intersection(*tokens)
    for word in sorted(common):
        yield rf"(?i){word}[-_=]?(\d+)"
    telling = sorted({token for own in tokens for token in own} - common, key=lambda token: (-len(token), token))
    if telling:
        choice = f"({'|'.join(telling)})"
        yield rf"(?i)(?:^|[/_.-]){choice}(?:[_.-][^/]*)?$"
        yield rf"(?i){choice}[^/]*$"
        yield rf"(?i){choice}[^/]*/[^/]*$"
        yield rf"(?i)([^/]+)/[^/]*?{choice}[^/]*$"
    if all(len(family.parts) == 1 for family in families):
        yield _WHOLE_FILE


def _values_of_families(pattern: re.Pattern[str], owners: Mapping[str, Sequence[Family]]) -> dict[Family, str]:
    """Give nothing if the pattern does not fit. It must fit however a path is spelt, since a config file may move."""
    values: dict[Family, str] = {}
    for path, families in owners.items():
        found = {_value(pattern, spelling) for spelling in (path, os.path.abspath(path))}
        value = found.pop()
        if found or bool(value) == (len(families) > 1):
            return {}
        if value and values.setdefault(families[0], value) != value:
            return {}
    return values


def _value(pattern: re.Pattern[str], path: str) -> str:
    match = pattern.search(path)
    return "_".join(filter(None, match.groups())) if match else ""
