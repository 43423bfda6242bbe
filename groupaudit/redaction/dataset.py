"""Take every id and identity out of the coded data, before any rule can quote one.

A phrase such as a typed file name or a label is withheld too, if an id or a look-alike of one appears in it.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, compress, count
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import TextArray
from groupaudit.arrays.bridge import (
    TEXT,
    batches_of,
    chunks_of,
    filtered,
    is_among,
    text_from,
    text_parts,
    texts,
    to_numpy,
)
from groupaudit.arrays.text import LAST_ASCII, bytes_of, is_ascii, is_filled, positions_of
from groupaudit.arrays.threads import STRIDE, parallel
from groupaudit.content.cells import normalised
from groupaudit.model.column import CodedColumn, Label
from groupaudit.model.dataset import Dataset, Key, Waiver
from groupaudit.model.findings import Place
from groupaudit.model.interpretation import Input, Interpretation
from groupaudit.model.names import USUAL_SIDES, without_repeats
from groupaudit.model.split import Side, Split
from groupaudit.redaction.messages import file_number, hide_paths

_HARMLESS_LABELS = {"0", "1"}
_MADE_UP_NAME = "stdin|<.*>"
_MOST_FRAGMENTS = 1_000_000
_SHORTEST_FRAGMENT = 3
_WORD_PATTERNS = (r"\w+", r"[^\W_]+", r"[^\W\d_]+|\d+")

_IGNORED_BYTES = bytes(byte for byte in range(LAST_ASCII + 1) if not chr(byte).isalnum()) + b"0"


def redact(data: Dataset) -> Dataset:
    """Give a copy that rules judge alike, but from which a report can quote nothing private."""
    stand_ins = _StandIns(data)
    place = data.place

    def redacted_place(row: int) -> Place:
        found = place(row)
        return found._replace(file=stand_ins.files[found.file])

    return replace(
        data,
        interpretation=stand_ins.interpretation(data.interpretation),
        splits=tuple(map(stand_ins.split, data.splits, count(1))),
        keys=tuple(map(_redact_key, data.keys)),
        ids=tuple(map(_blank, data.ids)),
        instances=tuple(map(_blank, data.instances)),
        labels=tuple(map(stand_ins.label, data.labels)),
        waivers=tuple(map(stand_ins.waiver, data.waivers)),
        idle_aliases=tuple(stand_ins.files[path] for path in data.idle_aliases),
        place=redacted_place,
        neighbours=tuple(claim._replace(show=None) for claim in data.neighbours),
    )


class _StandIns:
    """What is printed in place of whatever could name someone. A file or a side gets a number, unless it is safe."""

    def __init__(self, data: Dataset) -> None:
        read = data.interpretation
        paths = without_repeats([*(file.path for file in read.inputs), *read.skipped_files, *data.idle_aliases])
        typed_files = _typed_among(paths, read.typed_paths)
        secrets = _secret_columns(data)
        self._secret_names = {column.name.lower() for column in secrets} | {key.name.lower() for key in data.keys}
        reasons = [waiver.reason for waiver in data.waivers]
        class_names = chain(*map(_class_names, data.labels))
        self._telling = _phrases_with_ids({*typed_files, *reasons, *read.unchecked_columns, *class_names}, secrets)

        safe = typed_files - self._telling
        numbers = {path: file_number(number) for number, path in enumerate(paths, 1) if path not in safe}
        self.files = numbers | {path: path for path in safe}
        self.sentence = cache(partial(hide_paths, stand_ins=numbers, typed_paths=safe))
        """Hides the files that a sentence names. It remembers, since thousands of files may have one shape."""
        self._sides: dict[str, str] = {}

    def side(self, name: str) -> str:
        """Number the sides as they are met, apart from those with a usual name."""
        name = name.strip().lower()
        return name if name in USUAL_SIDES else self._sides.setdefault(name, f"#{len(self._sides) + 1}")

    def split(self, split: Split, number: int) -> Split:
        return split._replace(
            name=f"split {number}",
            sides=tuple(Side(self.side(side.name), side.role) for side in split.sides),
            empty_sides=tuple(map(self.side, split.empty_sides)),
        )

    def label(self, label: Label) -> Label:
        """Number all the classes if any of them could name someone."""
        classes = label.classes
        if classes and (label.may_identify or label.name in self._secret_names or self._telling & _class_names(label)):
            classes = replace(classes, values=texts([f"#{code + 1}" for code in range(classes.size)]))
        return label._replace(cells=_blank(label.cells), classes=classes, numbers=None)

    def waiver(self, waiver: Waiver) -> Waiver:
        """Withhold a reason that names an id, or that might name an identity which the data lacks."""
        if waiver.reason in self._telling or waiver.identity < 0:
            return waiver._replace(reason="reason withheld")
        return waiver

    def interpretation(self, read: Interpretation) -> Interpretation:
        return read._replace(
            inputs=tuple(map(self._input, read.inputs)),
            skipped_files=tuple(self.files[path] for path in read.skipped_files),
            unchecked_columns=tuple("(withheld)" if name in self._telling else name for name in read.unchecked_columns),
            allowances=tuple(map(self._allowance, read.allowances)),
            notes=tuple(map(self.sentence, read.notes)),
            recognised=tuple(map(self.sentence, read.recognised)),
            typed_paths=(),
            arguments=None,
            side_arguments=(),
        )

    def _input(self, file: Input) -> Input:
        return file._replace(
            path=self.files[file.path], shape=self.sentence(file.shape), side=file.side and self.side(file.side)
        )

    def _allowance(self, allowance: str) -> str:
        key, colon, pair = allowance.rpartition(":")
        return key + colon + ",".join(map(self.side, pair.split(",")))


def _secret_columns(data: Dataset) -> list[CodedColumn]:
    ids = {column.name: column for column in (*data.ids, *data.instances)}
    return [
        *ids.values(),
        *(key for key in data.keys if key.kind == "identity"),
        *(key.last_part for key in data.keys if key.last_part),
    ]


def _typed_among(paths: list[str], typed_paths: Sequence[str]) -> set[str]:
    """Pick the paths that the user typed, and the names such as `<data>` that stand for no file."""
    typed = set(map(os.path.normpath, typed_paths))
    return {
        path
        for path in paths
        if os.path.normpath(path) in typed or (re.fullmatch(_MADE_UP_NAME, path) and not os.path.lexists(path))
    }


def _class_names(label: Label) -> set[str]:
    if label.classes is None or label.classes.values is None:
        return set()
    return set(label.classes.values.to_pylist()) - _HARMLESS_LABELS


def _redact_key(key: Key) -> Key:
    last_part = key.last_part and _blank(key.last_part)
    return replace(key, values=None, last_part=last_part, for_lock=None)


def _blank(column: CodedColumn) -> CodedColumn:
    return replace(column, values=None)


def _phrases_with_ids(phrases: set[str], secrets: Sequence[CodedColumn]) -> set[str]:
    """Find the phrases that hold a value of any of these columns: anywhere, or as a word if the value is very short.

    Phrases that there is no room to search are taken to hold one.
    """
    telling = set()
    fragments: list[str] = []
    owners: list[str] = []
    for phrase in sorted(sorted(phrases), key=len):
        if len(fragments) + len(phrase) ** 2 // 2 > _MOST_FRAGMENTS:
            telling.add(phrase)
            continue
        for fragment in _fragments(unquote(phrase)):
            fragments.append(fragment)
            owners.append(phrase)
    if not fragments:
        return telling

    wanted = _outlines(texts(fragments))
    letters = bytes(set(bytes_of(wanted).tobytes())).decode("ascii", errors="ignore")
    alphabet = letters + letters.upper() + _IGNORED_BYTES.decode()

    def among_wanted(values: TextArray) -> TextArray:
        # An ASCII value with a character outside the alphabet cannot match. That is quick, and leaves few to outline.
        values = values.cast(TEXT)
        cannot_match = is_filled(pc.ascii_trim(values, alphabet)) & to_numpy(pc.string_is_ascii(values))
        outlines = _outlines(filtered(values, ~cannot_match))
        return outlines.filter(pc.is_in(outlines, wanted))

    chunks = [chunk for column in secrets if column.values is not None for chunk in chunks_of(column.values)]
    batches = [batch for _, batch in batches_of(chunks, STRIDE)]
    found = pa.chunked_array(parallel(among_wanted, batches), TEXT)
    return telling.union(compress(owners, is_among(wanted, found)))


def _fragments(phrase: str) -> set[str]:
    """List the parts of a phrase that could be an id: its words, and longer runs that end in letters or digits."""
    fragments = {phrase}
    for pattern in _WORD_PATTERNS:
        fragments.update(re.findall(pattern, phrase))
    ends = [position for position, character in enumerate(phrase) if character.isalnum()]
    for first in ends:
        fragments.update(phrase[first : last + 1] for last in ends if last + 1 - first >= _SHORTEST_FRAGMENT)
    return fragments


def _outlines(values: TextArray) -> TextArray:
    """Reduce each value to what its look-alikes share, by dropping case, accents, punctuation, spaces and zeros.

    This is looser than the rule for look-alike identities, since to withhold too much does no harm.
    """
    if not is_ascii(values):
        values = pc.replace_substring_regex(normalised(values), r"[^\pL\pN]+", "")
    offsets, data = text_parts(values)
    offsets = offsets - np.searchsorted(positions_of(_IGNORED_BYTES, among=data), offsets)
    return text_from(offsets, data.tobytes().lower().translate(None, _IGNORED_BYTES))
