"""Where no option names the keys, ask about one that may be no identity, and about an identity that is no key."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from groupaudit.arrays.counting import crosstab, has_repeats, how_many, run_starts, tally
from groupaudit.build.layout import KeyLayout, Layout
from groupaudit.build.store import ColumnStore
from groupaudit.build.values.keys import read_column
from groupaudit.columns.value_shapes import could_be_ids
from groupaudit.formats.recorded_claim import RECORDED
from groupaudit.infer.columns.draft import nothing_to_check
from groupaudit.infer.files.samples import NEARLY_ALL, Sample
from groupaudit.infer.identities.candidates import (
    MOST_CLASSES,
    Candidate,
    Likelihood,
    find_candidates,
    is_a_class,
    likelihood,
    with_pieces,
)
from groupaudit.infer.words import (
    FLAGS,
    PEOPLE,
    PLACES,
    convention,
    is_key,
    joined_name,
    named_as,
    names_a_person,
    surely_names_a_person,
    telling_words,
)
from groupaudit.model.blocks import blocks_by_keys
from groupaudit.model.column import CodedColumn, all_texts
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.interpretation import Answer, Question, answer
from groupaudit.model.names import records_among
from groupaudit.rules.overlap import Overlap, Spreading
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted, listed

_MOST_COARSENING = 10
"""A recognised key may not cut the number of blocks by this factor when a split is drawn."""
_MOST_COUNTED = 10_000
_NUMBERED = re.compile(r"\D*([0-9]{1,4})")


def weigh_keys(layout: Layout, data: Dataset) -> Dataset:
    """Ask if the result would rest on a guess. If a sure key fails anyway, only note the doubtful ones."""
    if layout.spec.names_keys:
        return data
    views = [SplitView(data, position) for position in range(len(data.splits))]
    keys = _recognised_keys(layout, data)
    shared = {name for name in keys if any(view.overlap(keys[name]).codes for view in views)}
    doubts = {}
    for name, key in keys.items():
        if name in shared or not views:
            doubt = _doubt_about(key, [other for other in keys.values() if other is not key], views)
            if doubt:
                doubts[name] = doubt
    shared_rows = (overlap.codes for view in views for overlap in view.repeated_ids)
    fails_anyway = shared.difference(doubts) or (any(shared_rows) and _has_sure_ids(layout))
    if fails_anyway and not layout.spec.baseline:
        notes = [f"{name} {doubt}, so it may be no identity, and sharing it no leak" for name, doubt in doubts.items()]
        said = data.interpretation
        return replace(data, interpretation=said._replace(notes=(*said.notes, *notes), doubted_keys=tuple(doubts)))
    if doubts:
        cause = "; ".join(f"{name} is named like an identity, but {doubt}" for name, doubt in doubts.items())
        raise _are_they_keys(cause, keys, list(doubts))
    if not data.keys and not layout.spec.needs_no_key:  # Rows that are all distinct prove nothing.
        raise nothing_to_check(layout.stacks)

    for candidate, column in _other_identities(layout, data) if views else ():
        overlaps = [Overlap(view.spread(column)) for view in views]
        rating = likelihood(candidate, Spreading.of(overlaps[0].spread.cells), rows=views[0].rows)
        is_piece_of_a_key = any(f"={name}:" in text for text in candidate.derivations for name in keys)
        is_likely = rating <= Likelihood.CODE or candidate.is_claimed
        if is_likely and (is_piece_of_a_key or any(overlap.codes for overlap in overlaps)):
            question = _is_it_a_key(candidate, keys, "recurs" if is_piece_of_a_key else "has values on two sides")
            question.is_sure = candidate.origin == "person"
            raise question
    return data


def _has_sure_ids(layout: Layout) -> bool:
    """Tell whether the row ids surely are ids. In a bare list, amounts, sentences and lines that recur may not be."""
    if layout.spec.id or layout.keys or not layout.manifest.tables[0].bare:
        return True
    sample = Sample(layout.manifest.inputs[:1])
    return all(could_be_ids(values) and sample.is_unique(column) for column, values in sample.values.items())


def _recognised_keys(layout: Layout, data: Dataset) -> dict[str, Key]:
    """Give the keys that were taken for their names alone."""
    names = {guess.value for guess in layout.guesses if guess.option == "--key" and guess.evidence != RECORDED}
    return {key.name: key for key in data.apart_keys if key.name in names}


def _other_identities(layout: Layout, data: Dataset) -> Iterator[tuple[Candidate, CodedColumn]]:
    """Yield what no key covers: columns named for people or made by `--derive`, and more if no key is a person's."""
    spec = layout.spec
    keys = _recognised_keys(layout, data)
    is_recorded = any(guess.evidence == RECORDED for guess in layout.guesses)
    if spec.names_keys or is_recorded or (spec.needs_no_key and not keys):
        return
    unused = layout.unused_columns
    people = {key.name: key.size for key in data.keys if key.kind == "identity" and names_a_person(key.name)}
    derived = {one.name for one in spec.derivations} - {one.column for one in spec.derivations}
    namesakes = {f"{convention(name, PEOPLE)}name" for name in people}
    is_person = surely_names_a_person if people else names_a_person
    records = records_among(unused)
    candidates = [
        Candidate(KeyLayout.of_column(column), is_claimed=column in derived)
        for column in unused
        if column in derived or (is_person(column) and joined_name(column) not in namesakes and column not in records)
    ]
    if keys and data.splits and all(size >= data.rows for size in people.values()):
        found = find_candidates(layout.stacks, [], people or [*unused, *(row_id.name for row_id in layout.ids)])
        candidates += [one for one in found if one.origin in ("column", "person", "leading") and len(one.key.pool) == 1]

    store = ColumnStore(with_pieces(layout.stacks, candidates))
    for candidate in candidates:
        if candidate.key.name in keys:
            continue
        column = read_column(candidate.key.name, store, layout, data)
        values = {str(column.show(code)).lower() for code in range(min(column.size, len(FLAGS) + 2))} - {""}
        is_flag = values <= FLAGS and (len(telling_words(column.name)) > 1 or not values <= {"0", "1"})
        if not is_flag:  # 0 and 1 are a flag under `native_speaker`, and two people under `subj`.
            yield candidate, column


