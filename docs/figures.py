"""Draw the pictures in images/: ``python docs/figures.py``. That of the report needs Chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
from playwright.sync_api import sync_playwright

from spherecover import CMLClassifier, CoverClassifier, HBCMLClassifier, plot, read_table
from spherecover.report import write_report

IMAGES = Path(__file__).parent / "images"
PENGUINS = Path(__file__).parents[1] / "examples" / "penguins.csv"


def panels(titles, width, height):
    figure, axes = plt.subplots(1, len(titles), figsize=(width, height), layout="constrained")
    for ax, title in zip(axes, titles, strict=True):
        ax.set(title=title, aspect="equal")
    return figure, axes


def two_spirals(rows):
    """Rows on each of two arms, their labels, and how far each has turned."""
    turn = np.linspace(0.5 * np.pi, 4 * np.pi, rows)
    arm = np.column_stack([np.cos(turn), np.sin(turn)]) * turn[:, None]
    return np.vstack([arm, -arm]), np.repeat(["a", "b"], rows), np.tile(turn, 2)


def spirals():
    X, y, _ = two_spirals(70)
    figure, axes = panels(["sphere_radius=1.1", "sphere_radius=10"], 10, 5.2)
    for ax, sphere_radius in zip(axes, (1.1, 10), strict=True):
        ax.set(xlim=(-16, 16), ylim=(-16, 16))
        plot.covers(CMLClassifier(scale=False, sphere_radius=sphere_radius).fit(X, y), X, ax=ax)
    return figure


def chains():
    X, y, turn = two_spirals(50)
    y = np.where(turn < 1.8 * np.pi, y, None)
    figure, axes = panels(["CML: the nearest cover", "HB-CML: chains"], 10, 5.2)
    for ax, classifier in zip(axes, (CMLClassifier, HBCMLClassifier), strict=True):
        model = classifier(scale=False).fit(X, y)
        plot.chains(model, X, ax=ax)
        plot.covers(model, X, ax=ax)
    return figure


def figure_1():
    given, bridge = [[0, 4], [4, 0]], [[0, 3], [0, 2], [0, -1]]
    cases = {
        "HB-CML, the row alone": (HBCMLClassifier, []),
        "HB-CML, three more rows": (HBCMLClassifier, bridge),
        "CML, three more rows": (CMLClassifier, bridge),
    }
    figure, axes = panels(cases, 10, 4.8)
    for ax, (classifier, more) in zip(axes, cases.values(), strict=True):
        X = [*given, [2, -6], *more]
        model = classifier(scale=False).fit(X, ["circle", "triangle", *[None] * (len(X) - 2)])
        ax.set(xlim=(-4.5, 8.5), ylim=(-7, 10))
        plot.chains(model, X, ax=ax)
        plot.covers(model, X, ax=ax)
    return figure


def photograph_report(path):
    """The penguins' report, down to the end of its maps."""
    X, y = read_table(PENGUINS, "species")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        write_report(CoverClassifier().fit(X, y), X, report, title="species in penguins.csv")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 1020}, offline=True)
        page.goto(report.as_uri())
        page.screenshot(path=path)


if __name__ == "__main__":
    for draw in (spirals, chains, figure_1):
        name = draw.__name__.replace("_", "-")
        draw().savefig(IMAGES / f"{name}.png", dpi=110)
    photograph_report(IMAGES / "report.png")
