"""Parts of file names that could be identities, such as the p12 of `scans/p12_left.png`."""

import re
from collections.abc import Sequence

_MOST_PATTERNS = 3
_MOST_LEADING_PARTS = 4
_ENOUGH_DISTINCT_PARTS = 12
_NAMES_PER_PART = 8
"""A part with fewer distinct values than either of these allows is more likely a class or a constant."""


def recurring_parts(names: Sequence[str]) -> dict[str, str]:
    """Give a word and a pattern for each part that several of these distinct names share."""
    if not names:
        return {}
    fewest = min(_ENOUGH_DISTINCT_PARTS, max(2, len(names) // _NAMES_PER_PART))
    by_count: dict[int, tuple[str, str]] = {}
    for word, pattern in _patterns(names[0]).items():
        parts = _distinct_parts(names, re.compile(pattern))
        if fewest <= len(parts) < len(names):
            by_count.setdefault(len(parts), (word, pattern))
        if len(by_count) == _MOST_PATTERNS:
            break
    return dict(by_count.values())


def _distinct_parts(names: Sequence[str], pattern: re.Pattern[str]) -> set[str]:
    """Give the parts that the pattern finds, or none unless it finds one in every name."""
    parts = set()
    for name in names:
        match = pattern.search(name)
        if match is None:
            return set()
        parts.add(match[1])
    return parts


def _patterns(sample: str) -> dict[str, str]:
    """Give the likely parts of names such as `sample`, in patterns that are as plain as its spelling allows."""
    slash = ""
    if "/" in sample:
        slash = "/"
    elif "\\" in sample:
        slash = r"\\"
    file_name = re.split(r"[/\\]", sample)[-1]
    separator = "-" if file_name.count("-") > file_name.count("_") else "_"
    start = f"^.*{slash}" if slash else "^"
    part = f"[^{separator}{slash}]+"

    patterns = {"source": rf"{start}(.+)\.rf\."}  # what an image was called before Roboflow made copies of it
    for count in range(1, _MOST_LEADING_PARTS + 1):
        leading_parts = separator.join([part] * count)
        patterns[f"prefix{count}"] = f"{start}({leading_parts}){separator}"
    if slash:
        patterns["name"] = f"([^{slash}]+)$"
        patterns["folder"] = f"([^{slash}]+){slash}[^{slash}]*$"
    return patterns
