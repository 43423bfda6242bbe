"""Inspect one reading of the inputs: load it, measure its possible identities, and offer a claim."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from groupaudit.commands.answering import Settled, check_command, settlements
from groupaudit.commands.audit import audit
from groupaudit.commands.inspect_copies import search_examples
from groupaudit.commands.inspect_ladder import Ladder, Rated, measure_ladder
from groupaudit.commands.loading import as_shown, cause_as_shown, load
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft, draft_layout, nothing_to_check
from groupaudit.infer.files.choosing import SEPARATE_DATA
from groupaudit.infer.identities.candidates import Candidate, find_candidates, with_pieces
from groupaudit.infer.identities.likelihood import REASONS, Likelihood
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import Guess, Interpretation
from groupaudit.model.ladder import OtherClaim, SetAside
from groupaudit.model.questions import Answer, Question
from groupaudit.output.inspection import Inspection
from groupaudit.rules.view import SplitView
from groupaudit.spec.amending import amended
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import AUDIT_SETTINGS, Settings
from groupaudit.spec.paths import is_set_aside
from groupaudit.spec.words import config_text

_MOST_WAYS = 3


class Trial(NamedTuple):
    """A reading that was loaded with every candidate as a key."""

    draft: Draft
    free: list[str]
    """The columns that have no use yet, and the row ids."""
    candidates: dict[str, Candidate]
    data: Dataset


class Way(NamedTuple):
    """A whole claim on a reading, under which `check` gives a verdict."""

    settings: Settings
    meaning: str
    """What it takes to be so."""

    @property
    def command(self) -> str:
        return check_command(self.settings)


class Measured(NamedTuple):
    inspection: Inspection
    ways: list[Way]
    """The likeliest comes first."""
    copies: Answer
    """The options that audit the copies which were found."""
    sources: list[str]
    """The manifest's files, and its folders of media."""
    paths: list[str]
    """Every file that was read."""
    set_aside: list[SetAside]
    """The files that no reading opens."""


def try_candidates(spec: AuditSpec) -> Trial:
    draft = draft_layout(spec, needs_claim=False)
    labels = () if spec.inputs.labels else draft.labels  # A label with many values may be the identity itself.
    free = [*(columns[0] for columns in draft.ids), *draft.unused_columns, *labels]
    candidates = find_candidates(draft.stacks, draft.keys, free)
    keys = [*(candidate.key for candidate in candidates), *(key for key in draft.keys if key.claim != "apart")]
    data = load(draft.with_stacks(with_pieces(draft.stacks, candidates))._replace(keys=keys)).data
    return Trial(draft, free, {candidate.key.name: candidate for candidate in candidates}, data)


def choices_among(readings: Sequence[Measured]) -> list[Way]:
    """Give the claims on the likeliest reading, and then the likeliest claim on each other one."""
    first, *others = readings
    further = [(way, other.inspection.rows) for other in others for way in other.ways[:1]]
    return [*first.ways, *(way._replace(meaning=f"another reading, with {rows}") for way, rows in further)]


