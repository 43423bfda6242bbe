"""Find what keeps two sets of values from matching: something that one writer puts on every value, and another not.

`p1.png` and `p2.png` would match `p1` without their extension, and `PAT-1` and `PAT-2` would match `P1` without their
prefix. All values here are in lower case.
"""

import heapq
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import product, takewhile
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays.bridge import literal, to_arrow, to_numpy
from groupaudit.columns.spelling import plain_forms

_TOKEN = re.compile(r"[^\W\d_]+|\d+|[\W_]+")
"""A run of letters, of digits or of anything else. An affix ends where a token does."""
_SEPARATOR = "[-_.@:]"
_FIELD = "[^-_.@:]+"
_LONG_WORD = 4
"""A shorter word turns up inside others by chance, as `dev` does in `device`."""
_MOST_CUTS = 4
_TRIAL_VALUES = 16
_TO_THE_END = 2**31


class Shape(NamedTuple):
    """An affix that is known by its form, and so may vary from value to value."""

    name: str
    pattern: str
    """This matches a value that has one, and names its `affix` and its `stem`."""
    may_identify: bool = True
    """True if two different ones tell values apart, as the folders of `cat/1.png` and `dog/1.png` do."""

    def divides(self, one: set[str], other: set[str]) -> bool:
        """Tell whether sides with these affixes differ throughout. A value with none has the empty one."""
        return one.isdisjoint(other) and (not self.may_identify or {""} in (one, other))


_EXTENSION = r"\.[a-z][a-z0-9]{0,4}(?:\.(?:gz|bz2|xz|zst))?"
FOLDER = Shape("a folder", r"^(?P<affix>.*[/\\])(?P<stem>.+)$")
EXTENSION = Shape("an extension", rf"^(?P<stem>.+?)(?P<affix>{_EXTENSION})$", may_identify=False)
LETTERS = Shape("a prefix", r"^(?P<affix>[a-z]+[-_ ]?)(?P<stem>[0-9]+)$")


def _further_fields(separators: int) -> list[Shape]:
    """Give the shapes of whatever follows, or comes before, a stem with so many separators."""
    stem = f"(?P<stem>{_FIELD}(?:{_SEPARATOR}{_FIELD}){{{separators}}})"
    return [
        Shape("a suffix", f"^{stem}(?P<affix>{_SEPARATOR}.+)$"),
        Shape("a prefix", f"^(?P<affix>.+{_SEPARATOR}){stem}$"),
    ]


class Reach(NamedTuple):
    """Which affixes are looked for. The more easily values match by chance, the fewer."""

    shapes: Sequence[Shape]
    any_affix: bool = True
    """Whether to look for any text at all that starts or ends every value of a side."""
    further_fields: bool = False
    """Whether to look for fields, of any value, that only one side has: the version in `NM12.3` against `NM12`."""
    shortest_stem: int | None = None
    """How much must be left where each side loses such an affix, or a lone value does. None rules that out."""


class _Ends(NamedTuple):
    """The tokens that some values all start with, and from the last backwards those that they end with."""

    prefix: list[str]
    suffix: list[str]


class _Cut(NamedTuple):
    prefix: str = ""
    suffix: str = ""

    def stems(self, values: pa.Array) -> pa.Array:
        if not any(self):
            return values
        return pc.utf8_slice_codeunits(values, len(self.prefix), -len(self.suffix) or _TO_THE_END)


class Style:
    """What a few values of a side show of its affixes. Nearly always, that is enough to rule a difference out."""

    def __init__(self, sample: Sequence[str], reach: Reach) -> None:
        self._affixes = {shape: {_affix_of(value, shape) for value in sample} for shape in reach.shapes}
        self._ends = _common_ends(sample, [value[::-1] for value in sample]) if reach.any_affix else None
        self._separators = _separator_counts(sample) if reach.further_fields else set()

    def may_differ(self, other: "Style") -> bool:
        divided = (shape.divides(affixes, other._affixes[shape]) for shape, affixes in self._affixes.items())
        has_other_fields = bool(self._separators) and self._separators.isdisjoint(other._separators)
        return self._ends != other._ends or has_other_fields or any(divided)


