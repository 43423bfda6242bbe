"""What lies beside a split and is no part of it, going by names: notes, scripts, logs, plots and the like."""

import os
import re

from groupaudit.infer.listing import FoundFile
from groupaudit.infer.path_words import side_hinted_by, side_word_in
from groupaudit.infer.vocabulary import fold_numbers, words_in

BOOKKEEPING = "bookkeeping"
NOTE = "a note"
PLOT = "a plot"
ANNOTATION = "an annotation"
RUN_FILE = "a script, log, setting or checkpoint"

_BOOKKEEPING_NAMES = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_.*|dataset_infos?\.json|Thumbs\.db|desktop\.ini|.*_\$folder\$"
)
_BOOKKEEPING_FOLDERS = {"_temporary", "_spark_metadata", "__MACOSX", "__pycache__"}
_SAVED_DATASET_NAMES = re.compile(r"state\.json|cache-[0-9a-f_]+(_of_[0-9]+)?\.arrow")
_NOTE_NAMES = re.compile(
    r"(readme|licen[cs]e|copying|copyright|notice|changelog|citation|contributing|requirements|"
    r"(md5|sha[0-9]*|check)sums?)(?![a-z]).*|notes?|todo|makefile|dockerfile",
    re.IGNORECASE,
)
_TOOL_NAMES = re.compile(r"(dockerfile|makefile)\..*|(docker-compose|environment)[._-].*\.ya?ml", re.IGNORECASE)
_NOTE_FORMATS = {"", "txt", "cff"}
_DOCUMENT_FORMATS = {"pdf", "doc", "docx", "html", "htm", "rtf"}
_REASON_FOR_FORMAT = {
    **dict.fromkeys([*_DOCUMENT_FORMATS, "md", "rst", "tex", "bib", "pptx"], NOTE),
    **dict.fromkeys(["svg", "eps"], PLOT),
    **dict.fromkeys(["crc", "md5", "sha256", "lock", "cache", "dvc"], BOOKKEEPING),
    **dict.fromkeys(["py", "pyc", "ipynb", "sh", "bat", "ps1", "r", "rmd", "m", "jl", "pl", "js", "sql"], RUN_FILE),
    **dict.fromkeys(["slurm", "sbatch", "toml", "cfg", "ini", "conf", "env", "log", "out", "err", "wandb"], RUN_FILE),
    **dict.fromkeys(["ckpt", "safetensors", "onnx", "keras", "tflite", "pb", "weights", "gguf"], RUN_FILE),
}

RUN_WORDS = {
    *("log", "logs", "history", "metrics", "result", "results", "stats", "statistics", "summary", "report", "loss"),
    *("predictions", "preds", "submission", "descriptor", "wandb", "tensorboard", "mlruns"),
    *("config", "configs", "configuration", "settings", "params", "hparams", "hyperparameters", "args", "requirements"),
    *("classes", "labelmap", "vocab", "tokenizer", "merges", "mean", "std", "scaler"),
    *("model", "weights", "checkpoint", "checkpoints", "ckpt", "best", "epoch", "optimizer"),
}
"""Words for what a run reads or writes, other than its data. A table with one in its name may still hold rows."""
_WEAK_RUN_WORDS = {"info", "schema", "dictionary", "description", "state", "categories", "names", "map", "mapping"}
"""These count only away from any side: test_names.txt is as likely a list of test cases."""
_RUN_NAMES = {"dataset.json", "labels.txt"}
_RUN_FOLDER_WORDS = {"log", "logs", "checkpoint", "checkpoints", "ckpt", "weights", "config", "configs"}
_RUN_FOLDER_WORDS |= {"models", "wandb", "tensorboard", "mlruns"}

_PICTURE_FORMATS = {"png", "jpg", "jpeg", "gif", "webp"}
_PLOT_FOLDERS = {"plot", "plots", "figures", "figs"}
_TRAINER_FOLDERS = {"runs", "wandb", "mlruns", "lightning_logs"}
"""Trainers draw their pictures below these, as YOLO does in runs/val/exp."""
_PLOT_WORDS = {
    *_PLOT_FOLDERS,
    *("figure", "fig", "chart", "curve", "curves", "hist", "histogram", "distribution", "confusion", "roc", "pr"),
    *("loss", "accuracy", "acc", "results", "metrics", "batch", "correlogram", "stats"),
    *("overview", "preview", "teaser", "banner", "logo", "examples", "samples", "screenshot"),
}

