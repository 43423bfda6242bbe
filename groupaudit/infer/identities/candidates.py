"""What could be an identity, judged by names and a sample of cells, and how likely it is once its values are known."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import combinations, islice
from typing import NamedTuple

from groupaudit.build.layout import KeyLayout
from groupaudit.build.stated import all_columns, with_derived
from groupaudit.build.tables import MEDIA_SHAPE, PATH, SPLIT, Stacks, TableStack
from groupaudit.columns.value_shapes import (
    are_digits,
    are_file_names,
    are_plain_numbers,
    could_be_ids,
    have_digits,
    have_like_shapes,
)
from groupaudit.infer.files.samples import NEARLY_ALL, Sample
from groupaudit.infer.identities.name_pieces import NamePiece, Origin, recurring_pieces
from groupaudit.infer.words import (
    LABELS,
    ROW_IDS,
    convention,
    is_named_like_an_identity,
    names_a_person,
    surely_names_a_person,
    telling_words,
)
from groupaudit.model.interpretation import Answer, answer
from groupaudit.model.names import Strings, without_repeats
from groupaudit.rules.overlap import Spreading
from groupaudit.spec.parse import parse_derivation

_MOST_COLUMNS_CUT = 3
_MOST_PIECES = 16
_CELLS_FOR_PIECES = 2_000_000
"""Each piece costs a pass over all the rows, so a large split gets only the likeliest."""
_FEWEST_VALUES = 20
"""Fewer values make a label a class, and let two columns match by chance."""
_MOST_COLUMNS_POOLED = 20
_PAIR_ENDING = re.compile(r"(?<=.)(\d|_[ab])(?=$|_)")


class Candidate(NamedTuple):
    key: KeyLayout
    origin: Origin = "column"
    derivations: Strings = ()
    is_code: bool = False
    """True if its values look like `P017` or `0042`, and not like words or amounts."""
    is_claimed: bool = False
    """True if `check` would audit it with the same options."""

    @property
    def is_person(self) -> bool:
        is_named_so = self.origin in ("column", "pool") and all(map(names_a_person, self.key.columns))
        return is_named_so or self.origin == "person"

    @property
    def is_unsure_person(self) -> bool:
        """Of a person: True for a column whose name, such as `case` or `child`, is often something else's."""
        return self.origin == "column" and not surely_names_a_person(self.key.name)

    @property
    def is_named(self) -> bool:
        """True if its name, or the user, says that it is an identity."""
        return self.is_claimed or self.is_person or is_named_like_an_identity(self.key.name)

    def stated(self, evidence: str) -> Answer:
        """Give the options that audit it."""
        return answer("--derive", self.derivations, evidence) + answer("--key", [self.key.written], evidence)


def sample_of(stack: TableStack) -> Sample:
    """Sample the tables of the first split."""
    first = next(filter(None, (source.constant(SPLIT) for source in stack.inputs)), None)
    return Sample([source for source in stack.inputs if source.constant(SPLIT) in (None, first)])


def name_columns(samples: Sequence[Sample]) -> dict[str, list[str]]:
    """Give the distinct values of the columns that name rows or files, and so could have an identity inside them."""
    names = {}
    for sample in samples:
        for column in sample.id_columns:
            values = sample.values[column]
            is_fine = column == sample.id_columns[0] or 4 * len(values) > len(sample.cells[column])
            is_named_so = column.startswith("field") or convention(column, ROW_IDS)
            is_name = is_named_so or are_file_names(values) or (is_fine and have_digits(values))
            if column and is_name and could_be_ids(values) and not are_digits(values):
                names[column] = values
    paths = without_repeats(source.path for source in samples[0].inputs)
    if len(paths) >= 6 and not any(source.table.shape == MEDIA_SHAPE for source in samples[0].inputs):
        names[PATH] = paths  # Where each recording is a file of its own, only its name can say whose it is.
    return names


