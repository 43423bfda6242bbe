"""`inspect`: say which claims the split in some files supports, and write one as the config file of a gate."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from groupaudit.commands.answering import Settled, can_be_read_again, check_command, settlements
from groupaudit.commands.inspect.ladder import Ladder
from groupaudit.commands.inspect.reading import Measured, Way, measure
from groupaudit.errors import AuditError
from groupaudit.formats.writing.files import is_same_file, refuse_overwrite, write_text
from groupaudit.infer.columns.draft import draft_layout
from groupaudit.infer.identities.candidates import Likelihood
from groupaudit.model.interpretation import answer
from groupaudit.model.names import ByName
from groupaudit.output.results.inspection import Inspection
from groupaudit.spec.audit import AuditSpec, amended
from groupaudit.spec.options import AUDIT_SETTINGS, VERDICT, Settings
from groupaudit.spec.paths import with_paths_moved
from groupaudit.spec.words import can_be_typed, changed_options, config_text

_MOST_READINGS = 8
_MOST_WAYS = 3
_MOST_COMMANDS = 6
_OF_ALL_AUDITS = (*VERDICT, "lock", "report", "redact")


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


def inspect(spec: AuditSpec) -> Inspection:
    """Describe each reading of the files. With an `output`, write the claim as a gate if it is sure."""
    output = spec.output
    # A report has only the likeliest command for each reading, so the others are tried only for a gate.
    readings = _measure_readings(spec, most_ways=1 if output is None else _MOST_WAYS)
    inspection, *others = (reading.inspection for reading in readings)
    inspection.others = others
    unread = readings[0].unread
    inspection.set_aside = [file._replace(path="<file>") if spec.redact else file for file in unread]
    if output is None:
        return inspection

    if os.path.basename(output) == "pyproject.toml" or not output.endswith(".toml"):
        raise AuditError(f"{output} is no place for a config file of its own", "Write -o groupaudit.toml.")
    ways = _choices_among(readings)
    if not ways:
        raise AuditError(
            "Nothing in these files looks like an identity, so no gate was written", "Name one with --key."
        )

    def write(chosen: list[Way]) -> Inspection:
        inputs = [*readings[0].read, *(file.path for file in unread)]
        _write_gate(output, chosen, inputs, spec.force)
        return replace(inspection, written=output)

    if all(audit.sure for audit in inspection.audits):  # Several data sets get an audit each.
        return write([reading.ways[0] for reading in readings])
    raise NoClaimChosen(_commands(ways), lambda position: write([ways[position]]))


def commands_that_settle(spec: AuditSpec) -> dict[str, str]:
    """Give the commands that `inspect` would offer, the likeliest first, each with what it takes to be so."""
    is_typable = can_be_typed(replace(spec, manifest=spec.manifest[:1]))
    if is_typable and can_be_read_again(spec) and not spec.positions:
        with suppress(AuditError):
            return _commands(_choices_among(_measure_readings(spec, _MOST_WAYS))[:_MOST_COMMANDS])
    return {}


def _measure_readings(spec: AuditSpec, most_ways: int) -> list[Measured]:
    """Measure the likeliest reading of the files, and each rival that the questions on the way leave open."""
    ladders: dict[object, Ladder] = {}

    def attempt(answered: AuditSpec) -> Ladder:
        """Answers that lead to the same files and sides are one reading, which is loaded once."""
        draft = draft_layout(answered, needs_claim=False)
        reading = draft.manifest.name, len(draft.manifest.inputs), *draft.sides.columns
        if reading not in ladders:
            ladders[reading] = Ladder(draft)
        return ladders[reading]

    found: dict[Ladder, Settled[Ladder]] = {}
    for settled in islice(settlements(spec, attempt, detours=2), _MOST_READINGS):
        found.setdefault(settled.result, settled)
    read = {path for ladder in found for path in ladder.draft.paths}
    first, *others = found.values()
    return [measure(first, read, most_ways), *(measure(other, read, most_ways=1) for other in others)]


def _choices_among(readings: list[Measured]) -> list[Way]:
    """Give the claims on the likeliest reading, and then the likeliest claim on each other one."""
    first, *others = readings
    return first.ways + [
        way._replace(meaning=f"another reading, with {other.inspection.rows}") for other in others for way in other.ways
    ]


def _commands(ways: list[Way]) -> dict[str, str]:
    return {check_command(way.settings): way.meaning for way in ways}


def _write_gate(path: str, ways: list[Way], inputs: list[str], force: bool) -> None:
    """Write a config file that has an audit for each of the ways, and never over one of the `inputs`."""
    config = ways[0].settings.config_in_force
    # The config in force may be replaced, since the new one keeps its settings.
    refuse_overwrite(path, [read for read in inputs if read != config], force)
    if config and ways[0].settings.audit and is_same_file(path, config):
        raise AuditError(f"{path} holds other audits too, which would be lost", "Choose another output path.")
    folder = os.path.realpath(os.path.dirname(os.path.abspath(path)))
    audits = [_seen_from(folder, _gate(way)) for way in ways]
    if len(audits) == 1:
        tables = [config_text(audits[0], AUDIT_SETTINGS + _OF_ALL_AUDITS)]
    else:
        tables = [config_text(audits[0], _OF_ALL_AUDITS)]
        for number, settings in enumerate(audits, start=1):
            tables.append(f'[[audit]]\nname = "audit-{number}"\n{config_text(settings, AUDIT_SETTINGS)}')
    write_text(path, "\n\n".join(filter(None, tables)) + "\n")


def _gate(way: Way) -> Settings:
    """Add the copies that were found on two sides, and the files that were read in a folder.

    The folder stays, so that a new file is seen. The files in it are named too, so that a lost one is missed.
    """
    copies = [claim.guesses[0] for claim in way.ladder.claims if claim.drawbacks[0] == Likelihood.COPIES]
    files = [source.path for source in way.ladder.draft.opened.reading.sources if not source.is_typed]
    return amended(way.settings, [*copies, *answer("", files, "it was read")])


def _seen_from(folder: str, settings: Settings) -> Settings:
    """Respell the paths, which start at the working folder, so that they start at this one."""

    def moved(path: str) -> str:
        if path == "-":
            raise AuditError("A config file can name only files", "Save the table, and inspect that file.")
        return path if os.path.isabs(path) else os.path.relpath(path, folder)

    written = changed_options(settings, AUDIT_SETTINGS + _OF_ALL_AUDITS)
    changes: ByName = {name: with_paths_moved(name, getattr(settings, name), moved) for name in written}
    return replace(settings, **changes)