def measure(settled: Settled[Trial], read: Collection[str]) -> Measured:
    """`read` has the paths that any reading opens."""
    draft, free, candidates, data = settled.result
    spec = draft.spec
    data = as_shown(data, spec.policy)
    ladder = measure_ladder(data, candidates)
    has_a_claim = any(rung.verdict == "holds" and candidates[rung.key].is_claimed for rung in ladder.rungs)
    search = search_examples(draft, free, offers_time=not (has_a_claim or spec.claim.time))
    claims = sorted([*ladder.claims, *search.claims], key=lambda claim: claim.drawbacks)
    notes = [*search.notes, *ladder.notes]
    try:
        tried = list(islice(_try_claims(draft, claims), _MOST_WAYS))
    except Question:
        tried = []
    except AuditError as error:
        notes.append(cause_as_shown(error, spec))
        tried = []

    questions = [*settled.questions, *(tried[0].questions if tried else ())]
    guesses = [*draft.opened.assumed, *settled.guesses]
    ways = [_way(one, claims) for one in tried]
    chosen = _claims_in(ways[0].settings, claims) if ways else []
    claims = [*chosen, *(claim for claim in claims if claim not in chosen)]
    verdicts = {rung.key: rung.verdict for rung in ladder.rungs}
    holds = bool(chosen) and all(
        verdicts[claim.offer.name] == "holds" if claim in ladder.claims else not claim.offer.shared for claim in chosen
    )
    unread = [file for file in draft.opened.set_aside if file.path not in read]
    view = SplitView(data, 0)
    inspection = Inspection(
        interpretation=_without_claim(data.interpretation),
        guesses=[guess._replace(value="...") if spec.policy.redact else guess for guess in dict.fromkeys(guesses)],
        split=view.split.name,
        splits=len(data.splits),
        sides={side.name: int(rows) for side, rows in zip(view.split.sides, view.side_rows, strict=True)},
        sure=bool(tried) and not tried[0].questions and all(_loses_nothing(guess, unread) for guess in settled.guesses),
        questions=[cause_as_shown(question, spec) for question in questions if question.answers],
        candidates=[claim.offer._replace(examples=[]) if spec.policy.redact else claim.offer for claim in claims],
        ladder=ladder.rungs,
        copies=search.copies,
        relations=ladder.relations,
        keys=[claim.offer.name for claim in chosen],
        reason=next(("it was stated" if spec.claim.apart else claim.guesses[0].evidence for claim in chosen), None),
        holds=holds,
        passes=bool(tried) and tried[0].result.passes(),
        command=ways[0].command if ways else None,
        narrower=None if holds or not chosen else _narrower(spec, chosen[0], ladder),
        config=config_text(ways[0].settings, AUDIT_SETTINGS) if ways and not spec.policy.redact else None,
        notes=notes,
    )
    sources = [source.path for source in draft.opened.reading.sources]
    return Measured(inspection, ways, search.found, sources, draft.paths, unread)


def _loses_nothing(guess: Guess, unread: Sequence[SetAside]) -> bool:
    """Tell whether an answer only names fields, or leaves out a data set that has an audit of its own."""
    is_audited = not any(is_set_aside(file.path, [guess.value]) for file in unread)
    return guess.option == "--columns" or (guess.evidence == SEPARATE_DATA and is_audited)


class _Checked(NamedTuple):
    """What `check` loaded, with its keys stated."""

    settings: Settings
    data: Dataset

    def passes(self) -> bool:
        return audit(self.data, shown=self.data).passed


def _try_claims(draft: Draft, claims: Sequence[Rated]) -> Iterator[Settled[_Checked]]:
    """Run `check` as it stands, or else under each answer to its questions."""

    def attempt(spec: AuditSpec) -> _Checked:
        own = draft._replace(needs_claim=True) if spec is draft.spec else draft_layout(spec)
        layout, data = load(own)
        if not layout.keys and not spec.claim.time:
            raise nothing_to_check(own.stacks)
        recognised = [guess for guess in layout.guesses if guess.option in ("--key", "--content", "--files")]
        return _Checked(amended(own.spec.written, recognised), data)

    return settlements(draft.spec, attempt, keys=[claim.guesses for claim in claims[: 2 * _MOST_WAYS]])


def _claims_in(settings: Settings, claims: Sequence[Rated]) -> list[Rated]:
    stated = {
        "--key": settings.key,
        "--content": settings.content,
        "--files": settings.files,
        "--time": [settings.time],
    }
    return [claim for claim in claims if claim.guesses[-1].value in stated[claim.guesses[-1].option]]


def _way(tried: Settled[_Checked], claims: Sequence[Rated]) -> Way:
    """Describe a claim by the answer that led to it, or else by its likeliest key."""
    settings = tried.result.settings
    meanings = [guess.evidence for guess in tried.guesses[:1] if guess.evidence not in REASONS.values()]
    meanings += [claim.offer.summary for claim in _claims_in(settings, claims)]
    return Way(settings, "" if settings.redact or not meanings else meanings[0])


def _narrower(spec: AuditSpec, chosen: Rated, ladder: Ladder) -> OtherClaim | None:
    """Give the likeliest key that holds and has more identities than the chosen one, and is more than the row."""
    holding = {
        rung.key for rung in ladder.rungs if rung.verdict == "holds" and rung.identities > chosen.offer.identities
    }
    for claim in ladder.claims:
        if claim.offer.name in holding and claim.drawbacks[0] != Likelihood.LISTED:
            return OtherClaim(claim.offer.name, check_command(amended(replace(spec.written, key=()), claim.guesses)))
    return None


def _without_claim(interpretation: Interpretation) -> Interpretation:
    """Every candidate was loaded as a key, but none of them is claimed or recognised."""
    recognised = tuple(flag for flag in interpretation.recognised if not flag.startswith("--key"))
    return interpretation._replace(claim=(), recognised=recognised)
