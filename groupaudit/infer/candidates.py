"""Which columns could hold identities, judged by their names and by a sample of their cells."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from groupaudit.build.layout import KeyLayout
from groupaudit.build.tables import PATH
from groupaudit.infer.columns import all_columns, with_derived
from groupaudit.infer.draft import Draft
from groupaudit.infer.identity_names import (
    describes_a_row,
    is_named_like_a_file,
    is_named_like_an_identity,
    names_a_person,
)
from groupaudit.infer.name_parts import NamePart, recurring_parts
from groupaudit.infer.samples import Sample, distinct_values, record_columns, sample_columns, single_id_columns
from groupaudit.infer.value_shapes import (
    are_digits,
    are_file_names,
    are_plain_numbers,
    could_be_ids,
    have_digits,
    shapes_of,
)
from groupaudit.infer.vocabulary import side_words
from groupaudit.spec.arguments import parse_derivation

_MOST_UNNAMED_COLUMNS = 100
"""Of a wider table, the first and last half of this many are sampled, and any that is named like an identity."""
_MOST_COLUMNS_DIVIDED = 3
_MOST_PARTS = 16
_CELLS_FOR_PARTS = 2_000_000
"""Each part costs a pass over all the rows, so a large split gets only the likeliest."""
_FEWEST_LABELS_TO_IDENTIFY = 20
_FEWEST_RECORDINGS = 6
_MOST_POOLS = 3
_MOST_COLUMNS_POOLED = 20
_FEWEST_NAMES_TO_POOL = 20
_SHARE_IN_COMMON_TO_POOL = 0.1
_FLAGS = {"0", "1", "true", "false", "yes", "no", "y", "n"}
_PAIR_ENDING = re.compile(r"(?<=.)(\d|_[ab])(?=$|_)")
_UNNAMED_FIELD = re.compile(r"field\d+")
_FIRST_FIELD = "field1"
"""Lines with no header nearly always start with an id, even if it is a plain number."""

Origin = Literal["column", "pool", "leading", "inner", "listed"]
"""A candidate is a column, two columns, a leading or an inner part of a name, or the listed ids themselves."""


class Candidate(NamedTuple):
    key: KeyLayout
    named: bool
    """True if its name, or the user, says that it is an identity."""
    claimed: bool = False
    """True if `check` would audit it with the same options."""
    derivations: tuple[str, ...] = ()
    origin: Origin = "column"
    is_person: bool = False
    is_code: bool = False
    """True if its values look like `P017` or `0042`, and not like words or amounts."""


def find_candidates(draft: Draft) -> tuple[dict[str, Candidate], list[str]]:
    """Give the candidates by name, and hints for files that need an option before more can be seen."""
    claimed = [key for key in draft.keys if key.claim == "apart" and key.kind == "identity"]
    single_keys = [key.name for key in claimed if list(key.columns) == [key.name]]
    columns = [*single_id_columns(draft), *single_keys, *_worth_sampling(draft), *_labels(draft)]
    samples = sample_columns(draft, list(dict.fromkeys(columns)))
    values = {column: distinct_values(sample) for column, sample in samples.items()}
    pairs = _pairs({column: own for column, own in values.items() if could_be_ids(own)})

    found = [Candidate(key, named=True, claimed=True, is_person=names_a_person(key.name)) for key in claimed]
    found += _whole_columns(draft, samples, values)
    found += [_pool(pair) for pair in pairs]
    found += _parts_of_names(draft, samples, values, pairs, found=found)
    found += _listed_ids(draft, samples, found=found)

    candidates: dict[str, Candidate] = {}
    for candidate in found:
        candidates.setdefault(candidate.key.name, candidate)
    return candidates, _hints(draft, values)


def with_candidates(draft: Draft, candidates: Mapping[str, Candidate]) -> Draft:
    """Make every candidate a key of the draft, beside the keys that have another claim."""
    texts = dict.fromkeys(text for candidate in candidates.values() for text in candidate.derivations)
    other_keys = [key for key in draft.keys if key.claim != "apart"]
    keys = [*(candidate.key for candidate in candidates.values()), *other_keys]
    return draft.with_stacks(with_derived(list(map(parse_derivation, texts)), draft.stacks))._replace(keys=keys)


def _whole_columns(draft: Draft, samples: Mapping[str, Sample], values: Mapping[str, Sequence[str]]) -> list[Candidate]:
    """Offer the sampled columns that are in no key yet, and could be identities as they are."""
    ids = single_id_columns(draft)
    labels = _labels(draft)
    key_columns = _key_columns(draft)
    candidates = []
    for column, sample in samples.items():
        is_class = column in labels and len(values[column]) < _FEWEST_LABELS_TO_IDENTIFY
        if column not in key_columns and not is_class and _could_be_identity(column, sample, is_id=column in ids):
            candidates.append(_column_candidate(column, values[column]))
    return candidates


def _parts_of_names(
    draft: Draft,
    samples: Mapping[str, Sample],
    values: Mapping[str, Sequence[str]],
    pairs: Sequence[tuple[str, str]],
    *,
    found: Sequence[Candidate],
) -> list[Candidate]:
    """Offer the likeliest parts of ids and file names, as many as can be afforded."""
    ids = single_id_columns(draft)
    names = [column for column in samples if _holds_names(column, samples[column], is_id=column in ids)]
    parts = _parts({column: values[column] for column in names[:_MOST_COLUMNS_DIVIDED]}, pairs)
    if not ids and not any(candidate.named for candidate in found):
        parts += _parts_of_file_names(draft)
    taken = set(all_columns(draft.stacks))
    affordable = _affordable_parts(draft, has_person=_has_person(found))
    return [part for part in parts if part.key.name not in taken][:affordable]


def _listed_ids(draft: Draft, samples: Mapping[str, Sample], *, found: Sequence[Candidate]) -> list[Candidate]:
    """Offer the row ids themselves if nothing else was found, or if they are a bare list and no person was."""
    ids = single_id_columns(draft)
    if not ids or ids[0] not in samples or ids[0] in _key_columns(draft):
        return []
    is_bare = any(table.bare for table in draft.manifest.tables)
    if not found or (is_bare and not _has_person(found)):
        return [Candidate(KeyLayout.of_column(ids[0]), named=False, origin="listed")]
    return []


def _key_columns(draft: Draft) -> set[str]:
    return {column for key in draft.keys for column in key.columns}


def _has_person(candidates: Sequence[Candidate]) -> bool:
    return any(candidate.is_person for candidate in candidates)


def _hints(draft: Draft, values: Mapping[str, Sequence[str]]) -> list[str]:
    ids = single_id_columns(draft)
    tables = draft.manifest.tables
    if not any(table.bare for table in tables):
        return []
    hints = []
    for column in ids:
        lines = values.get(column, [])
        if sum(len(line.split()) > 1 for line in lines) > 0.9 * len(lines) and not are_file_names(lines):
            hints.append(f"each line has {len(lines[0].split())} fields: name them with --columns A,B")
    named_ids = [column for column in ids if column != "id" and any(table.has(column) for table in tables)]
    if named_ids and "id" in ids and not draft.spec.inputs.id:
        named_id = named_ids[0]
        hints.append(f"some sides list bare ids and others have {named_id}: if these are the same, add --id {named_id}")
    return hints


def _labels(draft: Draft) -> list[str]:
    """A label with many values may be the identity itself, as in face recognition and few-shot learning."""
    return [] if draft.spec.inputs.labels else list(filter(None, [draft.label]))


def _worth_sampling(draft: Draft) -> list[str]:
    """List the unused columns, less records and those whose names say that they describe a row."""
    records = record_columns(draft)
    unused = [column for column in draft.unused_columns if column not in records]
    named = set(filter(is_named_like_an_identity, unused))
    others = [column for column in unused if column not in named and not describes_a_row(column)]
    half = _MOST_UNNAMED_COLUMNS // 2
    wanted = named.union(others[:half], others[-half:])
    return [column for column in unused if column in wanted]


def _could_be_identity(column: str, sample: Sample, *, is_id: bool) -> bool:
    if is_id:  # it may be a list of subjects, with a line for each of their rows
        return all(2 * len(set(cells)) < len(cells) for cells in sample) or names_a_person(column)
    values = distinct_values(sample)
    if is_named_like_an_identity(column):
        return bool(values)
    return len(values) > 1 and not {value.lower() for value in values} <= _FLAGS and could_be_ids(values)


def _are_codes(values: Sequence[str]) -> bool:
    return have_digits(values) and not are_plain_numbers(values) and not any(" " in value for value in values)


def _column_candidate(column: str, values: Sequence[str]) -> Candidate:
    return Candidate(
        KeyLayout.of_column(column),
        named=is_named_like_an_identity(column),
        is_person=names_a_person(column),
        is_code=_are_codes(values) or column == _FIRST_FIELD,
    )


def _holds_names(column: str, sample: Sample, *, is_id: bool) -> bool:
    """Tell whether the values name rows or files, and so could have an identity inside them."""
    values = distinct_values(sample)
    if are_digits(values) or not could_be_ids(values):
        return False
    if is_id or is_named_like_a_file(column) or are_file_names(values):
        return True
    is_fine = 4 * len(values) > len(sample[0])
    return is_fine and have_digits(values) and not names_a_person(column)


def _affordable_parts(draft: Draft, *, has_person: bool) -> int:
    rows = max(stack.rows for stack in draft.stacks)
    affordable = min(_MOST_PARTS, _CELLS_FOR_PARTS // max(rows, 1))
    if affordable < _MOST_PARTS and has_person:
        return 0
    return max(affordable, 2)


def _parts(names: Mapping[str, Sequence[str]], pairs: Sequence[tuple[str, str]]) -> list[Candidate]:
    """The same part of two pooled columns is pooled too."""
    partners = dict(pairs)
    candidates = []
    for column, values in names.items():
        if column in partners.values():
            continue
        columns = [column, partners[column]] if column in partners else [column]
        candidates += [_part_candidate(part, columns) for part in recurring_parts(values)]
    return sorted(candidates, key=lambda candidate: not candidate.is_person)


def _parts_of_file_names(draft: Draft) -> list[Candidate]:
    """Where each recording is a file of its own, only the files' names can say whose it is."""
    names = [os.path.basename(table.path) for table in draft.manifest.tables]
    if len(names) < _FEWEST_RECORDINGS or any(side_words(name) or name.startswith("part") for name in names):
        return []
    with_folder = [os.path.join("folder", name) for name in names]
    return [
        _part_candidate(part._replace(pattern=part.pattern.replace("^.*/", "(?:^|/)")), [PATH])
        for part in recurring_parts(with_folder)
    ]


