"""`inspect`: say which claims a split supports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from groupaudit.commands.audit import audit
from groupaudit.commands.loading import as_shown, load
from groupaudit.explain.ladder import measure_rung, relate
from groupaudit.infer.candidates import Candidate, find_candidates, with_candidates
from groupaudit.infer.claims import informative_keys, nearest_to_holding, worth_claiming
from groupaudit.infer.draft import draft_layout
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.findings import Finding
from groupaudit.model.interpretation import Interpretation
from groupaudit.model.ladder import Rung
from groupaudit.output.inspection import Inspection
from groupaudit.rules.view import SplitView
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import CLAIM, CONFIG, IDENTITY, INPUT, SIDES, Settings
from groupaudit.spec.words import command_line, config_text, flag_words, manifest_words

_PASSED_ON = (*INPUT, *SIDES, *CLAIM, *IDENTITY)
_MOST_RELATED_KEYS = 6


def inspect(spec: AuditSpec, *, output: str | None, force: bool) -> Inspection:
    draft = draft_layout(spec, needs_claim=False)
    candidates, hints = find_candidates(draft)
    data = as_shown(load(with_candidates(draft, candidates)).data, spec.policy)

    view = SplitView(data, 0)
    cells = {name: spread.cells for name, spread in view.spreads.items()}
    keys = informative_keys(data, candidates, cells, rows=view.rows)
    keys.sort(key=lambda key: -view.spreads[key.name].codes)

    # Holding in the first split is not enough: the claim that is offered has passed a whole audit.
    errors = _audit_errors(data, [key for key in keys if not view.overlap(key.name).codes])
    general_errors = [error for error in errors if error.key not in candidates]
    ladder = [_rung(view, key, candidates[key.name], errors) for key in keys]
    holding = worth_claiming(ladder, keys)
    chosen = holding or nearest_to_holding(ladder)
    settings = _settings_to_claim(chosen, candidates, spec)

    likely = [key for key in keys if candidates[key.name].named or any(rung.key == key.name for rung in chosen)]
    return Inspection(
        interpretation=_without_claim(data.interpretation),
        split=view.split.name,
        splits=len(data.splits),
        sides={side.name: int(rows) for side, rows in zip(view.split.sides, view.side_rows, strict=True)},
        ladder=ladder,
        relations=relate((likely if len(likely) > 1 else keys)[:_MOST_RELATED_KEYS]),
        holds=bool(holding),
        passes=bool(holding) and not general_errors,
        command=_command(settings) if chosen else None,
        config=config_text(settings, ("manifest", *_PASSED_ON)) if chosen and not settings.redact else None,
        notes=hints + _notes(general_errors),
    )


def _audit_errors(data: Dataset, apart: Sequence[Key]) -> list[Finding]:
    """Audit every split under the stated claim, with these as the keys that stay on one side."""
    others = [key for key in data.keys if key.claim != "apart" or (data.timing and key.name == data.timing.within)]
    keys = {key.name: key for key in [*apart, *others]}
    claimed = replace(data, keys=tuple(keys.values()), label=None)
    return audit(claimed, shown=claimed).errors


def _rung(view: SplitView, key: Key, candidate: Candidate, errors: Sequence[Finding]) -> Rung:
    objection = next((error.rule for error in errors if error.key == key.name), None)
    return measure_rung(view, key, objection=objection, named=candidate.named, derive=candidate.derive)


def _notes(errors: Sequence[Finding]) -> list[str]:
    """Describe the errors of the first split that has any."""
    return list(dict.fromkeys(f"{error.message} [{error.rule}]" for error in errors if error.split == errors[0].split))


def _settings_to_claim(chosen: Sequence[Rung], candidates: Mapping[str, Candidate], spec: AuditSpec) -> Settings:
    """Give the settings that audit the chosen keys, and any key that the rest of the claim speaks of."""
    spoken_of = {allowance.key.strip().lower() for allowance in spec.claim.allowances if allowance.key}
    names = [rung.key for rung in chosen]
    names += [name for name in candidates if name.lower() in spoken_of and name not in names]
    derive = [candidates[name].derive for name in names]
    return replace(
        spec.written,
        key=tuple(candidates[name].key.written for name in names),
        derive=(*spec.written.derive, *filter(None, derive)),
    )


def _command(settings: Settings) -> str:
    if settings.redact:
        return command_line("check", ["MANIFEST...", *flag_words(settings, CLAIM)])
    return command_line("check", [*manifest_words(settings), *flag_words(settings, (*_PASSED_ON, *CONFIG))])


def _without_claim(interpretation: Interpretation) -> Interpretation:
    """Every candidate was loaded as a key, but none of them is claimed or recognised."""
    recognised = tuple(flag for flag in interpretation.recognised if not flag.startswith("--key"))
    return interpretation._replace(claim=(), recognised=recognised)
