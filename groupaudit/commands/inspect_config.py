"""Write what `inspect` found as a config file, under which plain `check` is the gate."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from groupaudit.commands.inspect_reading import Measured
from groupaudit.errors import AuditError
from groupaudit.output.files import is_same_file, refuse_overwrite, write_text
from groupaudit.spec.arguments import parse_aliases, parse_manifest, parse_members
from groupaudit.spec.options import CLAIM, IDENTITY, INPUT, SIDES, VERDICT, Settings
from groupaudit.spec.words import config_text

_OF_ONE_AUDIT = ("manifest", *INPUT, *SIDES, *CLAIM, *IDENTITY)
_OF_ALL_AUDITS = (*VERDICT, "lock", "report", "redact")

Move = Callable[[str], str]
"""Respells a path that starts at the working folder, so that it starts at the config file."""


def write_config(path: str, readings: Sequence[Measured], *, inputs: Sequence[str], force: bool) -> None:
    if os.path.basename(path) == "pyproject.toml" or not path.endswith(".toml"):
        raise AuditError(f"{path} is no place for a config file of its own", "Write -o groupaudit.toml.")
    likeliest = [reading for reading in readings if not reading.is_second_choice] or readings
    audits = [reading.settings for reading in likeliest if reading.settings is not None]
    if len(audits) < len(likeliest):
        raise AuditError(
            "In some of these files nothing looks like an identity, so no gate was written", "Name one with --key."
        )
    # The config in force may be replaced, since the new one keeps its settings.
    refuse_overwrite(path, [read for read in inputs if read != audits[0].config_in_force], force)
    if audits[0].audit is not None and is_same_file(path, audits[0].config_in_force or ""):
        raise AuditError(f"{path} holds other audits too, which would be lost", "Choose another output path.")
    folder = os.path.dirname(os.path.abspath(path))

    def move(typed: str) -> str:
        return typed if os.path.isabs(typed) else os.path.relpath(typed, os.path.realpath(folder))

    write_text(path, _text([_moved(settings, move) for settings in audits]))


def _text(audits: Sequence[Settings]) -> str:
    if len(audits) == 1:
        return config_text(audits[0], (*_OF_ONE_AUDIT, *_OF_ALL_AUDITS)) + "\n"
    tables = [config_text(audits[0], _OF_ALL_AUDITS)]
    for number, settings in enumerate(audits, start=1):
        tables.append(f'[[audit]]\nname = "audit-{number}"\n{config_text(settings, _OF_ONE_AUDIT)}')
    return "\n\n".join(filter(None, tables)) + "\n"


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
        baseline=settings.baseline and move(settings.baseline),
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
