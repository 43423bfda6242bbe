"""Lock files: a split's fingerprints with the columns that they cover, and how the inputs now differ from them."""

import json
from dataclasses import replace
from operator import itemgetter

from groupaudit.build import assemble
from groupaudit.errors import AuditError
from groupaudit.infer.inputs import ROW, require_anywhere
from groupaudit.infer.keys import parse_keys
from groupaudit.infer.plan import Plan
from groupaudit.locking.fingerprints import LOCK_VERSION, ROWS, Lock, make_lock, side_key
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import LockChange
from groupaudit.wording import counted, listed


def lock_of(plan: Plan) -> Lock:
    data = assemble(plan)
    return {**make_lock(data), "columns": _columns(plan, data)}


def _columns(plan: Plan, data: Dataset) -> Lock:
    """What the digests are of. `check` may be given another claim, and still compares these."""
    return {
        "id": [list(columns) for columns in plan.ids if "/".join(columns) in [each.name for each in data.ids]],
        "key": sorted(key.written for key in plan.keys),
        "aliases": bool(plan.aliases),
        "label": data.label and data.label.name,
        "time": plan.options.time,
        "time_end": plan.options.time_end,
    }


def _as_locked(plan: Plan, columns: Lock) -> Dataset:
    for name in filter(
        None,
        [*(name for each in columns["id"] for name in each), columns["label"], columns["time"], columns["time_end"]],
    ):
        if name != ROW:
            require_anywhere(name, "the lock", plan.frames)
    options = replace(
        plan.options,
        time=columns["time"],
        time_end=columns["time_end"],
        purged=True,
        embargo=None,
        seen=(),
        allow_overlap=(),
        waive=(),
    )
    return assemble(
        plan._replace(
            options=options,
            ids=list(map(tuple, columns["id"])),
            keys=parse_keys(columns["key"], "apart", plan.frames, "the lock"),
            within=None,
            aliases=plan.aliases if columns["aliases"] else {},
            label=columns["label"],
        )
    )


def read_lock(path: str) -> Lock:
    try:
        with open(path, encoding="utf-8-sig") as file:
            lock: Lock = json.load(file)
        if lock["lock_version"] != LOCK_VERSION:
            raise AuditError(f"{path} is a version {lock['lock_version']} lock file", "Upgrade groupaudit.")
        for entry in [entry for split in lock["splits"] for entry in (split, *split["sides"].values())]:
            int(entry["rows"]), dict(entry["digests"].items())
        itemgetter("id", "key", "aliases", "label", "time", "time_end")(lock["columns"])
    except OSError as error:
        raise AuditError(f"{path} could not be read: {error.strerror}", "Write it with `groupaudit lock`.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise AuditError(f"{path} is not a lock file", "Write it with `groupaudit lock`.") from None
    return lock


def verify(path: str, plan: Plan, data: Dataset, shown: Dataset) -> list[LockChange]:
    """`shown` is `data`, or its redacted twin."""
    locked = read_lock(path)
    try:
        current = make_lock(data if locked["columns"] == _columns(plan, data) else _as_locked(plan, locked["columns"]))
    except AuditError as error:
        return [LockChange(error.cause)]
    ours, theirs = (sorted(json.dumps(split, sort_keys=True) for split in each["splits"]) for each in (current, locked))
    if ours == theirs:  # in whatever order the splits were named
        return []
    if len(locked["splits"]) != len(current["splits"]):
        message = f"the lock has {len(locked['splits'])} splits and the inputs have {len(current['splits'])}"
        return [LockChange(message)]
    findings = []
    for was, now, split, public in zip(locked["splits"], current["splits"], data.splits, shown.splits, strict=True):
        names = {side_key(side.name): named.name for side, named in zip(split.sides, public.sides, strict=True)}
        if changes := _changes(was, now, names):
            findings.append(LockChange("; ".join(changes), public.name))
    return findings


def _changes(was: Lock, now: Lock, names: dict[str, str]) -> list[str]:
    def differing(facet: str) -> list[str]:
        sides = dict.fromkeys([*now["sides"], *was["sides"]])
        digests = {
            side: [each["sides"].get(side, {}).get("digests", {}).get(facet) for each in (was, now)] for side in sides
        }
        return [side for side, (old, new) in digests.items() if old != new]

    def described(side: str) -> str:
        old, new = (each["sides"].get(side, {}).get("rows", 0) for each in (was, now))
        name = names.get(side, side if side.isalpha() else "a side that is gone")
        return name if old == new else f"{name} ({counted(old, 'row')}, now {new:,})"

    changes = [f"only the lock covers {facet}" for facet in was["digests"] if facet not in now["digests"]]
    changes += [f"the lock does not cover {facet}" for facet in now["digests"] if facet not in was["digests"]]
    if changes:
        return changes
    edited = [facet for facet, digest in now["digests"].items() if digest != was["digests"][facet]]
    if not edited:
        moved = list(dict.fromkeys(side for facet in now["digests"] for side in differing(facet)))
        return [f"the same rows are on different sides: {listed(list(map(described, moved)), 5)}"] if moved else []
    if ROWS in edited or len(edited) > 1:
        edited = [ROWS] if ROWS in edited else [facet for facet in edited if not facet.startswith("combinations")]
    return [f"{facet} changed in {listed(list(map(described, differing(facet))), 5)}" for facet in edited]