ANNOTATION_FORMATS = {"xml", "lab", "textgrid", "phn", "wrd", "rttm", "srt", "vtt", "xmp", "ann", "scp", "geojson"}
_ANNOTATION_WORDS = {"label", "labels", "annotation", "annotations", "gt", "boxes", "captions", "transcripts", "trans"}
_ALPHABETIC = re.compile(r"(?<!\S)[^\W\d_]{2,}[.,:;!?]?(?!\S)")
_OPENING_CHARACTERS = 4096


def harmless_by_name(file: FoundFile) -> str | None:
    """Say why a file cannot hold rows of a split, if its name alone shows that."""
    if _BOOKKEEPING_NAMES.fullmatch(file.name) or not _BOOKKEEPING_FOLDERS.isdisjoint(file.folder.parts):
        return BOOKKEEPING
    if file.name == "dataset_dict.json" or _is_kept_by_saved_dataset(file):
        return BOOKKEEPING
    if file.format in _NOTE_FORMATS and _NOTE_NAMES.fullmatch(file.stem) and not names_a_part(file):
        return NOTE
    if ".tfevents." in file.name or _TOOL_NAMES.fullmatch(file.name):
        return RUN_FILE
    if file.format in _DOCUMENT_FORMATS and file.folder.is_side and any(map(str.isdecimal, file.stem)):
        return None  # test/p12.pdf is more likely an example than a note
    return _REASON_FOR_FORMAT.get(file.format)


def _is_kept_by_saved_dataset(file: FoundFile) -> bool:
    """Hugging Face's `save_to_disk` writes these beside the rows."""
    return bool(_SAVED_DATASET_NAMES.fullmatch(file.name)) and os.path.exists(f"{file.folder.path}dataset_info.json")


def names_a_part(file: FoundFile) -> bool:
    """Tell whether a file's own name gives a side or a fold."""
    return bool(side_hinted_by(file.name) or fold_numbers(file.name))


def is_named_for_a_run(file: FoundFile) -> bool:
    words = words_in(file.stem)
    if not RUN_WORDS.isdisjoint(words):
        return True
    if file.name in _RUN_NAMES or not _WEAK_RUN_WORDS.isdisjoint(words):
        return not (names_a_part(file) or file.folder.is_side)
    return any(not _RUN_FOLDER_WORDS.isdisjoint(words_in(folder)) for folder in file.folder.parts)


def is_named_as_annotation(file: FoundFile) -> bool:
    names = [file.stem, *file.folder.parts]
    return any(not _ANNOTATION_WORDS.isdisjoint(words_in(name)) for name in names)


def lies_among_plots(file: FoundFile) -> bool:
    """A folder of plots lies above any side's: train/plots is a class."""
    for folder in file.folder.parts:
        if folder.lower() in _PLOT_FOLDERS or (folder in _TRAINER_FOLDERS and file.format in _PICTURE_FORMATS):
            return True
        if side_word_in(folder):
            break
    return False


def is_named_as_plot(file: FoundFile) -> bool:
    return file.format in _PICTURE_FORMATS and not _PLOT_WORDS.isdisjoint(words_in(file.stem))


def is_prose(path: str) -> bool:
    """Tell whether most lines of a text are sentences or log entries, as no list of ids does."""
    lines = [line for line in opening_of(path).splitlines() if line.strip()]
    wordy = [line for line in lines if len(line.split()) > 2 and len(_ALPHABETIC.findall(line)) > 1]
    return 2 * len(wordy) > len(lines)


def is_yolo_settings(file: FoundFile) -> bool:
    """Its `train` and `val` name folders, which may be given as lists."""
    return re.search(r"^(names|nc) *:", opening_of(file.path), re.MULTILINE) is not None


def opening_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as text:
            return text.read(_OPENING_CHARACTERS)
    except OSError:
        return ""
