"""Which columns could hold identities, judged by their names and by a sample of their cells."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import pyarrow as pa

from groupaudit.arrays.bridge import one_array
from groupaudit.arrays.lists import is_list
from groupaudit.arrays.text import as_text
from groupaudit.build.coder import Coder
from groupaudit.infer.keys import KeySpec
from groupaudit.infer.measurements import is_measurement
from groupaudit.infer.plan import Plan
from groupaudit.infer.vocabulary import KEYS, LABELS, ROW_IDS, convention

_SAMPLE, _SAMPLED_FILES, _MOST_PATTERNS = 4000, 12, 3
_NOT_IDENTITIES = {
    *LABELS,
    *"category emotion sentiment dx diagnostic grade stage score rating prediction pred prob probability".split(),  # noqa: SIM905
    *"age sex gender height weight width length size area volume count votes duration seconds months days".split(),  # noqa: SIM905
    *"diameter xmin xmax ymin ymax x time timestamp date starttime endtime start end bytes sr index".split(),  # noqa: SIM905
}
_FLAGS = {"0", "1", "true", "false", "yes", "no", "y", "n"}


class Candidate(NamedTuple):
    spec: KeySpec
    named: bool
    """Its name, or the user, says that it is an identity."""
    derive: str | None = None


def find_candidates(plan: Plan) -> tuple[list[Candidate], list[str]]:
    """The candidates, and hints for files that need an option before more can be seen."""
    found, hints = [Candidate(key, named=True) for key in plan.keys], []
    ids = [columns[0] for columns in plan.ids if len(columns) == 1]
    keyed = {column for key in plan.keys for column in key.columns}
    columns = [
        column
        for column in plan.unused_columns
        if (_named(column) or _NOT_IDENTITIES.isdisjoint(_words(column)))
        and not any(other.startswith(f"{column}.") for frame in plan.frames for other in frame.columns)
    ]
    samples = _sample(plan, [*ids, *columns])
    for column, files in samples.items():
        cells = [cell for file in files for cell in file]
        values = list(dict.fromkeys(filter(None, cells)))
        spaced = sum(len(value.split()) > 1 for value in values) > 0.9 * len(values)
        if column in ids and spaced and any(table.bare for table in plan.manifest.tables):
            hints.append(f"each line has {len(values[0].split())} fields: name them with --columns A,B")
        elif column not in keyed and _could_be_identity(column, files, values, is_id=column in ids):
            found.append(Candidate(_spec(column, column), _named(column)))
        if column in ids or convention(_words(column)[0], ROW_IDS) or convention(_words(column)[-1], ROW_IDS[1:]):
            found += [
                Candidate(_spec(f"{column}_{name}", f"{column}_{name}"), False, f"{column}_{name}={column}:{pattern}")
                for name, pattern in _hidden(values)
            ]
    if len(ids) > 1 and any(table.bare for table in plan.manifest.tables) and not plan.options.id:
        named_id = next(column for column in ids if column != "id")
        hints.append(f"some sides list bare ids and others have {named_id}: if these are the same, add --id {named_id}")
    return sorted(_pool(found, samples), key=lambda each: each.derive is not None), hints


def _words(column: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", column) or [column]


def _named(column: str) -> bool:
    return (
        any(convention(word, KEYS) for word in _words(column)[:1]) and _NOT_IDENTITIES.isdisjoint(_words(column))
    ) or _words(column)[-1] in ("id", "uid", "identifier")


def _spec(name: str, *columns: str) -> KeySpec:
    written = name if columns == (name,) else f"{name}={','.join(columns)}"
    return KeySpec(name, written, tuple((column,) for column in columns))


def _sample(plan: Plan, columns: list[str]) -> dict[str, list[list[str]]]:
    """The first cells of each column, in each of a few files. Columns of measurements are left out."""
    samples: dict[str, list[list[str]]] = {}
    for frame in plan.frames:
        own = [column for column in columns if frame.has(column) and column not in samples]
        step = -(-len(frame.sources) // _SAMPLED_FILES)
        for source in frame.sources[::step] if own else []:
            coder = Coder([frame._replace(sources=[source])])
            source.table.load(own)
            for column in filter(source.has, own):
                for piece in coder.pieces(0, column)[:1]:
                    cells = one_array(piece()[:_SAMPLE])
                    while is_list(cells.type):
                        cells = cells.flatten()[:_SAMPLE]
                    if not pa.types.is_temporal(cells.type) and not is_measurement(text := as_text(cells), least=1):
                        samples.setdefault(column, []).append(text.to_pylist())
    return samples


def _could_be_identity(column: str, files: list[list[str]], values: list[str], *, is_id: bool) -> bool:
    if is_id:  # a list of subjects, with a line for each of their rows
        return all(2 * len(set(file)) < len(file) for file in files)
    if len(values) < 2 or {value.lower() for value in values} <= _FLAGS:
        return _named(column) and bool(values)
    is_prose = sum(len(value.split()) > 3 or value[0] in "[{" for value in values) > len(values) / 3
    is_date = sum(bool(re.match(r"\d{4}-\d\d-\d\d|\d\d?[/:]\d\d?[/:]\d", value)) for value in values) > len(values) / 2
    return _named(column) or not (is_prose or is_date)


def _patterns(sample: str) -> dict[str, str]:
    """The likely parts of names such as `sample`, in patterns that are as plain as its spelling allows."""
    slash = "/" if "/" in sample else r"\\" * ("\\" in sample)
    name = re.split(r"[/\\]", sample)[-1]
    mark, start = "-" if name.count("-") > name.count("_") else "_", f"^.*{slash}" if slash else "^"
    token = f"[^{mark}{slash}]+"
    patterns = {"source": rf"{start}(.+)\.rf\."}  # what an image was called before Roboflow made copies of it
    patterns |= {f"prefix{n}": f"{start}({mark.join([token] * n)}){mark}" for n in range(1, 5)}
    return patterns | ({"name": f"([^{slash}]+)$", "folder": f"([^{slash}]+){slash}[^{slash}]*$"} if slash else {})


def _hidden(values: list[str]) -> Iterator[tuple[str, str]]:
    """Parts of names that several names share, and that are too varied to be a class or a constant."""
    counts = set[int]()
    for name, pattern in _patterns(values[0]).items() if values else []:
        search = re.compile(pattern).search
        if len(counts) < _MOST_PATTERNS and all(map(search, values[:20])) and all(matches := list(map(search, values))):
            count = len({match[1] for match in matches if match})
            if min(12, max(2, len(values) // 8)) <= count < len(values) and count not in counts:
                counts.add(count)
                yield name, pattern


def _pool(found: list[Candidate], samples: dict[str, list[list[str]]]) -> list[Candidate]:
    """Two columns that draw on the same many names, such as buyer and seller, are also one key."""
    names = {
        each.spec.name: {cell for file in samples[each.spec.name] for cell in file if cell and not cell.isdigit()}
        for each in found
        if each.spec.name in samples
    }
    varied = [name for name, values in names.items() if len(values) >= 20]
    pooled = [(a, b) for a, b in combinations(varied, 2) if len(names[a] & names[b]) > len(names[a]) / 10]
    return found + [Candidate(_spec(f"{a}_or_{b}", a, b), named=True) for a, b in pooled[:_MOST_PATTERNS]]
