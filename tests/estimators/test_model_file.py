import io
import json
import pickle
import zipfile

import numpy as np
import polars as pl
import pytest
from numpy.lib import format as npy
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError

from spherecover import CMLClassifier, CoverClassifier, InputError, load
from spherecover.estimators.answers import Decisions

from estimators.common import assert_same_decisions, blobs, each_estimator, parcels
from estimators.write_version_1 import FOLDER, MODELS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


def saved_members(model, path):
    model.fit(*parcels()).save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_members(path, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def as_npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@each_estimator
@pytest.mark.parametrize("table", [blobs, parcels])
@pytest.mark.parametrize("scale", [True, False, "unit"])
def test_save_and_load_keep_every_answer(make, table, scale, path):
    model, new = make(scale=scale).fit(*table()), table(seed=1)[0]
    model.save(path)
    loaded = load(path)
    assert repr(loaded) == repr(model)
    assert_same_decisions(loaded.decide(new), model.decide(new), 0)
    assert_array_equal(loaded.predict_proba(new), model.predict_proba(new))
    for ours, theirs in zip(loaded.explain(new[:5]), model.explain(new[:5]), strict=True):
        assert ours._replace(parts=()) == theirs._replace(parts=())
        assert [part[:3] for part in ours.parts] == [part[:3] for part in theirs.parts]
    for ours, theirs in zip(loaded.covers_, model.covers_, strict=True):
        assert_array_equal(ours, theirs, strict=True)
    loaded.save(path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()


def test_wide_input_with_many_labels_is_saved_too(path):
    X = sparse.random_array((520, 600), density=0.02, random_state=0).tocsr()
    model = CoverClassifier().fit(X, np.arange(520) % 2)
    model.save(path)
    assert_same_decisions(load(path).decide(X[:20] * 2), model.decide(X[:20] * 2), 0)


@pytest.mark.parametrize(
    "y",
    [
        ["007", "猫\x00"],
        ["a", 1],
        [True, False],
        np.array(["a", "b"]),
        np.array([1, 2], np.uint8),
        np.array(["2020-01-01", "2020-01-02"], "M8[D]"),
    ],
)
def test_labels_keep_their_type(y, path):
    CMLClassifier().fit([[0], [1]], y).save(path)
    predicted = load(path).predict([[0], [1]])
    assert list(predicted) == list(y)
    assert predicted.dtype == getattr(y, "dtype", predicted.dtype)


def test_parameters_are_kept_but_for_the_machines(path):
    kept = {"columns": {0: "ignore"}, "unlabeled": -1, "random_state": np.int64(5)}
    CMLClassifier(n_jobs=1, **kept).fit(*blobs()).save(path)
    assert load(path).get_params() == CMLClassifier(**kept).get_params()


def test_what_cannot_be_saved_spares_the_earlier_file(path):
    path.write_text("earlier")
    with pytest.raises(InputError, match="cannot be saved"):
        CMLClassifier().fit([[0], [1]], np.array([b"a", b"b"], object)).save(path)
    assert path.read_text() == "earlier"


@each_estimator
def test_the_fitted_rows_answers_are_not_in_the_file(make, path):
    make().fit(*blobs()).save(path)
    loaded = load(path)
    for ask in (lambda: loaded.transduction_, lambda: loaded.suspects_):
        with pytest.raises(NotFittedError, match="model file does not keep"):
            ask()
    with np.load(path, allow_pickle=False) as members:
        assert json.loads(members["metadata.json"])["version"] == 1
        assert len(members["model.covers.radii"]) == len(loaded.covers_.radii)


@pytest.mark.parametrize("name", MODELS)
def test_version_1_files_keep_their_answers(name):
    expected = pl.read_csv(FOLDER / f"{name}.csv", try_parse_dates=True)
    answers = load(FOLDER / f"{name}.npz").decide(expected.drop(Decisions._fields))
    assert_same_decisions(answers, Decisions(*(expected[f].to_numpy() for f in Decisions._fields)))


def test_version_1_files_give_every_field_a_value():
    fields, filled = set(), set()

    def note(node):
        for name, value in node.get("fields", {}).items():
            fields.add((node["record"], name))
            if value not in (None, [], ""):
                filled.add((node["record"], name))
        return node

    for name in MODELS:
        with np.load(FOLDER / f"{name}.npz") as members:
            json.loads(members["metadata.json"], object_hook=note)
    assert ("Projection", "scores") in fields
    assert filled == fields


def test_foreign_files_are_refused(path, tmp_path):
    np.savez(other := io.BytesIO(), a=np.zeros(3))
    for content in (b"", b"a,b\n1,2\n", pickle.dumps(CMLClassifier()), other.getvalue()):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a spherecover model"):
            load(path)
    for unreadable in (tmp_path, tmp_path / "absent.npz"):
        with pytest.raises(InputError, match="Cannot read"):
            load(unreadable)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2.*Upgrade"),
        ({"format": "other"}, "not a spherecover model"),
        ({"estimator": "os.system"}, "damaged"),
        ({"model": [1, 2]}, "damaged: model has the wrong type"),
    ],
)
def test_other_metadata_is_refused(change, cause, path):
    members = saved_members(CMLClassifier(), path)
    metadata = json.loads(members["metadata.json"]) | change
    write_members(path, members | {"metadata.json": json.dumps(metadata)})
    with pytest.raises(InputError, match=cause):
        load(path)


