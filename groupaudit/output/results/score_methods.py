"""The paragraph for a paper's methods on how predictions were scored."""

from collections.abc import Iterator, Sequence

from groupaudit import __version__
from groupaudit.metrics.catalog import METRIC_NAMED
from groupaudit.metrics.results import Evaluation
from groupaudit.model.findings import SplitCounts
from groupaudit.model.names import without_repeats
from groupaudit.output.results.methods import claim_in_prose, folds_in_prose, sides_in_prose
from groupaudit.wording import counted, in_words, percent

Rung = tuple[Evaluation, SplitCounts]
"""One manifest: its first evaluation, and the counts of its first scored split."""


def score_methods(evaluations: Sequence[Evaluation], rungs: Sequence[Rung], threshold: float | None) -> Iterator[str]:
    """Yield the sentences that say what was scored, on which rows, and what the intervals mean."""
    titles = without_repeats(METRIC_NAMED[evaluation.metric].title for evaluation in evaluations)
    yield f"We computed {in_words(titles)} with groupaudit {__version__}."
    for evaluation, split in rungs:
        yield from _rung(evaluation, split, f'The split "{evaluation.name}"' if len(rungs) > 1 else "The split")
    first, split = rungs[0]
    if first.unit:
        noun = split.noun(first.unit) or first.unit
        yield f"Each {noun} was scored once, by the mean of its rows' numbers or the commonest of their classes."
    for positive in without_repeats(filter(None, (evaluation.positive_class for evaluation in evaluations))):
        reached = "" if threshold is None else f", and it was predicted at a rating of {threshold:g} or more"
        yield f"The positive class was {positive}{reached}."
    if any(evaluation.ranking == "apart" for evaluation in evaluations):
        yield "Ratings were ranked within each fold, and the folds' scores were averaged, weighted by their size."
    if any(evaluation.interval for evaluation in evaluations):
        units = without_repeats(_left_out(split) for _, split in rungs if split.keys)
        yield f"The 95% intervals come from a jackknife that leaves out one {' or one '.join(units)} at a time."
        if any(evaluation.gap_interval for evaluation in evaluations):
            yield "The interval of a difference is paired: the same rows were left out of both scores."
        yield "No interval covers the randomness of training."


def _rung(evaluation: Evaluation, split: SplitCounts, subject: str) -> Iterator[str]:
    has_roles = any(side.role for side in split.sides)
    yield f"{subject} has {sides_in_prose(split) if has_roles else folds_in_prose(split)}."
    scored = counted(evaluation.rows, split.noun(evaluation.unit) or evaluation.unit or "row")
    people = [counted(key.identities, key.noun) for key in split.keys if key.name != evaluation.unit]
    if has_roles:
        yield f"We scored {scored}, in {evaluation.headline}."
    else:
        yield f"We scored {' of '.join([scored, *people[:1]])}, across the folds."
    if evaluation.excluded_rows:
        yield f"We excluded {counted(evaluation.excluded_rows, 'row')}."
    claim = claim_in_prose(evaluation.claim, split)
    if evaluation.leaked_rows is None:
        yield "The training rows were not given, so leaks were not looked for."
    elif evaluation.leaked_rows:
        yield f"Of those scored, {percent(evaluation.leaked_rows, evaluation.rows)} break the claim that {claim}."
    elif any("breaks the claim" in warning for warning in evaluation.warnings):
        yield f"It breaks the claim that {claim}."
    elif claim:
        yield f"For these, we verified that {claim}."


def _left_out(split: SplitCounts) -> str:
    nouns = [key.noun for key in split.keys]
    return nouns[0] if len(nouns) == 1 else f"group of rows linked by the same {' or '.join(nouns)}"
