"""Where `queries/` and `ontologies/` are: inside the package once built, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE if (_PACKAGE / "queries").is_dir() else _PACKAGE.parent

QUERIES = _ROOT / "queries"
ONTOLOGIES = _ROOT / "ontologies"
