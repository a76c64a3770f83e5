import base64
import os
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from scipy import sparse
from sklearn.datasets import make_blobs

from spherecover import CMLClassifier, CoverClassifier, read_table, suggest, summarize
from spherecover.cli import main
from spherecover.report import write_report

HOSTILE = ["<script>document.title=1</script>", '"><img src=x.png>', "$^$ 企鹅 \x1b"]


def open_in_chromium(playwright):
    """Take the system's Chromium if there is one, and otherwise Playwright's."""
    path = shutil.which("chromium") or shutil.which(playwright.chromium.executable_path)
    if path is None and os.environ.get("CI") != "true":
        pytest.skip("Chromium is not installed")
    return playwright.chromium.launch(
        executable_path=path,
        chromium_sandbox=os.geteuid() != 0,
        args=["--disable-background-networking"],
    )


def test_it_renders_offline_and_shows_hostile_labels_as_text(tmp_path):
    X, y = make_blobs(150, centers=8 * np.eye(3), random_state=0)
    labels = [HOSTILE[code] if row < 60 else None for row, code in enumerate(y)]
    labels[y.argmax()] = HOSTILE[0]
    data, report = tmp_path / "data.csv", tmp_path / "report.html"
    pl.DataFrame(X, ["a", "b", "<b>c"]).with_columns(kind=pl.Series(labels)).write_csv(data)
    with pytest.raises(SystemExit, match="0"):
        main(["label", str(data), "--target", "kind", "--report", str(report)])

    requests, complaints = [], []
    with sync_playwright() as playwright:
        page = open_in_chromium(playwright).new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(report.as_uri())
        assert page.title() == "kind in data.csv"
        assert page.locator("script, b").count() == 0
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4
        suspect = page.locator("#suspects tbody tr").first.locator("th, td").all_inner_texts()
        asked = page.locator("#next tbody th").all_inner_texts()
        headline = page.locator(".lead strong").inner_text()
        picture = page.locator("#map img").first.get_attribute("src")
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert complaints == []

    table = read_table(data, "kind")
    assert suspect[:3] == [str(y.argmax() + 2), HOSTILE[0], r"$^$ 企鹅 \x1b"]
    assert asked == [str(row + 2) for row in suggest(*table, 10)]
    assert headline == f"{summarize(CoverClassifier().fit(*table)).accuracy.value:.0%}"
    drawn = set(ElementTree.fromstring(base64.b64decode(picture.split(",")[1])).itertext())
    assert {*HOSTILE[:2], r"$^$ 企鹅 \x1b"} <= drawn


def test_a_large_table_makes_a_small_page(tmp_path):
    X, y = make_blobs(100_000, 4, centers=40, random_state=0)
    model = CMLClassifier().fit(X, np.where(np.arange(len(y)) < 1500, y, np.nan))
    write_report(model, X, tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 2_000_000


@pytest.mark.parametrize(
    ("X", "y", "sections"),
    [
        ([[1.0]], ["a"], "map suspects"),
        (np.ones((4, 2)), ["a", "b", None, None], "map suspects next"),
        (sparse.csr_array(np.eye(6)), [0, 0, 0, 1, 1, 1], "map accuracy suspects"),
    ],
)
def test_tiny_tables_get_the_sections_that_they_can_fill(X, y, sections, tmp_path):
    write_report(CoverClassifier().fit(X, y), X, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'<section id="(\w+)"', page) == sections.split()
    assert 'class="warning"' in page
