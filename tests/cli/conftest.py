import csv
import io
from pathlib import Path
from typing import NamedTuple

import pytest

from spherecover.cli import main

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def column(self, name, separator=","):
        assert self.status == 0, self.err
        rows = csv.DictReader(io.StringIO(self.out, newline=""), delimiter=separator)
        return [row[name] for row in rows]

    def refused(self, *words):
        assert self.status == 1, self.err
        assert self.out == ""
        assert all(word in self.err for word in words), self.err


@pytest.fixture
def run(capsysbinary, tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return Result(stop.value.code, out.decode(errors="replace"), err.decode())

    return run


@pytest.fixture
def label(run):
    """Save bytes or text as a file, and label it."""

    def label(content, *options, name="data.csv", target="kind"):
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return run("label", name, "--target", target, "--method", "hbcml", *options)

    return label


@pytest.fixture
def penguins():
    """The text of the example table, in which most species are blank."""
    return PENGUINS.read_text(encoding="utf-8")
