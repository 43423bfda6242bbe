"""NumPy's `.npz` archives, which hold a list for each side or the columns of one table."""

import zipfile

import numpy as np

from groupaudit.errors import AuditError
from groupaudit.formats import limits
from groupaudit.formats.content import FileContent
from groupaudit.formats.json_files import tables_in
from groupaudit.formats.json_parsing import Json
from groupaudit.formats.numpy_arrays import Array, loading, read_array, table_of_arrays
from groupaudit.formats.other_entries import describes_data
from groupaudit.formats.table import ReadOptions, Table


def read_npz(source: FileContent, options: ReadOptions) -> list[Table]:
    arrays = _load(source)
    if any(array.ndim and options.known.mentions_side(name) for name, array in arrays.items()):
        document = {name: _as_json(source.path, name, array, options) for name, array in arrays.items()}
        return tables_in(source.path, document, options, notation="NumPy")
    columns = {name: array for name, array in arrays.items() if array.ndim}
    if len(set(map(len, columns.values()))) != 1:
        raise AuditError(
            f"{source.path} holds neither sides nor columns of one length",
            "Save it as np.savez(path, train=.., test=..).",
        )
    (name, array), *others = columns.items()
    if others or options.knows(name):
        return [table_of_arrays(source.path, "NumPy columns", columns)]
    return [read_array(source.path, array, options)]


def _load(source: FileContent) -> dict[str, Array]:
    limit = max(source.size(), limits.unpacked_limit(source.size(), allowance=limits.GZIP_ALLOWANCE))
    arrays = {}
    with loading(source.path), source.open() as file, zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise limits.too_large(source.path, limit, "Save only the ids.")
        for member in archive.infolist():
            with archive.open(member) as saved:
                array = np.lib.format.read_array(saved, allow_pickle=False)
            name = member.filename.removesuffix(".npy")
            if array.size > member.file_size or name in arrays:
                raise ValueError("the header promises cells that take no bytes, or two arrays have one name")
            arrays[name] = array
    return arrays


def _as_json(path: str, name: str, array: Array, options: ReadOptions) -> Json:
    """Convert an array to what parsing its JSON would give. A grid of features is left out, since it may be huge."""
    if array.ndim > 1 or array.dtype.names:
        if describes_data(name) and not options.known.mentions_side(name):
            return None
        raise AuditError(
            f"{path} has an array that is not a flat list of ids",
            "Save one list of ids or positions for each side.",
            quoted=repr(name),
        )
    if array.dtype.kind == "b":
        return array.tolist()
    if array.dtype.kind in "iuf":
        return array.astype(bytes).tolist()
    if array.dtype.kind == "S":
        return np.char.decode(array, "utf-8", errors="backslashreplace").tolist()
    return array.astype(str).tolist()
