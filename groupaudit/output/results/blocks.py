"""What `blocks` returns."""

from groupaudit.arrays import Ints
from groupaudit.explain import Bridge, ChainLink, Hub, Narrowing, Support
from groupaudit.model.findings import Blocks
from groupaudit.model.interpretation import Interpretation
from groupaudit.model.names import ByName
from groupaudit.output.document import Document, Grid, Section, abridged, more_in_json, paragraph, warning
from groupaudit.output.result import Result, plain_fields
from groupaudit.output.results.counts import block_sizes
from groupaudit.output.results.facts import assumptions, assumptions_as_json, facts_table, names
from groupaudit.wording import counted, percent, shortened

_MOST_LABELS = 8
_MOST_BRIDGES = 5
_MOST_BRIDGE_ROWS = 2
_MOST_BRIDGE_IDENTITIES = 3
_MOST_STEPS = 16
_MOST_BLOCKS_TO_MULTIPLY_OUT = 60
_CHOICES = (
    "- collect more data that shares nothing with this block",
    "- narrow the claim with --key, and say so beside the results",
    "- exclude the rows that tie it, and disclose that: groupaudit split --max-exclude SHARE",
)


class BlockReport(Result):
    """The blocks of a table, and what holds them together."""

    interpretation: Interpretation
    keys: list[str]
    rows: int
    blocks: Blocks
    groups: Ints
    """The block of each row, from 0 for the largest, or -1 if it has no identity. Pass it as `groups=`."""
    labels: list[Support]
    giant: bool
    """Whether one block is large enough for `bridges`, `hubs` and `narrowings` to matter."""
    bridges: list[Bridge]
    hubs: list[Hub]
    narrowings: list[Narrowing]
    chain: list[ChainLink] | None
    """The steps between two rows. It is empty if nothing joins them, and None if no chain was asked for."""
    warnings: list[str]
    output: str | None

    @property
    def two_sided_assignments(self) -> int | None:
        """How many ways there are to deal the blocks to two sides, or None if the number is too large to write."""
        if self.blocks.count > _MOST_BLOCKS_TO_MULTIPLY_OUT:
            return None
        return int(2**self.blocks.count) - 2

    def to_dict(self) -> ByName:
        return {
            **plain_fields(vars(self), without=("groups", "interpretation")),
            **assumptions_as_json(self.interpretation),
            "two_sided_assignments": self.two_sided_assignments,
            "most_folds": self.blocks.count,
            "largest_share": self.blocks.largest_rows / self.rows,
        }

    def document(self) -> Document:
        yield facts_table(assumptions(self.interpretation))
        yield self._overview()
        yield Section("sizes", block_sizes(self.blocks))
        yield self._labels()
        if self.giant:
            yield from self._ties()
        if self.blocks.largest_rows > self.rows / 2:
            yield Section("the honest choices", *_CHOICES)
        if self.chain is not None:
            steps = [[shortened(row), f"shares {shortened(tie)} with" if tie else ""] for row, tie in self.chain]
            chain = Section("chain", Grid([], steps[:_MOST_STEPS]), more_in_json("steps", steps, _MOST_STEPS))
            yield chain or "No chain joins those two rows: they are in different blocks."
        warnings = [warning("warning", f"{abridged(text)}: this may hide a link") for text in self.warnings]
        yield paragraph(*warnings)
        if self.output:
            yield f"wrote {self.output} with the column block"

    def _overview(self) -> Section:
        count, largest, _ = self.blocks
        assignments = self.two_sided_assignments
        facts = [
            ("two-sided assignments", f"2^{count} - 2" if assignments is None else f"{assignments:,}"),
            ("most folds", f"{count:,}" if count > 1 else "none: no valid split exists"),
            ("largest block", f"{counted(largest, 'row')}, so one side gets at least {percent(largest, self.rows)}"),
        ]
        keys = ", ".join(map(shortened, self.keys))
        return Section(f"{counted(self.rows, 'row')} form {counted(count, 'block')} by {keys}", Grid([], facts))

    def _labels(self) -> Section:
        lines = [[shortened(label), f"{rows:,}", f"{blocks:,}"] for label, rows, blocks in self.labels[:_MOST_LABELS]]
        return Section(
            "labels: each can reach as many sides as it has blocks",
            Grid(["", "rows", "blocks"], lines),
            more_in_json("labels with at least as many blocks", self.labels, _MOST_LABELS),
        )

    def _ties(self) -> Document:
        """Show what holds the largest blocks together, and what would free their rows."""
        lines = []
        for bridge in self.bridges[:_MOST_BRIDGES]:
            rows = names(bridge.rows[:_MOST_BRIDGE_ROWS])
            if bridge.row_count > _MOST_BRIDGE_ROWS:
                rows += f" and {bridge.row_count - _MOST_BRIDGE_ROWS:,} more"
            lines.append([rows, names(bridge.identities, _MOST_BRIDGE_IDENTITIES), f"{bridge.frees_rows:,}"])
        yield Section(
            "bridges: removing these rows cuts their block", Grid(["rows", "tie", "rows freed"], lines, left=2)
        )

        lines = [
            [f"{shortened(hub.key)} {shortened(hub.identity or '(redacted)')}", f"{hub.rows:,}", f"{hub.frees_rows:,}"]
            for hub in self.hubs
        ]
        yield Section("hubs: removing all of an identity's rows", Grid(["", "its rows", "rows freed"], lines))

        lines = [
            [shortened(key), f"{blocks:,}", percent(largest, self.rows)] for key, blocks, largest in self.narrowings
        ]
        yield Section("a narrower claim", Grid(["without", "blocks", "largest"], lines))
