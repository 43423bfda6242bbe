"""Find what keeps two sets of values from matching: something that one writer puts on every value, and another not.

`p1.png` and `p2.png` would match `p1` without their extension, and `PAT-1` and `PAT-2` would match `P1` without their
prefix. All values here are in lower case.
"""

import heapq
import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import permutations, product
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import TextArray
from groupaudit.arrays.bridge import filtered, to_numpy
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


class Reach(NamedTuple):
    """Which affixes are looked for. The more easily values match by chance, the fewer."""

    shapes: Sequence[Shape]
    any_affix: bool = True
    """Whether to look for any text at all that starts or ends every value of a side."""
    further_fields: bool = False
    """Whether to look for fields, of any value, that only one side has: the version in `NM12.3` against `NM12`."""
    shortest_stem: int | None = None
    """How much must be left where each side loses such an affix, or a lone value does. None rules that out."""


class _Cut(NamedTuple):
    """Text to take off the start and the end of every value."""

    prefix: str = ""
    suffix: str = ""


class Writer:
    """The distinct values of one side. What is worked out from them is kept, since a side meets many others.

    `own_words` tell this side from the others anyway, as its name does, and so are no affixes.
    With `by_looks`, a value also matches its look-alikes.
    """

    def __init__(self, values: TextArray, own_words: Collection[str] = (), *, by_looks: bool = False) -> None:
        self.values = values
        self.is_lone = len(values) < 2
        """True for a single value, which does not show where its affix ends."""
        self._own_words = own_words
        self._by_looks = by_looks
        self._taken_apart: dict[Shape, tuple[set[str], Writer]] = {}
        self._stems: dict[tuple[int, tuple[_Cut, ...]], Writer] = {}

    @cached_property
    def ends(self) -> list[list[str]]:
        """Give the tokens that all the values start with, and those that they all start with when read backwards."""
        ends = _ends_of(self.values[:_TRIAL_VALUES])  # Most sides show in their first few that there are none.
        return _ends_of(self.values) if any(ends) else ends

    @cached_property
    def separator_counts(self) -> set[int]:
        """Count the separators in each of the first few values."""
        return {len(re.findall(_SEPARATOR, value)) for value in self.values[:_TRIAL_VALUES].to_pylist()}

    @cached_property
    def _forms(self) -> TextArray:
        return plain_forms(self.values) if self._by_looks else self.values

    def owns(self, affix: str) -> bool:
        """Tell whether an affix has one of the side's own words, in full or cut short as in `val_` or `te_`."""
        words = tuple(token for token in _TOKEN.findall(affix) if len(token) > 1 and token.isalpha())
        has_whole_word = any(own in affix for own in self._own_words if len(own) >= _LONG_WORD or not own.isalpha())
        return has_whole_word or any(own.startswith(words) for own in self._own_words)

    def meets(self, other: "Writer") -> bool:
        """Tell whether the two have a value in common."""
        fewer, more = sorted([self, other], key=lambda writer: len(writer.values))
        return len(fewer.values) > 0 and pc.is_in(more._forms, fewer._forms).true_count > 0

    def taken_apart(self, shape: Shape) -> tuple[set[str], "Writer"]:
        """Give the affixes of one shape, and the side without them."""
        if shape not in self._taken_apart:
            parts = pc.extract_regex(self.values, shape.pattern)
            affixes = parts.field("affix").unique().to_pylist()  # A value that does not match has the empty one.
            stems = pc.coalesce(pc.struct_field(parts, "stem"), self.values).unique()
            self._taken_apart[shape] = set(affixes), Writer(stems, self._own_words, by_looks=self._by_looks)
        return self._taken_apart[shape]

    def stems(self, *cuts: _Cut, shortest: int = 1) -> "Writer":
        """Give all that any of these cuts leaves of the values, if it is long enough, and of the own words."""
        if (shortest, cuts) not in self._stems:
            stems = [self.values[:0]]
            own_words = set(self._own_words)
            for prefix, suffix in cuts:
                left = pc.utf8_slice_codeunits(self.values, len(prefix), -len(suffix) or _TO_THE_END)
                stems.append(filtered(left, to_numpy(pc.utf8_length(left)) >= shortest))
                own_words.update(own.removeprefix(prefix) or own for own in self._own_words)
            self._stems[shortest, cuts] = Writer(pa.concat_arrays(stems), own_words, by_looks=self._by_looks)
        return self._stems[shortest, cuts]


def may_hide_affix(one: Writer, other: Writer, reach: Reach) -> bool:
    """Tell from a few values of each side whether `hiding_affix` could find anything. Nearly always it could not."""
    if reach.any_affix and one.ends != other.ends:
        return True
    if reach.further_fields and one.separator_counts.isdisjoint(other.separator_counts):
        return True
    return any(shape.divides(one.taken_apart(shape)[0], other.taken_apart(shape)[0]) for shape in reach.shapes)


