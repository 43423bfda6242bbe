"""Lay out the HTML report's drawing of a leaking block, as plain values for `templates/drawing.html`.

The drawing has a line for each identity and a lane for each side, so that a leak is a bar from one lane to another.
Lengths are in pixels.
"""

from typing import NamedTuple

from groupaudit.model.findings import LeakingBlock, Node, SplitCounts
from groupaudit.output.terminal import visible
from groupaudit.wording import counted, shortened

_MOST_LANES = 10
_MOST_BROAD_LANES = 4
_BROAD_LANE = 76
_NARROW_LANE = 56
_LANE_GAP = 6
_LINE_HEIGHT = 34

_MOST_NAME_CHARACTERS = 26
_NAME_CHARACTER_WIDTH = 7.5
_SIDE_CHARACTER_WIDTH = 7
_DIGIT_WIDTH = 8
_NARROWEST_PILL = 24
_PILL_PADDING = 10

_ARC_MARGIN = 64
"""The room on the left for the arcs, each of which joins two identities that share a row."""
_LEAST_ARC_BULGE = 12
_ARC_BULGE_RANGE = 62
_NAME_INDENT = 10
_NAME_PADDING = 20
_VERDICT_INDENT = 6
_VERDICT_MARGIN = 44
"""The room on the right for the word "leak"."""


class Label(NamedTuple):
    text: str
    tooltip: str = ""
    """The longer text, if `text` is only its two ends."""


class Lane(NamedTuple):
    label: Label
    centre: int
    left: int
    width: int


class Pill(NamedTuple):
    """How many rows one identity has on one side."""

    text: str
    centre: int
    width: int


class Line(NamedTuple):
    label: Label
    y: int
    leaks: bool
    pills: list[Pill]
    """From left to right."""


class Arc(NamedTuple):
    start_y: int
    end_y: int
    control_x: int


class Drawing(NamedTuple):
    title: str
    caption: str
    description: str
    """The drawing in words, for a screen reader."""
    width: int
    height: int
    is_wide: bool
    heading_y: int
    arc_x: int
    name_x: int
    verdict_x: int
    lanes: list[Lane]
    arcs: list[Arc]
    lines: list[Line]


def draw_block(block: LeakingBlock, split: SplitCounts, *, where: str) -> Drawing:
    reached_sides = list(dict.fromkeys(side for node in block.nodes for side in node.sides))
    sides = [side.name for side in split.sides if side.name in reached_sides[:_MOST_LANES]]
    names = [_name(node, number) for number, node in enumerate(block.nodes, start=1)]

    arc_x = _ARC_MARGIN if block.links else 0
    name_x = arc_x + _NAME_INDENT if block.links else 0
    name_characters = min(max(map(len, names)), _MOST_NAME_CHARACTERS)
    lanes_left = arc_x + _NAME_PADDING + round(_NAME_CHARACTER_WIDTH * name_characters)
    is_wide = len(sides) > _MOST_BROAD_LANES
    lane_pitch = _NARROW_LANE if is_wide else _BROAD_LANE
    lanes_right = lanes_left + lane_pitch * len(sides)
    lanes = {
        side: _lane(side, left=lanes_left + position * lane_pitch, pitch=lane_pitch)
        for position, side in enumerate(sides)
    }

    named_nodes = list(zip(names, block.nodes, strict=True))
    return Drawing(
        title=f"A leaking block of {counted(block.rows, 'row')}{where}",
        caption=_caption(block, undrawn_sides=len(reached_sides) - len(sides)),
        description="; ".join(_described(name, node, sides) for name, node in named_nodes),
        width=lanes_right + _VERDICT_MARGIN,
        height=_LINE_HEIGHT * (len(names) + 1),
        is_wide=is_wide,
        heading_y=_LINE_HEIGHT // 2,
        arc_x=arc_x,
        name_x=name_x,
        verdict_x=lanes_right + _VERDICT_INDENT,
        lanes=list(lanes.values()),
        arcs=[_arc(start, end, line_count=len(names)) for start, end in block.links],
        lines=[_line(name, node, position, lanes) for position, (name, node) in enumerate(named_nodes)],
    )


def _name(node: Node, number: int) -> str:
    identity = node.identity or f"#{number}"
    return visible(f"{shortened(node.key)} {shortened(identity)}")


def _lane(side: str, *, left: int, pitch: int) -> Lane:
    return Lane(
        label=_label(visible(shortened(side)), most_characters=pitch // _SIDE_CHARACTER_WIDTH),
        centre=left + pitch // 2,
        left=left + _LANE_GAP // 2,
        width=pitch - _LANE_GAP,
    )


def _line(name: str, node: Node, position: int, lanes: dict[str, Lane]) -> Line:
    pills = [_pill(node.sides[side], lane) for side, lane in lanes.items() if side in node.sides]
    label = _label(name, most_characters=_MOST_NAME_CHARACTERS)
    return Line(label, y=_line_y(position), leaks=node.leaks, pills=pills)


def _line_y(position: int) -> int:
    """Return the middle of a line. The names of the sides take the one above the first."""
    return _LINE_HEIGHT * (position + 1) + _LINE_HEIGHT // 2


def _pill(rows: int, lane: Lane) -> Pill:
    text = f"{rows:,}"
    return Pill(text, centre=lane.centre, width=max(_NARROWEST_PILL, _DIGIT_WIDTH * len(text) + _PILL_PADDING))


def _arc(start: int, end: int, *, line_count: int) -> Arc:
    """Join two lines with an arc, which bulges more the further apart they are."""
    bulge = _LEAST_ARC_BULGE + _ARC_BULGE_RANGE * (end - start) // line_count
    return Arc(start_y=_line_y(start), end_y=_line_y(end), control_x=_ARC_MARGIN - bulge)


def _label(text: str, *, most_characters: int) -> Label:
    """Fit text to its room by leaving out its middle, since SVG does not wrap."""
    if len(text) <= most_characters:
        return Label(text)
    head = most_characters // 2
    tail = (most_characters - 1) // 2
    return Label(f"{text[:head]}…{text[-tail:]}", tooltip=text)


def _described(name: str, node: Node, drawn_sides: list[str]) -> str:
    amounts = [counted(rows, f"{shortened(side)} row") for side, rows in node.sides.items() if side in drawn_sides]
    return f"{name}: {', '.join(amounts)}"


def _caption(block: LeakingBlock, *, undrawn_sides: int) -> str:
    caption = "The worst leak's identity and its rows on each side."
    if block.links:
        caption = (
            "The identities nearest the worst leak, and their rows on each side. An arc joins two that share a row."
        )
    caption += " A block is a group of rows linked by shared identities."
    if undrawn_sides:
        caption += f" {counted(undrawn_sides, 'more side')} not drawn."
    return caption
