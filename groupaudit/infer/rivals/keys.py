"""Where no option names the keys, ask about one that may be no identity, and about an identity that is no key."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from groupaudit.arrays.counting import crosstab, has_repeats
from groupaudit.build.keys import read_column
from groupaudit.build.layout import KeyLayout, Layout
from groupaudit.build.store import ColumnStore
from groupaudit.columns.value_shapes import could_be_ids
from groupaudit.formats.recorded_claim import RECORDED
from groupaudit.infer.columns.draft import nothing_to_check
from groupaudit.infer.files.samples import Sample
from groupaudit.infer.identities.candidates import Candidate, find_candidates, with_pieces
from groupaudit.infer.identities.likelihood import Likelihood, likelihood
from groupaudit.infer.rivals.classes import doubt_about
from groupaudit.infer.words import (
    FLAGS,
    PEOPLE,
    convention,
    joined_name,
    names_a_person,
    surely_names_a_person,
    telling_words,
)
from groupaudit.model.blocks import blocks_by_keys
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.questions import Answer, Question, answer
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.spread import Spreading
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted, listed

_MOST_COARSENING = 10
"""A recognised key may not cut the number of blocks by this factor when a split is drawn."""


def weigh_keys(layout: Layout, data: Dataset) -> Dataset:
    """Ask if the result would rest on a guess. If a sure key fails anyway, only note the doubtful ones."""
    if layout.spec.claim.names_keys:
        return data
    views = [SplitView(data, position) for position in range(len(data.splits))]
    keys = _recognised_keys(layout, data)
    doubts = {}
    for key in keys:
        doubt = doubt_about(key, [other for other in keys if other is not key], next(iter(views), None))
        if doubt and (not views or any(view.overlap(key.name).codes for view in views)):
            doubts[key.name] = doubt
    sure = [key.name for key in keys if key.name not in doubts]
    shares_a_key = any(view.overlap(name).codes for view in views for name in sure)
    shares_rows = any(repeated.overlap.codes for view in views for repeated in view.repeated_ids)
    fails_anyway = shares_a_key or (shares_rows and _has_sure_ids(layout))
    if fails_anyway and not layout.spec.claim.baseline:
        notes = [f"{name} {doubt}, so it may be no identity, and sharing it no leak" for name, doubt in doubts.items()]
        said = data.interpretation
        return replace(data, interpretation=said._replace(notes=(*said.notes, *notes), doubted_keys=tuple(doubts)))
    if doubts:
        cause = "; ".join(f"{name} is named like an identity, but {doubt}" for name, doubt in doubts.items())
        names = listed(list(doubts))
        without = answer("--key", sure, f"{names} may be shared")
        with_them = answer("--key", [*sure, *doubts], f"{names} must stay on one side")
        raise _which_keys(cause, without, with_them)
    if not data.keys and not layout.spec.claim.time:  # Rows that are all distinct prove nothing.
        raise nothing_to_check(layout.store.stacks)

    for candidate, column in _other_identities(layout, data, keys) if views else ():
        overlaps = [Overlap(view.spread(column), view.split.allowances(None)) for view in views]
        rating = likelihood(candidate, Spreading.of(overlaps[0].spread.cells), rows=views[0].rows)
        is_piece_of_a_key = any(f"={name}:" in text for text in candidate.derivations for name in sure)
        is_likely = rating <= Likelihood.CODE or candidate.is_claimed
        if is_likely and (is_piece_of_a_key or any(overlap.codes for overlap in overlaps)):
            question = _is_it_a_key(candidate, sure, "recurs" if is_piece_of_a_key else "has values on two sides")
            question.is_sure = candidate.origin == "person"
            raise question
    return data


def _has_sure_ids(layout: Layout) -> bool:
    """Nothing says what a bare list holds. Amounts, sentences and lines that recur on one side may be no ids."""
    if layout.spec.inputs.id or layout.keys or not layout.manifest.tables[0].bare:
        return True
    sample = Sample(layout.manifest.inputs[:1])
    return all(could_be_ids(values) and sample.is_unique(column) for column, values in sample.values.items())


def _recognised_keys(layout: Layout, data: Dataset) -> list[Key]:
    names = {guess.value for guess in layout.guesses if guess.option == "--key" and guess.evidence != RECORDED}
    return [key for key in data.apart_keys if key.name in names]


def _other_identities(layout: Layout, data: Dataset, keys: Sequence[Key]) -> Iterator[tuple[Candidate, CodedColumn]]:
    """Yield what no key covers: columns named for people or made by `--derive`, and more if no key is a person's."""
    spec = layout.spec
    is_recorded = any(guess.evidence == RECORDED for guess in layout.guesses)
    if spec.claim.names_keys or is_recorded or (spec.claim.time and not keys):
        return
    people = [key for key in data.keys if key.kind == "identity" and names_a_person(key.name)]
    derived = {one.name for one in spec.inputs.derivations} - {one.column for one in spec.inputs.derivations}
    namesakes = {f"{convention(key.name, PEOPLE)}name" for key in people}
    is_person = surely_names_a_person if people else names_a_person
    records = {column.rpartition(".")[0] for column in layout.unused_columns}
    candidates = [
        Candidate(KeyLayout.of_column(column), is_claimed=column in derived)
        for column in layout.unused_columns
        if column in derived or (is_person(column) and joined_name(column) not in namesakes and column not in records)
    ]
    if keys and data.splits and all(key.identities.size >= data.rows for key in people):
        free = [key.name for key in people] or [*layout.unused_columns, *(row_id.name for row_id in layout.ids)]
        found = find_candidates(layout.store.stacks, [], free)
        candidates += [one for one in found if one.origin in ("column", "person", "leading") and len(one.key.pool) == 1]

    store = ColumnStore(with_pieces(layout.store.stacks, candidates))
    candidates = [candidate for candidate in candidates if all(candidate.key.name != key.name for key in keys)]
    for candidate in candidates:
        column = read_column(candidate.key.name, store, layout, data)
        values = {str(column.show(code)).lower() for code in range(min(column.size, len(FLAGS) + 2))} - {""}
        is_flag = values <= FLAGS and (len(telling_words(column.name)) > 1 or not values <= {"0", "1"})
        if not is_flag:  # 0 and 1 are a flag under `native_speaker`, and two people under `subj`.
            yield candidate, column


