"""`inspect`: work out how some files are split, and say which claims the split supports."""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from groupaudit.commands.answering import Settled, can_be_read_again, check_command, settlements
from groupaudit.commands.inspect.gate import NoClaimChosen, write_gate
from groupaudit.commands.inspect.ladder import Ladder
from groupaudit.commands.inspect.reading import Measured, Way, measure
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import draft_layout
from groupaudit.output.results.inspection import Inspection
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.words import can_be_typed

_MOST_READINGS = 8
_MOST_WAYS = 3
_MOST_COMMANDS = 6


def inspect(spec: AuditSpec, output: str | None, force: bool) -> Inspection:
    """Describe each reading of the files. With an `output`, write the claim as a gate if it is sure."""
    # A report has only the likeliest command for each reading, so the others are tried only for a gate.
    readings = _measure_readings(spec, most_ways=1 if output is None else _MOST_WAYS)
    inspection, *others = (reading.inspection for reading in readings)
    inspection.others = others
    unread = readings[0].unread
    inspection.set_aside = [file._replace(path="<file>") if spec.policy.redact else file for file in unread]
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
        inputs = [path for reading in readings for path in reading.paths] + [file.path for file in unread]
        write_gate(output, chosen, inputs, force)
        return replace(inspection, written=output)

    if all(audit.sure for audit in inspection.audits):  # Several data sets get an audit each.
        return write([reading.ways[0] for reading in readings])
    raise NoClaimChosen(_commands(ways), lambda position: write([ways[position]]))


def commands_that_settle(spec: AuditSpec) -> dict[str, str]:
    """Give the commands that `inspect` would offer, the likeliest first, each with what it takes to be so."""
    is_typable = can_be_typed(replace(spec.written, manifest=spec.written.manifest[:1]))
    if is_typable and can_be_read_again(spec) and not spec.sides.positions:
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
