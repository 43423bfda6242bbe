"""Tie the claim to the sides that were found: the roles it needs, its allowances and its waivers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from groupaudit.errors import AuditError
from groupaudit.wording import listed
from groupaudit.model.dataset import Key
from groupaudit.model.split import Split
from groupaudit.model.dataset import Waiver
from groupaudit.spec.options import Options
from groupaudit.model.names import side_name


def require_roles(options: Options, splits: Sequence[Split]) -> None:
    needs = {"--time": options.time and not options.purged, "--seen": options.seen, "--inner": options.inner}
    option = next((option for option, given in needs.items() if given), None)
    for split in splits if option else []:
        unclear = [side.name for side in split.sides if side.role is None]
        if unclear or len({side.role for side in split.sides}) < 2:
            raise AuditError(
                f"{option} needs to know which sides are train, val and test",
                "Say so with --side, as in --side train=0,1,2 --side test=3."
                + " For folds in any order, add --purged." * (option == "--time"),
                quoted=f"no role for {listed(unclear)}" if unclear else f"all sides of {split.name} have one role",
            )


def allow_overlaps(specs: Sequence[str], keys: Sequence[Key], splits: Sequence[Split]) -> tuple[Split, ...]:
    allowances, known = [], list(dict.fromkeys(side.name for split in splits for side in split.sides))
    known += [side for split in splits for side in split.empty_sides]
    for spec in specs:
        name, colon, pair = spec.rpartition(":")
        sides = list(map(side_name, pair.split(",")))
        if len(sides) != 2 or sides[0] == sides[1]:
            raise AuditError(
                "--allow-overlap takes two sides", "For example: train,val or speaker:train,val.", quoted=spec
            )
        if absent := [side for side in sides if side not in known]:
            raise AuditError(
                "--allow-overlap names a side that no split has", quoted=f"{absent[0]} is not one of {listed(known)}"
            )
        allowances.append((_key_named(name, keys, "--allow-overlap") if colon else None, sides))
    allowed = []
    for split in splits:
        placed = [(key, _positions(split, sides)) for key, sides in allowances]
        allowed.append(split._replace(allowed=tuple((key, at[0], at[1]) for key, at in placed if len(at) == 2)))
    return tuple(allowed)


def read_waivers(
    entries: Sequence[Mapping[str, Any]],
    keys: Sequence[Key],
    find: Mapping[str, Callable[[str], int]],
    splits: Sequence[Split],
) -> tuple[Waiver, ...]:
    waivers = []
    for number, entry in enumerate(entries, 1):
        if not (
            isinstance(entry, Mapping)
            and entry.keys() == {"key", "identity", "sides", "reason"}
            and type(entry["identity"]) in (str, int)
            and isinstance(entry["sides"], list | tuple)
            and len(sides := {side_name(str(side)) for side in entry["sides"]}) > 1
            and isinstance(entry["reason"], str)
            and entry["reason"].strip()
        ):
            raise AuditError(
                f"Waiver {number} needs exactly these: a key, one identity, two or more sides, and a reason"
            )
        key = _key_named(str(entry["key"]), keys, f"Waiver {number}", strict=False)
        identity = find[key](str(entry["identity"])) if key in find else -1
        placed = {position: _positions(split, sorted(sides)) for position, split in enumerate(splits)}
        waivers.append(Waiver(number, key, identity, placed, entry["reason"].strip()))
    return tuple(waivers)


def _key_named(name: str, keys: Sequence[Key], where: str, *, strict: bool = True) -> str:
    found = next((key.name for key in keys if key.name.lower() == name.strip().lower()), None)
    if found is None and strict:
        raise AuditError(f"{where}: {name} is not a key", f"The keys are: {listed([key.name for key in keys])}.")
    return found or name


def _positions(split: Split, names: Sequence[str]) -> tuple[int, ...]:
    return tuple(position for position, side in enumerate(split.sides) if side.name in names)
