"""Compare each scored row's prediction with its label. A row that lacks either stops the scoring."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import TEXT, take, to_numpy
from groupaudit.arrays.counting import gather, mark
from groupaudit.arrays.text import matching
from groupaudit.columns import spelling
from groupaudit.columns.coding import encode_arrays
from groupaudit.errors import AuditError
from groupaudit.infer.measurements import MAX_LABELS, is_measurement
from groupaudit.metrics.metrics import Floats, Outcomes
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset


def compare(data: Dataset, rows: Ints, label: CodedColumn, prediction: CodedColumn, metric: str) -> Outcomes:
    assert label.values is not None and prediction.values is not None
    if metric == "mae":
        return Outcomes(np.abs(_numbers(data, rows, label) - _numbers(data, rows, prediction)))
    if prediction.size > MAX_LABELS or is_measurement(prediction.values.cast(TEXT)):
        raise AuditError(
            f"{prediction.name} holds measurements, not classes", "Use --metric mae, or save the predicted class."
        )
    coded = encode_arrays(*(column.booleans_as_digits().values for column in (label, prediction)))
    classes = len(coded.values)
    truth, predicted = (
        gather(codes.target, column.edges.target[rows])
        for codes, column in zip(coded.columns, (label, prediction), strict=True)
    )
    # "None" or "NA" can be a class. Only where no label is spelt so does it mean that nothing was predicted.
    # A model that answers "unknown" or -1 has answered, and is wrong.
    text = coded.values.cast(TEXT)
    is_label = mark(coded.columns[0].target, classes)
    absent = mark(spelling.missing(text, ()), classes) & ~is_label & ~matching(text, "(?i)^(-1|unknown)$")
    _refuse(data, rows, (truth < 0) | gather(matching(text, "(?i)^(nan|<na>)$"), truth, False), label.name)
    _refuse(data, rows, gather(absent, predicted, True), prediction.name)
    if not is_label[predicted].any() and np.ptp(predicted):
        raise AuditError(
            f"No value of {prediction.name} is ever a value of {label.name}",
            "Save the predicted class as the labels spell it, or use --metric mae.",
            quoted=f"{text[int(predicted[0])]} against {text[int(truth[0])]}",
        )
    hits = (truth == predicted).astype(np.float64)
    return Outcomes(hits) if metric == "accuracy" else Outcomes(hits, truth, predicted, classes)


def _numbers(data: Dataset, rows: Ints, column: CodedColumn) -> Floats:
    assert column.values is not None
    try:
        values = to_numpy(pc.cast(column.values, pa.float64(), safe=False))
    except pa.ArrowInvalid:  # text on rows that are not scored does no harm
        values = np.full(column.size, np.nan)
        numeric = np.flatnonzero(matching(column.values, r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"))
        values[numeric] = to_numpy(take(column.values, numeric).cast(pa.float64()))
    numbers: Floats = gather(values, column.edges.target[rows], np.nan)
    _refuse(data, rows, ~np.isfinite(numbers), f"number in {column.name}")
    return numbers


def _refuse(data: Dataset, rows: Ints, lacking: Bools, what: str) -> None:
    if count := int(np.count_nonzero(lacking)):
        raise AuditError(
            f"{data.place(int(rows[lacking.argmax()]))}: no {what} for {count:,} of {len(rows):,} held-out rows",
            "Leaving them out would change the score, so fill them in, or put them on the side `excluded`.",
        )
