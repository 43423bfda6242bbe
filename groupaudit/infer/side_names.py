"""Give each file the side that its path names."""

import os
from collections import defaultdict
from collections.abc import Sequence

from groupaudit.build.tables import SIDE
from groupaudit.errors import AuditError
from groupaudit.infer.named_files import NAME_THE_SIDES, NamedFile, count_shared
from groupaudit.infer.obstacles import obstacle, refuse
from groupaudit.infer.path_words import other_words, side_roles, side_word_in
from groupaudit.infer.vocabulary import SIDE_WORDS


def paths_name_sides(sideless: Sequence[NamedFile], *, has_other_sides: bool) -> bool:
    """One side word alone is no split: `train_labels.csv` is often a whole table with a side column."""
    words = {file.side_word for file in sideless if file.side_word and not _names_two_sides(file)}
    if len(words) != 1:
        return bool(words)
    return has_other_sides or any(map(_names_two_sides, sideless))


def name_sides(files: Sequence[NamedFile]) -> list[NamedFile]:
    """Give a side to every file that has none yet, or refuse."""
    sideless = [file for file in files if file.side is None]
    refuse(_unclear_names(sideless))
    training_words = {word for file in files if _is_training(file) for word in _words_of(file)}
    by_word: dict[str, list[NamedFile]] = defaultdict(list)
    for file, word in zip(sideless, _side_word_of_each(sideless), strict=True):
        by_word[word].append(file)
    sides: dict[str, str] = {}
    for word, alike in by_word.items():
        sides |= _tell_apart(word, alike, training_words)
    return [file.with_constant(SIDE, sides[file.path]) if file.side is None else file for file in files]


def _names_two_sides(file: NamedFile) -> bool:
    return len(side_roles(file.side_part)) > 1


def _is_training(file: NamedFile) -> bool:
    return side_roles(file.side or file.side_word) == {"train"}


def _words_of(file: NamedFile) -> list[str]:
    return [word for part in file.parts for word in other_words(part)]


def _unclear_names(files: Sequence[NamedFile]) -> list[AuditError]:
    folders_of_named_files = {os.path.dirname(file.path) for file in files if side_word_in(file.name)}
    shared = count_shared([file.parts[:-1] for file in files if file.side_part])
    twice_named = []
    contradicted = []
    unnamed = []
    for file in files:
        is_odd_one_out = not side_word_in(file.name) and os.path.dirname(file.path) in folders_of_named_files
        if not file.side_part or is_odd_one_out:
            unnamed.append(file.path)
        elif _names_two_sides(file):
            twice_named.append(file.path)
        elif any(SIDE_WORDS[file.side_word] not in roles for roles in map(side_roles, file.parts[shared:]) if roles):
            contradicted.append(file.path)
    return [
        *obstacle(twice_named, one="is named for two sides", several="are named for two sides", remedy=NAME_THE_SIDES),
        *obstacle(
            contradicted,
            one="is named for two sides: it lies in the folder of another",
            several="are named for two sides: each lies in the folder of another",
            remedy=NAME_THE_SIDES,
        ),
        *obstacle(
            unnamed,
            one="has no side in its name, while other files do",
            several="have no side in their names, while other files do",
            remedy=NAME_THE_SIDES,
        ),
    ]


def _side_word_of_each(files: Sequence[NamedFile]) -> list[str]:
    """A file's own word counts, unless it would pool two folders, as in test/test.csv and holdout/test.csv."""
    shared = count_shared([file.parts[:-1] for file in files])
    outer_words = [side_word_in(next(filter(side_roles, file.parts[shared:]), file.side_part)) for file in files]
    outer_words_of: dict[str, set[str]] = defaultdict(set)
    for file, outer_word in zip(files, outer_words, strict=True):
        outer_words_of[file.side_word].add(outer_word)
    words = []
    for file, outer_word in zip(files, outer_words, strict=True):
        pools_folders = len(outer_words_of[file.side_word]) > 1 and SIDE_WORDS[outer_word] == SIDE_WORDS[file.side_word]
        words.append(outer_word if pools_folders and not _is_training(file) else file.side_word)
    return words


def _tell_apart(side_word: str, files: Sequence[NamedFile], training_words: set[str]) -> dict[str, str]:
    """Name the side of each path. Held-out files that differ by a word that no train file has are separate sides."""
    words_of = {}
    for file in files:
        side_parts = filter(side_word_in, file.parts)
        words_of[file.path] = [word for part in side_parts for word in other_words(part)]
    untelling = training_words | set.intersection(*map(set, words_of.values()))
    return {
        path: "_".join(dict.fromkeys([side_word, *(word for word in words if word not in untelling)]))
        for path, words in words_of.items()
    }
