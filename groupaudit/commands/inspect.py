"""`inspect`: work out how some files are split, and say which claims the split supports."""

from dataclasses import replace
from itertools import islice

from groupaudit.commands.answering import Settled, can_be_read_again, settlements
from groupaudit.commands.inspect_config import write_gate
from groupaudit.commands.inspect_reading import Measured, Trial, choices_among, measure, try_candidates
from groupaudit.errors import AuditError
from groupaudit.output.inspection import Inspection
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.words import can_be_typed

_MOST_READINGS = 8
_MOST_COMMANDS = 6


def inspect(spec: AuditSpec, *, output: str | None, force: bool) -> Inspection:
    readings = _measure_readings(spec)
    first, *others = (reading.inspection for reading in readings)
    set_aside = readings[0].set_aside
    if spec.policy.redact:
        set_aside = [file._replace(path="<file>") for file in set_aside]
    inspection = replace(first, others=others, set_aside=set_aside)
    if output is None:
        return inspection
    return write_gate(output, readings, inspection, force=force)


def commands_that_settle(spec: AuditSpec) -> dict[str, str]:
    """Give the commands that `inspect` would offer, the likeliest first, each with what it takes to be so."""
    if (
        spec.sides.positions
        or not can_be_read_again(spec)
        or not can_be_typed(replace(spec.written, manifest=spec.written.manifest[:1]))
    ):
        return {}
    try:
        ways = choices_among(_measure_readings(spec))
    except AuditError:
        return {}
    return {way.command: way.meaning for way in ways[:_MOST_COMMANDS]}


def _measure_readings(spec: AuditSpec) -> list[Measured]:
    """Measure the likeliest reading of the files, and each rival that the questions on the way leave open."""
    readings: dict[object, Settled[Trial]] = {}
    for settled in islice(settlements(spec, try_candidates, most_detours=2), _MOST_READINGS):
        draft = settled.result.draft
        readings.setdefault((draft.manifest.name, len(draft.manifest.inputs), *draft.sides.columns), settled)
    read = {path for settled in readings.values() for path in settled.result.draft.paths}
    return [measure(settled, read) for settled in readings.values()]