def _is_it_a_key(candidate: Candidate, keys: Sequence[str], how: str) -> Question:
    name = candidate.key.name
    evidence = f"{name} must stay on one side"
    with_it = (*answer("--key", keys, evidence), *candidate.stated(evidence))
    cause = f"{name} may be an identity and {how}, but it is not among the keys"
    return _which_keys(cause, with_it, answer("--key", keys, f"{name} may be shared"))


def _which_keys(cause: str, *answers: Answer) -> Question:
    """An empty answer leaves the key to be found."""
    choices = [" ".join(guess.flag for guess in own) or "--key COLUMN" for own in answers]
    return Question(cause, f"Say what must stay on one side: {', or '.join(choices)}.", answers=answers)


def refuse_unsure_claim(layout: Layout, data: Dataset) -> None:
    """Before rows are given new sides, ask about whatever may be wrongly among the keys, or missing from them."""
    keys = _recognised_keys(layout, data)
    names = [key.name for key in keys]
    doubted = data.interpretation.doubted_keys
    if doubted:
        sure = answer("--key", [name for name in names if name not in doubted], "")
        raise _which_keys(
            f"{' and '.join(doubted)} may be no identity, and a repair would rest on it",
            sure,
            answer("--key", names, ""),
        )
    for candidate, column in _other_identities(layout, replace(data, splits=()), keys):
        blocks, block_count = blocks_by_keys(data, data.apart_keys)
        cells = crosstab(column.edges.target, column.size, column.edges.carry(blocks), block_count)
        if has_repeats(cells.a, column.size):
            raise _is_it_a_key(candidate, names, "could end up on two sides")


def refuse_coarse_keys(layout: Layout, data: Dataset) -> None:
    """Before a split is drawn, refuse a recognised key that names no person and ties the rows into a few blocks.

    With three hospitals, 80/20 would otherwise become one hospital against two, which nobody asked for.
    """
    refuse_unsure_claim(layout, data)
    keys = _recognised_keys(layout, data)
    if len(keys) < 2:
        return
    people = [key for key in keys if convention(key.name, PEOPLE)]
    likeliest = people or [max(keys, key=lambda key: key.identities.size)]
    names = [key.name for key in likeliest]
    others = [key for key in keys if key.name not in names]
    _, fine = blocks_by_keys(data, likeliest)
    _, coarse = blocks_by_keys(data, keys)
    if coarse and fine >= _MOST_COARSENING * coarse:
        culprit = min(others, key=lambda key: blocks_by_keys(data, [*likeliest, key])[1]).name
        cause = (
            f"It is not clear what the sides should keep apart: {' and '.join(names)} gives "
            f"{counted(fine, 'block')}, and keeping {culprit} apart too leaves {coarse:,}"
        )
        raise _which_keys(cause, answer("--key", names, ""), answer("--key", [*names, culprit], ""))
