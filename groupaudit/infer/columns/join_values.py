"""Choose among the possible joins of each membership table, by looking at the values."""

from collections.abc import Sequence

from groupaudit.arrays.bridge import one_array
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.text import as_text
from groupaudit.build.layout import Columns, Join
from groupaudit.build.rows import FIRST_MEMBERS
from groupaudit.build.stated_joins import Membership, PossibleJoin
from groupaudit.build.store import MANIFEST, ColumnRef, ColumnStore, Namespace
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.words import KEYS, ROW_IDS, convention
from groupaudit.model.questions import Question

_MIN_DISTINCT_SHARE = 0.5
"""An id with fewer distinct values than this share of the rows only counts within each group."""
_IDS_QUOTED = 3


class JoinChooser:
    """Chooses the joins in order, since a table may be joined to an earlier one."""

    def __init__(self, draft: Draft, store: ColumnStore, counters: Sequence[Columns]) -> None:
        self._draft = draft
        self._store = store
        self._counters = counters
        self.chosen: list[PossibleJoin] = []

    def choose_all(self) -> tuple[Join, ...]:
        joins = []
        for stack, membership in enumerate(self._draft.members, start=FIRST_MEMBERS):
            chosen = self._choose(stack, membership)
            self.chosen.append(chosen)
            join = Join(self._draft.memberships.join_namespaces(stack, chosen), on_row_id=membership.on_row_id)
            if self._lists_groups(chosen):
                join = join._replace(lists_groups=True, own_row_ids=self._own_row_ids(stack, chosen))
            joins.append(join)
        return tuple(joins)

    def _choose(self, stack: int, membership: Membership) -> PossibleJoin:
        """Take the join that matches any row, one that the names support first. Several must agree."""
        joins = [join for join in membership.joins if join.left_stack != MANIFEST or join.left not in self._counters]
        if not joins:
            raise AuditError(
                f"{membership.joins[0].written} starts again in each file or side, "
                f"so it cannot join them to {membership.stack.name}",
                "Name the row id with --id COLUMN.",
            )
        supported = [join for join in joins if join.by_name]
        if not any(self._matches(stack, join) for join in supported):
            supported = [join for join in joins if not join.by_name and self._values_prove(stack, join)]
        if not supported:
            raise self._mismatch(stack, joins[0])

        first, *others = supported
        for other in others:
            if not self._link(stack, first).equals(self._link(stack, other)):
                raise AuditError(
                    f"{first.written} and {other.written} join {membership.stack.name} differently",
                    f"Choose the row id, as in --id {other.written}.",
                )
        return first

    def _link(self, stack: int, join: PossibleJoin) -> Edges:
        """Relate the lines of the manifest to those of a membership table."""
        link = self._store.links(self._draft.memberships.join_namespaces(stack, join))[0]
        if join.left_stack == MANIFEST:
            return link
        return self._link(join.left_stack, self.chosen[join.left_stack - FIRST_MEMBERS]).then(link)

    def _matches(self, stack: int, join: PossibleJoin) -> bool:
        return bool(self._link(stack, join).target.max(initial=-1) >= 0)

    def _values_prove(self, stack: int, join: PossibleJoin) -> bool:
        """Small numbers match by chance, so they prove nothing about columns whose names differ."""
        return not self._first_ids(MANIFEST, join.left)[0].isdigit() and self._matches(stack, join)

    def _lists_groups(self, join: PossibleJoin) -> bool:
        """Tell whether the manifest lists groups, such as patients, whose rows are in the membership table."""
        has_other_ids = any(columns != join.left and columns not in self._counters for columns in self._draft.ids)
        if join.left_stack != MANIFEST or has_other_ids:
            return False
        return self._is_key(join.left) or self._is_key(join.right)

    def _is_key(self, columns: Columns) -> bool:
        is_claimed = any(columns in key.pool for key in self._draft.keys if key.kind == "identity")
        return is_claimed or all(convention(column, KEYS) for column in columns)

    def _own_row_ids(self, stack: int, join: PossibleJoin) -> Columns:
        members = self._store.stacks[stack]
        if len(members.inputs) > 1:
            return ()
        row_ids = []
        for column in members.columns:
            if convention(column, ROW_IDS) and column not in join.right:
                distinct = len(self._store.codes(Namespace.of(stack, column)).values)
                if distinct > _MIN_DISTINCT_SHARE * members.rows:
                    row_ids.append(column)
        return tuple(row_ids)

    def _first_ids(self, stack: int, columns: Columns) -> list[str]:
        parts = []
        for column in columns:
            fetch = self._store.pieces(ColumnRef(stack, column))[0]
            parts.append(as_text(one_array(fetch()[:_IDS_QUOTED])).to_pylist())
        return ["/".join(cells) for cells in zip(*parts, strict=True)]

    def _mismatch(self, stack: int, join: PossibleJoin) -> Question:
        stacks = self._store.stacks
        ours = self._first_ids(join.left_stack, join.left)
        theirs = self._first_ids(stack, join.right)
        return Question(
            f"No id in {stacks[join.left_stack].name} surely matches {'/'.join(join.right)} in {stacks[stack].name}",
            "Name the columns with --id A=B, use --id @row for saved positions, or align the spellings with --derive. "
            "A table with no header needs --members-columns.",
            quoted=f"the first has {', '.join(ours)}; the second has {', '.join(theirs)}",
        )