def find_candidates(stacks: Stacks, keys: Sequence[KeyLayout], free: Collection[str]) -> list[Candidate]:
    """List the keys that stay on one side, and all else that could. The `free` columns have no other use."""
    samples = list(map(sample_of, stacks))
    claimed = [key for key in keys if key.claim == "apart" and key.kind == "identity"]
    usable = {*free, PATH, *(key.name for key in claimed)}
    whole = usable - stacks[0].path_columns  # No path can be in the folders of two sides.
    values: dict[str, list[str]] = {}
    for sample in samples:
        for column, own in sample.values.items():
            is_many_classes = convention(column, LABELS) and len(own) >= _FEWEST_VALUES and could_be_ids(own)
            if column in whole and (column in sample.id_columns or is_many_classes):
                values.setdefault(column, own)

    found = [Candidate(key, is_claimed=True) for key in claimed]
    for column, own in values.items():
        is_code = column == "field1" or (have_digits(own) and not are_plain_numbers(own) and " " not in own[0])
        is_finest = column in samples[0].id_columns[:1] and not names_a_person(column)
        is_listed = is_finest and (samples[0].is_unique(column) or are_file_names(own))
        found.append(Candidate(KeyLayout.of_column(column), "listed" if is_listed else "column", is_code=is_code))
    cells = {column: own for sample in samples for column, own in sample.cells.items() if column in values}
    partners = dict(_pairs_of_one_kind(cells))
    found += [Candidate(_pooled("_or_".join(pair), pair), "pool") for pair in partners.items()]
    found += _interactions(values, samples[0])

    names = {column: own for column, own in name_columns(samples).items() if column in usable}
    pieces = [
        _piece_candidate(piece, [column, *filter(None, [partners.get(column)])])
        for column, own in islice(names.items(), _MOST_COLUMNS_CUT)
        for piece in recurring_pieces(own)
        if column not in partners.values() and (column != PATH or not found or piece.origin == "person")
    ]
    pieces.sort(key=lambda piece: (not piece.is_person, piece.origin == "inner"))
    affordable = min(_MOST_PIECES, _CELLS_FOR_PIECES // max(stacks[0].rows, 1))
    if affordable < _MOST_PIECES and any(candidate.is_person for candidate in found):
        pieces = []
    taken = {*all_columns(stacks), *(f"{stacks[0].inputs[0].origin(key.name)}_{key.name}" for key in claimed)}
    found += [piece for piece in pieces if piece.key.name not in taken][: max(affordable, 2)]
    return list({candidate.key.name: candidate for candidate in reversed(found)}.values())[::-1]


def with_pieces(stacks: Stacks, candidates: Sequence[Candidate]) -> list[TableStack]:
    """Add the columns that the candidates derive."""
    texts = without_repeats(text for candidate in candidates for text in candidate.derivations)
    return with_derived(list(map(parse_derivation, texts)), stacks)


def _pooled(name: str, columns: Sequence[str]) -> KeyLayout:
    return KeyLayout(name, f"{name}={','.join(columns)}", tuple((column,) for column in columns))


def _piece_candidate(piece: NamePiece, columns: Sequence[str]) -> Candidate:
    """The same piece of two pooled columns is pooled too."""
    names = [f"{column.removeprefix('@')}_{piece.word}" for column in columns]
    return Candidate(
        key=KeyLayout.of_column(names[0]) if len(names) == 1 else _pooled(f"either_{piece.word}", names),
        origin=piece.origin,
        derivations=tuple(f"{name}={column}:{piece.pattern}" for name, column in zip(names, columns, strict=True)),
        is_code=have_digits(piece.values) or len(set(piece.values)) >= _FEWEST_VALUES,
    )


def _pairs_of_one_kind(values: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    """Find the columns that hold two things of one kind, such as buyer and seller."""
    varied = [column for column in values if len(set(values[column])) >= _FEWEST_VALUES][:_MOST_COLUMNS_POOLED]
    for one, other in combinations(varied, 2):
        ours = values[one]
        theirs = values[other]
        stem = _PAIR_ENDING.sub("", one)
        are_named_alike = stem == _PAIR_ENDING.sub("", other) != "field"
        if are_digits(ours):  # Numbers match by chance, unless both are padded to one width.
            are_padded = not are_plain_numbers(ours) and len(set(map(len, [*ours, *theirs]))) == 1
            is_pair = are_padded or (are_named_alike and is_named_like_an_identity(stem))
        else:
            is_pair = are_named_alike or 10 * len(set(ours).intersection(theirs)) > len(set(ours))
        is_one_thing_twice = 4 * sum(map(str.__eq__, ours, theirs)) > len(ours)
        if is_pair and not is_one_thing_twice and have_like_shapes(ours, theirs):
            yield one, other


def _interactions(values: Collection[str], sample: Sample) -> list[Candidate]:
    """Where no column tells rows apart, a person and another id together may, as user and item do."""
    people = list(filter(names_a_person, values))
    items = [column for column in values if is_named_like_an_identity(column) and column not in people]
    if not people or not items or any(map(sample.is_unique, sample.id_columns)):
        return []
    name = f"{people[0]}/{items[0]}"
    return [Candidate(KeyLayout(name, name, ((people[0], items[0]),)), "pair")]


MOST_CLASSES = 12
_FEWEST_IDENTITIES = 8
_SHARE_OF_CHANCE = 0.25
"""A split keeps a key apart if it shares under this much of what a split by rows would."""


class Likelihood(IntEnum):
    """From the best reason to the worst."""

    PERSON = 1
    POOL = 2
    KEPT_APART = 3
    NAMED = 4
    CODE = 5
    COPIES = 6
    LISTED = 7
    RECURRING = 8
    TIME = 9
    EXAMPLES = 10
    PAIR = 11
    CLASS = 12
    NO_IDENTITY = 13


REASONS = {
    Likelihood.PERSON: "it is named like a person",
    Likelihood.POOL: "both columns hold things of one kind",
    Likelihood.KEPT_APART: "its values recur, and the split all but keeps them apart",
    Likelihood.NAMED: "it is named like an identity",
    Likelihood.CODE: "its values recur, and look like ids",
    Likelihood.COPIES: "some examples are on two sides",
    Likelihood.LISTED: "the listed ids may be the identities themselves",
    Likelihood.RECURRING: "its values recur",
    Likelihood.TIME: "train may have to come first",
    Likelihood.EXAMPLES: "it holds the examples themselves",
    Likelihood.PAIR: "each may be shared, as long as no pair is",
    Likelihood.CLASS: "its values recur, though it may be only a class",
}


def is_a_class(spreading: Spreading) -> bool:
    """Tell whether a column has a few large values, which are each on every side."""
    are_few = 1 < spreading.identities <= min(MOST_CLASSES, spreading.rows / 2)
    return are_few and spreading.share_everywhere > NEARLY_ALL


def likelihood(candidate: Candidate, spreading: Spreading, *, rows: int) -> Likelihood:
    """Rate a candidate. Holding can show that it was meant, but a likely identity is no less likely for leaking."""
    identities = spreading.identities
    is_mostly_missing = 2 * spreading.rows < rows
    # After another word, as in `eeg_sub_id`, a word that only may be a person's seldom is.
    is_vaguely_named = candidate.is_unsure_person and len(telling_words(candidate.key.name)) > 1
    if candidate.is_person and not (is_mostly_missing or is_vaguely_named):
        return Likelihood.PERSON
    restates_sides = not spreading.shared and identities <= spreading.sides < rows / 10
    is_unique = identities == spreading.rows and candidate.origin in ("column", "leading", "inner")
    if (identities < 2 or restates_sides or is_unique or is_mostly_missing) and not candidate.is_claimed:
        return Likelihood.NO_IDENTITY
    if candidate.origin == "pair":
        return Likelihood.PAIR
    if candidate.origin == "listed":
        return Likelihood.LISTED
    if len(candidate.key.pool) > 1 and not is_a_class(spreading):
        return Likelihood.POOL
    if spreading.shared < _SHARE_OF_CHANCE * spreading.by_chance and spreading.by_chance > 2:
        return Likelihood.KEPT_APART
    if is_a_class(spreading) and not (candidate.is_code and identities >= _FEWEST_IDENTITIES):
        return Likelihood.CLASS
    if candidate.is_named:
        return Likelihood.NAMED
    is_everywhere = spreading.share_everywhere > NEARLY_ALL
    if identities < _FEWEST_IDENTITIES < rows / 2 or (is_everywhere and not candidate.is_code):
        return Likelihood.CLASS
    return Likelihood.CODE if candidate.is_code and candidate.origin != "inner" else Likelihood.RECURRING


def drawbacks(candidate: Candidate, spreading: Spreading, rating: Likelihood) -> tuple[int, ...]:
    """Give a sort key. Of equally likely groups the broadest comes first, and of others the one with most values."""
    prefers_broad = rating in (Likelihood.KEPT_APART, Likelihood.CODE, Likelihood.POOL)
    is_person = rating == Likelihood.PERSON
    return (
        rating,
        is_person and (is_a_class(spreading) or spreading.identities == spreading.rows),
        is_person and candidate.is_unsure_person,
        not candidate.is_named,
        candidate.origin == "inner",
        not candidate.is_code and rating == Likelihood.CLASS,
        spreading.identities if prefers_broad else -spreading.identities,
    )
