"""How membership tables may be joined. Where names leave several ways open, the values decide later."""

from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.infer.inputs import ROW, Frame, no_such_column
from groupaudit.infer.vocabulary import KEYS, ROW_IDS, convention
from groupaudit.model.names import column_name
from groupaudit.wording import listed

Columns = tuple[str, ...]


class Join(NamedTuple):
    frame: int
    """The earlier frame that holds `left`. The manifest is 0."""
    left: Columns
    right: Columns
    by_name: bool = True
    """False if only its values could show that this is meant."""

    @property
    def written(self) -> str:
        left, right = "/".join(self.left), "/".join(self.right)
        return left if left == right else f"{left}={right}"


class Membership(NamedTuple):
    frame: Frame
    joins: list[Join]
    guessed: bool
    on_row_id: bool


def plan_ids(written: str | None, manifest: Frame, free: Sequence[str]) -> list[Columns]:
    """The row id, or every column that could be one."""
    if written is None:
        return [(column,) for column in free if convention(column, ROW_IDS)]
    columns = _columns(_halves(written, manifest)[0], manifest)
    for column in columns:
        if column != ROW or manifest.has(ROW) or len(manifest.sources) > 1:
            manifest.require(column, "--id")
    return [columns]


def _halves(written: str, manifest: Frame) -> tuple[str, str]:
    left, _, right = (written, "", "") if manifest.has(column_name(written)) else written.partition("=")
    return left, right or left


def _columns(text: str, frame: Frame) -> Columns:
    return tuple(map(column_name, [text] if frame.has(column_name(text)) else text.split("/")))


def plan_members(
    opened: Sequence[tuple[Frame, str | None]],
    manifest: Frame,
    written: str | None,
    ids: list[Columns],
    wanted: set[str],
) -> list[Membership]:
    """Tables that join alike and give the same `wanted` columns are shards of one.

    Those joined on the row id come first, and a table that joins to another waits for it.
    """
    members: dict[object, Membership] = {}
    waiting, stalled = sorted(opened, key=lambda each: each[1] is not None), list[AuditError]()
    while waiting:
        frame, column = waiting.pop(0)
        earlier = [manifest, *(each.frame for each in members.values())]
        try:
            joins = [_join_on(column, frame, earlier)] if column else _joins_on_id(frame, earlier, written, ids)
        except AuditError as error:
            waiting.append((frame, column))
            stalled.append(error)
            if len(stalled) == len(waiting):
                raise stalled[0] from None
            continue
        stalled.clear()
        kind = (
            frozenset(join for join in joins if join.by_name or not joins[0].by_name),
            frozenset(filter(frame.has, wanted)),
        )
        fresh = Membership(Frame([]), joins, guessed=column is None and written is None, on_row_id=column is None)
        members.setdefault(kind, fresh).frame.sources.extend(frame.sources)
    return list(members.values())


def _joins_on_id(frame: Frame, earlier: list[Frame], written: str | None, ids: list[Columns]) -> list[Join]:
    if written is None:
        return _candidates(frame, earlier, ids)
    left, right = (_columns(half, frame) for half in _halves(written, earlier[0]))
    columns = left if len(earlier) > 1 and not all(map(frame.has, right)) else right
    for name in columns:
        if name != ROW:
            frame.require(name, "--id", "If the two tables name it differently, write --id A=B.")
    return [Join(0, ids[0], columns)]


def _join_on(column: str, frame: Frame, earlier: list[Frame]) -> Join:
    columns = _columns(column, frame)
    for name in columns:
        frame.require(name, "--members")
    for number, each in enumerate(earlier):
        if all(map(each.has, columns)):
            return Join(number, columns, columns)
    if all(table.bare for table in earlier[0].tables) and len(earlier) == len(columns) == 1:
        return Join(0, (column_name(earlier[0].tables[0].names[0]),), columns)
    raise no_such_column(column, f"--members {frame.name}:{column}", earlier, "Make it with --derive, or use --id A=B.")


def _candidates(frame: Frame, earlier: list[Frame], ids: list[Columns]) -> list[Join]:
    manifest, own = earlier[0], [column for column in frame.columns if convention(column, ROW_IDS)]
    named = [Join(0, left, (right,)) for left in ids for right in own if _alike(left[0], right, ROW_IDS)]
    if any(table.bare for table in manifest.tables):
        groups = [column for column in frame.columns if convention(column, KEYS)]
        others = [Join(0, left, (right,), len(own) == 1 and right in own) for left in ids for right in own or groups]
        named += [join for join in others if join[:3] not in [each[:3] for each in named]]
        named += [Join(0, left, (right,), False) for left in ids for right in groups if own]
    joins = named or [Join(0, left, (right,), False) for left in ids for right in own]
    if not joins:
        joins = [
            Join(number, (left,), (right,))
            for number, each in enumerate(earlier)
            for left in each.columns
            for right in frame.columns
            if _alike(left, right, KEYS + ROW_IDS)
        ]
    if not joins:
        shared = [column for column in frame.columns if manifest.has(column) and column]
        raise AuditError(
            f"It is not clear which column joins {manifest.name} to {frame.name}",
            "Name it with --id COLUMN, or --id A=B if their names differ, or --id @row for saved positions. "
            "A file with no header needs --members-columns.",
            quoted=f"both have: {listed(shared)}" if shared else f"the second has: {listed(frame.columns, 30)}",
        )
    return joins


def _alike(left: str, right: str, names: Sequence[str]) -> bool:
    return convention(left, names) is not None and convention(left, names) == convention(right, names)
