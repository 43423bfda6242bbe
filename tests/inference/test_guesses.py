"""What was only guessed does not fail a split that keeps its stated claim, and still finds what it is there for."""

import random
import string

import pytest


def table(header, lines):
    return " / ".join([header, *lines])


@pytest.mark.parametrize(
    "rows",
    [
        "id,user,split / 1,A,train / 2,A,train / 3,B,train / 1,C,test / 2,C,test",
        "id,user,fold / 0,A,0 / 1,A,0 / 0,B,1 / 1,B,1 / 0,C,2",
        "id,user,x,split / 1,A,5,train / 2,A,6,train / 1,B,7,train / 2,B,8,train / 1,C,9,test / 2,C,4,test",
    ],
)
def test_a_column_that_counts_anew_is_no_row_id_unless_it_is_named(project, rows):
    assert project("check m.csv -k user", rows).code == 0
    assert "row-overlap" in project("check m.csv -k user --id id").named("error")


def test_numbers_with_gaps_are_row_ids(project):
    rows = "id,user,split / 1,A,train / 2,A,train / 7,B,train / 1,C,test / 9,C,test"
    assert project("check m.csv -k user", rows).named("error") == {"row-overlap"}


@pytest.mark.parametrize("copied", [1, 8])
def test_rows_that_were_copied_with_their_numbers_leak(project, copied):
    train = [f"{row},U{row % 3},{row * 37}" for row in range(20)]
    test = [*train[:copied], *(f"{row},U{row % 3},{row * 41}" for row in range(copied, 8))]
    files = {"train.csv": table("id,user,x", train), "test.csv": table("id,user,x", test)}
    ran = project("check train.csv test.csv --seen user", files)
    assert ran.named("error") == {"row-overlap"}
    assert f"{copied} of 8 test rows" in ran.finding("row-overlap")["message"]


def accounts(write_in_test):
    """Make a table of codes that count through digits, capitals and small letters, of which some are in test."""
    rng = random.Random(1)
    codes = [f"a0Xq9{high}{low}" for high in "AaBb" for low in string.digits + string.ascii_letters]
    lines = [f"{write_in_test(code)},test" if rng.random() < 0.3 else f"{code},train" for code in codes]
    return table("account,split", lines)


def test_case_tells_machine_codes_apart(project):
    assert project("check m.csv -k account", accounts(str)).code == 0


def test_machine_codes_that_lost_their_case_on_one_side_look_alike(project):
    assert project("check m.csv -k account", accounts(str.lower)).named("error") == {"lookalike-identity:account"}


def test_one_machine_code_that_lost_its_case_looks_like_its_original(project):
    rng = random.Random(2)
    codes = ["".join(rng.choices(string.ascii_letters + string.digits, k=11)) for _ in range(90)]
    lines = [f"{code},{'train' if row < 60 else 'test'}" for row, code in enumerate([*codes, codes[0].lower()])]
    assert project("check m.csv -k video", table("video,split", lines)).named("error") == {"lookalike-identity:video"}


@pytest.mark.parametrize("form", ["{},{}", "({}, {})", "{}.5;-{}.25"])
def test_a_cell_with_a_fixed_number_of_numbers_is_one_identity(project, form):
    lines = [f'"{form.format(x, y)}",{"test" if x == 3 else "train"}' for x in range(4) for y in range(4)]
    assert project("check m.csv -k tile", table("tile,split", lines)).code == 0
    ran = project("check m.csv -k tile", table("tile,split", [*lines, f'"{form.format(1, 2)}",test']))
    assert ran.named("error") == {"identity-overlap:tile"}


def test_cells_with_varying_numbers_of_numbers_are_still_taken_for_lists(project):
    ran = project("check m.csv -k author", 'author,split / "1,2",train / 3,train / "4,5,6",train / "2,7",test')
    assert ran.named("error") == {"damaged-identity:author"}


@pytest.mark.parametrize("name", ["speakers", "drug_ids"])
def test_two_numbers_under_a_plural_name_are_two_identities(project, name):
    ran = project(f"check m.csv -k {name}", f"{name},split / 12;15,train / 3;7,train / 7;9,train / 15;12,test")
    assert ran.named("error") == {f"damaged-identity:{name}"}
