"""Arrays, dicts and frames, as libqas takes them. It does the binding and the checking."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from ._handle import Array, Field, QasError
from ._native import QAS_BY_NAME

if TYPE_CHECKING:
    from ._native import View


@dataclass(frozen=True, eq=False)
class Column:
    name: str | None
    role: int
    values: Array
    lengths: list[int] | None = None

    def view(self) -> View:
        values = self.values
        lengths = None if self.lengths is None else words(self.lengths)
        shape, strides = words(values.shape), words(values.strides)
        return self.name, self.role, values.dtype.str, values.ctypes.data, shape, strides, lengths, values


def words(numbers: Iterable[int]) -> bytes:
    return np.fromiter(numbers, np.intp).tobytes()


def is_missing(item: object) -> bool:
    return not isinstance(item, str) and str(item) in ("None", "nan", "<NA>", "NaT")


def from_objects(objects: Array) -> Array:
    """libqas reads no Python objects. Those that will not convert are an error only if a field reads them."""
    items = objects.ravel().tolist()
    types = set(map(type, items))
    if types <= {str}:
        return objects.astype(str)
    if types & {list, tuple, np.ndarray}:
        try:
            return np.array(objects.tolist())
        except ValueError:
            return objects
    items = [None if is_missing(item) else item for item in items]
    if all(item is None or isinstance(item, Real | np.bool_) for item in items):
        converted = np.array([np.nan if item is None else item for item in items])
        # Labels such as True or a long identifier would not survive becoming floats.
        if converted.dtype.kind in "biu" or all(item is None or isinstance(item, float) for item in items):
            return converted.reshape(objects.shape)
        if not types & {bool, np.bool_} and not (abs(converted) >= 2**53).any():
            return converted.astype(float).reshape(objects.shape)
    return np.array(["" if item is None else str(item) for item in items]).reshape(objects.shape)


def as_array(values: Any) -> Array:
    """A view, unless the elements are Python objects or masked."""
    if hasattr(values, "nnz"):
        raise QasError("error: this matrix is sparse\nhelp: convert it with `.toarray()`")
    if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
        values = np.where(values.mask, None, values.data.astype(object))  # type: ignore[call-overload]
    array = np.asarray(values)
    # Among text in a list, NumPy would spell a blank as the label "nan".
    if array.dtype.kind == "T" or (array.dtype.kind == "U" and isinstance(values, list | tuple)):
        array = np.asarray(values, object)
    return from_objects(array) if array.dtype.kind == "O" and array.ndim else array


def paths_column(name: str | None, role: int, paths: Any, field: Field) -> Column:
    arrays = [as_array(path) for path in paths]
    shape = 1 + len(field.is_label)
    for row, path in enumerate(arrays):
        if path.shape[1:] != (shape,):
            raise QasError(
                f"error: a path of the field `{field.name}` has the shape (steps, {shape}), "
                f"but that of row {row} has {path.shape}\nhelp: a step is its time, and then its point"
            )
    points = np.concatenate(arrays) if arrays else np.empty((0, shape))
    return Column(name, role, points, [len(path) for path in arrays])


def named_parts(data: Any) -> Iterable[tuple[Any, Any]] | None:
    """None for a plain array. As in scikit-learn, so is a frame whose columns are only numbered."""
    if isinstance(data, Mapping):
        return data.items()
    names = getattr(data, "column_names", getattr(data, "columns", None))
    if isinstance(data, np.ndarray):
        names = data.dtype.names
    if names is None or not any(isinstance(name, str) for name in names):
        return None
    return data.items() if hasattr(data, "items") else [(name, data[name]) for name in names]


def side_columns(data: Any, role: int, fields: list[Field]) -> list[Column]:
    if data is None:
        return []
    parts = named_parts(data)
    if parts is None:
        if len(fields) == 1 and fields[0].is_path:
            return [paths_column(None, role, data, fields[0])]
        return [Column(None, role, as_array(data))]
    by_name = {field.name: field for field in fields}
    columns = []
    for name, values in parts:
        field = by_name.get(name)
        if field and field.is_path and all(np.ndim(first) for first in list(values)[:1]):
            columns.append(paths_column(name, role, values, field))
        else:
            is_field = field and isinstance(data, Mapping)
            columns.append(Column(str(name), role if is_field else QAS_BY_NAME, as_array(values)))
    return columns


def table(columns: list[Column]) -> tuple[View, ...]:
    if not columns:
        raise QasError("error: no arrays were given")
    return tuple(column.view() for column in columns)
