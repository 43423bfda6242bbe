"""What the options could be naming, whether columns, sides or files."""

import os
import re
from collections.abc import Iterable, Sequence

from groupaudit.errors import AuditError
from groupaudit.model.names import column_name, side_name
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import Settings, items_of

_OPTIONS_THAT_NAME_COLUMNS = (
    *("key", "seen", "content", "files", "id", "label", "count"),
    *("split", "per", "fold", "inner", "time", "time_end", "time_within"),
)


def mentioned_spellings(settings: Settings, further: Iterable[str]) -> set[str]:
    """Collect whatever the options, or some further texts like them, could be naming as a column, as it is spelt."""
    mentions = list(further)
    for option in _OPTIONS_THAT_NAME_COLUMNS:
        mentions += map(str, items_of(getattr(settings, option) or ()))
    mentions += [derivation.partition(":")[0] for derivation in settings.derive]
    return _names_in(mentions)


def mentioned_columns(keys: Iterable[str]) -> set[str]:
    """Collect whatever some keys could be naming as a column."""
    return set(map(column_name, _names_in(keys)))


def _names_in(mentions: Iterable[str]) -> set[str]:
    return {name.strip() for mention in mentions for name in [mention, *re.split("[=,/:+]", mention)]}


def mentioned_sides(spec: AuditSpec) -> set[str]:
    names = {*spec.sides.renames, *spec.sides.renames.values()}
    names.update(side_name(argument.side) for argument in spec.inputs.manifests if argument.side)
    names.update(side for allowance in spec.claim.allowances for side in allowance.sides)
    names.update(side for waiver in spec.claim.waivers for side in waiver.sides)
    return names


def refuse_idle_encodings(spec: AuditSpec, paths: Sequence[str]) -> None:
    """Refuse an `--encoding FILE=NAME` that names none of the files which were found."""
    for file, name in spec.inputs.file_encodings.items():
        if os.path.realpath(file) not in map(os.path.realpath, paths):
            raise AuditError(
                f"--encoding {file}={name}: {file} is not among the inputs", "Write the path of a file that is read."
            )
