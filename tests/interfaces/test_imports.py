"""No modules import each other in a circle, not even inside a function."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import groupaudit

PACKAGE = Path(groupaudit.__file__).parent


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


def imported_names(node):
    """Yield each `module.name` that is imported below a node, unless only a type checker sees it."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imported_names(child)


def require_no_circle(sources):
    """Raise CycleError, which names the modules, if some of these sources import each other."""
    imports = {}
    for module, source in sources.items():
        names = imported_names(ast.parse(source))
        imports[module] = {name if name in sources else name.rpartition(".")[0] for name in names}
    TopologicalSorter(imports).prepare()


def test_the_source_has_no_circle():
    sources = {name_of(path): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
    assert "groupaudit.commands.check" in sources
    require_no_circle(sources)


def test_a_circle_through_a_function_is_found():
    with pytest.raises(CycleError):
        require_no_circle({"p.a": "from p.b import thing", "p.b": "def late():\n    from p import a"})