class Writer:
    """The distinct values of one side. What is worked out from them is kept, since a side meets many others.

    `own_words` tell this side from the others anyway, as its name does, and so are no affixes.
    With `by_looks`, a value also matches its look-alikes.
    """

    def __init__(self, values: pa.Array, own_words: Collection[str], *, by_looks: bool) -> None:
        self.values = values
        self._own_words = own_words
        self._by_looks = by_looks
        self._taken_apart: dict[Shape, tuple[set[str], Writer]] = {}
        self._cut: dict[_Cut, Writer] = {}
        self._stems: dict[tuple[int, tuple[_Cut, ...]], Writer] = {}

    @property
    def is_lone(self) -> bool:
        """True for a single value, which does not show where its affix ends."""
        return len(self.values) < 2

    @cached_property
    def ends(self) -> _Ends:
        """Give what all the values start and end with. Most sides show in their first few that this is nothing."""
        ends = _ends_of(self.values[:_TRIAL_VALUES])
        return _ends_of(self.values) if any(ends) else ends

    @cached_property
    def separator_counts(self) -> set[int]:
        """Count the separators in each of the first few values."""
        return _separator_counts(self.values[:_TRIAL_VALUES].to_pylist())

    def owns(self, affix: str) -> bool:
        """Tell whether an affix has one of the side's own words, in full or cut short as in `val_` or `te_`."""
        words = [token for token in _TOKEN.findall(affix) if len(token) > 1 and token.isalpha()]
        has_whole_word = any(own in affix for own in self._own_words if len(own) >= _LONG_WORD or not own.isalpha())
        return has_whole_word or any(own.startswith(word) for own, word in product(self._own_words, words))

    def meets(self, other: "Writer") -> bool:
        """Tell whether the two have a value in common."""
        fewer, more = sorted([self, other], key=lambda writer: len(writer.values))
        return len(fewer.values) > 0 and bool(to_numpy(pc.is_in(more._forms, fewer._forms)).any())

    def taken_apart(self, shape: Shape) -> tuple[set[str], "Writer"]:
        """Give the affixes of one shape, and the side without them."""
        if shape not in self._taken_apart:
            parts = pc.extract_regex(self.values, shape.pattern)
            affixes = pc.coalesce(pc.struct_field(parts, "affix"), literal(""))
            stems = pc.coalesce(pc.struct_field(parts, "stem"), self.values)
            self._taken_apart[shape] = set(affixes.unique().to_pylist()), self._with(stems.unique())
        return self._taken_apart[shape]

    def without(self, cut: _Cut) -> "Writer":
        """Give the side without a prefix and a suffix. What that leaves of an own word is one too."""
        if cut not in self._cut:
            shortened_words = filter(None, (own.removeprefix(cut.prefix) for own in self._own_words))
            self._cut[cut] = self._with(cut.stems(self.values), *shortened_words)
        return self._cut[cut]

    def stems(self, *cuts: _Cut, shortest: int = 1) -> "Writer":
        """Give all that any of these cuts leaves of the values, if it is long enough."""
        if (shortest, cuts) not in self._stems:
            stems = pa.concat_arrays([self.values[:0], *(cut.stems(self.values) for cut in cuts)])
            is_long = to_numpy(pc.utf8_length(stems)) >= shortest
            self._stems[shortest, cuts] = self._with(stems.filter(to_arrow(is_long)))
        return self._stems[shortest, cuts]

    def _with(self, values: pa.Array, *more_words: str) -> "Writer":
        return Writer(values, [*self._own_words, *more_words], by_looks=self._by_looks)

    @cached_property
    def _forms(self) -> pa.Array:
        return plain_forms(self.values) if self._by_looks else self.values


def hiding_affix(one: Writer, other: Writer, reach: Reach) -> str | None:
    """Name what two sides differ in throughout, if some of their values match without it."""
    affix = _hiding_shape_or_end(one, other, reach)
    if affix is None and reach.further_fields:
        return _hiding_fields(one, other) or _hiding_fields(other, one)
    return affix


def _hiding_shape_or_end(one: Writer, other: Writer, reach: Reach) -> str | None:
    removed = []
    for shape in reach.shapes:
        our_affixes, our_stems = one.taken_apart(shape)
        their_affixes, their_stems = other.taken_apart(shape)
        is_own_word = shape is LETTERS and any([*map(one.owns, our_affixes), *map(other.owns, their_affixes)])
        if shape.divides(our_affixes, their_affixes) and not is_own_word:
            one, other = our_stems, their_stems
            removed.append(shape.name)
    if removed and one.meets(other):
        return " and ".join(removed)
    if reach.any_affix and _match_once_cut(*_without_shared_ends(one, other), reach.shortest_stem):
        return "a prefix or a suffix"
    return None


