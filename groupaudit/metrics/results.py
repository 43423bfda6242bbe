"""What scoring concludes, as plain values. The names of the fields are those of the JSON report."""

from typing import NamedTuple


class Part(NamedTuple):
    """The score of one fold or one block."""

    name: str
    score: float
    rows: int


class SideScore(NamedTuple):
    """The score of one val or test side."""

    name: str
    rows: int
    blocks: int
    by_row: float
    interval: tuple[float, float] | None
    interval_note: str | None
    """Why there is no interval, or why it is rough."""


class UnscoredSide(NamedTuple):
    name: str
    reason: str


class Evaluation(NamedTuple):
    """The scores of one column of predictions. All but `sides` and `unscored_sides` are of the headline's rows."""

    name: str
    keys: list[str]
    headline: str
    """The name of the side that the figures are of, or `folds`."""
    rows: int
    blocks: int
    by_row: float
    by_group: float
    interval: tuple[float, float] | None
    interval_note: str | None
    """Why there is no interval, or why it is rough."""
    sides: list[SideScore]
    unscored_sides: list[UnscoredSide]
    fold_mean: float
    fold_std: float
    folds: list[Part]
    worst_groups: list[Part]
    leaked: float | None
    leaked_rows: int | None
    """None if the training rows were not given."""
    clean: float | None
    clean_rows: int | None
    excluded_rows: int
    gap: float | None
    """`by_row` less that of the evaluation before this one."""
    warnings: list[str]
    claim: list[str]
    recognised: list[str]
    """The options that would make each guess explicit."""
    config: str | None
