"""Scores of saved predictions. This file is light enough for `--help` to import."""

METRICS = ("accuracy", "balanced-accuracy", "macro-f1", "sensitivity", "specificity", "auprc", "auroc", "mae")
"""The names of the metrics in `catalog`."""
