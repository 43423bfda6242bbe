"""Gather the files whose paths differ only in the side, in numbers and in the marks of shards."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from groupaudit.build.tables import InputTable
from groupaudit.formats.extensions import extension
from groupaudit.formats.table import Table
from groupaudit.infer.files.listing import CROWD
from groupaudit.infer.files.path_names import SLOT, Mention, Strength, mention_in
from groupaudit.infer.files.samples import Sample
from groupaudit.infer.files.side_columns import SideColumn
from groupaudit.infer.files.sources import Source
from groupaudit.infer.words import NOTE_WORDS, words_in
from groupaudit.model.names import natural_order
from groupaudit.spec.audit import AuditSpec


class Part(NamedTuple):
    """One table of a family."""

    source: Source
    table: Table
    side: str | None
    """The side of all its rows, if its argument, its file's structure or its path gives one."""
    number: str
    """What tells its split from the family's other splits, if the family has several."""


class Family:
    """Sources that are read, or left unread, together."""

    def __init__(self, sides: Mapping[Source, str | None]) -> None:
        self.sides = sides
        """Each source with the side that its argument or its path gives."""
        self.sources = sorted(sides, key=lambda source: natural_order(source.path))
        self.first = self.sources[0]
        self.column: SideColumn | None = None
        """The column that gives the sides, if one was sought and found."""

    @property
    def is_typed(self) -> bool:
        return any(source.is_typed for source in self.sources)

    @cached_property
    def words(self) -> set[str]:
        """The words that all its paths have."""
        return set.intersection(*(set(words_in(source.name.template)) for source in self.sources))

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The names for `--columns`, if it needs that: the leading fields that every side has."""
        of_each_side = {side: source for source, side in self.sides.items()}.values()
        all_fields = [source.fields for source in of_each_side]
        if not any(all_fields):
            return ()
        shortest = min(all_fields, key=len)
        is_agreed = all(fields[:1] == shortest[:1] for fields in all_fields)
        return shortest if is_agreed else ("field1" if shortest else "id", *shortest[1:])

    @cached_property
    def parts(self) -> list[Part]:
        """Its tables, of which there are none unless every source can be read."""
        parts = []
        for source in self.sources:
            tables = source.with_fields(self.fields)
            if not tables and source.error:
                return []
            parts += [
                Part(source, table, table.side or self.sides[source], table.split or source.name.number)
                for table in tables
            ]
        return parts

    @cached_property
    def sample(self) -> Sample:
        """A sample of its tables, or of the first split's if it has several."""
        first = self.parts[0].number if self.parts else ""
        is_divided = self.has_own_sides or (self.first.name.draw and self.has_named_sides)
        return Sample([InputTable(part.table) for part in self.parts if part.number == first or not is_divided])

    @property
    def has_own_sides(self) -> bool:
        """True if a file's structure gives its sides, as in {"train": [..], "test": [..]}."""
        return any(part.table.side for part in self.parts[:1])

    @property
    def has_named_sides(self) -> bool:
        return any(self.sides.values())

    @property
    def is_folds(self) -> bool:
        """True if it has a file for each fold, and says nothing else of sides."""
        return len({source.name.fold for source in self.sources}) > 1 and not (self.has_named_sides or self.column)

    @cached_property
    def roles(self) -> set[str]:
        """The roles of its sides. A side with none, such as a fold, counts under its own name."""
        if self.column and not self.has_named_sides:
            return set(map(role_or_name, self.sample.values.get(self.column.name, ["train", "test"])))
        if self.is_folds:
            return {source.name.fold for source in self.sources}
        own = [part.side for part in self.parts] if self.has_own_sides else self.sides.values()
        return set(map(role_or_name, filter(None, own)))

    @property
    def is_whole(self) -> bool:
        """True if it is a split without any other file."""
        return len(self.roles) > 1 and not self.roles <= {"val", "test"}


def role_or_name(side: str) -> str:
    return mention_in(side).role or side.lower()


def gather_families(sources: Sequence[Source], spec: AuditSpec) -> list[Family]:
    """A name below a side's folder makes a family of its own only if other sides have it too, as with `utt2spk`."""
    words: dict[str, list[Mention]] = defaultdict(list)
    for source in sources:
        words[source.name.series].append(source.name.side)
    sure_roles = {
        series: {word.role for word in own if word.strength >= Strength.PART} for series, own in words.items()
    }
    all_roles = {series: {word.role for word in own} for series, own in words.items()}
    roles_of_name = Counter(name for name, _ in {(Path(one.name.series).name, one.name.side.role) for one in sources})
    crowds = Counter((os.path.dirname(source.path), extension(source.path)) for source in sources)

    families: dict[tuple[object, ...], dict[Source, str | None]] = defaultdict(dict)
    for source in sources:
        series = source.name.series
        mention = source.name.side
        completes_a_split = len(all_roles[series]) > 1 and mention.role not in sure_roles[series]
        is_named = mention.strength >= Strength.PART or completes_a_split or mention.word in spec.sides.renames
        side = source.stated_side or (mention.word if is_named else None)

        folder, _, name = series.rpartition("/")
        is_alone = roles_of_name[name] < 2 and SLOT in folder and NOTE_WORDS.isdisjoint(words_in(name))
        is_crowded = crowds[os.path.dirname(source.path), extension(source.path)] > CROWD and not source.name.draw
        if SLOT not in name and (is_alone or is_crowded):
            series = f"{folder}/#.{extension(name)}"
        families[series, side is None, bool(source.media)][source] = side
    return list(map(Family, families.values()))
