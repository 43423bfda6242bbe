"""Every word that means something in the name of a file, a column or a side."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from groupaudit.model.names import REMEMBERED_NAMES, Role, Strings, column_name

SIDE_WORDS: dict[str, Role] = {
    **dict.fromkeys(["train", "training", "trn"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "validate", "dev", "devel", "development"], "val"),
    **dict.fromkeys(["test", "testing", "tst", "eval", "evaluate", "evaluation", "holdout", "heldout"], "test"),
}
WEAK_SIDE_WORDS: dict[str, Role] = {
    **dict.fromkeys(["tr", "base", "learn"], "train"),
    **dict.fromkeys(["va", "vl", "cv", "tune", "tuning"], "val"),
    **dict.fromkeys(["ts", "te", "tt", "novel"], "test"),
}
"""These suggest a side only beside a word for another side, as u1.base does beside u1.test."""
TEST_PARTS = ("query", "gallery")
"""Retrieval looks the first up in the second, so they share identities and are one side."""
DRAW_WORDS = ("fold", "seed", "split", "repeat", "cv", "run", "trial")
"""Before a number, these name one of several splits."""

PEOPLE = (
    "speaker", "spk", "subject", "patient", "participant", "person", "user", "client", "customer", "account",
    "author", "writer", "case", "signer", "actor", "artist", "singer", "donor", "driver", "student",
)  # fmt: skip
SHORT_PEOPLE = {"sub": "subject", "subj": "subject", "pat": "patient", "pid": "person"}
_LIKELY_PEOPLE = (
    "identity", "individual", "volunteer", "performer", "talker", "reader", "player", "child", "infant",
    "composer", "usubj", "mrn", "reviewer",
)  # fmt: skip
_OFTEN_NO_PEOPLE = ("case", "account", "driver", "sub", "pat", "pid", "child", "identity")
_LIKELY_GROUPS = (
    "video", "scene", "location", "source", "document", "recording", "slide", "study", "series", "sequence",
    "cluster", "family", "scaffold", "smiles", "protein", "album", "song", "dialogue", "conversation", "animal",
)  # fmt: skip
PLACES = ("site", "center", "centre", "hospital")
KEYS = (*PEOPLE, "lesion", "device", *PLACES, "session", "group")
SIDES = ("split", "subset", "set", "partition")
FOLDS = ("fold", "kfold", "cvfold", "stratfold")
LABELS = ("label", "labels", "target", "class", "y", "diagnosis")
ROW_IDS = ("id", "rowid", "sample", "recording", "clip", "image", "img", "path", "filepath", "file", "filename")
QUANTITIES = {
    "age", "height", "weight", "width", "length", "size", "area", "volume", "diameter", "bmi", "price",
    "score", "count", "votes", "bytes", "duration", "seconds", "days", "months", "year", "years",
}  # fmt: skip
"""Words for what is measured or counted."""
_ATTRIBUTES = {
    *QUANTITIES, *LABELS,
    "category", "emotion", "sentiment", "dx", "diagnostic", "grade", "stage", "rating", "sex", "gender",
    "prediction", "pred", "prob", "probability",
    "sr", "index", "x", "xmin", "xmax", "ymin", "ymax",
    "time", "timestamp", "timestamps", "date", "starttime", "endtime", "start", "end",
}  # fmt: skip
"""Words for what describes a row, and does not identify anyone."""

_POSITIONS = ("frame", "slice", "patch", "tile", "take", "trial", "step", "segment", "turn", "role", "channel")
_AMOUNTS_AND_FLAGS = ("n", "num", "total", "is", "has", "same")
_ID_WORDS = ("id", "ids", "uid", "uuid", "identifier")
_SUFFIXES = {*_ID_WORDS, "name", "code", "no", "nr", "num", "nbr", "number", "key", "hash", "idx", "a", "b"}

YES = {"1", "true", "yes", "y"}
FLAGS = YES | {"0", "false", "no", "n"}

NOTE_WORDS = {
    "log", "logs", "history", "metrics", "result", "results", "stats", "statistics", "summary", "report",
    "loss", "predictions", "preds", "submission", "descriptor", "counts", "distribution", "dictionary",
    "config", "configs", "settings", "params", "hparams", "args", "requirements", "dockerfile", "docker",
    "classes", "vocab", "tokenizer", "mean", "std", "scaler", "model", "models", "weights", "checkpoint",
    "checkpoints", "ckpt", "best", "epoch", "wandb", "mlruns", "runs", "plots", "figures",
}  # fmt: skip
"""Words for what a run reads or writes, other than its data. A file with one in its path may still hold rows."""
ANNOTATION_WORDS = {"label", "labels", "annotation", "annotations", "mask", "masks", "gt", "seg", "trans"}
FILLER_WORDS = {"set", "list", "data", "dataset", "split", "file", "files", "id", "ids", "of"}
"""Words that tell no file from another."""
CONTENT_WORDS = ANNOTATION_WORDS | {
    "image", "images", "img", "imgs", "frames", "audio", "wav", "wavs", "clips", "video", "videos", "scans",
    "features", "feats", "embeddings",
}  # fmt: skip
"""Words for what a file or folder holds about the rows of a side."""

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ID_LIKE_SUFFIX = re.compile(r"(?:ids|uu?id|guid|idx|index|identifier|no|nr|nbr|num|number|code|key|hash|ref|mrn)$")


def joined_name(header: str) -> str:
    """Give a header in lower case, without whatever divides its words."""
    return re.sub(r"[\s_.-]", "", column_name(header))


def convention(header: str, names: Collection[str]) -> str | None:
    """Say which of `names` a header is, bare or with an id suffix: `Patient_ID` is `patient`.

    An identity may have any id-like suffix, as in `patient_nbr`. Other names may not: `image_num` is seldom a row id.
    """
    joined = joined_name(header)
    if joined == "driver":  # A `driver_id` is a person, but a `driver` is as often a gene or a piece of software.
        return None
    for name in (joined, joined.removesuffix("id")):
        if name in names:
            return name
    name = _ID_LIKE_SUFFIX.sub("", joined)
    return name if name in KEYS and name in names else None


def named_as(names: Collection[str], columns: Iterable[str]) -> list[str]:
    """Pick the columns that have one of these names by `convention`."""
    return [column for column in columns if convention(column, names)]


def is_key(column: str, names: Collection[str] = KEYS) -> bool:
    """Tell whether a column, or a field such as `meta.speaker_id`, has the conventional name of an identity."""
    return bool(convention(column, names) or convention(column.rpartition(".")[2], names))


def has_a_person(columns: Iterable[str]) -> bool:
    """Tell whether any column or field has the conventional name of a person."""
    return any(is_key(column, PEOPLE) for column in columns)


@lru_cache(REMEMBERED_NAMES)
def is_conventional(header: str) -> bool:
    return convention(header, KEYS + SIDES + FOLDS + LABELS + ROW_IDS) is not None


def words_in(text: str) -> list[str]:
    """Give the runs of letters in a text, in lower case. A capital after a small letter starts one, as in trainSet."""
    return _WORD.findall(_CAMEL_HUMP.sub(" ", text).lower())


@lru_cache(REMEMBERED_NAMES)
def side_words(text: str) -> Strings:
    """Give the side words in a text. Capitals may divide them, as in testSet, or lie within one, as in HoldOut."""
    whole_words = tuple(word for word in words_in(text.lower()) if word in SIDE_WORDS)
    divided_words = tuple(word for word in words_in(text) if word in SIDE_WORDS)
    return max(whole_words, divided_words, key=len)


def is_side_word(name: str) -> bool:
    """Tell whether a name is nothing but a side word, such as `Train`."""
    return column_name(name) in SIDE_WORDS


def role_of(name: str) -> Role | None:
    """Give the role of a side's name. A name with none, or with several such as `train_val`, has no role."""
    roles = {SIDE_WORDS[word] for word in side_words(name)}
    return roles.pop() if len(roles) == 1 else None