def hiding_affix(one: Writer, other: Writer, reach: Reach) -> str | None:
    """Name what two sides differ in throughout, if some of their values match without it."""
    ours, theirs = one, other
    removed = []
    for shape in reach.shapes:
        our_affixes, our_stems = ours.taken_apart(shape)
        their_affixes, their_stems = theirs.taken_apart(shape)
        is_own_word = shape is LETTERS and any([*map(one.owns, our_affixes), *map(other.owns, their_affixes)])
        if shape.divides(our_affixes, their_affixes) and not is_own_word:
            ours, theirs = our_stems, their_stems
            removed.append(shape.name)
    if removed and ours.meets(theirs):
        return " and ".join(removed)
    if reach.any_affix and _match_once_cut(ours, theirs, reach.shortest_stem):
        return "a prefix or a suffix"
    if reach.further_fields:
        return _hiding_fields(one, other) or _hiding_fields(other, one)
    return None


def _hiding_fields(longer: Writer, shorter: Writer) -> str | None:
    """Name the fields that every value of one side has beyond the other's, if they vary and hide a match."""
    most = max(shorter.separator_counts)
    if min(longer.separator_counts) <= most:
        return None
    stem = f"(?P<stem>{_FIELD}(?:{_SEPARATOR}{_FIELD}){{{most}}})"
    suffix = Shape("a suffix", f"^{stem}(?P<affix>{_SEPARATOR}.+)$")
    prefix = Shape("a prefix", f"^(?P<affix>.+{_SEPARATOR}){stem}$")
    for shape in (suffix, prefix):
        affixes, stems = longer.taken_apart(shape)
        varies = len(affixes) > 1 and not any(map(longer.owns, heapq.nsmallest(_TRIAL_VALUES, affixes)))
        if varies and shape.divides(affixes, shorter.taken_apart(shape)[0]) and stems.meets(shorter):
            return shape.name
    return None


def _ends_of(values: TextArray) -> list[list[str]]:
    """Give the tokens that all values start with, read each way. The first and the last in text order show them."""
    ends = []
    for read in (values, pc.utf8_reverse(values)):
        extremes = pc.min_max(read).as_py().values()
        ends.append(_common_start(*map(_TOKEN.findall, extremes)))
    return ends


def _common_start(*token_lists: list[str]) -> list[str]:
    return list(os.path.commonprefix(token_lists))  # noqa: RUF071  # it takes lists as well as paths


def _match_once_cut(one: Writer, other: Writer, shortest_stem: int | None) -> bool:
    """Tell whether some values match without text that starts or ends every value of one side, and not of both.

    An affix that several values have is surely one. Any other match is less sure, and must have more to show.
    """
    prefix, reversed_suffix = map("".join, map(_common_start, one.ends, other.ends))
    shared = _Cut(prefix, reversed_suffix[::-1])
    if any(shared):
        one = one.stems(shared, shortest=0)
        other = other.stems(shared, shortest=0)
    for writer, counterpart in permutations([one, other]):
        if not writer.is_lone and writer.stems(*_cuts(writer)).meets(counterpart):
            return True
    our_cuts = _cuts_of_no_field(one)
    their_cuts = _cuts_of_no_field(other)
    if shortest_stem is None or not (our_cuts or their_cuts):
        return False
    our_stems = one.stems(_Cut(), *our_cuts, shortest=shortest_stem)
    return our_stems.meets(other.stems(_Cut(), *their_cuts, shortest=shortest_stem))


def _cuts(writer: Writer) -> list[_Cut]:
    """List the affixes that all of a side's values could have."""
    prefixes, reversed_suffixes = (_possible_affixes(tokens, writer) for tokens in writer.ends)
    cuts = [_Cut(prefix, suffix[::-1]) for prefix, suffix in product(prefixes, reversed_suffixes)]
    return [cut for cut in cuts if any(cut) and not any(map(writer.owns, cut))]


def _possible_affixes(tokens: list[str], writer: Writer) -> list[str]:
    """List what could be cut from one end: nothing, most of what the values have in common, or little of a lone one.

    An affix takes with it the separator that sets it off.
    """
    counts = [count for count in range(1, len(tokens) + 1) if count == len(tokens) or tokens[count].isalnum()]
    counts = counts[:_MOST_CUTS] if writer.is_lone else counts[-_MOST_CUTS:]
    return ["".join(tokens[:count]) for count in (0, *counts)]


def _cuts_of_no_field(writer: Writer) -> list[_Cut]:
    """List the affixes that do not read as a part of the value, as a year does, or the given name in `Lee, Ann`."""
    between_fields = ",;| " if writer.is_lone else ",;|"
    cuts = []
    for cut in _cuts(writer):
        affix = "".join(cut)
        is_a_number = any(map(str.isdecimal, affix)) and not any(map(str.isalpha, affix))
        if not is_a_number and set(affix).isdisjoint(between_fields):
            cuts.append(cut)
    return cuts
