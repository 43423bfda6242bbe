"""The side that a path names, in the many spellings of published splits."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from groupaudit.infer.vocabulary import SIDE_WORDS
from groupaudit.model.names import Role

SLOT = "*"
"""This stands for the side in a template."""
TRAIN_AND_VAL = "trainval"

_WORD = re.compile(r"(?i:train[-_+]?(?:and[-_]?)?(?:val(?:id(?:ation)?)?|dev))(?![a-z])|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_OTHER_WORDS: dict[str, Role] = {
    **dict.fromkeys(["trn", TRAIN_AND_VAL], "train"),
    **dict.fromkeys(["devel", "develop", "development", "validate"], "val"),
    **dict.fromkeys(["tst", "heldout", "query", "gallery", "probe"], "test"),
}
_WEAK_WORDS: dict[str, Role] = {
    **dict.fromkeys(["tr", "base", "learn"], "train"),
    **dict.fromkeys(["va", "vl", "cv", "tune", "tuning"], "val"),
    **dict.fromkeys(["ts", "te", "tt", "novel"], "test"),
}
_GLUED = re.compile(r"(.*?)(train(?:val|ing)?|test(?:ing)?|val(?:id(?:ation)?)?|dev|eval)(.*)")
_USUAL_ENDING = re.compile(r"(set|list|data|split|file|id|idx|index|image|img|label|name|fold)s?")
_ROLES = {**SIDE_WORDS, **_OTHER_WORDS, **_WEAK_WORDS}
_SHARD = re.compile(r"\d+-of-\d+(-[0-9a-f]{8,})?|(?<![a-z])(part|shard|chunk)[-_.]?\d+[^/.]*")


class SideName(NamedTuple):
    word: str
    role: Role
    template: str
    """The path with a slot for the side. The files of one split tend to have the same."""
    is_weak: bool
    """True for a word such as `base`, which counts only if another file completes the split."""

    @property
    def side(self) -> str:
        return self.word if self.word in SIDE_WORDS else self.role


class _Mention(NamedTuple):
    word: str
    start: int
    end: int
    is_weak: bool

    @property
    def role(self) -> Role:
        return _ROLES[self.word]


def role_in(text: str) -> Role | None:
    """Give the role that a cell or a single name speaks of."""
    roles = {mention.role for mention in _mentions(text) if not mention.is_weak}
    return roles.pop() if len(roles) == 1 else None


def role_of_word(word: str) -> Role | None:
    return _ROLES.get(word.lower())


def without_shard_number(path: str) -> str:
    return _SHARD.sub("#", path)


def shared_folders(paths: Iterable[str]) -> set[str]:
    """Find the folders, such as `evaluation_setup`, that hold several sides and so are none themselves."""
    roles_inside: dict[str, set[Role | None]] = defaultdict(set)
    for path in paths:
        while path:
            path, name = os.path.split(path)
            roles_inside[path].add(role_in(name))
    return {folder for folder, roles in roles_inside.items() if "train" in roles and roles & {"val", "test"}}


def side_name_of(path: str, shared: Collection[str]) -> SideName | None:
    """Read a relative path. The name that is nearest to the file decides."""
    names = without_shard_number(path).split(os.sep)
    mentions = [
        [] if os.sep.join(names[:depth]) in shared else _mentions(name) for depth, name in enumerate(names, start=1)
    ]
    nearest_first = [own for own in reversed(mentions) if own]
    if not nearest_first:
        return None
    deciding = next((own for own in nearest_first if not own[0].is_weak), nearest_first[0])
    if len({mention.role for mention in deciding}) > 1:
        return None
    chosen = deciding[-1]
    slotted = [_with_slots(name, own, chosen.role) for name, own in zip(names, mentions, strict=True)]
    return SideName(chosen.word, chosen.role, os.sep.join(slotted), chosen.is_weak)


def _with_slots(name: str, mentions: list[_Mention], role: Role) -> str:
    for mention in reversed(mentions):
        if mention.role == role:
            name = name[: mention.start] + SLOT + name[mention.end :]
    return name


def _mentions(name: str) -> list[_Mention]:
    """List the side words in a name. The weak ones count only if there is no other."""
    found = list(filter(None, map(_mention, _WORD.finditer(name))))
    return [mention for mention in found if not mention.is_weak] or found[-1:]


def _mention(match: re.Match[str]) -> _Mention | None:
    word = match[0].lower()
    if word in _ROLES:
        return _Mention(word, match.start(), match.end(), is_weak=word in _WEAK_WORDS)
    if re.fullmatch(r"train.*(val|valid|validation|dev)", word):
        return _Mention(TRAIN_AND_VAL, match.start(), match.end(), is_weak=False)
    glued = _GLUED.fullmatch(word)
    if glued is None:
        return None
    before, side, after = glued.groups()
    is_usual = not before and _USUAL_ENDING.fullmatch(after) is not None
    if not is_usual and not side.startswith(("train", "test")):
        return None
    start = match.start() + len(before)
    return _Mention(side, start, start + len(side), is_weak=not is_usual)
