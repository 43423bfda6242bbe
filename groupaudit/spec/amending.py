"""Add guessed options to those that the user gave."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from groupaudit.model.interpretation import Guess
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import OPTIONS, Kind, Settings
from groupaudit.spec.parse import parse_spec


def amended(settings: Settings, guesses: Sequence[Guess]) -> Settings:
    """Give the settings as if these options had been typed too. A guess with no option is a manifest."""
    changes: dict[str, Any] = {}
    for option, value, _ in guesses:
        name = option.removeprefix("--").replace("-", "_") or "manifest"
        kind = OPTIONS[name].kind
        if kind is Kind.FLAG:
            changes[name] = True
        elif kind is Kind.TEXT:
            changes[name] = value
        else:
            earlier = changes.get(name, getattr(settings, name))
            changes[name] = (*(given for given in earlier if not _is_restated(given, value)), value)
    return replace(settings, **changes, set_by_flags=settings.set_by_flags.union(changes))


def _is_restated(given: object, value: str) -> bool:
    """Tell whether a value only says more of an earlier one, as `test=a.csv` and `a.csv:id` do of `a.csv`."""
    return isinstance(given, str) and given in (value, value.partition("=")[2], value.rpartition(":")[0])


def amended_spec(spec: AuditSpec, guesses: Sequence[Guess]) -> AuditSpec:
    """Do the same for parsed settings. The files that guesses name do not count as typed."""
    parsed = parse_spec(amended(spec.written, guesses), spec.sides.positions or None)
    inputs = parsed.inputs._replace(typed_paths=spec.inputs.typed_paths)
    return parsed._replace(inputs=inputs, reports=spec.reports, policy=spec.policy)
