"""The estimator."""

from __future__ import annotations

import copy
import json
import os
import re
from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.utils import ClassifierTags, RegressorTags

from ._fitted import Fitted, Points
from ._handle import Array, Field, FilePath, Handle, QasError, file_name, is_file, warn
from ._native import QAS_GROUPS, QAS_SOURCE, QAS_TARGET, QAS_TIMES
from ._table import Column, as_array, side_columns, table


@lru_cache(maxsize=64)
def declared_target(source: str | Path, model: str | None, _modified: float) -> list[Field]:
    """Empty if the source is at fault, which `fit` will report."""
    handle = Handle()
    return handle.fields(QAS_TARGET) if handle.open(source, model) else []


def is_classification(target: list[Field]) -> bool:
    return len(target) == 1 and re.match(r"(Optional\()?Labels\b", target[0].space) is not None


def warn_of_tolerance(handle: Handle) -> None:
    if not handle.native.meets_tolerance():
        warn("warning: this model does not meet its tolerance; `describe` says how far it got")


def as_one_row(value: Any) -> Any:
    """A list would lose the mask."""
    return value[None] if isinstance(value, np.ma.MaskedArray) else [value]


def first_point(points: Points) -> Any:
    return {name: rows[0] for name, rows in points.items()} if isinstance(points, dict) else points[0]


