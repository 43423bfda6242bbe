"""`--place`: rows on different sides are further apart than a buffer."""

import numpy as np
import pandas as pd
import pytest

CLAIM = "--place lat,lon --buffer 50km"


def scattered(seed, sides=("train", "train", "val", "test")):
    """Save places around a pole, the date line and a town. A few rows share a spot."""
    rng = np.random.default_rng(seed)
    centres = np.array([(88, 0), (-16, 180), (48, 11)])[rng.integers(3, size=150)]
    places = centres + rng.uniform(-2, 2, centres.shape) * np.where(centres[:, :1] == 88, (1, 90), 1)
    places[:5] = places[5:10]
    table = pd.DataFrame({"lat": places[:, 0], "lon": (places[:, 1] + 180) % 360 - 180})
    table = table.assign(id=[f"r{row}" for row in table.index], split=rng.choice(sides, len(table)))
    table.to_csv("m.csv", index=False)
    return table


def too_close(table):
    """Give the ids of the rows within 50 km of another side, by the haversine formula on every pair."""
    table = table[table.split != "excluded"]
    lat, lon = (np.radians(table[name].to_numpy()) for name in ("lat", "lon"))
    across = np.cos(lat) * np.cos(lat[:, None]) * np.sin((lon - lon[:, None]) / 2) ** 2
    kilometres = 2 * 6371.0088 * np.arcsin(np.sqrt(np.sin((lat - lat[:, None]) / 2) ** 2 + across))
    sides = table.split.to_numpy()
    return set(table.id[((kilometres <= 50) & (sides != sides[:, None])).any(axis=1)])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sides", [("train", "train", "val", "test"), [f"fold{number}" for number in range(11)]])
def test_it_agrees_with_brute_force(project, seed, sides):
    table = scattered(seed, sides)
    expected = too_close(table) - set(table.id[table.split == "train"])
    ran = project(f"check m.csv {CLAIM} --report csv=found.csv")
    assert ran.finding("place-buffer")["rows"] == len(expected)
    assert set(pd.read_csv("found.csv").id) == expected


@pytest.mark.parametrize(("strategy", "whole"), [("drop-train", "test"), ("drop-test", "train")])
def test_repair_clears_the_buffer(project, strategy, whole):
    table = scattered(0)
    assert project(f"repair m.csv {CLAIM} --strategy {strategy} -o fixed.csv").code == 0
    fixed = pd.read_csv("fixed.csv")
    assert not too_close(fixed)
    assert (fixed.split == whole).sum() == (table.split == whole).sum()
    assert set(fixed.id[fixed.split == "excluded"]) <= too_close(table)


def test_split_excludes_only_as_much_as_it_may(project):
    scattered(0).drop(columns="split").to_csv("m.csv", index=False)
    split = f"split m.csv {CLAIM} --sizes train=0.8,test=0.2 -o drawn.csv"
    refused = project.text(split)
    assert refused.code == 1
    assert "--max-exclude" in refused.err
    assert project(f"{split} --max-exclude 0.6").code == 0
    assert not too_close(pd.read_csv("drawn.csv"))


def test_places_on_a_plane_are_compared_within_a_scene(project):
    table = "id,scene,y,x,split / a,S1,0,0,train / b,S1,30,40,test / c,S2,0,0,test / d,S1,30,41,test"
    found = project("check m.csv --place y,x --buffer 50 --place-within scene", table).finding("place-buffer")
    assert [(example["id"], example["note"]) for example in found["examples"]] == [("a", None), ("b", "50 apart")]


@pytest.mark.parametrize("cells", [",", "20,", "NA,NA", "north,east", "inf,0"])
@pytest.mark.parametrize("side", ["train", "test"])
def test_a_row_with_no_place_does_not_pass(project, cells, side):
    table = f"lat,lon,split / 10,10,train / 20,20,test / {cells},{side}"
    assert project("check m.csv --place lat,lon --buffer 9", table).finding("place-buffer")["rows"] == 1


def test_places_come_from_a_membership_table_and_may_have_decimal_commas(project):
    files = {"m.csv": "id,split / a,train / b,test", "plots.csv": "id;lat;lon / b;48,1;11 / a;48,2;11"}
    assert project(f"check m.csv -m plots.csv {CLAIM}", files).named("error") == {"place-buffer"}


@pytest.mark.parametrize(
    "options",
    ["--place lat,lon", "--buffer 1km", "--place lon,lat --buffer 1km", "--place lat,north --buffer 1km"],
)
def test_a_claim_that_cannot_be_meant_is_refused(project, options):
    ran = project.text(f"check m.csv {options}", "lat,lon,north,split / 1,2,500000,train / 3,4,500010,test")
    assert ran.code == 2
    assert "itude" in ran.err


def test_inspect_names_the_option(project):
    ran = project("inspect m.csv", "speaker,Latitude,Longitude,split / a,1,2,train / b,3,4,test")
    assert "--place latitude,longitude" in ran.json["notes"][0]


def test_inspect_keeps_a_stated_claim_on_places(project):
    table = "scene,y,x,text,split / S1,0,0,One of the two texts,train / S1,90,0,The other of the two,test"
    ran = project("inspect m.csv --place y,x --buffer 50 --place-within scene", table)
    assert [found["shared"] for found in ran.json["copies"]] == [0]
    assert "--place y,x" in ran.json["command"]
