"""Measure how each possible claim fares in a split: the identities, the examples themselves, and the time."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from groupaudit.arrays.counting import distinct, gather, how_many, totals
from groupaudit.build.layout import KeyLayout
from groupaudit.build.tables import tables_of
from groupaudit.commands.audit import audit
from groupaudit.commands.loading import as_shown, cause_as_shown, load
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.files.samples import Sample
from groupaudit.infer.identities.candidates import (
    REASONS,
    Candidate,
    Likelihood,
    drawbacks,
    find_candidates,
    likelihood,
    with_pieces,
)
from groupaudit.infer.identities.examples import find_examples, find_places, find_times, whole_row
from groupaudit.model.blocks import nests
from groupaudit.model.dataset import Key
from groupaudit.model.interpretation import Answer, answer
from groupaudit.model.ladder import Copies, Offer, Relation, Rung, Verdict
from groupaudit.model.shell import quoted
from groupaudit.rules.counts import lookup
from groupaudit.rules.overlap import Spreading, tested_sides
from groupaudit.rules.view import SplitView

_MOST_RELATED_KEYS = 6
_ROWS_TO_TELL_A_COPY = 20
"""With fewer rows than this, two columns may group them alike by chance."""
_COLUMNS_OF_AN_EXAMPLE = 5
"""Rows with fewer features than this repeat by chance."""
_MOST_CELLS = 20_000_000
_SHARE_OF_MISTAKES = 0.05
"""A key nearly holds if no more than this share of its identities with several rows is on two sides."""


class Rated:
    """A claim that could be offered, with its figures for the first split."""

    def __init__(self, view: SplitView, key: Key, guesses: Answer, drawbacks: tuple[int, ...]) -> None:
        self.key = key
        self.guesses = guesses
        """The options that state it."""
        self.drawbacks = drawbacks
        """A sort key, which starts with its Likelihood."""
        spread = view.spreads[key]
        shared = view.overlap(key).codes
        self.holds = not shared
        leaked_share = 0.0
        if shared:
            is_tested = tested_sides(view.split)
            leaked = np.flatnonzero(spread.leaked() & gather(is_tested, view.split.side))
            leaked_share = view.count(leaked) / max(int(view.side_rows[is_tested].sum()), 1)
        # It is described by three of its values, from its start, its middle and its end.
        codes = distinct(spread.cells.a)[:: max(spread.codes // 3, 1)][:3]
        examples = [text for text in map(key.show, codes) if text is not None]
        options = " ".join(guess.flag for guess in guesses)
        self.offer = Offer(key.name, spread.codes, shared, leaked_share, examples, options)


class Ladder:
    """The claims that one reading of the inputs could be held to. It is loaded with every candidate as a key."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        for table in tables_of(draft.stacks):
            table.keeps_columns = True
        labels = () if draft.spec.labels else draft.labels  # A label with many values may be the identity.
        free = [*(columns[0] for columns in draft.ids), *draft.unused_columns, *labels]
        candidates = find_candidates(draft.stacks, draft.keys, free)
        keys = [candidate.key for candidate in candidates] + [key for key in draft.keys if key.claim != "apart"]
        data = load(draft._replace(stacks=with_pieces(draft.stacks, candidates), keys=keys)).data
        self.view = SplitView(as_shown(data, draft.spec), 0)
        self.claims: list[Rated] = []
        """The likeliest comes first."""
        self.rungs: list[Rung] = []
        """From the narrowest claim to the broadest."""
        self.relations: list[Relation] = []
        self.copies: list[Copies] = []
        self.notes: list[str] = []
        """What could not be searched, and the errors that are about no candidate, such as a row on two sides."""

        by_name = {candidate.key.name: candidate for candidate in candidates}
        self._rate_identities(by_name)
        self._climb(by_name)
        has_a_claim = any(claim.holds and by_name[claim.key.name].is_claimed for claim in self.claims)
        samples = [Sample(stack.inputs[:1]) for stack in draft.stacks]
        row = whole_row(draft)
        examples = [key if key.pool else row for key in draft.keys] + find_examples(samples, free)
        for kind in ("content", "files"):
            self._search(f"--{kind}", [key for key in examples if key.kind == kind])
        if len(row.columns) * data.rows > _MOST_CELLS:
            self.notes.append(f"in so large a table, repeated rows are sought only with --content {row.name}")
        elif len(row.columns) >= _COLUMNS_OF_AN_EXAMPLE and not self.copies:
            self._search("--content", [row], only_if_copied=True)
        for place in () if draft.spec.place else find_places(free):
            self.notes.append(f"to keep nearby rows on one side, add --place {quoted(place)} and a --buffer, as 1km")
        if not (has_a_claim or draft.spec.needs_no_key):
            self._search("--time", list(map(KeyLayout.of_column, find_times(samples, free)[:1])))
        self.claims.sort(key=lambda claim: claim.drawbacks)

    def _rate_identities(self, candidates: dict[str, Candidate]) -> None:
        """Keep the possible identities, less those that group the rows as the label or a likelier one does."""
        view = self.view
        rated = []
        for key in view.data.apart_keys:
            candidate = candidates[key.name]
            spreading = Spreading.of(view.spreads[key].cells)
            rating = likelihood(candidate, spreading, rows=view.rows)
            if rating != Likelihood.NO_IDENTITY:
                guesses = candidate.stated(REASONS[rating])
                rated.append(Rated(view, key, guesses, drawbacks(candidate, spreading, rating)))

        likelier = [view.data.label] if view.data.label else []
        for claim in sorted(rated, key=lambda claim: claim.drawbacks):
            own = claim.key
            are_alike = (own.name != other.name and nests(other, own) and nests(own, other) for other in likelier)
            if candidates[own.name].is_named or view.rows <= _ROWS_TO_TELL_A_COPY or not any(are_alike):
                self.claims.append(claim)
                likelier.append(own)

    def _climb(self, candidates: dict[str, Candidate]) -> None:
        """Give each identity its rung, and say how the likeliest lie in each other."""
        view = self.view
        data = view.data
        # Holding in the first split is not enough: a claim that is said to hold has passed a whole audit.
        within = data.timing and data.timing.within
        keys = {claim.key.name: claim.key for claim in self.claims if claim.holds}
        keys |= {key.name: key for key in data.keys if key.claim != "apart" or key.name == within}
        errors = audit(replace(data, keys=tuple(keys.values()), labels=())).errors
        general = [error for error in errors if error.key not in candidates]
        notes = [f"{error.message} [{error.rule}]" for error in general if error.split == general[0].split]
        self.notes += dict.fromkeys(notes)

        related = []
        for claim in sorted(self.claims, key=lambda claim: -claim.offer.identities):
            candidate = candidates[claim.key.name]
            objection = next((error.rule for error in errors if error.key == claim.key.name), None)
            claim.holds &= not objection
            self.rungs.append(_rung(view, claim, candidate, objection))
            if claim in self.claims[:_MOST_RELATED_KEYS] and candidate.origin != "listed":
                related.append(claim.key)
        for narrow, wide in combinations(related, 2):
            relation = "crosses"
            if nests(narrow, wide):
                relation = "equals" if nests(wide, narrow) else "nests in"
            self.relations.append(Relation(narrow.name, relation, wide.name))

    def _search(self, option: str, keys: list[KeyLayout], *, only_if_copied: bool = False) -> None:
        """Rate the keys of one option. Each kind is loaded apart, so that a missing file stops no search in text."""
        if not keys:
            return
        spec = replace(self.draft.spec, place=None, buffer=None, place_within=None)
        try:
            data = load(self.draft._replace(spec=spec, keys=keys, labels=(), aliases={}, time_within=None)).data
        except AuditError as error:
            flags = " ".join(f"{option} {quoted(key.written)}" for key in keys)
            self.notes.append(f"copies were not sought with {flags}: {cause_as_shown(error, self.draft.spec)}")
            return
        view = SplitView(as_shown(data, self.draft.spec), 0)
        for layout, key in zip(keys, view.data.keys, strict=True):
            rating = Likelihood.COPIES if view.overlap(key).codes else Likelihood.EXAMPLES
            if option == "--time":
                rating = Likelihood.TIME
            claim = Rated(view, key, answer(option, [layout.written], REASONS[rating]), (rating,))
            if only_if_copied and (claim.holds or 2 * key.size < view.rows):  # Rows of few kinds repeat by chance.
                return
            self.claims.append(claim)
            if option != "--time":
                self.copies.append(Copies(key.name, claim.offer.options, claim.offer.shared, claim.offer.leaked_share))