def _is_it_a_key(candidate: Candidate, keys: Collection[str], how: str) -> Question:
    name = candidate.key.name
    evidence = f"{name} must stay on one side"
    return _which_keys(
        f"{name} may be an identity and {how}, but it is not among the keys",
        answer("--key", keys, evidence) + candidate.stated(evidence),
        answer("--key", keys, f"{name} may be shared"),
    )


def _are_they_keys(cause: str, keys: Collection[str], doubted: Sequence[str]) -> Question:
    """Make the question whether some of the recognised keys are meant, or only the others."""
    sure = [name for name in keys if name not in doubted]
    return _which_keys(
        cause,
        answer("--key", sure, f"{listed(doubted)} may be shared"),
        answer("--key", [*sure, *doubted], f"{listed(doubted)} must stay on one side"),
    )


def _which_keys(cause: str, *answers: Answer) -> Question:
    """Make the question which keys are meant. An empty answer leaves the key to be found."""
    choices = [" ".join(guess.flag for guess in own) or "--key COLUMN" for own in answers]
    return Question(cause, f"Say what must stay on one side: {', or '.join(choices)}.", answers=answers)


def refuse_unsure_claim(layout: Layout, data: Dataset) -> None:
    """Before rows are given new sides, ask about whatever may be wrongly among the keys, or missing from them."""
    keys = _recognised_keys(layout, data)
    doubted = data.interpretation.doubted_keys
    if doubted:
        raise _are_they_keys(
            f"{' and '.join(doubted)} may be no identity, and a repair would rest on it", keys, doubted
        )
    for candidate, column in _other_identities(layout, replace(data, splits=())):
        blocks, _ = blocks_by_keys(data, data.apart_keys)
        cells = crosstab(column.edges.target, column.edges.carry(blocks))
        if has_repeats(cells.a):
            raise _is_it_a_key(candidate, keys, "could end up on two sides")


def refuse_coarse_keys(layout: Layout, data: Dataset) -> None:
    """Before a split is drawn, refuse a recognised key that names no person and ties the rows into a few blocks.

    With three hospitals, 80/20 would otherwise become one hospital against two, which nobody asked for.
    """
    refuse_unsure_claim(layout, data)
    keys = _recognised_keys(layout, data)
    if len(keys) < 2:
        return
    likeliest = named_as(PEOPLE, keys) or [max(keys, key=lambda name: keys[name].size)]
    others = [name for name in keys if name not in likeliest]
    _, fine = blocks_by_keys(data, [keys[name] for name in likeliest])
    _, coarse = blocks_by_keys(data, list(keys.values()))
    if coarse and fine >= _MOST_COARSENING * coarse:
        raise _are_they_keys(
            f"It is not clear what the sides should keep apart: {' and '.join(likeliest)} gives "
            f"{counted(fine, 'block')}, and keeping {' and '.join(others)} apart too leaves {coarse:,}",
            keys,
            others,
        )


def _doubt_about(key: Key, others: Sequence[Key], views: Sequence[SplitView]) -> str | None:
    """Say why the key may be no identity, in words that follow its name. The words quote none of its values."""
    for other in others:
        if _counts_within(key, other):
            return f"only counts 1, 2, ... within each {other.name}"
    size = key.size
    has_finer_person = any(convention(other.name, PEOPLE) and other.size > size for other in others)
    if convention(key.name, PEOPLE) and not has_finer_person:
        return None
    if not views:  # With no sides yet, only these names are as often those of classes.
        is_class = has_finer_person and size <= MOST_CLASSES and is_key(key.name, ["group", "case"])
    else:
        spreading = Spreading.of(views[0].spreads[key].cells)
        is_class = is_a_class(spreading) and (has_finer_person or spreading.rows >= 10 * spreading.identities)
    return "has only a few large values, as a class has" if is_class else None


def _counts_within(key: Key, other: Key) -> bool:
    """Tell whether nearly every identity of `other` has the first few numbers of `key`, such as ses-01, ses-02."""
    if convention(key.name, PLACES) or key.size > _MOST_COUNTED:
        return False
    if convention(key.name, PEOPLE) and not convention(other.name, PLACES):
        return False  # People are numbered within a site, but never within a session: the same ones attend each.
    matches = map(_NUMBERED.fullmatch, all_texts(key).to_pylist())
    numbers = np.array([int(match[1]) if match else -1 for match in matches], np.int32)
    if len(set(numbers)) < len(numbers):  # One value may have no number, and no two may have the same.
        return False
    edges = key.edges.recoded(numbers)
    cells = crosstab(edges.carry(other.edges.first()), edges.target)
    is_last = np.roll(run_starts(cells.a), -1)
    if how_many(is_last) < 2 or cells.b.min() > 1:
        return False
    if np.ptp(cells.b) == 0 and not convention(key.name, ["session"]):
        return False  # Everyone may have had one session, but one device for everyone is shared.
    numbers_of_each = tally(cells.a, other.size)[cells.a[is_last]]
    return bool(np.mean(cells.b[is_last] - cells.b.min() + 1 == numbers_of_each) >= NEARLY_ALL)
