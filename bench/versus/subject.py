"""One of our models, fitted and built, and the calls that time it."""

import ctypes
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from native import BUILT, ROOT, Calls, Each
from rows import MAKERS, PATH_POINTS, Array, Columns
from safetensors.numpy import load_file
from timing import Runner

QAS = BUILT / "qas"


def qas(*words: object) -> str:
    """Its warnings are left out: the models are chosen for their sizes, not to fit well."""
    run = subprocess.run([QAS, *map(str, words)], capture_output=True, text=True)
    if run.returncode:
        raise SystemExit(run.stderr or f"qas {words[0]} ended with status {run.returncode}")
    return run.stdout


def frame(columns: Columns) -> pd.DataFrame:
    return pd.concat(
        [
            pd.DataFrame(values).add_prefix(f"{name}_") if values.ndim > 1 else pd.Series(values, name=name)
            for name, values in columns.items()
        ],
        axis=1,
    )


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
        self.labels = columns["y"]
        self.columns = [self.inputs]  # as the library takes them
        if "step" in columns:
            self.inputs = self.inputs.reshape(-1, PATH_POINTS, 3)
            points = np.column_stack([columns["step"], columns["x"]]).reshape(len(self.inputs), -1)
            self.columns = [points, np.full(len(points), PATH_POINTS, np.uintp)]

    def runner(self, entry: str, calls: int, rows: int, outputs: Array, *arguments: Any) -> Runner:
        made = Calls(self.library[f"{self.name}_{entry}"], calls, *arguments, self.work)

        def run() -> Array:
            made()
            if not np.isfinite(outputs).all():
                raise SystemExit(f"the library of {self.name} fails on its inputs")
            return outputs

        return Runner("qas", rows, run, made)

    def batch(self, rows: int) -> Runner:
        y = np.zeros((rows, self.description["output_size"]))
        return self.runner("predict_batch", 1, rows, y, rows, *self.columns, y, None)

    def row_by_row(self, rows: int) -> Runner:
        y = np.zeros((rows, self.description["output_size"]))
        return self.runner("predict", rows, rows, y, *map(Each, self.columns), Each(y))

    def distances(self, pairs: int) -> Runner:
        """Between each row and the next."""
        y = np.zeros(pairs)
        return self.runner("distance", pairs, pairs, y, Each(self.inputs), Each(self.inputs[1:]), Each(y))

    def product_flops(self) -> int:
        """Two for each weight of a matrix product. The geometry and the activations are not counted."""
        layers = sum(array[:-1].size for name, array in self.tensors.items() if ".layer" in name)
        others = ("head.y.start", "approximator.whole.landmarks", "approximator.whole.coefficients")
        return 2 * int(layers + sum(self.tensors[name].size for name in others if name in self.tensors))
