"""What `blocks` returns."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from groupaudit.arrays import Ints
from groupaudit.explain.structure import Bridge, Hub, Step
from groupaudit.model.findings import Blocks, plain
from groupaudit.output.result import Result
from groupaudit.output.terminal import bold, page, section, tint, visible
from groupaudit.wording import counted, listed, percent

_MOST_LINES = 8
_CHOICES = (
    "collect more data that shares nothing with this block",
    "narrow the claim with --key, and say so beside the results",
    "exclude the rows that tie it, and disclose that: groupaudit split --max-exclude SHARE",
)


class Support(NamedTuple):
    label: str
    rows: int
    blocks: int


class Narrowing(NamedTuple):
    without_key: str
    blocks: int
    largest_rows: int


@dataclass(repr=False, eq=False)
class BlockReport(Result):
    keys: list[str]
    rows: int
    blocks: Blocks
    groups: Ints
    """The block of each row, from 0 for the largest, or -1 if it has no identity. Pass it as `groups=`."""
    labels: list[Support]
    giant: bool
    bridges: list[Bridge]
    hubs: list[Hub]
    narrowings: list[Narrowing]
    chain: list[Step] | None
    warnings: list[str]
    output: str | None

    @property
    def two_sided_assignments(self) -> int | None:
        return int(2**self.blocks.count) - 2 if self.blocks.count <= 60 else None

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: plain(value) for name, value in vars(self).items() if name != "groups"},
            "two_sided_assignments": self.two_sided_assignments,
            "most_folds": self.blocks.count,
            "largest_share": self.blocks.largest_rows / self.rows,
        }

    def to_text(self) -> str:
        count, largest, ways = self.blocks.count, self.blocks.largest_rows, self.two_sided_assignments
        facts = [
            ["two-sided assignments", f"2^{count} - 2" if ways is None else f"{ways:,}"],
            ["most folds", f"{count:,}" if count > 1 else "none: no valid split exists"],
            [
                "largest block",
                f"{counted(largest, 'row')}, so one side gets at least {percent(largest, self.rows)}",
            ],
        ]
        sizes = [
            [f"{each['min_rows']:,} to {each['max_rows']:,}".removeprefix("1 to "), f"{each['blocks']:,}"]
            for each in self.blocks.sizes
        ]
        labels = [[each.label, f"{each.rows:,}", f"{each.blocks:,}"] for each in self.labels[:_MOST_LINES]]
        scarcest = f", the {_MOST_LINES} scarcest of {len(self.labels):,}" * (len(self.labels) > _MOST_LINES)
        return page(
            section(
                f"{counted(self.rows, 'row')} form {counted(count, 'block')} by {', '.join(self.keys)}",
                None,
                facts,
                left=2,
            ),
            section("sizes", ["rows", "blocks"], sizes),
            section(f"labels{scarcest}: each can reach as many sides as it has blocks", ["", "rows", "blocks"], labels),
            *(self._giant() if self.giant else []),
            self._chain(),
            [f"{tint('warning', 'warning')}  {visible(each)}: this may hide a link" for each in self.warnings],
            [visible(f"wrote {self.output} with the column block")] * bool(self.output),
        )

    def _giant(self) -> list[list[str]]:
        bridges = [
            [
                listed(each.rows[:2]) + f" and {each.row_count - 2:,} more" * (each.row_count > 2),
                listed(each.identities, 3),
                f"{each.frees_rows:,}",
            ]
            for each in self.bridges[:5]
        ]
        hubs = [
            [f"{each.key} {each.identity or '(redacted)'}", f"{each.rows:,}", f"{each.frees_rows:,}"]
            for each in self.hubs
        ]
        narrowings = [
            [each.without_key, f"{each.blocks:,}", percent(each.largest_rows, self.rows)] for each in self.narrowings
        ]
        blocked = self.blocks.largest_rows > self.rows / 2
        return [
            section("bridges: removing these rows cuts their block", ["rows", "tie", "rows freed"], bridges, left=2),
            section("hubs: removing all of an identity's rows", ["", "its rows", "rows freed"], hubs),
            section("a narrower claim", ["without", "blocks", "largest"], narrowings),
            [bold("the honest choices"), *(f"  - {choice}" for choice in _CHOICES)] * blocked,
        ]

    def _chain(self) -> list[str]:
        if not self.chain:
            return [] if self.chain is None else ["No chain joins those two rows: they are in different blocks."]
        steps = [[each.row, f"shares {each.shares} with" if each.shares else ""] for each in self.chain]
        if len(steps) > 3 * _MOST_LINES:
            steps[_MOST_LINES:-_MOST_LINES] = [["...", f"{len(steps) - 2 * _MOST_LINES:,} more in --format json"]]
        return section("chain", None, steps, left=2)
