"""What the rules say about the rows that `score` is about to score."""

from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.errors import AuditError
from groupaudit.metrics.sides import ScoredSide
from groupaudit.model.blocks import Tie
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split
from groupaudit.model.ties import key_tie, row_ties
from groupaudit.rules.catalog import time_order, unenrolled_identity
from groupaudit.rules.overlap import Overlap, Pardon
from groupaudit.rules.running import obstacle_to_scoring
from groupaudit.rules.view import SplitView


def require_sound_rows(data: Dataset, positions: Sequence[int]) -> None:
    """Stop if a row of these splits has no side or no usable identity, since it could not be counted rightly."""
    for position in positions:
        finding = obstacle_to_scoring(SplitView(data, position))
        if finding is not None:
            raise AuditError(f"{finding.examples[0].place}: {finding.message}", f"Fix: {finding.fix}.")


def broken_claims(data: Dataset, positions: Sequence[int]) -> list[str]:
    """Say where these splits break a claim of known identities or of time order."""
    warnings = []
    for position in positions:
        view = SplitView(data, position)
        faults = [unenrolled_identity.find(view, key) for key in data.keys if key.claim == "seen"]
        if data.timing is not None:
            faults.append(time_order.find(view))
        warnings += [f"{view.split.name} breaks the claim: {fault.message}" for fault in faults if fault is not None]
    return warnings


def leaked_rows(data: Dataset, side: ScoredSide) -> Bools | None:
    """Flag the rows that share with training rows what the claim keeps apart. None if those were not given."""
    if not all(_has_training_rows(portion.split) for portion in side.portions):
        return None
    flags = []
    for portion in side.portions:
        view = SplitView(data, portion.position)
        leaked = np.zeros(len(portion.split.side), bool)
        for key in data.apart_keys:
            leaked |= _shared_with_training(view, key_tie(key), key.name)
        for tie in row_ties(data):
            leaked |= _shared_with_training(view, tie, key=None)
        flags.append(leaked[portion.placements])
    return np.concatenate(flags)


def _has_training_rows(split: Split) -> bool:
    return split.is_folds or any(side.role == "train" for side in split.sides)


def _shared_with_training(view: SplitView, tie: Tie, key: str | None) -> Bools:
    """Flag the placements whose code is also in training rows, unless that is allowed or waived."""
    edges, size = tie
    spread = view.spread(CodedColumn("", edges, size, None))
    allowed = view.split.allowances(key) | _pairs_without_training(view.split)
    waivers = [waiver for waiver in view.data.waivers if waiver.key == key and waiver.identity >= 0]
    overlap = Overlap(spread, allowed, [Pardon(waiver.identity, waiver.sides[view.position]) for waiver in waivers])
    return spread.edges.touching(overlap.flagged)


def _pairs_without_training(split: Split) -> set[tuple[int, int]]:
    """List the pairs of a scored side and another side that it was not trained on."""
    scored = [number for number, side in enumerate(split.sides) if side.held_out]
    untrained = [number for number, side in enumerate(split.sides) if side.role != "train"]
    return {(min(one, other), max(one, other)) for one in scored for other in untrained if one != other}
