"""Row ids, and the join of the manifest to its membership tables. No manifest row is ever dropped."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from groupaudit.arrays.bridge import one_array
from groupaudit.arrays.bridge import take
from groupaudit.arrays.bridge import to_numpy
from groupaudit.arrays.counting import distinct
from groupaudit.arrays.counting import gather
from groupaudit.arrays.edges import Edges
from groupaudit.build.coder import Coder
from groupaudit.build.coder import Namespace
from groupaudit.build.rows import Rows
from groupaudit.errors import AuditError
from groupaudit.columns.coding import Codes
from groupaudit.columns.coding import combine
from groupaudit.model.column import CodedColumn
from groupaudit.infer.joins import Columns
from groupaudit.infer.joins import Join
from groupaudit.infer.paths import SPLIT
from groupaudit.infer.plan import Plan
from groupaudit.arrays.text import as_text
from groupaudit.infer.vocabulary import KEYS
from groupaudit.infer.vocabulary import ROW_IDS
from groupaudit.infer.vocabulary import convention


class Joiner:
    def __init__(self, plan: Plan, coder: Coder) -> None:
        self._plan, self._coder = plan, coder
        self.chosen: list[Join] = []
        self._group_frame: int | None = None
        self._expanded = False

    def namespaces(self) -> list[Namespace]:
        """Those that are sure to be needed."""
        joins = [
            self._join_namespaces(number, join)
            for number, members in enumerate(self._plan.members, 1)
            for join in members.joins
            if join.by_name
        ]
        return [namespace for each in [*joins, *map(self._id_namespaces, self._plan.ids)] for namespace in each]

    def join(self) -> Rows:
        rows, rest = Rows(self._coder), self._plan.layout.rest is not None
        for number, members in enumerate(self._plan.members, 1):
            join, link = self._choose(rows, number)
            self.chosen.append(join)
            if is_group := not self._expanded and join.frame == 0 and self._is_group(join):
                self._expanded = link.fans_out()
                self._group_frame = number if self._expanded or members.on_row_id else self._group_frame
                link = rows.expand(link) if self._expanded else Edges.one_each(link.first())
            rows.links.append(link)
            if rest and number == 1:
                rows.add_rest(self._rest(join, by_line=is_group))
            elif rest and members.on_row_id and join.frame == 0 and not (reached := rows.reached(number, None)).all():
                raise AuditError(
                    f"{self._coder.place(number, int(reached.argmin()))}: --rest cannot place this row, "
                    f"since {self._plan.members[0].frame.name} lacks it",
                    "Give the table that lists every row first.",
                )
        return rows

    def _rest(self, join: Join, *, by_line: bool) -> Edges:
        """From each row of the first membership table to its lines: all those with its id, unless ids are of groups."""
        coded = self._codes(self._join_namespaces(1, join))
        ids, lines = coded.columns[-1].target, np.arange(self._coder.rows(1), dtype=np.int32)
        by_id = coded.columns[-1].reversed(len(coded.values))
        if by_line or not by_id.fans_out():
            return Edges.one_each(lines)
        leader = np.where(ids >= 0, gather(by_id.first(), ids), lines)
        return Edges.one_each(leader).reversed(len(lines)).pick(np.flatnonzero(leader == lines))

    def instances(self, rows: Rows) -> list[CodedColumn]:
        """What tells rows apart when the manifest lists groups: their lines, and the table's own row ids."""
        if (frame := self._group_frame) is None:
            return []
        found, table = (
            [CodedColumn("row", rows.lines(frame), self._coder.rows(frame), None)] * self._expanded,
            self._coder.frames[frame],
        )
        for name in table.columns if len(table.sources) == 1 else []:
            if convention(name, ROW_IDS) and name not in self.chosen[frame - 1].right:
                own = rows.column(name, Namespace(((frame, name),)))
                found += [own] * (own.size > 0.5 * self._coder.rows(frame))  # else it counts within each group
        return found

    def row_ids(self, rows: Rows) -> list[CodedColumn]:
        ids = []
        for columns in self._plan.ids:
            if not self._is_counter(columns):
                namespaces = self._id_namespaces(columns)
                coded = self._codes(namespaces)
                # Rows that only the membership table has take their id from it.
                frames = [frame for frame, _ in namespaces[0].columns][: 1 + (rows.listed < rows.size)]
                edges = Edges.one_each(rows.one_value(list(zip(frames, coded.columns, strict=False))))
                ids.append(CodedColumn("/".join(columns), edges, len(coded.values), coded.values))
        return ids

    def _codes(self, namespaces: Sequence[Namespace]) -> Codes:
        return combine([self._coder.codes(namespace) for namespace in namespaces])[0]

    def _join_namespaces(self, number: int, join: Join) -> list[Namespace]:
        tables = [(join.frame, join.left), (number, join.right)]
        if number > 1 and join.frame == 0 and self._plan.layout.rest is not None:
            first = self._plan.members[0]
            names = next(
                (each for each in (join.right, join.left) if all(map(first.frame.has, each))), first.joins[0].right
            )
            tables.insert(1, (1, names))
        if len({len(names) for _, names in tables}) > 1:
            raise AuditError(f"--id {join.written} has more columns on one side of the = than on the other")
        return [Namespace(tuple((frame, names[i]) for frame, names in tables)) for i in range(len(join.left))]

    def _id_namespaces(self, columns: Columns) -> list[Namespace]:
        """An id that is joined on is coded once, with its counterpart."""
        for number, members in enumerate(self._plan.members, 1):
            for join in members.joins:
                if join.by_name and join[:2] == (0, columns):
                    return self._join_namespaces(number, join)
        return [Namespace(((0, column),)) for column in columns]

    def _link(self, rows: Rows, number: int, join: Join) -> Edges:
        namespaces = self._join_namespaces(number, join)
        coded = self._codes(namespaces)
        left = [
            rows.through(frame, edges)
            for (frame, _), edges in zip(namespaces[0].columns[:-1], coded.columns, strict=False)
        ]
        return (left[0] if len(left) == 1 else Edges.union(left)).then(coded.columns[-1].reversed(len(coded.values)))

    def _choose(self, rows: Rows, number: int) -> tuple[Join, Edges]:
        members = self._plan.members[number - 1]
        joins = [join for join in members.joins if join.frame or not self._is_counter(join.left)]
        if not joins:
            raise AuditError(
                f"{members.joins[0].written} starts again in each file, so it cannot join them to {members.frame.name}",
                "Name the row id with --id COLUMN.",
            )
        links = [(join, self._link(rows, number, join)) for join in joins if join.by_name]
        if not any(_matches(link) for _, link in links):
            # Small numbers match by chance, so they prove nothing about columns whose names differ.
            guesses = [join for join in joins if not join.by_name and not self._samples(0, join.left)[0].isdigit()]
            links = [(join, link) for join in guesses if _matches(link := self._link(rows, number, join))]
        if not links:
            raise self._mismatch(number, joins[0])
        for join, link in links[1:]:
            if not (
                np.array_equal(link.target, links[0][1].target)
                and np.array_equal(link.sources(), links[0][1].sources())
            ):
                raise AuditError(
                    f"{links[0][0].written} and {join.written} join {members.frame.name} differently",
                    f"Choose the row id, as in --id {join.written}.",
                )
        return links[0]

    def _samples(self, frame: int, columns: Columns, count: int = 3) -> list[str]:
        cells = [as_text(one_array(self._coder.pieces(frame, column)[0]()[:count])).to_pylist() for column in columns]
        return ["/".join(parts) for parts in zip(*cells, strict=True)]

    def _mismatch(self, number: int, join: Join) -> AuditError:
        frames, ours = self._coder.frames, self._samples(join.frame, join.left)
        remedy = (
            "Name the columns with --id A=B, use --id @row for saved positions, or align the spellings with --derive."
        )
        if all(table.bare for table in frames[number].tables):
            remedy = "It has no header, so name its columns, as in --members-columns id,speaker."
        for column in frames[number].columns[:50]:
            if column and set(ours) <= set(self._samples(number, (column,), 200_000)):
                bare = all(table.bare for table in frames[0].tables)
                option = column if bare or join.left == (column,) else f"{'/'.join(join.left)}={column}"
                remedy = f"They seem to be in its column {column}: try --id {option}."
                remedy += " If they are saved positions, use --id @row." * ours[0].isdigit()
                break
        return AuditError(
            f"No id in {frames[join.frame].name} surely matches {'/'.join(join.right)} in {frames[number].name}",
            remedy,
            quoted=f"the first has {', '.join(ours)}; the second has {', '.join(self._samples(number, join.right))}",
        )

    def _is_group(self, join: Join) -> bool:
        """Does the manifest list groups, such as patients, whose rows are in the membership table?"""
        whole_keys = [parts for key in self._plan.keys for parts in key.pool]
        is_key = any(
            names in whole_keys or all(convention(name, KEYS) for name in names) for names in (join.left, join.right)
        )
        return is_key and all(columns == join.left or self._is_counter(columns) for columns in self._plan.ids)

    def _is_counter(self, columns: Columns) -> bool:
        """Was this id only recognised, and does it count from 0 or 1 again in each file?"""
        sources = [source for source in self._plan.manifest.sources if source.table.rows]
        if (
            self._plan.options.id
            or columns not in self._plan.ids
            or len(sources) < 2
            or any(s.table.bare for s in sources)
        ):
            return False
        coded = self._codes(self._id_namespaces(columns))
        starts = Counter[tuple[object, int]]()
        per_file = np.split(coded.columns[0].target, np.cumsum([source.table.rows for source in sources])[:-1])
        for source, codes in zip(sources, per_file, strict=True):
            if codes.min() < 0:
                continue
            if not re.fullmatch(r"0|[1-9][0-9]*", str(coded.values[int(codes[0])].as_py())):
                return False
            try:
                numbers = distinct(to_numpy(take(coded.whole().values, codes).cast(pa.int64())))
            except pa.ArrowInvalid:
                return False
            if numbers[-1] - numbers[0] + 1 != len(numbers):
                return False
            starts[source.made.get(SPLIT), int(numbers[0])] += 1
        return any(start <= 1 and files > 1 for (_, start), files in starts.items())


def _matches(link: Edges) -> bool:
    return bool(link.target.max(initial=-1) >= 0)
