"""Take every id and identity out of the coded data, before any rule can quote one."""

import os
import re
import unicodedata
from dataclasses import replace
from functools import cache
from itertools import chain
from urllib.parse import unquote

import pyarrow.compute as pc

from groupaudit.arrays.bridge import TEXT, one_array, texts, to_numpy
from groupaudit.errors import AuditError
from groupaudit.infer.inputs import split_name
from groupaudit.infer.vocabulary import KEYS, ROW_IDS, SIDE_WORDS, convention
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.findings import Place
from groupaudit.model.split import Side, Split
from groupaudit.spec.options import Options

_MOST_SPANS = 1_000_000


def redact_error(error: AuditError, options: Options) -> AuditError:
    """Without what it quotes, or the names of files that were found in a folder."""
    given = [split_name(each)[1] for each in (*options.manifest, *options.members)]
    folders = [os.path.normpath(each) for each in given if isinstance(each, str) and os.path.isdir(each)]
    found = {
        os.path.normpath(os.path.join(root, name))
        for folder in folders
        for root, *names in os.walk(folder)
        for name in chain(*names)
    }
    cause = error.cause
    for path in sorted((path for path in found if path in cause), key=len, reverse=True):
        cause = cause.replace(path, "<file>")
    return AuditError(cause, error.remedy)


def redact(data: Dataset) -> Dataset:
    secrets = [
        *{each.name: each for each in (*data.ids, *data.instances)}.values(),
        *(key.identities for key in data.keys),
        *filter(None, (key.last_part for key in data.keys)),
    ]
    paths = [
        *(each.path for each in data.interpretation.inputs),
        *data.interpretation.skipped_files,
        *data.idle_aliases,
    ]
    reasons, headers = [waiver.reason for waiver in data.waivers], data.interpretation.unchecked_columns
    labels = data.label.values.to_pylist() if data.label and data.label.values is not None else []
    telling = _telling([*paths, *reasons, *headers, *(label for label in labels if label not in ("0", "1"))], secrets)
    telling |= {waiver.reason for waiver in data.waivers if waiver.identity < 0}
    numbers = {path: number for number, path in enumerate(dict.fromkeys(paths), 1)}

    @cache
    def path(text: str) -> str:
        return f"<file {numbers[text]}>" if text in telling else text

    def place(row: int) -> Place:
        found = data.place(row)
        return found._replace(file=path(found.file))

    label = data.label
    if label and (
        not telling.isdisjoint(labels)
        or convention(label.name, KEYS + ROW_IDS)
        or label.name in [each.name.lower() for each in secrets]
    ):
        label = label._replace(values=texts([f"#{number + 1}" for number in range(label.size)]))
    aliases: dict[str, str] = {}
    reading = data.interpretation._replace(
        inputs=tuple(
            each._replace(path=path(each.path), side=each.side and _side(each.side.lower(), aliases))
            for each in data.interpretation.inputs
        ),
        skipped_files=tuple(map(path, data.interpretation.skipped_files)),
        unchecked_columns=tuple("(withheld)" if name in telling else name for name in headers),
        allowances=tuple(
            key + colon + ",".join(_side(side.strip().lower(), aliases) for side in sides.split(","))
            for key, colon, sides in (text.rpartition(":") for text in data.interpretation.allowances)
        ),
        arguments=None,
        side_arguments=(),
    )
    return replace(
        data,
        keys=tuple(
            key._replace(identities=_blank(key.identities), last_part=key.last_part and _blank(key.last_part))
            for key in data.keys
        ),
        ids=tuple(map(_blank, data.ids)),
        instances=tuple(map(_blank, data.instances)),
        idle_aliases=tuple(map(path, data.idle_aliases)),
        splits=tuple(_split(split, f"split {number}", aliases) for number, split in enumerate(data.splits, 1)),
        label=label,
        place=place,
        interpretation=reading,
        waivers=tuple(w._replace(reason="reason withheld") if w.reason in telling else w for w in data.waivers),
    )


def _blank(column: CodedColumn) -> CodedColumn:
    return column._replace(values=None)


def _side(name: str, aliases: dict[str, str]) -> str:
    return name if name in SIDE_WORDS else aliases.setdefault(name, f"#{len(aliases) + 1}")


def _split(split: Split, name: str, aliases: dict[str, str]) -> Split:
    return split._replace(
        name=name,
        sides=tuple(Side(_side(side.name, aliases), side.role) for side in split.sides),
        empty_sides=tuple(_side(side, aliases) for side in split.empty_sides),
    )


def _telling(phrases: list[str], secrets: list[CodedColumn]) -> set[str]:
    """The phrases that hold an id or identity: anywhere, or as a word if it has under three characters.

    Those that there is no room to search count as telling.
    """
    spans, owners, hits = list[str](), list[str](), set[str]()
    for phrase in sorted(set(phrases), key=lambda each: (len(each), each)):
        text = unicodedata.normalize("NFC", unquote(phrase))
        if len(spans) + len(text) ** 2 // 2 > _MOST_SPANS:
            hits.add(phrase)
            continue
        found = {text[start:stop] for start in range(len(text)) for stop in range(start + 3, len(text) + 1)}
        found |= {text, *re.findall(r"\w+", text), *re.findall(r"[^\W\d_]+|\d+", text), *re.findall(r"[^\W_]+", text)}
        spans += found
        owners += [phrase] * len(found)
    candidates = pc.utf8_lower(texts(spans))
    for column in secrets:
        if column.values is not None:
            values = pc.utf8_lower(one_array(column.values).cast(TEXT))
            named = values.filter(pc.is_in(values, candidates))
            hits |= {owner for owner, hit in zip(owners, to_numpy(pc.is_in(candidates, named)), strict=True) if hit}
    return hits
