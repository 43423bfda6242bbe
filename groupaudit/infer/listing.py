"""List all that lies below a folder."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats import MEDIA_EXTENSIONS
from groupaudit.infer.locations import refuse_logged_table
from groupaudit.infer.path_words import WRAPPERS, is_numbered, side_word_in

_HIDDEN_PREFIXES = (".", "~$")
_PACKED_ENDINGS = tuple(f".{wrapper}" for wrapper in WRAPPERS - {"gz"})
_PLACEHOLDERS = {".gitkeep", ".keep"}
_LOG_FOLDERS = {"_delta_log", "metadata", ".hoodie"}


class FoundFolder(NamedTuple):
    path: str
    """The path as it is shown, which ends with a separator unless it is the empty one of the working folder."""
    parts: tuple[str, ...]
    """Its names below the given folder. If that one is a side, the side's name comes first."""
    is_side: bool
    """True if one of those names has a side word."""
    is_telling: bool
    """True if one of those names gives a side, a fold, a repeat or a partition."""

    def child(self, name: str) -> "FoundFolder":
        is_side = self.is_side or bool(side_word_in(name))
        is_telling = self.is_telling or is_side or "=" in name or is_numbered(name)
        return FoundFolder(f"{self.path}{name}{os.sep}", (*self.parts, name), is_side, is_telling)


class FoundFile(NamedTuple):
    """A file, or a link that leads nowhere."""

    path: str
    name: str
    stem: str
    """The name without its format."""
    format: str
    """The extension in lower case. That of `a.csv.gz` is `csv`, and that of `a.zip` is `zip`."""
    folder: FoundFolder
    is_media: bool


class Listing(NamedTuple):
    folders: list[FoundFolder]
    files: list[FoundFile]


def list_folder(folder: str, *, side: str | None, reports: Sequence[str]) -> Listing:
    """List everything below, in order, less hidden files and this run's reports. Links are followed."""
    path = os.path.join(folder, "").removeprefix("./")
    is_side = side is not None
    root = FoundFolder(path, () if side is None else (side,), is_side=is_side, is_telling=is_side)
    listing = Listing(folders=[], files=[])
    _add_all_below(root, listing, above=())
    if not reports:
        return listing
    kept = set(without_reports((file.path for file in listing.files), reports))
    return listing._replace(files=[file for file in listing.files if file.path in kept])


def without_reports(files: Iterable[str], reports: Sequence[str]) -> list[str]:
    """Leave out the files to which this run writes its reports. Those are known not to hold data."""
    real_paths = set(map(os.path.realpath, reports))
    names = tuple(map(os.path.basename, [*reports, *real_paths]))
    return [file for file in files if not (file.endswith(names) and os.path.realpath(file) in real_paths)]


def fixed_folder(path: str) -> str:
    """Give the folder that a path names or lies in. For a pattern, that is the one before its first `*`."""
    if os.path.isdir(path):
        return path
    if not os.path.exists(path):
        path = path.partition("*")[0]
    return os.path.dirname(path) or os.curdir


def _add_all_below(folder: FoundFolder, listing: Listing, above: tuple[str, ...]) -> None:
    location = folder.path or os.curdir
    real_path = os.path.realpath(location)
    if real_path in above:
        raise AuditError(f"{location.rstrip(os.sep)} links back to a folder above it")
    with os.scandir(location) as entries:
        is_folder = {entry.name: entry.is_dir() for entry in entries}
    is_kept_empty = bool(is_folder) and _PLACEHOLDERS.issuperset(is_folder)
    if above and not is_kept_empty:
        listing.folders.append(folder)
    if not _LOG_FOLDERS.isdisjoint(is_folder):
        refuse_logged_table(location, shown=location.rstrip(os.sep))
    for name in sorted(is_folder):
        if name.startswith(_HIDDEN_PREFIXES):
            continue
        if is_folder[name]:
            _add_all_below(folder.child(name), listing, (*above, real_path))
        else:
            stem, format = _stem_and_format(name)
            is_media = format in MEDIA_EXTENSIONS and not name.endswith(_PACKED_ENDINGS)
            listing.files.append(FoundFile(folder.path + name, name, stem, format, folder, is_media))


def _stem_and_format(name: str) -> tuple[str, str]:
    stem, dot, ending = name.rpartition(".")
    if not dot:
        return name, ""
    ending = ending.lower()
    if ending in WRAPPERS:
        inner_stem, inner_format = _stem_and_format(stem)
        if inner_format.isalnum() and not inner_format.isdecimal() and not side_word_in(inner_format):
            return inner_stem, inner_format
    return stem, ending
