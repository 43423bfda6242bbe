"""A column that may hold people is asked about, unless the keys were stated."""

import pytest

ROWS = "r1,ann,s1,train / r2,ann,s1,train / r3,ann,s2,test / r4,bob,s3,test"


@pytest.mark.parametrize("column", ["patient_name", "Patient #", "id_patient", "subj", "USUBJID", "driver"])
def test_a_person_on_two_sides_is_asked_about_where_a_weaker_key_holds(project, column):
    ran = project.text("check m.csv", f"id,{column},session_id,split / {ROWS}")
    assert ran.code == 2
    assert f"{column.lower()} may be an identity" in ran.err


def test_each_reading_settles_the_question(project):
    ran = project.text("check m.csv", f"id,subj,session,split / {ROWS}")
    assert "--key session --key subj, or --key session." in ran.err
    assert project("check m.csv --key session --key subj").named("error") >= {"identity-overlap:subj"}
    assert project("check m.csv --key session").code == 0


def test_a_person_in_a_membership_table_is_asked_about(project):
    files = {"m.csv": "id,split / a,train / b,test", "people.csv": "id,subj,session / a,ann,s1 / b,ann,s2"}
    assert "subj may be an identity" in project.text("check m.csv -m people.csv", files).err


def test_a_derived_column_with_no_use_is_asked_about(project):
    ran = project.text(
        "check m.csv --derive 'who=id:(p.)_' --content text", "id,text,split / p1_a,x,train / p1_b,y,test"
    )
    assert ran.code == 2
    assert "who may be an identity" in ran.err


@pytest.mark.parametrize(
    ("column", "in_train", "in_test"),
    [
        ("patient_age", "40", "40"),
        ("speaker_gender", "f", "f"),
        ("native_speaker", "1", "1"),
        ("patient_name", "Ann Lee", "Ann Lee"),
        ("driver", "KRAS", "KRAS"),
        ("subj", "unknown", "unknown"),
        ("subj", "ann", "bob"),
    ],
)
def test_what_shows_no_shared_person_passes(project, column, in_train, in_test):
    assert project("check m.csv", f"patient_id,{column},split / 1,{in_train},train / 2,{in_test},test").code == 0


def test_a_driver_with_an_id_suffix_is_a_key(project):
    assert "identity-overlap:driver_id" in project("check m.csv", "driver_id,split / a,train / a,test").named("error")


def test_a_leak_of_a_recognised_key_is_still_reported(project):
    ran = project("check m.csv", "subj,session,split / ann,s1,train / ann,s1,test")
    assert "identity-overlap:session" in ran.named("error")


def test_split_asks_only_if_its_blocks_would_divide_a_person(project):
    divided = " / ".join(f"p{row // 4},s{row // 2}" for row in range(20))
    ran = project.text("split m.csv --folds 2 -o new.csv", f"subj,session / {divided}")
    assert ran.code == 2
    assert "subj may be an identity" in ran.err
    assert project("split m.csv --folds 2 -o new.csv", f"session,subj / {divided}").code == 0


def test_the_advice_to_share_one_key_keeps_the_others(project):
    ran = project.text("check m.csv", "speaker,site,split / ann,x,train / ann,x,test / bob,x,test / bob,x,train")
    assert "--seen site --key speaker" in " ".join(ran.out.split())
    assert "identity-overlap:speaker" in project("check m.csv --seen site --key speaker").named("error")


def test_a_doubted_key_beside_a_real_leak_is_called_doubtful_and_is_not_repaired(project):
    table = "subject,group,split / a,control,train / b,treated,train / a,control,test / c,treated,test"
    ran = project.text("check m.csv", table)
    assert ran.code == 1
    assert "as a class has" in " ".join(ran.out.split())
    assert "check again with --key subject" in " ".join(ran.out.split())
    assert "may be no identity" in project.text("repair m.csv --strategy drop-train -o new.csv").err


def test_repair_asks_about_a_person_whom_the_keys_leave_out(project):
    table = "subj,session,split / ann,s1,train / ann,s1,test / bob,s2,train / bob,s3,test"
    assert "subj may be an identity" in project.text("repair m.csv --strategy drop-train -o new.csv", table).err


def test_a_target_speaker_is_a_person_too(project):
    table = "speaker,target_speaker,split / ann,bob,train / ann,bob,train / cy,bob,test / cy,eve,test"
    assert "--key target_speaker" in project.text("check m.csv", table).err
