"""Take the names of files that were found, rather than typed, out of a sentence."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count

from groupaudit.errors import AuditError
from groupaudit.filesystem import BucketError
from groupaudit.formats.storage.locations import walk
from groupaudit.model.names import USUAL_SIDES
from groupaudit.spec.paths import expand

_FOLDER = "<folder>"
_SOME_FILE = "<file>"
_SEPARATORS = "/" + os.sep
_FURTHER_PATH = rf"[{re.escape(_SEPARATORS)}]+[^\s:,'\"]*"


def file_number(number: int) -> str:
    """Give what is printed in place of a file's name."""
    return f"<file {number}>"


def redact_error(error: AuditError, typed_paths: Sequence[str]) -> AuditError:
    """Give the error without what it quotes from the data, and with numbers for the files that the user did not type.

    `typed_paths` has the files, folders and patterns as they were typed. An error can come before anything has been
    read, so they are listed again here.
    """
    numbers = map(file_number, count(1))
    stand_ins = {path: _FOLDER if holds_more else next(numbers) for path, holds_more in _list_again(typed_paths)}
    redacted = AuditError(*(hide_paths(text, stand_ins, typed_paths) for text in (error.cause, error.remedy)))
    redacted.commands = dict.fromkeys(error.commands, "")
    return redacted


def hide_paths(sentence: str, stand_ins: Mapping[str, str], typed_paths: Collection[str]) -> str:
    """Put each path's stand-in in its place, however the path is spelt. Typed paths stay.

    A path that goes on below any of these is hidden too, though it was never listed.
    """
    replacements: dict[str, str] = {}
    for path, stand_in in stand_ins.items():
        name = os.path.basename(path)
        if name in sentence or _escaped(name) in sentence:
            replacements |= dict.fromkeys(_spellings(path), stand_in)
    for path in typed_paths:
        trimmed = path.rstrip(_SEPARATORS)
        replacements |= {spelling: spelling for spelling in (trimmed, trimmed.removeprefix("./"))}
    present = sorted((path for path in replacements if path and path in sentence), key=len, reverse=True)
    if not present:
        return sentence

    def replacement(match: re.Match[str]) -> str:
        further = match["further"] or ""
        if further.strip(_SEPARATORS + "."):
            return _SOME_FILE
        return replacements[match["path"]] + further

    alternatives = "|".join(map(re.escape, present))
    return re.sub(rf"(?<!\w)(?P<path>{alternatives})(?!\w)(?P<further>{_FURTHER_PATH})?", replacement, sentence)


def _spellings(path: str) -> set[str]:
    """List the ways in which a message could spell a path. Without its extension, a bare name could be any word."""
    path = path.rstrip(_SEPARATORS)
    spellings = {path, path.removeprefix("./"), os.path.normpath(path), os.path.abspath(path)}
    name = os.path.basename(path)
    if "." in name:
        spellings.add(name)
    return (spellings | set(map(_escaped, spellings))) - USUAL_SIDES


def _escaped(text: str) -> str:
    """Spell text as an exception from a library would quote it."""
    return repr(text)[1:-1]


def _list_again(typed_paths: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Give every path that these lead to, as far as an audit could have come, and say whether it is a folder."""
    for path in chain(*map(expand, typed_paths)):
        yield path, os.path.isdir(path)
        with suppress(AuditError, BucketError):
            for folder, _, entries in walk(path, skipped=()):
                yield from ((folder + name, entries[name]) for name in sorted(entries))
