"""Tie the claim to the sides that were found: the roles that it needs, its allowances and its waivers."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from groupaudit.build.keys import BuiltKey
from groupaudit.errors import AuditError
from groupaudit.model.dataset import Dataset, Key, Waiver
from groupaudit.model.split import Split
from groupaudit.spec.audit import Allowance, AuditSpec, StatedWaiver
from groupaudit.wording import listed


def with_splits(data: Dataset, splits: Sequence[Split], spec: AuditSpec) -> Dataset:
    """Give the data these splits, with the claim's allowances and waivers applied to their sides."""
    _refuse_unknown_sides(spec.claim.allowances, splits)
    allowances = [_with_key_found(allowance, data.keys) for allowance in spec.claim.allowances]
    waivers = []
    for waiver, stated in zip(data.waivers, spec.claim.waivers, strict=True):
        sides = {position: _side_positions(split, stated.sides) for position, split in enumerate(splits)}
        waivers.append(waiver._replace(sides=sides))
    return replace(data, splits=tuple(_with_allowances(split, allowances) for split in splits), waivers=tuple(waivers))


def find_waived(stated: Sequence[StatedWaiver], keys: Sequence[BuiltKey]) -> tuple[Waiver, ...]:
    """Look up the identity of each waiver. `with_splits` then fills in its sides."""
    by_name = {built.key.name.lower(): built for built in keys}
    waivers = []
    for number, waiver in enumerate(stated, start=1):
        found = Waiver(number=number, key=waiver.key, identity=-1, sides={}, reason=waiver.reason)
        built = by_name.get(waiver.key.strip().lower())
        if built is not None:
            found = found._replace(key=built.key.name, identity=built.find(waiver.identity))
        waivers.append(found)
    return tuple(waivers)


def require_roles(spec: AuditSpec, splits: Sequence[Split]) -> None:
    """Refuse sides with no role if the claim speaks of train, val and test."""
    option = _option_that_needs_roles(spec)
    if option is None:
        return
    remedy = "Say so with --side, as in --side train=0,1,2 --side test=3."
    if option == "--time":
        remedy += " For folds in any order, add --purged."
    cause = f"{option} needs to know which sides are train, val and test"
    for split in splits:
        unclear = [side.name for side in split.sides if side.role is None]
        if unclear:
            raise AuditError(cause, remedy, quoted=f"no role for {listed(unclear)}")
        if len({side.role for side in split.sides}) < 2:
            raise AuditError(cause, remedy, quoted=f"all sides of {split.name} have one role")


def _option_that_needs_roles(spec: AuditSpec) -> str | None:
    if spec.claim.time and not spec.claim.time.purged:
        return "--time"
    if spec.claim.seen:
        return "--seen"
    if spec.sides.inner:
        return "--inner"
    return None


def _refuse_unknown_sides(allowances: Sequence[Allowance], splits: Sequence[Split]) -> None:
    if not allowances:
        return
    known = dict.fromkeys(side.name for split in splits for side in split.sides)
    known |= dict.fromkeys(side for split in splits for side in split.empty_sides)
    for allowance in allowances:
        for side in allowance.sides:
            if side not in known:
                raise AuditError(
                    "--allow-overlap names a side that no split has",
                    quoted=f"{side} is not one of {listed(list(known))}",
                )


def _with_key_found(allowance: Allowance, keys: Sequence[Key]) -> Allowance:
    if allowance.key is None:
        return allowance
    for key in keys:
        if key.name.lower() == allowance.key.strip().lower():
            return allowance._replace(key=key.name)
    names = [key.name for key in keys]
    raise AuditError(f"--allow-overlap: {allowance.key} is not a key", f"The keys are: {listed(names)}.")


def _with_allowances(split: Split, allowances: Sequence[Allowance]) -> Split:
    allowed = []
    for allowance in allowances:
        positions = _side_positions(split, allowance.sides)
        if len(positions) == 2:
            one, other = positions
            allowed.append((allowance.key, one, other))
    return split._replace(allowed=tuple(allowed))


def _side_positions(split: Split, names: Collection[str]) -> tuple[int, ...]:
    return tuple(position for position, side in enumerate(split.sides) if side.name in names)
