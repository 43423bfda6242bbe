"""The files that a folder stands for."""

from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.build.tables import Unread
from groupaudit.errors import AuditError
from groupaudit.formats import read_file, unreadable
from groupaudit.formats.table import Table
from groupaudit.infer.choosing import Choice, OptionsFor, choose
from groupaudit.infer.copies import find_copies
from groupaudit.infer.listing import list_folder
from groupaudit.infer.locations import refuse_database, refuse_part_of_logged_table
from groupaudit.infer.media import Media, media_tables
from groupaudit.infer.obstacles import ASK_INSPECT, MOST_NAMED
from groupaudit.infer.unread import COPY, explain_unread


class Opened(NamedTuple):
    tables: list[Table]
    unread: Sequence[Unread] = ()
    """Whatever else a folder holds."""
    obstacles: Sequence[AuditError] = ()
    """Why the files that could not be read could not."""


def read_folder(folder: str, options_for: OptionsFor, *, side: str | None, reports: Sequence[str]) -> Opened:
    """Read the tables and id lists below a folder. If it has media and no table, the media files are its rows.

    `side` is the name by which the whole folder is one side, if it is.
    """
    try:
        refuse_part_of_logged_table(folder)
        listing = list_folder(folder, side=side, reports=reports)
        media = Media([file for file in listing.files if file.is_media])
        choice = choose([file for file in listing.files if not file.is_media], media, options_for)
        choice = _without_copies(choice, options_for)
        unread = explain_unread(listing, media, choice)
    except OSError as error:
        raise unreadable(folder, error) from error
    if choice.media:
        return Opened(media_tables(folder, choice.media, options_for(folder)), unread)
    if not choice.tables:
        empty = AuditError(
            f"{folder} holds no table, id list or media file", f"Name the files themselves. {ASK_INSPECT}"
        )
        return Opened([], unread, [empty])
    return read_files([file.path for file in choice.tables], options_for)._replace(unread=unread)


def walk(folder: str) -> list[str]:
    """List every file below a folder, in order, less hidden ones. A table with a log is refused."""
    refuse_part_of_logged_table(folder)
    return [file.path for file in list_folder(folder, side=None, reports=()).files]


def read_files(paths: Sequence[str], options_for: OptionsFor) -> Opened:
    """Go on past a file that cannot be read, so that one run names them all."""
    tables = []
    obstacles: list[AuditError] = []
    for path in paths:
        if len(obstacles) > MOST_NAMED:
            break
        try:
            refuse_database(path)
            tables += read_file(path, options_for(path))
        except AuditError as error:
            obstacles.append(error)
    return Opened(tables, obstacles=obstacles)


def _without_copies(choice: Choice, options_for: OptionsFor) -> Choice:
    copies = find_copies(choice.tables, options_for)
    return choice._replace(
        tables=[file for file in choice.tables if file.path not in copies],
        reasons=choice.reasons | dict.fromkeys(copies, COPY),
    )