def _rung(view: SplitView, claim: Rated, candidate: Candidate, objection: str | None) -> Rung:
    """Describe one key. `objection` is the rule that fails it, although no two sides of the first split share it."""
    name, identities, shared, leaked_share, *_ = claim.offer
    spread = view.spreads[claim.key]
    verdict: Verdict = "unproven" if objection else "holds"
    if shared:
        with_several_rows = how_many(totals(spread.cells.a, spread.cells.weight) > 1)
        verdict = "leaks" if shared > _SHARE_OF_MISTAKES * with_several_rows else "nearly"

    # The lookup baseline is tested on the last held-out side. With no train side, it is on the first, from the others.
    is_train = view.split.with_role("train")
    is_asked = np.zeros_like(is_train)
    if is_train.any():
        is_asked[np.flatnonzero(tested_sides(view.split))[-1:]] = True
    else:
        is_asked[0] = True
        is_train = ~is_asked
    baseline = next(lookup(view, claim.key, is_train, is_asked), None)
    return Rung(
        name,
        verdict,
        identities,
        shared,
        leaked_share,
        missing_rows=view.count(view.among(claim.key.missing)),
        lookup_error=baseline and baseline.error,
        majority_error=baseline and baseline.majority_error,
        objection=objection,
        named=candidate.is_named,
        derive=next(iter(candidate.derivations), None),
    )
