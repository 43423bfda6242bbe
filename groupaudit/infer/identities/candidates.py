"""What could be an identity, judged by names and by a sample of cells."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from groupaudit.build.layout import KeyLayout
from groupaudit.build.named_columns import all_columns, with_derived
from groupaudit.build.tables import MEDIA_SHAPE, PATH, SPLIT, TableStack
from groupaudit.columns.value_shapes import (
    are_digits,
    are_file_names,
    are_plain_numbers,
    could_be_ids,
    have_digits,
    have_like_shapes,
)
from groupaudit.infer.files.samples import Sample
from groupaudit.infer.identities.name_pieces import NamePiece, Origin, recurring_pieces
from groupaudit.infer.words import (
    LABELS,
    ROW_IDS,
    convention,
    is_named_like_an_identity,
    names_a_person,
    surely_names_a_person,
)
from groupaudit.model.questions import Answer, answer
from groupaudit.spec.arguments import parse_derivation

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
    derivations: tuple[str, ...] = ()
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
            is_fine = 4 * len(values) > len(sample.cells[column]) and have_digits(values)
            is_name = column.startswith("field") or convention(column, ROW_IDS) or are_file_names(values) or is_fine
            is_name = is_name or (column == sample.id_columns[0] and have_digits(values))
            if column and is_name and could_be_ids(values) and not are_digits(values):
                names[column] = values
    paths = list(dict.fromkeys(source.table.path for source in samples[0].inputs))
    if len(paths) >= 6 and not any(source.table.shape == MEDIA_SHAPE for source in samples[0].inputs):
        names[PATH] = paths  # Where each recording is a file of its own, only its name can say whose it is.
    return names


def find_candidates(stacks: Sequence[TableStack], keys: Sequence[KeyLayout], free: Collection[str]) -> list[Candidate]:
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


def with_pieces(stacks: Sequence[TableStack], candidates: Sequence[Candidate]) -> list[TableStack]:
    """Add the columns that the candidates derive."""
    texts = dict.fromkeys(text for candidate in candidates for text in candidate.derivations)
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
        are_named_alike = _PAIR_ENDING.sub("", one) == _PAIR_ENDING.sub("", other) != "field"
        if are_digits(ours):  # Numbers match by chance, unless both are padded to one width.
            are_padded = not are_plain_numbers(ours) and len(set(map(len, [*ours, *theirs]))) == 1
            is_pair = are_padded or (are_named_alike and is_named_like_an_identity(_PAIR_ENDING.sub("", one)))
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
