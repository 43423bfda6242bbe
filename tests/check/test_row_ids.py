"""Which equal ids are one row, and which recognised keys are asked about."""

from pathlib import Path


def test_a_row_on_two_sides_fails_with_no_key_at_all(project):
    ran = project("check m.csv", "id,split / a,train / b,train / a,test")
    assert (ran.code, ran.named("error")) == (1, {"row-overlap"})


def test_a_table_with_no_key_never_passes(project):
    ran = project.text("check m.csv", "id,split / a,train / b,test")
    assert ran.code == 2
    assert "--key" in ran.err


def test_a_path_outranks_its_file_name(project):
    table = "speaker,path,filename,split / ann,ann/1.wav,1.wav,train / bob,bob/1.wav,1.wav,test"
    assert project("check m.csv", table).code == 0
    assert project("check m.csv", f"{table} / cy,ann/1.wav,1.wav,test").named("error") >= {"row-overlap"}


def test_a_file_name_outranks_numbers_that_start_again_in_each_table(project):
    tables = {
        "train.csv": "id,file_name,patient / 1,a.jpg,ann / 3,b.jpg,ann",
        "test.csv": "id,file_name,patient / 1,c.jpg,bob / 4,d.jpg,bob",
    }
    assert project("check train.csv test.csv", tables).code == 0
    tables["test.csv"] += " / 5,a.jpg,bob"
    assert project("check train.csv test.csv", tables).named("error") == {"row-overlap"}


def test_numbers_with_several_lines_each_are_no_counter(project):
    tables = {
        "train.csv": "id,site / 1,x / 1,x / 2,x / 2,x",
        "test.csv": "id,site / 1,y / 1,y / 2,y / 2,y",
    }
    assert "row-overlap" in project("check train.csv test.csv", tables).named("error")


def test_one_name_is_two_rows_only_if_it_is_a_file_beside_each_table(project):
    tables = {
        "train/metadata.csv": "file_name,speaker / 1.wav,ann",
        "test/metadata.csv": "file_name,speaker / 1.wav,bob",
    }
    command = "check train=train/metadata.csv test=test/metadata.csv"
    assert project(command, tables).named("error") == {"row-overlap"}
    Path("train/1.wav").write_bytes(b"one")
    Path("test/1.wav").write_bytes(b"two")
    assert project(command).code == 0


def test_a_group_that_names_the_arms_of_a_study_is_asked_about(project):
    table = "subject,group,split / s1,control,train / s2,treated,train / s3,control,test / s4,treated,test"
    ran = project.text("check m.csv", table)
    assert ran.code == 2
    assert "as a class has" in ran.err
    assert project("check m.csv --key subject").code == 0


def test_a_session_that_counts_within_each_subject_is_asked_about(project):
    table = "subject,session,split / s1,1,train / s1,2,train / s2,1,test / s2,2,test"
    ran = project.text("check m.csv", table)
    assert ran.code == 2
    assert "within each subject" in ran.err


def test_a_sure_leak_is_reported_beside_a_doubtful_key(project):
    ran = project("check m.csv", "subject,session,split / s1,1,train / s1,2,test / s2,1,test / s2,2,test")
    assert ran.code == 1
    assert "identity-overlap:subject" in ran.named("error")


def test_a_baseline_cannot_make_a_table_with_no_key_pass(project):
    assert project("check m.csv --report csv=known.csv", "id,split / a,train / b,train / a,test").code == 1
    ran = project.text("check m.csv --baseline known.csv")
    assert ran.code == 2
    assert "--key" in ran.err


def test_one_numbered_device_for_everyone_is_a_leak(project):
    ran = project("check m.csv", "speaker,device,split / ann,phone1,train / ann,phone1,train / bob,phone1,test")
    assert ran.named("error") == {"identity-overlap:device"}


def test_an_unnamed_index_of_text_is_a_row_id_and_one_of_numbers_is_not(project):
    tables = {"train.csv": ",site / P1,A / P3,A", "test.csv": ",site / P1,B / P9,B"}
    ran = project("check train.csv test.csv", tables)
    assert ran.named("error") == {"row-overlap"}
    assert "If the index is not unique" in ran.finding("row-overlap")["fix"]

    numbered = {name: text.replace("P", "") for name, text in tables.items()}
    assert project("check train.csv test.csv", numbered).code == 0
