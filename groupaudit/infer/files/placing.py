"""Give each source that is read the side, split and fold that its argument or its path implies."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from groupaudit.build.tables import FOLD, SET, SIDE, SPLIT
from groupaudit.formats.readers import stem_of
from groupaudit.infer.files.choosing import Choice
from groupaudit.infer.files.families import Families, Family, by_number, role_or_name, roles_of, sources_of
from groupaudit.infer.files.matching import match, overlap
from groupaudit.infer.files.samples import NEARLY_ALL
from groupaudit.infer.files.sources import Source
from groupaudit.infer.words import words_in
from groupaudit.model.names import without_repeats
from groupaudit.spec.parse import SideLayout

_TOKEN = re.compile(r"[^\W_]+")
_DOWN_TO_THE_SIDE = re.compile(r".*[*=][^/]*/|.*")

Texts = dict[Source, str]
"""What one built-in column holds for all the rows of each source."""


def place(choice: Choice, stated: SideLayout) -> dict[str, Texts]:
    """Give the built-in columns by name. What is only likely goes among the doubts of the choice."""
    sources = sources_of(choice.read)
    sides = _name_sides(choice.read, stated)
    folds = {source: source.name.fold for source in sources if source.name.fold}
    titles = {source: f"fold {folds[source]}" for source in sides if source in folds}
    if not (stated.per or stated.fold):
        titles = _titles(choice)
    if len(set(titles.values())) < 2 or not (len(choice.versions) > 1 or _all_sides_meet(titles, sides)):
        titles = {}

    # Numbers that only divide one side, as in train/fold0.csv beside test.csv, are that side's folds.
    is_one_side = len(set(map(sides.get, folds))) == 1 and not any(source.stated_side for source in folds)
    are_splits = (stated.per or stated.rest) if sides else titles
    if is_one_side and len(set(folds.values())) > 1 and not are_splits:
        titles = {}
    else:
        folds = {}
    return {SIDE: sides, SPLIT: titles, FOLD: folds, SET: _sets(sources, sides) if SET in stated.per else {}}


def _name_sides(families: Families, stated: SideLayout) -> Texts:
    """Held-out files that differ by a word that no train file has are separate sides, as test_seen and test_unseen."""
    sides = {source: side for family in families for source, side in family.sides.items() if side}
    named = [source for source in sides if not source.stated_side]
    has_sideless_files = len(sides) < len(sources_of(families))
    has_other_sides = stated.rest or has_sideless_files or len(set(sides.values())) > 1
    training = {word for source in sides if role_or_name(sides[source]) == "train" for word in source.name.qualifiers}
    shared: dict[str, set[str]] = {}
    for source in named:
        name = source.name
        shared.setdefault(name.word, set(name.qualifiers)).intersection_update(name.qualifiers)

    for source in named:
        word = sides[source]
        telling = [other for other in source.name.qualifiers if other not in training | shared[word]]
        sides[source] = "_".join(without_repeats([word, *telling]))
        # One side word alone is no split: train_labels.csv is often a whole table with a side column.
        if not has_other_sides or any(table.side or any(map(table.has, stated.sides)) for table in source.opened()):
            del sides[source]
    return sides


def _titles(choice: Choice) -> Texts:
    """Name each source's split. One with no name is in every split, as a single test set beside folds is."""
    titles = {}
    for position, version in enumerate(choice.versions, start=1):
        words = [word for word in words_in(stem_of(version[0].name.template)) if word in version[0].words]
        for family in version:
            others = [other for other in choice.read if other is not family]
            is_alone = len(choice.versions) == 1
            serves_all = is_alone or (not family.is_whole and family.roles.isdisjoint(roles_of(others)))
            prefix = [] if serves_all else [f"set {position}", *words]
            is_numbered = _holds_several_splits(family, choice)
            for source in family.sources:
                title = " ".join([*prefix, source.name.number] if is_numbered else prefix)
                if title:
                    titles[source] = title
    return titles


def _holds_several_splits(family: Family, choice: Choice) -> bool:
    """Numbers after the word fold make splits. Other numbers do if the first two sets of files have the same rows."""
    name = family.name
    has_a_side_each = family.has_named_sides or (family.side_columns and f"{family.side_columns[0]}=" in name.template)
    if (name.fold and has_a_side_each) or family.is_stated:
        return bool(name.draw)
    is_one_series = len({source.name.series for source in family.sources}) == 1
    is_numbered = len({source.name.number for source in family.sources}) > 1
    could_be_splits = is_one_series and is_numbered and (family.has_named_sides or family.side_columns)
    if not (could_be_splits and family.parts) or family.has_own_sides:
        return False
    first, second, *_ = map(family.only, by_number(family.parts))
    least, found = sorted([match(first, [second]), match(second, [first])])
    are_the_same_rows = found.is_most_rows and least.share >= NEARLY_ALL
    if are_the_same_rows:
        return True
    is_drawn = bool(name.draw and has_a_side_each)
    share_most = found.share > 1 / 2
    change_sides = share_most and overlap(first, [second], on_same_side=True).share < found.share
    are_dealt_again = found.is_most_rows or change_sides
    if (is_drawn and not share_most) or (are_dealt_again and not is_drawn):
        choice.ask_if_splits(family)
    return is_drawn or are_dealt_again


def _all_sides_meet(titles: Texts, sides: Texts) -> bool:
    """Tell whether a split for each title would compare every two sides. For train=fold1.csv test=fold2.csv, no."""
    sides_of_title: dict[str | None, set[str]] = defaultdict(set)
    for source, side in sides.items():
        sides_of_title[titles.get(source)].add(side)
    in_every_split = sides_of_title.pop(None, set())
    splits = [own | in_every_split for own in sides_of_title.values()]
    return all(any(split.issuperset(pair) for split in splits) for pair in combinations(set(sides.values()), 2))


def _sets(sources: Sequence[Source], sides: Texts) -> Texts:
    """Give each source its `@set`. A side that only one set has gets none, which puts it in every split."""
    names = _set_names([_DOWN_TO_THE_SIDE.findall(source.name.template)[0] for source in sources])
    if len(set(names)) < 2:
        names = _set_names([source.name.template for source in sources])
    set_of = dict(zip(sources, names, strict=True))
    sets_of_side = Counter(side for side, _ in {(sides.get(source), name) for source, name in set_of.items()})
    return {source: name if sets_of_side[sides.get(source)] > 1 else "" for source, name in set_of.items()}


def _set_names(templates: Sequence[str]) -> list[str]:
    """Name each path by its tokens, less a long title that all share. The k of k=0 stays, since it reads well."""
    token_lists = [_TOKEN.findall(stem_of(template).lower()) for template in templates]
    common = set.intersection(*map(set, token_lists))
    untelling = {token for token in common if len(common) > 1 and not token.isdecimal()}
    return [" ".join(token for token in tokens if token not in untelling) or "main" for tokens in token_lists]
