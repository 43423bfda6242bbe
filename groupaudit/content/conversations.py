"""Spell a conversation by its prompt: what the user says and shows, whatever the system is told or the model answers.

A conversation is a list of turns. It may be held by Arrow, be parsed JSON, or be printed as text, as in a CSV file.
"""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import TypeAlias, TypeGuard

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, literal, take, to_arrow
from groupaudit.arrays.counting import order_by, tally
from groupaudit.arrays.lists import is_list, list_lengths, lists_from
from groupaudit.arrays.text import end_bytes, is_filled, matching, positions_of, search
from groupaudit.content.cells import spell, spell_json
from groupaudit.errors import AuditError
from groupaudit.formats.json_cells import values_in
from groupaudit.formats.json_parsing import Json, decoder_for
from groupaudit.formats.nested import is_json

Values: TypeAlias = "pa.Array | list[Json]"

_SPEAKER_FIELDS = ("role", "from")
_SAID_FIELDS = ("content", "value")
_SHOWN_FIELDS = ("image", "images", "audio", "audios", "video", "videos")
_TURN_FIELDS = (*_SPEAKER_FIELDS, *_SAID_FIELDS, *_SHOWN_FIELDS)
_USER = r"^(user|human)$"
_PRINTED_TURNS = r"""(?s)^\[?\s*\{.*["'](role|from)["']\s*:"""
_BETWEEN_TURNS = " / "


def prompts_in(cells: pa.Array, *, exact: bool) -> pa.Array | None:
    """Spell the prompt of each cell, or give no text if it has none. None means that no cell has one."""
    row_of_turn, turns = _elements(_as_lists_of_turns(_parsed(cells)))
    if not len(row_of_turn):
        return None
    turns = _parsed(turns)
    speakers = [_spell(_field(turns, name), exact=False) for name in _SPEAKER_FIELDS]
    by_user = np.flatnonzero(np.logical_or.reduce([matching(speaker, _USER) for speaker in speakers]))
    if not len(by_user):
        return None
    turns = _pick(turns, by_user)

    # Each piece is a spelling and the turn that it belongs to.
    each_turn = np.arange(len(turns))
    words = []
    pictures = [(each_turn, _spell(_field(turns, name), exact=exact)) for name in _SHOWN_FIELDS]
    for name in _SAID_FIELDS:
        said = _field(turns, name)
        turn_of_part, parts = _elements(said)
        without_parts = np.setdiff1d(each_turn, turn_of_part)
        text = _spell(_field(parts, "text"), exact=exact)
        no_text = np.flatnonzero(~is_filled(text))
        words += [(without_parts, _spell(_pick(said, without_parts), exact=exact)), (turn_of_part, text)]
        pictures.append((turn_of_part[no_text], _spell(_pick(parts, no_text), exact=exact)))

    row_of_turn = row_of_turn[by_user]
    all_words = _joined([(row_of_turn, _joined(words, len(turns)))], len(cells))
    all_pictures = _joined([(row_of_turn, _joined(pictures, len(turns)))], len(cells))
    with_pictures = np.flatnonzero(is_filled(all_pictures))
    digests = spell(take(all_pictures, with_pictures).cast(pa.large_binary()), exact=True)
    return _joined([(np.arange(len(cells)), all_words), (with_pictures, digests)], len(cells))


def _joined(pieces: Sequence[tuple[Ints, pa.Array]], owners: int) -> pa.Array:
    """Join in order the spellings that belong to each owner."""
    owner = np.concatenate([owner for owner, _ in pieces])
    spellings = pa.concat_arrays([spelt for _, spelt in pieces])
    filled = np.flatnonzero(is_filled(spellings))
    in_order = take(spellings, filled[order_by(owner[filled])])
    return pc.binary_join(lists_from(tally(owner[filled], owners), in_order), literal(_BETWEEN_TURNS))


def _parsed(values: Values) -> Values:
    """Turn JSON, and text that prints turns, into Python's lists and dicts."""
    if isinstance(values, list):
        return [_read_printed(value) if _prints_turns(value) else value for value in values]
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if is_json(values.type):
        return _parsed(values_in(values))
    if values.type not in (pa.string(), TEXT, pa.string_view()):
        return values
    text = values.cast(TEXT)
    first_bytes, _ = end_bytes(text)
    printed = search(text, _PRINTED_TURNS, candidates=positions_of(b"[{", among=first_bytes))
    if not len(printed):
        return values
    parsed = dict(zip(printed.tolist(), map(_read_printed, take(text, printed).to_pylist()), strict=True))
    return list(map(parsed.get, range(len(values))))


def _prints_turns(value: Json) -> TypeGuard[str]:
    return isinstance(value, str) and re.match(_PRINTED_TURNS, value) is not None


def _read_printed(text: str) -> Json:
    """Read what JSON, Python or NumPy prints. The last has line breaks in place of commas."""
    from groupaudit.formats.python_values import as_json

    with suppress(ValueError, RecursionError, AuditError):
        return decoder_for("").decode(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        tree = ast.parse(text.replace("}\n {", "}, {"), mode="eval")
        return as_json(ast.literal_eval(_ArraysAsLists().visit(tree)))
    return None


class _ArraysAsLists(ast.NodeTransformer):
    """Read `array([...], dtype=object)`, as NumPy prints an inner list, as that list."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_array = isinstance(node.func, ast.Name) and node.func.id == "array" and len(node.args) == 1
        return self.generic_visit(node.args[0]) if is_array else node


def _as_lists_of_turns(cells: Values) -> Values:
    """Hugging Face may store a list of turns as one record, with a list of speakers and a list of what they say."""
    if isinstance(cells, list):
        return list(map(_transposed, cells))
    lists = {name: _field(cells, name) for name in _TURN_FIELDS}
    lengths = {name: list_lengths(field) for name, field in lists.items() if is_list(getattr(field, "type", TEXT))}
    turn_counts = next((lengths[name] for name in _SPEAKER_FIELDS if name in lengths), None)
    if turn_counts is None:
        return cells
    names = [name for name in lengths if np.array_equal(lengths[name], turn_counts)]
    return lists_from(turn_counts, pa.StructArray.from_arrays([_elements(lists[name])[1] for name in names], names))


def _transposed(cell: Json) -> Json:
    if type(cell) is not dict:
        return cell
    lists = {name: cell[name] for name in _TURN_FIELDS if type(cell.get(name)) is list}
    return [dict(zip(lists, turn, strict=True)) for turn in zip_longest(*lists.values())]


def _elements(values: Values) -> tuple[Ints, Values]:
    """Give the elements of the values that are lists, after the position of the list that each is in."""
    if isinstance(values, list):
        lists = [value if type(value) is list else [] for value in values]
        return np.repeat(np.arange(len(lists)), list(map(len, lists))), list(chain.from_iterable(lists))
    if is_list(values.type):
        return np.repeat(np.arange(len(values)), list_lengths(values)), values.flatten()
    return np.empty(0, np.int64), []


def _field(records: Values, name: str) -> Values:
    if isinstance(records, list):
        return [record.get(name) if type(record) is dict else None for record in records]
    if not pa.types.is_struct(records.type) or name not in records.type.names:
        return pa.nulls(len(records), TEXT)
    field = pc.struct_field(records, name)
    return values_in(field) if is_json(field.type) else field


def _pick(values: Values, positions: Ints) -> Values:
    if isinstance(values, list):
        return list(map(values.__getitem__, positions.tolist()))
    return values.take(to_arrow(positions))


def _spell(values: Values, *, exact: bool) -> pa.Array:
    return spell_json(values, exact=exact) if isinstance(values, list) else spell(values, exact=exact)