class Model(BaseEstimator):  # type: ignore[misc]
    """A model between two metric spaces.

    Parameters
    ----------
    source : the text of a program, or the path of a `.qas` file.
    seed, steps, time, threads, rows_in_memory : as the options of `qas fit`. None leaves the choice to qas.
    model : the name of the model, if the source declares several.
    """

    def __init__(
        self,
        source: FilePath,
        seed: int = 0,
        *,
        model: str | None = None,
        steps: int | None = None,
        time: float | None = None,
        threads: int | None = None,
        rows_in_memory: int | None = None,
    ) -> None:
        self.source = source
        self.seed = seed
        self.model = model
        self.steps = steps
        self.time = time
        self.threads = threads
        self.rows_in_memory = rows_in_memory

    def _check_parameters(self) -> None:
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**63):
            raise QasError(f"error: `seed` must be a whole number from 0 to 2**63 - 1, not {self.seed!r}")
        counts = [(name, Integral) for name in ("steps", "threads", "rows_in_memory")]
        for name, kind in *counts, ("time", Real):
            value: Any = getattr(self, name)
            if value is not None and not (isinstance(value, kind) and 0 < float(value) < 2**31):
                noun = "whole number" if kind is Integral else "number of seconds"
                raise QasError(f"error: `{name}` must be None or a positive {noun}, not {value!r}")

    def fit(self, X: Any = None, y: Any = None, groups: Any = None, times: Any = None) -> Self:
        """Fits and calibrates. With no `y`, the targets are among the columns of `X`.

        With `groups` or `times`, one for each row, rows are held out by whole groups or from the future.
        A model that `approximates` a function takes no arguments.
        """
        self._check_parameters()
        handle = Handle()
        handle.call(handle.open, self.source, self.model)
        columns = side_columns(X, QAS_SOURCE, handle.fields(QAS_SOURCE))
        columns += side_columns(y, QAS_TARGET, handle.fields(QAS_TARGET))
        splits = (QAS_GROUPS, groups), (QAS_TIMES, times)
        keys = [Column(None, role, as_array(values)) for role, values in splits if values is not None]
        options = int(self.seed), self.steps or 0, self.time or 0, self.threads or 0, self.rows_in_memory or 0
        needs_no_table = handle.native.is_stand_in() and not columns + keys
        handle.fit(() if needs_no_table else table(columns + keys), *options)
        # Loading it afresh lets go of the training rows and of the candidates that lost.
        fitted = Fitted(handle.to_bytes())
        fitted.imitate(columns)
        self._fitted = fitted
        warn_of_tolerance(handle)
        return self

    def _need_fitted(self) -> Fitted:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("this model is not fitted yet; call `fit` first")
        return self._fitted

    def predict(self, X: Any) -> Points:
        """A point of the target for each row; for a `random` model, its best single point."""
        fitted = self._need_fitted()
        if type(X) is np.ndarray and X.ndim:
            rows = np.empty((len(X), *fitted.row_shape))
            if fitted.predict_into(X, rows, False):
                return fitted.points(rows) if fitted.plain_shape is None else rows
            del rows
        return fitted.points(fitted.predict(X)[0][1])

    def predict_one(self, x: Any) -> Any:
        """The point for one row, which has no axis of rows. It runs a library's `_predict`, which is several
        times quicker than a batch of one, and may round differently."""
        fitted = self._need_fitted()
        if hasattr(x, "keys"):  # a dict, or a frame's row
            return first_point(self.predict({name: as_one_row(value) for name, value in x.items()}))
        row = np.asarray(x, order="C")[None]
        if row.dtype.kind in "fiu" and not isinstance(x, np.ma.MaskedArray):
            rows = np.empty((1, *fitted.row_shape))
            if fitted.predict_one_into(row.astype(float, copy=False), rows, True):
                return first_point(fitted.points(rows)) if fitted.plain_shape is None else rows[0]
        return first_point(self.predict(as_one_row(x)))

    @property
    def classes_(self) -> Points:
        """The labels in sorted order, which is that of `predict_proba` and `predict_set`."""
        fitted = self._need_fitted()
        classes = {name: fitted.labels[name][order] for name, order in fitted.class_orders().items()}
        if not classes:
            raise AttributeError("this model's target has no labels")
        return fitted.by_field(classes)

    def _need_classes(self) -> dict[str, Array]:
        orders = self._need_fitted().class_orders()
        if not orders:
            raise QasError("error: this model's target has no labels")
        return orders

    def predict_proba(self, X: Any) -> Points:
        """The probability of each class, as (rows, classes)."""
        orders = self._need_classes()
        shares = dict(self._fitted.predict(X, probabilities=True))["probabilities"]
        by_field, first = {}, 0
        for name, order in orders.items():
            by_field[name] = shares[:, first + order]
            first += len(order)
        return self._fitted.by_field(by_field)

    def predict_set(self, X: Any, coverage: float = 0.9) -> Points:
        """Marks, as (rows, classes), a set of classes that holds the truth that often."""
        orders = self._need_classes()
        results = dict(self._fitted.predict(X, coverage=coverage))
        return self._fitted.by_field(
            {
                name: results[f"{name}_set"].reshape(-1, len(order))[:, order] > 0
                for name, order in orders.items()
            }
        )

    def predict_quantiles(self, X: Any, quantiles: float | Sequence[float] | Array) -> Points:
        """Calibrated quantiles of a `random` model's real fields, as (rows, levels, ...).

        For a single number there is no axis of levels.
        """
        fitted = self._need_fitted()
        levels = np.asarray(quantiles, float)
        if not levels.size:
            raise QasError("error: no quantiles were asked for")
        by_field: dict[str, list[Array]] = {}
        for name, values in fitted.predict(X, levels=levels.ravel())[1:]:
            by_field.setdefault(name.rpartition("_q")[0], []).append(values)
        return fitted.by_field(
            {
                name: np.stack(each, axis=1).reshape(len(each[0]), *levels.shape, *each[0].shape[1:])
                for name, each in by_field.items()
            }
        )

    def predict_measure(self, X: Any) -> tuple[Array, Points]:
        """For a `random` or finite target: weights as (rows, atoms), and the atoms as (rows, atoms, ...)."""
        fitted = self._need_fitted()
        results = dict(fitted.predict(X, atoms=True))
        count = fitted.description["atoms"]
        atoms = results["target"].reshape(-1, count, fitted.width)
        return results["weight"].reshape(-1, count), fitted.points(atoms)

    def radius(self, X: Any, coverage: float = 0.9, *, field: str | None = None) -> Array:
        """For each row, a distance from the prediction that holds the truth that often.

        It is infinite if too few rows were held out to tell.
        """
        fitted = self._need_fitted()
        names = [each.name for each in fitted.target]
        if field is not None and field not in names:
            raise QasError(f"error: the target has no field `{field}`\nhelp: it has {', '.join(names)}")
        results = dict(fitted.predict(X, coverage=coverage))
        return results["radius" if field is None or len(names) == 1 else f"radius_{field}"]

    def novelty(self, X: Any) -> Array:
        """For each row, a score that is over 1 where the input is unlike the training inputs."""
        return dict(self._need_fitted().predict(X, novelty=True))["novelty"]

    def evaluate(self, X: Any, y: Any = None) -> dict[str, Any]:
        """Errors and coverage, as `qas eval --json` gives them."""
        fitted = self._need_fitted()
        columns = side_columns(X, QAS_SOURCE, fitted.source) + side_columns(y, QAS_TARGET, fitted.target)
        handle = fitted.spare_handle()
        return dict(json.loads(handle.call(handle.native.evaluate, table(columns))))

    def score(self, X: Any, y: Any = None) -> float:
        """The accuracy for labels, and otherwise minus the mean distance to the truth."""
        target = self._need_fitted().target
        classifies = is_classification(target)
        if classifies and target[0].space.startswith("Labels"):
            # `evaluate` would refuse a label that no training row had, but here that is just a miss.
            truth = side_columns(y, QAS_TARGET, target)
            if len(truth) == 1 and len(predicted := self.predict(X)) == len(truth[0].values):
                return float(accuracy_score(truth[0].values, predicted))
        mean = self.evaluate(X, y)["mean"]
        return classifies - (mean if isinstance(mean, int | float) else np.inf)

    def describe(self) -> dict[str, Any]:
        """The settings, guarantee and held-out errors, as `qas show --json` gives them."""
        return copy.deepcopy(self._need_fitted().description)

    def save(self, path: FilePath) -> None:
        """Writes a `.qfit`, whole or not at all."""
        handle = self._need_fitted().spare_handle()
        handle.call(handle.native.save, file_name(path))

    def build(
        self,
        folder: FilePath,
        *,
        name: str | None = None,
        target: str | None = None,
        cpu: str | None = None,
        emit: str | None = None,
        static: bool = False,
    ) -> None:
        """Writes `libNAME.so` and `NAME.h`. The options are those of `qas build`."""
        handle = self._need_fitted().spare_handle()
        handle.call(handle.native.build, os.fsencode(folder) or b".", name, target, cpu, emit, static)
        warn_of_tolerance(handle)

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        if self.__sklearn_is_fitted__():
            target = self._fitted.target
        else:
            source = Path(self.source).absolute() if is_file(self.source) else str(self.source)
            modified = source.stat().st_mtime if isinstance(source, Path) and source.exists() else 0
            target = declared_target(source, self.model, modified)
        tags = super().__sklearn_tags__()
        if is_classification(target):
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
            tags.target_tags.multi_output = True
        tags.input_tags.three_d_array = tags.input_tags.dict = True
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags


def load(path: FilePath) -> Model:
    """Opens a `.qfit`."""
    handle = Handle.load(path)
    fitted = Fitted(handle.to_bytes(), handle=handle)
    described = fitted.description
    model = Model(handle.native.source(), described["training"]["seed"], model=described["name"])
    model._fitted = fitted
    return model
