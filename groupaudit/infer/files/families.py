"""Gather the files whose paths differ only in the side, in numbers and in the marks of shards; name them in options."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from groupaudit.build.tables import InputTable
from groupaudit.formats.extensions import extension
from groupaudit.formats.table import Table
from groupaudit.infer.files.fields import find_fields
from groupaudit.infer.files.listing import CROWD
from groupaudit.infer.files.samples import Sample
from groupaudit.infer.files.sources import SLOT, Source, Strength, mention_in
from groupaudit.infer.words import NOTE_WORDS, words_in
from groupaudit.model.interpretation import Answer, answer
from groupaudit.model.names import HELD_OUT, ROLES, Role, Strings, natural_order
from groupaudit.spec.paths import patterns_for, shown_paths
from groupaudit.wording import listed

_PANDAS_HEADING = "0"
"""pandas writes this above a list that has no name."""


class Part(NamedTuple):
    """One table of a family."""

    source: Source
    table: Table
    side: str | None
    """The side of all its rows, if its argument, its file's structure or its path gives one."""
    number: str
    """What would tell its split from the family's other splits."""


class Family:
    """Sources that are read, or left unread, together."""

    def __init__(self, sides: Mapping[Source, str | None]) -> None:
        self.sides = sides
        """Each source with the side that its argument or its path gives."""
        self.sources = sorted(sides, key=lambda source: natural_order(source.path))
        self.paths = [source.path for source in self.sources]
        self.first = self.sources[0]
        self.name = self.first.name
        self.is_typed = any(source.is_typed for source in sides)
        self.is_stated = all(source.stated_side for source in sides)
        """True if arguments give the side of every source."""
        self.is_media = bool(self.first.media)
        self.format = self.first.format
        self.words = set.intersection(*(set(words_in(source.name.template)) for source in sides))
        """The words that all its paths have."""
        self._folds = {source.name.fold for source in sides}
        self.side_columns: list[str] = []
        """The column that gives the sides, or one for each split, if any was sought and found."""

    def __str__(self) -> str:
        return listed(self.shown_paths, 3)

    @property
    def shown_paths(self) -> list[str]:
        return [path for source in self.sources for path in shown_paths(source.media or [source.path])]

    @cached_property
    def fields(self) -> Strings:
        """The names for `--columns`, if it needs that: the leading fields that every side has."""
        of_each_side = {side: source for source, side in self.sides.items()}.values()
        all_fields = [fields for fields in map(find_fields, of_each_side) if fields is not None]
        if len(all_fields) < len(of_each_side):
            return ()
        shortest = min(all_fields, key=len)
        if len(shortest) < 2 <= len(of_each_side) and all(map(_has_pandas_heading, of_each_side)):
            return (_PANDAS_HEADING,)
        if all(fields[:1] == shortest[:1] for fields in all_fields):
            return shortest
        if shortest:
            return ("field1", *shortest[1:])
        are_lists = all(table.bare for source in of_each_side for table in source.opened())
        return ("id",) if are_lists else ()

    @cached_property
    def parts(self) -> list[Part]:
        """Its tables, of which there are none unless every source can be read."""
        parts = []
        for source in self.sources:
            tables = source.opened(self.fields)
            if not tables and source.error:
                return []
            for table in tables:
                parts.append(Part(source, table, table.side or self.sides[source], table.split or source.name.number))
        return parts

    @cached_property
    def splits(self) -> list[list[Part]]:
        """Its parts by split, if its structure or words such as `fold` tell several apart."""
        if self.has_own_sides or (self.name.draw and self.has_named_sides):
            return by_number(self.parts)
        return [self.parts]

    @cached_property
    def sample(self) -> Sample:
        return Sample([InputTable(part.table) for parts in self.splits[:1] for part in parts])

    @property
    def ids(self) -> list[str]:
        """Some values of the column that best tells its rows apart."""
        return [value for column in self.sample.id_columns[:1] for value in self.sample.values[column]]

    @property
    def is_list(self) -> bool:
        """True if its files have no header."""
        return bool(self.fields) or any(part.table.bare for part in self.parts[:1])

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
        return len(self._folds) > 1 and not (self.has_named_sides or self.side_columns)

    @property
    def roles(self) -> set[str]:
        """The roles of its sides. A side with none, such as a fold, counts under its own name."""
        sides: Iterable[str | None] = self.sides.values()
        if self.side_columns:
            sides = self.sample.values.get(self.side_columns[0], ROLES)
        elif self.is_folds:
            sides = self._folds
        elif self.has_own_sides:
            sides = [part.side for part in self.parts]
        return {role_or_name(side) for side in set(sides) if side}

    @property
    def is_whole(self) -> bool:
        """True if it is a split without any other file."""
        return len(self.roles) > 1 and self.roles != set(HELD_OUT)

    def only(self, parts: list[Part]) -> "Family":
        """Give a view whose rows are just those of some parts, as one split. It is meant only to be matched."""
        view = copy(self)
        view.sample = self.sample
        view.parts = parts
        view.splits = [parts]
        return view

    def on_sides(self, roles: Collection[str]) -> "Family":
        """Give such a view of all its splits, without the files that are named for other sides."""

        def is_wanted(part: Part) -> bool:
            return bool(self.side_columns) or not part.side or role_or_name(part.side) in roles

        view = self.only(self.parts)
        view.splits = [list(filter(is_wanted, parts)) for parts in self.splits]
        return view