def test_huge_claims_and_pickles_are_refused(path):
    members = saved_members(CMLClassifier(), path)
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    npy.write_array_header_1_0(huge := io.BytesIO(), header)
    for content in (huge.getvalue(), as_npy(np.array([print], object))):
        write_members(path, members | {"model.covers.radii.npy": content})
        with pytest.raises(InputError, match="does not hold the array that it claims"):
            load(path)
    zeros = {"model.covers.radii.npy": as_npy(np.zeros(10**6))}
    write_members(path, members | zeros, zipfile.ZIP_DEFLATED)
    with pytest.raises(InputError, match="compressed"):
        load(path)


@each_estimator
def test_an_array_that_does_not_fit_is_refused(make, path):
    members = saved_members(make(), path)
    for member in (member for member in members if member.endswith(".npy")):
        array = np.load(io.BytesIO(members[member]))
        if not array.size:
            continue
        misfits = [array[..., :-1], array[None], array.astype(str)]
        misfits += [np.full(array.shape, np.nan), np.full(array.shape, -(10**9))]
        for misfit in misfits:
            write_members(path, members | {member: as_npy(misfit)})
            with pytest.raises(InputError, match="damaged"):
                load(path)


def edits(node):
    """Yield copies of a JSON tree, each with one value changed."""
    match node:
        case dict():
            yield from (node | {key: edit} for key in node for edit in edits(node[key]))
        case list():
            yield node[:-1]
            for i, item in enumerate(node):
                yield from ([*node[:i], edit, *node[i + 1 :]] for edit in edits(item))
        case bool():
            yield not node
        case str():
            yield from ("embedding", "number")
        case _:
            yield from (-1, 10**12)


@each_estimator
def test_edited_metadata_gives_our_error_or_a_working_model(make, path):
    members, new = saved_members(make(), path), parcels(5)[0]
    refused = 0
    for metadata in edits(json.loads(members["metadata.json"])):
        write_members(path, members | {"metadata.json": json.dumps(metadata)})
        try:
            assert np.isfinite(load(path).decide(new).confidence).all()
        except InputError:
            refused += 1
    assert refused > 50


@each_estimator
def test_a_damaged_file_gives_our_error_or_the_same_answers(make, path):
    make().fit(*parcels()).save(path)
    whole, new = path.read_bytes(), parcels(5)[0]
    expected = load(path).decide(new)
    rng = np.random.default_rng(0)
    for length in rng.integers(len(whole), size=20):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError):
            load(path)
    refused = 0
    for position in [*rng.integers(len(whole), size=60), *rng.integers(-1000, 0, size=60)]:
        damaged = bytearray(whole)
        damaged[position] ^= int(rng.integers(1, 256))
        path.write_bytes(damaged)
        try:
            loaded = load(path)
        except InputError:
            refused += 1
        else:
            assert_same_decisions(loaded.decide(new), expected, 0)
    assert refused > 60
