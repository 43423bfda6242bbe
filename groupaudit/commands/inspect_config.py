"""Write what `inspect` found as a config file, under which plain `check` is the gate."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from groupaudit.commands.inspect_reading import Measured, Way, choices_among
from groupaudit.errors import AuditError
from groupaudit.model.questions import answer
from groupaudit.output.files import is_same_file, refuse_overwrite, write_text
from groupaudit.output.inspection import Inspection
from groupaudit.spec.amending import amended
from groupaudit.spec.arguments import parse_aliases, parse_manifest, parse_members
from groupaudit.spec.options import AUDIT_SETTINGS, VERDICT, Settings
from groupaudit.spec.words import config_text

_OF_ALL_AUDITS = (*VERDICT, "lock", "report", "redact")

Move = Callable[[str], str]
"""Respells a path that starts at the working folder, so that it starts at the config file."""


class NoClaimChosen(AuditError):
    """`-o` was given, and no claim is sure."""

    def __init__(self, commands: dict[str, str], choose: Callable[[int], Inspection]) -> None:
        super().__init__(
            "It is not sure what this split claims, so no gate was written",
            "Give `inspect -o` the options of the command that you mean.",
        )
        self.commands = commands
        self.choose = choose
        """Writes the gate for the command at this position."""


def write_gate(path: str, readings: Sequence[Measured], inspection: Inspection, *, force: bool) -> Inspection:
    """Write a claim only if it is sure. Several data sets, each of which is sure, get an audit each."""
    if os.path.basename(path) == "pyproject.toml" or not path.endswith(".toml"):
        raise AuditError(f"{path} is no place for a config file of its own", "Write -o groupaudit.toml.")
    inputs = [*(read for reading in readings for read in reading.paths), *(file.path for file in readings[0].set_aside)]
    ways = choices_among(readings)
    if not ways:
        raise AuditError(
            "Nothing in these files looks like an identity, so no gate was written", "Name one with --key."
        )

    def write(chosen: Sequence[Way]) -> Inspection:
        audits = [
            _gate(way, reading)
            for way in chosen
            for reading in readings
            if any(way.settings is own.settings for own in reading.ways)
        ]
        _write_config(path, audits, inputs=inputs, force=force)
        return replace(inspection, written=path)

    if all(reading.inspection.sure for reading in readings):
        return write([reading.ways[0] for reading in readings])
    raise NoClaimChosen({way.command: way.meaning for way in ways}, lambda position: write([ways[position]]))


def _gate(way: Way, reading: Measured) -> Settings:
    """A folder stays, so that a new file is seen. The files in it are named too, so that a lost one is missed."""
    named = {os.path.normpath(str(parse_manifest(given).data)) for given in way.settings.manifest}
    folders = tuple(os.path.join(path, "").removeprefix("./") for path in named if os.path.isdir(path))
    found = [path for path in reading.sources if path.startswith(folders) and os.path.exists(path)]
    files = [path for path in found if os.path.normpath(path) not in named]
    return amended(way.settings, [*reading.copies, *answer("", files, "it was read")])


def _write_config(path: str, audits: Sequence[Settings], *, inputs: Sequence[str], force: bool) -> None:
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
        return config_text(audits[0], (*AUDIT_SETTINGS, *_OF_ALL_AUDITS)) + "\n"
    tables = [config_text(audits[0], _OF_ALL_AUDITS)]
    for number, settings in enumerate(audits, start=1):
        tables.append(f'[[audit]]\nname = "audit-{number}"\n{config_text(settings, AUDIT_SETTINGS)}')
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
        set_aside=tuple(f"./{move(text)}" if "/" in text else text for text in settings.set_aside),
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
