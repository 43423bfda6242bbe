"""The images, sounds and videos in a folder: the rows that they make, and the files that describe them."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from groupaudit.arrays.bridge import texts
from groupaudit.build.tables import MEDIA_SHAPE
from groupaudit.formats.table import ReadOptions, Table, id_list
from groupaudit.infer.listing import FoundFile, FoundFolder
from groupaudit.infer.neighbours import is_named_as_annotation, is_named_as_plot, lies_among_plots, names_a_part
from groupaudit.infer.path_words import is_numbered, side_word_in
from groupaudit.infer.vocabulary import role_of

_MOST_PLOTS_IN_A_FOLDER = 50
_FIELD_END = re.compile(r"[\s,|;]")


class Media:
    def __init__(self, files: Sequence[FoundFile]) -> None:
        self.files = files
        in_folder = Counter(file.folder.path for file in files)
        plot_folders = {folder for folder, file in _one_of_each_folder(files).items() if lies_among_plots(file)}
        self.plots = {
            file.path
            for file in files
            if file.folder.path in plot_folders
            or (in_folder[file.folder.path] <= _MOST_PLOTS_IN_A_FOLDER and is_named_as_plot(file))
        }
        self.examples = [file for file in files if file.path not in self.plots]
        """The files that are not plots."""
        self.are_sorted = any(file.folder.is_telling for file in self.examples)
        """True if examples lie in folders of sides or folds."""

    def as_rows(self) -> list[FoundFile]:
        """Give the files that are rows if no table is read. In a side's folder every file counts."""
        if not self.are_sorted:
            return list(self.files)
        return [
            file
            for file in self.files
            if file.path not in self.plots or (file.folder.is_telling and not lies_among_plots(file))
        ]

    def has_sidecar(self, file: FoundFile) -> bool:
        """Tell whether a file is named after one example. A list beside its plot, as train.txt or split.txt, is not."""
        if file.stem not in self._stems and file.stem.rpartition(".")[0] not in self._stems:
            return False
        if file.folder.is_side or is_named_as_annotation(file):
            return True
        return not names_a_part(file) and "split" not in file.stem.lower()

    def are_listed_in(self, file: FoundFile) -> bool:
        """Tell whether each line of a text names an example that lies in a folder of the text's own side."""
        stems = self._stems_by_role.get(_role([*file.folder.parts, file.name]))
        if not stems or not os.path.isfile(file.path):
            return False
        with open(file.path, encoding="utf-8-sig", errors="replace") as lines:
            return all(not stems.isdisjoint(_stems_named(line)) for line in map(str.strip, lines) if line)

    @cached_property
    def _stems(self) -> set[str]:
        return {file.stem for file in self.examples}

    @cached_property
    def _stems_by_role(self) -> dict[str | None, set[str]]:
        roles = {folder: _role(file.folder.parts) for folder, file in _one_of_each_folder(self.files).items()}
        stems: dict[str | None, set[str]] = defaultdict(set)
        for file in self.examples:
            if file.folder.is_side:
                stems[roles[file.folder.path]].add(file.stem)
        return stems


def _one_of_each_folder(files: Sequence[FoundFile]) -> dict[str, FoundFile]:
    return {file.folder.path: file for file in files}


def _role(names: Sequence[str]) -> str | None:
    return role_of(next(filter(None, map(side_word_in, reversed(names))), ""))


def _stems_named(line: str) -> list[str]:
    """Give the stems that a line could mean: it is a name or a path, or starts with one."""
    stems = []
    for path in (line, _FIELD_END.split(line, maxsplit=1)[0]):
        name = path.replace("\\", "/").rpartition("/")[2]
        stems += [name, name.removesuffix(".gz").rpartition(".")[0]]
    return stems


def media_tables(root: str, files: Sequence[FoundFile], options: ReadOptions) -> list[Table]:
    """Make one table for each folder whose name may give a side or a fold, and one for all other files."""
    by_folder: dict[FoundFolder, list[str]] = defaultdict(list)
    for file in files:
        by_folder[file.folder].append(file.path.replace(os.sep, "/"))
    by_telling_folder: dict[str, list[str]] = defaultdict(list)
    for folder, inside in by_folder.items():
        by_telling_folder[_deepest_telling_folder(root, folder)] += inside
    return [id_list(path, MEDIA_SHAPE, texts(inside), options) for path, inside in by_telling_folder.items()]


def _deepest_telling_folder(root: str, folder: FoundFolder) -> str:
    below = os.path.relpath(folder.path or os.curdir, root)
    parts = [] if below == os.curdir else below.split(os.sep)
    while parts and not (side_word_in(parts[-1]) or is_numbered(parts[-1]) or "=" in parts[-1]):
        parts.pop()
    return os.path.join(root, *parts, "")
