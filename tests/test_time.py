import random
from datetime import UTC, date, datetime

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


def test_typed_times():
    def check(train, test):
        return groupaudit.check(
            {"train": pa.table({"at": [train]}), "test": pa.table({"at": [test]})}, time="at", config=False
        )

    assert check(date(2024, 1, 1), datetime(2024, 1, 1, 0, 1)).passed
    assert not check(datetime(2024, 1, 2), "2024-01-01").passed
    with pytest.raises(groupaudit.AuditError, match="offset"):
        check(datetime(2024, 1, 1), datetime(2024, 2, 1, tzinfo=UTC))


@pytest.mark.parametrize("seed", range(120))
def test_against_every_pair_of_rows(seed):
    rng = random.Random(seed)
    purged, within, embargo = rng.random() < 0.6, rng.random() < 0.5, rng.choice([0, 2])
    sides = list("abcde") if purged else ["train", "val", "test"]
    rows = []
    for number in range(rng.randint(5, 14)):
        start = rng.randrange(40)
        side = sides[number] if number < 2 else rng.choice(sides)
        rows.append({"start": start, "end": start + rng.choice([0, 0, 3]), "split": side, "who": rng.choice("AB")})

    def too_soon(row, other):
        earlier = other["start"] <= row["start"] if purged else sides.index(other["split"]) < sides.index(row["split"])
        related = other["split"] != row["split"] and (not within or other["who"] == row["who"])
        return related and earlier and row["start"] <= other["end"] + embargo

    report = groupaudit.check(
        pa.Table.from_pylist(rows),
        time="start",
        time_end="end",
        embargo=embargo,
        purged=purged,
        time_within="who" if within else None,
        config=False,
    )
    assert sum(each.rows for each in report.errors) == sum(any(too_soon(row, other) for other in rows) for row in rows)
