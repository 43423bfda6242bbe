"""Measure how each possible identity fares in a split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from groupaudit.commands.audit import audit
from groupaudit.explain.ladder import measure_rung, relate
from groupaudit.infer.candidates import Candidate
from groupaudit.infer.claims import informative_keys
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.findings import Finding
from groupaudit.model.ladder import Relation, Rung
from groupaudit.rules.view import SplitView

_MOST_RELATED_KEYS = 6


class Ladder(NamedTuple):
    """The candidates that say something, from the narrowest claim to the broadest."""

    keys: list[Key]
    rungs: list[Rung]
    general_errors: list[Finding]
    """The errors that are about no candidate, such as a row on two sides."""

    @property
    def notes(self) -> list[str]:
        """The general errors of the first split that has any, in words."""
        errors = [error for error in self.general_errors if error.split == self.general_errors[0].split]
        return list(dict.fromkeys(f"{error.message} [{error.rule}]" for error in errors))


def measure_ladder(view: SplitView, candidates: Mapping[str, Candidate]) -> Ladder:
    cells = {name: spread.cells for name, spread in view.spreads.items()}
    keys = informative_keys(view.data, candidates, cells, rows=view.rows)
    keys.sort(key=lambda key: -view.spreads[key.name].codes)

    # Holding in the first split is not enough: a claim that is said to hold has passed a whole audit.
    errors = _audit_errors(view.data, [key for key in keys if not view.overlap(key.name).codes])
    return Ladder(
        keys=keys,
        rungs=[_rung(view, key, candidates[key.name], errors) for key in keys],
        general_errors=[error for error in errors if error.key not in candidates],
    )


def relate_likely_keys(ladder: Ladder, candidates: Mapping[str, Candidate], offered: Sequence[str]) -> list[Relation]:
    """Relate the keys that are offered or named like identities. With fewer than two, relate all whole columns."""
    keys = [key for key in ladder.keys if candidates[key.name].named or key.name in offered]
    if len(keys) < 2:
        keys = [key for key in ladder.keys if not candidates[key.name].derivations]
    return relate(keys[:_MOST_RELATED_KEYS])


def _audit_errors(data: Dataset, apart: Sequence[Key]) -> list[Finding]:
    """Audit every split under the stated claim, with these as the keys that stay on one side."""
    others = [key for key in data.keys if key.claim != "apart" or (data.timing and key.name == data.timing.within)]
    keys = {key.name: key for key in [*apart, *others]}
    claimed = replace(data, keys=tuple(keys.values()), labels=())
    return audit(claimed, shown=claimed).errors


def _rung(view: SplitView, key: Key, candidate: Candidate, errors: Sequence[Finding]) -> Rung:
    objection = next((error.rule for error in errors if error.key == key.name), None)
    derive = next(iter(candidate.derivations), None)
    return measure_rung(view, key, objection=objection, named=candidate.named, derive=derive)
