"""`inspect` and `blocks`."""

import random
import tomllib
from pathlib import Path

import pandas as pd
from conftest import SAMPLES

import groupaudit


def wearables():
    """Sessions nest in wearers, wearers cross watches, and the split keeps wearers apart."""
    rng = random.Random(0)
    return pd.DataFrame(
        {
            "file": f"w{wearer}_{number}.bin",
            "visit": f"v{wearer}-{number % 3}",
            "wearer": f"w{wearer}",
            "watch": f"t{rng.randrange(4)}",
            "pulse": rng.random() * 90,
            "age": 20 + wearer,
            "left_wrist": rng.random() < 0.5,
            "label": rng.choice("abc"),
            "split": "test" if wearer < 6 else "train",
        }
        for wearer in range(30)
        for number in range(9)
    )


def test_inspect_finds_identities_whatever_their_names(project):
    wearables().to_csv("m.csv", index=False)
    found = project("inspect m.csv").json
    counts = [(name, candidate["identities"], candidate["shared"]) for name, candidate in found["candidates"].items()]
    assert counts == [("wearer", 30, 0), ("visit", 90, 0), ("file", 270, 0), ("watch", 4, 4)]
    assert [tuple(relation.values()) for relation in found["relations"]][:2] == [
        ("visit", "nests in", "wearer"),
        ("visit", "crosses", "watch"),
    ]
    assert found["ladder"][-1]["leaked_share"] == 1
    assert found["command"] == "groupaudit check m.csv -k wearer"
    assert tomllib.loads(found["config"]) == {"manifest": ["m.csv"], "key": ["wearer"]}


def test_inspect_finds_an_identity_in_file_names_and_its_advice_runs(project):
    wearables()[["file", "split"]].to_csv("m.csv", index=False)
    found = project("inspect m.csv").json
    assert project.follow(found["command"]).sides["test"]["groups"] == {"file_prefix1": 6}
    Path("groupaudit.toml").write_text(found["config"])
    assert project("check").code == 0


def test_inspect_offers_no_comfort_from_a_record_of_the_split(project):
    frame = wearables().rename(columns={"wearer": "patient"})[["patient"]]
    frame["batch"] = frame.index % 5
    frame["split"] = ["test" if batch == 0 else "train" for batch in frame.batch]
    frame.to_csv("m.csv")
    found = project("inspect m.csv").json
    assert not found["holds"]
    assert found["command"] == "groupaudit check m.csv -k patient"


def test_inspect_looks_past_the_first_split(project):
    found = project("inspect m.csv --split a --split b", "user,a,b / A,train,train / A,train,test / B,test,test").json
    assert found["candidates"]["user"]["shared"] == 0
    assert not found["holds"]


def test_blocks_counts_assignments_and_names_the_bridge(project):
    apart = project(f"blocks {SAMPLES}/two_blocks/recordings.csv --between r1 r6").json
    assert apart["blocks"]["count"] == 2
    assert apart["two_sided_assignments"] == 2
    assert apart["chain"] == []

    joined = project(f"blocks {SAMPLES}/two_blocks/with_bridge.csv --between r2 r5").json
    assert joined["two_sided_assignments"] == 0
    assert joined["largest_share"] == 1
    assert [(bridge["rows"], bridge["frees_rows"]) for bridge in joined["bridges"][:2]] == [(["r7"], 3), (["r3"], 2)]
    assert [tuple(step.values()) for step in joined["chain"]] == [
        ("r2", "device Y"),
        ("r3", "speaker B"),
        ("r7", "device Z"),
        ("r5", None),
    ]


def test_rows_that_tie_the_same_identities_are_one_bridge(project):
    rows = "id,a,b,session / 1,P,Q,s1 / 2,Q,R,s2 / 3,R,Q,s3 / 4,R,S,s4"
    assert project("blocks m.csv -k who=a,b -k session", rows).json["bridges"][0]["rows"] == ["2", "3"]


def test_a_hub_and_what_it_frees(project):
    speakers = [row // 3 for row in range(300)]
    devices = ["lab" if row % 3 == 0 else speaker for row, speaker in enumerate(speakers)]
    report = groupaudit.blocks({"speaker": speakers, "device": devices})
    assert report.hubs[0] == ("device", "lab", 100, 198)
    assert ("device", 100, 3) in report.narrowings


def test_exported_blocks_are_groups(project):
    table = "speaker,device,y,split / A,X,0,train / A,Y,1,train / B,Y,0,test / C,Z,0,test"
    assert project("blocks m.csv -o out.csv", table).json["labels"][0] == {"label": "1", "rows": 1, "blocks": 1}
    assert pd.read_csv("out.csv").block.tolist() == [0, 0, 0, 1]
    assert project("check out.csv -k block").named("error") == {"identity-overlap:block"}
    assert groupaudit.blocks({"user": range(61)}).two_sided_assignments is None


def test_a_long_chain_is_shown_by_its_ends():
    rows = range(40)
    table = {"id": list(rows), "speaker": [row // 2 for row in rows], "device": [(row + 1) // 2 for row in rows]}
    report = groupaudit.blocks(table, between=(0, 39))
    assert [link.row for link in report.chain] == list(map(str, rows))
    assert "24 more in --format json" in str(report)


def test_what_may_hide_a_link_is_listed():
    report = groupaudit.blocks({"speaker": ["Ann", "ann", "", "bob"], "device": ["w", "x", "y", "z"]})
    assert report.warnings == ["1 row with no speaker", "2 look-alike speaker values, counted as different"]
