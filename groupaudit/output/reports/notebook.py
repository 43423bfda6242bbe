"""Draw a page as a fragment of HTML, which leaves the notebook around it as it is."""

from groupaudit.output.reports.html import TEMPLATES
from groupaudit.output.reports.page import audit_page
from groupaudit.output.results.report import Report


def render(report: Report) -> str:
    return TEMPLATES.get_template("notebook.html").render(blocks=audit_page(report, "groupaudit", "html"))
