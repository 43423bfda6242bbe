"""Turn the arguments of a command into sources: list the folders, and leave out what can never hold rows."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, compress, starmap
from operator import not_

from groupaudit.columns.value_shapes import have_digits
from groupaudit.filesystem import is_file, is_folder
from groupaudit.formats.extensions import MEDIA_EXTENSIONS, NEVER_TEXT_EXTENSIONS, extension
from groupaudit.formats.readers import stem_of
from groupaudit.formats.storage.locations import refuse_part_of_logged_table, saved_shards, walk
from groupaudit.formats.table import ReadOptions
from groupaudit.infer.files.sources import PathName, Source, Strength, mention_in
from groupaudit.infer.words import ANNOTATION_WORDS, NOTE_WORDS, role_of, side_words, words_in
from groupaudit.model.names import Role, Strings
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.paths import Argument, expand, fixed_folder, is_set_aside

_NAME_OF_A_SPLIT = re.compile(r"(?i)split|fold[-_]?\d|^(part|shard)[-_.]?\d|\d-of-\d|\.(csv|parquet)(\.\w+)?$")
_ARRAY_EXTENSIONS = {"npy", "npz", *NEVER_TEXT_EXTENSIONS}
CROWD = 30
"""More like files than this are shards, or examples of a file each."""

_NEVER_ROWS = {
    "md", "rst", "tex", "bib", "pptx", "svg", "eps", "cff", "crc", "md5", "sha256", "lock", "cache", "bak",
    "py", "pyc", "ipynb", "sh", "bat", "ps1", "r", "rmd", "m", "jl", "pl", "js", "sql", "c", "cpp", "h", "lua",
    "slurm", "sbatch", "toml", "cfg", "ini", "conf", "env", "log", "out", "err", "wandb",
    "ckpt", "safetensors", "onnx", "keras", "tflite", "pb", "weights", "gguf",
}  # fmt: skip
_NOTES = re.compile(
    r"(?i:readme|licen[cs]e|copying|notice|changelog|citation|makefile|(md5|sha[0-9]*|check)sums?)\b.*"
    r"|_SUCCESS|_(common_)?metadata|_(started|committed)_.*|dataset_(infos?|dict)\.json"
    r"|spk2utt|Thumbs\.db|.*_\$folder\$|.*:Zone\.Identifier|.*\.tfevents\..*"
)
"""What people and libraries keep beside rows. Kaldi makes `spk2utt` out of `utt2spk`."""
_BOOKKEEPING_FOLDERS = {"_temporary", "_spark_metadata", "__MACOSX", "__pycache__"}


class _Folder:
    """One folder's own files, as media, as notes, and as those that could hold rows. `entries` has every name in it."""

    def __init__(self, path: str, files: Sequence[str], entries: Collection[str]) -> None:
        self.path = path
        self.is_empty = all(map(_NOTES.fullmatch, entries))
        """True if nothing is here that could explain the folder: no data, no script and no placeholder."""
        self._entries = entries
        shards = saved_shards(path) if "state.json" in entries else []
        self.files = [name for name in shards if name not in entries]  # Reading these will fail.
        is_bookkeeping = not _BOOKKEEPING_FOLDERS.isdisjoint(path.split(os.sep))
        is_media = [not is_bookkeeping and extension(name) in MEDIA_EXTENSIONS for name in files]
        self.media = list(compress(files, is_media))
        """These are sorted last, since a million names are read much faster in the order in which they were made."""
        self.notes = []
        """These alone are whole paths."""
        for name in sorted(compress(files, map(not_, is_media))):
            ending = extension(name)
            is_left_over = shards and ending in ("arrow", "json") and name not in shards
            is_pulled = ending == "dvc" and name.removesuffix(".dvc") in entries
            if is_bookkeeping or is_left_over or is_pulled or ending in _NEVER_ROWS or _NOTES.fullmatch(name):
                self.notes.append(path + name)
            else:
                self.files.append(name)
        self.arrays = [
            name for name in self.files if extension(name) in _ARRAY_EXTENSIONS and not _could_be_a_split(name)
        ]
        """The files that could be an example each."""

    def take_arrays_as_media(self) -> None:
        """Where arrays are an example each, a few numbered ones are too. Beside a side, they may be further sides."""
        examples = self.arrays
        if len(examples) <= CROWD:
            examples = [name for name in examples if have_digits([stem_of(name)])]
            if examples and any(map(side_words, self._entries)):
                return
        self.files = sorted(set(self.files).difference(examples))
        self.media += examples


