"""Columns that no key covers, though they may hold the very people whom the sides should keep apart."""

from collections.abc import Collection, Sequence

import numpy as np

from groupaudit.arrays.edges import Edges
from groupaudit.build.layout import KeyLayout, Layout
from groupaudit.columns import spelling
from groupaudit.infer.identity_names import is_name_of, names_a_person, surely_names_a_person, telling_words
from groupaudit.infer.recorded import RECORDED
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import Guess
from groupaudit.spec.audit import AuditSpec

_ANSWERS = frozenset(["", "yes", "no", "y", "n", "true", "false"])
_BITS = frozenset(["", "0", "1"])


def unclaimed_names(
    spec: AuditSpec, *, keys: Sequence[KeyLayout], guesses: Collection[Guess], unused: Sequence[str]
) -> dict[str, str]:
    """Give the unused columns that may be keys, each with the reason. There are none once the keys are stated."""
    is_stated = spec.claim.names_keys or any(guess.evidence == RECORDED for guess in guesses)
    recognised = [key.name for key in keys if key.kind == "identity" and key.claim == "apart"]
    if is_stated or (spec.claim.time and not recognised):
        return {}
    derivations = spec.inputs.derivations
    derived = {derivation.name for derivation in derivations} - {derivation.column for derivation in derivations}
    records = {column.rpartition(".")[0] for column in unused}
    reasons = {}
    for column in unused:
        if column in derived:
            reasons[column] = "was made by --derive"
        elif column not in records and _may_be_other_people(column, recognised):
            reasons[column] = "is named for a person"
    return reasons


def _may_be_other_people(column: str, recognised: Sequence[str]) -> bool:
    """Beside `patient_id`, a shared `patient_name` is a namesake, and a `driver` is more likely a gene."""
    people = list(filter(names_a_person, recognised))
    if not people:
        return names_a_person(column)
    return surely_names_a_person(column) and not any(is_name_of(column, key) for key in people)


def read_unclaimed(name: str, layout: Layout, data: Dataset) -> CodedColumn | None:
    """Lead each row to its values in a column. None means that the column only says yes or no."""
    namespace = layout.store.everywhere(name, lists=True)
    coded = layout.store.codes(namespace).whole()
    known = np.arange(len(coded.values), dtype=np.int32)
    known[spelling.missing(coded.values, layout.spec.policy.na)] = -1
    relations = [
        data.lines(stack).then(edges.recoded(known))
        for stack, edges in zip(namespace.stacks, coded.columns, strict=True)
    ]
    column = CodedColumn(name, Edges.merged(relations), len(coded.values), coded.values)
    return None if _is_flag(column, codes=np.flatnonzero(known >= 0)[: len(_ANSWERS) + 1].tolist()) else column


def _is_flag(column: CodedColumn, codes: Sequence[int]) -> bool:
    """0 and 1 are a flag under `native_speaker`, and two people under `subj`."""
    values = {str(column.show(code)).lower() for code in codes}
    return values <= _ANSWERS or (values <= _BITS and len(telling_words(column.name)) > 1)
