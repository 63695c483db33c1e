"""ONNX Runtime through its C API. The wheel has the library but not the header, so functions are found by
their places in `OrtApi`, a table that only ever grows."""

import ctypes
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from native import Calls, Each, word_of
from rows import Array

PLACES = {
    "GetErrorMessage": 2,
    "CreateEnv": 3,
    "DisableTelemetryEvents": 6,
    "CreateSessionFromArray": 8,
    "Run": 9,
    "CreateSessionOptions": 10,
    "SetIntraOpNumThreads": 24,
    "SetInterOpNumThreads": 25,
    "CreateTensorWithDataAsOrtValue": 49,
    "CreateCpuMemoryInfo": 69,
}
API_VERSION, LOG_ERRORS, ARENA_ALLOCATOR, DEFAULT_MEMORY, FLOAT = 17, 3, 1, 0, 1
INPUT, OUTPUT = "x", "y"
Pointer = ctypes.c_void_p


def function_at(table: int, place: int) -> Any:
    return ctypes.CFUNCTYPE(Pointer)((ctypes.c_size_t * (place + 1)).from_address(table)[place])


LIBRARY = ctypes.CDLL(str(next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*"))))
LIBRARY.OrtGetApiBase.restype = Pointer
API = function_at(LIBRARY.OrtGetApiBase(), 0)(API_VERSION)
FUNCTIONS = {name: function_at(API, place) for name, place in PLACES.items()}


def call(name: str, *arguments: Any) -> None:
    if status := FUNCTIONS[name](*(Pointer(word_of(argument)) for argument in arguments)):
        raise RuntimeError(ctypes.string_at(FUNCTIONS["GetErrorMessage"](Pointer(status))).decode())


def create(name: str, *arguments: Any) -> int:
    made = np.zeros(1, np.uintp)
    call(name, *arguments, made)
    return int(made[0])


def c_string(text: str) -> Array:
    return np.frombuffer(f"{text}\0".encode(), np.uint8)


ENVIRONMENT = create("CreateEnv", LOG_ERRORS, c_string("bench"))
call("DisableTelemetryEvents", ENVIRONMENT)
MEMORY = create("CreateCpuMemoryInfo", ARENA_ALLOCATOR, DEFAULT_MEMORY)
NAMES = c_string(INPUT), c_string(OUTPUT)


def values_over(batches: Array) -> Array:
    shape = np.array(batches.shape[1:], np.int64)
    arguments = [(MEMORY, batch, batch.nbytes, shape, len(shape), FLOAT) for batch in batches]
    return np.array([create("CreateTensorWithDataAsOrtValue", *items) for items in arguments], np.uintp)


def runs_of(model: bytes, x: Array, y: Array) -> Calls:
    """A `Run` on one thread from each batch of `x` into that of `y`. The caller keeps both arrays alive."""
    options = create("CreateSessionOptions")
    call("SetIntraOpNumThreads", options, 1)
    call("SetInterOpNumThreads", options, 1)
    session = create(
        "CreateSessionFromArray", ENVIRONMENT, np.frombuffer(model, np.uint8), len(model), options
    )
    x_name, y_name = (np.array([word_of(name)], np.uintp) for name in NAMES)
    arguments = session, None, x_name, Each(values_over(x)), 1, y_name, 1, Each(values_over(y))
    call("Run", *arguments)
    return Calls(FUNCTIONS["Run"], len(x), *arguments)
