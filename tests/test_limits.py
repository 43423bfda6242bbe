"""Input at a limit is read, and input past it is refused by name."""

from pathlib import Path

import pytest
from test_shapes import audit, save, scratch_folder  # noqa: F401

from groupaudit.errors import AuditError
from groupaudit.formats.content import MAX_LINE
from groupaudit.formats.json_files import MAX_DEPTH
from groupaudit.formats.table import MAX_COLUMNS

ONE_LEAK = ({"train": 1, "test": 1}, 1)


def with_text(cell: str) -> str:
    return save("m.csv", f"speaker,split,text\na,train,\na,test,{cell}\n")


def with_columns(count: int) -> str:
    names, cells = "".join(f",f{n}" for n in range(count - 2)), "," * (count - 2)
    return save("m.csv", f"speaker,split{names}\na,train{cells}\na,test{cells}\n")


def with_depth(depth: int, opening: str, closing: str) -> str:
    speaker = opening * (depth - 2) + '"[["' + closing * (depth - 2)
    return save(
        "m.json", f'[{{"speaker": "a", "split": "train", "x": {speaker}}}, {{"speaker": "a", "split": "test"}}]'
    )


def test_the_docs_state_the_limits() -> None:
    page = (Path(__file__).parents[1] / "docs" / "shapes.md").read_text(encoding="utf-8")
    assert all(limit in page for limit in (f"{MAX_LINE >> 20} MiB", f"{MAX_COLUMNS:,}", f"{MAX_DEPTH} levels"))


def test_a_cell_of_megabytes_is_read() -> None:
    assert audit(with_text('"' + "word, " * 500_000 + '"')) == ONE_LEAK


@pytest.mark.parametrize("where", ["header", "row"])
def test_a_longer_line_is_refused(where: str) -> None:
    path = with_text("x" * MAX_LINE) if where == "row" else save("m.csv", "x" * (MAX_LINE + 1))
    with pytest.raises(AuditError, match="longer than the limit of 64 MiB"):
        audit(path)
    Path(path).unlink()


def test_columns() -> None:
    assert audit(with_columns(20_000)) == ONE_LEAK
    with pytest.raises(AuditError, match="more columns than the limit of 100,000"):
        audit(with_columns(MAX_COLUMNS + 1))


@pytest.mark.parametrize("brackets", [("[", "]"), ('{"x": ', "}")])
def test_nesting(brackets: tuple[str, str]) -> None:
    assert audit(with_depth(MAX_DEPTH, *brackets)) == ONE_LEAK
    for depth in (MAX_DEPTH + 1, 100_000):
        with pytest.raises(AuditError, match="deeper than the limit of 100 levels"):
            audit(with_depth(depth, *brackets))
