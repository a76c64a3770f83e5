"""The Dask path, on a real cluster of two workers on loopback."""

import os
import signal
import subprocess
import sys
import time
from contextlib import chdir, suppress
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal
from sklearn.exceptions import NotFittedError

from spherecover import CMLClassifier, CoverClassifier, InputError, load
from spherecover.cli import main
from spherecover.distributed import (
    fitting,
    label_folder,
    label_frame,
    local_cluster,
    partitions,
    predict_folder,
    predict_frame,
)
from spherecover.learning.vote import as_targets, fit_on_units, normal_equations
from spherecover.tables import writer

pytestmark = pytest.mark.usefixtures("client", "in_empty_folder")

ADDED = ["predicted", "confidence", "status"]


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as client:
        yield client


@pytest.fixture
def in_empty_folder(tmp_path):
    with chdir(tmp_path):
        yield


@pytest.fixture
def run(capsys, client):
    """Run a command on the cluster, and return its exit status and its messages."""

    def run(*arguments, on=("--scheduler", client.scheduler.address)):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments), *on])
        return stop.value.code, capsys.readouterr().err

    return run


def blobs(n_rows=600, n_labels=60):
    """Three classes that overlap a little, with an id, and the true labels."""
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=n_rows)
    truth = pl.Series(["ant", "bee", "cow"]).gather(codes)
    table = pl.DataFrame(rng.normal(size=(n_rows, 3)) + 3 * np.eye(3)[codes], ["a", "b", "c"])
    kind = truth.set(pl.Series(rng.permutation(n_rows) >= n_labels), None)
    return table.with_columns(id=np.arange(n_rows), kind=kind), truth


