"""Scores of saved predictions. This file lists the metrics, and is light enough for `--help` to import."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from groupaudit.metrics.metric import Metric

METRICS = (
    "accuracy",
    "balanced-accuracy",
    "macro-f1",
    "auroc",
    "mae",
)
"""Each metric is the `METRIC` in the file of its name, with `_` for `-`."""


def load_metric(name: str) -> "Metric":
    """Import the metric that has this name in `METRICS`."""
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    metric: Metric = module.METRIC
    return metric
