"""Measure the possible identities in one reading of the inputs, and choose the claim to offer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from groupaudit.commands.audit import audit
from groupaudit.commands.inspect_copies import search_for_copies
from groupaudit.commands.loading import as_shown, load
from groupaudit.errors import AuditError
from groupaudit.explain.ladder import measure_rung, relate
from groupaudit.infer.candidates import Candidate, find_candidates, with_candidates
from groupaudit.infer.claims import REASONS, informative_keys, likeliest, likelihood, narrower_claim
from groupaudit.infer.draft import Draft, draft_layout
from groupaudit.infer.survey.proposals import Proposal
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.findings import Finding
from groupaudit.model.interpretation import Guess, Interpretation
from groupaudit.model.ladder import OtherClaim, Rung
from groupaudit.output.inspection import Inspection
from groupaudit.rules.view import SplitView
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import CLAIM, CONFIG, IDENTITY, INPUT, SIDES, Settings
from groupaudit.spec.parse import parse_spec
from groupaudit.spec.words import command_line, config_text, flag_words, manifest_words

_PASSED_ON = (*INPUT, *SIDES, *CLAIM, *IDENTITY)
_MOST_RELATED_KEYS = 6
_WITHHELD = "..."


class Measured(NamedTuple):
    inspection: Inspection
    settings: Settings | None
    """The settings that audit the likeliest claim, if there is one."""
    paths: list[str]
    """Every file that was read."""
    is_second_choice: bool
    """True if a likelier reading covers the same files."""
    needs_options: bool
    """True if the lines have fields that no option has named."""


def measure(proposal: Proposal, typed: AuditSpec) -> Measured:
    """`typed` is what the user asked for, of which the proposal's settings are a fuller statement."""
    spec = parse_spec(proposal.settings) if proposal.guesses else typed
    draft = draft_layout(spec, needs_claim=False)
    search = search_for_copies(draft)
    candidates, hints = find_candidates(draft)
    data = _load(with_candidates(draft, candidates), proposal, typed)

    view = SplitView(data, 0)
    cells = {name: spread.cells for name, spread in view.spreads.items()}
    keys = informative_keys(data, candidates, cells, rows=view.rows)
    keys.sort(key=lambda key: -view.spreads[key.name].codes)

    # Holding in the first split is not enough: a claim that is said to hold has passed a whole audit.
    errors = _audit_errors(data, [key for key in keys if not view.overlap(key.name).codes])
    general_errors = [error for error in errors if error.key not in candidates]
    ladder = [_rung(view, key, candidates[key.name], errors) for key in keys]
    choice = _choose(ladder, candidates, spec, view)
    holds = bool(choice.rungs) and all(rung.verdict == "holds" for rung in choice.rungs)
    settings = _settings_to_claim(choice.rungs, candidates, spec) if choice.rungs else None
    claimed = [rung.key for rung in choice.rungs]
    reason = choice.reason
    if search.copied and all(candidates[name].origin == "listed" and not spec.claim.apart for name in claimed):
        settings = search.claimed_in(settings or spec.written)
        claimed += [key.name for key in search.copied if key.name not in claimed]
        reason = "no identity is recorded, and there are copies"
        holds = False
    narrower = None
    if choice.narrower is not None:
        narrower = OtherClaim(choice.narrower.key, _command(_settings_to_claim([choice.narrower], candidates, spec)))

    offered = [rung.key for rung in [*choice.rungs, *filter(None, [choice.narrower])]]
    likely = [key for key in keys if candidates[key.name].named or key.name in offered]
    columns = [key for key in keys if not candidates[key.name].derivations]
    inspection = Inspection(
        interpretation=_without_claim(data.interpretation),
        guesses=_shown_guesses(proposal.guesses, redact=spec.policy.redact),
        split=view.split.name,
        splits=len(data.splits),
        sides={side.name: int(rows) for side, rows in zip(view.split.sides, view.side_rows, strict=True)},
        ladder=ladder,
        copies=search.copies,
        relations=relate((likely if len(likely) > 1 else columns)[:_MOST_RELATED_KEYS]),
        keys=claimed,
        reason=reason,
        holds=holds,
        passes=holds and not general_errors and not any(key in draft.keys for key in search.copied),
        command=_command(settings) if settings else None,
        narrower=narrower,
        config=config_text(settings, ("manifest", *_PASSED_ON)) if settings and not settings.redact else None,
        notes=[*filter(None, [proposal.doubt]), *hints, *search.notes, *_notes(general_errors)],
    )
    return Measured(
        inspection, settings, draft.paths, is_second_choice=proposal.is_second_choice, needs_options=bool(hints)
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


class _Choice(NamedTuple):
    rungs: list[Rung]
    reason: str | None = None
    narrower: Rung | None = None


def _choose(ladder: Sequence[Rung], candidates: Mapping[str, Candidate], spec: AuditSpec, view: SplitView) -> _Choice:
    """Take the keys that the user stated, or else the likeliest identity."""
    sides = len(view.split.sides)
    ratings = {rung.key: likelihood(rung, candidates[rung.key], rows=view.rows, sides=sides) for rung in ladder}
    if spec.claim.apart:
        choice = _Choice([rung for rung in ladder if candidates[rung.key].claimed], "it was stated")
    else:
        best = likeliest(ladder, ratings)
        if best is None:
            return _Choice([])
        choice = _Choice([best], REASONS[ratings[best.key]])
    failing = [rung for rung in choice.rungs if rung.verdict != "holds"]
    if not failing:
        return choice
    return choice._replace(narrower=narrower_claim(ladder, failing[0], ratings))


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


def _notes(errors: Sequence[Finding]) -> list[str]:
    """Describe the errors of the first split that has any."""
    return list(dict.fromkeys(f"{error.message} [{error.rule}]" for error in errors if error.split == errors[0].split))


def _settings_to_claim(chosen: Sequence[Rung], candidates: Mapping[str, Candidate], spec: AuditSpec) -> Settings:
    """Give the settings that audit the chosen keys, and any key that the rest of the claim speaks of."""
    spoken_of = {allowance.key.strip().lower() for allowance in spec.claim.allowances if allowance.key}
    names = [rung.key for rung in chosen]
    names += [name for name in candidates if name.lower() in spoken_of and name not in names]
    derivations = [text for name in names for text in candidates[name].derivations]
    return replace(
        spec.written,
        key=tuple(candidates[name].key.written for name in names),
        derive=(*spec.written.derive, *derivations),
    )


def _command(settings: Settings) -> str:
    if settings.redact:
        return command_line("check", ["MANIFEST...", *flag_words(settings, CLAIM)])
    # One at a time, since a command with a stand-in for a long list would not run.
    manifests = [word for one in settings.manifest for word in manifest_words(replace(settings, manifest=(one,)))]
    return command_line("check", [*manifests, *flag_words(settings, (*_PASSED_ON, *CONFIG))])


def _shown_guesses(guesses: Sequence[Guess], *, redact: bool) -> list[Guess]:
    """A guess's value may name a file or quote a cell. Its evidence never does."""
    if not redact:
        return list(guesses)
    return [guess._replace(value=_WITHHELD) for guess in guesses]


def _without_claim(interpretation: Interpretation) -> Interpretation:
    """Every candidate was loaded as a key, but none of them is claimed or recognised."""
    recognised = tuple(flag for flag in interpretation.recognised if not flag.startswith("--key"))
    return interpretation._replace(claim=(), recognised=recognised)