def save(table, files=4, folder="in"):
    Path(folder).mkdir(parents=True)
    for number, piece in enumerate(table.iter_slices(-(-len(table) // files))):
        piece.write_parquet(f"{folder}/{number:02}.parquet")


def read(folder="out"):
    return pl.concat(map(pl.read_parquet, sorted(Path(folder).rglob("*.parquet"))))


def files():
    return sorted(map(str, Path().rglob("*")))


def test_the_cluster_listens_on_loopback_only(client):
    nannies = [worker.pid for worker in client.cluster.workers.values()]
    sockets = [s for pid in (os.getpid(), *nannies) for s in psutil.Process(pid).net_connections()]
    listening = [s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN]
    assert len(listening) >= 5
    assert set(listening) == {"127.0.0.1"}


def test_the_workers_limit_of_one_thread_is_not_the_callers(client):
    assert set(client.run(pl.thread_pool_size).values()) == {1}
    assert "POLARS_MAX_THREADS" not in os.environ


@pytest.mark.parametrize("n_labels", [90, 5000])
def test_labels_are_the_models_own_and_as_good_as_a_local_fit(monkeypatch, n_labels):
    monkeypatch.setattr(fitting, "SAMPLE_ROWS", 2000)
    table, truth = blobs(10_000, n_labels)
    save(table)
    model = CoverClassifier()
    tally, _ = label_folder(model, "in", "kind", "out")

    out, blank = read(), table["kind"].is_null().to_numpy()
    assert_frame_equal(out.drop(ADDED), table)
    assert tally.statuses == dict(out["status"].value_counts().iter_rows())
    decisions = model.decide(table.filter(blank))
    assert out.filter(blank)["predicted"].to_list() == model.predict(table)[blank].tolist()
    assert out.filter(blank)["status"].to_list() == decisions.status.tolist()
    np.testing.assert_allclose(out.filter(blank)["confidence"], decisions.confidence, atol=1e-4)
    given = out.filter(~blank)
    assert given.select(ADDED).rows() == [(kind, 1, "given") for kind in given["kind"]]

    local = CoverClassifier().fit(table.drop("kind"), table["kind"]).transduction_
    ours, theirs = ((truth == y).filter(blank).mean() for y in (out["predicted"], pl.Series(local)))
    assert ours > max(theirs - 0.005, 0.9)
    assert model.schema_.columns[3].kind == "id"
    with pytest.raises(NotFittedError):
        _ = model.transduction_


def test_the_vote_is_fitted_to_every_labelled_row_however_they_are_cut(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_ROWS", 300)
    table, _ = blobs(3000, 2500)
    models = CoverClassifier(), CoverClassifier()
    for model, count in zip(models, (1, 5), strict=True):
        label_frame(model, dd.from_pandas(table.to_pandas(), npartitions=count), "kind")

    labeled, (one, five) = table.drop_nulls(), (model._model.network.vote for model in models)
    targets = as_targets(np.unique(labeled["kind"], return_inverse=True)[1], 3)
    equations = normal_equations(one.units, one.bandwidth, models[0].embed(labeled), targets)
    expected, _ = fit_on_units(one.units, one.bandwidth, equations, one.penalty)
    np.testing.assert_array_equal(one.units, five.units)
    for vote in (one, five):
        np.testing.assert_allclose(vote.weights, expected.weights, atol=1e-3)


def test_a_class_that_lives_in_one_partition_survives(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_ROWS", 100)
    table, _ = blobs(4000, 4000)
    rare = table[:6].with_columns(pl.col("a") / 9 - 12, kind=pl.Series(["emu"] * 3 + [None] * 3))
    save(pl.concat([table, rare.with_columns(b=0.0, c=0.0)]), files=8)
    label_folder(CoverClassifier(), "in", "kind", "out")
    assert read()["predicted"][-6:].to_list() == ["emu"] * 6


def test_a_worker_killed_while_it_writes_loses_no_row_and_repeats_none(client):
    table, _ = blobs()
    save(table, files=30)
    witness = Path("killed").absolute()

    def doom():
        write, writes = writer.write_parquet, iter([1])

        def write_or_die(frames, header, file):
            if next(writes, None) is None:
                file.write(b"PAR1")
                witness.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            write(frames, header, file)

        writer.write_parquet = write_or_die

    client.run(doom, workers=list(client.nthreads())[:1])
    tally, _ = label_folder(CoverClassifier(), "in", "kind", "out")
    client.wait_for_workers(2)

    assert witness.exists()
    assert {f.name for f in Path("out").iterdir()} == {f.name for f in Path("in").iterdir()}
    assert_frame_equal(read().drop(ADDED), table)
    assert tally.statuses.total() == len(table)


@pytest.mark.parametrize("sampled", [5, 1000])
def test_a_failed_run_names_the_cell_and_leaves_nothing(monkeypatch, run, sampled):
    monkeypatch.setattr(fitting, "SAMPLE_ROWS", sampled)
    table, _ = blobs()
    save(table.with_columns(a=table["a"].scatter(590, np.inf)))
    before = files()
    status, message = run("label", "in", "--target", "kind", "-o", "out", "--save", "model.npz")
    assert status == 1
    assert "In 03.parquet: Row 142, column 'a'" in message
    assert files() == before


@pytest.mark.skipif(os.name != "posix", reason="signals a process group, as a terminal does")
@pytest.mark.parametrize("moment", ["starting", "writing"])
def test_ctrl_c_stops_the_command_quietly_and_leaves_nothing(moment):
    table, _ = blobs(3000)
    save(table, files=300)
    CoverClassifier().fit(table[:, :3], table["kind"]).save("model.npz")
    before = files()
    command = [sys.executable, "-m", "spherecover", "predict", "model.npz", "in", "-o", "out"]
    command += ["--workers", "2"]
    with psutil.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        ready = {
            # The resource tracker, the fork server and two workers. An import may start one more.
            "starting": lambda: len(process.children(recursive=True)) >= 4,
            "writing": lambda: any(Path().glob(".out*/*.parquet")),
        }[moment]
        while not ready():
            assert process.poll() is None
            time.sleep(0.01)
        helpers = process.children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        _, messages = process.communicate(timeout=60)  # until no worker holds the pipe either
    assert (process.returncode, messages) == (128 + signal.SIGINT, b"")
    assert files() == before
    assert len(helpers) >= 2
    assert not any(map(is_alive, helpers))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE and process.num_fds() > 0


def test_a_panic_in_polars_is_an_error_and_no_hang():
    def panic():
        with partitions.naming("a.parquet"):
            raise pl.exceptions.PanicException("unaligned")

    with pytest.raises(InputError, match=r"Cannot read a\.parquet: unaligned"):
        dask.delayed(panic)().compute()


def test_the_commands_agree_with_those_on_one_file(run):
    table, _ = blobs()
    kind = table["kind"].fill_null("?").scatter([0, 300, 301], ["Ant ", "BEE", ""])
    table = table.with_columns(kind=kind, status=pl.lit("mine"))
    save(table)
    Path("in/_SUCCESS").touch()
    table.write_parquet("in.parquet")
    options = "--target", "kind", "--ignore", "c", "--min-confidence", 0.9
    _, local = run("label", "in.parquet", "-o", "one.parquet", "--save", "one.npz", *options, on=())
    status, summary = run("label", "in", "-o", "out", "--save", "model.npz", *options)

    assert status == 0
    assert summary.split("Wrote")[0].splitlines()[1:] == local.split("Wrote")[0].splitlines()[1:]
    assert "Read the label 'BEE' as 'bee'" in summary
    one, out = pl.read_parquet("one.parquet"), read()
    assert one.schema == out.schema
    assert_frame_equal(*(each.filter(status_2="given") for each in (one, out)))
    assert f"Left {out['predicted_2'].null_count()} rows blank" in summary
    np.testing.assert_array_equal(*(load(f).predict_proba(table) for f in ("one.npz", "model.npz")))

    run("predict", "model.npz", "in.parquet", "-o", "one.parquet", on=())
    assert run("predict", "model.npz", "in", "-o", "new", on=("--workers", "1"))[0] == 0
    assert_frame_equal(read("new"), pl.read_parquet("one.parquet"))


def test_large_files_are_cut_and_folders_give_columns(monkeypatch):
    monkeypatch.setattr(partitions, "PARTITION_BYTES", 20_000)
    table, _ = blobs()
    table.write_parquet("in[1]", partition_by="kind")
    model = CoverClassifier()
    tally, _ = label_folder(model, "in[1]", "kind", "out")

    assert len(list(Path("out").rglob("*.parquet"))) > len(list(Path("in[1]").rglob("*.parquet")))
    assert tally.statuses["given"] == 60
    assert_frame_equal(read().sort("id").drop(ADDED), table)


def test_a_folder_saved_by_pandas_keeps_its_whole_number_classes():
    table, _ = blobs(200, 200)
    frame = table.to_pandas().assign(kind=lambda f: f["kind"].map({"ant": 1, "bee": 2, "cow": 10}))
    frame.iloc[:100].to_parquet("full", partition_cols=["kind"])  # the folders alone hold kind
    Path("in").mkdir()
    frame[:100].to_parquet("in/ints.parquet")
    frame[100:].assign(kind=frame["kind"].where(frame["id"] < 150)).to_parquet("in/floats.parquet")
    frame[100:].assign(kind=None).to_parquet("in/blank.parquet")
    frame[:0].to_parquet("in/empty.parquet")
    model = CoverClassifier()

    assert label_folder(model, "in", "kind", "out")[0].statuses["given"] == 150
    assert model.classes_.tolist() == [1, 2, 10]
    assert pl.read_parquet("out/floats.parquet")["predicted"].dtype == pl.Int64
    assert label_folder(model, "full", "kind", "again")[0].statuses == {"given": 100}
    assert read("again").columns == ["a", "b", "c", "id", *ADDED]


@pytest.mark.parametrize(
    ("classes", "dtype"),
    [(["x", "y", "z"], "category"), ([7, 8, 9], "Int64"), ([True, False, True], "boolean")],
)
def test_a_frame_keeps_its_index_and_its_type_of_label(classes, dtype):
    frame = blobs()[0].to_pandas().set_index("id")
    frame["kind"] = frame["kind"].map(dict(zip(["ant", "bee", "cow"], classes, strict=True)))
    frame = frame.astype({"kind": dtype})
    spread = dd.from_pandas(frame, npartitions=4)
    spread, frame = spread.query("id >= 200"), frame[200:]  # an empty partition
    model = CoverClassifier()
    lazy = label_frame(model, spread, "kind", min_confidence=0.9)

    out = lazy.compute()
    assert out.dtypes[ADDED].to_dict() == lazy.dtypes[ADDED].to_dict()
    pd.testing.assert_frame_equal(out.drop(columns=ADDED), spread.compute())
    given, withheld = frame["kind"].notna(), out["predicted"].isna()
    assert out["predicted"][given].tolist() == frame["kind"][given].tolist()
    assert withheld.any()
    assert withheld.tolist() == (out["confidence"] < 0.9).tolist()
    assert set(map(type, out["predicted"].dropna().tolist())) == {type(classes[0])}
    new = predict_frame(model, spread.drop(columns="kind"))["predicted"].compute()
    assert new.tolist() == model.predict(frame).tolist()


def test_the_papers_classifiers_predict_on_a_cluster_but_do_not_fit_there():
    table, _ = blobs()
    save(table)
    model = CMLClassifier().fit(table.drop("kind"), table["kind"])
    predict_folder(model, "in", "out")
    assert read()["predicted"].to_list() == model.predict(table).tolist()
    with pytest.raises(InputError, match="Only CoverClassifier"):
        label_folder(model, "in", "kind", "other")


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (["NA"] * 150 + ["EU"] * 300 + [None] * 150, "--unlabeled NA"),
        ([0] * 150 + [1] * 150 + [-1] * 300, "--unlabeled -1"),
        (np.arange(600) / 7, "continuous"),
        ([None] * 600, "No row has a label"),
        ([[1.0]] * 600, "holds lists"),
    ],
)
def test_labels_are_judged_over_all_partitions_together(labels, words):
    save(blobs()[0].with_columns(kind=pl.Series(labels)))
    with pytest.raises(InputError, match=words):
        label_folder(CoverClassifier(), "in", "kind", "out")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("in", "Name it with -o"),
        ("in -o in", "part of the table"),
        ("in -o in/out", "part of the table"),
        ("in -o other", "exists already"),
        ("in -o out.csv", "a folder of Parquet files"),
        ("in -o no/out", "Cannot write"),
        ("in -o out --save in/model.npz", "Save the model elsewhere"),
        ("in -o out --method hbcml", "--method hbcml works on a single file"),
        ("in -o out --report report.html", "--report works on a single file"),
        ("in -o out --workers 2", "Give one"),
        ("in -o out --target knid", "Did you mean 'kind'?"),
        ("in/00.parquet -o out", "take a folder"),
        ("other -o out", "Cannot read notes.csv"),
        ("empty -o out", "holds no rows"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(run, arguments, words):
    for folder in ("in", "other"):
        save(blobs()[0], folder=folder)
    Path("other/notes.csv").write_text("a,b,c,kind\n1,2,3,ant\n")
    Path("empty").mkdir()
    before = files()
    status, message = run("label", "--target", "kind", *arguments.split())
    assert status == 1
    assert words in message
    assert files() == before
