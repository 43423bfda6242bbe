"""The HTML report in a real browser."""

import csv
import html
import json
import os
import re
import shutil
import subprocess
from typing import NamedTuple

import pytest

import groupaudit

BROWSER = shutil.which("chromium") or shutil.which("google-chrome") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not BROWSER and not os.environ.get("CI"), reason="Chromium is not on PATH")

HOSTILE = "<img src=x onerror=f()>"
LONG_DEVICE = "Y" * 200
LEAKY = [
    ["speaker", "device", "split"],
    [HOSTILE, "X", "train"],
    [HOSTILE, "X", "train"],
    [HOSTILE, "X", "train"],
    ["B", LONG_DEVICE, "train"],
    [HOSTILE, LONG_DEVICE, "test"],
    ["B", "Z", "test"],
]
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--dump-dom",
]
if hasattr(os, "geteuid") and os.geteuid() == 0:
    FLAGS.append("--no-sandbox")

# The report runs no script, so a page around it does the measuring.
MEASURE = """
const measure = ({contentWindow: view, contentDocument: page}) => {
  const all = selector => [...page.querySelectorAll(selector)];
  const looks = element => {
    const style = view.getComputedStyle(element);
    return [...style].map(name => style.getPropertyValue(name)).join();
  };
  return {
    text: page.body.innerText,
    overflows: page.documentElement.scrollWidth > view.innerWidth,
    paint: all("header").map(view.getComputedStyle).flatMap(style => [style.color, style.backgroundColor]),
    active: all("img, script, link, a, iframe, object").length,
    injected: Boolean(view.ran) || all("[style]").some(node => view.getComputedStyle(node).display == "none"),
    matrices: all(".matrix").map(table => [...table.rows].map(row => [...row.cells].map(cell => cell.innerText))),
    bars: [...all("table:has(.bar)")[0]?.querySelectorAll("td:nth-child(2) rect") ?? []].map(
      bar => bar.getBoundingClientRect().width),
    leaks: all(".block .leak").length,
    clipped: all(".block :is(th, td)").some(cell => cell.scrollWidth > cell.clientWidth + 1),
    arcs_are_level: all(".arcs").map(arcs => {
      const [drawn, rows] = [arcs, arcs.nextElementSibling.tBodies[0]].map(part => part.getBoundingClientRect());
      return Math.abs(drawn.top - rows.top) < 1 && Math.abs(drawn.bottom - rows.bottom) < 1;
    }),
    host: all("#host *").map(looks),
  };
};
onload = () => {
  const frames = [...document.querySelectorAll("iframe")].map(frame => [frame.name, measure(frame)]);
  document.body.innerText = JSON.stringify(Object.fromEntries(frames));
};
"""
HOST = """<!doctype html><div id="host" style="display: flow-root"><h1>a</h1><header class="error">b</header>
<p class="soft">c <code>d</code></p><table class="block"><tr><td class="pill">e</td></tr></table></div>"""


class Frame(NamedTuple):
    page: str
    width: int = 1100
    colour_scheme: str = "light"


def audit(folder, rows):
    with open(folder / "m.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return groupaudit.check(folder / "m.csv", config=False)


def frames_to_measure(folder):
    leaky = audit(folder, LEAKY)
    folds = audit(folder, [["speaker", "fold", "label"], *([row % 7, row % 40, row % 11] for row in range(400))])
    page = leaky.render("html")
    injection = '<p style="display: none">a</p><script>ran = true</script>'
    return {
        "light": Frame(page),
        "dark": Frame(page, colour_scheme="dark"),
        "narrow": Frame(page, width=320),
        "folds": Frame(folds.render("html"), width=320),
        "tampered": Frame(page.replace("</main>", f"{injection}</main>")),
        "notebook": Frame(HOST + leaky._repr_html_(), width=800),
        "empty notebook": Frame(HOST, width=800),
    }


def iframe(name, frame):
    style = f"color-scheme: {frame.colour_scheme}"
    return f'<iframe name="{name}" width="{frame.width}" style="{style}" srcdoc="{html.escape(frame.page)}"></iframe>'


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """Measure every frame in one start of the browser, and return the measurements by the frame's name."""
    assert BROWSER, "CI must have Chromium on PATH"
    folder = tmp_path_factory.mktemp("browser")
    iframes = "".join(iframe(name, frame) for name, frame in frames_to_measure(folder).items())
    outer_page = folder / "frames.html"
    outer_page.write_text(f'<meta charset="utf-8"><script>{MEASURE}</script>{iframes}', encoding="utf-8")
    command = [BROWSER, *FLAGS, f"--user-data-dir={folder / 'profile'}", outer_page.as_uri()]
    done = subprocess.run(command, capture_output=True, timeout=90)
    found = re.search(r"<body>(?P<measurements>\{.*\})</body>", done.stdout.decode(), re.DOTALL)
    assert found, done.stderr.decode()
    return json.loads(html.unescape(found["measurements"]))


def brightness(colour):
    """Turn a CSS `rgb(...)` into a number from 0 for black to 1 for white."""
    red, green, blue, *_ = map(int, re.findall(r"\d+", colour))
    return (red + green + blue) / (3 * 255)


def test_markup_in_the_data_is_shown_as_text(seen):
    assert "groupaudit: FAILED" in seen["light"]["text"]
    assert HOSTILE in seen["light"]["text"]
    assert seen["light"]["active"] == 0


def test_the_policy_stops_any_other_script_or_style(seen):
    assert seen["tampered"]["active"] == 1
    assert not seen["tampered"]["injected"]


@pytest.mark.parametrize(("name", "ink", "paper"), [("light", 0, 1), ("dark", 1, 0), ("notebook", 0, 1)])
def test_it_follows_the_colour_scheme(seen, name, ink, paper):
    *_, text_colour, background = seen[name]["paint"]
    assert brightness(text_colour) == pytest.approx(ink, abs=0.2)
    assert brightness(background) == pytest.approx(paper, abs=0.2)


def test_the_charts_show_the_counts(seen):
    page = seen["light"]
    assert page["matrices"] == [
        [["", "train", "test"], ["train", "(2)", "2"], ["test", "2", "(2)"]],
        [["", "train", "test"], ["train", "(2)", "1"], ["test", "1", "(2)"]],
    ]
    train_bar, test_bar = page["bars"]
    assert train_bar == pytest.approx(2 * test_bar, abs=1)
    assert test_bar > 10
    assert page["leaks"] == 3


@pytest.mark.parametrize("name", ["light", "narrow", "folds"])
def test_nothing_spills_off_the_page_or_the_drawing(seen, name):
    assert not seen[name]["overflows"]
    assert not seen[name]["clipped"]


@pytest.mark.parametrize("name", ["light", "narrow", "notebook"])
def test_arcs_end_at_the_lines_that_they_join(seen, name):
    assert seen[name]["arcs_are_level"] == [True]


def test_a_notebook_keeps_its_own_styles(seen):
    assert seen["notebook"]["host"] == seen["empty notebook"]["host"] != []