class Listing:
    """The sources that some arguments name, and the files among them that are left out by name."""

    def __init__(self, arguments: Sequence[Argument], spec: AuditSpec, options: ReadOptions) -> None:
        self.sources: list[Source] = []
        self.left_out: list[str] = []
        self._set_aside = spec.set_aside
        self._options = options
        self._encodings = {os.path.realpath(path): name for path, name in spec.file_encodings.items()}
        self._reports = {os.path.realpath(path) for _, path in [*spec.reports, ("csv", spec.baseline)] if path}

        typed = [data for data, _ in arguments if isinstance(data, str)]
        tables = [path for path in spec.typed_paths if not side_words(os.path.basename(path))]
        paths_of = {data: expand(data) for data in typed + tables}
        named_elsewhere = set(map(os.path.abspath, chain(*paths_of.values())))
        self._above_all = os.path.commonprefix([_names_in(fixed_folder(data)) for data in typed])  # noqa: RUF071
        self._top = len(self._above_all)

        trees = _list_trees([path for data in typed for path in paths_of[data]], skipped=named_elsewhere)
        for number, (data, side) in enumerate(arguments, start=1):
            if not isinstance(data, str):
                title = side or ("data" if len(arguments) == 1 else f"data {number}")
                self.sources.append(Source(f"<{title}>", options, side, is_typed=True))
                self.sources[-1].data = data
                continue
            if "*" in data:
                refuse_part_of_logged_table(fixed_folder(data))
            for path in paths_of[data]:
                if path in trees:
                    self._add_folders(trees[path], side)
                else:
                    self._add(path, side, is_typed=True)

        files = [source for source in self.sources if source.data is None]
        self._parse_paths(files)
        is_one_side = len(typed) == 1 and (spec.sides.rest or is_file(typed[0]))
        if is_one_side and not any(source.name.role for source in files):
            self._top -= 1  # Alone, test/list.txt is still named for its side.
            self._parse_paths(files)

    def _add(self, path: str, side: str | None, *, is_typed: bool = False) -> Source:
        encoding = self._encodings and self._encodings.get(os.path.realpath(path))
        options = self._options._replace(encoding=encoding) if encoding else self._options
        source = Source(path, options, side, is_typed=is_typed)
        if is_set_aside(path, self._set_aside):
            self.left_out.append(path)
        elif not self._reports or os.path.realpath(path) not in self._reports:
            self.sources.append(source)
        return source

    def _add_folders(self, folders: Sequence[_Folder], side: str | None) -> None:
        """A file with the name of an example of its own side describes that example, as a label's file does."""
        roles = {folder: PathName(self._below_top(folder.path)).role for folder in folders}
        examples: dict[Role | None, set[str]] = defaultdict(set)
        roles_of_files = {role for folder, role in roles.items() if folder.files}
        for folder, role in roles.items():
            if role in roles_of_files:
                examples[role].update(name.partition(".")[0] for name in folder.media)

        media: dict[str, list[str]] = defaultdict(list)
        for folder, role in roles.items():
            self.left_out += folder.notes
            for name in folder.files:
                if name.partition(".")[0] in examples[role] and not _could_be_a_split(name):
                    self.left_out.append(folder.path + name)
                else:
                    self._add(folder.path + name, side)
            if folder.is_empty and role and NOTE_WORDS.isdisjoint(words_in(folder.path)):
                self._add(folder.path, side)  # A side's folder with nothing in it cannot be read.
            start = folder.path.replace(os.sep, "/")
            media[_telling_folder(folder.path, root=folders[0].path)] += sorted(map(start.__add__, folder.media))

        for path, files in media.items():
            kept = [file for file in files if not is_set_aside(file, self._set_aside)] if self._set_aside else files
            if kept:
                self._add(path, side).media = kept
            if len(kept) < len(files):
                self.left_out.append(path + "*")

    def _parse_paths(self, sources: Sequence[Source]) -> None:
        """A folder that holds train and other sides, as `evaluation_setup/` may, is no side itself."""
        names = {source: self._below_top(source.path) for source in sources}
        roles_in_folder: dict[Strings, set[Role | None]] = defaultdict(set)
        for own in names.values():
            for depth, mention in enumerate(map(mention_in, own)):
                if mention.strength == Strength.SURE:
                    roles_in_folder[own[:depth]].add(mention.role)
        holders = {folder for folder, roles in roles_in_folder.items() if "train" in roles and len(roles) > 1}
        for holder in list(holders):  # So is one further up, unless another side stands beside it.
            holders.update(holder[:end] for end in range(1, len(holder)) if len(roles_in_folder[holder[: end - 1]]) < 2)

        for source, own in names.items():
            source.name = PathName(own, holders)
            source.partitions = list(filter(self._is_partition, source.folder.split(os.sep)))

    def _is_partition(self, folder: str) -> bool:
        """One above all the inputs, such as /home/user=ann, counts only if it is a side or an option names it."""
        name, equals, text = folder.partition("=")
        is_meant = folder not in self._above_all or self._options.mentions(name) or role_of(text)
        return bool(name and equals and is_meant)

    def _below_top(self, path: str) -> Strings:
        """Give the names on a path that tell it from the other inputs. A folder's last name is empty."""
        folder, name = os.path.split(path)
        return (*_names_in(folder)[self._top :], name)


def _could_be_a_split(name: str) -> bool:
    return bool(side_words(name) or _NAME_OF_A_SPLIT.search(name))


def _list_trees(paths: Iterable[str], *, skipped: Collection[str]) -> dict[str, list[_Folder]]:
    """List the paths that are folders. If together they hold many arrays, those are an example each."""
    trees = {path: list(starmap(_Folder, walk(path, skipped=skipped))) for path in filter(is_folder, paths)}
    folders = list(chain(*trees.values()))
    if sum(len(folder.arrays) for folder in folders) > CROWD:
        for folder in folders:
            folder.take_arrays_as_media()
    return trees


def _names_in(path: str) -> list[str]:
    return os.path.abspath(path).rstrip(os.sep).split(os.sep)


def _telling_folder(folder: str, *, root: str) -> str:
    """Give the deepest folder on the way whose name says something of the media below it, or else the first."""
    below = folder.removeprefix(root).split(os.sep)[:-1]
    while len(below) > 1:
        name = PathName([below[-1], ""])
        is_annotation = set() < set(words_in(below[-1])) <= ANNOTATION_WORDS
        if name.role or name.draw or "=" in below[-1] or is_annotation:
            break
        below.pop()
    return os.path.join(root, *below, "") or os.curdir + os.sep
