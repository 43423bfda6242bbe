"""Turn arguments into sources: files, folders of media and tables in memory, each with what its path says."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

from groupaudit.arrays.bridge import texts
from groupaudit.build.tables import MEDIA_SHAPE
from groupaudit.errors import AuditError
from groupaudit.formats.content import FileContent
from groupaudit.formats.extensions import NEVER_TEXT_EXTENSIONS, extension
from groupaudit.formats.readers import TABLE_EXTENSIONS, read_file
from groupaudit.formats.table import ReadOptions, Table, id_list
from groupaudit.formats.wide import is_wide, read_wide
from groupaudit.infer.files.fields import Read, find_fields
from groupaudit.infer.files.listing import CROWD, Folder, expand, fixed_folder, is_set_aside, walk
from groupaudit.infer.files.locations import refuse_database, refuse_url
from groupaudit.infer.files.partitions import add_partitions
from groupaudit.infer.files.path_names import Strength, mention_in, parse_path
from groupaudit.infer.words import ANNOTATION_WORDS, NOTE_WORDS, side_words, words_in
from groupaudit.model.names import Role
from groupaudit.spec.audit import AuditSpec, ManifestArgument

_LARGEST_NEIGHBOUR = 32 << 20
"""A larger file that can only be read whole is not opened just to see what it is."""


class Source:
    """One file, the media of one folder, or a table in memory. It is opened when it is first needed."""

    def __init__(self, path: str, read: Read, options: ReadOptions, *, side: str | None, is_typed: bool) -> None:
        self.path = path
        self.options = options
        self.stated_side = side
        self.is_typed = is_typed
        """True if an argument or a pattern names it, so that it is never passed over."""
        self.media: list[str] = []
        self.name = parse_path([""])
        self.error: AuditError | None = None
        """Why it could not be read, once that has been tried."""
        self._read = read
        self._tables: dict[ReadOptions, list[Table]] = {}

    def tables(self, options: ReadOptions) -> list[Table]:
        """Read it with the options of a command. Only its encoding stays its own."""
        options = options._replace(encoding=self.options.encoding)
        if self.error and not options.columns:
            raise self.error
        if options not in self._tables:
            self._tables[options] = self._read(options)
        return self._tables[options]

    @cached_property
    def opened(self) -> list[Table]:
        """What it holds if no option names its columns. This is empty if it cannot be read so."""
        try:
            return self.tables(self.options._replace(columns=()))
        except AuditError as error:
            self.error = error
            return []

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The names for `--columns`, if it needs that."""
        if self.media or not os.path.isfile(self.path):
            return ()
        return find_fields(self.path, self._read, self.options._replace(columns=()), self.opened)

    def with_fields(self, fields: tuple[str, ...]) -> list[Table]:
        if not fields:
            return self.opened
        with suppress(AuditError):
            return self.tables(self.options._replace(columns=fields))
        return []

    @property
    def is_costly(self) -> bool:
        is_read_whole = extension(self.path) not in TABLE_EXTENSIONS - {"json", "xlsx", "npy"}
        return is_read_whole and os.path.isfile(self.path) and os.path.getsize(self.path) > _LARGEST_NEIGHBOUR