def _part_candidate(part: NamePart, columns: Sequence[str]) -> Candidate:
    names = [f"{column.removeprefix('@')}_{part.word}" for column in columns]
    return Candidate(
        key=KeyLayout.of_column(names[0]) if len(names) == 1 else _pooled_key(f"either_{part.word}", names),
        named=part.place == "person",
        derivations=tuple(f"{name}={column}:{part.pattern}" for name, column in zip(names, columns, strict=True)),
        origin="inner" if part.place == "inner" else "leading",
        is_person=part.place == "person",
        is_code=have_digits(part.values),
    )


def _pairs(values: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    """Find the columns that hold two things of one kind, such as buyer and seller."""
    varied = [column for column in values if len(values[column]) >= _FEWEST_NAMES_TO_POOL][:_MOST_COLUMNS_POOLED]
    pairs = [(one, other) for one, other in combinations(varied, 2) if _are_of_one_kind(one, other, values)]
    return pairs[:_MOST_POOLS]


def _are_of_one_kind(one: str, other: str, values: Mapping[str, Sequence[str]]) -> bool:
    ours = values[one]
    theirs = values[other]
    if ours == theirs or shapes_of(ours).isdisjoint(shapes_of(theirs)):
        return False
    are_unnamed = bool(_UNNAMED_FIELD.fullmatch(one) and _UNNAMED_FIELD.fullmatch(other))
    if not are_unnamed and _PAIR_ENDING.sub("", one) == _PAIR_ENDING.sub("", other):
        return is_named_like_an_identity(one) or not are_digits(ours)
    if are_digits(ours):  # numbers match by chance, unless both are padded to one width
        return are_unnamed and not are_plain_numbers(ours) and len(set(map(len, [*ours, *theirs]))) == 1
    return len(set(ours).intersection(theirs)) > _SHARE_IN_COMMON_TO_POOL * len(ours)


def _pool(pair: tuple[str, str]) -> Candidate:
    key = _pooled_key("_or_".join(pair), pair)
    return Candidate(key, named=True, origin="pool", is_person=all(map(names_a_person, pair)))


def _pooled_key(name: str, columns: Sequence[str]) -> KeyLayout:
    return KeyLayout(name=name, written=f"{name}={','.join(columns)}", pool=tuple((column,) for column in columns))
