"""`inspect`: work out how some files are split, and say which claims the split supports."""

import os
from collections.abc import Sequence
from dataclasses import replace

from groupaudit.commands.inspect_config import write_config
from groupaudit.commands.inspect_reading import Measured, measure
from groupaudit.errors import AuditError
from groupaudit.formats import unreadable
from groupaudit.infer.folders import walk
from groupaudit.infer.survey.proposals import Proposal
from groupaudit.model.ladder import SetAside
from groupaudit.output.inspection import Inspection
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import INPUT, SIDES
from groupaudit.spec.words import changed_options

_MOST_AUDITS = 12


def inspect(spec: AuditSpec, *, output: str | None, force: bool) -> Inspection:
    readings, set_aside = _read(spec)
    if output is not None:
        inputs = [path for reading in readings for path in reading.paths]
        write_config(output, readings, inputs=[*inputs, *(file.path for file in set_aside)], force=force)
    if spec.policy.redact:
        set_aside = [file._replace(path="<file>") for file in set_aside]
    first, *others = (reading.inspection for reading in readings)
    return replace(first, others=others, set_aside=set_aside, written=output)


def _read(spec: AuditSpec) -> tuple[list[Measured], list[SetAside]]:
    """A folder is surveyed first. Files are first taken as `check` would take them."""
    manifests = spec.inputs.manifests
    paths = [data for data, side in manifests if isinstance(data, str) and side is None]
    if not paths or len(paths) < len(manifests):
        return [_as_stated(spec)], []
    if len(paths) == 1 and os.path.isdir(paths[0]):
        return _read_folder(paths[0], spec)
    if all(map(os.path.isfile, paths)):
        return _read_files(paths, spec), []
    return [_as_stated(spec)], []


def _as_stated(spec: AuditSpec) -> Measured:
    return measure(Proposal(spec.written), spec)


def _read_folder(folder: str, spec: AuditSpec) -> tuple[list[Measured], list[SetAside]]:
    from groupaudit.infer.survey.folder import survey

    folder = os.path.normpath(folder)
    try:
        files = list(walk(folder))
    except OSError as error:
        raise unreadable(folder, error) from error
    found = survey(files, os.path.join(folder, "").removeprefix("./"), spec)
    if not found.proposals:
        return [_without_a_proposal(folder, spec, explains=len(found.set_aside) > 1 and found.is_all_readable)], []
    readings, failures = _measure_all(found.proposals, spec)
    return readings, [*failures, *found.set_aside]


def _without_a_proposal(folder: str, spec: AuditSpec, *, explains: bool) -> Measured:
    """The options may say what the survey could not see. Otherwise its own explanation is plainer than `check`'s."""
    try:
        return _as_stated(spec)
    except AuditError:
        if not explains or changed_options(spec.written, (*INPUT, *SIDES)):
            raise
    raise AuditError(
        f"Nothing in {folder} says how it is split: no two like files are named for sides, and no column holds sides",
        "Name each side, as in train=PATH test=PATH, or name one table and its column with --split.",
    )


def _measure_all(proposals: Sequence[Proposal], spec: AuditSpec) -> tuple[list[Measured], list[SetAside]]:
    """The likeliest reading must succeed, unless it was in doubt. The files of any other that does not are named."""
    readings: list[Measured] = []
    failures = []
    tried = proposals[:_MOST_AUDITS]
    for proposal in tried:
        try:
            readings.append(measure(proposal, spec))
        except AuditError:
            if not readings and (proposal.doubt is None or proposal is tried[-1]):
                raise
            failures.append(SetAside(proposal.sheets[0].path, "perhaps another split, which could not be read"))
    for proposal in proposals[_MOST_AUDITS:]:
        failures.append(SetAside(proposal.sheets[0].path, "yet another split: inspect it on its own"))
    return readings, failures


def _read_files(paths: Sequence[str], spec: AuditSpec) -> list[Measured]:
    """Survey the files only if they cannot be read as they are. A reading must then use every one of them."""
    try:
        stated = _as_stated(spec)
    except AuditError:
        readings = _survey_files(paths, spec)
        if not readings:
            raise
        return readings
    if stated.needs_options:
        return _survey_files(paths, spec) or [stated]
    return [stated]


def _survey_files(paths: Sequence[str], spec: AuditSpec) -> list[Measured]:
    from groupaudit.infer.survey.folder import survey

    shared = os.path.commonprefix(list(paths))  # noqa: RUF071  # it is cut back to a whole folder below
    try:
        found = survey(paths, shared[: shared.rfind(os.sep) + 1], spec)
        if found.set_aside:
            return []
        return [measure(proposal, spec) for proposal in found.proposals]
    except AuditError:
        return []
