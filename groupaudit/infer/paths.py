"""What the names of files and folders say about sides and folds."""

import os
from collections import defaultdict
from itertools import combinations
from pathlib import PurePath

from groupaudit.errors import AuditError
from groupaudit.infer.inputs import Frame, Source
from groupaudit.infer.vocabulary import fold_numbers, roles_in, side_words

SIDE, SPLIT, FOLD = "@side", "@split", "@fold"
_NAME_SIDES = (
    "Name each side, as in train=PATH test=PATH, or its column with --split. A membership table goes after -m."
)


def read_paths(manifest: Frame, *, split_given: bool, rest_given: bool) -> None:
    """Give each source the `@side`, `@split` and `@fold` that its structure, its argument or its path implies."""
    sources = manifest.sources
    parts = _telling_parts([source.table.path for source in sources])
    bare = [(source, own) for source, own in zip(sources, parts, strict=True) if _given_side(source) is None]
    for source in sources:
        if (side := _given_side(source)) is not None:
            source.made[SIDE] = side
        if source.table.split:
            source.made[SPLIT] = source.table.split

    if not split_given:
        telling = [next((part for part in reversed(own) if side_words(part)), "") for _, own in bare]
        words = {side_words(part)[0] for part in telling if len(roles_in(part)) == 1}
        mixed = bool(words) and any(len(roles_in(part)) > 1 for part in telling)
        if len(words) > 1 or mixed or (words and (rest_given or len(bare) < len(sources))):
            _name_sides(bare, telling)

    folds = ["_".join(number for part in own for number in fold_numbers(part)) for own in parts]
    loose = [(source, fold) for source, fold in zip(sources, folds, strict=True) if SPLIT not in source.made]
    if len({fold for _, fold in loose} - {""}) > 1:
        shared = len(os.path.dirname(os.path.commonprefix([source.table.path for source in sources])))  # noqa: RUF071
        sides = [
            str(source.made.get(SIDE, "".join(side_words(source.table.path[shared:])[-1:]))) for source, _ in loose
        ]
        _name_folds(loose, sides, named=manifest.has(SIDE))


def _name_folds(loose: list[tuple[Source, str]], sides: list[str], *, named: bool) -> None:
    """Numbers make a split each if the paths also say the sides, and are the folds of one split if they do not."""
    met = defaultdict[str, set[str]](set)
    for (_, fold), side in zip(loose, sides, strict=True):
        met[fold].add(side)
    everywhere = met.pop("", set())
    if named or (len(set(sides)) > 1 and all(sides)):
        # In train=fold1.csv test=fold2.csv they do neither, or those sides would never be compared.
        if all(any({a, b} <= own | everywhere for own in met.values()) for a, b in combinations(set(sides), 2)):
            for source, fold in loose:
                source.made.update({SPLIT: f"fold {fold}"} if fold else {})
        return
    for source, fold in loose:
        if not fold:
            raise AuditError(f"{source.table.path} has no fold in its name, while other files do", _NAME_SIDES)
        source.made[FOLD] = fold


def _given_side(source: Source) -> str | None:
    return source.table.side if source.named_side is None else source.named_side


def _telling_parts(paths: list[str]) -> list[list[str]]:
    """Each path less the folders that all share, which tell nothing apart, and less Hive partitions."""
    parts = [[*PurePath(os.path.abspath(path)).parts, *[""] * path.endswith(os.sep)] for path in paths]
    shared = len(os.path.commonprefix([own[:-1] for own in parts]))  # noqa: RUF071  # lists of parts, not text
    shared -= len(parts) == 1  # alone, test/list.txt is still named for its side
    return [[part for part in own[shared:-1] if "=" not in part] + own[-1:] for own in parts]


def _name_sides(bare: list[tuple[Source, list[str]]], telling: list[str]) -> None:
    worded_folders = {os.path.dirname(source.table.path) for source, own in bare if side_words(own[-1])}
    for (source, own), part in zip(bare, telling, strict=True):
        path = source.table.path
        # In a tree of media, a class such as test/train/ would pass for a side.
        if len(roles_in(" ".join(own) if path.endswith(os.sep) else part)) > 1:
            raise AuditError(f"{path} is named for two sides", _NAME_SIDES)
        if not part or (not side_words(own[-1]) and os.path.dirname(path) in worded_folders):
            raise AuditError(f"{path} has no side in its name, while other files do", _NAME_SIDES)
        source.made[SIDE] = side_words(part)[0]
