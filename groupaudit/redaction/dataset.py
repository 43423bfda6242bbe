"""Take every id and identity out of the coded data, before any rule can quote one."""

import os
from collections.abc import Callable
from dataclasses import replace

from groupaudit.arrays.bridge import texts
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key, Waiver
from groupaudit.model.findings import Place
from groupaudit.model.interpretation import Input, Interpretation
from groupaudit.model.label import Label
from groupaudit.model.split import Side, Split
from groupaudit.model.usual_sides import USUAL_SIDES
from groupaudit.redaction.messages import file_number, hide_paths
from groupaudit.redaction.search import phrases_with_ids

_HARMLESS_LABELS = frozenset(["0", "1"])
_STDIN = "stdin"


def redact(data: Dataset) -> Dataset:
    """Give a copy that rules judge alike, but from which a report can quote nothing private."""
    interpretation = data.interpretation
    secrets = _secret_columns(data)
    typed_files = _typed_among(_paths(data), interpretation)
    telling = phrases_with_ids(
        [
            *typed_files,
            *(waiver.reason for waiver in data.waivers),
            *interpretation.unchecked_columns,
            *(name for label in data.labels for name in _class_names(label)),
        ],
        secrets,
    )
    files = _FileNames(_paths(data), safe=typed_files - telling)
    sides = _SideNames()
    secret_names = {column.name.lower() for column in secrets} | {key.name.lower() for key in data.keys}
    labels = tuple(_redact_label(label, secret_names, telling) for label in data.labels)
    return replace(
        data,
        interpretation=_redact_interpretation(interpretation, files, sides, telling),
        splits=tuple(_redact_split(split, number, sides) for number, split in enumerate(data.splits, 1)),
        keys=tuple(map(_redact_key, data.keys)),
        ids=tuple(map(_blank, data.ids)),
        instances=tuple(map(_blank, data.instances)),
        labels=labels,
        waivers=tuple(_redact_waiver(waiver, telling) for waiver in data.waivers),
        idle_aliases=tuple(map(files.shown, data.idle_aliases)),
        place=_redact_places(data.place, files),
    )


class _FileNames:
    """Numbers every file, and prints the name of only those that are known to be safe."""

    def __init__(self, paths: list[str], *, safe: set[str]) -> None:
        self._safe = safe
        self._stand_ins = {path: file_number(number) for number, path in enumerate(paths, 1) if path not in safe}

    def shown(self, path: str) -> str:
        if path in self._safe:
            return path
        return self._stand_ins[path]

    def hidden_in(self, sentence: str) -> str:
        mentioned = {path: name for path, name in self._stand_ins.items() if os.path.basename(path) in sentence}
        return hide_paths(sentence, mentioned, typed_paths=self._safe)


class _SideNames:
    """Numbers the sides as they are met, apart from those with a usual name."""

    def __init__(self) -> None:
        self._numbers: dict[str, str] = {}

    def shown(self, name: str) -> str:
        name = name.strip().lower()
        if name in USUAL_SIDES:
            return name
        return self._numbers.setdefault(name, f"#{len(self._numbers) + 1}")


def _secret_columns(data: Dataset) -> list[CodedColumn]:
    ids = {column.name: column for column in (*data.ids, *data.instances)}
    return [
        *ids.values(),
        *(key.identities for key in data.keys if key.kind == "identity"),
        *(key.last_part for key in data.keys if key.last_part is not None),
    ]


def _paths(data: Dataset) -> list[str]:
    """List once each file that a report could name."""
    inputs = [read.path for read in data.interpretation.inputs]
    return list(dict.fromkeys([*inputs, *data.interpretation.skipped_files, *data.idle_aliases]))


def _typed_among(paths: list[str], interpretation: Interpretation) -> set[str]:
    """Pick the paths that the user typed, and the names such as `<data>` that stand for no file."""
    typed = set(map(os.path.normpath, interpretation.typed_paths))

    def names_no_file(path: str) -> bool:
        is_made_up = path == _STDIN or (path.startswith("<") and path.endswith(">"))
        return is_made_up and not os.path.lexists(path)

    return {path for path in paths if os.path.normpath(path) in typed or names_no_file(path)}


def _class_names(label: Label) -> set[str]:
    if label.classes is None or label.classes.values is None:
        return set()
    return set(label.classes.values.to_pylist()) - _HARMLESS_LABELS


def _redact_label(label: Label, secret_names: set[str], telling: set[str]) -> Label:
    """Number all the classes if any of them could name someone."""
    classes = label.classes
    is_also_secret = label.name in secret_names
    if classes is not None and (label.may_identify or is_also_secret or not telling.isdisjoint(_class_names(label))):
        classes = classes._replace(values=texts([f"#{number}" for number in range(1, classes.size + 1)]))
    return label._replace(cells=_blank(label.cells), classes=classes)


def _redact_interpretation(
    interpretation: Interpretation, files: _FileNames, sides: _SideNames, telling: set[str]
) -> Interpretation:
    shapes = {shape: files.hidden_in(shape) for shape in {read.shape for read in interpretation.inputs}}

    def redact_input(read: Input) -> Input:
        return read._replace(
            path=files.shown(read.path),
            shape=shapes[read.shape],
            side=read.side and sides.shown(read.side),
        )

    def redact_allowance(allowance: str) -> str:
        key, colon, pair = allowance.rpartition(":")
        return key + colon + ",".join(map(sides.shown, pair.split(",")))

    return interpretation._replace(
        inputs=tuple(map(redact_input, interpretation.inputs)),
        skipped_files=tuple(map(files.shown, interpretation.skipped_files)),
        unchecked_columns=tuple("(withheld)" if name in telling else name for name in interpretation.unchecked_columns),
        allowances=tuple(map(redact_allowance, interpretation.allowances)),
        notes=tuple(map(files.hidden_in, interpretation.notes)),
        recognised=tuple(map(files.hidden_in, interpretation.recognised)),
        typed_paths=(),
        arguments=None,
        side_arguments=(),
    )


def _redact_split(split: Split, number: int, sides: _SideNames) -> Split:
    return split._replace(
        name=f"split {number}",
        sides=tuple(Side(sides.shown(side.name), side.role) for side in split.sides),
        empty_sides=tuple(map(sides.shown, split.empty_sides)),
    )


def _redact_key(key: Key) -> Key:
    last_part = key.last_part and _blank(key.last_part)
    return key._replace(identities=_blank(key.identities), last_part=last_part, for_lock=None)


def _redact_waiver(waiver: Waiver, telling: set[str]) -> Waiver:
    """Withhold a reason that names an id, or that might name an identity which the data lacks."""
    if waiver.reason in telling or waiver.identity < 0:
        return waiver._replace(reason="reason withheld")
    return waiver


def _redact_places(place: Callable[[int], Place], files: _FileNames) -> Callable[[int], Place]:
    def redacted_place(row: int) -> Place:
        found = place(row)
        return found._replace(file=files.shown(found.file))

    return redacted_place


def _blank(column: CodedColumn) -> CodedColumn:
    return column._replace(values=None)
