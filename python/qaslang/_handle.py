"""A handle of libqas, with its diagnostics as exceptions and warnings."""

from __future__ import annotations

import os
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native

if TYPE_CHECKING:
    from ._native import Result, View

Array: TypeAlias = NDArray[Any]
FilePath: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")


class QasError(ValueError):
    """A fault in a model or in data. Its text is what the `qas` command would print."""


class QasWarning(UserWarning):
    """The warnings and notes of a call that succeeded."""


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    space: str
    offset: int
    shape: tuple[int, ...]
    is_path: bool
    is_label: list[bool]  # for each position
    labels: list[str]
    typed_labels: Array

    @property
    def is_finite(self) -> bool:
        return self.is_label == [True]


def to_array(result: Result) -> Array:
    _, dtype, shape, elements = result
    return np.frombuffer(elements, dtype).reshape(shape)


def file_name(path: FilePath) -> bytes:
    """To libqas a bare `-` is a standard stream."""
    name = os.fsencode(path)
    return b"./-" if name == b"-" else name


def is_file(source: FilePath) -> bool:
    return not isinstance(source, str) or source.endswith(".qas")


def warn(message: str) -> None:
    """The warning points at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, QasWarning, stacklevel=level)


def settle(result: T, report: str) -> T:
    if not result:
        raise QasError(report)
    if report:
        warn(report)
    return result


class Handle:
    def __init__(self) -> None:
        self.native = _native.Handle()
        self._lock = threading.Lock()

    def _run(self, method: Callable[..., T], *arguments: object) -> tuple[T, str]:
        with self._lock:
            try:
                result = method(*arguments)
            finally:  # or what Ctrl-C left unreported would count against the next call
                report = self.native.report().rstrip()
        return result, report

    def call(self, method: Callable[..., T], *arguments: object) -> T:
        return settle(*self._run(method, *arguments))

    def open(self, source: FilePath, model: str | None) -> bool:
        """Diagnostics stay in the handle."""
        if is_file(source):
            return self.native.open(file_name(source), None, model)
        return self.native.open(b"<source>", str(source), model)

    def fields(self, role: int) -> list[Field]:
        return [
            Field(name, space, offset, tuple(shape), is_path, is_label, labels, to_array(typed))
            for name, space, offset, shape, is_path, is_label, labels, typed in self.native.fields(role)
        ]

    def fit(
        self, table: tuple[View, ...], seed: int, steps: int, seconds: float, threads: int, rows: int
    ) -> None:
        """On another thread, since Python handles a signal only while its main thread is not in C."""
        with ThreadPoolExecutor(1) as pool:
            try:
                outcome = pool.submit(
                    self._run, self.native.fit, table, seed, steps, seconds, threads, rows
                ).result()
            except BaseException:
                self.native.interrupt()
                raise
        settle(*outcome)

    def to_bytes(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.qfit")
            self.call(self.native.save, file_name(path))
            return path.read_bytes()

    @classmethod
    def load(cls, path: FilePath) -> Handle:
        handle = cls()
        handle.call(handle.native.load, file_name(path))
        return handle

    @classmethod
    def from_bytes(cls, contents: bytes) -> Handle:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.qfit")
            path.write_bytes(contents)
            return cls.load(path)
