"""Choose the claim that `inspect` offers, and write the command and the config that audit it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from groupaudit.commands.inspect_copies import Search
from groupaudit.infer.candidates import Candidate
from groupaudit.infer.claims import REASONS, likeliest, likelihood, narrower_claim
from groupaudit.model.ladder import OtherClaim, Rung
from groupaudit.rules.view import SplitView
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import CLAIM, CONFIG, IDENTITY, INPUT, SIDES, Settings
from groupaudit.spec.words import command_line, config_text, flag_words, manifest_words

_PASSED_ON = (*INPUT, *SIDES, *CLAIM, *IDENTITY)


class Offer(NamedTuple):
    """The likeliest claim. If nothing looks like an identity, it has no keys and no settings."""

    keys: list[str]
    settings: Settings | None = None
    reason: str | None = None
    holds: bool = False
    narrower: OtherClaim | None = None
    """A narrower claim that holds, if this one does not."""

    @property
    def mentioned_keys(self) -> list[str]:
        if self.narrower is None:
            return self.keys
        return [*self.keys, self.narrower.key]

    @property
    def command(self) -> str | None:
        if self.settings is None:
            return None
        return _command(self.settings)

    @property
    def config(self) -> str | None:
        if self.settings is None or self.settings.redact:
            return None
        return config_text(self.settings, ("manifest", *_PASSED_ON))


def offer_identities(
    rungs: Sequence[Rung], candidates: Mapping[str, Candidate], spec: AuditSpec, view: SplitView
) -> Offer:
    """Offer the keys that the user stated, or else the likeliest identity."""
    sides = len(view.split.sides)
    ratings = {rung.key: likelihood(rung, candidates[rung.key], rows=view.rows, sides=sides) for rung in rungs}
    if spec.claim.apart:
        chosen = [rung for rung in rungs if candidates[rung.key].claimed]
        reason = "it was stated"
    else:
        best = likeliest(rungs, ratings)
        if best is None:
            return Offer(keys=[])
        chosen = [best]
        reason = REASONS[ratings[best.key]]
    if not chosen:
        return Offer(keys=[], reason=reason)

    offer = Offer([rung.key for rung in chosen], _settings_to_claim(chosen, candidates, spec), reason)
    failing = [rung for rung in chosen if rung.verdict != "holds"]
    if not failing:
        return offer._replace(holds=True)
    narrower = narrower_claim(rungs, failing[0], ratings)
    if narrower is None:
        return offer
    return offer._replace(narrower=OtherClaim(narrower.key, _command(_settings_to_claim([narrower], candidates, spec))))


def with_copies(offer: Offer, search: Search, candidates: Mapping[str, Candidate], spec: AuditSpec) -> Offer:
    """Claim the columns that have copies on two sides, unless an identity was stated or found."""
    has_identity = any(spec.claim.apart or candidates[name].origin != "listed" for name in offer.keys)
    if has_identity or not search.copied:
        return offer
    return offer._replace(
        keys=[*offer.keys, *(key.name for key in search.copied if key.name not in offer.keys)],
        settings=search.claimed_in(offer.settings or spec.written),
        reason="no identity is recorded, and there are copies",
        holds=False,
    )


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
