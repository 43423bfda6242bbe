"""Find a held-out text that another text contains, or nearly equals.

A run is five words in a row. The runs of the held-out texts are indexed, since those are few, and all texts stream past
the index. Hashes propose the pairs, and the words themselves decide.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Hashes, Ints, TextArray
from groupaudit.arrays.bridge import (
    batches_of,
    offsets_of,
    one_array,
    take,
    take_ascending,
    text_from,
    text_parts,
    to_numpy,
)
from groupaudit.arrays.counting import indexes_of, mark, pack_pairs, ranks_among, run_starts, scatter, spans, tally
from groupaudit.arrays.hashing import mix
from groupaudit.arrays.text import is_ascii, matching, rewritten
from groupaudit.arrays.threads import parallel
from groupaudit.content.cells import SPELLINGS_OF_KINDS, normalised
from groupaudit.model.neighbours import Pairs, joined_pairs
from groupaudit.progress import counting

_RUN = 5
_FEWEST_WORDS = 8
"""A copy has at least this many words in shared runs."""
_MOST_SHARERS = 10
"""A run that more held-out texts have is of a template. Among few texts it takes a twentieth of them, but over 2."""
_BYTES_AT_A_TIME = 1 << 18
_FILTER_BITS = 24
_WORD_OR_MARK = r"([\x{e00}-\x{e7f}\x{3040}-\x{9fff}])|[\x{80}-\x{bf}\x{60c}\x{964}\x{2000}-\x{2bff}\x{3001}-\x{301f}]"
"""Thai, Japanese and Chinese have a word for each character. The other choice is punctuation beyond ASCII."""
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class _Words:
    """The words of some texts in lower case, end to end. A word is a stretch of letters and digits."""

    def __init__(self, texts: TextArray) -> None:
        if not is_ascii(texts):
            is_foreign = ~to_numpy(pc.string_is_ascii(texts))
            texts = rewritten(texts, is_foreign, lambda own: pc.replace_substring_regex(own, _WORD_OR_MARK, r" \1 "))
        offsets, data = text_parts(texts)
        # Put a gap around each text, and leave room to read eight bytes from the last word.
        self._data = data = np.insert(data, [*offsets, *[len(data)] * 8], 0)
        is_letter = (data - ord("a") < 26) | (data - ord("0") < 10) | (data > 127)
        self._bounds = np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1
        """Where each word starts and ends, in turn."""
        self.first = np.searchsorted(self._bounds[::2], offsets + indexes_of(offsets))
        """The first word of each text, and last the number of words."""

    def run_hashes(self) -> Hashes:
        """Hash the run that starts at each word but the last few, even one that reaches into the next text."""
        starts = self._bounds[::2]
        lengths = self._bounds[1::2] - starts
        eight_from = np.ndarray(len(self._data) - 8, np.uint64, self._data.data, strides=(1,))
        words = eight_from[starts] & _FIRST_BYTES.take(lengths, mode="clip")
        long = np.flatnonzero(lengths > 8)
        words[long] += mix(eight_from[starts[long] + lengths[long] - 8])
        words ^= words >> 29
        runs = np.zeros(max(len(words) - _RUN + 1, 0), np.uint64)
        for place in range(_RUN):
            runs += words[place : place + len(runs)]
            runs *= _MULTIPLIER
        return runs

    def text_of(self, words: Ints) -> Ints:
        return np.searchsorted(self.first, words, side="right") - 1

    def spelt(self, words: Ints) -> TextArray:
        return take(text_from(self._bounds, self._data), 2 * words)

    def whole_runs(self, starts: Ints) -> Ints:
        """Keep the runs that lie within one text."""
        return starts[starts + _RUN <= self.first[self.text_of(starts) + 1]]


class _Index:
    """The runs of the held-out texts, less those of templates. A word that is in no template is a text's own."""

    def __init__(self, texts: TextArray) -> None:
        self._words = words = _Words(texts)
        hashes = words.run_hashes()
        starts = words.whole_runs(indexes_of(hashes))
        starts = starts[np.argsort(hashes[starts], kind="stable")]
        text = words.text_of(starts)
        is_new_run = run_starts(hashes[starts])
        run = ranks_among(is_new_run)
        sharers = tally(run[is_new_run | run_starts(text)], len(starts))
        is_template = sharers[run] > np.clip(len(texts) // 20, 2, _MOST_SHARERS)
        in_template = mark(spans(starts[is_template], np.full(is_template.sum(), _RUN)), words.first[-1])
        self._own_before = offsets_of(~in_template)
        self._own_words = np.diff(self._own_before[words.first])
        self._starts = starts[~is_template]
        self._hashes = hashes[self._starts]
        self._may_have = mark((self._hashes >> (64 - _FILTER_BITS)).view(np.int64), 1 << _FILTER_BITS)

    def copies_in(self, texts: TextArray) -> Pairs:
        """Pair the held-out texts with those of these that have over half of their own words."""
        words = _Words(texts)
        hashes = words.run_hashes()
        theirs = words.whole_runs(np.flatnonzero(self._may_have.take((hashes >> (64 - _FILTER_BITS)).view(np.int64))))
        # A text that repeats a run counts it once. In sorted order, they are also quicker to look up.
        theirs = theirs[np.argsort(hashes[theirs], kind="stable")]
        theirs = theirs[run_starts(hashes[theirs]) | run_starts(words.text_of(theirs))]
        first, last = (np.searchsorted(self._hashes, hashes[theirs], side) for side in ("left", "right"))
        ours = self._starts[spans(first, last - first)]
        theirs = np.repeat(theirs, last - first)

        order = np.argsort(pack_pairs(words.text_of(theirs), ours))
        ours, theirs = ours[order], theirs[order]
        _, is_of_a_copy = self._judge(ours, words.text_of(theirs))
        ours, theirs = ours[is_of_a_copy], theirs[is_of_a_copy]
        for place in range(_RUN if len(ours) else 0):
            is_equal = to_numpy(pc.equal(self._words.spelt(ours + place), words.spelt(theirs + place)))
            ours, theirs = ours[is_equal], theirs[is_equal]
        pairs, _ = self._judge(ours, words.text_of(theirs))
        return pairs

    def _judge(self, ours: Ints, other: Ints) -> tuple[Pairs, Bools]:
        """Given our shared runs in order, each with the other text, find the copies, and flag their runs."""
        text = self._words.text_of(ours)
        starts_pair = run_starts(text) | run_starts(other)
        pair = ranks_among(starts_pair)
        not_yet_counted = np.where(starts_pair, ours, np.maximum(ours, np.roll(ours, 1) + _RUN))
        shared = np.bincount(pair, self._own_before[ours + _RUN] - self._own_before[not_yet_counted])
        text, other = text[starts_pair], other[starts_pair]
        is_copy = (shared >= _FEWEST_WORDS) & (2 * shared > self._own_words[text])
        return Pairs(text[is_copy], other[is_copy], shared[is_copy] / self._own_words[text[is_copy]]), is_copy[pair]


class Texts:
    def __init__(self, chunks: Sequence[TextArray], codes: Ints, names: TextArray, *, exact: bool) -> None:
        """The `chunks` hold the spelling of every line, whose item is in `codes`. Each item has one of the `names`."""
        self._chunks = list(map(normalised, chunks)) if exact else chunks
        self._codes = codes
        self._line_of_item = scatter(codes, len(names), indexes_of(codes))
        self.unread = matching(names, SPELLINGS_OF_KINDS["bytes"])
        self._tested = NO_ROWS
        self._pairs = Pairs(NO_ROWS, NO_ROWS, np.empty(0))
        """Every pair of one of the items that were last tested, and another."""

    def find(self, ours: Ints, theirs: Ints, tested: Ints, *, both_ways: bool) -> Pairs:
        if len(tested) and not np.array_equal(tested, self._tested):
            self._pairs = self._all_pairs(tested)
            self._tested = tested
        held_out, other, _ = self._pairs
        is_wanted = np.isin(held_out, ours) & np.isin(other, theirs) & (held_out != other)
        return Pairs(*(field[is_wanted] for field in self._pairs))

    def describe(self, closeness: float) -> str:
        return f"the other has {closeness:.0%} of its words"

    def _all_pairs(self, tested: Ints) -> Pairs:
        lines = np.sort(self._line_of_item[tested])
        index = _Index(one_array(take_ascending(self._chunks, lines)))

        def search(batch: tuple[int, TextArray]) -> Pairs:
            start, texts = batch
            held_out, other, share = index.copies_in(texts)
            advance(len(texts))
            return Pairs(self._codes[lines[held_out]], self._codes[start + other], share)

        step = _BYTES_AT_A_TIME * len(self._codes) // (pa.chunked_array(self._chunks).nbytes + 1) + 1
        with counting("comparing texts", total=len(self._codes)) as advance:
            return joined_pairs(parallel(search, batches_of(self._chunks, step)))
