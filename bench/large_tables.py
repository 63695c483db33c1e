"""Times qas on large tables for a model from 16 numbers to 8. See bench/large.

Usage: large_tables.py MODEL.qas FOLDER ROWS.npy|ROWS.csv...
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

INPUTS, OUTPUTS, BLOCK_ROWS, TEST_ROWS = 16, 8, 100_000, 100_000
LIMIT_KIBIBYTES = 10**9 // 1024


def blocks(rows: int, seed: int) -> Iterator[NDArray[np.float32]]:
    """Normal inputs, and beside them their exact images under a fixed smooth map."""
    fixed, random = np.random.default_rng(0), np.random.default_rng(seed)
    inner, outer = fixed.normal(size=(INPUTS, 32)) / 4, fixed.normal(size=(32, OUTPUTS)) / 4
    for start in range(0, rows, BLOCK_ROWS):
        x = random.normal(size=(min(BLOCK_ROWS, rows - start), INPUTS))
        yield np.hstack([x, np.sin(x @ inner) @ outer]).astype(np.float32)


def table(path: Path, seed: int) -> Path:
    """Writes as many rows as the name says, unless they are there already."""
    if path.exists():
        return path
    rows, draft = int(path.stem), path.with_suffix(".draft")
    with draft.open("wb") as file:
        if path.suffix == ".npy":
            row = np.dtype([("x", "<f4", INPUTS), ("y", "<f4", OUTPUTS)])
            header = {"descr": row.descr, "fortran_order": False, "shape": (rows,)}
            np.lib.format.write_array_header_1_0(file, header)  # type: ignore[no-untyped-call]
            file.writelines(block.tobytes() for block in blocks(rows, seed))
        else:
            names = [f"x_{i}" for i in range(INPUTS)] + [f"y_{i}" for i in range(OUTPUTS)]
            file.write(",".join(names).encode() + b"\n")
            for block in blocks(rows, seed):
                np.savetxt(file, block, fmt="%.7g", delimiter=",")
    return draft.rename(path)


def allocated_kibibytes(process: int) -> int:
    """What `ulimit -d` limits. A process that has ended has none."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmData:"))


def measure(*arguments: str | Path) -> str:
    command = ["sh", "-c", f'ulimit -d {LIMIT_KIBIBYTES} && exec qas "$@"', "sh", *arguments]
    start, most = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            most = max(most, allocated_kibibytes(process.pid))
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"`qas {arguments[0]}` ended with the status {process.returncode}")
    return f"{time.perf_counter() - start:.1f} s, {most * 1024 / 1e6:.0f} MB"


def main(model: str, folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "test").mkdir(exist_ok=True)
    test = table(folder / "test" / f"{TEST_ROWS}.npy", seed=2)
    tables = [table(folder / name, seed=1) for name in names]
    print("| Rows | Format | `fit` | `predict` | `eval` | Mean error on fresh rows |")
    print("| --- " * 6 + "|")
    for path in tables:
        fitted, predictions = folder / "model.qfit", folder / f"predictions{path.suffix}"
        figures = [
            measure("fit", model, path, "-o", fitted),
            measure("predict", fitted, path, "-o", predictions),
            measure("eval", fitted, path),
        ]
        predictions.unlink()
        error = json.loads(subprocess.check_output(["qas", "eval", fitted, test, "--json"]))["mean"]
        print(f"| {int(path.stem):,} | {path.suffix} | {' | '.join(figures)} | {error:.4f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
