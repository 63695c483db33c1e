"""A fitted model, and its results in the shapes and types that its training targets had."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ._handle import Array, Field, Handle, to_array
from ._native import QAS_SOURCE, QAS_TARGET
from ._table import Column, side_columns, table

# An array if the target has one field, and otherwise a dict of them by field. That is known only
# from the source, so `Any` spares callers a check.
Points: TypeAlias = Array | Any


def labels_like(field: Field, dtype: np.dtype[Any] | None) -> Array:
    names, typed = np.array(field.labels), field.typed_labels
    if dtype is None:
        return typed
    if dtype.kind == "b" and set(field.labels) <= {"False", "True"}:
        return np.array([label == "True" for label in field.labels])
    if dtype.kind in "iuf" and typed.dtype.kind in "if":
        cast = typed.astype(dtype)
        return cast if dtype.kind == "f" or (cast == typed).all() else typed
    return names.astype(bytes) if dtype.kind == "S" and "".join(field.labels).isascii() else names


class Fitted:
    def __init__(
        self,
        contents: bytes,
        label_types: dict[str, np.dtype[Any]] | None = None,
        target_shape: tuple[int, ...] | None = None,
        handle: Handle | None = None,
    ) -> None:
        self.contents = contents
        self.handle = handle or Handle.from_bytes(contents)
        self.source = self.handle.fields(QAS_SOURCE)
        self.target = self.handle.fields(QAS_TARGET)
        self.width = sum(len(field.is_label) for field in self.target)
        self.take_forms(label_types or {}, target_shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fitted, (self.contents, self.label_types, self.plain_shape)

    def take_forms(self, label_types: dict[str, np.dtype[Any]], shape: tuple[int, ...] | None) -> None:
        self.label_types = label_types
        self.labels = {f.name: labels_like(f, label_types.get(f.name)) for f in self.target if f.labels}
        if shape is None and len(self.target) == 1:
            shape = self.target[0].shape
        # The shape of a prediction, if that is just the numbers of its row.
        self.plain_shape = None if self.labels else shape
        self.row_shape = (self.width,) if self.plain_shape is None else self.plain_shape

    def imitate(self, columns: list[Column]) -> None:
        """Notes the form of the training targets, which the fitted file does not hold."""
        arrays = {column.name: column.values for column in columns if column.role != QAS_SOURCE}
        whole = arrays.get(None)
        types = {}
        for field, described in zip(self.target, self.description["target"], strict=True):
            given = arrays.get(field.name, arrays.get(described["columns"][0])) if whole is None else whole
            if field.is_finite and given is not None:
                types[field.name] = given.dtype
        self.take_forms(types, None if whole is None else whole.shape[1:])

    def spare_handle(self) -> Handle:
        """For calls other than predictions, whose memory lasts as long as their handle."""
        return Handle.from_bytes(self.contents)

    @cached_property
    def description(self) -> dict[str, Any]:
        return dict(json.loads(self.handle.call(self.handle.native.describe)))

    @cached_property
    def predict_into(self) -> Any:
        self.handle.call(self.handle.native.compile, False)
        return self.handle.native.predict_into

    @cached_property
    def predict_one_into(self) -> Any:
        self.handle.call(self.handle.native.compile, True)
        return self.handle.native.predict_into

    def predict(
        self,
        inputs: Any,
        *,
        probabilities: bool = False,
        atoms: bool = False,
        novelty: bool = False,
        coverage: float | None = None,
        levels: Sequence[float] | Array = (),
    ) -> list[tuple[str, Array]]:
        results = self.handle.call(
            self.handle.native.predict,
            table(side_columns(inputs, QAS_SOURCE, self.source)),
            probabilities,
            atoms,
            novelty,
            0.0 if coverage is None else coverage or np.nan,  # to libqas, zero is no coverage
            np.asarray(levels, float).tobytes(),
        )
        return [(result[0], to_array(result)) for result in results]

    def by_field(self, arrays: dict[str, Array]) -> Points:
        return next(iter(arrays.values())) if len(self.target) == 1 else arrays

    def field_points(self, field: Field, rows: Array) -> Array:
        values = rows[..., field.offset : field.offset + len(field.is_label)]
        if field.is_finite:
            return self.labels[field.name].take(values[..., 0].astype(np.intp))
        if field.labels:
            indices, values = values[..., field.is_label].astype(np.intp), values.astype(object)
            values[..., field.is_label] = self.labels[field.name][indices]
        return values.reshape(rows.shape[:-1] + field.shape)

    def points(self, rows: Array) -> Points:
        if self.plain_shape is not None:
            return rows.reshape(rows.shape[:-1] + self.plain_shape)
        return self.by_field({field.name: self.field_points(field, rows) for field in self.target})

    def class_orders(self) -> dict[str, Array]:
        """scikit-learn's metrics take it that classes are sorted."""
        return {field.name: np.argsort(self.labels[field.name]) for field in self.target if field.is_finite}
