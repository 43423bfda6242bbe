"""The sources of close pairs: texts, pictures and places. `model/neighbours.py` says what each must give."""

from importlib.util import find_spec

from groupaudit.errors import AuditError


def require(module: str, option: str) -> None:
    """Refuse an option whose library is not installed."""
    if find_spec(module) is None:
        raise AuditError(f"{option} needs {module}, which is not installed", "Run: pip install 'groupaudit[near]'")
