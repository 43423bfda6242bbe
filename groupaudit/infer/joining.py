"""Find the table that says whose each listed row is, and say the join in options."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

import pyarrow as pa

from groupaudit.arrays.bridge import is_among, texts
from groupaudit.build.sampling import whole_column
from groupaudit.build.tables import PATH, ROW, InputTable
from groupaudit.columns.derive import spelt
from groupaudit.columns.value_shapes import are_digits, are_plain_numbers, have_like_shapes
from groupaudit.errors import AuditError
from groupaudit.infer.files.families import Families, naming_fields
from groupaudit.infer.files.matching import AS_WRITTEN, STEM
from groupaudit.infer.files.samples import NEARLY_ALL, Sample
from groupaudit.infer.identities.candidates import name_columns
from groupaudit.infer.identities.name_pieces import recurring_pieces
from groupaudit.infer.words import has_a_person, is_key
from groupaudit.model.interpretation import Answer, Guess, answer
from groupaudit.model.names import without_repeats
from groupaudit.wording import percent

_MOST_COLUMNS_TRIED = 4
_FEWEST_GROUPS = 13
"""Fewer values are more likely classes."""
_PLAIN_STEM = r"([^/.]+)[^/]*$"
"""Does what STEM does where names have no dot of their own, and only the listed ones need it."""
_POSITIONS_IN_NAME = re.compile(r"(?i)idx|ind(ex|ices|s)|rows")


class FoundJoin(NamedTuple):
    """The better of two joins sorts last."""

    brings: int
    """3 for a person, 2 for another conventional key, and 1 for any other identity."""
    coverage: float
    is_sure: bool
    guesses: Answer


def find_joins(manifest: Sample, tables: Families, stated_id: str | None) -> list[FoundJoin]:
    """List a join for each table that has most of the listed ids and adds an identity, the best first."""
    joins = []
    for table in tables:
        names = [name.replace("field", "info") for name in table.fields]
        options = table.first.options._replace(columns=tuple(names))
        with suppress(AuditError):
            sample = Sample([InputTable(own) for source in table.sources for own in source.tables(options)])
            join = max(_joins(manifest, sample, table.paths, stated_id), key=lambda join: join[1:3], default=None)
            if join and join.brings:
                columns = naming_fields(names, option="--members-columns")
                joins.append(join._replace(guesses=join.guesses + columns))
    return sorted(joins, reverse=True)


def _joins(manifest: Sample, table: Sample, paths: Sequence[str], stated_id: str | None) -> Iterator[FoundJoin]:
    """Yield the plainest joins first. A stated `--id` is taken literally."""
    is_list = len(manifest.columns) == 1
    ours = [
        (column, pattern)
        for pattern in (AS_WRITTEN, _PLAIN_STEM, STEM)
        for column in manifest.id_columns[:_MOST_COLUMNS_TRIED]
    ]
    for column, names in islice(name_columns([manifest]).items(), 1):
        ours += [(column, piece.pattern) for piece in recurring_pieces(names)[:_MOST_COLUMNS_TRIED] if column != PATH]

    for (left, pattern), right in product(ours, table.id_columns[: 3 * _MOST_COLUMNS_TRIED]):
        is_other_than_stated = stated_id and (pattern or {left, right} != set(stated_id.lower().split("=")))
        if not (left and right) or is_other_than_stated:
            continue
        ids = spelt(texts(manifest.values[left]), pattern).unique()
        listed_ids = ids.to_pylist()
        is_chance = are_plain_numbers(listed_ids)
        is_meant = left == right or (left == manifest.columns[0] and right == table.columns[0])
        is_group = not table.is_unique(right)
        if not have_like_shapes(listed_ids, table.values[right]) or (is_chance and not is_meant):
            continue
        theirs = pa.concat_arrays([whole_column(source, right) for source in table.inputs])
        spellings = spelt(theirs, STEM) if pattern == STEM else theirs
        coverage = is_among(ids, spellings).mean()
        is_of_classes = len(ids) < _FEWEST_GROUPS < len(manifest.cells[left])
        if coverage < 1 / 2 or is_of_classes or (is_group and (pattern or not is_list)):
            continue
        stays_unique = len(ids) == len(manifest.values[left]) and len(spellings.unique()) == len(theirs.unique())
        evidence = f"its {right} has {percent(coverage)} of the listed ids"
        yield FoundJoin(
            brings=_brings(manifest, table, joined=None if is_list and not pattern else right),
            coverage=round(coverage, 1),
            is_sure=coverage >= NEARLY_ALL and stays_unique and not is_chance,
            guesses=_stated(manifest, paths, evidence, left, right, pattern),
        )

    positions = is_list and manifest.values.get(manifest.columns[0])
    if positions and are_plain_numbers(positions) and not stated_id and table.cells:
        are_positions = "0" in positions or _POSITIONS_IN_NAME.search(manifest.inputs[0].path)
        if are_positions and max(int(value) for value in positions if value.isdecimal()) < table.inputs[0].rows:
            evidence = "the sides may hold positions in it"
            guesses = (*answer("--members", paths, evidence), Guess("--id", ROW, evidence))
            yield FoundJoin(_brings(manifest, table, joined=None), coverage=1, is_sure=False, guesses=guesses)


def _brings(manifest: Sample, table: Sample, *, joined: str | None) -> int:
    added = [column for column in table.id_columns if column not in manifest.columns and column != joined]
    if any(map(is_key, added)):
        return 2 + has_a_person(added)
    are_numbers = all(map(are_digits, manifest.values.values()))
    return any(
        len(table.values[column]) >= _FEWEST_GROUPS
        and (not table.is_unique(column) or (are_numbers and column != table.columns[0]))
        for column in added
    )


def _stated(manifest: Sample, paths: Sequence[str], evidence: str, left: str, right: str, pattern: str) -> Answer:
    """Join on the row id where the ids are written alike, and otherwise on a column that both get."""
    is_bare = manifest.inputs[0].table.bare
    if not pattern and (is_bare or manifest.is_unique(left)):
        written = right if is_bare or left == right else f"{left}={right}"
        return (*answer("--members", paths, evidence), Guess("--id", written, evidence))
    name = right
    derivations = [f"{right}={left}:{pattern or '(.+)'}"] if pattern or left != right else []
    if pattern == STEM:
        name = "stem"
        derivations = [f"{name}={column}:{STEM}" for column in without_repeats([left, right])]
    members = [f"{path}:{name}" for path in paths]
    return answer("--members", members, evidence) + answer("--derive", derivations, evidence)
