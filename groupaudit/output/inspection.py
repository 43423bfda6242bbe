"""What `inspect` returns."""

from dataclasses import dataclass
from shlex import quote
from typing import Any, NamedTuple

from groupaudit.model.findings import plain
from groupaudit.model.interpretation import Interpretation
from groupaudit.output.result import Result
from groupaudit.output.summary import input_facts
from groupaudit.output.terminal import bold, dim, page, section, table, tint, visible
from groupaudit.wording import listed, percent

_MOST_RUNGS = 12


class Rung(NamedTuple):
    key: str
    verdict: str
    """holds, unproven (see `objection`), nearly or leaks."""
    identities: int
    shared: int
    leaked_share: float
    """Of the val and test rows, or of all rows if the sides are folds."""
    missing_rows: int
    lookup_error: float | None
    majority_error: float | None
    objection: str | None
    """The rule that fails a key which no two sides of the first split share."""
    named: bool
    derive: str | None


class Relation(NamedTuple):
    key: str
    relation: str
    other: str


@dataclass(repr=False, eq=False)
class Inspection(Result):
    interpretation: Interpretation
    split: str
    splits: int
    sides: dict[str, int]
    ladder: list[Rung]
    """From the narrowest claim to the broadest."""
    relations: list[Relation]
    holds: bool
    """Whether the keys in `command` do."""
    passes: bool
    """Whether nothing else stands in its way either."""
    command: str | None
    config: str | None
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "candidates": {each.key: {"identities": each.identities, "shared": each.shared} for each in self.ladder},
            "inputs": plain(self.interpretation.inputs),
            **{name: plain(value) for name, value in vars(self).items() if name != "interpretation"},
        }

    def to_text(self) -> str:
        first = f" (the first of {self.splits:,} splits)" * (self.splits > 1)
        facts = [*input_facts(self.interpretation), ("recognised", " ".join(self.interpretation.recognised))]
        facts.append(("rows", listed([f"{name} {rows:,}" for name, rows in self.sides.items()], 10) + first))
        likeliest = sorted(self.ladder, key=lambda each: (each.verdict == "leaks", not each.named, each.derive is None))
        shown = [each for each in self.ladder if each in likeliest[:_MOST_RUNGS]]
        labelled = any(each.lookup_error is not None for each in shown)
        header = ["claim", "", "identities", "shared", "held-out rows that leak", "missing", "lookup error" * labelled]
        ladder = section("claims, from narrowest to broadest", header, list(map(_line, shown)), left=2)
        if labelled:
            majority = next(each.majority_error for each in shown if each.majority_error is not None)
            ladder.append(
                dim(f"  lookup: a rule that only memorises the column; the commonest label errs on {percent(majority)}")
            )
        if hidden := [each.key for each in self.ladder if each not in shown]:
            ladder.append(dim(visible(f"  also in --format json: {listed(hidden, 6)}")))
        derived = [[each.key, f"--derive {quote(each.derive)}"] for each in shown if each.derive]
        return page(
            table([[dim(visible(name)), visible(text)] for name, text in facts if text], left=2, header=False),
            ladder,
            section("parts of names that could be identities", None, derived, left=2),
            section("how the keys relate", None, self._relations(), left=2),
            [f"{tint('note', 'warning')}  {visible(note)}" for note in self.notes],
            *self._advice(),
        )

    def _relations(self) -> list[list[str]]:
        others: dict[str, list[str]] = {}
        for each in self.relations:
            others.setdefault(f"{each.key} {each.relation}", []).append(each.other)
        return [[subject, ", ".join(names)] for subject, names in others.items()]

    def _advice(self) -> list[list[str]]:
        if self.command is None and self.notes:
            return []
        if self.command is None:
            return [["No column looks like an identity. Add a membership table with -m PATH, or name one with --key."]]
        if self.holds:
            title = "the strongest claim that holds" + ", once the notes above are dealt with" * (not self.passes)
        else:
            title = "no likely claim holds; this shows what is wrong with the nearest"
        config = [f"  {visible(line)}" for line in (self.config or "").split("\n")]
        return [
            [bold(title), f"  {visible(self.command)}"],
            [bold("or in groupaudit.toml"), *config] * bool(self.config),
        ]


def _line(rung: Rung) -> list[str]:
    return [
        rung.key,
        {"nearly": "nearly holds", "unproven": f"fails {rung.objection}"}.get(rung.verdict, rung.verdict),
        f"{rung.identities:,}",
        f"{rung.shared:,}",
        percent(rung.leaked_share),
        f"{rung.missing_rows:,}",
        "" if rung.lookup_error is None else percent(rung.lookup_error),
    ]
