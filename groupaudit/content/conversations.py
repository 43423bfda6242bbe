"""Spell a conversation by its prompt: what the user says and shows, whatever the system is told or the model answers.

A conversation is a list of turns. It may be held by Arrow, be parsed JSON, or be printed as text, as in a CSV file.
"""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints, TextArray
from groupaudit.arrays.bridge import TEXT, is_dictionary, is_list, lists_from, literal, take
from groupaudit.arrays.counting import indexes_of, order_by, tally
from groupaudit.arrays.text import end_bytes, is_filled, matching, positions_of, search
from groupaudit.content.cells import TEXT_TYPES, Values, elements_of, field_of, pick, spell
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_values import Json, decoder_for, values_in
from groupaudit.formats.encodings import is_json

_SPEAKER_FIELDS = ("role", "from")
_SAID_FIELDS = ("content", "value")
_SHOWN_FIELDS = ("image", "images", "audio", "audios", "video", "videos")
_TURN_FIELDS = (*_SPEAKER_FIELDS, *_SAID_FIELDS, *_SHOWN_FIELDS)
_USER = r"^(user|human)$"
_PRINTED_TURNS = r"""(?s)^\[?\s*\{.*?["'](role|from)["']\s*:"""
_BETWEEN_TURNS = " / "


def prompts_in(cells: pa.Array, *, exact: bool) -> TextArray | None:
    """Spell the prompt of each cell, or give no text if it has none. None means that no cell has one."""
    turn_counts, turns = elements_of(_as_lists_of_turns(_parsed(cells)))
    if not len(turns):
        return None
    turns = _parsed(turns)
    is_user = [matching(spell(field_of(turns, name), exact=False), _USER) for name in _SPEAKER_FIELDS]
    by_user = np.flatnonzero(np.any(is_user, axis=0))
    if not len(by_user):
        return None
    each_row = indexes_of(cells)
    row_of_turn = each_row.repeat(turn_counts)[by_user]
    turns = pick(turns, by_user)

    # Each piece is some spellings, after the turn that each belongs to.
    each_turn = indexes_of(turns)
    words = []
    pictures = [(each_turn, spell(field_of(turns, name), exact=exact)) for name in _SHOWN_FIELDS]
    for name in _SAID_FIELDS:
        said = field_of(turns, name)
        part_counts, parts = elements_of(said)
        turn_of_part = each_turn.repeat(part_counts)
        without_parts = each_turn[part_counts == 0]
        text = spell(field_of(parts, "text"), exact=exact)
        no_text = np.flatnonzero(~is_filled(text))
        words += [(without_parts, spell(pick(said, without_parts), exact=exact)), (turn_of_part, text)]
        pictures.append((turn_of_part[no_text], spell(pick(parts, no_text), exact=exact)))

    def joined(pieces: Sequence[tuple[Ints, TextArray]], row_of_owner: Ints) -> TextArray:
        """Join the spellings of each row, in the order of the turns or rows that own them."""
        owners, spellings = zip(*pieces, strict=True)
        spelt = pa.concat_arrays(spellings)
        filled = np.flatnonzero(is_filled(spelt))
        owner = np.concatenate(owners)[filled]
        lists = lists_from(tally(row_of_owner[owner], len(cells)), take(spelt, filled[order_by(owner)]))
        return pc.binary_join(lists, literal(_BETWEEN_TURNS))

    all_pictures = joined(pictures, row_of_turn)
    with_pictures = each_row[is_filled(all_pictures)]
    digests = spell(take(all_pictures, with_pictures).cast(pa.large_binary()), exact=True)
    return joined([(each_row, joined(words, row_of_turn)), (with_pictures, digests)], each_row)


def _parsed(values: Values) -> Values:
    """Turn JSON, and text that prints turns, into Python's lists and dicts."""
    if isinstance(values, list):
        return list(map(_read_if_printed, values))
    if is_dictionary(values):
        values = values.dictionary_decode()
    if is_json(values.type):
        return _parsed(values_in(values))
    if values.type in TEXT_TYPES:
        text = values.cast(TEXT)
        first_bytes, _ = end_bytes(text)
        if len(search(text, _PRINTED_TURNS, candidates=positions_of(b"[{", among=first_bytes))):
            return _parsed(text.to_pylist())
    return values


def _read_if_printed(text: Json) -> Json:
    """Read turns as JSON, Python or NumPy prints them. The last has line breaks in place of commas."""
    if not isinstance(text, str) or not re.match(_PRINTED_TURNS, text):
        return text
    with suppress(ValueError, RecursionError, AuditError):
        return decoder_for("").decode(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        from groupaudit.formats.typed.python_values import as_json

        tree = ast.parse(text.replace("}\n {", "}, {"), mode="eval")
        return as_json(ast.literal_eval(_ArraysAsLists().visit(tree)))
    return None


class _ArraysAsLists(ast.NodeTransformer):
    """Read `array([...], dtype=object)`, as NumPy prints an inner list, as that list."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_array = getattr(node.func, "id", None) == "array" and len(node.args) == 1
        return self.generic_visit(node.args[0]) if is_array else node


def _as_lists_of_turns(cells: Values) -> Values:
    """Undo how Hugging Face may store turns: as one record, with a list of speakers and a list of what they say."""
    if isinstance(cells, list):
        return list(map(_transposed, cells))
    fields = {name: field_of(cells, name) for name in _TURN_FIELDS}
    lists = {name: elements_of(field) for name, field in fields.items() if is_list(getattr(field, "type", TEXT))}
    for speaker in _SPEAKER_FIELDS:
        if speaker in lists:
            turn_counts, _ = lists[speaker]
            columns = {name: column for name, (counts, column) in lists.items() if np.array_equal(counts, turn_counts)}
            return lists_from(turn_counts, pa.StructArray.from_arrays(columns.values(), list(columns)))
    return cells


def _transposed(cell: Json) -> Json:
    """Turn a record of lists into a list of records, and leave anything else as it is."""
    if type(cell) is not dict:
        return cell
    lists = {name: cell[name] for name in _TURN_FIELDS if type(cell.get(name)) is list}
    return [dict(zip(lists, turn, strict=True)) for turn in zip_longest(*lists.values())]
