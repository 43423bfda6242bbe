"""Give each table that is read the side, split and fold that its argument, its structure or its path implies."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from groupaudit.build.tables import FOLD, SET, SIDE, SPLIT
from groupaudit.infer.files.choosing import Choice, Doubt, same_identities_again
from groupaudit.infer.files.families import Family, Part, role_or_name
from groupaudit.infer.files.matching import match_parts
from groupaudit.infer.files.path_names import stem_of
from groupaudit.infer.files.sources import Source
from groupaudit.spec.audit import AuditSpec

_PLAIN_SET = "main"
"""The name of the set whose paths say nothing but the sides."""
_TOKEN = re.compile(r"[^\W_]+")


class Placement(NamedTuple):
    """What is known of all the rows in one source, by the built-in column that will say it."""

    columns: dict[Source, dict[str, str]]
    doubts: list[Doubt]


def place(choice: Choice, spec: AuditSpec) -> Placement:
    sides = _name_sides(choice.read, spec)
    placement = Placement({source: {} for family in choice.read for source in family.sources}, doubts=[])
    titles = _titles(choice, sides, spec, placement.doubts)
    folds = {source: source.name.fold for source in placement.columns if source.name.fold}

    if len(set(titles.values())) < 2 or not (len(choice.versions) > 1 or _all_sides_meet(titles, sides)):
        titles = {}
    is_one_side = len({sides.get(source) for source in folds}) == 1 and not any(source.stated_side for source in folds)
    if is_one_side and len(set(folds.values())) > 1 and not (sides and (spec.sides.per or spec.sides.rest)):
        if sides or not titles:
            titles = {}
    else:
        folds = {}
    sets = _sets(list(placement.columns), sides) if SET in spec.sides.per else {}

    for column, texts_of_sources in {SIDE: sides, SPLIT: titles, FOLD: {} if titles else folds, SET: sets}.items():
        for source, text in texts_of_sources.items():
            if text or column == SET:
                placement.columns[source][column] = text
    return placement


def _name_sides(families: Sequence[Family], spec: AuditSpec) -> dict[Source, str]:
    """Held-out files that differ by a word that no train file has are separate sides, as test_seen and test_unseen."""
    sides = {source: side for family in families for source, side in family.sides.items() if side}
    stated = {source: side for source, side in sides.items() if source.stated_side}
    for source in [source for source in sides if source not in stated]:
        if any(table.side or any(map(table.has, spec.sides.columns)) for table in source.opened):
            del sides[source]
    has_other_sides = spec.sides.rest or len(sides) < sum(len(family.sources) for family in families)
    if len(set(sides.values())) < 2 and not has_other_sides:
        return stated  # One side word alone is no split: train_labels.csv is often a whole table with a side column.

    named = [source for source in sides if source not in stated]
    training = {word for source in sides if role_or_name(sides[source]) == "train" for word in source.name.qualifiers}
    for side in {sides[source] for source in named}:
        alike = [source for source in named if source.name.side.word == side]
        untelling = training | set.intersection(*(set(source.name.qualifiers) for source in alike))
        for source in alike:
            sides[source] = "_".join(dict.fromkeys([side, *(w for w in source.name.qualifiers if w not in untelling)]))
    return sides


def _titles(choice: Choice, sides: Mapping[Source, str], spec: AuditSpec, doubts: list[Doubt]) -> dict[Source, str]:
    """Name each source's split. One with no name is in every split, as a single test set beside folds is."""
    if spec.sides.per or spec.sides.fold:
        return {source: source.name.fold and f"fold {source.name.fold}" for source in sides}
    titles = {}
    for position, version in enumerate(choice.versions, start=1):
        name = " ".join([f"set {position}:", *_shared_tokens(version[0])]).removesuffix(":")
        for family in version:
            others = [other for other in choice.read if other is not family]
            serves_all = not family.is_whole and all(family.roles.isdisjoint(other.roles) for other in others)
            prefix = name if len(choice.versions) > 1 and not serves_all else ""
            is_numbered = _holds_several_splits(family, doubts)
            for source in family.sources:
                titles[source] = f"{prefix} {source.name.number if is_numbered else ''}".strip()
    return titles


def _shared_tokens(family: Family) -> list[str]:
    first, *others = (_TOKEN.findall(stem_of(source.name.template)) for source in family.sources)
    return [token for token in first if all(token in other for other in others)]


def _holds_several_splits(family: Family, doubts: list[Doubt]) -> bool:
    """Numbers after the word fold make splits. Other numbers do if the first two sets of files have the same rows."""
    name = family.first.name
    has_a_side_each = family.has_named_sides or (family.column and f"{family.column.name}=" in name.template)
    if (name.fold and has_a_side_each) or all(source.stated_side for source in family.sources):
        return bool(name.draw)
    templates = {source.name.template for source in family.sources}
    if len(templates) < 2 or len({source.name.series for source in family.sources}) > 1 or family.has_own_sides:
        return False
    by_number: dict[str, list[Part]] = defaultdict(list)
    for part in family.parts:
        by_number[part.number].append(part)
    if len(by_number) < 2 or not (family.has_named_sides or family.column):
        return False
    first, second, *_ = by_number.values()
    found = match_parts(first, second, family)
    is_repeated = found.share > 1 / 2
    if name.draw and has_a_side_each:
        if not is_repeated:
            doubts.append(same_identities_again([family]))
        return True
    if is_repeated and not found.tells_rows_apart:
        is_repeated = match_parts(first, second, family, on_same_side=True).share < found.share
        if is_repeated:
            doubts.append(same_identities_again([family]))
    return is_repeated


def _all_sides_meet(titles: Mapping[Source, str], sides: Mapping[Source, str]) -> bool:
    """Tell whether a split for each title would compare every two sides. For train=fold1.csv test=fold2.csv, no."""
    sides_of_title: dict[str, set[str]] = defaultdict(set)
    for source, side in sides.items():
        sides_of_title[titles[source]].add(side)
    in_every_split = sides_of_title.pop("", set())
    splits = [own | in_every_split for own in sides_of_title.values()]
    return all(any(split.issuperset(pair) for split in splits) for pair in combinations(set(sides.values()), 2))


def _sets(sources: Sequence[Source], sides: Mapping[Source, str]) -> dict[Source, str]:
    """Give each source its `@set`. A side that only one set has gets none, which puts it in every split."""
    names = _set_names([source.name.template[: _end_of_side(source)] for source in sources])
    if len(set(names)) < 2:
        names = _set_names([source.name.template for source in sources])
    sets_of_side: dict[str | None, set[str]] = defaultdict(set)
    for source, name in zip(sources, names, strict=True):
        sets_of_side[sides.get(source)].add(name)
    return {
        source: name if len(sets_of_side[sides.get(source)]) > 1 else ""
        for source, name in zip(sources, names, strict=True)
    }


def _end_of_side(source: Source) -> int | None:
    """Give the place in a template where the folder of its side ends, if it has one."""
    folder = re.match(r".*[*=][^/]*/", source.name.template)
    return folder.end() if folder else None


def _set_names(templates: Sequence[str]) -> list[str]:
    """Name each path by its tokens, less a long title that all share. The k of k=0 stays, since it reads well."""
    token_lists = [_TOKEN.findall(stem_of(template).lower()) for template in templates]
    common = set.intersection(*map(set, token_lists))
    untelling = {token for token in common if len(common) > 1 and not token.isdecimal()}
    return [" ".join(token for token in tokens if token not in untelling) or _PLAIN_SET for tokens in token_lists]
