"""What `inspect` returns."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from groupaudit.model.findings import plain
from groupaudit.model.interpretation import Guess, Interpretation
from groupaudit.model.ladder import Copies, OtherClaim, Relation, Rung, SetAside
from groupaudit.model.shell import quoted
from groupaudit.output import summary
from groupaudit.output.abridging import abridged
from groupaudit.output.result import Result
from groupaudit.output.terminal import bold, definitions, dim, page, section, tint, visible
from groupaudit.wording import listed, percent, shortened

_MOST_RUNGS = 12
_MOST_HIDDEN_RUNGS = 6
_MOST_SIDES = 10
_MOST_GUESSES = 16
_MOST_FILES = 3
_ONLY_AT_THE_TOP = ("others", "set_aside", "written")
_NO_IDENTITY = "No column looks like an identity. Add a membership table with -m PATH, or name one with --key."


@dataclass(repr=False, eq=False)
class Inspection(Result):
    """The claims that a split could be held to, and the command that audits the likeliest."""

    interpretation: Interpretation
    guesses: list[Guess]
    """What was worked out from the files, as options with their evidence."""
    split: str
    splits: int
    sides: dict[str, int]
    ladder: list[Rung]
    """The candidates, from the narrowest claim to the broadest."""
    copies: list[Copies]
    """The columns that were searched for one example on two sides."""
    relations: list[Relation]
    keys: list[str]
    """The keys in `command`."""
    reason: str | None
    """Why those are the likeliest."""
    holds: bool
    """Whether the keys in `command` hold."""
    passes: bool
    """Whether `command` passes: its keys hold, and nothing else stands in its way."""
    command: str | None
    narrower: OtherClaim | None
    """A narrower claim that holds, if the likeliest does not."""
    config: str | None
    notes: list[str]
    others: list["Inspection"] = field(default_factory=list)
    """The further audits that a folder calls for."""
    set_aside: list[SetAside] = field(default_factory=list)
    written: str | None = None
    """The config file that was written."""

    @property
    def audits(self) -> list["Inspection"]:
        """This audit, and then the others."""
        return [self, *self.others]

    def to_dict(self) -> dict[str, Any]:
        return {
            **self._own_fields(),
            "audits": [audit._own_fields() for audit in self.audits],
            "set_aside": plain(self.set_aside),
            "written": self.written,
        }

    def _own_fields(self) -> dict[str, Any]:
        left_out = ("interpretation", *_ONLY_AT_THE_TOP)
        return {
            "candidates": {rung.key: {"identities": rung.identities, "shared": rung.shared} for rung in self.ladder},
            "inputs": plain(self.interpretation.inputs),
            "recognised": list(self.interpretation.recognised),
            "config_read": self.interpretation.config,
            **{name: plain(value) for name, value in vars(self).items() if name not in left_out},
        }

    def to_text(self) -> str:
        further = [audit._in_brief(number) for number, audit in enumerate(self.others, start=2)]
        return page(*self._paragraphs(), *further, self._gate())

    def _in_brief(self, number: int) -> list[str]:
        notes = [summary.Fact("note", abridged(note)) for note in self.notes]
        files = summary.input_facts(self.interpretation)
        lines = [*definitions([*files, self._rows(), *notes]), *self._copies(), *self._command()]
        return [bold(f"audit {number} in this folder"), *(f"  {line}" for line in lines)]

    def _paragraphs(self) -> list[list[str]]:
        offered = [*self.keys, *([self.narrower.key] if self.narrower else [])]
        likeliest = sorted(self.ladder, key=lambda rung: (rung.key not in offered, _unlikeliness(rung)))[:_MOST_RUNGS]
        shown = [rung for rung in self.ladder if rung in likeliest]
        return [
            self._guesses(),
            self._set_aside(),
            definitions(self._facts()),
            self._ladder(shown),
            _derivations(shown),
            self._relations(),
            self._copies(),
            [f"{tint('note', 'warning')}  {visible(abridged(note))}" for note in self.notes],
            self._narrower(),
            self._command(),
        ]

    def _guesses(self) -> list[str]:
        rows = []
        previous = None
        for guess in self.guesses[:_MOST_GUESSES]:
            words = f"{guess.option} {quoted(shortened(guess.value))}".strip()
            rows.append([words, "" if guess.evidence == previous else guess.evidence])
            previous = guess.evidence
        if len(self.guesses) > _MOST_GUESSES:
            rows.append(["...", "the rest are in --format json"])
        return section("guessed from the files", header=None, rows=rows, left=2)

    def _set_aside(self) -> list[str]:
        by_reason: dict[str, list[str]] = defaultdict(list)
        for path, reason in self.set_aside:
            by_reason[reason].append(shortened(path))
        rows = [[listed(paths, _MOST_FILES), reason] for reason, paths in by_reason.items()]
        return section("set aside", header=None, rows=rows, left=2)

    def _rows(self) -> summary.Fact:
        rows = listed([f"{shortened(side)} {count:,}" for side, count in self.sides.items()], _MOST_SIDES)
        if self.splits > 1:
            rows += f" (the first of {self.splits:,} splits)"
        return summary.Fact("rows", rows)

    def _facts(self) -> list[summary.Fact]:
        files = [] if self.guesses else summary.input_facts(self.interpretation)
        possible = [
            *files,
            *summary.assumptions(self.interpretation),
            self._rows(),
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

    def _copies(self) -> list[str]:
        rows = [[shortened(found.column), _what_was_found(found), found.option] for found in self.copies]
        return section("exact copies, and the option that audits them", header=None, rows=rows, left=3)

    def _command(self) -> list[str]:
        if self.command is not None:
            return [bold(self._command_title()), f"  {visible(self.command)}"]
        if self.notes:  # they say why there is no command
            return []
        return [_NO_IDENTITY]

    def _command_title(self) -> str:
        verdict = "holds" if self.holds else "does not hold"
        if self.holds and not self.passes:
            verdict += ", once what is noted above is dealt with"
        elif self.holds and any(found.shared for found in self.copies):
            verdict += ", but it does not cover the copies above"
        return visible(f"the likeliest claim, {listed(list(map(shortened, self.keys)))} ({self.reason}), {verdict}")

    def _narrower(self) -> list[str]:
        if self.narrower is None:
            return []
        key, command = self.narrower
        return [bold(visible(f"a narrower claim, {shortened(key)}, holds")), f"  {visible(command)}"]

    def _gate(self) -> list[str]:
        if self.written is not None:
            lines = [visible(f"wrote {self.written}: with it, `groupaudit check` is the gate")]
            if any(found.shared for audit in self.audits for found in audit.copies):
                lines.append("The gate fails on the copies too. If they are meant, delete its `content` or `files`.")
            return lines
        if self.command is None:
            return []
        return [dim("Add -o groupaudit.toml to save this, and `groupaudit check` is the gate.")]


def _unlikeliness(rung: Rung) -> tuple[bool, bool, bool]:
    """Sort first the keys that do not leak, then those named like an identity, then the parts of names."""
    return rung.verdict == "leaks", not rung.named, rung.derive is None


def _what_was_found(copies: Copies) -> str:
    if not copies.shared:
        return "none on two sides"
    return f"{copies.shared:,} on two sides, in {percent(copies.leaked_share)} of the held-out rows"


def _derivations(rungs: list[Rung]) -> list[str]:
    rows = [[shortened(rung.key), f"--derive {quoted(rung.derive)}"] for rung in rungs if rung.derive]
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
