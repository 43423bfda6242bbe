"""Write what `inspect` found as a config file, under which plain `check` is the gate."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from groupaudit.commands.inspect_reading import Measured
from groupaudit.errors import AuditError
from groupaudit.output.files import refuse_overwrite, write_text
from groupaudit.spec.arguments import parse_aliases, parse_manifest, parse_members
from groupaudit.spec.options import CLAIM, IDENTITY, INPUT, SIDES, VERDICT, Settings
from groupaudit.spec.words import config_text

_WRITTEN = ("manifest", *INPUT, *SIDES, *CLAIM, *IDENTITY, *VERDICT, "lock", "report", "redact")

Move = Callable[[str], str]
"""Respells a path that starts at the working folder, so that it starts at the config file."""


def write_config(path: str, readings: Sequence[Measured], *, inputs: Sequence[str], force: bool) -> None:
    if os.path.basename(path) == "pyproject.toml" or not path.endswith(".toml"):
        raise AuditError(f"{path} is no place for a config file of its own", "Write -o groupaudit.toml.")
    settings = readings[0].settings
    if settings is None:
        raise AuditError("Nothing looks like an identity, so there is no gate to write", "Name one with --key.")
    # The config in force may be replaced, since the new one keeps its settings.
    refuse_overwrite(path, [read for read in inputs if read != settings.config_in_force], force)
    folder = os.path.dirname(os.path.abspath(path))

    def move(typed: str) -> str:
        return typed if os.path.isabs(typed) else os.path.relpath(typed, os.path.realpath(folder))

    write_text(path, config_text(_moved(settings, move), _WRITTEN) + "\n")


def _moved(settings: Settings, move: Move) -> Settings:
    manifests = [_labelled(side, _path(data, move)) for data, side in map(parse_manifest, settings.manifest)]
    aliases = [_labelled(given.key, _path(given.data, move)) for given in map(parse_aliases, settings.aliases)]
    members = []
    for given in map(parse_members, settings.members):
        members.append(":".join(filter(None, [_path(given.data, move), given.column])))
    return replace(
        settings,
        manifest=tuple(manifests),
        members=tuple(members),
        aliases=tuple(aliases),
        encoding=tuple(_with_moved_start(text, move) for text in settings.encoding),
        files=tuple(_with_moved_end(text, ":", move) for text in settings.files),
        report=tuple(_with_moved_end(text, "=", move) for text in settings.report),
        lock=settings.lock and move(settings.lock),
    )


def _path(data: object, move: Move) -> str:
    if not isinstance(data, str) or data == "-":
        raise AuditError("A config file can name only files", "Save the table, and inspect that file.")
    return move(data)


def _labelled(label: str | None, path: str) -> str:
    return f"{label}={path}" if label else path


def _with_moved_start(text: str, move: Move) -> str:
    path, equals, rest = text.rpartition("=")
    return move(path) + equals + rest if equals else text


def _with_moved_end(text: str, mark: str, move: Move) -> str:
    start, found, path = text.partition(mark)
    return start + found + move(path) if found else text
