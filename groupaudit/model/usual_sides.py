"""The names of sides that say nothing about anyone."""

USUAL_SIDES = frozenset(
    [
        *("train", "training"),
        *("val", "valid", "validation", "dev"),
        *("test", "testing", "eval", "evaluate", "evaluation", "holdout"),
    ]
)
"""Any other side may be named for the person whom it holds out, so locks and redacted reports hide its name.

Lock files store these names as they are. That makes the list part of their format, and it must never change.
"""
