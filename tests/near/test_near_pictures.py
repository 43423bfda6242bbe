"""`--files` with `--near`: pictures that were resized, compressed again or mirrored."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

CHECK = "check . --files id --near"


def field(rng):
    coarse = Image.fromarray(rng.uniform(0, 255, (10, 10)).astype("uint8"))
    return np.asarray(coarse.resize((200, 160), Image.Resampling.BICUBIC), float)


@pytest.fixture
def first(project):
    """Save 60 pictures that have most of their shape in common, as scans of one organ do. Give the first."""
    rng = np.random.default_rng(0)
    shape = field(rng)
    for number in range(60):
        side = Path("train" if number < 45 else "test")
        side.mkdir(exist_ok=True)
        Image.fromarray((0.75 * shape + 0.25 * field(rng)).astype("uint8")).save(side / f"{number}.png")
    with Image.open("train/0.png") as picture:
        return picture.copy()


def test_pictures_of_one_kind_are_no_copies(project, first):
    assert project(CHECK).code == 0


@pytest.mark.parametrize(
    "save_copy",
    [
        lambda picture: picture.resize((96, 96)).save("test/copy.png"),
        lambda picture: picture.convert("RGB").save("test/copy.jpg", quality=50),
        lambda picture: picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save("test/copy.png"),
        lambda picture: picture.transpose(Image.Transpose.ROTATE_90).save("test/copy.png"),
        lambda picture: Image.fromarray(np.asarray(picture).astype("uint16") * 200).save("test/copy.png"),
    ],
    ids=["resized", "compressed", "mirrored", "turned", "16 bits"],
)
def test_a_changed_copy_is_found(project, first, save_copy):
    save_copy(first)
    found = project(CHECK).finding("near-copy")
    assert found["rows"] == 1
    assert [Path(example["identity"]).stem for example in found["examples"]] == ["0", "copy"]


@pytest.mark.parametrize(("options", "pictures"), [("", 2), ("--redact", 0)])
def test_the_page_shows_both_unless_it_is_redacted(project, first, options, pictures):
    first.resize((96, 96)).save("test/copy.png")
    ran = project.text(f"{CHECK} -f html {options}")
    assert ran.code == 1
    assert ran.out.count('<img src="data:image/jpeg;base64,') == pictures


@pytest.mark.parametrize("side", ["train", "test"])
def test_a_file_that_cannot_be_decoded_is_counted(project, first, side):
    Path(side, "cut.png").write_bytes(Path("train/0.png").read_bytes()[:300])
    found = project(CHECK).finding("near-copy")
    assert (found["severity"], found["rows"]) == ("error", 1)
    assert "decoded" in found["message"]


def test_a_picture_past_the_limit_on_pixels_is_refused(project, first, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 30_000)
    ran = project.text(CHECK)
    assert ran.code == 2
    assert "limit of 30,000" in ran.err


def test_without_the_extra_the_message_says_how_to_install_it(project, first, monkeypatch):
    monkeypatch.setattr("groupaudit.near.find_spec", lambda module: None)
    ran = project.text(CHECK)
    assert ran.code == 2
    assert "groupaudit[near]" in ran.err
