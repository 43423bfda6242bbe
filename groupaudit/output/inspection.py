"""What `inspect` returns."""

from collections import defaultdict
from dataclasses import dataclass
from shlex import quote
from typing import Any

from groupaudit.model.findings import plain
from groupaudit.model.interpretation import Interpretation
from groupaudit.model.ladder import Relation, Rung
from groupaudit.output import summary
from groupaudit.output.abridging import abridged
from groupaudit.output.result import Result
from groupaudit.output.terminal import bold, definitions, dim, page, section, tint, visible
from groupaudit.wording import listed, percent, shortened

_MOST_RUNGS = 12
_MOST_HIDDEN_RUNGS = 6
_MOST_SIDES = 10
_NO_IDENTITY = "No column looks like an identity. Add a membership table with -m PATH, or name one with --key."


@dataclass(repr=False, eq=False)
class Inspection(Result):
    """The claims that a split could be held to, and the command that audits the strongest."""

    interpretation: Interpretation
    split: str
    splits: int
    sides: dict[str, int]
    ladder: list[Rung]
    """The candidates, from the narrowest claim to the broadest."""
    relations: list[Relation]
    holds: bool
    """Whether the keys in `command` hold."""
    passes: bool
    """Whether `command` passes: its keys hold, and nothing else stands in its way."""
    command: str | None
    config: str | None
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "candidates": {rung.key: {"identities": rung.identities, "shared": rung.shared} for rung in self.ladder},
            "inputs": plain(self.interpretation.inputs),
            "recognised": list(self.interpretation.recognised),
            "config_read": self.interpretation.config,
            **{name: plain(value) for name, value in vars(self).items() if name != "interpretation"},
        }

    def to_text(self) -> str:
        likeliest = sorted(self.ladder, key=_unlikeliness)[:_MOST_RUNGS]
        shown = [rung for rung in self.ladder if rung in likeliest]
        return page(
            definitions(self._facts()),
            self._ladder(shown),
            _derivations(shown),
            self._relations(),
            [f"{tint('note', 'warning')}  {visible(abridged(note))}" for note in self.notes],
            self._command(),
            self._config(),
        )

    def _facts(self) -> list[summary.Fact]:
        rows = listed([f"{shortened(side)} {count:,}" for side, count in self.sides.items()], _MOST_SIDES)
        if self.splits > 1:
            rows += f" (the first of {self.splits:,} splits)"
        possible = [
            *summary.input_facts(self.interpretation),
            *summary.assumptions(self.interpretation),
            summary.Fact("rows", rows),
        ]
        return [fact for fact in possible if fact.text]

    def _ladder(self, shown: list[Rung]) -> list[str]:
        majority_error = next((rung.majority_error for rung in shown if rung.majority_error is not None), None)
        lookup_heading = "" if majority_error is None else "lookup error"
        header = ["claim", "", "identities", "shared", "held-out rows that leak", "missing", lookup_heading]
        lines = section("claims, from narrowest to broadest", header, [_rung_cells(rung) for rung in shown], left=2)
        if majority_error is not None:
            baseline = f"the commonest label errs on {percent(majority_error)}"
            lines.append(dim(f"  lookup: a rule that only memorises the column; {baseline}"))
        hidden = [rung.key for rung in self.ladder if rung not in shown]
        if hidden:
            lines.append(dim(visible(f"  also in --format json: {summary.names(hidden, _MOST_HIDDEN_RUNGS)}")))
        return lines

    def _relations(self) -> list[str]:
        others_by_subject: dict[str, list[str]] = defaultdict(list)
        for key, relation, other in self.relations:
            others_by_subject[f"{shortened(key)} {relation}"].append(shortened(other))
        rows = [[subject, ", ".join(others)] for subject, others in others_by_subject.items()]
        return section("how the keys relate", header=None, rows=rows, left=2)

    def _command(self) -> list[str]:
        if self.command is not None:
            return [bold(self._command_title()), f"  {visible(self.command)}"]
        if self.notes:  # they say why there is no command
            return []
        return [_NO_IDENTITY]

    def _command_title(self) -> str:
        if not self.holds:
            return "no likely claim holds; this shows what is wrong with the nearest"
        if not self.passes:
            return "the strongest claim that holds, once the notes above are dealt with"
        return "the strongest claim that holds"

    def _config(self) -> list[str]:
        if self.command is None or not self.config:
            return []
        return [bold("or in groupaudit.toml"), *(f"  {visible(line)}" for line in self.config.split("\n"))]


def _unlikeliness(rung: Rung) -> tuple[bool, bool, bool]:
    """Sort first the keys that do not leak, then those named like an identity, then the parts of names."""
    return rung.verdict == "leaks", not rung.named, rung.derive is None


def _derivations(rungs: list[Rung]) -> list[str]:
    rows = [[shortened(rung.key), f"--derive {quote(rung.derive)}"] for rung in rungs if rung.derive]
    return section("parts of names that could be identities", header=None, rows=rows, left=2)


def _rung_cells(rung: Rung) -> list[str]:
    phrases = {"nearly": "nearly holds", "unproven": f"fails {rung.objection}"}
    return [
        shortened(rung.key),
        phrases.get(rung.verdict, rung.verdict),
        f"{rung.identities:,}",
        f"{rung.shared:,}",
        percent(rung.leaked_share),
        f"{rung.missing_rows:,}",
        "" if rung.lookup_error is None else percent(rung.lookup_error),
    ]
