"""Which columns hold identities."""

from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.build.layout import KeyLayout
from groupaudit.build.named_columns import all_columns
from groupaudit.build.stated_keys import parse_content, parse_files, stated_keys
from groupaudit.build.tables import TableStack
from groupaudit.errors import AuditError
from groupaudit.formats.recorded_claim import RECORDED, RecordedClaim
from groupaudit.infer.words import KEYS, PEOPLE, convention, is_key
from groupaudit.model.dataset import KeyClaim
from groupaudit.model.interpretation import Guess
from groupaudit.spec.audit import Claim


class FoundKeys(NamedTuple):
    keys: list[KeyLayout]
    time_within: KeyLayout | None
    """The key that scopes the time order. It is one of `keys`."""
    guesses: list[Guess]


def find_keys(claim: Claim, recorded: RecordedClaim, stacks: Sequence[TableStack], taken: set[str]) -> FoundKeys:
    """Take the keys that the claim names, or else those that a file records, or else those with conventional names.

    Content and files add to any of those. Columns in `taken` have another use, and are
    never recognised.
    """
    keys = parse_keys(claim.apart or recorded.keys, "apart", stacks, option="--key")
    keys += parse_keys(claim.seen, "seen", stacks, option="--seen")
    examples = [parse_content(text, stacks) for text in claim.content or recorded.content]
    examples += [parse_files(text, stacks) for text in claim.files or recorded.files]
    within = _time_within(claim, stacks)

    guesses = [Guess("--key", key, RECORDED) for key in recorded.keys]
    if not claim.content:
        guesses += [Guess("--content", text, RECORDED) for text in recorded.content]
    if not claim.files:
        guesses += [Guess("--files", text, RECORDED) for text in recorded.files]
    if not keys:
        has_other_use = taken.union(*(key.columns for key in [*examples, within] if key is not None))
        recognised = _recognise([column for column in all_columns(stacks) if column not in has_other_use])
        keys = list(map(KeyLayout.of_column, recognised))
        guesses += [Guess("--key", column, "it is named like an identity") for column in recognised]

    if within is None:
        return FoundKeys(_without_repeats([*keys, *examples]), None, guesses)
    keys = _without_repeats([*keys, within, *examples])
    return FoundKeys(keys, next(key for key in keys if key.pool == within.pool), guesses)


def _recognise(columns: Sequence[str]) -> list[str]:
    """Pick the columns that are named like identities. Of a record `user` and its field `user.id`, pick the field.

    The fields of other records count only if no column is a person's, since they may be anyone's.
    """
    named = [column for column in columns if convention(column, KEYS)]
    if not any(convention(column, PEOPLE) for column in named):
        named = list(filter(is_key, columns))
    return [column for column in named if not any(other.startswith(f"{column}.") for other in named)]


def parse_keys(texts: Sequence[str], claim: KeyClaim, stacks: Sequence[TableStack], *, option: str) -> list[KeyLayout]:
    """Read the keys that an option states, and note those whose names are plural."""
    keys = stated_keys(texts, claim, stacks, option=option)
    return [key._replace(is_plural=any(map(_is_plural, key.columns))) for key in keys]


def _is_plural(column: str) -> bool:
    return column.endswith("ids") or (column.endswith("s") and convention(column[:-1], KEYS) is not None)


def _time_within(claim: Claim, stacks: Sequence[TableStack]) -> KeyLayout | None:
    if claim.time is None or claim.time.within is None:
        return None
    keys = parse_keys([claim.time.within], "within", stacks, option="--time-within")
    if len(keys) > 1:
        raise AuditError("--time-within takes one key", "Write a/b to judge each pair of values on its own.")
    return keys[0]


def _without_repeats(keys: Sequence[KeyLayout]) -> list[KeyLayout]:
    kept: dict[str, KeyLayout] = {}
    for key in keys:
        first = kept.setdefault(key.name.lower(), key)
        if (first.pool, first.kind, first.is_unordered_pair) != (key.pool, key.kind, key.is_unordered_pair):
            raise AuditError(f"Two different keys are named {key.name!r}", "Rename one, as in NAME=COLUMN.")
        if {first.claim, key.claim} == {"apart", "seen"}:
            raise AuditError(
                f"{key.name} cannot both stay on one side and be seen in train", "Drop its --key or its --seen."
            )
    return list(kept.values())
