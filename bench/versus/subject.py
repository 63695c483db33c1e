"""One of our models, fitted and built, and the calls that time it."""

import ctypes
import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from rows import MAKERS, PATH_POINTS, Array, Columns
from safetensors.numpy import load_file

ROOT = Path(__file__).resolve().parents[2]
QAS = ROOT / "build/release/qas"
TIMING = ctypes.CDLL(str(ROOT / "build/release/libbench_timing.so"))
TIMING.peak_flops.restype = TIMING.seconds_a_row.restype = ctypes.c_double
BATCH, ROW, PAIR = range(3)


def qas(*words: object) -> str:
    return subprocess.run([QAS, *map(str, words)], check=True, stdout=subprocess.PIPE, text=True).stdout


def frame(columns: Columns) -> pd.DataFrame:
    return pd.concat(
        [
            pd.DataFrame(values).add_prefix(f"{name}_") if values.ndim > 1 else pd.Series(values, name=name)
            for name, values in columns.items()
        ],
        axis=1,
    )


def address(array: Array) -> ctypes.c_void_p:
    return ctypes.c_void_p(None if array is None else array.ctypes.data)


class Subject:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.source = ROOT / f"bench/models/{name}.qas"
        self.table, self.fitted = folder / f"{name}.csv", folder / f"{name}.qfit"
        columns = MAKERS[name]()
        frame(columns).to_csv(self.table, index=False, float_format="%.9g")
        qas("fit", self.source, self.table, "--steps", 100, "-o", self.fitted)
        qas("build", self.fitted, "--cpu", "native", "-o", folder)
        self.tensors = load_file(self.fitted)
        self.description = json.loads(qas("show", self.fitted, "--json"))
        self.library = ctypes.CDLL(str(folder / f"lib{name}.so"))
        self.work = np.zeros(self.library[f"{name}_work_bytes"](), np.uint8)

        self.inputs = np.ascontiguousarray(columns["y" if name == "transport" else "x"])
        self.packed, self.lengths = self.inputs, None
        if "step" in columns:
            self.inputs = self.inputs.reshape(-1, PATH_POINTS, 3)
            self.packed = np.column_stack([columns["step"], columns["x"]]).reshape(len(self.inputs), -1)
            self.lengths = np.full(len(self.inputs), PATH_POINTS, np.uintp)
        self.outputs = np.zeros((len(self.inputs), self.description["output_size"]))

    def seconds_a_row(self, call: int, rows: int) -> float:
        """Of one call from C for the first rows, or of a call for each. It fills in `outputs`."""
        entry = self.library[f"{self.name}_{('predict_batch', 'predict', 'distance')[call]}"]
        sizes = map(
            ctypes.c_size_t, (rows, self.packed.shape[1], 1 if call == PAIR else self.outputs.shape[1])
        )
        arrays = map(address, (self.packed, self.lengths, self.outputs, self.work))
        return float(TIMING.seconds_a_row(entry, call, *sizes, *arrays))

    def product_flops(self) -> int:
        """Two for each weight of a matrix product. The geometry and the activations are not counted."""
        layers = sum(array[:-1].size for name, array in self.tensors.items() if ".layer" in name)
        others = ("head.y.start", "approximator.whole.landmarks", "approximator.whole.coefficients")
        return 2 * int(layers + sum(self.tensors[name].size for name in others if name in self.tensors))
