"""What scoring concludes, as plain values. The names of the fields are those of the JSON report."""

from typing import Literal, NamedTuple

Bounds = tuple[float, float]
"""The low and the high end of an interval."""

Ranking = Literal["apart", "pooled"]
"""The ratings of several folds are each ranked on their own, or all together."""

NO_VALUE = ""
"""In `Evaluation.by`, the name under which the rows that have no value are scored."""


class PartScore(NamedTuple):
    """The score of one fold or one block."""

    name: str
    score: float
    rows: int
    identity: str | None = None
    """For a fold that leaves one identity out, that identity."""


class SideScore(NamedTuple):
    """The score of one val or test side."""

    name: str
    rows: int
    blocks: int
    by_row: float
    interval: Bounds | None
    interval_note: str | None
    """Why there is no interval, or why it is rough."""


class ValueScore(NamedTuple):
    """The score of the headline's rows that have one value in some column."""

    rows: int
    blocks: int
    by_row: float | None
    interval: Bounds | None
    interval_note: str | None
    """Why there is no score or no interval, or why the interval is rough."""


class UnscoredSide(NamedTuple):
    name: str
    reason: str


class Evaluation(NamedTuple):
    """The scores of one column of predictions. All but `sides` and `unscored_sides` are of the headline's rows."""

    name: str
    prediction: str
    metric: str
    unit: str | None
    """The key whose identities were scored in place of rows. Every count of scored rows is then one of those."""
    positive_class: str | None
    """The class that a high prediction stands for, under a metric that has one."""
    ranking: Ranking | None
    """None unless the metric ranks the rows, and they come from several folds or splits."""
    keys: list[str]
    headline: str
    """The name of the side that the figures are of, or `folds`."""
    rows: int
    blocks: int
    by_row: float
    by_group: float
    interval: Bounds | None
    interval_note: str | None
    """Why there is no interval, or why it is rough."""
    guessing: float
    """What a model would score that knew only how common each label is."""
    guessing_method: str
    sides: list[SideScore]
    unscored_sides: list[UnscoredSide]
    by: dict[str, dict[str, ValueScore]]
    """For each column that was asked for, the score of each of its values."""
    fold_mean: float | None
    """None if no fold has a score."""
    fold_std: float | None
    folds: list[PartScore]
    worst_groups: list[PartScore]
    leaked: float | None
    leaked_rows: int | None
    """None if the training rows were not given."""
    clean: float | None
    clean_rows: int | None
    excluded_rows: int
    gap: float | None
    """`by_row` less that of the column before this one. A manifest's first column goes by the previous one's first."""
    gap_interval: Bounds | None
    """It is paired, so two manifests have one only if they score the same row ids."""
    gap_interval_note: str | None
    warnings: list[str]
    claim: list[str]
    recognised: list[str]
    """The options that would make each guess explicit."""
    config: str | None
