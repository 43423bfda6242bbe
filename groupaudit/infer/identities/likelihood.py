"""How likely a candidate is to be the identity that matters, once its values are known."""

from enum import IntEnum

from groupaudit.infer.files.samples import NEARLY_ALL
from groupaudit.infer.identities.candidates import Candidate
from groupaudit.infer.words import telling_words
from groupaudit.rules.spread import Spreading

MOST_CLASSES = 12
_FEWEST_IDENTITIES = 8
_SHARE_OF_CHANCE = 0.25
"""A split keeps a key apart if it shares under this much of what a split by rows would."""


class Likelihood(IntEnum):
    """From the best reason to the worst."""

    PERSON = 1
    POOL = 2
    KEPT_APART = 3
    NAMED = 4
    CODE = 5
    COPIES = 6
    LISTED = 7
    RECURRING = 8
    TIME = 9
    EXAMPLES = 10
    PAIR = 11
    CLASS = 12
    NO_IDENTITY = 13


REASONS = {
    Likelihood.PERSON: "it is named like a person",
    Likelihood.POOL: "both columns hold things of one kind",
    Likelihood.KEPT_APART: "its values recur, and the split all but keeps them apart",
    Likelihood.NAMED: "it is named like an identity",
    Likelihood.CODE: "its values recur, and look like ids",
    Likelihood.COPIES: "some examples are on two sides",
    Likelihood.LISTED: "the listed ids may be the identities themselves",
    Likelihood.RECURRING: "its values recur",
    Likelihood.TIME: "train may have to come first",
    Likelihood.EXAMPLES: "it holds the examples themselves",
    Likelihood.PAIR: "each may be shared, as long as no pair is",
    Likelihood.CLASS: "its values recur, though it may be only a class",
}


def is_a_class(spreading: Spreading) -> bool:
    """Tell whether a column has a few large values, which are each on every side."""
    are_few = 1 < spreading.identities <= min(MOST_CLASSES, spreading.rows / 2)
    return are_few and spreading.share_everywhere > NEARLY_ALL


def likelihood(candidate: Candidate, spreading: Spreading, *, rows: int) -> Likelihood:
    """Rate a candidate. Holding can show that it was meant, but a likely identity is no less likely for leaking."""
    identities = spreading.identities
    is_mostly_missing = 2 * spreading.rows < rows
    # After another word, as in `eeg_sub_id`, a word that only may be a person's seldom is.
    is_vaguely_named = candidate.is_unsure_person and len(telling_words(candidate.key.name)) > 1
    if candidate.is_person and not (is_mostly_missing or is_vaguely_named):
        return Likelihood.PERSON
    restates_sides = not spreading.shared and identities <= spreading.sides < rows / 10
    is_unique = identities == spreading.rows and candidate.origin in ("column", "leading", "inner")
    if (identities < 2 or restates_sides or is_unique or is_mostly_missing) and not candidate.is_claimed:
        return Likelihood.NO_IDENTITY
    if candidate.origin == "pair":
        return Likelihood.PAIR
    if candidate.origin == "listed":
        return Likelihood.LISTED
    if len(candidate.key.pool) > 1 and not is_a_class(spreading):
        return Likelihood.POOL
    if spreading.shared < _SHARE_OF_CHANCE * spreading.by_chance and spreading.by_chance > 2:
        return Likelihood.KEPT_APART
    if is_a_class(spreading) and not (candidate.is_code and identities >= _FEWEST_IDENTITIES):
        return Likelihood.CLASS
    if candidate.is_named:
        return Likelihood.NAMED
    is_everywhere = spreading.share_everywhere > NEARLY_ALL
    if identities < _FEWEST_IDENTITIES < rows / 2 or (is_everywhere and not candidate.is_code):
        return Likelihood.CLASS
    return Likelihood.CODE if candidate.is_code and candidate.origin != "inner" else Likelihood.RECURRING


def drawbacks(candidate: Candidate, spreading: Spreading, rating: Likelihood) -> tuple[int, ...]:
    """Give a sort key. Of equally likely groups the broadest comes first, and of others the one with most values."""
    prefers_broad = rating in (Likelihood.KEPT_APART, Likelihood.CODE, Likelihood.POOL)
    is_person = rating == Likelihood.PERSON
    return (
        rating,
        is_person and (is_a_class(spreading) or spreading.identities == spreading.rows),
        is_person and candidate.is_unsure_person,
        not candidate.is_named,
        candidate.origin == "inner",
        not candidate.is_code and rating == Likelihood.CLASS,
        spreading.identities if prefers_broad else -spreading.identities,
    )
