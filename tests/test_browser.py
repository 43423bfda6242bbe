"""The HTML report in a real browser."""

import csv
import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import groupaudit

BROWSER = next(filter(None, map(shutil.which, ["chromium", "google-chrome", "chromium-browser"])), None)
pytestmark = pytest.mark.skipif(not BROWSER and not os.environ.get("CI"), reason="Chromium is not on PATH")

HOSTILE = "<img src=x onerror=f()>"
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
# The report runs no script, so a page around it does the measuring.
MEASURE = """
const measure = ({contentWindow: view, contentDocument: page}) => {
  const all = selector => [...page.querySelectorAll(selector)];
  const looks = each => {
    const style = view.getComputedStyle(each);
    return [...style].map(name => style.getPropertyValue(name)).join();
  };
  const outside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;
  return {
    text: page.body.innerText,
    overflows: page.documentElement.scrollWidth > view.innerWidth,
    paint: all("header").map(view.getComputedStyle).flatMap(style => [style.color, style.backgroundColor]),
    active: all("img, script, link, a, iframe, object").length,
    injected: Boolean(view.ran) || all("[style]").some(each => view.getComputedStyle(each).display == "none"),
    matrices: all(".matrix").map(table => [...table.rows].map(row => [...row.cells].map(cell => cell.innerText))),
    bars: all(".bars")[0] && [...all(".bars")[0].querySelectorAll("td:nth-child(2) rect")].map(
      bar => bar.getBoundingClientRect().width),
    leaks: all(".block .leaks").length,
    clipped: all(".block text").some(
      text => outside(text.getBoundingClientRect(), text.ownerSVGElement.getBoundingClientRect())),
    host: all("#host *").map(looks),
  };
};
onload = () => {
  const frames = [...document.querySelectorAll("iframe")].map(frame => [frame.name, measure(frame)]);
  document.body.innerText = JSON.stringify(Object.fromEntries(frames));
};
"""
HOST = """<!doctype html><div id="host" style="display: flow-root"><h1>a</h1><header class="error">b</header>
<p class="card note">c <code>d</code></p><table class="bars"><tr><td class="badge">e</td></tr></table></div>"""


def audit(folder: Path, rows: list[list[object]], **options):
    with open(folder / "m.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return groupaudit.check(folder / "m.csv", config=False, **options)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """Each page's measurements, from one start of the browser."""
    assert BROWSER, "CI must have Chromium on PATH"
    folder = tmp_path_factory.mktemp("browser")
    rows = [["speaker", "device", "split"], *[[HOSTILE, "X", "train"]] * 3, ["B", "Y" * 200, "train"]]
    rows += [[HOSTILE, "Y" * 200, "test"], ["B", "Z", "test"]]
    leaky = audit(folder, rows)
    folds = audit(folder, [["speaker", "fold", "label"], *([n % 7, n % 40, n % 11] for n in range(400))])
    tampered = '<p style="display: none">a</p><script>ran = true</script></main>'
    pages = {
        "light": (leaky.render("html"), 1100, "light"),
        "dark": (leaky.render("html"), 1100, "dark"),
        "narrow": (leaky.render("html"), 320, "light"),
        "folds": (folds.render("html"), 320, "light"),
        "tampered": (leaky.render("html").replace("</main>", tampered), 1100, "light"),
        "notebook": (HOST + leaky._repr_html_(), 800, "light"),
        "empty notebook": (HOST, 800, "light"),
    }
    frames = "".join(
        f'<iframe name="{name}" width="{width}" style="color-scheme: {scheme}" srcdoc="{html.escape(page)}"></iframe>'
        for name, (page, width, scheme) in pages.items()
    )
    (folder / "frames.html").write_text(f'<meta charset="utf-8"><script>{MEASURE}</script>{frames}', encoding="utf-8")
    command = [BROWSER, *FLAGS, "--hide-scrollbars", f"--user-data-dir={folder / 'profile'}", "--dump-dom"]
    done = subprocess.run([*command, (folder / "frames.html").as_uri()], capture_output=True, timeout=90)
    found = re.search(r"<body>(\{.*\})</body>", done.stdout.decode(), re.DOTALL)
    assert found, done.stderr.decode()
    return json.loads(html.unescape(found[1]))


def brightness(colour: str) -> float:
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 765


def test_markup_in_the_data_is_shown_as_text(seen):
    assert "groupaudit: FAILED" in seen["light"]["text"]
    assert HOSTILE in seen["light"]["text"]
    assert seen["light"]["active"] == 0


def test_the_policy_stops_any_other_script_or_style(seen):
    assert seen["tampered"]["active"] == 1
    assert not seen["tampered"]["injected"]


def test_it_follows_the_colour_scheme(seen):
    for name, wanted in {"light": [0, 1], "dark": [1, 0], "notebook": [0, 1]}.items():
        assert list(map(brightness, seen[name]["paint"][-2:])) == pytest.approx(wanted, abs=0.2), name


def test_the_charts_show_the_counts(seen):
    page = seen["light"]
    assert page["matrices"] == [
        [["", "train", "test"], ["train", "(2)", "2"], ["test", "2", "(2)"]],
        [["", "train", "test"], ["train", "(2)", "1"], ["test", "1", "(2)"]],
    ]
    assert page["bars"][0] == pytest.approx(2 * page["bars"][1], abs=1)
    assert page["bars"][1] > 10
    assert page["leaks"] == 3


@pytest.mark.parametrize("name", ["light", "narrow", "folds"])
def test_nothing_spills_off_the_page_or_the_drawing(seen, name):
    assert not seen[name]["overflows"]
    assert not seen[name]["clipped"]


def test_a_notebook_keeps_its_own_styles(seen):
    assert seen["notebook"]["host"] == seen["empty notebook"]["host"] != []
