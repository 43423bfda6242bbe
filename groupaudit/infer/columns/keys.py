"""Which columns hold identities."""

from collections.abc import Sequence

from groupaudit.build.layout import KeyLayout, columns_of
from groupaudit.build.stated import all_columns, one_of_each_name, parse_content, parse_files, stated_keys
from groupaudit.build.tables import Stacks
from groupaudit.errors import AuditError
from groupaudit.formats.recorded_claim import RECORDED, RecordedClaim
from groupaudit.infer.words import KEYS, PEOPLE, convention, is_key, named_as, names_a_person, noun_of
from groupaudit.model.dataset import KeyClaim
from groupaudit.model.interpretation import Answer, answer
from groupaudit.spec.audit import AuditSpec


def find_keys(
    spec: AuditSpec, recorded: RecordedClaim, stacks: Stacks, taken: set[str]
) -> tuple[list[KeyLayout], KeyLayout | None, Answer]:
    """Take the keys that the claim names, or else those that a file records, or else those with conventional names.

    Content and files add to any of those. Columns in `taken` have another use, and are never recognised.
    Also give the one of the keys that scopes the time order, and the guesses.
    """
    keys = parse_keys(spec.key or recorded.key, "apart", stacks, option="--key")
    keys += parse_keys(spec.seen, "seen", stacks, option="--seen")
    examples = [parse_content(text, stacks) for text in spec.content or recorded.content]
    examples += [parse_files(text, stacks) for text in spec.files or recorded.files]
    within = [spec.time_within] if spec.time_within else []
    scopes = parse_keys(within, "within", stacks, option="--time-within")
    if len(scopes) > 1:
        raise AuditError("--time-within takes one key", "Write a/b to judge each pair of values on its own.")

    time_within = next(iter(scopes), None)
    scopes += parse_keys(list(filter(None, [spec.place_within])), "within", stacks, option="--place-within")[:1]
    if spec.near and not examples:
        raise AuditError("--near needs examples to compare", "Add --content COLUMN or --files COLUMN.")

    guesses = answer("--key", recorded.key, RECORDED)
    guesses += answer("--content", () if spec.content else recorded.content, RECORDED)
    guesses += answer("--files", () if spec.files else recorded.files, RECORDED)
    if not keys:
        has_other_use = taken.union(columns_of(examples + scopes))
        recognised = _recognise([column for column in all_columns(stacks) if column not in has_other_use])
        keys = list(map(KeyLayout.of_column, recognised))
        guesses += answer("--key", recognised, "it is named like an identity")

    keys = [key._replace(noun=noun_of(key.name), is_person=names_a_person(key.name)) for key in keys + scopes]
    keys = one_of_each_name(keys + examples)
    return keys, next((key for key in keys if time_within and key.pool == time_within.pool), None), guesses


def _recognise(columns: Sequence[str]) -> list[str]:
    """Pick the columns that are named like identities. Of a record `user` and its field `user.id`, pick the field.

    The fields of other records count only if no column is a person's, since they may be anyone's.
    """
    named = named_as(KEYS, columns) if named_as(PEOPLE, columns) else list(filter(is_key, columns))
    return [column for column in named if not any(other.startswith(f"{column}.") for other in named)]


def parse_keys(texts: Sequence[str], claim: KeyClaim, stacks: Stacks, *, option: str) -> list[KeyLayout]:
    """Read the keys that an option states, and note those whose names are plural."""
    keys = stated_keys(texts, claim, stacks, option=option)
    return [key._replace(is_plural=any(map(_is_plural, key.columns))) for key in keys]


def _is_plural(column: str) -> bool:
    return column.endswith("ids") or (column.endswith("s") and convention(column[:-1], KEYS) is not None)
