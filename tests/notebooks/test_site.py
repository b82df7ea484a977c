"""The stored notebooks as the linked pages of `make site`."""

import re

import pytest

from tests.lab import chromium
from tests.notebooks.support import NOTEBOOKS
from tests.support import ROOT, dead_links, python

pytestmark = pytest.mark.slow

# The links, code and pictures that pass the screen's edge, and that no box lets one scroll to.
CUT_OFF = """[...document.querySelectorAll("nav a, pre span, img, td")].filter((element) => {
  for (let box = element.parentElement; box.tagName != "BODY"; box = box.parentElement) {
    const scrolls = getComputedStyle(box).overflowX == "auto";
    if (scrolls && box.scrollWidth > box.clientWidth) return false;
  }
  return element.getBoundingClientRect().right > 391;
}).map((element) => element.outerHTML.slice(0, 60))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    done = python(ROOT / "scripts/publishing/build_site.py", folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_site_links_only_to_itself(site):
    for name in ["index", *NOTEBOOKS]:
        html = (site / f"{name}.html").read_text("utf-8")
        assert all(source.startswith("data:") for source in re.findall(r'\bsrc="([^"]*)', html))
        links = set(re.findall(r'<a href="(?!#|https:)([^"]+)', html))
        assert links == {f"{other}.html" for other in ["index", *NOTEBOOKS]}
        assert "$" not in re.sub(r"(?s)<pre>.*?</pre>|\$[0-9]", "", html.split("</head>")[1])
        assert name not in re.search("<title>(.*)</title>", html)[1]
    assert dead_links(site) == []
    playground = (site / "05_grandma.html").read_text("utf-8").partition("The playground")[2]
    assert "<svg" in playground.partition("what the comma means")[0]


def test_the_site_fits_a_phone(site):
    with chromium() as browser:
        phone = browser.new_page(viewport={"width": 390, "height": 800})
        for path in site.glob("*.html"):
            phone.goto(path.as_uri())
            assert phone.evaluate("document.documentElement.scrollWidth") <= 390, path.name
            assert phone.evaluate(CUT_OFF) == [], path.name
