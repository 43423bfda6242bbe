"""Give each row its place, for `--place`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Floats
from groupaudit.arrays.bridge import is_valid, one_array, text_from, to_numpy
from groupaudit.arrays.counting import gather
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.text import as_text, parse_numbers
from groupaudit.build.rows import Rows
from groupaudit.build.stated import stated_keys
from groupaudit.errors import AuditError
from groupaudit.model.dataset import Key
from groupaudit.model.neighbours import Neighbours
from groupaudit.near import require
from groupaudit.spec.audit import AuditSpec

_MOST_DEGREES = {"latitude": 90, "longitude": 360}


def read_places(spec: AuditSpec, rows: Rows, keys: Sequence[Key]) -> Neighbours:
    """Read the coordinates. The rows of one place, and of one identity of `--place-within`, are one item."""
    require("scipy", "--place")
    from groupaudit.near.points import Places

    columns = [_read_numbers(name, rows) for name in spec.place_columns]
    distance, on_globe = spec.buffer_size
    for name, values, (what, most) in zip(spec.place_columns, columns, _MOST_DEGREES.items(), strict=True):
        is_beyond = abs(values) > most
        if on_globe and is_beyond.any():
            raise AuditError(
                f"{rows.place(int(is_beyond.argmax()))}: {name} is no {what} in degrees",
                "Write --place LAT,LON. For a projection or a picture, give --buffer as a plain number.",
            )
    group: Floats = np.zeros(rows.size)
    if spec.place_within:
        scope, *_ = stated_keys([spec.place_within], "within", rows.store.stacks, option="--place-within")
        edges = next(key.edges for key in keys if key.name.lower() == scope.name.lower())
        group = edges.first().astype(float) + 1
        columns[0] = np.where(edges.degree() > 1, np.nan, columns[0])
    table = np.column_stack([*columns, group])
    bytes_of_rows = text_from(np.arange(rows.size + 1) * table.strides[0], table)
    codes, is_first = factorize([bytes_of_rows])
    distinct = table[is_first].T
    places = Places(distinct[:2], distinct[2], distance, on_globe=on_globe)
    lack = f"no one place in {' and '.join(spec.place_columns)}"
    return Neighbours(None, Edges.one_each(codes), places, lambda item: "{}, {}".format(*distinct[:, item]), lack)


def _read_numbers(name: str, rows: Rows) -> Floats:
    """Give each row its number in a column, or NaN if its lines have none, or several."""
    least = np.full(rows.size, np.nan)
    most = least.copy()
    for column in rows.store.everywhere(name).columns:
        of_lines = np.concatenate([_as_numbers(one_array(fetch())) for fetch in rows.store.pieces(column)])
        lines = rows.lines(column.stack)
        numbers = gather(of_lines, lines.target, np.nan)
        if lines.source is None:
            least, most = np.fmin(least, numbers), np.fmax(most, numbers)
        else:
            np.fmin.at(least, lines.source, numbers)
            np.fmax.at(most, lines.source, numbers)
    return np.where(least == most, least, np.nan)


def _as_numbers(cells: pa.Array) -> Floats:
    try:
        numbers = cells.cast(pa.float64())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # Some are blank, or have a decimal comma.
        return parse_numbers(pc.replace_substring(as_text(cells), ",", "."))
    return np.where(is_valid(numbers), to_numpy(numbers), np.nan)