def _hiding_fields(longer: Writer, shorter: Writer) -> str | None:
    """Name the fields that every value of one side has beyond the other's, if they vary and hide a match."""
    most = max(shorter.separator_counts)
    if min(longer.separator_counts) <= most:
        return None
    for shape in _further_fields(most):
        affixes, stems = longer.taken_apart(shape)
        varies = len(affixes) > 1 and not any(map(longer.owns, heapq.nsmallest(_TRIAL_VALUES, affixes)))
        if varies and shape.divides(affixes, shorter.taken_apart(shape)[0]) and stems.meets(shorter):
            return shape.name
    return None


def _separator_counts(sample: Sequence[str]) -> set[int]:
    return {len(re.findall(_SEPARATOR, value)) for value in sample}


def _affix_of(value: str, shape: Shape) -> str:
    match = re.match(shape.pattern, value)
    return match["affix"] if match else ""


def _common_ends(values: Collection[str], reversed_values: Collection[str]) -> _Ends:
    """What the first and the last value in text order start with, all of them do."""
    prefix, suffix = (
        _common_start(_TOKEN.findall(min(texts)), _TOKEN.findall(max(texts))) for texts in (values, reversed_values)
    )
    return _Ends(prefix, [token[::-1] for token in suffix])


def _common_start(one: list[str], other: list[str]) -> list[str]:
    equal_pairs = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    return [token for token, _ in equal_pairs]


def _ends_of(values: pa.Array) -> _Ends:
    extremes = pc.min_max(values).as_py()
    reversed_extremes = pc.min_max(pc.utf8_reverse(values)).as_py()
    return _common_ends(extremes.values(), reversed_extremes.values())


def _without_shared_ends(one: Writer, other: Writer) -> tuple[Writer, Writer]:
    prefix = "".join(_common_start(one.ends.prefix, other.ends.prefix))
    suffix = "".join(reversed(_common_start(one.ends.suffix, other.ends.suffix)))
    return one.without(_Cut(prefix, suffix)), other.without(_Cut(prefix, suffix))


def _match_once_cut(one: Writer, other: Writer, shortest_stem: int | None) -> bool:
    """An affix that several values have is surely one. Any other match is less sure, and must have more to show."""
    our_cuts = _cuts(one)
    their_cuts = _cuts(other)
    if not one.is_lone and one.stems(*our_cuts).meets(other):
        return True
    if not other.is_lone and other.stems(*their_cuts).meets(one):
        return True
    if shortest_stem is None:
        return False
    our_cuts = [cut for cut in our_cuts if not _may_be_a_field(cut, one)]
    their_cuts = [cut for cut in their_cuts if not _may_be_a_field(cut, other)]
    if not our_cuts and not their_cuts:
        return False
    our_stems = one.stems(_Cut(), *our_cuts, shortest=shortest_stem)
    return our_stems.meets(other.stems(_Cut(), *their_cuts, shortest=shortest_stem))


def _cuts(writer: Writer) -> list[_Cut]:
    """List the affixes that all of a side's values could have."""
    prefixes = ["".join(tokens) for tokens in _possible_affixes(writer.ends.prefix, writer)]
    suffixes = ["".join(reversed(tokens)) for tokens in _possible_affixes(writer.ends.suffix, writer)]
    cuts = [_Cut(prefix, suffix) for prefix, suffix in product(["", *prefixes], ["", *suffixes])]
    return [cut for cut in cuts if any(cut) and not any(map(writer.owns, cut))]


def _possible_affixes(tokens: list[str], writer: Writer) -> list[list[str]]:
    """An affix takes with it the separator that sets it off. It is most of a common end, or little of a lone value."""
    counts = [count for count in range(1, len(tokens) + 1) if count == len(tokens) or tokens[count].isalnum()]
    counts = counts[:_MOST_CUTS] if writer.is_lone else counts[-_MOST_CUTS:]
    return [tokens[:count] for count in counts]


def _may_be_a_field(cut: _Cut, writer: Writer) -> bool:
    """Tell whether an affix reads as a part of the value, as a year does, or the given name in `Lee, Ann`."""
    affix = cut.prefix + cut.suffix
    is_a_number = any(map(str.isdecimal, affix)) and not any(map(str.isalpha, affix))
    return is_a_number or any(separator in affix for separator in ",;|") or (writer.is_lone and " " in affix)
