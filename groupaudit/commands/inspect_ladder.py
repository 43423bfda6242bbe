"""Measure how each possible identity fares in a split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from groupaudit.arrays.counting import distinct
from groupaudit.commands.audit import audit
from groupaudit.explain.ladder import leaked_share, measure_rung, relate
from groupaudit.infer.identities.candidates import Candidate
from groupaudit.infer.identities.likelihood import REASONS, Likelihood, drawbacks, likelihood
from groupaudit.model.blocks import nests
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.findings import Finding
from groupaudit.model.ladder import Offer, Relation, Rung
from groupaudit.model.questions import Answer
from groupaudit.rules.spread import Spreading
from groupaudit.rules.view import SplitView

_MOST_RELATED_KEYS = 6
_ROWS_TO_TELL_A_COPY = 20
"""With fewer rows than this, two columns may group them alike by chance."""


class Rated(NamedTuple):
    """A claim that could be offered."""

    drawbacks: tuple[int, ...]
    """A sort key, which starts with its Likelihood."""
    offer: Offer
    guesses: Answer


class Ladder(NamedTuple):
    """The candidates that say something."""

    claims: list[Rated]
    rungs: list[Rung]
    """From the narrowest claim to the broadest."""
    relations: list[Relation]
    notes: list[str]
    """The errors that are about no candidate, such as a row on two sides, in the first split that has any."""


def measure_ladder(data: Dataset, candidates: Mapping[str, Candidate]) -> Ladder:
    view = SplitView(data, 0)
    claims = []
    for key in data.apart_keys:
        candidate = candidates[key.name]
        spreading = Spreading.of(view.spreads[key.name].cells)
        rating = likelihood(candidate, spreading, rows=view.rows)
        if rating != Likelihood.NO_IDENTITY:
            guesses = candidate.stated(REASONS[rating])
            claims.append(Rated(drawbacks(candidate, spreading, rating), offer_of(view, key, guesses), guesses))
    claims.sort(key=lambda claim: claim.drawbacks)

    by_name = {key.name: key for key in data.apart_keys}
    keys: list[Key] = []
    for key in (by_name[claim.offer.name] for claim in claims):
        if candidates[key.name].is_named or not _restates(key, keys, view):
            keys.append(key)
    claims = [claim for claim in claims if any(key.name == claim.offer.name for key in keys)]
    related = [key for key in keys[:_MOST_RELATED_KEYS] if candidates[key.name].origin != "listed"]

    def breadth(key: Key) -> int:
        return -view.spreads[key.name].codes

    # Holding in the first split is not enough: a claim that is said to hold has passed a whole audit.
    errors = _audit_errors(data, [key for key in keys if not view.overlap(key.name).codes])
    general = [error for error in errors if error.key not in candidates]
    return Ladder(
        claims=claims,
        rungs=[_rung(view, key, candidates[key.name], errors) for key in sorted(keys, key=breadth)],
        relations=relate(sorted(related, key=breadth)),
        notes=list(
            dict.fromkeys(f"{error.message} [{error.rule}]" for error in general if error.split == general[0].split)
        ),
    )


def offer_of(view: SplitView, key: Key, guesses: Answer) -> Offer:
    """Describe a key by three of its values, from its start, its middle and its end."""
    codes = distinct(view.spreads[key.name].cells.a)
    shown = [key.identities.show(code) for code in codes[:: max(len(codes) // 3, 1)][:3]]
    return Offer(
        name=key.name,
        identities=view.spreads[key.name].codes,
        shared=view.overlap(key.name).codes,
        leaked_share=leaked_share(view, key),
        examples=[str(value) for value in shown if value is not None],
        options=" ".join(guess.flag for guess in guesses),
    )


def _restates(key: Key, likelier: Sequence[Key], view: SplitView) -> bool:
    """Tell whether a key groups the rows just as the label or a likelier key does."""
    others = [other.identities for other in likelier]
    if view.data.label and view.data.label.name != key.name:
        others.append(view.data.label)
    is_copy = any(nests(key.identities, other) and nests(other, key.identities) for other in others)
    return is_copy and view.rows > _ROWS_TO_TELL_A_COPY


def _audit_errors(data: Dataset, apart: Sequence[Key]) -> list[Finding]:
    """Audit every split under the stated claim, with these as the keys that stay on one side."""
    others = [key for key in data.keys if key.claim != "apart" or (data.timing and key.name == data.timing.within)]
    keys = {key.name: key for key in [*apart, *others]}
    claimed = replace(data, keys=tuple(keys.values()), labels=())
    return audit(claimed, shown=claimed).errors


def _rung(view: SplitView, key: Key, candidate: Candidate, errors: Sequence[Finding]) -> Rung:
    objection = next((error.rule for error in errors if error.key == key.name), None)
    derive = next(iter(candidate.derivations), None)
    return measure_rung(view, key, objection=objection, named=candidate.is_named, derive=derive)
