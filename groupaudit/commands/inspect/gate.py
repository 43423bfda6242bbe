"""Write what `inspect` found as a config file, under which plain `check` is the gate."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from groupaudit.commands.inspect.reading import Way
from groupaudit.errors import AuditError
from groupaudit.formats.writing.files import is_same_file, refuse_overwrite, write_text
from groupaudit.infer.identities.candidates import Likelihood
from groupaudit.model.interpretation import answer
from groupaudit.output.results.inspection import Inspection
from groupaudit.spec.options import AUDIT_SETTINGS, VERDICT, Settings
from groupaudit.spec.parse import amended, parse_manifest
from groupaudit.spec.paths import with_paths_moved
from groupaudit.spec.words import changed_options, config_text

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


def write_gate(path: str, ways: list[Way], inputs: list[str], force: bool) -> None:
    """Write a config file that has an audit for each of the ways, and never over one of the `inputs`."""
    config = ways[0].settings.config_in_force
    # The config in force may be replaced, since the new one keeps its settings.
    refuse_overwrite(path, [read for read in inputs if read != config], force)
    if config and ways[0].settings.audit and is_same_file(path, config):
        raise AuditError(f"{path} holds other audits too, which would be lost", "Choose another output path.")
    folder = os.path.realpath(os.path.dirname(os.path.abspath(path)))
    audits = [_seen_from(folder, _gate(way)) for way in ways]
    if len(audits) == 1:
        tables = [config_text(audits[0], (*AUDIT_SETTINGS, *_OF_ALL_AUDITS))]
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
    named = {os.path.normpath(str(parse_manifest(given).data)) for given in way.settings.manifest}
    folders = tuple(os.path.join(path, "").removeprefix("./") for path in filter(os.path.isdir, named))
    read = [source.path for source in way.ladder.draft.opened.reading.sources if source.path.startswith(folders)]
    files = [path for path in read if os.path.exists(path) and os.path.normpath(path) not in named]
    return amended(way.settings, [*copies, *answer("", files, "it was read")])


def _seen_from(folder: str, settings: Settings) -> Settings:
    """Respell the paths, which start at the working folder, so that they start at this one."""

    def moved(path: str) -> str:
        if path == "-":
            raise AuditError("A config file can name only files", "Save the table, and inspect that file.")
        return path if os.path.isabs(path) else os.path.relpath(path, folder)

    written = changed_options(settings, (*AUDIT_SETTINGS, *_OF_ALL_AUDITS))
    changes: dict[str, Any] = {name: with_paths_moved(name, getattr(settings, name), moved) for name in written}
    return replace(settings, **changes)
