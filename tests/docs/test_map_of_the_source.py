"""docs/development.md names every file of the source, or its folder, and no file that is gone."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "development.md").read_text(encoding="utf-8").partition("## Adding to it")[0]
NAMED = set(re.findall(r"`([\w/]+(?:\.py|/))`", GUIDE))
MODULES = [path.relative_to(ROOT).as_posix() for path in ROOT.glob("groupaudit/*/**/[a-z]*.py")]


def test_the_guide_leads_to_every_module():
    def is_named(module):
        folder = module.rpartition("/")[0] + "/"
        return any(place.endswith(f"/{name}") for place in (module, folder) for name in NAMED)

    assert [module for module in MODULES if not is_named(module)] == []


def test_every_path_in_the_guide_exists():
    paths = [*ROOT.iterdir(), *ROOT.glob("groupaudit/**/*"), *ROOT.glob("tests/*.py")]
    places = [path.as_posix() + "/" * path.is_dir() for path in paths]
    assert [name for name in NAMED if not any(place.endswith(f"/{name}") for place in places)] == []
