"""Refuse held-out rows that would never be compared with the training rows."""

import numpy as np

from groupaudit.errors import AuditError
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split


def refuse_sides_that_never_meet_train(data: Dataset) -> None:
    """Refuse a split that holds rows out and has no train side, while training rows lie outside it."""
    outer = outer_splits(data)
    with_train = [split for split in outer if any(side.role == "train" for side in split.sides)]
    if len(with_train) in (0, len(outer)):
        return
    is_training = np.zeros(data.rows, bool)
    for split in with_train:
        is_training[split.placed_rows[split.is_on(lambda side: side.role == "train")]] = True
    for split in outer:
        held_out = [side.held_out for side in split.sides]
        if all(held_out) or (any(held_out) and not split.per_placement(is_training).any()):
            raise AuditError(
                f"A split in {file_of(split, data)} has no train side, "
                f"so it would never be compared with the training rows in {file_of(with_train[0], data)}",
                "Put all the sides of a split in one file, or each in a file of its own. "
                "If one of its sides is for training, say so with --side train=NAME.",
            )


def file_of(split: Split, data: Dataset) -> str:
    """Name a file that holds rows of a split."""
    return data.place(int(split.placed_rows[split.side.argmin()])).file


def outer_splits(data: Dataset) -> list[Split]:
    """List the splits that lie within no other, as inner splits and the folds of one side do."""
    return [split for split in data.splits if split.parent is None and split.folds_of is None]
