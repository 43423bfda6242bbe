"""Parts of names that could be identities, such as the p12 of `scans/p12_left.png`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from groupaudit.infer.identity_names import is_person_word
from groupaudit.infer.value_shapes import are_digits, have_digits
from groupaudit.infer.vocabulary import role_of

Place = Literal["person", "leading", "inner"]
"""A part follows a word for a person, or it is a folder or the start of the name, or it lies further in."""

_NAMES_JUDGED = 3000
_NAMES_TRIED_FIRST = 20
_MOST_PIECES = 6
_MOST_FOLDERS = 5
_FEWEST_INNER_VALUES = 5
_NEARLY_ALL = 0.98
_PERSON_LETTERS = ("p", "s")


class NamePart(NamedTuple):
    word: str
    """What to call it."""
    pattern: str
    place: Place
    values: list[str]
    """Its distinct values in the sample."""


class _Pattern(NamedTuple):
    word: str
    pattern: str
    place: Place


def recurring_parts(cells: Sequence[str]) -> list[NamePart]:
    """Give the parts that several of these names share, the likeliest identities first."""
    distinct = list(dict.fromkeys(filter(None, cells)))
    names = _spread_runs(distinct)
    if not names:
        return []
    parts: list[NamePart] = []
    groupings = set()
    for word, pattern, place in _patterns(names):
        found = _find_in_all(names, re.compile(pattern))
        values = list(dict.fromkeys(filter(None, found)))
        numbers = {value: number for number, value in enumerate(values)}
        grouping = tuple(map(numbers.get, found))
        is_new = grouping not in groupings and all(part.word != word for part in parts)
        if is_new and 1 < len(values) < len(names) and _could_identify(values, place):
            groupings.add(grouping)
            parts.append(NamePart(word, pattern, place, values))
    return sorted(parts, key=lambda part: (part.place != "person", len(part.values) < _FEWEST_INNER_VALUES))


def _spread_runs(names: list[str]) -> list[str]:
    """Thin out a long list, and keep neighbours together, since those are the names that share a part."""
    step = len(names) // _NAMES_JUDGED + 1
    return [name for position, name in enumerate(names) if position // _NAMES_TRIED_FIRST % step == 0]


def _find_in_all(names: Sequence[str], pattern: re.Pattern[str]) -> list[str]:
    """Give the part of each name, or nothing unless nearly every name has one."""
    if sum(map(bool, map(pattern.search, names[:_NAMES_TRIED_FIRST]))) < min(len(names), _NAMES_TRIED_FIRST) / 2:
        return []
    found = [match[1] if match else "" for match in map(pattern.search, names)]
    return found if found.count("") <= (1 - _NEARLY_ALL) * len(names) else []


def _could_identify(values: Sequence[str], place: Place) -> bool:
    if all(map(role_of, values)):
        return False
    if place != "inner":
        return True
    is_mere_letter = not have_digits(values) and sum(map(len, values)) <= 3 * len(values)
    is_small_count = are_digits(values) and max(map(len, values)) == 1
    return len(values) >= _FEWEST_INNER_VALUES and not is_mere_letter and not is_small_count


def _patterns(names: Sequence[str]) -> Iterator[_Pattern]:
    """Yield the likely parts of names like the first, in patterns that are as plain as its spelling allows."""
    sample = names[0]
    slash = ""
    if "/" in sample:
        slash = "/"
    elif "\\" in sample:
        slash = r"\\"
    *folders, file_name = re.split(r"[/\\]", sample)
    start = f"^.*{slash}" if slash else "^"

    yield from _after_person_words(sample)
    yield _Pattern("source", rf"{start}(.+)\.rf\.", "leading")  # an image's name before Roboflow made copies of it
    separators = "".join(mark for mark in "_ #:@+-" if mark in file_name) or "_"
    if re.search(r"\.[^.]*\d[^.]*\.|\.\d+$", file_name):
        separators = "." + separators
    if not slash and not all(set(name).intersection(separators) for name in names):  # case12 beside case11_slice3
        yield _Pattern("prefix1", f"^([^.{separators}]+)", "leading")
    yield from _leading_pieces(start, separators, slash)
    for depth in range(1, min(len(folders), _MOST_FOLDERS) + 1):
        below = f"{slash}[^{slash}]*" if depth == 1 else f"(?:{slash}[^{slash}]*){{{depth}}}"
        yield _Pattern("folder" if depth == 1 else f"folder{depth}", f"([^{slash}]+){below}$", "leading")
    if len(folders) > 1:
        yield _Pattern("folders", f"^(.+){slash}", "inner")
    if slash:
        yield _Pattern("name", f"([^{slash}]+)$", "inner")
    yield from _inner_pieces(file_name, start, separators, slash)


def _after_person_words(sample: str) -> Iterator[_Pattern]:
    """Find `patient0042` or `sub-07` anywhere in a name."""
    for match in re.finditer(r"(?<![A-Za-z])([A-Za-z]+)([-_=]?)\d", sample):
        word, mark = match.groups()
        if is_person_word(word.lower()):
            yield _Pattern(word.lower(), rf"({word}{mark}\d+)", "person")


def _leading_pieces(start: str, separators: str, slash: str) -> Iterator[_Pattern]:
    mark = separators if len(separators) == 1 and separators not in ".+" else f"[{separators}]"
    piece = f"[^{slash}{separators}]+"
    end = f"[^{slash}]*$" if slash else ""
    for count in range(1, _MOST_PIECES + 1):
        pieces = mark.join([piece] * count) if count < 3 else f"(?:{piece}{mark}){{{count - 1}}}{piece}"
        yield _Pattern(f"prefix{count}", f"{start}({pieces}){mark}{end}", "leading")
    yield _Pattern("prefix", f"{start}([^{slash}]+){mark}{piece}$" if slash else f"^(.+){mark}", "leading")
    yield _Pattern("start", rf"{start}([A-Za-z]+\d+|\d\d+)[A-Za-z]{end}", "leading")


def _inner_pieces(file_name: str, start: str, separators: str, slash: str) -> Iterator[_Pattern]:
    """A number that ends a name is left out, since it nearly always counts the frames or takes of something."""
    piece = f"[^{slash}{separators}]+"
    end = f"[^{slash}]*$" if slash else ""
    for skipped in range(1, _MOST_PIECES):
        before = f"{start}(?:{piece}[{separators}]){{{skipped}}}"
        yield _Pattern(f"part{skipped + 1}", f"{before}({piece})[{separators}]{end}", "inner")
    yield _Pattern("suffix", rf"[{separators}]([A-Za-z][^{slash}.{separators}]*)(?:\.\w+)*$", "inner")
    tags = re.findall(r"(?<![A-Za-z])([A-Za-z])\d", file_name)
    for letter in islice(dict.fromkeys(tags), _MOST_PIECES):
        place: Place = "leading" if letter.lower() in _PERSON_LETTERS else "inner"
        yield _Pattern(letter.lower(), rf"(?:^|[^A-Za-z])({letter}\d+){end}", place)
