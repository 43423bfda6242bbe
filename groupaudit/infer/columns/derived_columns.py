"""A column that `--derive` makes in some files, and that others bring, must mean the same in all."""

from itertools import product

import numpy as np

from groupaudit.build.layout import Layout
from groupaudit.build.tables import Derived, InputTable
from groupaudit.columns.coding import encode
from groupaudit.errors import AuditError
from groupaudit.spec.audit import Derivation


def refuse_unlike_spellings(layout: Layout) -> None:
    """Refuse a table whose own column is not what would be derived from it, as with 1 against p1."""
    for derivation, stack in product(layout.spec.inputs.derivations, layout.store.stacks):
        name = derivation.name
        derived_in = [source for source in stack.inputs if name in source.made]
        for source in stack.inputs if derived_in else ():
            can_be_compared = name not in source.made and source.has(name) and source.has(derivation.column)
            if can_be_compared and source.table.rows and _disagrees(source, derivation):
                raise AuditError(
                    f"--derive makes {name} for {derived_in[0].table.path}, but the column {name} of "
                    f"{source.table.path} has other values than it would make there, so the two cannot be compared",
                    f"Derive it in every file under a new name, as in --derive '{name}2=...' --key {name}2, "
                    "or mend the pattern.",
                )


def _disagrees(source: InputTable, derivation: Derivation) -> bool:
    derived = source.with_column(derivation.name, Derived(derivation.column, derivation.pattern))
    source.table.load([derivation.name, derived.origin(derivation.name)])
    own, made = encode([source.pieces(derivation.name), derived.pieces(derivation.name)], lists=False).columns
    return bool(np.any((own.target != made.target) & (own.target >= 0) & (made.target >= 0)))
