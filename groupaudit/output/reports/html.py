"""Draw a page as one file that needs no network and no script. All markup is in `templates/`."""

from base64 import b64encode
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined

from groupaudit.output.document import Grid, Span, visible
from groupaudit.output.reports.page import page
from groupaudit.output.result import Result


def render(result: Result) -> str:
    """Fill a whole file, whose security policy admits only its own style sheet and pictures."""
    style_digest = b64encode(sha256(TEMPLATES.get_template("page.css").render().encode()).digest()).decode()
    return TEMPLATES.get_template("page.html").render(blocks=list(page(result, "html")), style_digest=style_digest)


def _largest_share(table: Grid) -> float:
    """Give the length of the table's longest bar, which fills its cell."""
    return max(cell.share for row in table.rows for cell in row if isinstance(cell, Span))


def _made_visible(value: object) -> object:
    """Spell out the control characters in every text that a template prints. Markup from a macro is left alone."""
    if isinstance(value, str) and not hasattr(value, "__html__"):
        return visible(value)
    return value


TEMPLATES = Environment(
    loader=PackageLoader("groupaudit.output.reports"),
    autoescape=True,
    finalize=_made_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["largest_share"] = _largest_share
