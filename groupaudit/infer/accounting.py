"""Before any verdict, assert that all that was found has been compared, or is set aside for a harmless reason."""

import numpy as np

from groupaudit.build.layout import Layout
from groupaudit.errors import AuditError
from groupaudit.infer.derived_columns import unlike_spellings
from groupaudit.infer.further_sides import unused_side_columns
from groupaudit.infer.named_files import named_files
from groupaudit.infer.obstacles import ASK_INSPECT, refuse
from groupaudit.infer.repeated_sets import misread_sets
from groupaudit.infer.run_files import run_files_like_sides
from groupaudit.infer.stages import stages_that_leak
from groupaudit.infer.unread_sides import unexplained, unsupplied
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split


def account_for_everything(layout: Layout, data: Dataset) -> None:
    """Opening stops sooner at what names alone show. Rows are accounted for as they are placed."""
    stacks = layout.store.stacks
    unread = [entry for stack in stacks for source in stack.inputs for entry in source.unread]
    obstacles = unexplained(unread)
    for derivation in layout.spec.inputs.derivations:
        obstacles += [found for stack in stacks for found in unlike_spellings(derivation, stack)]
    if layout.sides.columns:
        sides = {side.name for split in data.splits for side in split.sides} | set(layout.sides.renames)
        names = {part for file in named_files(layout.manifest.inputs) for part in file.parts}
        obstacles += unsupplied(unread, sides=sides, paths=names)
        obstacles += _sides_that_never_meet_train(data)
        obstacles += misread_sets(layout, data)
        obstacles += run_files_like_sides(layout, data)
        if layout.needs_claim:
            obstacles += stages_that_leak(layout, data)
            obstacles += unused_side_columns(layout, data)
    refuse(obstacles)


def _sides_that_never_meet_train(data: Dataset) -> list[AuditError]:
    """Find a split that holds rows out and has no train side, while training rows lie outside it."""
    outer = [split for split in data.splits if split.parent is None and split.folds_of is None]
    trainless = [split for split in outer if not _has_train(split) and any(side.held_out for side in split.sides)]
    if not trainless:
        return []
    is_training = np.zeros(data.rows, bool)
    for split in filter(_has_train, outer):
        is_training[split.rows_of(np.flatnonzero(split.is_on(lambda side: side.role == "train")))] = True
    for split in trainless:
        is_all_held_out = all(side.held_out for side in split.sides)
        if is_training.any() and (is_all_held_out or not split.per_placement(is_training).any()):
            held_out_file = data.place(int(split.rows_of(np.arange(1))[0])).file
            training_file = data.place(int(is_training.argmax())).file
            return [
                AuditError(
                    f"A split in {held_out_file} has no train side, "
                    f"so it would never be compared with the training rows in {training_file}",
                    "Put all the sides of a split in one file, or each in a file of its own. If one of its sides is "
                    f"for training, say so with --side train=NAME. {ASK_INSPECT}",
                )
            ]
    return []


def _has_train(split: Split) -> bool:
    return any(side.role == "train" for side in split.sides)
