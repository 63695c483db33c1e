"""Calls that are made and timed from C, so that no interpreter is in their time."""

import ctypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rows import Array

ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / "build/release"
TIMING = ctypes.CDLL(str(BUILT / "libbench_timing.so"))
TIMING.peak_flops.restype = TIMING.seconds_of_calls.restype = ctypes.c_double
ARGUMENT_COUNT = 8


@dataclass
class Each:
    """An argument that points to the array's next row at each call."""

    rows: Array


def word_of(argument: Any) -> int:
    if isinstance(argument, Each):
        return word_of(argument.rows)
    return int(argument.ctypes.data if isinstance(argument, np.ndarray) else argument or 0)


class Calls:
    """Arguments are integers, arrays, `Each` or None."""

    def __init__(self, entry: Any, count: int, *arguments: Any) -> None:
        self.entry, self.count, self.arguments = entry, ctypes.c_size_t(count), arguments
        words = ctypes.c_size_t * ARGUMENT_COUNT
        self.first = words(*map(word_of, arguments))
        self.strides = words(*(item.rows.strides[0] if isinstance(item, Each) else 0 for item in arguments))

    def __call__(self) -> float:
        """The seconds that they took together."""
        return float(TIMING.seconds_of_calls(self.entry, self.count, self.first, self.strides))