class Listing:
    """The sources that some arguments name, and the files among them that are left out by name."""

    def __init__(self, arguments: Sequence[ManifestArgument], spec: AuditSpec, options: ReadOptions) -> None:
        self.sources: dict[tuple[object, str | None], Source] = {}
        self.left_out: list[str] = []
        self._spec = spec
        self._options = options
        self._encodings = {os.path.realpath(path): name for path, name in spec.inputs.file_encodings.items()}
        self._reports = {os.path.realpath(path) for _, path in spec.reports}

        paths = [(path, side) for data, side in arguments if isinstance(data, str) for path in expand(data)]
        places = [_names_in(fixed_folder(data)) for data, _ in arguments if isinstance(data, str)]
        self._above_all = os.path.commonprefix(places)  # noqa: RUF071  # lists of names, not text
        self._top = len(self._above_all)
        if len(paths) == 1 and (spec.sides.rest or not os.path.isdir(paths[0][0])):
            self._top -= 1  # Alone, test/list.txt is still named for its side.

        for number, (data, side) in enumerate(arguments, start=1):
            if isinstance(data, str):
                self._add_argument(data, side)
            else:
                title = f"<{side or ('data' if len(arguments) == 1 else f'data {number}')}>"
                read = partial(_read_object, data, title)
                self.sources[number, side] = Source(title, read, options, side=side, is_typed=True)
        self._drop_what_is_named_twice()
        self._parse_paths()

    def _add_argument(self, data: str, side: str | None) -> None:
        refuse_url(data)
        for path in expand(data):
            if os.path.isdir(path):
                self._add_folders(list(walk(path)), side)
            else:
                self._add_file(path, side, is_typed=True)

    def _add_file(self, path: str, side: str | None, *, is_typed: bool) -> None:
        if self._reports and os.path.realpath(path) in self._reports:
            return
        if is_set_aside(path, self._spec.inputs.set_aside):
            self.left_out.append(path)
            return
        options = self._options
        if self._encodings:
            options = options._replace(encoding=self._encodings.get(os.path.realpath(path), options.encoding))
        read = partial(_read_file, path, cache(FileContent), self._above_all)  # A pipe can be opened only once.
        self._add(Source(path, read, options, side=side, is_typed=is_typed))

    def _add(self, source: Source) -> Source:
        place = (os.path.abspath(source.path), source.path.endswith(os.sep))
        known = self.sources.setdefault((place, source.stated_side), source)
        known.is_typed |= source.is_typed
        return known

    def _add_folders(self, folders: Sequence[Folder], side: str | None) -> None:
        """A file with the name of an example of its own side describes that example, as a label's file does."""
        examples: dict[Role | None, set[str]] = defaultdict(set)
        roles = [parse_path(self._below_top(os.path.join(folder.path, ""))).side.role for folder in folders]
        if any(folder.files for folder in folders):
            for folder, role in zip(folders, roles, strict=True):
                examples[role].update(name.partition(".")[0] for name in folder.media)

        for folder, role in zip(folders, roles, strict=True):
            self.left_out += [folder.path + name for name in folder.notes]
            crowds = Counter(map(extension, folder.files))
            media = list(folder.media)
            for name in folder.files:
                ending = extension(name)
                is_of_an_example = name.partition(".")[0] in examples[role] and ending not in ("csv", "parquet")
                if is_of_an_example and (role or not (side_words(name) or "split" in name)):
                    self.left_out.append(folder.path + name)
                elif crowds[ending] > CROWD and ending in NEVER_TEXT_EXTENSIONS:
                    media.append(name)
                else:
                    self._add_file(folder.path + name, side, is_typed=False)
            self._add_media(folder.path, media, side, root=folders[0].path)
            if folder.is_empty and role and NOTE_WORDS.isdisjoint(words_in(folder.path)):
                self._add_file(folder.path, side, is_typed=False)  # A side's folder with nothing in it cannot be read.

    def _add_media(self, folder: str, names: Sequence[str], side: str | None, *, root: str) -> None:
        """Gather media under the deepest folder that says something of them."""
        below = folder.removeprefix(root).split(os.sep)[:-1]
        while len(below) > (0 if side else 1) and not _is_telling(below[-1]):
            below.pop()
        path = root + "".join(name + os.sep for name in below) or os.curdir + os.sep
        files = [folder + name for name in names if not is_set_aside(folder + name, self._spec.inputs.set_aside)]
        if len(files) < len(names):
            self.left_out.append(folder + "*")
        if files:
            media: list[str] = []
            read = partial(_read_media, path, media, self._above_all)
            source = self._add(Source(path, read, self._options, side=side, is_typed=False))
            source.media = source.media or media
            source.media += files

    def _drop_what_is_named_twice(self) -> None:
        """What a folder holds and another argument names is read by that argument."""
        inputs = self._spec.inputs
        others = {os.path.abspath(data) for data, _ in (*inputs.members, *inputs.aliases) if isinstance(data, str)}
        stated = {place for place, side in self.sources if side is not None}
        for (place, side), source in list(self.sources.items()):
            is_only_a_table = os.path.abspath(source.path) in others and not source.is_typed and len(self.sources) > 1
            if (side is None and place in stated) or (is_only_a_table and not side_words(Path(source.path).name)):
                del self.sources[place, side]

    def _parse_paths(self) -> None:
        """A folder that holds train and other sides, as `evaluation_setup/` may, is no side itself."""
        names = {source: self._below_top(source.path) for source in self.sources.values()}
        roles_in_folder: dict[tuple[str, ...], set[Role | None]] = defaultdict(set)
        for own in names.values():
            for depth, name in enumerate(own):
                if mention_in(name).strength == Strength.SURE:
                    roles_in_folder[own[:depth]].add(mention_in(name).role)
        holders = {folder for folder, roles in roles_in_folder.items() if "train" in roles and len(roles) > 1}
        for holder in list(holders):  # So is one further up, unless another side stands beside it.
            holders.update(holder[:end] for end in range(1, len(holder)) if len(roles_in_folder[holder[: end - 1]]) < 2)
        for source, own in names.items():
            if os.path.exists(source.path) or source.media or not source.is_typed:
                source.name = parse_path(own, mute=[depth for depth in range(len(own)) if own[: depth + 1] in holders])

    def _below_top(self, path: str) -> tuple[str, ...]:
        """Give the names on a path that tell it from the other inputs. A folder's last name is empty."""
        is_folder = path.endswith(os.sep) or not path
        return (*_names_in(path)[self._top :], *([""] if is_folder else [])) or ("",)


def _names_in(path: str) -> list[str]:
    return os.path.abspath(path).split(os.sep)


def _is_telling(folder: str) -> bool:
    name = parse_path([folder, ""])
    return bool(name.side.role or name.draw or "=" in folder or ANNOTATION_WORDS.intersection(words_in(folder)))


def media_patterns(paths: Iterable[str]) -> list[str]:
    """List media briefly: many of one format in one folder become a pattern."""
    groups: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        groups[f"{path[: path.rfind(os.sep) + 1]}*.{path.rpartition('.')[2]}"].append(path)
    return [shown for pattern, group in groups.items() for shown in (group if len(group) <= 5 else [pattern])]


def _read_file(
    path: str, open_file: Callable[[str], FileContent], above_all: Collection[str], options: ReadOptions
) -> list[Table]:
    refuse_database(path)
    return _divided(add_partitions(read_file(path, options, open_file), options, above_all=above_all), options)


def _read_media(path: str, files: list[str], above_all: Collection[str], options: ReadOptions) -> list[Table]:
    ids = texts([file.replace(os.sep, "/") for file in files])
    return add_partitions([id_list(path, MEDIA_SHAPE, ids, options)], options, above_all=above_all)


def _read_object(data: object, title: str, options: ReadOptions) -> list[Table]:
    from groupaudit.formats.objects import read_object

    return _divided(read_object(data, options, title), options)


def _divided(tables: Sequence[Table], options: ReadOptions) -> list[Table]:
    """Make a table of each side of a manifest that has a column for each."""
    if options.columns_option != "--columns" or options.always_header:
        return list(tables)
    return [side for table in tables for side in (read_wide(table, options) if is_wide(table, options) else [table])]
