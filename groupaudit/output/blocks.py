"""What `blocks` returns."""

from dataclasses import dataclass
from typing import Any

from groupaudit.arrays import Ints
from groupaudit.explain.blocks import Narrowing, Support
from groupaudit.explain.structure import Bridge, Hub, Step
from groupaudit.model.findings import Blocks, plain
from groupaudit.model.interpretation import Interpretation
from groupaudit.output import summary
from groupaudit.output.abridging import abridged
from groupaudit.output.result import Result
from groupaudit.output.terminal import bold, definitions, page, section, tint, visible
from groupaudit.wording import counted, percent, shortened

_MOST_LABELS = 8
_MOST_BRIDGES = 5
_MOST_BRIDGE_ROWS = 2
_MOST_BRIDGE_IDENTITIES = 3
_MOST_STEPS = 24
_STEPS_AT_EACH_END = 8
"""Of a chain that is too long to show, this many steps are shown at each end."""
_MOST_BLOCKS_TO_MULTIPLY_OUT = 60
_CHOICES = (
    "collect more data that shares nothing with this block",
    "narrow the claim with --key, and say so beside the results",
    "exclude the rows that tie it, and disclose that: groupaudit split --max-exclude SHARE",
)


@dataclass(repr=False, eq=False)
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
    chain: list[Step] | None
    """The steps between two rows. It is empty if nothing joins them, and None if no chain was asked for."""
    warnings: list[str]
    output: str | None

    @property
    def two_sided_assignments(self) -> int | None:
        """How many ways there are to deal the blocks to two sides, or None if the number is too large to write."""
        if self.blocks.count > _MOST_BLOCKS_TO_MULTIPLY_OUT:
            return None
        return int(2**self.blocks.count) - 2

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: plain(value) for name, value in vars(self).items() if name not in ("groups", "interpretation")},
            **summary.assumptions_as_json(self.interpretation),
            "two_sided_assignments": self.two_sided_assignments,
            "most_folds": self.blocks.count,
            "largest_share": self.blocks.largest_rows / self.rows,
        }

    def to_text(self) -> str:
        paragraphs = [
            definitions(summary.assumptions(self.interpretation)),
            self._overview(),
            self._sizes(),
            self._labels(),
        ]
        if self.giant:
            paragraphs += [self._bridges(), self._hubs(), self._narrowings(), self._choices()]
        paragraphs += [self._chain(), self._warnings()]
        if self.output:
            paragraphs.append([visible(f"wrote {self.output} with the column block")])
        return page(*paragraphs)

    def _overview(self) -> list[str]:
        count = self.blocks.count
        largest = self.blocks.largest_rows
        assignments = self.two_sided_assignments
        facts = [
            ["two-sided assignments", f"2^{count} - 2" if assignments is None else f"{assignments:,}"],
            ["most folds", f"{count:,}" if count > 1 else "none: no valid split exists"],
            ["largest block", f"{counted(largest, 'row')}, so one side gets at least {percent(largest, self.rows)}"],
        ]
        keys = ", ".join(map(shortened, self.keys))
        title = f"{counted(self.rows, 'row')} form {counted(count, 'block')} by {keys}"
        return section(title, header=None, rows=facts, left=2)

    def _sizes(self) -> list[str]:
        rows = []
        for size in self.blocks.sizes:
            span = f"{size['min_rows']:,} to {size['max_rows']:,}".removeprefix("1 to ")
            rows.append([span, f"{size['blocks']:,}"])
        return section("sizes", ["rows", "blocks"], rows)

    def _labels(self) -> list[str]:
        title = "labels"
        if len(self.labels) > _MOST_LABELS:
            title += f", the {_MOST_LABELS} scarcest of {len(self.labels):,}"
        rows = [
            [shortened(support.label), f"{support.rows:,}", f"{support.blocks:,}"]
            for support in self.labels[:_MOST_LABELS]
        ]
        return section(f"{title}: each can reach as many sides as it has blocks", ["", "rows", "blocks"], rows)

    def _bridges(self) -> list[str]:
        rows = [_bridge_cells(bridge) for bridge in self.bridges[:_MOST_BRIDGES]]
        return section("bridges: removing these rows cuts their block", ["rows", "tie", "rows freed"], rows, left=2)

    def _hubs(self) -> list[str]:
        rows = [
            [f"{shortened(hub.key)} {shortened(hub.identity or '(redacted)')}", f"{hub.rows:,}", f"{hub.frees_rows:,}"]
            for hub in self.hubs
        ]
        return section("hubs: removing all of an identity's rows", ["", "its rows", "rows freed"], rows)

    def _narrowings(self) -> list[str]:
        rows = [
            [shortened(narrowing.without_key), f"{narrowing.blocks:,}", percent(narrowing.largest_rows, self.rows)]
            for narrowing in self.narrowings
        ]
        return section("a narrower claim", ["without", "blocks", "largest"], rows)

    def _choices(self) -> list[str]:
        """Say what can be done when one block holds most of the rows."""
        if self.blocks.largest_rows <= self.rows / 2:
            return []
        return [bold("the honest choices"), *(f"  - {choice}" for choice in _CHOICES)]

    def _chain(self) -> list[str]:
        if self.chain is None:
            return []
        if not self.chain:
            return ["No chain joins those two rows: they are in different blocks."]
        rows = [_step_cells(step) for step in self.chain]
        if len(rows) > _MOST_STEPS:
            gap = ["...", f"{len(rows) - 2 * _STEPS_AT_EACH_END:,} more in --format json"]
            rows = [*rows[:_STEPS_AT_EACH_END], gap, *rows[-_STEPS_AT_EACH_END:]]
        return section("chain", header=None, rows=rows, left=2)

    def _warnings(self) -> list[str]:
        heading = tint("warning", "warning")
        return [f"{heading}  {visible(abridged(warning))}: this may hide a link" for warning in self.warnings]


def _bridge_cells(bridge: Bridge) -> list[str]:
    rows = summary.names(bridge.rows[:_MOST_BRIDGE_ROWS])
    if bridge.row_count > _MOST_BRIDGE_ROWS:
        rows += f" and {bridge.row_count - _MOST_BRIDGE_ROWS:,} more"
    return [rows, summary.names(bridge.identities, _MOST_BRIDGE_IDENTITIES), f"{bridge.frees_rows:,}"]


def _step_cells(step: Step) -> list[str]:
    link = f"shares {shortened(step.shares)} with" if step.shares else ""
    return [shortened(step.row), link]
