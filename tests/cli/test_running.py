"""The commands as processes: start-up, signals, pipes and outputs that cannot be written."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from spherecover import HBCMLClassifier

TABLE = "x,kind\n1,a\n9,b\n2,\n"
posix = pytest.mark.skipif(os.name != "posix", reason="uses signals and devices")


def start(*arguments, **streams):
    command = [sys.executable, "-m", "spherecover", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, **streams)


def complaints(process):
    return [line for line in process.stderr if not line.startswith(b"Compiling")]


@pytest.fixture
def long_job(label):
    """The arguments of a prediction that writes many blocks."""
    label(TABLE, "--save", "model.npz", "--method", "cml")
    Path("new.csv").write_text("x\n" + "1.25000000000000\n" * 4_000_000)
    return "predict", "model.npz", "new.csv"


@pytest.mark.parametrize("command", [["evaluate"], ["explain", "--row", "2"]])
def test_a_label_that_the_terminal_cannot_show_is_escaped(command, tmp_path):
    table = tmp_path / "in.csv"
    table.write_text("x,kind\n1,Zoë\n2,Zoë\n8,猫\n9,猫\n", encoding="utf-8")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    process = start(*command, table, "--target", "kind", stdout=subprocess.PIPE, env=ascii_only)
    assert rb"Zo\xeb" in process.communicate()[0]
    assert process.returncode == 0


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "spherecover", "label", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "--target" in result.stdout
    assert "typer" in loaded
    assert loaded.isdisjoint({"numba", "sklearn", "polars", "numpy"})


@posix
@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("SIGINT", "out.csv"),
        ("SIGINT", "out.parquet"),
        ("SIGTERM", "out.parquet"),
        ("SIGKILL", "out.csv"),
    ],
)
def test_an_earlier_file_survives_a_signal_while_writing(long_job, name, output):
    Path(output).write_text("earlier")
    with start(*long_job, "-o", output) as process:
        while not any(path.stat().st_size for path in Path().glob(".out*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number := getattr(signal, name))
        assert complaints(process) == []
    assert process.returncode in (128 + number, -number)
    assert Path(output).read_text() == "earlier"
    assert name == "SIGKILL" or not list(Path().glob(".out*"))


@posix
def test_a_closed_pipe_ends_it_quietly(long_job):
    with start(*long_job, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"x,predicted,confidence,status\n"
        process.stdout.close()
        assert complaints(process) == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_full_disk(label, name):
    Path(name).symlink_to("/dev/full")
    label(TABLE, "-o", name, "--save", "model.npz").refused(name, "No space left")
    assert not Path("model.npz").exists()


@pytest.mark.parametrize("option", ["-o", "--save"])
def test_an_unwritable_output_is_found_before_fitting(label, monkeypatch, option):
    monkeypatch.setattr(HBCMLClassifier, "fit", lambda *_: pytest.fail("It fitted."))
    Path("folder.csv").mkdir()
    label(TABLE, option, "absent/out.csv").refused("Cannot write absent/out.csv")
    label(TABLE, option, "folder.csv").refused("Cannot write folder.csv")


def test_no_input_is_overwritten(run, label):
    Path("labels.csv").write_text("a\nb\na\n")
    label(TABLE, "-o", Path("data.csv").resolve()).refused("already uses")
    label(TABLE, "--labels", "labels.csv", "-o", "labels.csv").refused("already uses")
    label(TABLE, "-o", "same.csv", "--save", "same.csv").refused("already uses")
    run("predict", "model.npz", "data.csv", "-o", "data.csv").refused("already uses")
    assert Path("data.csv").read_text() == TABLE


def test_a_bad_model_file(run, label):
    label(TABLE, "--save", "model.npz")
    Path("cut.npz").write_bytes(Path("model.npz").read_bytes()[:-40])
    for name in ("cut.npz", "data.csv", "absent.npz"):
        run("predict", name, "data.csv").refused(name)


def test_version(run):
    assert run("--version").out.startswith("spherecover 0.")
