"""The score of the headline's rows for each value of a column, such as the site."""

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import take
from groupaudit.arrays.counting import crosstab, order_by, tally
from groupaudit.errors import AuditError
from groupaudit.metrics.intervals import Interval, find_interval
from groupaudit.metrics.metric import Grouping
from groupaudit.metrics.results import NO_VALUE, ValueScore
from groupaudit.metrics.scorer import Scorer
from groupaudit.model.attribute import Attribute

_MOST_VALUES = 100_000
_MOST_INTERVALS = 500
_TOO_MANY = Interval(None, f"only the {_MOST_INTERVALS} values with the most rows get an interval")


def score_by_value(scorer: Scorer, column: Attribute, *, redact: bool) -> dict[str, ValueScore]:
    """Score each value, the one with the most rows first. A row with a list of values counts under each of them."""
    scorer.answers.refuse_disputes(column)
    rows, codes = _memberships(column, scorer.side.rows)
    used_codes, value = np.unique(codes, return_inverse=True)
    if len(used_codes) > _MOST_VALUES:
        raise AuditError(
            f"--by {column.name} has {len(used_codes):,} values, and the limit is {_MOST_VALUES:,}",
            "Name a column with fewer, or make one with --derive.",
        )
    blocks = scorer.blocks.of_rows(rows)
    values = Grouping(value, len(used_codes), blocks.weight)
    scores = scorer.metric.outcomes(scorer.answers.of_rows(rows)).scores(values).tolist()
    sizes = values.sizes().astype(np.int64).tolist()
    block_counts = tally(crosstab(value, values.count, blocks.group, blocks.count).a, values.count).tolist()

    names = _names(column, used_codes)
    ranking = sorted(range(values.count), key=lambda number: (-sizes[number], names[number]))
    rows_by_value = rows[order_by(value)]
    starts = np.concatenate([[0], np.cumsum(tally(value, values.count))])
    found = {}
    for place, number in enumerate(ranking):
        score = scores[number]
        if np.isnan(score):
            score = None
            interval: Interval | None = Interval(None, scorer.metric.why_undefined)
        else:
            interval = scorer.why_no_interval(block_counts[number])
        if interval is None and place < _MOST_INTERVALS:
            interval = _interval(scorer, rows_by_value[starts[number] : starts[number + 1]])
        name = names[number]
        if redact and name != NO_VALUE:
            name = f"#{place + 1}"
        found[name] = ValueScore(sizes[number], block_counts[number], score, *(interval or _TOO_MANY))
    return found


def _memberships(column: Attribute, rows: Ints) -> tuple[Ints, Ints]:
    """Pair the position of each of these rows with the code of each of its values, or with -1 if it has none."""
    edges = column.values_of(rows).known()
    without_value = np.flatnonzero(edges.degree() == 0)
    positions = np.concatenate([edges.sources(), without_value])
    return positions, np.concatenate([edges.target, np.full(len(without_value), -1)])


def _names(column: Attribute, codes: Ints) -> list[str]:
    """Spell these codes, which are in ascending order."""
    names: list[str] = take(column.spellings, codes[codes >= 0]).to_pylist()
    if len(names) < len(codes):
        names.insert(0, NO_VALUE)
    return names


def _interval(scorer: Scorer, rows: Ints) -> Interval:
    outcomes = scorer.metric.outcomes(scorer.answers.of_rows(rows))
    return find_interval(scorer.metric, outcomes, scorer.blocks.of_rows(rows))
