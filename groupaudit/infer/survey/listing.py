"""Sort the files of a folder by their names, to decide which are worth opening."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.formats import MEDIA_EXTENSIONS, extension
from groupaudit.infer.survey.sheets import Sheet
from groupaudit.infer.survey.side_names import role_in, side_name_of, without_shard_number
from groupaudit.model.names import natural_order

MASK_FOLDER = re.compile(r"(?i)(?<![a-z])(mask|label|annotation|gt|seg|segmentation|ground_?truth)s?")
_IMAGE_FOLDER = re.compile(r"(?i)(image|img|audio|wav|video)s?")
_NEVER_ROWS = {
    *("md", "rst", "pdf", "html", "htm", "tex", "bib", "doc", "docx", "svg", "eps", "cff", "log", "out", "err"),
    *("py", "pyc", "ipynb", "sh", "bat", "m", "r", "js", "c", "cpp", "h", "lua", "pl", "java", "so"),
    *("toml", "cfg", "ini", "conf", "lock", "xml", "ckpt", "safetensors", "onnx", "crc"),
}
_NOTES = re.compile(
    r"(?i)(readme|licen[cs]e|copying|notice|changelog|citation|makefile|dockerfile|requirements|_success)\b.*"
    r"|(dataset_infos?|dataset_dict|state)\.json"
)
_SHARD_EXTENSIONS = {"csv", "tsv", "parquet", "pq", "jsonl", "ndjson", "arrow", "feather"}
_CROWD = 30
"""With more files of one type than this below a side's folder, they are its shards or the sidecars of its rows."""
_MOST_NAMES_SAMPLED = 10_000


class Listing(NamedTuple):
    files: list[tuple[str, ...]]
    """The files that could hold rows, each with its fellow shards, the nearest to the top first."""
    media: list[Sheet]
    """The folders of media that are named for a side."""


def sort_files(paths: Sequence[str], root: str) -> Listing:
    """The paths all begin with `root`, whose own name says nothing."""
    by_folder: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        by_folder[path.rpartition(os.sep)[0]].append(path)

    media: dict[str, list[str]] = defaultdict(list)
    by_side_and_type: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for folder, inside in by_folder.items():
        side_folder = _side_folder(folder, root)
        for path in inside:
            ending = extension(path)
            if ending in MEDIA_EXTENSIONS:
                if side_folder is not None:
                    media[side_folder].append(path)
            elif ending not in _NEVER_ROWS:
                by_side_and_type[side_folder, ending].append(path)

    files = []
    for (side_folder, ending), alike in by_side_and_type.items():
        if side_folder is None or len(alike) <= _CROWD:
            files += _by_shard([path for path in alike if not _NOTES.fullmatch(os.path.basename(path))])
        elif ending in _SHARD_EXTENSIONS:
            files.append(tuple(alike))
    files.sort(key=lambda shards: (shards[0].count(os.sep), natural_order(shards[0])))
    return Listing(files, [_media_sheet(folder, inside) for folder, inside in media.items()])


def _side_folder(folder: str, root: str) -> str | None:
    """Give the deepest folder on the way that is named for a side, or the folder of images or masks inside that."""
    names = os.path.join(folder, "").removeprefix(root).split(os.sep)[:-1]
    depths = [depth for depth, name in enumerate(names, start=1) if role_in(name)]
    depths = depths or [depth for depth, name in enumerate(names, start=1) if side_name_of(name, shared=())]
    if not depths:
        return None
    depth = depths[-1]
    if depth < len(names) and (MASK_FOLDER.fullmatch(names[depth]) or _IMAGE_FOLDER.fullmatch(names[depth])):
        depth += 1
    return root + os.sep.join(names[:depth])


def _by_shard(paths: Sequence[str]) -> list[tuple[str, ...]]:
    shards: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        shards[without_shard_number(path)].append(path)
    return list(map(tuple, shards.values()))


def _media_sheet(folder: str, files: list[str]) -> Sheet:
    sample = files[:_MOST_NAMES_SAMPLED]
    return Sheet((folder,), "media", {"id": sample}, share=len(sample) / len(files))
