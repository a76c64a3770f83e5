"""The guides' commands and code are run as they stand, and must print what the guides show."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from openpyxl import load_workbook

ROOT = Path(__file__).parents[1]


def wording(line):
    """Figures differ a little between processors and library versions."""
    return re.sub(r"\d+", "0", line).strip()


@pytest.fixture
def follow(tmp_path, monkeypatch, capfd):
    """Run a guide's blocks in order, beside a copy of the examples. Return its Python names."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def follow(name):
        guide = (ROOT / "docs" / "guides" / name).read_text(encoding="utf-8")
        names, printed = {}, []
        for language, block in re.findall(r"^```(\w*)\n(.*?)^```", guide, re.M | re.S):
            if language == "text":
                for line in block.splitlines():
                    assert wording(line) in printed
                continue
            if language == "sh":
                subprocess.run(["sh", "-e", "-c", block], check=True)
            else:
                exec(block, names)
            printed = [wording(line) for line in "\n".join(capfd.readouterr()).splitlines()]
        return names

    return follow


def test_a_spreadsheet_gets_its_labels_and_a_report(follow):
    follow("spreadsheet.md")
    species = Path("examples/survey-species.txt").read_text(encoding="utf-8").split()
    header, *rows = load_workbook("labelled.xlsx").active.values
    *_, predicted, _, status = zip(*rows, strict=True)
    assert header[-3:] == ("predicted", "confidence", "status")
    assert status.count("given") == 30
    assert np.mean(np.array(predicted) == species) > 0.9
    assert (pl.read_csv("new-labelled.csv")["predicted"] == pl.Series(species)).mean() > 0.95
    assert "Species in survey.xlsx" in Path("report.html").read_text(encoding="utf-8")


def test_embeddings_become_a_saved_model(follow):
    names = follow("embeddings.md")
    assert np.mean(names["model"].transduction_ == names["digits"]) > 0.95
    assert np.mean(names["label"] == names["new_digits"]) > 0.95
    assert pl.read_parquet("new-digits.parquet")["predicted"].to_list() == names["label"].tolist()
