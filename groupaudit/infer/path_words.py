"""What one name in a path says: a side, the number of a fold or a repeat, or nothing but which shard it is."""

import re
from functools import lru_cache

from groupaudit.formats import PACKED_EXTENSIONS, READABLE_EXTENSIONS
from groupaudit.infer.vocabulary import SIDE_WORDS, fold_numbers, roles_in, side_words, words_in
from groupaudit.model.names import Role

LIST_EXTENSIONS = {"txt", "list"}
WRAPPERS = {"gz", *PACKED_EXTENSIONS}
TEST_PARTS = ("query", "gallery")
"""Retrieval looks the first up in the second, so they share identities and are one side."""
MEDIA_WORDS = {
    *("image", "images", "img", "imgs", "frames", "masks", "labels", "annotations", "features"),
    *("audio", "wav", "wavs", "clips", "video", "videos", "scans", "data", "set", "files", "split"),
}
"""Words for what a side's folder holds, which make it no other side."""

_SHARD_WORDS = {"of", "part", "shard", "chunk", "batch", "fold"}
_SHARD_MARK = re.compile(
    r"""(?<![a-z0-9])(
        [0-9]+-of-[0-9]+
        | part-([rm]-)?[0-9]+
        | [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(-c[0-9]+)?  # a UUID, as Spark writes it
        | (?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{6,} | [a-f]{8,}  # a hash in hexadecimal
        | (?=[a-z0-9]{12})[a-z]*([0-9]+[a-z]+){2,}[0-9]*  # a hash in any letters
    )(?![a-z0-9])""",
    re.IGNORECASE | re.VERBOSE,
)
_SEED = re.compile(r"(?<![a-z])(seed)[-_= ]?([0-9]+)")
_REPEAT_FOLDER = re.compile(r"(?<![a-z])(seed|split|repeat|cv|fold(?==)|k(?==))[-_= ]?([0-9]+)")
_RUN_TOGETHER = re.compile(
    r"(?:(?:train|val|valid|validation|dev|test|eval){1,3})(?:set|data|dataset|list|ids|split|files|images|imgs)?s?"
)
_HELD_OUT = re.compile(r"(?<![a-z])h[eo]ld[-_ ]?out")
_DECATHLON_FOLDERS = {
    **dict.fromkeys(["imagesTr", "labelsTr"], "train"),
    **dict.fromkeys(["imagesTs", "labelsTs"], "test"),
}
_TOKEN = re.compile(r"[^\W_]+")
_MOST_NAMES_REMEMBERED = 4096


def stem_of(name: str) -> str:
    """Give a file's name without the extensions that only say its format. `u1.test` keeps its own."""
    stem, dot, ending = name.rpartition(".")
    if dot and ending.lower() in WRAPPERS:
        return stem_of(stem)
    if dot and (ending.lower() in READABLE_EXTENSIONS or ending.lower() in LIST_EXTENSIONS):
        return stem
    return name


@lru_cache(_MOST_NAMES_REMEMBERED)
def side_word_in(name: str) -> str:
    """Give the side word in a name, `test` for a query or a gallery, or else nothing."""
    words = side_words(name)
    if words:
        return words[0]
    return "test" if any(word in TEST_PARTS for word in words_in(name)) else ""


@lru_cache(_MOST_NAMES_REMEMBERED)
def side_hinted_by(name: str) -> str:
    """Give the side word that a name has or only suggests, as `valset`, `heldout` and `imagesTs` do.

    A hint is too weak to put rows on a side, but strong enough that its file is not passed over.
    """
    if side_word_in(name):
        return side_word_in(name)
    if _HELD_OUT.search(name.lower()):
        return "holdout"
    for word in filter(_RUN_TOGETHER.fullmatch, words_in(name)):
        if word.removesuffix("s") not in SIDE_WORDS:  # tests/ and evals/ hold code
            return max(filter(word.startswith, SIDE_WORDS), key=len)
    return _DECATHLON_FOLDERS.get(name, "")


@lru_cache(_MOST_NAMES_REMEMBERED)
def side_roles(name: str) -> frozenset[Role]:
    return frozenset(roles_in(name))


@lru_cache(_MOST_NAMES_REMEMBERED)
def other_words(name: str) -> tuple[str, ...]:
    """Give the words that could tell one side from another of the same side word: `seen` in `test_seen-01.csv`."""
    words = words_in(without_shard_marks(stem_of(name)))
    side_word = side_word_in(name)
    return tuple(word for word in words if word not in (side_word, *_SHARD_WORDS, *TEST_PARTS))


def without_shard_marks(name: str) -> str:
    return _SHARD_MARK.sub(" ", name)


def repeat_numbers(name: str, *, is_folder: bool) -> list[str]:
    """Give the numbers by which a name is one of several draws, each after its word: `seed 3` for `seed_03`."""
    pattern = _REPEAT_FOLDER if is_folder else _SEED
    return [f"{word} {int(number)}" for word, number in pattern.findall(name.lower())]


def is_numbered(folder: str) -> bool:
    return bool(fold_numbers(folder) or repeat_numbers(folder, is_folder=True))


def tokens_but_sides(name: str, also_without: frozenset[str] = frozenset()) -> list[str]:
    """Give the runs of letters and digits in a name that are left when its side and its shard are taken out."""
    dropped = also_without.union(SIDE_WORDS, TEST_PARTS)
    text = without_shard_marks(name).lower()
    for word in sorted(dropped.intersection(words_in(name)), key=len, reverse=True):
        # A side word may be run together with the next, as in trainSet.
        text = re.sub(word if word in SIDE_WORDS else rf"(?<![a-z]){re.escape(word)}(?![a-z])", " ", text)
    return _TOKEN.findall(text)
