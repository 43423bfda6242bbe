"""Take every id and identity out of the coded data, before any rule can quote one."""

import re
from dataclasses import replace
from functools import cache

import pyarrow.compute as pc

from groupaudit.arrays.bridge import TEXT, one_array, texts, to_numpy
from groupaudit.findings import Place
from groupaudit.model import Coded, Dataset, Side, Split
from groupaudit.vocabulary import SIDE_WORDS

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_LONGEST_ID = 16
"""In runs of letters or digits."""


def redact(data: Dataset) -> Dataset:
    secrets = [*data.ids, *(key.identities for key in data.keys), *filter(None, (key.last_part for key in data.keys))]
    paths = [*(each.path for each in data.reading.inputs), *data.reading.skipped_files]
    reasons = [waiver.reason for waiver in data.waivers]
    labels = data.label.values.to_pylist() if data.label and data.label.values is not None else []
    telling = _telling([*paths, *reasons, *(label for label in labels if len(label) > 1)], secrets)
    numbers = {path: number for number, path in enumerate(dict.fromkeys(paths), 1)}

    @cache
    def path(text: str) -> str:
        return f"<file {numbers[text]}>" if text in telling else text

    def place(row: int) -> Place:
        found = data.place(row)
        return found._replace(file=path(found.file))

    label = data.label
    if label and (not telling.isdisjoint(labels) or label.name in [each.name.lower() for each in secrets]):
        label = label._replace(values=texts([f"#{number + 1}" for number in range(label.size)]))
    aliases: dict[str, str] = {}
    reading = data.reading._replace(
        inputs=tuple(
            each._replace(path=path(each.path), side=each.side and _side(each.side.lower(), aliases))
            for each in data.reading.inputs
        ),
        skipped_files=tuple(map(path, data.reading.skipped_files)),
        allowances=tuple(
            key + colon + ",".join(_side(side.strip().lower(), aliases) for side in sides.split(","))
            for key, colon, sides in (text.rpartition(":") for text in data.reading.allowances)
        ),
        arguments="MANIFEST...",
        layout_arguments="",
    )
    return replace(
        data,
        keys=tuple(
            key._replace(identities=_blank(key.identities), last_part=key.last_part and _blank(key.last_part))
            for key in data.keys
        ),
        ids=tuple(map(_blank, data.ids)),
        splits=tuple(_split(split, f"split {number}", aliases) for number, split in enumerate(data.splits, 1)),
        label=label,
        place=place,
        reading=reading,
        waivers=tuple(w._replace(reason="reason withheld") if w.reason in telling else w for w in data.waivers),
    )


def _blank(column: Coded) -> Coded:
    return column._replace(values=None)


def _side(name: str, aliases: dict[str, str]) -> str:
    return name if name in SIDE_WORDS else aliases.setdefault(name, f"#{len(aliases) + 1}")


def _split(split: Split, name: str, aliases: dict[str, str]) -> Split:
    return split._replace(
        name=name,
        sides=tuple(Side(_side(side.name, aliases), side.role) for side in split.sides),
        empty_sides=tuple(_side(side, aliases) for side in split.empty_sides),
    )


def _telling(phrases: list[str], secrets: list[Coded]) -> set[str]:
    """The phrases in which an id or identity stands as a word, or a run of words."""
    spans, owners = list[str](), list[str]()
    for phrase in dict.fromkeys(phrases):
        tokens = list(_TOKEN.finditer(phrase))
        found = {phrase[a.start() : b.end()] for i, a in enumerate(tokens) for b in tokens[i : i + _LONGEST_ID]}
        found |= {phrase, *phrase.split()}
        spans += found
        owners += [phrase] * len(found)
    candidates, hits = pc.utf8_lower(texts(spans)), set()
    for column in secrets:
        if column.values is not None:
            values = pc.utf8_lower(one_array(column.values).cast(TEXT))
            named = values.filter(pc.is_in(values, candidates))
            hits |= {owner for owner, hit in zip(owners, to_numpy(pc.is_in(candidates, named)), strict=True) if hit}
    return hits
