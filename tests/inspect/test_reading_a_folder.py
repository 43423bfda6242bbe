"""`inspect FOLDER` works out the files, sides, fields, join and identity."""

import os
from pathlib import Path

import pytest
from conftest import SAMPLES
from published_layouts import LAYOUTS, ROWS, by_side, lines, lists_with_extensions, people_table


def below(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def rows_of(audit):
    return sorted(audit["sides"].values(), reverse=True)


def shared_people(ran):
    """Give the number of identities in the first split, and how many of them leak."""
    (key,) = ran.json["splits"][0]["keys"]
    return key["identities"], ran.finding("identity-overlap")["identities"]


def repeats(path, count=3):
    """Make several splits of the same rows, each of which holds out other people."""
    files = {}
    for number in range(count):
        for side in ("train", "test"):
            own = [row for row in ROWS if (row.person % count == number) == (side == "test")]
            files[path.format(side=side, number=number)] = "\n".join(f"p{row.person:02d}_{row.take}" for row in own)
    return files


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_command_finds_the_person_who_leaks(project, layout):
    (audit,) = project("inspect d", below("d", layout())).json["audits"]
    assert rows_of(audit) == [71, 25]
    assert not audit["holds"]
    assert shared_people(project.follow(audit["command"])) == (24, 1)


@pytest.mark.parametrize(
    "path",
    ["seed{number}/{side}.txt", "{side}_split{number}.txt", "fold{number}/{side}.txt", "k={number}/v2/{side}_1.txt"],
)
def test_the_same_rows_placed_again_are_separate_splits(project, path):
    (audit,) = project("inspect .", repeats(path)).json["audits"]
    assert (audit["splits"], rows_of(audit)) == (3, [64, 32])
    checked = project.follow(audit["command"])
    assert (checked.code, len(checked.json["splits"])) == (0, 3)


def test_one_test_set_serves_every_fold(project):
    files = {name.replace("test", "val"): text for name, text in repeats("run_{number}/{side}.txt").items()}
    (audit,) = project("inspect .", files | {"test.txt": "p01_9 / p31_1 / p31_2"}).json["audits"]
    assert (audit["splits"], audit["sides"]) == (3, {"train": 64, "val": 32, "test": 3})
    assert project.follow(audit["command"]).named("error") == {"identity-overlap:id_prefix1"}


def test_numbered_files_with_no_side_are_folds(project):
    files = {name: text for name, text in repeats("{side}.fold_{number}.txt").items() if name.startswith("test")}
    found = project("inspect .", {name.removeprefix("test."): text for name, text in files.items()}).json
    assert found["sides"] == {"0": 32, "1": 32, "2": 32}


def test_a_further_side_is_named_like_the_others(project):
    files = by_side("{}_split.txt", lambda row: f"p{row.person}_{row.take}") | {"lagos_split.txt": "p90_1 / p90_2"}
    assert project("inspect .", files).json["sides"] == {"train": 71, "test": 25, "lagos": 2}


def test_other_rows_under_an_unlike_name_are_read_both_ways(project):
    files = by_side("{}.txt", lambda row: f"p{row.person}_{row.take}") | {"extra.txt": "p90_1 / p90_2"}
    audits = project("inspect .", files).json["audits"]
    assert [(rows_of(audit), audit["sure"]) for audit in audits] == [([71, 25, 2], False), ([71, 25], False)]


def test_unrelated_data_sets_are_separate_audits(project):
    files = by_side("faces_{}.csv", lambda row: f"{row.opaque},{row.person}", header="image,person")
    files |= by_side("talk_{}.csv", lambda row: f"u-{row.number},{row.person},hi", header="utterance,speaker,text")
    found = project("inspect .", files).json
    assert sorted(audit["keys"] for audit in found["audits"]) == [["person"], ["speaker"]]
    assert found["command"] == found["audits"][0]["command"]
    project("inspect . -o groupaudit.toml")
    assert [audit["verdict"] for audit in project("check").json["audits"]] == ["fail", "fail"]


def test_numbered_columns_of_flags_are_a_split_each(project):
    table = lines(lambda row: f"{row.person},{row.person % 2},{int(row.person > 18)}", header="user,fold_1,fold_2")
    assert project("inspect d", {"d/t.csv": table}).json["splits"] == 2


def test_a_frame_number_is_not_the_likeliest_identity(project):
    rows = [f"r{room},{frame},{'test' if room > 8 else 'train'}" for room in range(12) for frame in range(10)]
    assert project("inspect m.csv", " / ".join(["room,frame_id,split", *rows])).json["keys"] == ["room"]


def test_a_table_named_for_one_side_is_no_membership_table(project):
    files = by_side("{}.txt", lambda row: row.opaque)
    files["notes/train_info.csv"] = lines(lambda row: f"{row.opaque},{row.person}", "train", header="id,user")
    assert "-m" not in project("inspect .", files).json["command"].split()


def test_a_file_for_each_recording(project):
    files = {f"{row.side}/w{row.person:02d}_{row.take}.csv": "t,pulse / 0,0.5 / 1,0.7" for row in ROWS}
    assert shared_people(project.follow(project("inspect .", files).json["command"])) == (24, 1)


def test_a_table_beside_a_bare_list(project):
    files = {"train.csv": lines(lambda row: f"p{row.person}_{row.take},1", "train", header="name,label")}
    files["test.txt"] = lines(lambda row: f"p{row.person}_{row.take}", "test")
    assert shared_people(project.follow(project("inspect .", files).json["command"])) == (24, 1)


def test_a_folder_with_no_split_is_refused(project):
    ran = project("inspect .", {"a.csv": people_table(), "b.txt": "x / y"})
    assert ran.code == 2
    assert "says which side each row is on" in ran.json["error"]["message"]


def test_parts_with_one_key_are_audited_together(project):
    files = by_side("left_{}.csv", lambda row: f"L{row.opaque},P{row.person}", header="image,patient")
    files |= by_side("right_{}.csv", lambda row: f"R{row.opaque},P{row.person}", header="image,patient")
    audits = project("inspect .", files).json["audits"]
    assert list(map(rows_of, audits)) == [[142, 50]]


def test_a_side_that_cannot_be_read_stops_everything(project):
    files = by_side("{}.csv", lambda row: f"{row.opaque},{row.person}", header="id,user")
    ran = project("inspect .", files | {"val.csv": "id,user / a,1 / b,2,3"})
    assert ran.code == 2
    assert "val.csv:3" in ran.json["error"]["message"]


def test_a_narrower_claim_is_named_and_passes(project):
    table = lines(lambda row: f"{row.person},{row.person}{row.side},{row.side}", header="patient,visit,split")
    found = project("inspect m.csv", table).json
    assert (found["keys"], found["narrower"]["key"]) == (["patient"], "visit")
    assert project.follow(found["narrower"]["command"]).code == 0


def test_stated_options_stand(project):
    found = project("inspect . -k label", lists_with_extensions()).json
    assert found["keys"] == ["label"]
    project.write({"other.csv": people_table().replace("patient_id", "wearer")})
    command = project("inspect . -m other.csv").json["command"]
    assert "-m other.csv" in command
    assert "-m meta/info.csv" not in command


def test_named_files_are_worked_out_too(project):
    found = project("inspect s.txt", {"s.txt": lines(lambda row: f"{row.person:03d}_{row.take}\t{row.side}")}).json
    assert shared_people(project.follow(found["command"])) == (24, 1)


def test_text_that_is_not_utf8(project):
    files = lists_with_extensions()
    project.write(files)
    Path("meta/info.csv").write_text(files["meta/info.csv"].replace("P0", "Pé"), encoding="cp1252")
    assert "--encoding meta/info.csv=cp1252" in project.text("inspect .").err
    assert shared_people(project("check . --encoding meta/info.csv=cp1252")) == (24, 1)


def test_a_sample_of_a_long_table_is_enough(project):
    table = [f"x{number * 7919 % 100_003:06d},P{number // 5},{'-' * 20}" for number in range(60_000)]
    ids = sorted(line.partition(",")[0] for line in table)
    files = {"t.csv": "\n".join(["id,user,note", *table]), "train.txt": "\n".join(ids[:50_000])}
    found = project("inspect .", files | {"test.txt": "\n".join(ids[50_000:])}).json
    assert found["candidates"]["user"]["identities"] == 12_000


@pytest.mark.parametrize("config", ["groupaudit.toml", "d/groupaudit.toml", "elsewhere/deep/groupaudit.toml"])
def test_the_written_config_is_the_gate_wherever_it_lies(project, config):
    assert project(f"inspect d -o {config}", below("d", lists_with_extensions())).json["written"] == config
    os.chdir(Path(config).parent)
    assert shared_people(project("check")) == (24, 1)


def test_a_config_replaces_nothing_unasked(project):
    project("inspect d -o groupaudit.toml", below("d", lists_with_extensions()))
    written = Path("groupaudit.toml").read_text()
    assert "--force" in project.text("inspect d -o groupaudit.toml").err
    assert project("inspect d -o groupaudit.toml --force").code == 0
    assert Path("groupaudit.toml").read_text() == written
    for path in ("d/meta/info.csv", "pyproject.toml"):
        assert project(f"inspect d -o {path} --force").code == 2
    assert Path("d/meta/info.csv").read_text() == people_table() + "\n"


@pytest.mark.parametrize("report_format", ["text", "json"])
def test_redact_hides_what_the_survey_found(project, report_format):
    files = by_side("d/zq/{}_zq.txt", lambda row: f"{row.opaque}.png")
    files |= {"d/zq/zqcity_zq.txt": "x99991.png", "d/zq.csv": people_table(), "d/zq.pkl": "", "d/zq_notes.txt": "a"}
    ran = project.text(f"inspect d --redact -f {report_format}", files)
    assert "patient_id" in ran.out
    for secret in ("zq", "P0", "x0", "x9"):
        assert secret not in ran.out + ran.err


def test_the_sample_folder(project):
    os.chdir(SAMPLES)
    found = project("inspect from_a_colleague").json
    assert (found["keys"], found["narrower"]["key"]) == (["patient_id", "lesion_id"], "lesion_id")
    assert project.follow(found["command"]).named("error") == {"identity-overlap:patient_id"}


def test_a_gate_in_another_folder_finds_every_file_that_its_options_name(project):
    files = {
        "data/m.csv": "id,clip,split / r1,x.wav,train / r2,y.wav,train / r3,z.wav,test",
        "data/who.csv": "id,user / r1,ann / r2,bob / r3,robert",
        "data/same.csv": "one,other / bob,robert",
        **{f"clips/{name}.wav": name for name in "xyz"},
    }
    options = "-m data/who.csv:id -k user --aliases user=data/same.csv --files clip:clips --encoding data/m.csv=cp1252"
    assert project(f"inspect data/m.csv {options} -o gate/groupaudit.toml", files).code == 0
    config = Path("gate/groupaudit.toml").read_text()
    for setting in ("../data/who.csv:id", "user=../data/same.csv", "clip:../clips", "../data/m.csv=cp1252"):
        assert f'"{setting}"' in config
    assert project("check --config gate/groupaudit.toml").finding("identity-overlap")["identities"] == 1
