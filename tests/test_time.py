"""The claim that train comes before val and test."""

import random
from datetime import UTC, date, datetime
from typing import NamedTuple

import pyarrow as pa
import pytest

import groupaudit


@pytest.mark.parametrize(
    ("options", "train", "test", "in_order"),
    [
        ("", "5", "6", True),
        ("", "5", "5", False),
        ("", "9", "10.5", True),
        ("", "1700000000000000001", "1700000000000000002", True),
        ("", "5", "", False),
        ("--embargo 2", "5", "7", False),
        ("--embargo 1.5", "5", "7", True),
        ("--embargo 7d", "2024-01-10", "2024-01-17", False),
        ("--embargo 30min", "2024-01-10 09:00", "2024-01-10T09:30:01", True),
        ("", "2024-01-10T09:00:00-05:00", "2024-01-10T12:00:00Z", False),
        ("", "2024-01-10T12:00:00+05:00", "2024-01-10T09:00:00Z", True),
        ("", "31/01/2024", "01/02/2024", True),
        ("", "12/31/2023", "01/02/2024", True),
        ("", "3 Feb 2024", "20 Jan 2024", False),
    ],
)
def test_order(project, monkeypatch, options, train, test, in_order):
    monkeypatch.setenv("TZ", "Pacific/Kiritimati")
    ran = project(f"check m.csv --time at {options}", f"at,split / {train},train / {test},test")
    assert ran.named("error") == (set() if in_order else {"time-order"})


@pytest.mark.parametrize(
    ("options", "train", "test", "says"),
    [
        ("", "01/02/2024", "02/01/2024", "day or the month first"),
        ("", "2024-01-10T09:00:00", "2024-01-11T09:00:00Z", "offset"),
        ("", "2024-01-10", "soon", "soon"),
        ("", "2024-01-10", "7", "spelling"),
        ("--embargo 7", "2024-01-10", "2024-02-10", "unit"),
        ("--embargo 7d", "1", "20", "plain number"),
        ("--embargo 7m", "2024-01-10", "2024-02-10", "not a gap"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(project, options, train, test, says):
    ran = project(f"check m.csv --time at {options}", f"at,split / {train},train / {test},test")
    assert ran.code == 2
    assert says in ran.err


def check_typed_times(train, test):
    sides = {"train": pa.table({"at": [train]}), "test": pa.table({"at": [test]})}
    return groupaudit.check(sides, time="at", config=False)


def test_typed_times():
    assert check_typed_times(date(2024, 1, 1), datetime(2024, 1, 1, 0, 1)).passed
    assert not check_typed_times(datetime(2024, 1, 2), "2024-01-01").passed
    with pytest.raises(groupaudit.AuditError, match="offset"):
        check_typed_times(datetime(2024, 1, 1), datetime(2024, 2, 1, tzinfo=UTC))


ROLES = ["train", "val", "test"]
FOLDS = ["a", "b", "c", "d", "e"]


class Claim(NamedTuple):
    purged: bool
    within_each_person: bool
    embargo: int


def random_rows(rng, sides):
    rows = []
    for number in range(rng.randint(5, 14)):
        start = rng.randrange(40)
        side = sides[number] if number < 2 else rng.choice(sides)
        rows.append({"start": start, "end": start + rng.choice([0, 0, 3]), "split": side, "who": rng.choice("AB")})
    return rows


def must_follow(row, other, claim):
    if row["split"] == other["split"]:
        return False
    if claim.within_each_person and row["who"] != other["who"]:
        return False
    if claim.purged:
        return other["start"] <= row["start"]
    return ROLES.index(other["split"]) < ROLES.index(row["split"])


def is_too_soon(row, rows, claim):
    return any(must_follow(row, other, claim) and row["start"] <= other["end"] + claim.embargo for other in rows)


@pytest.mark.parametrize("seed", range(120))
def test_against_every_pair_of_rows(seed):
    rng = random.Random(seed)
    claim = Claim(purged=rng.random() < 0.6, within_each_person=rng.random() < 0.5, embargo=rng.choice([0, 2]))
    rows = random_rows(rng, FOLDS if claim.purged else ROLES)

    report = groupaudit.check(
        pa.Table.from_pylist(rows),
        time="start",
        time_end="end",
        embargo=claim.embargo,
        purged=claim.purged,
        time_within="who" if claim.within_each_person else None,
        config=False,
    )

    too_soon = [number for number, row in enumerate(rows) if is_too_soon(row, rows, claim)]
    assert sum(error.rows for error in report.errors) == len(too_soon)
    assert [row for error in report.errors for row in error.offenders().row] == too_soon
