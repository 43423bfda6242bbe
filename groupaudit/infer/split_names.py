"""Give each file the split or the fold that its path names."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from groupaudit.build.tables import FOLD, SET, SPLIT
from groupaudit.infer.named_files import NAME_THE_SIDES, NamedFile
from groupaudit.infer.obstacles import obstacle, refuse
from groupaudit.infer.path_words import repeat_numbers, stem_of, tokens_but_sides
from groupaudit.infer.vocabulary import fold_numbers, side_words, words_in
from groupaudit.spec.audit import StatedSides

_PLAIN_SET = "main"
"""The name of the set whose paths say nothing but the sides."""


def name_splits(files: Sequence[NamedFile], stated: StatedSides) -> list[NamedFile]:
    """Numbers make a split each if the paths also say the sides, and are the folds of one split if they do not."""
    # Where the options say what the splits or folds are, only the word fold is still read.
    reads_repeats = all(file.side is not None for file in files) and not stated.per and not stated.fold
    titles = [_title(file, reads_repeats=reads_repeats) for file in files]
    if len(set(filter(None, titles))) < 2:
        return list(files)

    sides_of_title = _sides_by_title(files, titles)
    sides = set().union(*sides_of_title.values())
    has_sides = any(file.side is not None for file in files) or (len(sides) > 1 and "" not in sides)
    numbered = [file for file, title in zip(files, titles, strict=True) if title]
    if not has_sides:
        unnumbered = [file.path for file in files if not file.fold and SPLIT not in file.source.made]
        refuse(
            obstacle(
                unnumbered,
                one="has no fold in its name, while other files do",
                several="have no fold in their names, while other files do",
                remedy=NAME_THE_SIDES,
            )
        )
    if not has_sides or _are_folds_of_one_side(numbered, stated):
        return _with_column(FOLD, files, [title and file.fold for file, title in zip(files, titles, strict=True)])
    if not _all_sides_meet(sides_of_title):
        return list(files)
    return _with_column(SPLIT, files, titles)


def name_sets(files: Sequence[NamedFile]) -> list[NamedFile]:
    """Give each file its `@set`. A side that only one set has gets none, which puts it in every split."""
    sets = find_sets(files)
    sets_of_side: dict[str | None, set[str]] = defaultdict(set)
    for file, name in zip(files, sets, strict=True):
        sets_of_side[file.side].add(name)
    return [
        file.with_constant(SET, name if len(sets_of_side[file.side]) > 1 else "")
        for file, name in zip(files, sets, strict=True)
    ]


def find_sets(files: Sequence[NamedFile]) -> list[str]:
    """Name each file's set: the files whose paths differ only in the side, and in what lies below its folder.

    If that makes one set of all, the whole paths count, as in train/v1.csv and test/v1.csv.
    """
    outer = outer_sets(files)
    if len(set(outer)) > 1:
        return outer
    return _set_names([_tokens(file, [*file.folders, stem_of(file.name)]) for file in files])


def outer_sets(files: Sequence[NamedFile]) -> list[str]:
    """Name each file's set by its path down to the name that gives its side, or without one by its folders."""
    token_lists = []
    for file in files:
        parts = [*file.folders, stem_of(file.name)]
        depth = len(file.folders)
        if file.side is not None and file.side_part == file.name:
            depth += 1
        elif file.side is not None and file.side_part:
            depth = file.folders.index(file.side_part) + 1
        token_lists.append(_tokens(file, parts[:depth]))
    return _set_names(token_lists)


def _tokens(file: NamedFile, parts: Sequence[str]) -> list[str]:
    """Divide the parts of a path, less what the file's side and split already say."""
    side = frozenset(words_in(file.side or ""))
    tokens = [token for part in parts for token in tokens_but_sides(part, side)]
    if SPLIT in file.source.made and file.fold:
        return _without_fold_numbers(tokens)
    return tokens


def _without_fold_numbers(tokens: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for token in tokens:
        if kept and token.isdecimal() and fold_numbers(kept[-1] + token):
            kept.pop()
        elif not fold_numbers(token):
            kept.append(token)
    return kept


def _set_names(token_lists: Sequence[list[str]]) -> list[str]:
    common = set.intersection(*map(set, token_lists))
    has_few_tokens = len(common) <= 1  # the k of k=0 reads well, and a long title does not
    names = []
    for tokens in token_lists:
        telling = [token for token in tokens if has_few_tokens or token not in common or token.isdecimal()]
        names.append(" ".join(telling) or _PLAIN_SET)
    return names


def _title(file: NamedFile, *, reads_repeats: bool) -> str:
    """Give the numbers in a file's path, as in `seed 1 fold 3`. A file that holds its own split has none."""
    if SPLIT in file.source.made:
        return ""
    numbers = []
    if reads_repeats:
        numbers += [number for folder in file.folders for number in repeat_numbers(folder, is_folder=True)]
        numbers += repeat_numbers(file.name, is_folder=False)
    if file.fold:
        numbers.append(f"fold {file.fold}")
    return " ".join(dict.fromkeys(numbers))


def _sides_by_title(files: Sequence[NamedFile], titles: Sequence[str]) -> dict[str, set[str]]:
    shared_folder = os.path.dirname(os.path.commonprefix([file.path for file in files]))  # noqa: RUF071
    sides: dict[str, set[str]] = defaultdict(set)
    for file, title in zip(files, titles, strict=True):
        if SPLIT not in file.source.made:
            sides[title].add(_side_in_path(file, shared_folder))
    return sides


def _side_in_path(file: NamedFile, shared_folder: str) -> str:
    if file.side is not None:
        return file.side
    words = side_words(file.path.removeprefix(shared_folder))
    return words[-1] if words else ""


def _are_folds_of_one_side(numbered: Sequence[NamedFile], stated: StatedSides) -> bool:
    """Tell whether the numbers only divide one side, as train/fold0.csv and train/fold1.csv do beside test.csv."""
    if stated.per or stated.rest is not None or any(file.source.stated_side is not None for file in numbered):
        return False
    are_only_folds = all(_title(file, reads_repeats=True) == f"fold {file.fold}" for file in numbered)
    sides = {file.side for file in numbered}
    return are_only_folds and len(sides) == 1 and None not in sides


def _all_sides_meet(sides_of_title: dict[str, set[str]]) -> bool:
    """Tell whether a split for each number would compare every two sides. For train=fold1.csv test=fold2.csv, no."""
    in_every_split = sides_of_title.get("", set())
    splits = [sides | in_every_split for title, sides in sides_of_title.items() if title]
    pairs = combinations(set().union(*splits), 2)
    return all(any(split.issuperset(pair) for split in splits) for pair in pairs)


def _with_column(column: str, files: Sequence[NamedFile], texts: Sequence[str]) -> list[NamedFile]:
    return [file.with_constant(column, text) if text else file for file, text in zip(files, texts, strict=True)]
