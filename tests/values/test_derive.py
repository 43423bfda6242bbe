"""A pattern in --derive means what it does in Python, whichever engine runs it."""

import random
import re

import pyarrow as pa
import pytest

from groupaudit.columns.derive import derive, groups_by_arrow
from groupaudit.errors import AuditError

pytestmark = pytest.mark.filterwarnings("ignore:Possible nested set")


def derived(pattern, cells):
    return derive(lambda: pa.array(cells, pa.string()), re.compile(pattern)).to_pylist()


def by_python(pattern, cell):
    """Work out the documented value for one cell."""
    match = re.search(pattern, cell)
    if match is None:
        return ""
    groups = match.groups() or [match.group()]
    return "_".join(group for group in groups if group)


def test_the_groups_that_caught_anything_are_joined():
    assert derived(r"(a)?(\d+)(z)?", ["a1z", "22", "none", None]) == ["a_1_z", "22", "", None]


@pytest.mark.parametrize("pattern", [r"^(p\d+)_", r"(\S+)$", r"(?i)(?P<who>P[0-9a-f]{1,8})", r"(?:\w+/)*(\w+)\."])
def test_everyday_patterns_are_left_to_arrow(pattern):
    assert groups_by_arrow(pa.array(["p1_a.wav\tx"], pa.large_string()), re.compile(pattern)) is not None


AWKWARD_PATTERNS = {
    "a POSIX class": (r"([[:alpha:]]+)", "abc a]"),
    "a count with no minimum": (r"(a{,2})", "aaa{,2}"),
    "a count with a leading zero": (r"(a{02})", "aaa{02}"),
    "a count past Arrow's limit": (r"(a{1001})", "a" * 1002),
    "counts that multiply past it": (r"((?:a{100}){100})", "a" * 10_001),
    "a reference that looks like an octal escape": ("(a)" * 12 + r"\12", "a" * 13),
    "a loop on nothing": (r"(a*)*", "aa"),
    "a loop on an empty choice": (r"(|a)+", "aa"),
    "a space that only Python knows": (r"(\S+)$", "a\x1cb"),
    "a vertical tab": (r"(\S+)$", "a\vb"),
    "a letter that is not ASCII": (r"(\w+)", "Zoë"),
    "a dotless i": ("(?i)(ı)", "I"),
    "a byte from the command line that is not UTF-8": ("(a)\udcff?", "a"),
    "a look-ahead": (r"(\w)(?=!)", "ab!"),
    "a bracket inside a class": (r"([^](]+)", "ab(c"),
    "a comment": (r"(?#(a)(b)", "ab"),
    "the verbose flag": ("(?x) (a) # (b", "ab"),
    "a conditional": (r"(a)?(?(1)(b)|(c))", "ab"),
    "a possessive repeat": (r"(a++)", "aa"),
    "many groups": ("(a)" * 150, "a" * 150),
    "deep nesting": ("(" * 100 + "a" + ")" * 100, "a"),
    "nothing at all": ("", "a"),
}


@pytest.mark.parametrize(("pattern", "cell"), AWKWARD_PATTERNS.values(), ids=AWKWARD_PATTERNS)
def test_an_awkward_pattern_means_what_it_does_in_python(pattern, cell):
    assert derived(pattern, [cell]) == [by_python(pattern, cell)]


@pytest.mark.parametrize("pattern", [r"(a)(b)", r"(a)(?=b)"])
def test_a_column_with_no_rows(pattern):
    assert derived(pattern, []) == []


def test_a_failure_inside_the_matcher_is_a_clear_error():
    class FailingPattern:
        pattern = r"(?:(a)|b)*+"

        def search(self, text):
            raise SystemError("The span of capturing group is wrong")

    with pytest.raises(AuditError, match="cannot run the --derive pattern"):
        derive(lambda: pa.array(["abb"]), FailingPattern())


ATOMS = ["a", "b", "A", "1", ".", r"\w", r"\d", r"\s", r"\S", r"\.", "[ab]", "[^a]", r"[\d-]", "]", "}"]
ANCHORS = ["^", "$", r"\b", r"\B", r"\A"]
REPEATS = ["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,}"]


def random_pattern(rng, depth):
    parts = []
    for _ in range(rng.randint(0, 3)):
        roll = rng.random()
        if roll < 0.1:
            parts.append(rng.choice(ANCHORS))
        elif roll < 0.25:
            parts.append("|")
        elif roll < 0.6 and depth:
            opening = rng.choice(["(", "(", "(?:"])
            parts.append(f"{opening}{random_pattern(rng, depth - 1)}){rng.choice(REPEATS)}")
        else:
            parts.append(rng.choice(ATOMS) + rng.choice(REPEATS))
    return "".join(parts)


@pytest.mark.parametrize("seed", range(5))
def test_random_patterns_mean_what_they_do_in_python(seed):
    rng = random.Random(seed)
    cells = ["".join(rng.choices("aabbA1.- \n", k=rng.randint(0, 6))).strip() for _ in range(40)]
    for _ in range(100):
        pattern = rng.choice(["", "", "(?i)"]) + random_pattern(rng, depth=2)
        assert derived(pattern, cells) == [by_python(pattern, cell) for cell in cells], pattern
