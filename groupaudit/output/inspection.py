"""What `inspect` returns."""

from dataclasses import dataclass, field
from typing import Any

from groupaudit.model.findings import plain
from groupaudit.model.interpretation import Guess, Interpretation
from groupaudit.model.ladder import Copies, Offer, OtherClaim, Relation, Rung, SetAside
from groupaudit.output import summary
from groupaudit.output.abridging import abridged
from groupaudit.output.result import Result
from groupaudit.output.terminal import bold, choices, definitions, dim, page, section, tint, visible
from groupaudit.wording import listed, percent, shortened

_MOST_OFFERS = 3
_MOST_RUNGS = 6
_MOST_SIDES = 10
_MOST_FILES = 3
_ONLY_AT_THE_TOP = ("others", "set_aside", "written")
_NO_IDENTITY = "Nothing looks like an identity. Add a membership table with -m PATH, or name one with --key."


@dataclass(repr=False, eq=False)
class Inspection(Result):
    """The claims that a split could be held to, and the command that audits the likeliest."""

    interpretation: Interpretation
    guesses: list[Guess]
    """What was worked out from the files, as options with their evidence."""
    split: str
    splits: int
    sides: dict[str, int]
    sure: bool
    """Whether the sides and the claim are beyond doubt."""
    questions: list[str]
    """What is in doubt."""
    candidates: list[Offer]
    """The possible claims, the likeliest first."""
    ladder: list[Rung]
    """The possible keys, from the narrowest claim to the broadest."""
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
    """The further data sets in a folder, and the other readings of its files."""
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
        candidates: dict[str, object] = {}
        for offer in self.candidates:
            fields = offer._asdict()
            candidates[offer.options if offer.name in candidates else fields.pop("name")] = fields
        return {
            "inputs": plain(self.interpretation.inputs),
            "recognised": list(self.interpretation.recognised),
            "config_read": self.interpretation.config,
            **{name: plain(value) for name, value in vars(self).items() if name not in left_out},
            "candidates": candidates,
        }

    def to_text(self) -> str:
        if self.written is not None:
            return page(self._verdict() if self.sure else [], self._gate())
        return page(
            self._verdict() if self.sure else self._likeliest(),
            definitions(self._facts()),
            self._other_keys(),
            self._copies(),
            *(audit._in_brief() for audit in self.others),
            self._gate(),
        )

    def _verdict(self) -> list[str]:
        lines = []
        verdicts = {rung.key: rung for rung in self.ladder}
        for offer in self.candidates[: len(self.keys)]:
            rung = verdicts.get(offer.name)
            if offer.shared:
                word = tint("leaks", "error")
                detail = f"{offer.shared:,} of {offer.identities:,} are on two sides"
                detail += f", which ties {percent(offer.leaked_share)} of the held-out rows to training"
            elif rung and rung.objection:
                word = tint("fails", "error")
                detail = f"none of {offer.identities:,} is shared in the first split, but see {rung.objection}"
            else:
                word = tint("holds", "pass")
                detail = f"none of {offer.identities:,} is on two sides"
            lines.append(f"{word}  {bold(visible(shortened(offer.name)))}: {detail}")
        if not self.keys or (self.holds and not self.passes):
            word = tint("holds", "pass") if self.passes else tint("fails", "error")
            lines.append(f"{word}  the audit as a whole")
        if self.holds and any(found.shared for found in self.copies):
            lines.append(f"{tint('but', 'warning')}    some examples are on two sides, as shown below")
        lines.append(f"       {visible(self.command or '')}")
        if self.narrower:
            lines.append(visible(f"A narrower claim, {shortened(self.narrower.key)}, holds:"))
            lines.append(f"       {visible(self.narrower.command)}")
        return lines

    def _likeliest(self) -> list[str]:
        if self.command is None:
            return [] if self.notes else [_NO_IDENTITY]
        offers = {offer.options: offer.summary for offer in self.candidates[:_MOST_OFFERS]}
        return [
            f"{tint('not sure', 'warning')} what this split claims. The likeliest, with the options that audit each:",
            *choices(offers),
            "To audit the first:",
            f"     {visible(self.command)}",
        ]

    @property
    def rows(self) -> str:
        """The rows on each side, in words."""
        rows = listed([f"{shortened(side)}: {count:,}" for side, count in self.sides.items()], _MOST_SIDES)
        return rows if self.splits == 1 else f"{rows} (the first of {self.splits:,} splits)"

    def _facts(self) -> list[summary.Fact]:
        possible = [
            summary.Fact("rows", self.rows),
            *summary.input_facts(self.interpretation)[: _MOST_FILES + 2],
            *summary.assumptions(self.interpretation),
            summary.Fact("set aside", listed([shortened(file.path) for file in self.set_aside], _MOST_FILES)),
            *(summary.Fact("in doubt", abridged(question)) for question in self.questions),
            *(summary.Fact("note", abridged(note)) for note in self.notes),
        ]
        return [fact for fact in possible if fact.text]

    def _other_keys(self) -> list[str]:
        """List the keys that the answer did not show, the likeliest first."""
        rungs = {rung.key: rung for rung in self.ladder}
        others = [
            offer for offer in self.candidates[len(self.keys) if self.sure else _MOST_OFFERS :] if offer.name in rungs
        ]
        others = [offer for offer in others if offer.shared or offer.identities < sum(self.sides.values())]
        rows = [
            [
                shortened(offer.name),
                shortened(next(iter(offer.examples), ""), 24),
                f"{offer.identities:,}",
                f"{offer.shared:,}",
                percent(offer.leaked_share),
            ]
            for offer in others[:_MOST_RUNGS]
        ]
        header = ["", "such as", "values", "on two sides", "held-out rows tied to training"]
        lines = section("other possible keys", header, rows, left=2)
        if len(others) > _MOST_RUNGS:
            lines.append(dim(f"  and {len(others) - _MOST_RUNGS:,} more in --format json"))
        return lines

    def _copies(self) -> list[str]:
        rows = [[shortened(found.column), _what_was_found(found), found.option] for found in self.copies]
        return section("exact copies, and the option that audits them", header=None, rows=rows, left=3)

    def _in_brief(self) -> list[str]:
        title = "another data set" if self.sure else "another reading"
        return [
            f"{bold(title)}, with {visible(self.rows)}",
            f"     {visible(self.command or _NO_IDENTITY)}",
        ]

    def _gate(self) -> list[str]:
        if self.written is None:
            return [dim("Add -o groupaudit.toml to make a gate of it.")] if self.command else []
        lines = [visible(f"wrote {self.written}: with it, `groupaudit check` is the gate")]
        if any(found.shared for audit in self.audits for found in audit.copies):
            lines.append("The gate fails on the copies too. If they are meant, delete its `content` or `files`.")
        return lines


def _what_was_found(copies: Copies) -> str:
    if not copies.shared:
        return "none on two sides"
    return f"{copies.shared:,} on two sides, in {percent(copies.leaked_share)} of the held-out rows"
