"""Times `Model.predict`, `_predict_batch` and `predict_one`, for models between Euclidean spaces."""

import ctypes
import re
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import qaslang

TRIALS = 20
CALLS_BY_ROWS = {1: 2000, 4096: 4, 65536: 1}


def measure(source: Path, folder: str, loop: ctypes.CDLL) -> None:
    inputs, outputs = map(int, re.findall(r"Euclidean\((\d+)\)", source.read_text()))
    random = np.random.default_rng(0)
    x = random.normal(size=(max(CALLS_BY_ROWS), inputs))
    y = np.tanh(x @ random.normal(size=(inputs, outputs)) / inputs)
    model = qaslang.Model(source, steps=50).fit(x[:1024], y[:1024])
    model.build(folder, name=source.stem, cpu="native")
    library = ctypes.CDLL(f"{folder}/lib{source.stem}.so")
    batch = library[f"{source.stem}_predict_batch"]
    work = ctypes.create_string_buffer(library[f"{source.stem}_work_bytes"]())

    for rows, calls in CALLS_BY_ROWS.items():
        given = x[:rows]
        in_c = in_python = np.inf
        for _ in range(TRIALS):
            start = time.perf_counter()
            status = loop.repeat(
                batch, ctypes.c_size_t(calls), ctypes.c_size_t(rows), x.ctypes, y.ctypes, work
            )
            middle = time.perf_counter()
            for _ in range(calls):
                model.predict(given)
            in_python = min(in_python, (time.perf_counter() - middle) / calls * 1e6)
            in_c = min(in_c, (middle - start) / calls * 1e6)
        assert status == 0 and np.array_equal(model.predict(given), y[:rows])
        print(
            f"{source.stem:8} {rows:6} {in_c:12.2f} {in_python:12.2f} {in_python - in_c:12.2f}"
            f" {in_python / in_c:6.3f}"
        )
    row, calls = x[0], CALLS_BY_ROWS[1]
    seconds = min(timeit.repeat(lambda: model.predict_one(row), number=calls, repeat=TRIALS))
    print(f"{source.stem:8} {'one':>6} {'':12} {seconds / calls * 1e6:12.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        code = Path(__file__).with_name("python_loop.c")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", code, "-o", f"{folder}/loop.so"], check=True)
        print(f"{'model':8} {'rows':>6} {'C, µs':>12} {'Python, µs':>12} {'more, µs':>12} {'ratio':>6}")
        for source in sys.argv[1:]:
            measure(Path(source), folder, ctypes.CDLL(f"{folder}/loop.so"))


if __name__ == "__main__":
    main()
