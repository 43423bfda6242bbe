"""Inspect one reading of the inputs: load it, measure its possible identities, and offer a claim."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from groupaudit.commands.inspect_copies import search_for_copies
from groupaudit.commands.inspect_ladder import measure_ladder, relate_likely_keys
from groupaudit.commands.inspect_offer import offer_identities, with_copies
from groupaudit.commands.loading import as_shown, load
from groupaudit.errors import AuditError
from groupaudit.infer.candidates import find_candidates, with_candidates
from groupaudit.infer.draft import Draft, draft_layout
from groupaudit.infer.survey.proposals import Proposal
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import Guess, Interpretation
from groupaudit.output.inspection import Inspection
from groupaudit.rules.view import SplitView
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import Settings
from groupaudit.spec.parse import parse_spec

_WITHHELD = "..."


class Measured(NamedTuple):
    inspection: Inspection
    settings: Settings | None
    """The settings that audit the likeliest claim, if there is one, and any copies that were found."""
    paths: list[str]
    """Every file that was read."""
    is_second_choice: bool
    """True if a likelier reading covers the same files."""
    needs_options: bool
    """True if the lines have fields that no option has named."""


def measure(proposal: Proposal, typed: AuditSpec) -> Measured:
    """Inspect the files as the proposal reads them. Its settings add guesses to `typed`, which the user gave."""
    spec = parse_spec(proposal.settings) if proposal.guesses else typed
    draft = draft_layout(spec, needs_claim=False)
    search = search_for_copies(draft)
    candidates, hints = find_candidates(draft)
    data = _load(with_candidates(draft, candidates), proposal, typed)

    view = SplitView(data, 0)
    ladder = measure_ladder(view, candidates)
    offer = offer_identities(ladder.rungs, candidates, spec, view)
    offer = with_copies(offer, search, candidates, spec)
    has_stated_copies = any(key in draft.keys for key in search.copied)

    inspection = Inspection(
        interpretation=_without_claim(data.interpretation),
        guesses=_shown_guesses(proposal.guesses, redact=spec.policy.redact),
        split=view.split.name,
        splits=len(data.splits),
        sides={side.name: int(rows) for side, rows in zip(view.split.sides, view.side_rows, strict=True)},
        ladder=ladder.rungs,
        copies=search.copies,
        relations=relate_likely_keys(ladder, candidates, offer.mentioned_keys),
        keys=offer.keys,
        reason=offer.reason,
        holds=offer.holds,
        passes=offer.holds and not ladder.general_errors and not has_stated_copies,
        command=offer.command,
        narrower=offer.narrower,
        config=offer.config,
        notes=[*filter(None, [proposal.doubt]), *hints, *search.notes, *ladder.notes],
    )
    gate = offer.settings and search.claimed_in(offer.settings)
    return Measured(
        inspection, gate, draft.paths, is_second_choice=proposal.is_second_choice, needs_options=bool(hints)
    )


def _load(draft: Draft, proposal: Proposal, typed: AuditSpec) -> Dataset:
    data = load(draft).data
    if len(data.splits) < proposal.splits:
        raise AuditError(
            f"{draft.manifest.name} seem to hold several splits of the same rows, which could not be told apart",
            "Inspect the files of one split, as in train=PATH test=PATH.",
        )
    # The survey's paths were found and not typed, which matters to --redact.
    interpretation = data.interpretation._replace(typed_paths=typed.inputs.typed_paths)
    return as_shown(replace(data, interpretation=interpretation), typed.policy)


def _shown_guesses(guesses: Sequence[Guess], *, redact: bool) -> list[Guess]:
    """A guess's value may name a file or quote a cell. Its evidence never does."""
    if not redact:
        return list(guesses)
    return [guess._replace(value=_WITHHELD) for guess in guesses]


def _without_claim(interpretation: Interpretation) -> Interpretation:
    """Every candidate was loaded as a key, but none of them is claimed or recognised."""
    recognised = tuple(flag for flag in interpretation.recognised if not flag.startswith("--key"))
    return interpretation._replace(claim=(), recognised=recognised)
