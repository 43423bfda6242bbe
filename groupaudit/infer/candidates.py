"""Which columns could hold identities, judged by their names and by a sample of their cells."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import pyarrow as pa

from groupaudit.arrays.bridge import one_array
from groupaudit.arrays.lists import is_list
from groupaudit.arrays.text import as_text
from groupaudit.build.layout import KeyLayout
from groupaudit.build.tables import InputTable
from groupaudit.infer.columns import all_columns, with_derived
from groupaudit.infer.draft import Draft
from groupaudit.infer.measurements import is_measurement
from groupaudit.infer.name_parts import recurring_parts
from groupaudit.infer.vocabulary import ATTRIBUTES, KEYS, ROW_IDS, convention, words_in
from groupaudit.spec.arguments import parse_derivation

_SAMPLED_CELLS = 4000
_SAMPLED_FILES = 12
_MOST_POOLS = 3
_FEWEST_NAMES_TO_POOL = 20
_SHARE_IN_COMMON_TO_POOL = 0.1
_MOST_WORDS_IN_A_NAME = 3
_FLAGS = {"0", "1", "true", "false", "yes", "no", "y", "n"}
_ID_WORDS = ("id", "uid", "identifier")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/:]\d\d?[/:]\d")

Sample = list[list[str]]
"""The first cells of a column, in each of a few files."""


class Candidate(NamedTuple):
    key: KeyLayout
    named: bool
    """True if its name, or the user, says that it is an identity."""
    claimed: bool = False
    """True if `check` would audit it with the same options."""
    derive: str | None = None


def find_candidates(draft: Draft) -> tuple[dict[str, Candidate], list[str]]:
    """Give the candidates by name, and hints for files that need an option before more can be seen."""
    found = [Candidate(key, named=True, claimed=True) for key in draft.keys if key.claim == "apart"]
    hints = []
    ids = [columns[0] for columns in draft.ids if len(columns) == 1]
    key_columns = {column for key in draft.keys for column in key.columns}
    has_bare_lists = any(table.bare for table in draft.manifest.tables)

    samples = _sample(draft, [*ids, *_worth_sampling(draft)])
    for column, sample in samples.items():
        values = _distinct_values(sample)
        if column in ids and has_bare_lists and _have_several_fields(values):
            hints.append(f"each line has {len(values[0].split())} fields: name them with --columns A,B")
        elif column not in key_columns and _could_be_identity(column, sample, is_id=column in ids):
            found.append(Candidate(KeyLayout.of_column(column), named=_is_named_like_an_identity(column)))
        if column in ids or _is_named_like_a_file(column):
            found += _parts_of(column, values)
    if len(ids) > 1 and has_bare_lists and not draft.spec.inputs.id:
        named_id = next(column for column in ids if column != "id")
        hints.append(f"some sides list bare ids and others have {named_id}: if these are the same, add --id {named_id}")

    found += _pools(found, samples)
    found.sort(key=lambda candidate: candidate.derive is not None)
    return {candidate.key.name: candidate for candidate in found}, hints


def with_candidates(draft: Draft, candidates: Mapping[str, Candidate]) -> Draft:
    """Make every candidate a key of the draft, beside the keys that have another claim."""
    derivations = [parse_derivation(candidate.derive) for candidate in candidates.values() if candidate.derive]
    other_keys = [key for key in draft.keys if key.claim != "apart"]
    keys = [*(candidate.key for candidate in candidates.values()), *other_keys]
    return draft.with_stacks(with_derived(derivations, draft.stacks))._replace(keys=keys)


def _worth_sampling(draft: Draft) -> list[str]:
    """List the unused columns, less records and those whose names say that they describe a row."""
    records = {column.rpartition(".")[0] for column in all_columns(draft.stacks) if "." in column}
    return [
        column
        for column in draft.unused_columns
        if column not in records and (_is_named_like_an_identity(column) or ATTRIBUTES.isdisjoint(_words(column)))
    ]


def _words(column: str) -> list[str]:
    return words_in(column) or [column]


def _is_named_like_an_identity(column: str) -> bool:
    words = _words(column)
    return words[-1] in _ID_WORDS or (convention(words[0], KEYS) is not None and ATTRIBUTES.isdisjoint(words))


def _is_named_like_a_file(column: str) -> bool:
    words = _words(column)
    return convention(words[0], ROW_IDS) is not None or convention(words[-1], ROW_IDS) not in (None, "id")


def _sample(draft: Draft, columns: Sequence[str]) -> dict[str, Sample]:
    """Sample each column in the first stack that has it. Columns of measurements and of times are left out."""
    samples: dict[str, Sample] = {}
    for stack in draft.stacks:
        own = [column for column in columns if stack.has(column) and column not in samples]
        if not own:
            continue
        for source in stack.inputs[:: math.ceil(len(stack.inputs) / _SAMPLED_FILES)]:
            source.table.load(own)
            for column in filter(source.has, own):
                cells = _first_cells(source, column)
                if cells:
                    samples.setdefault(column, []).append(cells)
    return samples


def _first_cells(source: InputTable, column: str) -> list[str]:
    if not source.table.rows:
        return []
    fetch = source.pieces(column)[0]
    cells = one_array(fetch()[:_SAMPLED_CELLS])
    while is_list(cells.type):
        cells = cells.flatten()[:_SAMPLED_CELLS]
    if pa.types.is_temporal(cells.type):
        return []
    text = as_text(cells)
    return [] if is_measurement(text, least=1) else list(text.to_pylist())


def _distinct_values(sample: Sample) -> list[str]:
    return list(dict.fromkeys(cell for cells in sample for cell in cells if cell))


def _have_several_fields(values: Sequence[str]) -> bool:
    return sum(len(value.split()) > 1 for value in values) > 0.9 * len(values)


def _could_be_identity(column: str, sample: Sample, *, is_id: bool) -> bool:
    if is_id:  # it may be a list of subjects, with a line for each of their rows
        return all(2 * len(set(cells)) < len(cells) for cells in sample)
    values = _distinct_values(sample)
    if _is_named_like_an_identity(column):
        return bool(values)
    if len(values) < 2 or {value.lower() for value in values} <= _FLAGS:
        return False
    prose = sum(len(value.split()) > _MOST_WORDS_IN_A_NAME or value[0] in "[{" for value in values)
    dates = sum(_DATE_OR_TIME.match(value) is not None for value in values)
    return prose <= len(values) / 3 and dates <= len(values) / 2


def _parts_of(column: str, values: Sequence[str]) -> list[Candidate]:
    candidates = []
    for word, pattern in recurring_parts(values).items():
        name = f"{column}_{word}"
        candidates.append(Candidate(KeyLayout.of_column(name), named=False, derive=f"{name}={column}:{pattern}"))
    return candidates


def _pools(found: Sequence[Candidate], samples: Mapping[str, Sample]) -> list[Candidate]:
    """Two columns that draw on the same many names, such as buyer and seller, are also one key."""
    names = {}
    for candidate in found:
        values = {value for value in _distinct_values(samples.get(candidate.key.name, [])) if not value.isdigit()}
        if len(values) >= _FEWEST_NAMES_TO_POOL:
            names[candidate.key.name] = values
    pools = []
    for one, other in combinations(names, 2):
        if len(names[one] & names[other]) > _SHARE_IN_COMMON_TO_POOL * len(names[one]):
            name = f"{one}_or_{other}"
            key = KeyLayout(name=name, written=f"{name}={one},{other}", pool=((one,), (other,)))
            pools.append(Candidate(key, named=True))
    return pools[:_MOST_POOLS]
