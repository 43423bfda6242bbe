"""What `inspect` returns."""

from dataclasses import field

from groupaudit.model.findings import plain
from groupaudit.model.interpretation import Guess, Interpretation
from groupaudit.model.ladder import Copies, Offer, OtherClaim, Relation, Rung, SetAside
from groupaudit.model.names import ByName
from groupaudit.output.document import (
    Document,
    Grid,
    Section,
    Span,
    abridged,
    choices,
    command,
    more_in_json,
    paragraph,
    soft,
    warning,
)
from groupaudit.output.result import Result, plain_fields
from groupaudit.output.results.facts import MOST_FILES, assumptions, facts_table, input_facts, names
from groupaudit.wording import listed, percent, shortened

_MOST_OFFERS = 3
_MOST_RUNGS = 6
_MOST_SIDES = 10
_MOST_INPUTS = 5
_NOT_IN_EACH_AUDIT = ("interpretation", "others", "set_aside", "written")
_HOLDS = Span("holds", "pass")
_FAILS = Span("fails", "error")
_NO_IDENTITY = "Nothing looks like an identity. Add a membership table with -m PATH, or name one with --key."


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

    def to_dict(self) -> ByName:
        return {
            **self._own_fields(),
            "audits": [audit._own_fields() for audit in self.audits],
            "set_aside": plain(self.set_aside),
            "written": self.written,
        }

    def _own_fields(self) -> ByName:
        candidates: dict[str, object] = {}
        for offer in self.candidates:
            fields = offer._asdict()
            candidates[offer.options if offer.name in candidates else fields.pop("name")] = fields
        read = self.interpretation
        fields = {"inputs": read.inputs, "recognised": read.recognised, "config_read": read.config, **vars(self)}
        return plain_fields(fields, without=_NOT_IN_EACH_AUDIT) | {"candidates": candidates}

    @property
    def rows(self) -> str:
        """The rows on each side, in words."""
        rows = listed([f"{shortened(side)}: {count:,}" for side, count in self.sides.items()], _MOST_SIDES)
        return rows if self.splits == 1 else f"{rows} (the first of {self.splits:,} splits)"

    def document(self) -> Document:
        if self.sure:
            yield paragraph(*self._verdict())
        if self.written is not None:
            yield paragraph(*self._gate())
            return
        if not self.sure:
            yield paragraph(*self._likeliest())
        yield facts_table(
            [
                ("rows", self.rows),
                *input_facts(self.interpretation)[:_MOST_INPUTS],
                *assumptions(self.interpretation),
                ("set aside", names((file.path for file in self.set_aside), MOST_FILES)),
                *(("in doubt", abridged(question)) for question in self.questions),
                *(("note", abridged(note)) for note in self.notes),
            ]
        )
        yield self._other_keys()
        copies = [[shortened(found.column), _what_was_found(found), found.option] for found in self.copies]
        yield Section("exact copies, and the option that audits them", Grid([], copies))
        title = Span("another data set" if self.sure else "another reading", "strong")
        for other in self.others:
            yield paragraph([title, f", with {other.rows}"], command(other.command or _NO_IDENTITY, indent=5))
        if self.command:
            yield soft("Add -o groupaudit.toml to make a gate of it.")

    def _verdict(self) -> Document:
        objections = {rung.key: rung.objection for rung in self.ladder}
        for offer in self.candidates[: len(self.keys)]:
            if offer.shared:
                badge = Span("leaks", "error")
                detail = (
                    f"{offer.shared:,} of {offer.identities:,} are on two sides, "
                    f"which ties {percent(offer.leaked_share)} of the held-out rows to training"
                )
            elif objections.get(offer.name):
                badge = _FAILS
                detail = f"none of {offer.identities:,} is shared in the first split, but see {objections[offer.name]}"
            else:
                badge = _HOLDS
                detail = f"none of {offer.identities:,} is on two sides"
            yield [badge, "  ", Span(shortened(offer.name), "strong"), f": {detail}"]
        if not self.keys or (self.holds and not self.passes):
            yield [_HOLDS if self.passes else _FAILS, "  the audit as a whole"]
        if self.holds and self._has_copies():
            yield warning("but", "  some examples are on two sides, as shown below")
        yield command(self.command or "", indent=7)
        if self.narrower:
            yield f"A narrower claim, {shortened(self.narrower.key)}, holds:"
            yield command(self.narrower.command, indent=7)

    def _likeliest(self) -> Document:
        if self.command:
            yield [
                Span("not sure", "warning"),
                " what this split claims. The likeliest, with the options that audit each:",
            ]
            yield from choices({offer.options: offer.summary for offer in self.candidates[:_MOST_OFFERS]})
            yield "To audit the first:"
            yield command(self.command, indent=5)
        elif not self.notes:
            yield _NO_IDENTITY

    def _other_keys(self) -> Section:
        """List the keys that the answer did not show, the likeliest first, less those with a value for each row."""
        on_ladder = {rung.key for rung in self.ladder}
        rows = [
            [
                shortened(offer.name),
                shortened(next(iter(offer.examples), ""), 24),
                f"{offer.identities:,}",
                f"{offer.shared:,}",
                percent(offer.leaked_share),
            ]
            for offer in self.candidates[len(self.keys) if self.sure else _MOST_OFFERS :]
            if offer.name in on_ladder and (offer.shared or offer.identities < sum(self.sides.values()))
        ]
        header = ["", "such as", "values", "on two sides", "held-out rows tied to training"]
        more = more_in_json("keys", rows, _MOST_RUNGS)
        return Section("other possible keys", Grid(header, rows[:_MOST_RUNGS], left=2), more)

    def _gate(self) -> Document:
        yield f"wrote {self.written}: with it, `groupaudit check` is the gate"
        if any(audit._has_copies() for audit in self.audits):
            yield "The gate fails on the copies too. If they are meant, delete its `content` or `files`."

    def _has_copies(self) -> bool:
        return any(found.shared for found in self.copies)


def _what_was_found(copies: Copies) -> str:
    if not copies.shared:
        return "none on two sides"
    return f"{copies.shared:,} on two sides, in {percent(copies.leaked_share)} of the held-out rows"
