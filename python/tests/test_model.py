"""The estimator. `qas` must be on the PATH, since it is the reference."""

import os
import pickle
import signal
import subprocess
import tempfile
import threading
import tracemalloc
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import qaslang
from numpy.testing import assert_allclose, assert_array_equal
from qaslang import QasError, QasWarning
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 2))
SUMS = X.sum(axis=1)


def model_of(spaces: str, settings: str = "") -> Any:
    return qaslang.Model(f"model m1 : {spaces} {{ approximator = linear; {settings} }}", steps=200, threads=1)


@cache
def adder() -> Any:
    return model_of("Euclidean(2) -> Real").fit(X, SUMS)


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", QasWarning)

    def refuses(self, pattern: str) -> Any:
        return self.assertRaisesRegex(QasError, pattern)


class Inputs(Case):
    def test_a_network_learns_from_rows_beyond_the_sample(self) -> None:
        model = clone(adder()).set_params(rows_in_memory=100).fit(X, SUMS)
        self.assertEqual(model.describe()["training"], {"rows": 120, "sample": 100, "seed": 0})

    def test_every_form_gives_the_same(self) -> None:
        x = np.round(X)
        expected = adder().predict(x)
        assert_allclose(expected, x.sum(axis=1), atol=0.5)
        unaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)
        arrays = [x.astype(dtype) for dtype in ("f4", ">f8", "i2", object, str)]
        frames = [pd.DataFrame(x), pd.DataFrame({"x_1": x[:, 1], "note": None, "x_0": x[:, 0]})]
        for form in *arrays, *frames, np.asfortranarray(x), unaligned, x.tolist(), {"x": x}:
            assert_array_equal(adder().predict(form), expected)
        assert_array_equal(adder().predict(x[::-2]), expected[::-2])
        assert_array_equal(adder().predict(x[7:8]), expected[7:8])
        self.assertEqual(adder().predict(x[:0]).shape, (0,))

    def test_one_row_agrees_with_a_batch(self) -> None:
        x = np.round(X[7])
        expected = adder().predict(x[None])[0]
        for form in (
            x,
            x.astype("f4"),
            x.astype(int),
            x.tolist(),
            np.repeat(x, 2)[::2],
            x.astype(str),
            {"x": x},
        ):
            self.assertEqual(np.shape(adder().predict_one(form)), ())
            assert_allclose(adder().predict_one(form), expected, atol=1e-5)
        assert_allclose(adder().predict_one(pd.Series({"x_1": x[1], "x_0": x[0]})), expected, atol=1e-5)
        masked = np.ma.array(x, mask=[True, False])  # type: ignore[no-untyped-call]
        for form in [np.nan, 0], masked, np.zeros(3), X:
            with self.assertRaises(QasError):
                adder().predict_one(form)
        model = model_of("Euclidean(2) -> { sign: Labels, sum: Real }")
        model.fit(X, {"sign": np.where(SUMS > 0, "up", "down"), "sum": SUMS})
        found = model.predict_one([1.0, 1.0])
        self.assertEqual(found["sign"], "up")
        assert_allclose(found["sum"], model.predict([[1.0, 1.0]])["sum"][0], atol=1e-5)

    def test_faults_name_their_place_and_spoil_nothing(self) -> None:
        expected, holed = adder().predict(X), X.copy()
        holed[7, 1] = np.nan
        masked = X.view(np.ma.MaskedArray)
        masked[7, 1] = np.ma.masked
        for form in holed, masked, pd.DataFrame(holed).astype("Float64"):
            with self.refuses("row 7"):
                adder().predict(form)
        for form in X.T.copy(), X[0], np.stack([X, X], axis=2):
            with self.refuses("shape"):
                adder().predict(form)
        with self.refuses("no column `x_0`"):
            adder().predict(pd.DataFrame(X, columns=["a", "b"]))
        with self.refuses("no arrays"):
            adder().predict({})
        with self.refuses("between 0 and 1"):
            adder().radius(X, 0)
        with self.refuses("no quantiles"):
            adder().predict_quantiles(X, 0.5)
        with self.refuses("no labels"):
            adder().predict_proba(X)
        assert_array_equal(adder().predict(X.tolist()), expected)

    def test_faults_before_fitting(self) -> None:
        with self.refuses(r"(?s)unknown name `Rael`.*<source>:1:"):
            model_of("Rael -> Real").fit(X, SUMS)
        with self.refuses("cannot read `absent.qas`"):
            qaslang.Model("absent.qas").fit(X, SUMS)
        with self.refuses("119 rows"):
            clone(adder()).fit(X, SUMS[1:])
        with self.refuses("`steps` must be"):
            clone(adder()).set_params(steps=-1).fit(X, SUMS)
        with self.assertRaises(NotFittedError):
            clone(adder()).predict(X)

    def test_frames_blanks_and_several_fields(self) -> None:
        ward = np.where(X[:, 1] > 0, "east", "west")
        frame = pd.DataFrame({"dose": X[:, 0], "ward": pd.Categorical(ward), "radius": X[:, 0]})
        frame["sick"] = X[:, 1] > 0
        frame.loc[3, "ward"] = None
        model = model_of("{ dose: Real, ward: Optional(Labels) } -> { radius: Real, sick: Labels }").fit(
            frame
        )
        predicted = model.predict(frame[4:])
        self.assertEqual(predicted["sick"].dtype, bool)
        assert_array_equal(predicted["sick"], frame["sick"][4:])
        assert_allclose(predicted["radius"], X[4:, 0], atol=0.1)
        self.assertEqual(model.describe()["source"][1]["labels"], ["east", "west"])
        assert_array_equal(model.predict({"ward": ward[4:], "dose": X[4:, 0]})["radius"], predicted["radius"])
        self.assertEqual(model.predict_proba(frame)["sick"].shape, (120, 2))
        self.assertLess(model.radius(frame, field="radius").max(), 0.5)
        with self.refuses("label `north`"):
            model.predict({"dose": [1], "ward": ["north"]})

    def test_paths(self) -> None:
        lengths = RANDOM.integers(2, 9, size=80)
        paths = [np.column_stack([5 + np.arange(n), RANDOM.normal(size=(n, 2))]) for n in lengths]
        ends = np.array([path[-1, 1] for path in paths])
        source = '{ stroke: Path(2, id = "id", time = "t") from "a", "b" } -> Real'
        model = model_of(source, "features = resample(2);").fit(paths, ends)
        predicted = model.predict(paths)
        assert_allclose(predicted, ends, atol=0.1)
        steps = pd.DataFrame(np.concatenate(paths), columns=["t", "a", "b"])
        steps["id"] = np.repeat(np.arange(80), lengths)
        for form in steps, {"stroke": paths}, pd.DataFrame({"stroke": pd.Series(paths)}):
            assert_array_equal(model.predict(form), predicted)
        for bad in paths[1][::-1], paths[1][:0], paths[1][:, 1:], paths[1] * [1, 1, np.nan]:
            with self.refuses("row 1"):
                model.predict([paths[0], bad])
        with self.refuses("row 1"):
            clone(model).fit([paths[0], paths[1][::-1], *paths[2:]], ends)

    def test_groups_and_times(self) -> None:
        rows = np.arange(120)
        grouped = clone(adder()).fit(X, SUMS, groups=rows // 6)
        self.assertIn("by_group", grouped.describe()["settings"]["split"])
        assert_allclose(grouped.predict(X), SUMS, atol=0.05)
        with self.refuses("(?s)`soon`.*row 0"):
            qaslang.Model("model m1 : Euclidean(2) -> Real; // {").fit(X, SUMS, times=["soon"] * 120)
        with self.refuses("not by both"):
            clone(adder()).fit(X, SUMS, rows, rows)
        with self.refuses("does not go by them"):
            model_of("Euclidean(2) -> Real", 'split = by_time("t");').fit(X, SUMS, groups=rows)


class Outputs(Case):
    def test_classes_keep_their_type_and_are_sorted(self) -> None:
        labels = np.where(SUMS > 0, "10", "9")  # qas puts these in the other order
        model = pickle.loads(pickle.dumps(model_of("Euclidean(2) -> Labels").fit(X, labels)))
        predicted, shares = model.predict(X), model.predict_proba(X)
        self.assertEqual(model.classes_.tolist(), ["10", "9"])
        assert_array_equal(model.classes_[shares.argmax(axis=1)], predicted)
        assert_allclose(shares.sum(axis=1), 1)
        self.assertTrue(model.predict_set(X)[np.arange(120), shares.argmax(axis=1)].all())
        self.assertEqual(model.score(X, labels), np.mean(predicted == labels))
        self.assertGreater(model.score(X, labels), 0.9)
        self.assertEqual(model.score(X[:2], [predicted[0], "unseen"]), 0.5)

    def test_a_random_model_agrees_with_the_command(self) -> None:
        noisy = X + RANDOM.normal(size=X.shape) / 4
        model = model_of("Euclidean(2) -> random Euclidean(2)").fit(X, noisy)
        model.save(self.folder / "m.qfit")
        np.save(self.folder / "x.npy", X)
        command = "qas predict m.qfit x.npy --coverage 0.8 --quantiles 0.1,0.9 --novelty -o y.npz"
        subprocess.run(command.split(), cwd=self.folder, check=True)
        expected = dict(np.load(self.folder / "y.npz"))
        assert_array_equal(model.predict(X), expected["y"])
        assert_array_equal(model.radius(X, 0.8), expected["radius"])
        assert_array_equal(model.novelty(X), expected["novelty"])
        both = np.stack([expected["y_q0.1"], expected["y_q0.9"]], axis=1)
        assert_array_equal(model.predict_quantiles(X, [0.1, 0.9]), both)
        assert_array_equal(model.predict_quantiles(X, 0.9), expected["y_q0.9"])
        weights, atoms = model.predict_measure(X)
        assert_allclose(weights.sum(axis=1), 1)
        subprocess.run("qas predict m.qfit x.npy --atoms -o y.npz".split(), cwd=self.folder, check=True)
        expected = dict(np.load(self.folder / "y.npz"))
        assert_array_equal(weights[weights > 0], expected["weight"])
        assert_array_equal(atoms[weights > 0], expected["y"])

    def test_the_fitted_file_is_the_commands(self) -> None:
        source = self.folder / "adder.qas"
        source.write_text(adder().source)
        np.savez(self.folder / "train.npz", x=X, y=SUMS)
        command = "qas fit adder.qas train.npz --steps 200 --threads 1 -o m.qfit"
        subprocess.run(command.split(), cwd=self.folder, check=True, capture_output=True)
        loaded = qaslang.load(self.folder / "m.qfit")
        assert_array_equal(loaded.predict(X), adder().predict(X))
        self.assertEqual(clone(loaded).source, adder().source)
        self.assertTrue(is_regressor(qaslang.Model(source)))
        self.assertAlmostEqual(loaded.score(X, SUMS + 3), -np.abs(loaded.predict(X) - SUMS - 3).mean(), 5)
        with self.refuses("adder.qas"):
            qaslang.load(source)

    def test_a_stand_in_needs_no_table(self) -> None:
        model = model_of("Box(1, 2) -> Real", "approximates = fn(x) = 3 * x; tolerance = 1e-12;")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model.set_params(time=1).fit()
        self.assertIn("does not meet its tolerance", str(caught[-1].message))
        assert_allclose(model.predict(np.array([1.25, 1.5])), [3.75, 4.5], atol=0.1)
        with self.refuses("not fitted to a table"):
            model.fit(SUMS, SUMS)

    def test_notes_are_warnings(self) -> None:
        gaps = np.where(np.arange(120) < 5, np.nan, SUMS)[:, None]
        with self.assertWarnsRegex(QasWarning, "left out 5") as caught:
            model = model_of("Euclidean(2) -> Optional(Real)").fit(X, gaps)
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(model.predict(X).shape, (120, 1))


class Process(Case):
    def test_a_pipeline_under_cross_validation(self) -> None:
        pipeline = make_pipeline(StandardScaler(), model_of("Euclidean(2) -> Labels"))
        self.assertTrue(is_classifier(pipeline))
        scores = cross_val_score(
            pipeline, 100 + X, (SUMS > 0) * 7, cv=2, scoring="roc_auc", error_score="raise"
        )
        self.assertGreater(scores.min(), 0.95)

    def test_threads_share_a_model(self) -> None:
        batches = [np.tile(X + i, (50, 1)).astype("f4" if i % 3 else "f8") for i in range(24)]
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(adder().predict, batches))
        assert_array_equal(results, [adder().predict(batch) for batch in batches])

    def test_predicting_neither_copies_nor_leaks(self) -> None:
        many = np.tile(X, (1000, 1))
        for form in many, np.asfortranarray(many):
            adder().predict(form)
            tracemalloc.start()
            adder().predict(form)
            self.assertLess(tracemalloc.get_traced_memory()[1], 0.6 * many.nbytes)  # the result is half
            tracemalloc.stop()
        adder().radius(X)
        before = resident_bytes()
        for _ in range(1000):
            adder().radius(X)
        self.assertLess(resident_bytes() - before, 2_000_000)

    def test_ctrl_c_stops_a_fit(self) -> None:
        """The timer also needs the GIL. Without the interrupt, this fit would take hours."""
        source = "model m1 : Euclidean(2) -> Real { approximator = mlp(16); }"
        model = qaslang.Model(source, steps=2_000_000_000, threads=1)
        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        timer = threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT))
        self.addCleanup(timer.cancel)
        with self.assertRaises(KeyboardInterrupt):
            timer.start()
            model.fit(X, SUMS)
        with self.assertRaises(NotFittedError):
            model.predict(X)
