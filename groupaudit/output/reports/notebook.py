"""Draw a page as a fragment of HTML, which leaves the notebook around it as it is."""

from groupaudit.output.report import Report
from groupaudit.output.reports.html import fill
from groupaudit.output.reports.page import audit_page


def render(report: Report) -> str:
    return fill("notebook.html", blocks=filter(None, audit_page(report, "groupaudit", "html")))