def sources_of(families: Iterable[Family]) -> list[Source]:
    return [source for family in families for source in family.sources]


def roles_of(families: Iterable[Family]) -> set[str]:
    return {role for family in families for role in family.roles}


def role_or_name(side: str) -> str:
    return mention_in(side).role or side.lower()


def by_number(parts: Sequence[Part]) -> list[list[Part]]:
    groups = defaultdict(list)
    for part in parts:
        groups[part.number].append(part)
    return list(groups.values())


def _has_pandas_heading(source: Source) -> bool:
    lists = [InputTable(table) for table in source.opened() if table.holds_whole_lines]
    lines = next(iter(Sample(lists).cells.values()), [])
    return lines[:1] == [_PANDAS_HEADING] and lines.count(_PANDAS_HEADING) == 1


Families = Sequence[Family]


def gather_families(sources: Sequence[Source], renamed: Collection[str]) -> list[Family]:
    """A weak word is a side if it completes a split, or if `--side` has `renamed` it.

    A name below a side's folder makes a family of its own only if other sides have it too, as with `utt2spk`.
    """
    mentions: dict[str, set[tuple[Role | None, bool]]] = defaultdict(set)
    for source in sources:
        name = source.name
        for place in (name.series, Path(name.series).name):
            mentions[place].add((name.role, name.strength >= Strength.PART))
    crowds = Counter((source.folder, source.format) for source in sources)

    families: dict[object, dict[Source, str | None]] = defaultdict(dict)
    for source in sources:
        name = source.name
        series = name.series
        completes_a_split = len(mentions[series]) > 1 and (name.role, True) not in mentions[series]
        is_named = name.strength >= Strength.PART or completes_a_split or name.word in renamed
        side = source.stated_side or (name.word if is_named and name.word else None)

        folder, _, file = series.rpartition("/")
        is_alone = len(mentions[file]) < 2 and side and SLOT in folder and NOTE_WORDS.isdisjoint(words_in(file))
        is_crowded = crowds[source.folder, source.format] > CROWD and not name.draw
        if SLOT not in file and (is_alone or is_crowded):
            series = f"{folder}/#.{extension(file)}"
        families[series, side is None, bool(source.media)][source] = side
    return list(map(Family, families.values()))


def set_aside(families: Families, kept: Families, evidence: str) -> Answer:
    """Name the files of some families for `--set-aside`."""
    spared = [source.path for source in sources_of(kept)]
    patterns = [pattern for family in families for pattern in patterns_for(family.paths, spared)]
    return answer("--set-aside", patterns, evidence)


def stating_sides(families: Families) -> Answer:
    """Name the side of each file, which pools the files whatever they hold."""
    sides = [f"{side}={source.path}" for family in families for source, side in family.sides.items() if side]
    return answer("", sides, "they are parts of one split")


def naming_fields(fields: Sequence[str], *, option: str = "--columns") -> Answer:
    return answer(option, [",".join(fields)] if fields else [], "the lines have these fields")