def telling_words(column: str) -> list[str]:
    """Give the words of a name, less those such as `id` that any identity may have."""
    return [word for word in words_in(column) if word not in _SUFFIXES]


def _noun(column: str) -> str:
    """Give the word that says what a column holds: `speaker` for `source_speaker_id` and for `SpeakerName`."""
    last = "".join(telling_words(column)[-1:])
    return last if last in SHORT_PEOPLE else last.removesuffix("id").removesuffix("name")


def noun_of(key: str) -> str:
    """Give the word for one identity of a key, as `patient` for `site/Patient_ID`, or nothing if none fits."""
    name = key.rpartition("/")[2]
    word = convention(name, KEYS) or " ".join(telling_words(name))
    word = {**SHORT_PEOPLE, "spk": "speaker"}.get(word, word)
    return word if re.fullmatch("[a-z]{3,30}[^sxy ]", word) or word in ("family", "study", "identity") else ""


def names_a_person(column: str) -> bool:
    """Accept `patient`, `source_speaker_id` and `id_user`, but not `patient_age` or `num_speaker`."""
    if describes_a_row(column.removeprefix("target")):  # a target is a label, but a target_speaker is a speaker
        return False
    return bool(convention(column, PEOPLE)) or _noun(column) in (*PEOPLE, *SHORT_PEOPLE, *_LIKELY_PEOPLE)


def surely_names_a_person(column: str) -> bool:
    return names_a_person(column) and _noun(column) not in _OFTEN_NO_PEOPLE


def is_named_like_an_identity(column: str) -> bool:
    """Accept more than `check` would take for a key unasked: `video`, `src_id` and `patient_name` too."""
    if describes_a_row(column):
        return names_a_person(column)
    return names_a_person(column) or column.endswith(_ID_WORDS) or _noun(column) in KEYS + _LIKELY_GROUPS


def describes_a_row(column: str) -> bool:
    """Tell whether a name is that of a label, a measurement, a role or a counter."""
    first, *others = words_in(column) or [""]
    is_amount = bool(others) and first in _AMOUNTS_AND_FLAGS
    is_position = first in _POSITIONS or _noun(column) in _POSITIONS
    return is_amount or is_position or not _ATTRIBUTES.isdisjoint([first, *others])
