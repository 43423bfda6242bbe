"""Pieces of names that could be identities, such as the p12 of `scans/p12_left.png`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Literal, NamedTuple

from groupaudit.columns.value_shapes import shape_of
from groupaudit.infer.files.samples import found_in_each
from groupaudit.infer.files.sources import mention_in
from groupaudit.infer.words import PEOPLE, SHORT_PEOPLE
from groupaudit.model.names import without_repeats

Origin = Literal["column", "person", "leading", "inner", "pool", "pair", "listed"]
"""A candidate is a column; a piece of a name after a person's word, at its start or further in; two columns of one
kind; two columns together; or the listed ids themselves."""

_MOST_TOKENS = 6
_MOST_FOLDERS = 4
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_DATE = r"(?:19|20)\d\d[-_][01]\d[-_][0-3]\d"
_WHOLE_TOKENS = (_UUID, _DATE)
"""These are never cut, whatever marks lie within them."""
_WORD_AND_NUMBER = re.compile(r"(?<![A-Za-z])([A-Za-z]+)([-_=][A-Za-z]{0,2})?\d")
_EXTENSION = r"(?:\.[A-Za-z]\w*)*$"


class NamePiece(NamedTuple):
    word: str
    """What to call it."""
    pattern: str
    origin: Origin = "leading"
    values: Sequence[str] = ()
    """What it finds in each name of the sample."""


def person_piece(names: Sequence[str]) -> NamePiece | None:
    """Find `patient0042` or `sub-07`, if every name has it."""
    for word, mark in _WORD_AND_NUMBER.findall(names[0]):
        person = SHORT_PEOPLE.get(word.lower(), word.lower())
        if person in PEOPLE:
            plain = rf"({word}{mark[0]}[A-Za-z]*\d+)" if mark else rf"({word}\d+)"
            for pattern in (plain, f"(?i){plain}"):
                if all(found_in_each(pattern, names)):
                    return NamePiece(person, pattern, "person")
    return None


def recurring_pieces(names: Sequence[str]) -> list[NamePiece]:
    """Give the pieces that several of these distinct names share. Of two that group them alike, the first."""
    pieces: dict[tuple[int, ...], NamePiece] = {}
    for piece in _possible_pieces(names):
        if not any(found_in_each(piece.pattern, names[:: len(names) // 10 + 1])):
            continue
        values = found_in_each(piece.pattern, names)
        numbers = {value: number for number, value in enumerate(values)}
        is_everywhere = values.count("") <= 0.02 * len(names)
        if is_everywhere and 1 < len(numbers) < len(names) and _could_identify(values, piece.origin):
            pieces.setdefault(tuple(map(numbers.__getitem__, values)), piece._replace(values=values))
    return list({piece.word: piece for piece in pieces.values()}.values())


def _could_identify(values: Sequence[str], origin: Origin) -> bool:
    """A side is no identity, nor a letter or a digit within a name, nor what random ids share by chance."""
    counts = Counter(filter(None, values))
    usual_length = median(map(len, counts))
    recurring = [value for value, count in counts.items() if count > 1]
    are_sides = all(mention_in(value).role for value in counts)
    if are_sides or not recurring or 2 * median(map(len, recurring)) < usual_length:
        return False
    return origin != "inner" or (len(counts) >= 5 and usual_length > 1)


def _possible_pieces(names: Sequence[str]) -> Iterator[NamePiece]:
    """Yield patterns for the pieces of names like the commonest, each as plain as its spelling allows."""
    name = sorted(names[:: len(names) // 50 + 1], key=lambda name: len(shape_of(name)))[:30][-1]
    slash = "/" if "/" in name else r"\\" if "\\" in name else ""
    *folders, file_name = re.split(r"[/\\]", name)
    start = f"^.*{slash}" if slash else "^"
    end = f"[^{slash}]*$" if slash else ""

    if person := person_piece(names):
        yield person
    yield NamePiece("source", rf"{start}(.+)\.rf\.")  # an image's name before Roboflow made copies of it
    yield NamePiece("uuid", f"({_UUID})")
    stem = re.sub(_EXTENSION, "", file_name)
    marks = "".join(mark for mark in "._ #:@+-" if mark in re.sub("|".join(_WHOLE_TOKENS), "0", stem)) or "_"
    if "_" in marks and len({other.count("-") for other in names}) > 1:  # as in north-east_07 beside south_07
        marks = marks.replace("-", "")
    mark = marks if len(marks) == 1 and marks not in ".+" else f"[{marks}]"
    plain = f"[^{slash}{marks}]+"
    tokens = [
        next((whole for whole in _WHOLE_TOKENS if re.fullmatch(whole, token)), plain)
        for token in re.findall("|".join([*_WHOLE_TOKENS, plain]), stem)[:_MOST_TOKENS]
    ]
    for count in range(1, len(tokens)):
        yield NamePiece(f"prefix{count}", f"{start}({mark.join(tokens[:count])}){mark}{end}")
    if not slash:  # case12 beside case11_slice3
        yield NamePiece("prefix1", f"^([^.{marks}]+)")
    yield NamePiece("prefix", f"{start}([^{slash}]+){mark}{plain}$" if slash else f"^(.+){mark}")
    yield NamePiece("start", rf"{start}([A-Za-z]+\d+|\d\d+)[A-Za-z]{end}")
    for depth in range(1, min(len(folders), _MOST_FOLDERS) + 1):
        below = f"{slash}[^{slash}]*" * depth
        yield NamePiece("folder" if depth == 1 else f"folder{depth}", f"([^{slash}]+){below}$")
    for count, token in enumerate(tokens[1:-1], start=1):  # A number at the end nearly always counts frames or takes.
        yield NamePiece(f"part{count + 1}", f"{start}{mark.join(tokens[:count])}{mark}({token}){end}", "inner")
    yield NamePiece("suffix", rf"{mark}([A-Za-z][^.{slash}{marks}]*){_EXTENSION}", "inner")
    for letter in without_repeats(re.findall(r"(?<![A-Za-z])([A-Za-z])\d", stem))[:_MOST_TOKENS]:
        origin: Origin = "leading" if letter in "pPsS" else "inner"  # P003 and S12 tend to be people.
        yield NamePiece(letter.lower(), rf"(?:^|[^A-Za-z])({letter}\d+){end}", origin)
    if slash:
        yield NamePiece("folders", f"^(.+){slash}", "inner")
        yield NamePiece("name", f"([^{slash}]+)$", "inner")
