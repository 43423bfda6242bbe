"""Inspect one reading of the inputs: offer the claims under which `check` gives a verdict, and describe the first."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from groupaudit.commands.answering import Settled, check_command, settlements
from groupaudit.commands.audit import audit
from groupaudit.commands.inspect.ladder import Ladder, Rated
from groupaudit.commands.loading import Loaded, cause_as_shown, load
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import draft_layout, nothing_to_check
from groupaudit.infer.files.choosing import SEPARATE_DATA
from groupaudit.infer.identities.candidates import REASONS, Likelihood
from groupaudit.model.interpretation import Guess, Question
from groupaudit.model.ladder import OtherClaim, SetAside
from groupaudit.output.results.inspection import Inspection
from groupaudit.spec.audit import AuditSpec, amended
from groupaudit.spec.options import AUDIT_SETTINGS
from groupaudit.spec.paths import is_set_aside
from groupaudit.spec.words import config_text

_MOST_KEYS_TRIED = 6


class Way(NamedTuple):
    """A whole claim on a reading, under which `check` gives a verdict."""

    settings: AuditSpec
    meaning: str
    """What it takes to be so."""
    chosen: list[Rated]
    """The claims that it is made of."""
    ladder: Ladder


class Measured(NamedTuple):
    """What was found in one reading."""

    inspection: Inspection
    ways: list[Way]
    """The likeliest comes first."""
    read: set[str]
    """The files that any reading opens."""
    unread: list[SetAside]
    """The files that no reading opens."""


def measure(settled: Settled[Ladder], read: set[str], most_ways: int) -> Measured:
    """Describe a reading, and find up to `most_ways` to audit it. `read` has the paths that any reading opens."""
    ladder = settled.result
    draft = ladder.draft
    spec = draft.spec
    tried = _try_claims(ladder, most_ways)
    ways = [_way(one, ladder) for one in tried]
    chosen = ways[0].chosen if ways else []
    holds = bool(chosen) and all(claim.holds for claim in chosen)
    questions = tried[0].questions if tried else ()
    unread = [file for file in draft.opened.set_aside if file.path not in read]

    view = ladder.view
    said = view.data.interpretation
    guesses = dict.fromkeys([*draft.opened.assumed, *settled.guesses])
    inspection = Inspection(
        # Every candidate was loaded as a key, but none of them is claimed or recognised.
        interpretation=said._replace(
            claim=(), recognised=tuple(flag for flag in said.recognised if not flag.startswith("--key"))
        ),
        guesses=[guess._replace(value="...") if spec.redact else guess for guess in guesses],
        split=view.split.name,
        splits=len(view.data.splits),
        sides=dict(zip(view.side_names, view.side_rows.tolist(), strict=True)),
        sure=bool(ways) and not questions and all(_loses_nothing(guess, unread) for guess in settled.guesses),
        questions=[cause_as_shown(question, spec) for question in settled.questions + questions if question.answers],
        candidates=[claim.offer for claim in dict.fromkeys(chosen + ladder.claims)],
        ladder=ladder.rungs,
        copies=ladder.copies,
        relations=ladder.relations,
        keys=[claim.key.name for claim in chosen],
        reason=next(("it was stated" if spec.key else claim.guesses[0].evidence for claim in chosen), None),
        holds=holds,
        passes=any(audit(one.result.data).passed for one in tried[:1]),
        command=check_command(ways[0].settings) if ways else None,
        narrower=_narrower(ladder, chosen[0]) if chosen and not holds else None,
        config=config_text(ways[0].settings, AUDIT_SETTINGS) if ways and not spec.redact else None,
        notes=ladder.notes,
    )
    return Measured(inspection, ways, read, unread)


def _try_claims(ladder: Ladder, most_ways: int) -> list[Settled[Loaded]]:
    """Load what `check` would, as it stands or else under the answers to its questions. Note it if none will do."""
    spec = ladder.draft.spec

    def attempt(answered: AuditSpec) -> Loaded:
        draft = ladder.draft._replace(needs_claim=True) if answered is spec else draft_layout(answered)
        loaded = load(draft)
        if not draft.keys and not answered.needs_no_key:
            raise nothing_to_check(draft.stacks)
        return loaded

    keys = [claim.guesses for claim in ladder.claims[:_MOST_KEYS_TRIED]]
    try:
        return list(islice(settlements(spec, attempt, detours=1, keys=keys), most_ways))
    except AuditError as error:
        if not isinstance(error, Question):
            ladder.notes.append(cause_as_shown(error, spec))
        return []


def _way(tried: Settled[Loaded], ladder: Ladder) -> Way:
    """State the keys that `check` recognised. Describe the claim by the answer that led to it, or else by a key."""
    layout = tried.result.layout
    recognised = [guess for guess in layout.guesses if guess.option in ("--key", "--content", "--files")]
    settings = amended(layout.spec, recognised)
    stated = {
        "--key": settings.key,
        "--content": settings.content,
        "--files": settings.files,
        "--time": [settings.time],
    }
    chosen = [claim for claim in ladder.claims if claim.guesses[-1].value in stated[claim.guesses[-1].option]]
    meanings = [guess.evidence for guess in tried.guesses[:1] if guess.evidence not in REASONS.values()]
    meanings += [claim.offer.summary for claim in chosen]
    return Way(settings, meanings[0] if meanings and not settings.redact else "", chosen, ladder)


def _loses_nothing(guess: Guess, unread: list[SetAside]) -> bool:
    """Tell whether an answer only names fields, or leaves out a data set that has an audit of its own."""
    is_audited = not any(is_set_aside(file.path, [guess.value]) for file in unread)
    return guess.option == "--columns" or (guess.evidence == SEPARATE_DATA and is_audited)


def _narrower(ladder: Ladder, chosen: Rated) -> OtherClaim | None:
    """Give the likeliest key that holds and has more identities than the chosen one, and is more than the row."""
    for claim in ladder.claims:
        is_a_group = claim.guesses[-1].option == "--key" and claim.drawbacks[0] != Likelihood.LISTED
        if is_a_group and claim.holds and claim.offer.identities > chosen.offer.identities:
            settings = amended(replace(ladder.draft.spec, key=()), claim.guesses)
            return OtherClaim(claim.key.name, check_command(settings))
    return None
